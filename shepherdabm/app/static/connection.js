const CHECK_EVERY = 250; // milliseconds
const PATIENCE = 4000; // milliseconds for Solara's own reconnection, whose waits grow to a minute

/** Tell the user of a lost connection, and get it back. Returns the clean-up. */
function watchConnection(notice, canReload) {
  const state = app.$data; // Solara's root
  let [lostAt, asking] = [null, false];
  const reload = () => (clearInterval(timer), location.reload());

  async function reloadIfServed() {
    asking = true;
    const answer = await fetch(`${solara.rootPath}/readyz`, { cache: "no-store" }).catch(() => null);
    if (answer?.ok && state.connectionStatus !== "connected") reload();
    setTimeout(() => (asking = false), 1000);
  }

  const timer = setInterval(() => {
    if (state.needsRefresh) return reload(); // the server no longer knows this page
    const lost = state.connectionStatus !== "connected";
    notice.hidden = !lost;
    lostAt = lost ? (lostAt ?? Date.now()) : null;
    const overdue = lost && canReload() && Date.now() - lostAt > PATIENCE;
    if (!asking && (overdue || state.connectionStatus === "disconnected")) reloadIfServed();
  }, CHECK_EVERY);
  const unwatch = app.$watch("connectionStatus", (status) => {
    notice.hidden = status === "connected";
    if (notice.hidden) document.dispatchEvent(new Event("shepherdabm-reconnected"));
  });
  return () => (clearInterval(timer), unwatch());
}
