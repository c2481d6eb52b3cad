const NAMES_WIDTH = 142;

/** A row for each marker and a column for each sheep. */
function heatMap(model) {
  const canvas = h("canvas.heat", { ariaLabel: "Markers" });
  const cells = h("canvas");
  const markers = model.get("markers");
  let shown;
  canvas.onpointermove = ({ offsetY }) => {
    const marker = markers[Math.floor((offsetY / canvas.clientHeight) * markers.length)];
    canvas.title = marker?.tip ?? "";
  };
  function paint(view) {
    shown = view;
    const [pen, width, height] = surface(canvas);
    const levels = typed(Uint8Array, view.levels);
    const image = new ImageData(levels.length / markers.length, markers.length);
    levels.forEach((level, i) => image.data.set([...shade(level), 255], 4 * i));
    Object.assign(cells, { width: image.width, height: image.height });
    cells.getContext("2d").putImageData(image, 0, 0);
    pen.imageSmoothingEnabled = false;
    pen.drawImage(cells, NAMES_WIDTH, 0, width - NAMES_WIDTH, height);
    Object.assign(pen, { fillStyle: MUTED, textAlign: "right", font: "10px Roboto, sans-serif" });
    markers.forEach(({ words }, row) => pen.fillText(words, NAMES_WIDTH - 6, ((row + 0.5) * height) / markers.length));
  }
  return { node: canvas, paint };
}
