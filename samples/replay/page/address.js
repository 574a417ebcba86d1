// Keeps the view in the page's address, and opens the view that an address names. What is absent or bad takes its default.

/** Milliseconds. Browsers refuse an address that changes too often. */
const ADDRESS_DELAY = 250;
const LAYERS = ["cones", "lines", "cover"];

let addressTimer = 0;
/** An address that differs from this has been typed, and is about to be followed. */
let followedAddress;

const parseNumber = (text) => [Number.parseFloat(text)].find(Number.isFinite);
const parseFloor = (text) => ([GROUND, ROOFS].includes(text) ? text : parseNumber(text));

function currentAddress() {
  const { view, options, choice, sort } = player;
  const short = (value) => Number(value.toFixed(3));
  const parts = {
    frame: player.frame,
    ...choice,
    follow: player.follows && 1,
    x: short(view.x),
    z: short(view.z),
    metres: short(view.width / view.scale),
    floor: player.floor,
    colour: options.colour !== "faction" && options.colour,
    hide: LAYERS.filter((layer) => !options[layer]).join(),
    cover: options.coverFor.join() !== player.homeCover.join() && options.coverFor.join(),
    tab: player.tab !== "agent" && player.tab,
    sort: (sort.column !== "time" || sort.isReversed) && (sort.isReversed ? "-" : "") + sort.column,
    job: player.job,
    micros: player.span?.map(short).join(),
  };
  const given = Object.entries(parts).filter(([, value]) => value || value === 0);
  return `#${new URLSearchParams(given)}`.replaceAll("%2C", ",");
}

function noteAddress() {
  addressTimer ||= setTimeout(() => {
    addressTimer = 0;
    if (location.hash === followedAddress) history.replaceState(null, "", currentAddress());
    followedAddress = location.hash;
  }, ADDRESS_DELAY);
}

function followAddress() {
  followedAddress = location.hash;
  const asked = new URLSearchParams(location.hash.slice(1));
  const number = (name) => parseNumber(asked.get(name));
  const list = (name) => asked.get(name)?.split(",") ?? [];
  const isOption = (id, value) => [...byId(id).children].some((option) => option.value === value);
  player.reset();
  const { view, options } = player;
  player.seek(number("frame") ?? replay.first);
  for (const box of ["agent", "other"]) player.choose(box, asked.get(box));
  if (number("x") === undefined) player.centre();
  if (number("metres") > 0) view.scale = clamp(view.width / number("metres"), ...SCALES);
  view.x = number("x") ?? view.x;
  view.z = number("z") ?? view.z;
  const cut = number("cut") === undefined ? asked.get("cut")?.replace("Infinity", ROOFS) : number("cut") - CUT_ABOVE_FLOOR;
  player.floor = parseFloor(asked.get("floor") ?? cut) ?? player.floor;
  player.follows = asked.has("follow");
  if (isOption("colour", asked.get("colour"))) options.colour = asked.get("colour");
  for (const layer of LAYERS) options[layer] = !list("hide").includes(layer);
  if (isOption("cover-for", asked.get("cover"))) options.coverFor = list("cover").map(Number);
  else if (asked.has("x")) options.coverFor = player.homeCover;
  if (isOption("tabs", asked.get("tab"))) player.tab = asked.get("tab");
  const [, minus, column] = asked.get("sort")?.match(/^(-?)(.*)/) ?? [];
  if (Object.hasOwn(JOB_COLUMNS, column)) player.sort = { column, isReversed: minus === "-" };
  player.job = asked.get("job") ?? undefined;
  const span = list("micros").map(Number);
  if (span.length === 2 && span.every(Number.isFinite)) player.span = span;
}
