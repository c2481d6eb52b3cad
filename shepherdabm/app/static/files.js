const MAX_UPLOAD = 500e6;
const PIECE = 4e6; // bytes; the server takes no message over 16 MB

function render({ model, el }) {
  const input = h("input", { type: "file", multiple: true, hidden: true });
  const open = h("button", { textContent: "Open…", title: "Replay a saved run, or a file of tracks" });
  const save = h("button", { textContent: "Download", title: "The run so far and all its tables, as a zip" });
  el.append(h("div.transport", {}, save, open, input));
  const busy = (value) => (open.disabled = save.disabled = value);

  open.onclick = () => input.click();
  save.onclick = () => (busy(true), model.send({ do: "download", answer: true }));
  input.onchange = async () => {
    const files = [...input.files];
    const bytes = files.reduce((sum, file) => sum + file.size, 0);
    if (!files.length) return;
    busy(true);
    try {
      for (const file of bytes <= MAX_UPLOAD ? files : []) {
        for (let at = 0; at === 0 || at < file.size; at += PIECE) {
          model.send({ do: "upload", name: file.name }, undefined, [await file.slice(at, at + PIECE).arrayBuffer()]);
        }
      }
    } finally {
      model.send({ do: "open", bytes, answer: true });
      input.value = "";
    }
  };
  model.on("msg:custom", ({ name }, buffers) => {
    busy(false);
    if (!name) return;
    const href = URL.createObjectURL(new Blob(buffers));
    h("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
}

export default { render };
