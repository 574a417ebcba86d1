// Fills in the page, and connects its controls and its address to the player.

const player = new Player();

function describeRun() {
  document.title = `${run.scene}: throng replay`;
  byId("scene").textContent = run.scene;
  const { p50, p99 } = frameMicros;
  fillPairs(byId("facts"), [
    ["agents", count(run.agents)],
    ["frames", count(run.frames)],
    ["p50", micros(p50)],
    ["p99", micros(p99)],
    ["threads", run.threads],
    ["SIMD", run.simd],
    ["state hash", run.state_hash],
  ]);
  byId("notes").append(...replay.notes.map((note) => element("li", {}, note)));
  byId("scrub").max = Math.max(0, run.frames - 1);
}

function connectLayers() {
  const floors = findFloors();
  byId("floor").append(
    new Option("Roofs", Infinity),
    ...floors.map((floor) => new Option(`Floor at ${metres(floor)}`, floor + CUT_ABOVE_FLOOR)),
    new Option("Ground", GROUND),
    element("option", { id: "custom-cut", hidden: true }),
  );
  const [low, high] = extent(levelCorners, 1);
  Object.assign(byId("cut"), { min: Math.floor(low), max: Math.ceil(high) + 1 });
  byId("floor").onchange = byId("cut").oninput = ({ target }) => player.setCut(parseCut(target.value));
  player.setCut(bestCut([GROUND, ...floors.map((floor) => floor + CUT_ABOVE_FLOOR)]));

  byId("cover-choice").hidden = !replay.snapshots.some(({ cover }) => cover.states);
  for (let faction = 0; faction < replay.cover_factions; faction++) byId("cover-faction").append(new Option(factionName(faction), faction));
  byId("layers").onchange = byId("follow").onchange = () => player.refresh();
  byId("fit").onclick = () => {
    player.fit();
    player.refresh();
  };
}

const parseCut = (text) => (Number.isNaN(Number(text)) ? GROUND : Number(text));

/** Calls `move` for each movement between a press on `canvas` and its release, and `hover` for the others. */
function trackPointer(canvas, { press, move, hover }) {
  canvas.onpointerdown = (event) => {
    if (event.isTrusted) canvas.setPointerCapture(event.pointerId);
    press?.(...pointerAt(event));
  };
  canvas.onpointermove = (event) => {
    if (event.buttons & 1) move?.(...pointerAt(event));
    showTooltip(event, event.buttons ? "" : hover(...pointerAt(event)));
  };
  canvas.onpointerleave = (event) => showTooltip(event, "");
}

function connectMap() {
  let [last, dragged] = [null, false];
  trackPointer(byId("map"), {
    press: (...at) => ([last, dragged] = [at, false]),
    move(left, top) {
      if (!last || (!dragged && Math.hypot(left - last[0], top - last[1]) < 4)) return;
      player.view.x -= (left - last[0]) / player.view.scale;
      player.view.z -= (top - last[1]) / player.view.scale;
      [last, dragged, byId("follow").checked] = [[left, top], true, false];
      player.viewMoved();
    },
    hover(...at) {
      const { moment, selected } = player;
      const agent = player.map.agentAt(...at);
      if (agent < 0) return "";
      const isOther = moment.has(selected) && selected !== agent;
      return agentTitle(moment, agent) + (isOther ? `\nTo agent ${agentNumbers[selected]}: ${pairText(moment, selected, agent)}` : "");
    },
  });
  byId("map").onpointerup = (event) => {
    if (last && !dragged) player.select(player.map.agentAt(...pointerAt(event)));
    last = null;
  };
  byId("map").onwheel = (event) => {
    event.preventDefault();
    player.zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.0015)), ...pointerAt(event));
  };
  byId("agent").oninput = ({ target }) => {
    player.select(agentNumbers.indexOf(target.valueAsNumber));
    player.centreOn(player.selected);
  };
  addEventListener("resize", () => player.setCut(player.cut));
}

function connectTransport() {
  const seekTo = (left) => player.seek(plotFrameAt(byId("plot"), left));
  const describeBar = (left) => {
    const frame = plotFrameAt(byId("plot"), left);
    return run.frames ? `Frame ${frame}: ${micros(frameBars[frame / times.frames_per_bar])}` : "";
  };
  trackPointer(byId("plot"), { press: seekTo, move: seekTo, hover: describeBar });
  trackPointer(byId("timeline"), { hover: (...at) => player.chart?.textAt(...at) });
  byId("play").onclick = () => player.play(!player.playing);
  byId("scrub").oninput = ({ target }) => player.seek(target.valueAsNumber);
  byId("slowest").onclick = () => {
    player.play(false);
    player.seek(times.slowest_frame);
  };
  const zoom = (factor) => player.zoom(factor, player.view.width / 2, player.view.height / 2);
  const keys = {
    " ": byId("play").onclick,
    ArrowLeft: () => player.seek(Math.floor(player.frame) - 1),
    ArrowRight: () => player.seek(Math.floor(player.frame) + 1),
    Escape: () => player.select(-1),
    "+": () => zoom(1.5),
    "=": () => zoom(1.5),
    "-": () => zoom(1 / 1.5),
    f: byId("fit").onclick,
  };
  addEventListener("keydown", (event) => {
    const isTaken = event.target.matches?.("input, select") || (event.key === " " && event.target.matches?.("button"));
    if (isTaken || event.ctrlKey || event.metaKey || event.altKey || !keys[event.key]) return;
    event.preventDefault();
    keys[event.key]();
  });
}

/** Opens at `#frame=300&agent=12&metres=60&colour=tier&cut=4.5`, or any part of it. */
function followAddress() {
  const asked = new URLSearchParams(location.hash.slice(1));
  const number = (name) => Number.parseFloat(asked.get(name));
  if (number("frame") >= 0) player.seek(number("frame"));
  if (number("metres") > 0) player.view.scale = clamp(player.view.width / number("metres"), 0.01, 400);
  if (asked.get("colour") === "tier") byId("colour").value = "tier";
  if (asked.has("cut")) player.setCut(parseCut(asked.get("cut")));
  if (asked.has("agent")) player.select(agentNumbers.indexOf(number("agent")));
  player.centreOn(player.selected);
  player.plan = null;
  player.draw();
}

describeRun();
connectLayers();
connectMap();
connectTransport();
player.fit();
followAddress();
addEventListener("hashchange", followAddress);
