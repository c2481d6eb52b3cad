const HALO = "#b39ddb90";

/** A round length of about a hundred pixels. */
function roundLength(scale) {
  const power = 10 ** Math.floor(Math.log10(120 / scale));
  return power * [5, 2, 1].find((factor) => factor * power * scale <= 120.001);
}

function polygon(pen, camera, corners) {
  pen.beginPath();
  for (const corner of corners) pen.lineTo(...camera.toScreen(...corner));
  pen.closePath();
}

function paintGround(pen, camera, view, { fence, obstacles }) {
  const { width, height, scale } = camera;
  pen.fillStyle = fence ? "#e9ebe6" : "#f3f7ec";
  pen.fillRect(0, 0, width, height);
  if (fence) {
    polygon(pen, camera, fence);
    fill(pen, "#f3f7ec");
    outline(pen, "#8a7355", 2.5);
  }
  for (const corners of obstacles) {
    polygon(pen, camera, corners);
    fill(pen, "#c9bca6");
    outline(pen, "#8a7355", 2);
  }
  // Grid lines show how the ground moves under a camera that follows.
  const length = roundLength(scale);
  const [step, [left, top]] = [length * scale, camera.toScreen(0, 0)];
  pen.beginPath();
  for (let x = left % step; x < width; x += step) pen.moveTo(x, 0), pen.lineTo(x, height);
  for (let y = top % step; y < height; y += step) pen.moveTo(0, y), pen.lineTo(width, y);
  outline(pen, "#00000010");
  pen.fillStyle = MUTED;
  pen.textAlign = "right";
  pen.fillRect(width - 12 - step, camera.above + 12, step, 2);
  pen.fillText(`${+length.toPrecision(1)} ${view.length_unit}`, width - 12, camera.above + 24);
}

function paintGoal(pen, camera, [x, y, radius]) {
  const centre = camera.toScreen(x, y);
  circle(pen, centre, Math.max(radius * camera.scale, 5));
  fill(pen, "#009e7320");
  outline(pen, "#00775a", 1.5, [5, 4]);
  // Off the picture, an arrow at the edge points the way.
  const [middle, half] = [camera.middle, [camera.width / 2, camera.middle[1] - camera.above]];
  const [dx, dy] = [centre[0] - middle[0], centre[1] - middle[1]];
  const inSight = Math.abs(dx) <= half[0] && Math.abs(dy) <= half[1];
  const reach = inSight ? 1 : Math.min((half[0] - 34) / Math.abs(dx), (half[1] - 40) / Math.abs(dy));
  const at = [middle[0] + dx * reach, middle[1] + dy * reach];
  pen.fillStyle = "#00775a";
  pen.textAlign = "center";
  pen.fillText("goal", at[0], at[1] - (inSight ? Math.max(radius * camera.scale, 5) + 8 : 0));
  if (!inSight) {
    const angle = Math.atan2(dy, dx);
    arrow(pen, [at[0] + 21 * Math.cos(angle), at[1] + 17 * Math.sin(angle)], angle, 5);
    pen.fill();
  }
}

