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
