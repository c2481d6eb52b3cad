const GRACE = 600; // milliseconds, within which a job needs no notice

function render({ model, el }) {
  const [words, bar, elapsed] = [h("span"), h("progress"), h("span.hint")];
  const notice = el.appendChild(h("div.busy", { popover: "manual" }, words, bar, elapsed));
  let timer = null;
  const stop = () => (clearInterval(timer), (timer = null));

  function update() {
    const job = model.get("job");
    if (!job.words) return stop(), notice.togglePopover(false);
    setText(words, (bar.ariaLabel = job.words));
    job.share === undefined ? bar.removeAttribute("value") : (bar.value = job.share);
    const since = performance.now();
    timer ??= setInterval(() => {
      setText(elapsed, `${Math.round((performance.now() - since) / 1000)} s`);
      notice.togglePopover(true); // a popover lies above an open dialog
    }, GRACE);
  }
  model.on("change:job", update);
  return () => (stop(), model.off("change:job", update));
}

export default { render };
