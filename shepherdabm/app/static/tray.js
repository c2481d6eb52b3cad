/** The row of buttons above the field, and under it whatever they have opened. */
FIELD_TOOLS.push((field) => {
  const { model, root, repaint } = field;
  const setPlaying = (playing, speed) =>
    root.closest(".bench")?.querySelector(".player")?.dispatchEvent(new CustomEvent("set-playing", { detail: { playing, speed } }));
  const tools = [handTool, raceTool, drawingTool].map((make) => make(field, { setPlaying }));
  const parts = (name) => tools.map((tool) => tool[name]).filter(Boolean);
  const tray = h("div.tray", {}, h("div.buttons", {}, ...parts("button"), ...parts("hint")), ...parts("panel"));
  root.before(tray);

  const update = () => (tools.forEach((tool) => tool.update()), repaint());
  const traits = ["by_hand", "steerable", "race", "sketch", "walls"];
  const stopHandling = onModel(model, Object.fromEntries(traits.map((name) => [`change:${name}`, update])));
  const resizing = new ResizeObserver(update);
  resizing.observe(tray);
  update();
  const stop = () => (resizing.disconnect(), stopHandling());
  return [...tools, { stop }];
});
