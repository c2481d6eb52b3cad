function eventsTab(model) {
  const rows = h("tbody");
  const row = ([step, text, own]) => h(own ? "tr.own" : "tr", {}, h("td.number", {}, String(step)), h("td", {}, text));
  const note = h("p.hint", {}, "Labels that changed, and changes that you made, by step. Newest first.");
  const older = h("button", { textContent: "Show older", onclick: () => model.send({ do: "older" }) });
  function paint(view) {
    refill(rows, view.rows, (all) => all.map(row));
    older.hidden = !view.more;
  }
  return { node: h("div.tab", {}, note, h("table.events", {}, rows), h("div.transport", {}, older)), paint };
}

function render({ model, el }) {
  const [dot, situation, truth, why] = [swatch(""), h("span.situation"), h("span.hint"), h("p.hint.why")];
  const [flock, accuracy] = [h("b.flock"), h("span.accuracy")];
  const summary = h(
    "div.summary", {},
    h("div.title", {}, h("h2", {}, h("span.hint", {}, "The observer sees "), dot, situation), truth),
    why,
    h("div.labels", {}, h("span.hint", {}, "Flock"), flock, h("span.hint", {}, "Correct"), accuracy),
  );
  const tabs = { flock: flockTab(model), sheep: sheepTab(model), ties: tiesTab(model), leaders: leadersTab(), events: eventsTab(model) };
  const names = { flock: "Flock", sheep: "One sheep", ties: "Associations", leaders: "Leaders", events: "Log" };
  const buttons = Object.entries(names).map(([tab, textContent]) =>
    h("button", { textContent, name: tab, role: "tab", onclick: () => model.send({ do: "tab", tab }) }));
  const root = h("div.panels", {}, summary, h("nav", { role: "tablist" }, ...buttons), ...Object.values(tabs).map(({ node }) => node));
  el.append(root);

  const stopKeys = onKeys(el, { n: () => model.send({ do: "select", by: 1 }), p: () => model.send({ do: "select", by: -1 }) });
  const stopFollowing = follow(model, root, (view) => {
    const texts = { situation, truth, why, flock, accuracy };
    for (const key in texts) setText(texts[key], view.summary[key]);
    dot.style.background = view.summary.colour;
    flock.title = view.summary.why_flock;
    why.title = view.summary.why;
    accuracy.title = view.summary.why_accuracy;
    for (const button of buttons) {
      button.ariaSelected = button.name === view.tab;
      button.hidden = !view.tabs.includes(button.name);
    }
    for (const tab in tabs) tabs[tab].node.hidden = tab !== view.tab;
    if (root.clientWidth) tabs[view.tab].paint(view.body);
    root.dataset.frame = view.frame;
  });
  return () => (stopKeys(), stopFollowing());
}

export default { render };
