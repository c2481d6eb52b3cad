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
  const events = ["by_hand", "steerable", "race", "sketch", "walls"].map((name) => `change:${name}`);
  for (const event of events) model.on(event, update);
  const resizing = new ResizeObserver(update);
  resizing.observe(tray);
  update();
  const stop = () => (resizing.disconnect(), events.forEach((event) => model.off(event, update)));
  return [...tools, { stop }];
});
