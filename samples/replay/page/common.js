// Colours and small helpers. Every name from a scene goes through `element`, `textContent` or a
// canvas, so none is ever read as markup.

const COLORS = {
  page: "#0e1218", line: "#28313f", text: "#dfe5ee", muted: "#93a0b3", accent: "#ffd166",
  seen: "#6ee7a8", hidden: "#ff7a85", pending: "#93a0b3",
  wall: "#c9d3e2", lowWall: "#6b7890", obstacle: "#e0b96b", route: "#7fe3ff",
};
const FACTION_COLORS = ["#4fb3ff", "#ff9a4d", "#c58bff", "#5fd9c3", "#ff7ab8", "#c9dc5a", "#8f9dff", "#d9a88a"];
const TIER_COLORS = ["#fff08a", "#ffa552", "#e8628c", "#8a7dff", "#4aa3d9", "#4fc2a8", "#7f9c6b", "#8792a3"];
const TURN = 2 * Math.PI;

const byId = (id) => document.getElementById(id);
/** What ../src writes. */
const replay = JSON.parse(byId("replay").textContent);

const factionName = (faction) => replay.factions[faction] ?? `faction ${faction}`;
const factionColor = (faction) => FACTION_COLORS[faction] ?? `hsl(${(faction * 137.5) % 360} 70% 65%)`;
const tierColor = (tier) => TIER_COLORS[Math.min(tier, TIER_COLORS.length - 1)];
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const sum = (items, valueOf) => items.reduce((total, item) => total + valueOf(item), 0);
const COUNT_FORMAT = new Intl.NumberFormat("en-US", { maximumFractionDigits: 2 });
const count = (value) => COUNT_FORMAT.format(value);
const plural = (amount, noun) => `${count(amount)} ${noun}${amount === 1 ? "" : "s"}`;
const metres = (value) => `${value.toFixed(1)} m`;
const coordinates = (point) => point.map((value) => value.toFixed(2)).join(", ");

function micros(value) {
  if (value < 0.9995) return `${(1000 * value).toFixed(0)} ns`;
  return value < 999.5 ? `${value.toFixed(value < 10 ? 1 : 0)} µs` : `${(value / 1000).toFixed(2)} ms`;
}

/** The value that `share` of them are at or under, or 0 of none. */
function percentile(values, share) {
  return Float64Array.from(values).sort()[Math.max(0, Math.ceil(share * values.length) - 1)] ?? 0;
}

/** The first item of the greatest value, if there are any. */
function greatest(items, valueOf) {
  return items.reduce((best, item) => (valueOf(item) > valueOf(best) ? item : best), items[0]);
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

/** Of items in the order of their frames, the place of the last that is not after `frame`, or 0. */
function placeAt(items, frame) {
  let low = 0;
  let high = items.length - 1;
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (items[middle].frame <= frame) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** Of such items, the nearest to `frame`, if there are any. */
function nearestTo(items, frame) {
  const place = placeAt(items, frame);
  return greatest(items.slice(place, place + 2), (item) => -Math.abs(item.frame - frame));
}

/** Children that are `false` or `undefined` are left out. */
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat(Infinity).filter((child) => child !== false && child !== undefined));
  return node;
}

const swatch = (color) => element("i", { className: "swatch", style: `background: ${color}` });
const minor = (...children) => element("p", { className: "minor" }, children);

/** A button in running text. controls.js has the actions. */
const link = (action, value, ...children) => element("button", { className: "link", name: action, value }, children);

const pairs = (entries) => entries.filter(Boolean).map(([name, ...value]) => [element("dt", {}, name), element("dd", {}, value)]);

/** Leaves the old contents if they are the same, so that they keep the focus and any selected text. */
function fill(id, ...children) {
  const fresh = [...element("div", {}, children).childNodes];
  const old = byId(id).childNodes;
  if (old.length !== fresh.length || fresh.some((node, i) => !node.isEqualNode(old[i]))) byId(id).replaceChildren(...fresh);
}

/** Clears a canvas and sizes it to its box. The pen draws in CSS pixels. */
function freshCanvas(canvas, { clientWidth: width, clientHeight: height } = canvas) {
  const size = [width, height].map((side) => Math.max(1, Math.round(side * devicePixelRatio)));
  if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
  const pen = canvas.getContext("2d");
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, width, height);
  Object.assign(pen, { font: "11px system-ui, sans-serif", textBaseline: "middle", textAlign: "left", lineWidth: 1 });
  return { pen, width, height };
}

/** Draws the path that `trace` lays down, at once. */
function paint(pen, { fill, stroke, alpha = 1, width = 1, dash = [] }, trace) {
  pen.beginPath();
  trace();
  pen.setLineDash(dash);
  Object.assign(pen, { globalAlpha: alpha, lineWidth: width, fillStyle: fill, strokeStyle: stroke });
  if (fill) pen.fill();
  if (stroke) pen.stroke();
  pen.globalAlpha = 1;
}
