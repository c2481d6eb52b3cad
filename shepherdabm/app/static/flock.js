const NAMES_WIDTH = 138;
const STRIP = 17;
const LINE = 10.5; // the least pixels for a name; a map that has less scrolls
const SMALL = "10px Roboto, sans-serif";
const PIXELS = new Uint32Array(Uint8Array.from(SHADES.flat()).buffer); // one for each level

/** The sheep's ids over their columns: upright if they fit, else on end, and only as many as fit. */
function paintIds(pen, ids, each, bottom, onEnd) {
  Object.assign(pen, { fillStyle: MUTED, font: SMALL, textAlign: onEnd ? "left" : "center" });
  const every = each >= 8 ? 1 : [2, 5, 10, 20, 50, 100, 200, 500, 1000].find((n) => n * each >= 12) ?? ids.length;
  for (let i = 0; i < ids.length; i += every) {
    pen.save();
    pen.translate(NAMES_WIDTH + (i + 0.5) * each, bottom - (onEnd ? 2 : 6));
    if (onEnd) pen.rotate(-Math.PI / 2);
    pen.fillText(ids[i].length > 8 ? `…${ids[i].slice(-7)}` : ids[i], 0, 0, bottom * (onEnd ? 1 : 4) - 2);
    pen.restore();
  }
}

/** Ids and types, which stay in sight while the markers scroll. */
function paintHead(canvas, view) {
  const each = (canvas.clientWidth - NAMES_WIDTH) / view.ids.length;
  const idWidth = 6 * Math.min(Math.max(...view.ids.map((id) => id.length)), 8);
  const onEnd = idWidth + 2 > each;
  const top = onEnd ? idWidth + 3 : 13;
  canvas.style.height = `${top + view.strips.length * STRIP + 2}px`;
  const [pen, width, height] = surface(canvas);
  view.strips.forEach(([name, colours], row) => {
    const y = top + row * STRIP;
    Object.assign(pen, { fillStyle: INK, textAlign: "right", strokeStyle: "#1d273350", lineWidth: 1 });
    pen.fillText(name, NAMES_WIDTH - 6, y + STRIP / 2);
    const [all, every] = [decoded(colours), Math.ceil(1 / each)]; // no more columns than pixels
    for (let i = 0; i < all.length; i += every) {
      pen.fillStyle = all[i];
      pen.fillRect(NAMES_WIDTH + i * each, y + 1, every * each - (each > 4), STRIP - 2);
    }
    pen.strokeRect(NAMES_WIDTH - 0.5, y + 0.5, width - NAMES_WIDTH, STRIP - 1);
  });
  for (const i of view.wrong) cross(pen, [NAMES_WIDTH + (i + 0.5) * each, top + 1.5 * STRIP], 4);
  Object.assign(pen, { fillStyle: INK, textAlign: "right" });
  pen.fillText("sheep", NAMES_WIDTH - 6, top - 6);
  paintIds(pen, view.ids, each, top, onEnd);
  frameColumn(pen, view, width, top, height + 2);
}

function frameColumn(pen, { ids, selected }, width, top, bottom) {
  if (selected === null) return;
  const each = (width - NAMES_WIDTH) / ids.length;
  Object.assign(pen, { strokeStyle: INK, lineWidth: 2 });
  pen.strokeRect(NAMES_WIDTH + selected * each, top, each, bottom - top);
}

/** A column for each sheep: its true and recognised type, above a heat map of its markers. */
function flockTab(model) {
  const head = h("canvas.head", { ariaLabel: "Ids and types of every sheep" });
  const heat = h("canvas.heat", { ariaLabel: "Markers of every sheep" });
  const [map, cells] = [h("div.map", {}, head, heat), h("canvas")];
  let [ids, markers] = [[], []];
  const column = ({ offsetX }) => Math.floor(((offsetX - NAMES_WIDTH) / (heat.clientWidth - NAMES_WIDTH)) * ids.length);
  map.onpointermove = (event) => {
    const marker = event.target === heat && markers[Math.floor((event.offsetY / heat.clientHeight) * markers.length)];
    const id = ids[column(event)];
    map.title = [id && `Sheep ${id}`, marker?.tip].filter(Boolean).join(": ");
  };
  head.onclick = heat.onclick = (event) => column(event) >= 0 && model.send({ do: "select", sheep: column(event) });

  function paint(body) {
    [ids, markers] = [model.get("ids"), model.get("markers")]; // they change with the run
    const [view, levels] = [{ ...body, ids }, typed(Uint8Array, body.levels)];
    if (levels.length !== ids.length * markers.length) return; // the view of the new run is on its way
    map.style.gridTemplateRows = `auto minmax(${LINE * markers.length}px, 1fr)`;
    paintHead(head, view);

    const [pen, width, height] = surface(heat);
    const image = new ImageData(ids.length, markers.length);
    const pixels = new Uint32Array(image.data.buffer);
    for (let i = 0; i < levels.length; i++) pixels[i] = PIXELS[levels[i]];
    Object.assign(cells, { width: ids.length, height: markers.length });
    cells.getContext("2d").putImageData(image, 0, 0);
    pen.imageSmoothingEnabled = false;
    pen.drawImage(cells, NAMES_WIDTH, 0, width - NAMES_WIDTH, height);
    Object.assign(pen, { fillStyle: MUTED, textAlign: "right", font: SMALL });
    markers.forEach(({ words }, row) => {
      pen.fillText(words, NAMES_WIDTH - 6, ((row + 0.5) * height) / markers.length, NAMES_WIDTH - 6);
    });
    frameColumn(pen, view, width, -2, height - 1);
  }
  const key = h("p.hint", {}, "Click a column. Markers: low", ramp(), "high; grey is undefined");
  return { node: h("div.tab.tall", {}, map, key), paint };
}
