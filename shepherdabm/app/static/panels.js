function render({ model, el }) {
  const situation = h("h2.situation");
  const heat = heatMap(model);
  el.append(h("div.panels", {}, situation, heat.node));
  return follow(model, heat.node, (view) => {
    setText(situation, view.situation);
    heat.paint(view);
  });
}

export default { render };
