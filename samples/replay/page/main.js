// Opens the recording and starts the page. These six are the state that the files share.

let world, geometry, timing, floors, player, display;

function describeRun() {
  document.title = `${replay.title}: throng replay`;
  fill("title", replay.title);
  fill("facts", pairs([
    ["frames", count(replay.last - Math.max(0, replay.first) + 1)],
    hasPercentiles() && ["p50", micros(timing.p50)],
    hasPercentiles() && ["p99", micros(timing.p99)],
    timing.slowest && ["slowest", micros(timing.slowest.micros)],
    ...replay.facts,
  ]));
  const { length: kept } = timing.records;
  const thinned = kept < timing.bars.length || replay.times.frames_per_bar > 1 ? [`Jobs were kept for ${plural(kept, "frame")}, the slowest of their neighbours.`] : [];
  fill("notes", [...replay.notes, ...thinned].join(" "));
}

async function start() {
  [world, geometry, timing] = await Promise.all([WorldHistory.open(), Geometry.open(), Timing.open()]);
  floors = new Floors(world, geometry);
  display = new Display();
  describeRun();
  connectLayers();
  player = new Player();
  connectPanel();
  connectLinks();
  connectCanvases();
  connectTransport();
  connectKeys();
  followAddress();
  addEventListener("hashchange", followAddress);
  display.draw();
}

start().catch((error) => {
  fill("notes", element("span", { className: "bad" }, `The recording cannot be opened: ${error.message}`));
  throw error;
});
