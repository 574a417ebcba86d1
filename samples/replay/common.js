// Colours and small helpers. Every name from a scene goes through `element`, `textContent` or a
// canvas, so none is ever read as markup.

const COLORS = {
  page: "#0e1218", line: "#28313f", text: "#dfe5ee", muted: "#93a0b3", accent: "#ffd166",
  seen: "#6ee7a8", hidden: "#ff7a85", pending: "#93a0b3", wall: "#c9d3e2", obstacle: "#e0b96b",
};
const FACTION_COLORS = ["#4fb3ff", "#ff9a4d", "#c58bff", "#5fd9c3", "#ff7ab8", "#c9dc5a", "#8f9dff", "#d9a88a"];
const TIER_COLORS = ["#fff08a", "#ffa552", "#e8628c", "#8a7dff", "#4aa3d9", "#4fc2a8", "#7f9c6b", "#8792a3"];
const TURN = 2 * Math.PI;

const factionColor = (faction) => FACTION_COLORS[faction] ?? `hsl(${(faction * 137.5) % 360} 70% 65%)`;
const tierColor = (tier) => TIER_COLORS[Math.min(tier, TIER_COLORS.length - 1)];
const byId = (id) => document.getElementById(id);
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const count = (value) => value.toLocaleString("en-US", { maximumFractionDigits: 2 });
const metres = (value) => `${value.toFixed(1)} m`;
const micros = (value) => (value < 1000 ? `${value.toFixed(value < 10 ? 1 : 0)} µs` : `${(value / 1000).toFixed(2)} ms`);

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const swatch = (color) => element("i", { className: "swatch", style: `background: ${color}` });

function fillPairs(list, pairs) {
  list.replaceChildren(...pairs.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]));
}

/** Clears a canvas and sizes it to its box. The pen draws in CSS pixels. */
function freshCanvas(canvas) {
  const [width, height, ratio] = [canvas.clientWidth, canvas.clientHeight, devicePixelRatio];
  const size = [Math.round(width * ratio), Math.round(height * ratio)];
  if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
  const pen = canvas.getContext("2d");
  pen.setTransform(ratio, 0, 0, ratio, 0, 0);
  pen.clearRect(0, 0, width, height);
  Object.assign(pen, { font: "11px system-ui, sans-serif", textBaseline: "middle", textAlign: "left", lineWidth: 1 });
  return { pen, width, height };
}

/** Where a pointer event fell, in its target's CSS pixels. */
function pointerAt(event) {
  const box = event.currentTarget.getBoundingClientRect();
  return [event.clientX - box.left, event.clientY - box.top];
}

function showTooltip(event, text) {
  const tooltip = byId("tooltip");
  tooltip.hidden = !text;
  if (!text) return;
  tooltip.textContent = text;
  tooltip.style.left = "0";
  tooltip.style.left = `${Math.min(event.clientX + 14, innerWidth - tooltip.offsetWidth - 4)}px`;
  tooltip.style.top = `${Math.max(4, event.clientY - tooltip.offsetHeight - 10)}px`;
}