function arrow(pen, [x, y], angle, size) {
  pen.beginPath();
  for (const [turn, length] of [[0, 1.4], [2.4, 1], [Math.PI, 0.35], [-2.4, 1]]) {
    pen.lineTo(x + size * length * Math.cos(angle + turn), y + size * length * Math.sin(angle + turn));
  }
  pen.closePath();
}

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
  const colours = view.colours ?? Array.from(typed(Uint8Array, view.levels), (level) => `rgb(${SHADES[level]})`);
  const radius = Math.min(Math.max(0.62 * view.body * camera.scale, count > 300 ? 2 : 4), 9);

  for (let i = 0; i < count; i++) {
    pen.beginPath();
    for (let frame = 0; frame < frames; frame++) pen.lineTo(...at(frame, i)); // NaN is skipped
    outline(pen, i < view.n_sheep ? "#55687a30" : "#1d273360");
  }
  for (const i of view.attention) {
    circle(pen, places[i], radius * 2.1);
    fill(pen, HALO);
  }
  const penned = new Set(view.penned);
  for (let i = 0; i < view.n_sheep; i++) {
    if (penned.has(i)) square(pen, places[i], 0.9 * radius);
    else body(pen, places[i], heading(i), radius);
    fill(pen, colours[i]);
    outline(pen, "#1d2733b0");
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

function legendItems({ entries, range, dogs, scored, aims, penned }) {
  const items = entries.map(([label, colour]) => h("span", {}, swatch(colour), label));
  if (range) items.push(h("span", {}, range[0], ramp(), range[1]), h("span", {}, swatch("#e8eaed"), "undefined"));
  const tip = "One of the fewest sheep that hold most of the flock's interaction. It is a ranking, which exists in any flock";
  const signs = [h("span", { title: tip }, swatch(HALO, "halo"), "attention point")];
  if (aims) signs.unshift(h("span", {}, "┄○ its aim"));
  if (dogs) signs.unshift(h("span", {}, "➤ dog"));
  if (scored) signs.push(h("span", {}, h("b.change", {}, "✕"), " wrong label"));
  if (penned) signs.unshift(h("span.penned", {}, swatch("#fff", "square"), penned));
  return [h("div.key", {}, ...items), h("div.key.hint", {}, ...signs)];
}

function render({ model, el }) {
  const camera = new Camera();
  const canvas = h("canvas", { ariaLabel: "The field", camera });
  const [keys, plan, ending] = [h("div"), h("div.key.plan"), h("div.ending", { hidden: true, role: "alert" })];
  const legend = h("div.legend", {}, ending, plan, keys);
  const colouring = h("select", { ariaLabel: "Colour by" });
  colouring.onchange = () => model.send({ do: "colour", by: colouring.value });
  let [view, places, stale] = [null, [], true];
  const queue = [];

  const look = (mode) => Object.assign(camera, { mode, zoom: 1 });
  const button = (textContent, title, act) =>
    h("button", { textContent, title, onclick: () => (act(), (stale = true)) });
  const modes = {
    flock: button("Follow flock", "Keep every sheep and dog in view (F)", () => look("flock")),
    field: button("Whole field", "Show the whole field (W)", () => look("field")),
  };
  const zoomIn = button("+", "Zoom in (or scroll)", () => camera.magnify(1.4));
  const zoomOut = button("−", "Zoom out (or scroll)", () => camera.magnify(1 / 1.4));
  const bar = h("div.tools", {}, h("label", {}, "Colour by", colouring), h("span.gap"));
  bar.append(h("span.camera", {}, modes.flock, modes.field, zoomOut, zoomIn));
  const root = h("div.field", {}, canvas, bar, legend);
  el.append(root);
  // Solara's template forbids pinching the page.
  document.querySelector("meta[name=viewport]")?.setAttribute("content", "width=device-width, initial-scale=1");

  const repaint = () => (stale = true);
  const tools = FIELD_TOOLS.flatMap((make) => make({ model, root, bar, camera, repaint }));
  handlePointers(canvas, camera, {
    tools,
    sheepAt: (event) => nearestTo(event, places.slice(0, view?.n_sheep)),
    select: (sheep) => model.send({ do: "select", sheep }),
    repaint,
  });
  const stopKeys = onKeys(el, { f: modes.flock, w: modes.field, "+": zoomIn, "=": zoomIn, "-": zoomOut });

  // Steps that arrive in a bunch wait their turn, so that each gets a screen frame of its own.
  const stopFollowing = follow(model, canvas, (next) => queue.push(next) > 2 && queue.shift());
  const stopPainting = everyFrame(() => {
    if (queue.length) {
      if (view?.run !== queue[0].run) look(camera.mode === "field" ? "field" : "flock").scale = 0;
      [view, stale] = [queue.shift(), true];
    }
    if (!stale || !canvas.clientWidth) return;
    const penned = view.penned && `${view.penned.length} of ${view.n_sheep} penned`;
    refill(keys, { ...view.legend, penned }, legendItems);
    refill(plan, [view.plan?.words, Boolean(view.plan?.points)], planLegend);
    setText(ending, view.ending?.[0] ?? "");
    ending.hidden = !view.ending;
    ending.classList.toggle("home", Boolean(view.ending?.[1]));
    const [pen, width, height] = surface(canvas);
    const box = tools.map((tool) => tool.box?.()).find(Boolean) ?? (camera.mode === "field" ? view.field_box : view.flock_box);
    stale = camera.aim(box, width, height, bar.offsetTop + bar.offsetHeight, legend.offsetHeight);
    paintGround(pen, camera, view, model.get("walls"));
    if (view.goal) paintGoal(pen, camera, view.goal);
    if (view.plan?.points) paintPlan(pen, camera, view.plan);
    places = canvas.places = paintAnimals(pen, camera, view);
    for (const tool of tools) tool.paint?.(pen, view);
    if (colouring.shown !== `${view.run} ${view.colour_by}`) {
      refill(colouring, model.get("colourings"), (all) => all.map(([value, text]) => h("option", { value, text })));
      [colouring.value, colouring.shown] = [view.colour_by, `${view.run} ${view.colour_by}`];
    }
    for (const mode in modes) modes[mode].classList.toggle("on", camera.mode === mode);
    Object.assign(canvas.dataset, { frame: view.frame, run: view.run, scale: camera.scale, gliding: stale });
  });
  return () => {
    for (const tool of tools) tool.stop?.();
    [stopKeys, stopFollowing, stopPainting].forEach((stop) => stop());
  };
}

export default { render };
