// Says in words what an agent sees, and why it does not see the rest.

/** Rows in each list. */
const LISTED = 8;

/** From one agent's feet to another's, as they were recorded. */
function offset({ recorded: { feet } }, from, to) {
  return [0, 1, 2].map((axis) => feet[3 * to + axis] - feet[3 * from + axis]);
}

const distance = (moment, from, to) => Math.hypot(...offset(moment, from, to));

const wants = (moment, observer, target) =>
  replay.factions[moment.factions[observer]]?.wants_to_see.includes(moment.factions[target]) ?? false;

/** What the simulation knew of a tracked target. */
function sightingText(moment, observer, { target, state, age, detail }) {
  if (state === Sight.PENDING) return "waiting for its first ray";
  const when = age === 0 ? "just now" : `${age}${age === OLDEST_AGE ? "+" : ""} frame${age === 1 ? "" : "s"} ago`;
  if (state === Sight.SEEN) return `${detail < 1 ? `${Math.round(100 * detail)}% ` : ""}seen, ${when}`;
  if (detail === 0) return `hidden ${when}, and due another look`;
  const blocker = state === Sight.BEHIND_LEVEL ? "the level" : "an obstacle";
  return `hidden by ${blocker} at ${metres(detail * distance(moment, observer, target))}, ${when}`;
}

/** Why a target is not tracked, worked out from the recorded places. */
function untrackedText(moment, observer, target) {
  const { sight } = moment.build(observer);
  if (!sight) return "not seen: this agent has no sight";
  if (!moment.build(target).is_target) return "not a target";
  if (!wants(moment, observer, target)) return `not looking for ${factionName(moment.factions[target])}`;
  const [x, y, z] = offset(moment, observer, target);
  if (Math.hypot(x, y, z) > sight.range) return `beyond its range of ${metres(sight.range)}`;
  const turns = Math.atan2(z, x) / TURN - moment.recorded.headings[observer] / 256;
  const degrees = 360 * Math.abs(turns - Math.round(turns));
  if (degrees > sight.fov_degrees / 2 && Math.hypot(x, y, z) > sight.near_radius) {
    return `outside the cone, ${Math.round(degrees)}° off`;
  }
  const tracked = moment.sightings(observer).length;
  return tracked < replay.tracked_targets ? "in the cone, not yet picked up" : `in the cone, but it tracks ${tracked} others`;
}

function pairText(moment, observer, target) {
  const sighting = moment.sightings(observer).find((sighting) => sighting.target === target);
  return sighting ? sightingText(moment, observer, sighting) : untrackedText(moment, observer, target);
}

const agentTitle = (moment, agent) => `Agent ${agentNumbers[agent]}, ${factionName(moment.factions[agent])}`;

/** The inspector's contents. `select` is called with an agent whose number was clicked. */
function describeAgent(moment, agent, select) {
  const minor = (text) => element("p", { className: "minor" }, text);
  if (agent < 0) return [minor("Click an agent to learn what it sees, and why. Drag to pan, and scroll to zoom.")];
  if (!moment.has(agent)) return [minor("This agent is not in the world at this frame.")];

  const nearestFirst = (a, b) => distance(moment, agent, a) - distance(moment, agent, b);
  const row = (other, text, color = COLORS.muted) => {
    const link = element("button", { onpointerdown: () => select(other), onclick: () => select(other) });
    link.append(swatch(factionColor(moment.factions[other])), String(agentNumbers[other]));
    const why = element("span", { style: `color: ${color}` }, text);
    return element("li", {}, link, element("span", {}, metres(distance(moment, agent, other))), why);
  };
  const list = (id, title, rows) => (rows.length ? [element("h3", {}, title), element("ul", { id }, ...rows)] : []);

  const { sight } = moment.build(agent);
  const sightings = moment.sightings(agent).sort((a, b) => nearestFirst(a.target, b.target));
  const isNearMiss = (other) =>
    other !== agent && moment.has(other) && wants(moment, agent, other) && !sightings.some(({ target }) => target === other);
  const wanted = sight ? [...moment.factions.keys()].filter(isNearMiss) : [];
  const untracked = wanted.map((other) => [distance(moment, agent, other), other]).sort((a, b) => a[0] - b[0]);
  const observers = moment.seenBy(agent).sort(nearestFirst);
  const faction = moment.factions[agent];
  const sought = replay.factions[faction]?.wants_to_see.map(factionName).join(", ") || "nobody";
  return [
    element("p", {}, swatch(factionColor(faction)), `${factionName(faction)}, LOD tier ${moment.tiers[agent]}`),
    minor(`At ${Array.from(moment.position(agent), (value) => value.toFixed(2)).join(", ")}. Sight as of frame ${moment.frame}.`),
    minor(sight ? `Sees ${count(sight.fov_degrees)}° to ${count(sight.range)} m, and looks for ${sought}.` : "It has no sight."),
    ...list("tracked", "Tracks", sightings.map((it) => row(it.target, sightingText(moment, agent, it), sightingColor(it)))),
    ...list("untracked", "Nearest untracked", untracked.slice(0, LISTED / 2).map(([, other]) => row(other, untrackedText(moment, agent, other)))),
    ...list("observers", `Seen by ${observers.length}`, observers.slice(0, LISTED).map((other) => row(other, factionName(moment.factions[other])))),
  ];
}
