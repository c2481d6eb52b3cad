const ESTIMATE = "#0b5f9e";

/** A trait over time: the true value dashed, and the estimate with two standard errors. */
function paintTrait(canvas, trait, [start, stop]) {
  const [pen, width, height] = surface(canvas);
  const rows = (bytes, size) => {
    const values = typed(Float64Array, bytes);
    return Array.from({ length: values.length / size }, (_, i) => values.subarray(size * i, size * i + size));
  };
  const [estimates, truths] = [rows(trait.estimates, 3), rows(trait.true, 2)];
  const highest = Math.ceil(Math.max(1.5, ...[...estimates, ...truths].map((row) => row[1] || 0)) + 0.2);
  const x = (frame) => 16 + ((width - 18) * Math.max(frame - start, 0)) / (stop - start);
  const y = (value) => height - 5 - ((height - 10) * value) / highest;
  for (const value of [0, highest]) {
    pen.fillStyle = MUTED;
    pen.fillText(value, 2, y(value));
    pen.fillStyle = "#dde2e7";
    pen.fillRect(16, y(value), width, 1);
  }
  const line = (points) => {
    pen.beginPath();
    points.forEach(([frame, value], i) => pen[Number.isNaN(points[i - 1]?.[1]) ? "moveTo" : "lineTo"](x(frame), y(value)));
  };
  pen.fillStyle = `${ESTIMATE}30`;
  estimates.forEach(([frame, value, error], i) => {
    const from = Math.round(x(estimates[i - 1]?.[0] ?? frame));
    pen.fillRect(from, y(value + 2 * error), Math.round(x(frame)) - from, y(value - 2 * error) - y(value + 2 * error));
  });
  line(estimates);
  outline(pen, ESTIMATE, 2);
  line(truths);
  outline(pen, INK, 1, [4, 3]);
}

/** The inspector of one sheep. */
function sheepTab(model) {
  const [name, labels, beliefs] = [h("h2"), h("div.labels"), h("div.beliefs")];
  const [why, attention] = [h("p.reason"), h("p.attention")];
  const charts = Array.from({ length: 4 }, () => [h("span"), h("b"), h("canvas")]);
  const cards = charts.map(([title, now, canvas]) => h("div", {}, h("div.title", {}, title, now), canvas));
  const [fitted, fitNote, chartNote] = [h("div.intervals.fitted"), h("p.hint.fit"), h("p.hint")];
  const table = h("tbody");
  const prompt = h("p.prompt", {}, "Click a sheep in the field, or press N, to see what the observer makes of it.");
  const details = h(
    "div", {},
    h("div.title", {}, name, labels),
    beliefs,
    fitted,
    fitNote,
    h("div.charts", {}, ...cards),
    chartNote,
    why,
    attention,
    h("table.markers", {}, table),
  );

  function paint(view) {
    [prompt.hidden, details.hidden] = [Boolean(view), !view];
    if (!view) return;
    setText(name, view.name);
    refill(labels, [["Recognised as", view.kind], ["Truly", view.true]], (rows) =>
      rows.filter(([, kind]) => kind).flatMap(([words, [kind, colour]]) => [h("span.hint", {}, words), h("b", {}, swatch(colour), kind)]));
    refill(beliefs, view.beliefs, (rows) => rows.map(([kind, colour, belief]) => {
      const row = h("div", {}, h("span", {}, swatch(colour), kind), h("span", {}, `${Math.round(100 * belief)}%`));
      row.style.background = `linear-gradient(to right, #cfe3f3 ${100 * belief}%, #f4f6f8 0)`;
      return row;
    }));
    refill(fitted, view.fitted?.rows ?? [], intervalRows);
    setText(fitNote, view.fitted?.note ?? "");
    setText(chartNote, `Up to the last 800 steps. Blue is the observer's estimate${view.true ? "; dashed is the truth" : ""}.`);
    chartNote.hidden = !view.traits.length;
    cards.forEach((card, i) => (card.hidden = i >= view.traits.length));
    view.traits.forEach((trait, i) => {
      setText(charts[i][0], trait.name);
      setText(charts[i][1], trait.now);
      paintTrait(charts[i][2], trait, view.span);
    });
    setText(why, view.why);
    setText(attention, view.attention);
    refill(table, model.get("markers"), (all) => all.map(({ words, meaning, tip }) =>
      h("tr", { title: tip }, h("td", {}, words, h("div.hint", {}, meaning)), h("td.number"))));
    [...table.rows].forEach((row, i) => setText(row.cells[1], view.markers[i] ?? ""));
  }
  return { node: h("div.tab.inspector", {}, prompt, details), paint };
}
