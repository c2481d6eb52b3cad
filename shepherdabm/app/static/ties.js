/** The association graph, with the sheep in a ring by recognised type. */
function tiesTab(model) {
  const [canvas, note] = [h("canvas", { ariaLabel: "Association graph" }), h("p.hint")];
  let places = [];
  canvas.onclick = (event) => {
    const sheep = nearestTo(event, places);
    if (sheep !== null) model.send({ do: "select", sheep });
  };

  function paint(view) {
    const [pen, width, height] = surface(canvas);
    const [count, ring] = [view.nodes.length, Math.min(width, height) / 2 - 44];
    const around = (place, radius) => {
      const angle = (TAU * place) / count;
      return [width / 2 + radius * Math.sin(angle), height / 2 - radius * Math.cos(angle)];
    };
    places = [];
    view.nodes.forEach(([sheep], place) => (places[sheep] = around(place, ring)));
    for (const [a, b, strength] of view.edges) {
      const own = a === view.selected || b === view.selected;
      pen.beginPath();
      pen.moveTo(...places[a]);
      pen.quadraticCurveTo(width / 2, height / 2, ...places[b]);
      outline(pen, own ? ESTIMATE : `rgba(70, 88, 105, ${(0.15 + 0.45 * strength) * Math.min(1, 60 / count)})`, 0.5 + 2.5 * strength);
    }
    view.nodes.forEach(([sheep, name, colour, score], place) => {
      circle(pen, places[sheep], Math.min(9, (2.6 * ring) / count) * Math.max(Math.min(score, 1.5), 0.4));
      fill(pen, colour);
      outline(pen, INK, sheep === view.selected ? 3 : 1);
      Object.assign(pen, { fillStyle: MUTED, textAlign: "center" });
      if (count <= 40) pen.fillText(name, ...around(place, ring + 26), 48);
    });
    canvas.dataset.edges = view.edges.length;
    setText(note, view.note);
  }
  return { node: h("div.tab.tall", {}, canvas, note), paint };
}
