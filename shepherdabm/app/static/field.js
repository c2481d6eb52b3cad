const QUEUED = 4; // steps that may wait for a screen frame of their own
const GLIDING_SHEEP = 40; // a millisecond; a large flock is repainted less often for the camera alone

function legendItems({ entries, range, dogs, scored, aims, penned }) {
  const items = entries.map(([label, colour, title = ""]) => h("span", { title }, swatch(colour), label));
  if (range) items.push(h("span", {}, range[0], ramp(), range[1]), h("span", {}, swatch("#e8eaed"), "undefined"));
  const tip = "One of the fewest sheep that hold most of the flock's interaction. It is a ranking, which exists in any flock";
  const signs = [h("span", { title: tip }, swatch(HALO, "halo"), "attention point")];
  if (aims) signs.unshift(h("span", {}, "┄○ its aim"));
  if (dogs) signs.unshift(h("span", {}, "➤ dog"));
  if (scored) signs.push(h("span", {}, h("b.change", {}, "✕"), " wrong label"));
  if (penned) signs.unshift(h("span.penned", {}, swatch("#fff", "square"), penned));
  return [h("div.key", {}, ...items), h("div.key.hint", {}, ...signs)];
}

function render({ model, el }) {
  const camera = new Camera();
  const canvas = h("canvas", { ariaLabel: "The field", camera });
  const [keys, plan, ending] = [h("div"), h("div.key.plan"), h("div.ending", { hidden: true, role: "alert" })];
  const legend = h("div.legend", {}, ending, plan, keys);
  const colouring = h("select", { ariaLabel: "Colour by" });
  colouring.onchange = () => model.send({ do: "colour", by: colouring.value });
  let [view, places, stale, gliding, paintedAt] = [null, [], true, false, 0];
  const queue = [];

  const look = (mode) => Object.assign(camera, { mode, zoom: 1 });
  const button = (textContent, title, act) =>
    h("button", { textContent, title, onclick: () => (act(), (stale = true)) });
  const modes = {
    flock: button("Follow flock", "Keep every sheep and dog in view (F)", () => look("flock")),
    field: button("Whole field", "Show the whole field (W)", () => look("field")),
  };
  const zoomIn = button("+", "Zoom in (or scroll)", () => camera.magnify(1.4));
  const zoomOut = button("−", "Zoom out (or scroll)", () => camera.magnify(1 / 1.4));
  const bar = h("div.tools", {}, h("label", {}, "Colour by", colouring), h("span.gap"));
  bar.append(h("span.camera", {}, modes.flock, modes.field, zoomOut, zoomIn));
  const root = h("div.field", {}, canvas, bar, legend);
  el.append(root);
  // Solara's template forbids pinching the page.
  document.querySelector("meta[name=viewport]")?.setAttribute("content", "width=device-width, initial-scale=1");

  const repaint = () => (stale = true);
  const tools = FIELD_TOOLS.flatMap((make) => make({ model, root, bar, camera, repaint }));
  handlePointers(canvas, camera, {
    tools,
    sheepAt: (event) => nearestTo(event, places.slice(0, view?.n_sheep)),
    select: (sheep) => model.send({ do: "select", sheep }),
    repaint,
  });
  const stopKeys = onKeys(el, { f: modes.flock, w: modes.field, "+": zoomIn, "=": zoomIn, "-": zoomOut });

  // Steps that arrive in a bunch wait their turn, so that each gets a screen frame of its own.
  const stopFollowing = follow(model, canvas, (next) => queue.push(next) > QUEUED && queue.shift());
  const stopPainting = everyFrame((now) => {
    if (queue.length) {
      if (view?.run !== queue[0].run) look(camera.mode === "field" ? "field" : "flock").scale = 0;
      [view, stale] = [queue.shift(), true];
    }
    if (gliding && now - paintedAt >= view.n_sheep / GLIDING_SHEEP) stale = true;
    if (!stale || !canvas.clientWidth) return;
    [stale, paintedAt] = [false, now];
    const penned = view.penned && `${view.penned.length} of ${view.n_sheep} penned`;
    refill(keys, { ...view.legend, penned }, legendItems);
    refill(plan, [view.plan?.words, Boolean(view.plan?.points)], planLegend);
    setText(ending, view.ending?.[0] ?? "");
    ending.hidden = !view.ending;
    ending.classList.toggle("home", Boolean(view.ending?.[1]));
    const [pen, width, height] = surface(canvas);
    const box = tools.map((tool) => tool.box?.()).find(Boolean) ?? (camera.mode === "field" ? view.field_box : view.flock_box);
    gliding = camera.aim(box, width, height, bar.offsetTop + bar.offsetHeight, legend.offsetHeight);
    paintGround(pen, camera, view, model.get("walls"));
    if (view.goal) paintGoal(pen, camera, view.goal);
    if (view.plan?.points) paintPlan(pen, camera, view.plan);
    places = canvas.places = paintAnimals(pen, camera, view);
    for (const tool of tools) tool.paint?.(pen, view);
    if (colouring.shown !== `${view.run} ${view.colour_by}`) {
      refill(colouring, model.get("colourings"), (all) => all.map(([value, text]) => h("option", { value, text })));
      [colouring.value, colouring.shown] = [view.colour_by, `${view.run} ${view.colour_by}`];
    }
    for (const mode in modes) modes[mode].classList.toggle("on", camera.mode === mode);
    Object.assign(canvas.dataset, { frame: view.frame, run: view.run, scale: camera.scale, gliding });
  });
  return () => {
    for (const tool of tools) tool.stop?.();
    [stopKeys, stopFollowing, stopPainting].forEach((stop) => stop());
  };
}

export default { render };
