const HAND_SPEED = 30; // steps a second, at which a person can keep up
const STEPS_APART = 3; // between orders during a drag, each of which is kept in the run's log

/** Sends the dog to where the field is pressed. */
function handTool({ model, camera, repaint }, { setPlaying }) {
  const active = () => model.get("by_hand") && !model.get("sketch").box;
  const button = h("button", { textContent: "Herd by hand" });
  button.onclick = () => (setPlaying(false), model.send({ tool: "hand", on: !model.get("by_hand") }));
  const hint = h("span.hint", {}, "Press or drag where the dog should run.");

  let [run, wanted, sentAt] = [null, null, 0];
  const send = () => {
    if (wanted) model.send({ tool: "steer", x: wanted[0], y: wanted[1], playing: true });
    [wanted, sentAt] = [null, model.get("view").frame];
  };
  const steerable = () => active() && model.get("steerable");
  return {
    button,
    hint,
    update() {
      button.ariaPressed = model.get("by_hand");
      button.title = `Start this seed again, with ${model.get("by_hand") ? "the dog that it had" : "you as the dog"}`;
      hint.hidden = !steerable();
    },
    hover: () => steerable() && "crosshair",
    press(point) {
      if (!steerable()) return false;
      wanted = point;
      send();
      setPlaying(true);
      return true;
    },
    drag: (point) => (wanted = point),
    release: (point) => (point ? send() : (wanted = null)),
    paint(pen, view) {
      if (active() && view.run !== run) {
        // A camera that followed the flock would slide the ground from under the pointer.
        Object.assign(camera, { mode: "field", zoom: 1, scale: 0 });
        setPlaying(false, HAND_SPEED);
        run = view.run;
        repaint();
      }
      if (wanted && view.frame >= sentAt + STEPS_APART) send();
    },
  };
}
