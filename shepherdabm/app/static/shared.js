// Helpers for every widget. Text from Python only ever goes in through textContent or a canvas.

const TAU = 2 * Math.PI;
const INK = "#1d2733";
const MUTED = "#66727f";
const FONT = "11px Roboto, sans-serif";
const VIRIDIS = [[68, 1, 84], [59, 82, 139], [33, 145, 140], [94, 201, 98], [253, 231, 37]];

/** An element such as "div.a.b", with properties and children. */
function h(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = Object.assign(document.createElement(tag), properties);
  node.classList.add(...classes);
  node.append(...children);
  return node;
}

function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** Rebuild a node's children only when `data` has changed, so that hovering and clicks survive. */
function refill(node, data, build) {
  const key = JSON.stringify(data);
  if (node.key !== key) node.replaceChildren(...build(data));
  node.key = key;
}

function swatch(colour, shape = "dot") {
  const node = h(`i.swatch.${shape}`);
  node.style.background = colour;
  return node;
}

/** Have the browser download a file. */
function saveAs(name, parts) {
  const href = URL.createObjectURL(new Blob(parts));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Handle a model's events, by their names. Returns the clean-up. */
function onModel(model, handlers) {
  for (const event in handlers) model.on(event, handlers[event]);
  return () => Object.keys(handlers).forEach((event) => model.off(event, handlers[event]));
}

/** The bytes that Python sent, as a typed array. */
function typed(Type, bytes) {
  return new Type(bytes.buffer.slice(bytes.byteOffset, bytes.byteOffset + bytes.byteLength));
}

/** Each sheep's colour, from its place in a list. */
function decoded({ palette, codes }) {
  return Array.from(typed(Uint16Array, codes), (code) => palette[code]);
}

/** [r, g, b, alpha] for each level from 0 to 254, and last for a value that is undefined. */
const SHADES = Array.from({ length: 255 }, (_, level) => {
  const place = (level / 255) * (VIRIDIS.length - 1);
  const [low, high] = VIRIDIS.slice(Math.floor(place));
  return [...low.map((value, i) => Math.round(value + (high[i] - value) * (place % 1))), 255];
}).concat([[232, 234, 237, 255]]);

function ramp() {
  return swatch(`linear-gradient(to right, ${VIRIDIS.map((rgb) => `rgb(${rgb})`)})`, "ramp");
}

function circle(pen, [x, y], radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, TAU);
}

function outline(pen, colour, width = 1, dash = []) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: width });
  pen.setLineDash(dash);
  pen.stroke();
}

function fill(pen, colour) {
  pen.fillStyle = colour;
  pen.fill();
}

/** The mark of a wrong label. */
function cross(pen, [x, y], size) {
  pen.beginPath();
  for (const side of [-size, size]) pen.moveTo(x - size, y - side), pen.lineTo(x + size, y + side);
  outline(pen, "#fff", 4);
  outline(pen, "#b00020", 2);
}

/** Which of the places on a canvas the pointer is on, or null. */
function nearestTo({ offsetX, offsetY }, places) {
  let [found, nearest] = [null, 18];
  places.forEach(([x, y], i) => {
    const distance = Math.hypot(x - offsetX, y - offsetY);
    if (distance < nearest) [found, nearest] = [i, distance];
  });
  return found;
}

/** A cleared context for a canvas, sharp on any screen, and its size in CSS pixels. */
function surface(canvas) {
  const ratio = window.devicePixelRatio;
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  const size = [Math.round(width * ratio), Math.round(height * ratio)];
  if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
  const pen = canvas.getContext("2d");
  pen.setTransform(ratio, 0, 0, ratio, 0, 0);
  pen.clearRect(0, 0, width, height);
  pen.font = FONT;
  pen.textBaseline = "middle";
  return [pen, width, height];
}

/** Call `paint` now, with every new view, and when `node` changes size. Returns the clean-up. */
function follow(model, node, paint) {
  const repaint = () => paint(model.get("view"));
  const resizing = new ResizeObserver(repaint);
  resizing.observe(node);
  model.on("change:view", repaint);
  repaint();
  return () => {
    resizing.disconnect();
    model.off("change:view", repaint);
  };
}

/** Call `tick` before every screen frame. Returns the clean-up. */
function everyFrame(tick) {
  let request = requestAnimationFrame(function loop(now) {
    request = requestAnimationFrame(loop);
    tick(now);
  });
  return () => cancelAnimationFrame(request);
}

/** Press a button, or call a function, for each key that is not typed into a control. */
function onKeys(node, actions) {
  const press = (event) => {
    // In a notebook, keys that are pressed outside this page are for the notebook.
    const scope = node.closest(".shepherdabm-inline") ?? node.closest(".bench")?.ownerDocument;
    if (!scope?.contains(event.target)) return;
    const action = actions[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    const typing = event.target.closest("input:not([readonly]), textarea, .menuable__content__active");
    const sliding = event.target.closest("[role=slider], select, input") && event.key.length > 1;
    if (!action || typing || sliding || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action.click ? action.click() : action(event);
  };
  document.addEventListener("keydown", press);
  return () => document.removeEventListener("keydown", press);
}
