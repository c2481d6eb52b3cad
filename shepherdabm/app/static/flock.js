const NAMES_WIDTH = 138;
const STRIP = 17;

/** A column for each sheep: its true and recognised type, above a heat map of its markers. */
function flockTab(model) {
  const canvas = h("canvas.heat", { ariaLabel: "Types and markers of every sheep" });
  const cells = h("canvas");
  let [top, count, markers] = [0, 1, []];
  const column = ({ offsetX }) => Math.floor(((offsetX - NAMES_WIDTH) / (canvas.clientWidth - NAMES_WIDTH)) * count);
  canvas.onpointermove = ({ offsetY }) => {
    const row = Math.floor(((offsetY - top) / (canvas.clientHeight - top)) * markers.length);
    canvas.title = markers[row]?.tip ?? "";
  };
  canvas.onclick = (event) => column(event) >= 0 && model.send({ do: "select", sheep: column(event) });

  function paint(view) {
    const [pen, width, height] = surface(canvas);
    const levels = typed(Uint8Array, view.levels);
    markers = model.get("markers"); // they and their units change with the run
    if (levels.length % markers.length) return; // the view of the new run is on its way
    [count, top] = [levels.length / markers.length, view.strips.length * STRIP + 4];
    const each = (width - NAMES_WIDTH) / count;
    view.strips.forEach(([name, colours], row) => {
      Object.assign(pen, { fillStyle: INK, textAlign: "right", strokeStyle: "#1d273350" });
      pen.fillText(name, NAMES_WIDTH - 6, (row + 0.5) * STRIP);
      colours.forEach((colour, i) => {
        pen.fillStyle = colour;
        pen.fillRect(NAMES_WIDTH + i * each, row * STRIP + 1, each - (each > 4), STRIP - 2);
      });
      pen.strokeRect(NAMES_WIDTH - 0.5, row * STRIP + 0.5, width - NAMES_WIDTH, STRIP - 1);
    });
    for (const i of view.wrong) cross(pen, [NAMES_WIDTH + (i + 0.5) * each, 1.5 * STRIP], 4);

    const image = new ImageData(count, markers.length);
    levels.forEach((level, i) => image.data.set(SHADES[level], 4 * i));
    Object.assign(cells, { width: count, height: markers.length });
    cells.getContext("2d").putImageData(image, 0, 0);
    pen.imageSmoothingEnabled = false;
    pen.drawImage(cells, NAMES_WIDTH, top, width - NAMES_WIDTH, height - top);
    Object.assign(pen, { fillStyle: MUTED, textAlign: "right", font: "10px Roboto, sans-serif" });
    markers.forEach(({ words }, row) => {
      pen.fillText(words, NAMES_WIDTH - 6, top + ((row + 0.5) * (height - top)) / markers.length);
    });
    if (view.selected !== null) {
      Object.assign(pen, { strokeStyle: INK, lineWidth: 2 });
      pen.strokeRect(NAMES_WIDTH + view.selected * each, 1, each, height - 2);
    }
  }
  const key = h("p.hint", {}, "A column for each sheep; click one. Markers: low", ramp(), "high");
  return { node: h("div.tab.tall", {}, canvas, key), paint };
}
