const GRIP = 12; // pixels within which a press is on a wall or on the pen
const MAX_LAYOUT = 10e6; // bytes

function paintStart(pen, camera, words, corners) {
  const places = corners.map((corner) => camera.toScreen(...corner));
  if (places.length === 1) circle(pen, places[0], 4);
  else polygon(pen, camera, corners);
  fill(pen, places.length === 1 ? INK : "#0b5f9e10");
  outline(pen, MUTED, 1, [3, 4]);
  const middle = (axis) => places.reduce((sum, place) => sum + place[axis], 0) / places.length;
  Object.assign(pen, { fillStyle: MUTED, textAlign: places.length === 1 ? "left" : "center" });
  pen.fillText(words, middle(0) + (places.length === 1 ? 8 : 0), middle(1) + (places.length === 1 ? 10 : 0));
}

/** Shows the layout that is being drawn in place of the run, and sends each edit to be checked. */
function drawingTool({ model, root, camera }, { setPlaying }) {
  const sketch = () => model.get("sketch");
  const active = () => Boolean(sketch().box);
  const action = (textContent, title, onclick) => h("button", { textContent, title, onclick });
  const button = action("Draw layout", "Move the pen, add and remove walls, or open GeoJSON", () => {
    setPlaying(false);
    model.send({ tool: "draw", on: !active() });
  });
  const hint = h("span.hint", {}, "Drag the green pen. Drag elsewhere to add a wall, and click a wall to remove it.");

  const input = h("input", { type: "file", accept: ".geojson,.json" });
  input.onchange = async () => {
    const [file] = input.files;
    if (!file) return;
    // One byte too many is enough to have it refused, and an unreadable file is refused as empty.
    const content = await file.slice(0, MAX_LAYOUT + 1).arrayBuffer().catch(() => new ArrayBuffer(0));
    model.send({ tool: "edit", edit: "open", name: file.name }, undefined, [content]);
    input.value = "";
  };
  const use = action("Use this layout", "Start this seed again in it", () => model.send({ tool: "use" }));
  use.classList.add("primary");
  const undo = action("Undo", "Take back the last edit", () => model.send({ tool: "edit", edit: "undo" }));
  const panel = h(
    "div.buttons", {}, use, undo,
    action("Open GeoJSON…", "Draw on a layout from a file", () => input.click()),
    action("Save GeoJSON", "Download this layout, in metres", () => saveAs("layout.geojson", [sketch().geojson])),
  );

  let [stroke, framed] = [null, null]; // the drag in progress; the box that was last brought into view
  const pixels = ([x, y], [u, v]) => Math.hypot(x - u, y - v) * camera.scale;
  const onPen = (point) => pixels(point, sketch().goal) < Math.max(sketch().goal[2] * camera.scale, GRIP);
  const draggedPen = ({ from, to }) => [0, 1].map((axis) => sketch().goal[axis] + to[axis] - from[axis]);
  return {
    button,
    hint,
    panel,
    update() {
      button.ariaPressed = active();
      hint.hidden = panel.hidden = !active();
      undo.disabled = !sketch().edited;
      root.classList.toggle("drawing", active());
      if (active() && framed !== String(sketch().box)) Object.assign(camera, { mode: "field", zoom: 1, scale: 0 });
      if (!active()) stroke = null;
      framed = String(sketch().box);
    },
    box: () => sketch().box,
    hover: (point) => active() && (onPen(point) ? "move" : "crosshair"),
    press: (point) => active() && Boolean((stroke = { from: point, to: point, ofPen: onPen(point) })),
    drag: (point) => stroke && (stroke.to = point),
    release(to) {
      if (to && stroke) {
        const { from, ofPen } = stroke;
        if (pixels(from, to) < SLIP) model.send({ tool: "edit", edit: "remove wall", at: from, reach: GRIP / camera.scale });
        else if (ofPen) model.send({ tool: "edit", edit: "move pen", to: draggedPen({ from, to }) });
        else model.send({ tool: "edit", edit: "add wall", from, to });
      }
      stroke = null;
    },
    paint(pen, view) {
      if (!active()) return;
      paintGround(pen, camera, { ...view, length_unit: "m" }, sketch());
      for (const [words, corners] of Object.entries(sketch().starts)) if (corners) paintStart(pen, camera, words, corners);
      paintGoal(pen, camera, stroke?.ofPen ? [...draggedPen(stroke), sketch().goal[2]] : sketch().goal);
      if (!stroke || stroke.ofPen) return;
      polygon(pen, camera, [stroke.from, stroke.to]);
      outline(pen, "#0b5f9e", 3);
    },
  };
}
