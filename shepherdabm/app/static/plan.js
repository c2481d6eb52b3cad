const FORESEEN = "#7b3fb5";

/** The paths of a planner's trial run: bold for the dogs, and faint for the sheep, with their ends. */
function paintPlan(pen, camera, { points: bytes, n_sheep, n_dogs }) {
  const [points, count] = [typed(Float64Array, bytes), n_sheep + n_dogs]; // [time][animal][x, y]
  for (let i = 0; i < count; i++) {
    let place;
    pen.beginPath();
    for (let at = 2 * i; at < points.length; at += 2 * count) {
      place = camera.toScreen(points[at], points[at + 1]);
      pen.lineTo(...place);
    }
    if (i < n_sheep) outline(pen, `${FORESEEN}28`);
    else outline(pen, FORESEEN, 2, [6, 4]);
    circle(pen, place, i < n_sheep ? 2 : 3.5);
    fill(pen, i < n_sheep ? `${FORESEEN}80` : FORESEEN);
  }
}

function planLegend([words, drawn]) {
  if (!words) return [];
  return [h("b", {}, words), ...(drawn ? [h("span", {}, "┅• paths in its trial run")] : [])];
}
