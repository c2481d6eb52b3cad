const HANDS_OFF = 500; // ms without a step by hand, after which the rivals may have the processor

function paintRun(canvas, run, { box: [left, bottom, right, top], goal }, { fence, obstacles }) {
  const [pen, width, height] = surface(canvas);
  const scale = Math.min((width - 4) / (right - left), (height - 4) / (top - bottom));
  const at = ([x, y]) => [width / 2 + (x - (left + right) / 2) * scale, height / 2 - (y - (bottom + top) / 2) * scale];
  const trace = (points) => (pen.beginPath(), points.forEach((point) => pen.lineTo(...at(point))));
  for (const corners of fence ? [fence, ...obstacles] : obstacles) {
    trace([...corners, corners[0]]);
    fill(pen, corners === fence ? "#f3f7ec" : "#c9bca6");
    outline(pen, "#8a7355");
  }
  circle(pen, at(goal), Math.max(goal[2] * scale, 2));
  fill(pen, "#009e7350");
  for (const path of run.paths ?? []) trace(path), outline(pen, "#1d273390", 0.7);
  for (const sheep of run.sheep ?? []) circle(pen, at(sheep), 1.5), fill(pen, "#d55e00");
}

/** One dog's run: a small picture, its result, and a bar as long as its steps. */
function runCard(withdraw) {
  const canvas = h("canvas", { ariaLabel: "The dog's path, and where the sheep are" });
  const [name, result, detail, bar] = [h("b"), h("span.result"), h("span.hint"), h("i")];
  const node = h("div.run", {}, canvas, h("div", {}, name, result, detail, h("div.steps", {}, bar)));
  const remove = h("button", { textContent: "×", onclick: withdraw });
  if (withdraw) node.append(remove);
  const show = (run, race, walls) => {
    setText(name, run.name);
    setText(result, run.result);
    setText(detail, (detail.title = run.detail ?? ""));
    remove.ariaLabel = remove.title = `Leave out ${run.name}`;
    node.dataset.state = run.state;
    bar.style.width = `${(100 * (run.steps ?? 0)) / Math.max(1, ...race.runs.map(({ steps }) => steps ?? 0))}%`;
    paintRun(canvas, run, race, walls);
  };
  return { node, show };
}

/** This run beside other dogs' on its seed. It asks for each slice of theirs. */
function raceTool({ model }) {
  const isOpen = () => Boolean(model.get("race").runs);
  const button = h("button", { textContent: "Compare dogs", title: "Run other dogs on this seed, beside this one" });
  button.onclick = () => model.send({ tool: "compare", on: !isOpen() });
  const add = h("select", { ariaLabel: "Add a dog" });
  add.onchange = () => model.send({ tool: "enter", dog: add.value });
  const panel = h("div.race", { role: "group", ariaLabel: "Dogs on this seed" });

  let [cards, waiting, steppedAt] = [[], false, 0];
  const answered = () => (waiting = false);
  const stepped = () => model.get("by_hand") && (steppedAt = performance.now());
  const stopHandling = onModel(model, { "msg:custom": answered, "change:view": stepped });
  document.addEventListener("shepherdabm-reconnected", answered); // the answer was lost with the socket
  const stopAsking = everyFrame((now) => {
    if (waiting || !model.get("race").running || panel.hidden || now - steppedAt < HANDS_OFF) return;
    waiting = true;
    model.send({ tool: "race", playing: true, answer: true });
  });
  return {
    button,
    hint: add,
    panel,
    update() {
      const race = model.get("race");
      button.ariaPressed = isOpen();
      panel.hidden = !isOpen() || Boolean(model.get("sketch").box);
      add.hidden = panel.hidden || !race.others.length;
      if (panel.hidden) return;
      refill(add, race.others, (dogs) => [
        h("option", { value: "", text: "Add a dog…" }),
        ...dogs.map(({ dog, name }) => h("option", { value: dog, text: name })),
      ]);
      refill(panel, race.runs.map(({ dog }) => dog), (dogs) => {
        cards = dogs.map((dog, i) => runCard(i ? () => model.send({ tool: "withdraw", dog }) : null));
        return cards.map(({ node }) => node);
      });
      race.runs.forEach((run, i) => cards[i].show(run, race, model.get("walls")));
    },
    stop() {
      document.removeEventListener("shepherdabm-reconnected", answered);
      stopHandling();
      stopAsking();
    },
  };
}
