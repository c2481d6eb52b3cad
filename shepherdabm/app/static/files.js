const MAX_UPLOAD = 500e6;
const PIECE = 4e6; // bytes; the server takes no message over 16 MB

function render({ model, el }) {
  const input = h("input", { type: "file", multiple: true, hidden: true });
  const open = h("button", { textContent: "Open…", title: "Replay a saved run, or a file of tracks" });
  const again = h("button", { textContent: "Read again…", title: "Change how this recording is read" });
  const save = h("button", { textContent: "Download", title: "The run so far and all its tables, as a zip" });
  const ask = (message) => (busy(true), model.send({ ...message, answer: true }));
  const dialog = previewDialog(ask);
  el.append(h("div.transport.files", {}, save, again, open, input), dialog.node);
  const busy = (value) => {
    open.disabled = again.disabled = save.disabled = value;
    dialog.node.ariaBusy = value;
  };

  open.onclick = () => input.click();
  again.onclick = () => ask({ do: "read again" });
  save.onclick = () => ask({ do: "download" });
  input.onchange = async () => {
    const files = [...input.files];
    const bytes = files.reduce((sum, file) => sum + file.size, 0);
    if (!files.length) return;
    busy(true);
    model.send({ do: "begin upload" });
    try {
      for (const [place, file] of (bytes <= MAX_UPLOAD ? files : []).entries()) {
        for (let at = 0; at < file.size; at += PIECE) {
          model.send({ do: "upload", file: place }, undefined, [await file.slice(at, at + PIECE).arrayBuffer()]);
        }
      }
    } catch {} // the server names the file that did not arrive
    ask({ do: "read", files: files.map((file) => [file.name, file.size]) });
    input.value = "";
  };

  const answered = ({ name }, buffers) => {
    busy(false);
    if (name) saveAs(name, buffers);
  };
  const preview = () => dialog.paint(model.get("preview"));
  const offer = () => (again.hidden = !model.get("recording"));
  const wake = () => busy(false); // an answer may have been lost with the socket
  const stopHandling = onModel(model, { "msg:custom": answered, "change:preview": preview, "change:recording": offer });
  document.addEventListener("shepherdabm-reconnected", wake);
  offer();
  return () => {
    stopHandling();
    document.removeEventListener("shepherdabm-reconnected", wake);
  };
}

export default { render };
