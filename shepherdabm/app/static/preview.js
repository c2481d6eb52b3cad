const DOG_PATH = "#b00020";

/** Each animal's path, named at its start, so that the dog can be told from the flock. */
function paintPaths(canvas, paths) {
  const [pen, width, height] = surface(canvas);
  const size = Math.min(width, height) - 24;
  const place = ([x, y]) => [width / 2 + size * (x - 0.5), height / 2 - size * (y - 0.5)];
  for (const { name, dog, points } of paths.filter(({ points }) => points.length)) {
    pen.beginPath();
    points.forEach((point) => pen.lineTo(...place(point)));
    outline(pen, dog ? DOG_PATH : `${MUTED}70`, dog ? 2 : 1);
    const [x, y] = place(points[0]);
    Object.assign(pen, { fillStyle: dog ? DOG_PATH : INK, textAlign: x > width / 2 ? "right" : "left" });
    if (dog || paths.length <= 25) pen.fillText(name, x, y - 6, width / 2);
  }
}

/** A row for one option of the reader. */
function optionRow({ name, label, meaning, choices }, ask) {
  const input = choices
    ? h("select", {}, ...["", ...choices].map((value) => h("option", { value, text: value.replaceAll("_", " ") || "–" })))
    : h("input", { type: "text" });
  input.ariaLabel = label;
  input.oninput = () => (input.typed = !choices);
  input.onchange = () => ((input.typed = false), ask({ do: "choose", name, value: input.value }));
  return { input, node: h("label.option", {}, h("span", {}, label), input, h("span.hint", {}, meaning)) };
}

/** The dialog that shows what was read from a recording. `ask` sends the user's choices. */
function previewDialog(ask) {
  const [title, problem, notes] = [h("h2"), h("p.problem", { role: "alert" }), h("ul.notes")];
  const [canvas, animals] = [h("canvas", { ariaLabel: "The tracks that were read" }), h("div.animals")];
  const dogs = h("fieldset", {}, h("legend", {}, "Which is the dog?"), animals);
  const [first, suggestions] = [h("div"), h("datalist", { id: "shepherdabm-suggestions" })];
  const more = h("details", {}, h("summary", {}, "More options"));
  const cancel = h("button", { textContent: "Cancel", onclick: () => ask({ do: "cancel" }) });
  const open = h("button.primary", { textContent: "Open", onclick: () => ask({ do: "open" }) });
  const read = h("div.read", {}, notes, canvas);
  const body = h("div.body", {}, problem, read, dogs, first, more, suggestions);
  const node = h("dialog.sheet.preview", { ariaLabel: "Open a recording" }, title, body, h("div.transport", {}, cancel, open));
  node.onkeydown = (event) => event.stopPropagation(); // the page's own keys wait
  node.oncancel = (event) => (event.preventDefault(), cancel.click());
  let rows = new Map();

  function paint(view) {
    if (!view.title || !node.open) rows.forEach((row) => row.node.remove());
    if (!view.title) return node.close();
    if (!node.open) {
      rows = new Map(view.options.map((option) => [option.name, optionRow(option, ask)]));
      more.append(...[...rows.values()].map((row) => row.node));
      [more.open, animals.key] = [false, null];
      document.dispatchEvent(new Event("shepherdabm-pause"));
      node.showModal();
    }
    setText(title, `Open ${view.title}`);
    setText(problem, view.problem);
    [problem.hidden, read.hidden, open.disabled] = [!view.problem, !!view.problem, !!view.problem];
    if (view.problem) body.scrollTop = 0;
    refill(notes, view.notes, (all) => all.map((note) => h("li", {}, note)));
    refill(suggestions, view.suggestions, (all) => all.map((value) => h("option", { value })));
    dogs.hidden = !view.animals.length;
    refill(animals, view.animals.map(([name]) => name), (names) => names.map((animal) => {
      const onchange = (event) => ask({ do: "pick dog", animal, dog: event.target.checked });
      return h("label", {}, h("input", { type: "checkbox", onchange }), animal);
    }));
    view.animals.forEach(([, isDog], i) => (animals.children[i].firstChild.checked = isDog));
    for (const { name, value, asked, shown } of view.options) {
      const row = rows.get(name);
      if (!row.input.typed) row.input.value = value;
      row.node.classList.toggle("asked", asked);
      row.input.setAttribute("list", asked ? suggestions.id : "");
      if (shown && row.node.parentNode === more && !more.open) first.prepend(row.node);
      if (asked && row.node.parentNode === more) first.prepend(row.node);
    }
    paintPaths(canvas, view.paths);
  }
  return { node, paint };
}
