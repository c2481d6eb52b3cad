const KEY = "shepherdabm-run"; // in this tab's storage; empty while a file is open
const MARK = "#run=";
const MAX_LETTERS = 1e6;

/** A browser may forbid storage, or have no room. Then only a link brings the run back. */
function stored(link) {
  try {
    if (link === undefined) return sessionStorage.getItem(KEY);
    sessionStorage.removeItem(KEY);
    sessionStorage.setItem(KEY, link);
  } catch {}
  return null;
}

function linkDialog(link) {
  const dialog = h("dialog.sheet.link", { ariaLabel: "Link to this run", onclose: () => dialog.remove() });
  dialog.onkeydown = (event) => event.stopPropagation();
  const close = h("button", { textContent: "Close", onclick: () => dialog.close() });
  dialog.append(h("h2", {}, "Link to this run"));
  if (!link || link.length > MAX_LETTERS) {
    const why = link ? "This run has too many changes for a link." : "An opened file has no link.";
    dialog.append(h("p", {}, `${why} Use Download to pass it on.`), h("div.transport", {}, close));
    return dialog;
  }
  const value = `${location.origin}${location.pathname}${MARK}${link}`;
  const box = h("input", { value, readOnly: true, ariaLabel: "Link", onfocus: () => box.select() });
  const copy = h("button.primary", { textContent: "Copy" });
  copy.onclick = () => navigator.clipboard.writeText(value).then(() => setText(copy, "Copied"), () => box.focus());
  const about = "It reopens this run, with your changes, at this step, wherever the page is being served at this address.";
  dialog.append(h("p", {}, about), box, h("div.transport", {}, close, copy));
  return dialog;
}

function render({ model, el }) {
  if (typeof solaraInit !== "function") return; // in a notebook, the kernel keeps the run
  const share = h("button", { textContent: "Link", title: "An address that reopens this run" });
  share.onclick = () => el.appendChild(linkDialog(model.get("link"))).showModal();
  const words = "The connection to the server is lost. This page carries on when the server is back.";
  const notice = h("div.offline", { role: "alert", hidden: true }, words);
  el.append(h("div.transport", {}, share));
  document.body.append(notice);

  let asked = null; // a description that the server has not answered yet
  let held = false; // one was refused, and stays for another try until the user goes on
  const keep = () => asked === null && !held && stored(model.get("link"));
  const restore = (link) => {
    [asked, held] = [link, false];
    model.send({ do: "restore", link: link.slice(0, MAX_LETTERS + 1), answer: true });
  };
  const followLink = () => {
    if (!location.hash.startsWith(MARK)) return false;
    restore(location.hash.slice(MARK.length));
    history.replaceState(history.state, "", location.pathname + location.search); // or a reload would go back to it
    return true;
  };
  const answered = ({ refused }) => (refused ? (held = true) : (asked = null));
  const listening = new AbortController();
  const listen = (type, act) => window.addEventListener(type, act, { signal: listening.signal, capture: true });
  const askAgain = () => asked !== null && restore(asked);
  const stopHandling = onModel(model, { "change:link": keep, "msg:custom": answered });
  listen("hashchange", followLink);
  listen("shepherdabm-reconnected", askAgain);
  for (const type of ["pointerdown", "keydown"]) listen(type, () => (held = false));
  if (!followLink()) stored() === null ? keep() : restore(stored());

  const stopWatching = watchConnection(notice, () => model.get("link") !== "");
  return () => {
    stopHandling();
    listening.abort();
    stopWatching();
    notice.remove();
  };
}

export default { render };
