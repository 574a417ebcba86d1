// Fills in the controls, and connects them to the player.

/** Pixels that a press must move to be a drag. */
const DRAG = 4;

/** What each kind of `link` does with its value. */
const LINK_ACTIONS = {
  agent: (number) => player.choose("agent", number),
  other: (number) => player.choose("other", number),
  frame: (frame) => player.seek(Number(frame)),
  job: (key) => player.chooseJob(key),
  sort: (column) => player.sortBy(column),
};

function connectLinks() {
  const follow = ({ target }) => {
    const link = target.closest("button.link");
    if (link) LINK_ACTIONS[link.name](link.value);
  };
  // While playing, a link may be replaced between a press and its release. A click of no count is from the keyboard.
  addEventListener("pointerdown", (event) => event.button === 0 && follow(event));
  addEventListener("click", (event) => event.detail === 0 && follow(event));
}

function connectLayers() {
  const heights = [...floors.heights].sort((a, b) => b - a);
  byId("floor").append(
    new Option("From above", ROOFS),
    ...heights.map((height) => new Option(`At ${metres(height)}`, height)),
    new Option("Ground", GROUND),
    element("option", { id: "any-floor", hidden: true }),
  );
  const [low, high] = floors.allHeights;
  Object.assign(byId("height"), { min: Math.floor(low), max: Math.ceil(high) });
  byId("floor").onchange = byId("height").oninput = ({ target }) => player.set({ floor: parseFloor(target.value), follows: false });

  const moments = [replay.first, replay.last].map((frame) => world.momentAt(frame));
  byId("cover-choice").hidden = !world.hasCover;
  for (const faction of new Set(moments.flatMap((moment) => moment.coverFactions))) {
    byId("cover-for").append(...STANCES.map((name, stance) => new Option(`${factionName(faction)}, ${name}`, [faction, stance])));
  }
  const setOption = (name, value) => player.set({ options: { ...player.options, [name]: value } });
  for (const layer of LAYERS) byId(layer).onchange = ({ target }) => setOption(layer, target.checked);
  byId("colour").onchange = ({ target }) => setOption("colour", target.value);
  byId("cover-for").onchange = ({ target }) => setOption("coverFor", target.value.split(",").map(Number));
  byId("fit").onclick = () => player.fit();
}

function connectPanel() {
  for (const tab of byId("tabs").children) tab.onclick = () => player.set({ tab: tab.value });
  byId("other").oninput = ({ target }) => player.choose("other", target.value);
  byId("agent").oninput = ({ target }) => {
    player.choose("agent", target.value);
    player.centre();
  };
  byId("centre").onclick = () => player.centre();
  byId("follow").onchange = ({ target }) => player.set({ follows: target.checked });
}

/** Each handler gets the pointer's place in the canvas. `drag` gets its movement first, and `zoom` a factor. */
function trackPointer(canvas, { press, drag, click, zoom, hover }) {
  const placeOf = (event) => {
    const box = canvas.getBoundingClientRect();
    return [event.clientX - box.left, event.clientY - box.top];
  };
  const setHover = (state) => {
    display.hover = state;
    display.drawTooltip();
  };
  let held;
  canvas.onpointerdown = (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    held = { at: placeOf(event), isDragged: false };
    press?.(...held.at);
  };
  canvas.onpointermove = (event) => {
    const at = placeOf(event);
    if (held && (held.isDragged || pixelsBetween(held.at, ...at) >= DRAG)) {
      drag(at[0] - held.at[0], at[1] - held.at[1], ...at);
      held = { at, isDragged: true };
    }
    setHover(held?.isDragged ? undefined : { x: event.clientX, y: event.clientY, text: () => hover(...at) });
  };
  canvas.onpointerup = (event) => {
    if (held && !held.isDragged) click?.(...placeOf(event), event);
    held = undefined;
  };
  canvas.onpointercancel = () => (held = undefined);
  canvas.onpointerleave = () => setHover(undefined);
  if (!zoom) return;
  canvas.onwheel = (event) => {
    event.preventDefault();
    zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.0015)), ...placeOf(event));
  };
}

function connectCanvases() {
  trackPointer(byId("map"), {
    drag: (right, down) => player.pan(right, down),
    click: (left, top, { shiftKey }) => player.choose(shiftKey ? "other" : "agent", display.map.agentAt(left, top)),
    zoom: (...zoom) => player.zoom(...zoom),
    hover: (...at) => display.mapTextAt(...at),
  });
  trackPointer(byId("plot"), {
    press: (left) => player.seek(display.plot.frameAt(left)),
    drag: (_right, _down, left) => player.seek(display.plot.frameAt(left)),
    hover: (left) => display.plot.textAt(left),
  });
  trackPointer(byId("timeline"), {
    drag: (right) => player.set({ span: player.span && display.chart?.panned(right) }),
    zoom: (factor, left) => player.set({ span: display.chart?.zoomed(factor, left) }),
    hover: (...at) => display.chart?.textAt(...at),
  });
  new ResizeObserver(() => player.refresh()).observe(byId("map"));
}

function connectTransport() {
  Object.assign(byId("scrub"), { min: replay.first, max: replay.last });
  byId("scrub").oninput = ({ target }) => player.seek(target.valueAsNumber);
  byId("play").onclick = () => player.play(!player.isPlaying);
  byId("slowest").onclick = () => player.seekSlowest();
  byId("slowest").hidden = !timing.slowest;
  byId("zoom-in").onclick = () => zoomTimeline(2);
  byId("zoom-out").onclick = () => zoomTimeline(1 / 2);
  byId("whole-frame").onclick = () => player.set({ span: undefined, job: undefined });
}
