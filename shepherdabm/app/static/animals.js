const HALO = "#b39ddb90";
const LEVELS = SHADES.map((rgb) => `rgb(${rgb})`);

/** A round body with a nose toward its heading, if it has one. */
function body(pen, [x, y], angle, radius) {
  if (angle === null) return circle(pen, [x, y], radius);
  pen.beginPath();
  pen.arc(x, y, radius, angle + 0.95, angle - 0.95);
  pen.lineTo(x + 1.75 * radius * Math.cos(angle), y + 1.75 * radius * Math.sin(angle));
  pen.closePath();
}

function square(pen, [x, y], half) {
  pen.beginPath();
  pen.rect(x - half, y - half, 2 * half, 2 * half);
}

/** Paints trails and animals, and returns where on the screen each one is. The dogs are last. */
function paintAnimals(pen, camera, view) {
  const points = typed(Float64Array, view.points); // [frame][animal][x, y], oldest first
  const count = view.n_sheep + view.n_dogs;
  const frames = points.length / 2 / count;
  const at = (frame, i) => camera.toScreen(points[2 * (frame * count + i)], points[2 * (frame * count + i) + 1]);
  const places = Array.from({ length: count }, (_, i) => at(frames - 1, i));
  const heading = (i) => {
    for (let frame = frames - 2; frame >= 0; frame--) {
      const [x, y] = at(frame, i);
      if (x !== places[i][0] || y !== places[i][1]) {
        const angle = Math.atan2(places[i][1] - y, places[i][0] - x);
        return Number.isNaN(angle) ? null : angle;
      }
    }
    return null;
  };
  const colours = view.colours ? decoded(view.colours) : Array.from(typed(Uint8Array, view.levels), (level) => LEVELS[level]);
  const radius = Math.min(Math.max(0.62 * view.body * camera.scale, count > 300 ? 2 : 4), 9);

  for (const [first, stop, colour] of [[0, view.n_sheep, "#55687a30"], [view.n_sheep, count, "#1d273360"]]) {
    pen.beginPath();
    for (let i = first; i < stop; i++) {
      let started = false;
      for (let frame = 0; frame < frames; frame++) {
        const [x, y] = at(frame, i);
        started ? pen.lineTo(x, y) : pen.moveTo(x, y); // either skips NaN
        started ||= !Number.isNaN(x);
      }
    }
    outline(pen, colour);
  }
  // One path for all is quicker for lines, but slower for filled shapes.
  pen.fillStyle = HALO;
  for (const i of view.attention) circle(pen, places[i], radius * 2.1), pen.fill();
  pen.strokeStyle = "#1d2733b0";
  const penned = new Set(view.penned);
  for (let i = 0; i < view.n_sheep; i++) {
    if (penned.has(i)) square(pen, places[i], 0.9 * radius);
    else body(pen, places[i], heading(i), radius);
    fill(pen, colours[i]);
    pen.stroke();
  }
  for (const i of view.wrong) cross(pen, places[i], radius + 2);
  if (view.selected !== null) {
    circle(pen, places[view.selected], radius + 8);
    outline(pen, INK, 2);
  }

  view.aims.forEach((point, dog) => {
    const aim = camera.toScreen(...point);
    pen.beginPath();
    pen.moveTo(...places[view.n_sheep + dog]);
    pen.lineTo(...aim);
    outline(pen, "#1d273380", 1, [3, 4]);
    circle(pen, aim, 3.5);
    outline(pen, INK, 1.5);
  });
  for (let i = view.n_sheep; i < count; i++) {
    arrow(pen, places[i], heading(i) ?? 0, radius + 4);
    fill(pen, INK);
  }
  return places;
}
