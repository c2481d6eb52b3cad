const KEEPS_KEYS = ".bench [role=slider], .bench .v-select:not(.v-select--is-menu-active) input";

/** A control that was used with the pointer gives the keys back. One reached by Tab keeps them. */
function giveKeysBack(listen) {
  const release = () => document.activeElement?.matches(KEEPS_KEYS) && document.activeElement.blur();
  let pointing = false;
  listen("pointerdown", () => (pointing = true));
  listen("keydown", () => (pointing = false));
  for (const type of ["pointerup", "click"]) listen(type, () => pointing && setTimeout(release));
  listen("change", ({ target }) => pointing && target.matches(".bench select:not(dialog *)") && target.blur());
}
