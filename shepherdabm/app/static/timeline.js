const GUTTER = 76; // pixels for the ribbons' names

function paintTimeline(canvas, view) {
  const [pen, width, height] = surface(canvas);
  const x = (frame) => GUTTER + ((width - GUTTER - 6) * frame) / view.span;
  const rowHeight = (height - 12) / view.ribbons.length;
  view.ribbons.forEach(([name, bytes], row) => {
    const [codes, top] = [typed(Uint8Array, bytes), 11 + row * rowHeight];
    const column = (i) => Math.round(x((i * (view.last + 1)) / codes.length));
    pen.fillStyle = MUTED;
    pen.textAlign = "right";
    pen.fillText(name, GUTTER - 8, top + rowHeight / 2 - 1);
    pen.fillStyle = "#f1f3f5";
    pen.fillRect(GUTTER, top, x(view.span) - GUTTER, rowHeight - 3);
    for (let from = 0, to = 1; from < codes.length; to++) {
      if (codes[to] === codes[from]) continue;
      pen.fillStyle = view.situations[codes[from]][1];
      pen.fillRect(column(from), top, Math.max(column(to) - column(from), 1), rowHeight - 3);
      from = to;
    }
  });
  for (const [frames, mark, colour] of [[view.events, "▾", MUTED], [view.changes, "◆", "#b00020"]]) {
    Object.assign(pen, { fillStyle: colour, textAlign: "center" });
    for (const frame of frames) pen.fillText(mark, x(frame), 5);
  }
  pen.fillStyle = "#ffffff90"; // what the observer does not know yet
  pen.fillRect(x(view.frame + 1), 10, x(view.last + 1) - x(view.frame + 1), height);
  pen.fillStyle = INK;
  pen.fillRect(x(view.frame + 1) - 1, 7, 2, height);
}

/** The frame that the pointer is on. */
function frameAt(canvas, { offsetX }, { span }) {
  return Math.round(((offsetX - GUTTER) / (canvas.clientWidth - GUTTER - 6)) * span);
}
