/** Rows of a name, a value and its interval as a bar about 0. A dot is filled if that leaves out 0. */
function intervalRows(rows) {
  const percent = (place) => `${50 + 50 * place}%`;
  return rows.flatMap(({ name, text, bar: [low, value, high], clear, hint }) => {
    const [line, dot] = [h("i.line"), h(clear ? "i.dot.clear" : "i.dot")];
    Object.assign(line.style, { left: percent(low), right: percent(-high) });
    dot.style.left = percent(value);
    const cells = [h("span.name", { title: name }, name), h("span.bar", {}, line, dot), h("span.number", {}, text)];
    return hint ? [...cells, h("span.hint", {}, hint)] : cells;
  });
}

function leadersTab() {
  const [verdict, pairs, note, scores] = [h("p.verdict"), h("ul.pairs"), h("p.hint"), h("div.intervals")];
  const about = h("p.hint", {}, "From the whole recording. One animal leads another that takes up its heading a moment later.");
  const heading = h("h2", {}, "Lead scores");
  function paint(view) {
    setText(verdict, view.verdict);
    refill(pairs, view.pairs, (all) => all.map((words) => h("li", {}, words)));
    heading.hidden = !view.note;
    setText(note, view.note);
    refill(scores, view.scores, intervalRows);
  }
  return { node: h("div.tab.leaders", {}, about, verdict, pairs, heading, note, scores), paint };
}
