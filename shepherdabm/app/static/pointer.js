/**
 * Tools that work on the field. A file that is loaded before field.js adds one, or a list, with
 * `FIELD_TOOLS.push(({ model, root, bar, camera, repaint }) => tool)`, where `root` is the field's
 * element and `bar` its row of buttons. Points are [x, y] on the field, and each of a tool's
 * methods is optional:
 *
 *   press(point, event)  true takes the pointer until it lifts; otherwise it pans and selects
 *   drag(point, event)   the pointer that it took has moved
 *   release(point)       that pointer has lifted; null if it was cancelled or a pinch began
 *   hover(point, event)  a pointer moves with no button down; may return a CSS cursor
 *   paint(pen, view)     draws over the animals, with `camera.toScreen`
 *   box()                [left, bottom, right, top] for the camera to frame in place of the run
 *   stop()               cleans up
 */
const FIELD_TOOLS = [];
const SLIP = 5; // pixels that a click may move

/** One pointer selects, pans or works a tool. Two pinch. The wheel zooms where it points. */
function handlePointers(canvas, camera, { tools, sheepAt, select, repaint }) {
  const down = new Map(); // where each pointer that is down was last used
  let [holder, clicked] = [null, null]; // the tool that has the pointer; the sheep it came down on
  const place = ({ offsetX, offsetY }) => [offsetX, offsetY];
  const point = (event) => camera.toField(...place(event));
  const release = (where) => {
    holder?.release?.(where);
    holder = null;
  };
  const grip = () => {
    const [first, second = first] = down.values();
    const [dx, dy] = [second[0] - first[0], second[1] - first[1]];
    return { x: first[0] + dx / 2, y: first[1] + dy / 2, spread: Math.hypot(dx, dy) };
  };

  canvas.onpointerdown = (event) => {
    if (event.button !== 0 || !camera.scale) return;
    canvas.setPointerCapture(event.pointerId);
    down.set(event.pointerId, place(event));
    release(null);
    if (down.size === 1) holder = tools.find((tool) => tool.press?.(point(event), event));
    // A running sheep has moved on by the time the button comes up.
    clicked = down.size === 1 && !holder ? { sheep: sheepAt(event) } : null;
    repaint();
  };
  canvas.onpointermove = (event) => {
    if (!down.has(event.pointerId)) {
      const cursor = camera.scale && tools.map((tool) => tool.hover?.(point(event), event)).find(Boolean);
      canvas.style.cursor = cursor || (sheepAt(event) === null ? "grab" : "pointer");
      return;
    }
    const before = grip();
    if (clicked && Math.hypot(event.offsetX - before.x, event.offsetY - before.y) < SLIP) return;
    clicked = null;
    down.set(event.pointerId, place(event));
    if (holder) {
      holder.drag?.(point(event), event);
    } else {
      const after = grip();
      camera.pan(after.x - before.x, after.y - before.y);
      if (before.spread && after.spread) camera.magnify(after.spread / before.spread, [after.x, after.y]);
    }
    repaint();
  };
  canvas.onpointerup = canvas.onpointercancel = (event) => {
    if (!down.delete(event.pointerId)) return;
    const lifted = event.type === "pointerup";
    if (lifted && clicked && clicked.sheep !== null) select(clicked.sheep);
    clicked = null;
    release(lifted ? point(event) : null);
    repaint();
  };
  canvas.onwheel = (event) => {
    event.preventDefault();
    // A touchpad's pinch comes as a slow wheel with Ctrl held.
    camera.magnify(Math.exp(-event.deltaY / (event.ctrlKey ? 150 : 500)), place(event));
    repaint();
  };
}
