// Runs after the page's own script. It acts through events, and judges by the text and the pixels.

function report(checks) {
  try {
    checks();
  } catch (error) {
    errors.push(error.stack);
  }
  document.head.replaceChildren();
  document.body.textContent = errors.length ? errors.join("\n") : "passed";
}

function expect(holds, what) {
  if (!holds) throw new Error(`expected ${what}`);
}

function expectText(id, ...parts) {
  const text = byId(id)?.textContent ?? "";
  for (const part of parts) expect(text.includes(part), `"${part}" in #${id}: ${text}`);
}

/** Each action ends by drawing at once, as the next animation frame would. */
function pointer(id, type, left, top, buttons = 0) {
  const box = byId(id).getBoundingClientRect();
  byId(id).dispatchEvent(new PointerEvent(type, { clientX: box.left + left, clientY: box.top + top, buttons }));
  player.draw();
}

function click(id, left, top) {
  pointer(id, "pointerdown", left, top, 1);
  pointer(id, "pointerup", left, top);
}

function set(id, properties) {
  Object.assign(byId(id), properties);
  for (const type of ["input", "change"]) byId(id).dispatchEvent(new Event(type, { bubbles: true }));
  player.draw();
}

const chooseFloor = (label) => set("floor", { value: [...byId("floor").options].find(({ text }) => text === label).value });
const onMap = (x, z) => [player.view.left(x), player.view.top(z)];
const pixels = (id, ...box) => byId(id).getContext("2d").getImageData(...box).data;
const hex = (data, at = 0) => `#${Array.from(data.subarray(at, at + 3), (byte) => byte.toString(16).padStart(2, "0")).join("")}`;
const colorAt = (x, z) => hex(pixels("map", ...onMap(x, z), 1, 1));
const around = (x, z) => pixels("map", ...onMap(x, z).map((at) => at - 2), 5, 5).join();

function pixelsOf(id, color) {
  const data = pixels(id, 0, 0, byId(id).width, byId(id).height);
  const wanted = [1, 3, 5].map((at) => Number.parseInt(color.slice(at, at + 2), 16));
  let found = 0;
  for (let at = 0; at < data.length; at += 4) found += wanted.every((byte, i) => Math.abs(data[at + i] - byte) < 12);
  return found;
}

function expectLayer(id, x, z) {
  const before = around(x, z);
  set(id, { checked: false });
  expect(around(x, z) !== before, `#${id} to draw at ${x}, ${z}`);
}

function yard() {
  const thief = factionColor(replay.factions.findIndex(({ name }) => name === THIEVES));
  expectText("legend", "guards: 1", `${THIEVES}: 7`);
  set("scrub", { value: 60 });
  expectText("clock", "Frame 60 at 1.00 s");
  expect(around(5, -3) !== around(12, -12), "the wall to show");
  expectLayer("lines", 4, 3);
  expectLayer("cones", 15, 2);

  chooseFloor("Floor at 4.0 m");
  expect(colorAt(-12, 10) === thief && colorAt(-10, 12) !== thief, "only the thief on the balcony");
  chooseFloor("Floor at 0.0 m");
  expect(colorAt(-12, 10) !== thief && colorAt(-10, 12) === thief, "only the thief under the balcony");
  expectText("hint", "1 on other floors");
  set("colour", { value: "tier" });
  expect(colorAt(8, 6) === tierColor(0) && colorAt(45, 0) === tierColor(1), "tiers by distance");

  click("map", ...onMap(0, 0));
  expectText("inspector", "guards", "Sees 120° to 30 m", THIEVES);
  expectText("tracked", "110.0 mseen", "210.8 mhidden by the level at 5.4 m");
  expectText("untracked", "36.0 moutside the cone, 180° off");
  pointer("map", "pointermove", ...onMap(45, 0));
  expectText("tooltip", `Agent 4, ${THIEVES}`, "beyond its range of 30.0 m");
  byId("tracked").querySelector("button").click();
  player.draw();
  expectText("observers", "010.0 mguards");
  expect(!document.querySelector("img") && document.title.endsWith("throng replay"), "names to stay text");

  const walker = () => player.moment.position(7)[0];
  const start = walker();
  byId("play").click();
  for (let tick = 0; tick < 3; tick++) player.tick(player.lastTick + 170);
  expectText("clock", "Frame 90");
  expect(Math.abs(walker() - start - 0.75) < 0.1, `half a second's walk, not ${walker() - start} m`);
  for (let tick = 0; tick < 5; tick++) player.tick(player.lastTick + 170);
  expectText("clock", "Frame 119");
  expectText("play", "Play");
  dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowLeft" }));
  player.draw();
  expectText("timeline-title", "Jobs of frame 118");

  const [left, top] = onMap(0, 0);
  pointer("map", "pointerdown", 300, 300, 1);
  pointer("map", "pointermove", 340, 280, 1);
  pointer("map", "pointerup", 340, 280);
  expect(Math.hypot(onMap(0, 0)[0] - left - 40, onMap(0, 0)[1] - top + 20) < 0.1, "the map to follow a drag");
  expect(byId("agent").value === "1", "a drag to keep the selection");
}

function town() {
  expectText("clock", "Frame 100");
  expectText("inspector", "Tracks", "Sight as of frame");
  expectText("notes", "agents move in straight lines");
  expect(byId("agent").value === "4321" && player.map.isDetailed, "the address to be followed");

  byId("fit").click();
  player.draw();
  expect(player.map.shown.length > 9900, `every agent to show, indoors too, not ${player.map.shown.length}`);
  for (const faction of [0, 1]) expect(pixelsOf("map", factionColor(faction)) > 5000, `faction ${faction} on the map`);
  const [x, , z] = player.moment.position(77);
  const box = byId("map").getBoundingClientRect();
  const [clientX, clientY] = [box.left + onMap(x, z)[0], box.top + onMap(x, z)[1]];
  byId("map").dispatchEvent(new WheelEvent("wheel", { clientX, clientY, deltaY: -1600 }));
  player.draw();
  click("map", ...onMap(x, z));
  expect(byId("agent").value === "77" && player.map.shown.length < 500, "a zoom and a click to pick one agent");

  click("plot", byId("plot").clientWidth / 3, 10);
  expect(Math.abs(player.frame - 50) <= 2, `the plot to seek, not to ${player.frame}`);
  byId("slowest").click();
  player.draw();
  expectText("timeline-title", micros(frameMicros.max));
  expectText("critical-path", "rows.reorder › ");
  expectText("counters", "agents10,000");
  expect(pixelsOf("timeline", COLORS.accent) > 200, "the critical path to be marked");
  const chunk = player.chart.lanes[0][1].reduce((a, b) => (b.job && b.end - b.start > a.end - a.start ? b : a), { start: 0, end: 0 });
  pointer("timeline", "pointermove", player.chart.left((chunk.start + chunk.end) / 2), 5);
  expectText("tooltip", chunk.job.name, "This chunk");
}

function nothing() {
  expectText("clock", "No frames ran");
  byId("play").click();
  player.tick(player.lastTick + 100);
  for (const id of ["map", "plot", "timeline"]) {
    click(id, 50, 50);
    pointer(id, "pointermove", 60, 60);
  }
  expectText("inspector", "Click an agent");
}
