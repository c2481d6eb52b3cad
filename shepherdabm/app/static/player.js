const SPEEDS = [2, 5, 15, 30, 60, 120, 300, 1000]; // steps a second
const IN_FLIGHT = 2; // requests that may always be unanswered: enough to hide the round trip
const HICCUP = 60; // milliseconds for which it goes on asking, as while a window is observed

function render({ model, el }) {
  const view = () => model.get("view");
  let finished = false; // it stopped because the run ended, so a new run plays at once
  let [playing, owed, then, wanted] = [true, 0, 0, null];
  const waiting = []; // when each unanswered request was sent
  const ask = (message) => (waiting.push(performance.now()), model.send({ ...message, answer: true }));
  const answered = ({ pause }) => (pause ? setPlaying(false) : waiting.shift());
  model.on("msg:custom", answered);
  const listening = new AbortController();
  const listen = (type, act) => document.addEventListener(type, act, { signal: listening.signal, capture: true });
  listen("shepherdabm-reconnected", () => (waiting.length = 0)); // the answers were lost with the socket
  listen("shepherdabm-pause", () => setPlaying(false));
  giveKeysBack(listen);

  const play = h("button.primary", { title: "Play or pause (Space)" });
  const setPlaying = (value) => {
    if (playing && !value) model.send({ do: "refresh" });
    [playing, owed, finished] = [value, 0, false];
    setText(play, playing ? "Pause" : "Play");
  };
  play.onclick = () => {
    if (!playing && view().ended) ask({ do: "seek", frame: 0 });
    setPlaying(!playing);
  };
  const seek = (frame) => (setPlaying(false), (wanted = frame));
  const move = (steps) => (setPlaying(false), ask({ do: "advance", steps }));
  const moveByKey = (event, by) => event.repeat && waiting.length ? null : move(event.shiftKey ? 20 * by : by);
  const back = h("button", { textContent: "Back", title: "One step back (←)", onclick: () => move(-1) });
  const step = h("button", { textContent: "Step", title: "One step on (→)", onclick: () => move(1) });
  const reset = h("button", { textContent: "Reset", title: "Start this run again, without your changes (Shift+R)" });
  reset.onclick = () => (setPlaying(false), ask({ do: "reset" }));
  const speed = h("select", { ariaLabel: "Playing speed", title: "Slower ([) or faster (])" });
  speed.append(...SPEEDS.map((value) => h("option", { value, text: `${value} steps/s`, selected: value === 60 })));
  const shift = (by) => (speed.selectedIndex = Math.min(Math.max(speed.selectedIndex + by, 0), SPEEDS.length - 1));

  const [clock, key] = [h("span.clock"), h("div.key")];
  const canvas = h("canvas", { ariaLabel: "Timeline", title: "Drag to go back through the run" });
  canvas.onpointerdown = canvas.onpointermove = (event) => {
    if (event.buttons !== 1) return;
    canvas.setPointerCapture(event.pointerId);
    seek(frameAt(canvas, event, view()));
  };
  const buttons = h("div.transport", {}, play, back, step, reset, speed, clock);
  const root = el.appendChild(h("div.player", {}, buttons, canvas, key));
  root.addEventListener("set-playing", ({ detail }) => (setPlaying(detail.playing), (speed.value = detail.speed ?? speed.value)));
  setPlaying(model.get("autoplay"));

  const stopKeys = onKeys(el, {
    " ": play,
    ArrowLeft: (event) => moveByKey(event, -1),
    ArrowRight: (event) => moveByKey(event, 1),
    Home: () => seek(0),
    End: () => seek(view().last),
    r: (event) => event.shiftKey && reset.click(),
    "[": () => shift(-1),
    "]": () => shift(1),
  });
  let [stale, run] = [true, view().run];
  const stopFollowing = follow(model, canvas, () => (stale = true));
  const stopTicking = everyFrame((now) => {
    if (view().rebuilding) setPlaying(false);
    if (view().rebuilding && !waiting.length) ask({ do: "rebuild" });
    if (wanted !== null && !waiting.length) ask({ do: "seek", frame: wanted }), (wanted = null);
    if (playing && view().ended && !waiting.length) setPlaying(false), (finished = true);
    if (view().run !== run && finished) setPlaying(true);
    run = view().run;
    // Time spent waiting for a slow server is not made up for, so every step of its is shown.
    const asking = playing && (waiting.length < IN_FLIGHT || now - waiting[0] < HICCUP);
    if (asking) owed = Math.min(owed + (speed.value * (now - then)) / 1000, 1 + speed.value / 120);
    then = now;
    // Rounding keeps one step to a frame when the speed is the screen's own rate.
    if (asking && owed > 0.5 && !view().ended) {
      ask({ do: "advance", steps: Math.round(owed), playing });
      owed -= Math.round(owed);
    }
    if (!stale) return;
    stale = false;
    paintTimeline(canvas, view());
    setText(clock, view().clock);
    refill(key, view().situations.slice(0, -1), (all) => [
      ...all.map(([name, colour]) => h("span", {}, swatch(colour), name)),
      h("span", {}, "▾ label changed"),
      h("span", {}, h("b.change", {}, "◆"), " your change"),
    ]);
  });
  return () => {
    model.off("msg:custom", answered);
    listening.abort();
    [stopKeys, stopFollowing, stopTicking].forEach((stop) => stop());
  };
}

export default { render };
