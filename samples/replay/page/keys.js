// The keyboard.

const zoomTimeline = (factor) => player.set({ span: display.chart?.zoomed(factor) });

function stepFloor(direction) {
  const { floor } = player;
  const heights = [GROUND, ...[...floors.heights].sort((a, b) => a - b), ROOFS];
  const rank = (floor) => ({ [GROUND]: -Infinity, [ROOFS]: Infinity })[floor] ?? floor;
  const next = direction > 0 ? heights.find((other) => rank(other) > rank(floor)) : heights.findLast((other) => rank(other) < rank(floor));
  player.set({ floor: next ?? floor, follows: false });
}

function openBox(box) {
  player.set({ tab: "agent" });
  display.drawControls();
  byId(box).focus();
  byId(box).select();
}

/** Each has its name in the list, what it does, and an action for each of its keys. */
const SHORTCUTS = [
  ["Space", "Play or pause", { " ": () => player.play(!player.isPlaying) }],
  ["← →", "Step a frame, or 10 with Shift", {
    arrowleft: ({ shiftKey }) => player.seek(player.frame - (shiftKey ? 10 : 1)),
    arrowright: ({ shiftKey }) => player.seek(player.frame + (shiftKey ? 10 : 1)),
  }],
  ["↑ ↓", "Go up or down a floor", { arrowup: () => stepFloor(1), arrowdown: () => stepFloor(-1) }],
  ["+ −", "Zoom the map", { "+": () => player.zoom(1.5), "=": () => player.zoom(1.5), "-": () => player.zoom(1 / 1.5) }],
  ["F", "Fit every agent in the map", { f: () => player.fit() }],
  ["A, B", "Type the number of the agent, or of the second", { a: () => openBox("agent"), b: () => openBox("other") }],
  ["C", "Centre on the agent", { c: () => player.centre() }],
  ["G", "Follow it, or stop", { g: () => player.set({ follows: !player.follows }) }],
  ["Esc", "Let go of the second agent, then of the first", { escape: () => player.choose(player.choice.other ? "other" : "agent", "") }],
  ["S", "Go to the slowest frame", { s: () => player.seekSlowest() }],
  ["] [", "Zoom the timeline", { "]": () => zoomTimeline(2), "[": () => zoomTimeline(1 / 2) }],
  ["0", "Show all of it", { 0: () => player.set({ span: undefined, job: undefined }) }],
  ["?", "Show this list", { "?": () => player.set({ tab: "keys" }) }],
];

function connectKeys() {
  const actions = new Map(SHORTCUTS.flatMap(([, , keys]) => Object.entries(keys)));
  fill("keys", pairs(SHORTCUTS.map(([name, about]) => [name, about])));
  // A control that was reached with Tab keeps the keys that work it. One that was clicked keeps none.
  let isTabbing = false;
  addEventListener("pointerdown", () => (isTabbing = false), true);
  addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    const isInBox = event.target.matches("[inputmode]");
    isTabbing ||= key === "tab";
    if (isInBox && (key === "enter" || key === "escape")) return event.target.blur();
    const worksControl = isTabbing && event.target !== document.body && (key === " " || key.startsWith("arrow"));
    // After a whole number, a letter is a command. Before one, it is a slip that the box should report.
    const isTyped = isInBox && (parseAgent(event.target.value) === undefined ? /^\S$/ : /^[\d-]$/).test(key);
    // AltGr, which some layouts need for brackets, also reads as Ctrl and Alt.
    const isBrowsers = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
    if (worksControl || isTyped || isBrowsers || !actions.has(key)) return;
    event.preventDefault();
    if (!isTabbing) event.target.blur();
    actions.get(key)(event);
  });
}
