// The side panel's account of the selected agent.

/** Rows in each list. */
const LISTED = 8;

const stale = (...children) => element("span", { className: "stale" }, children);
const frameLink = (frame) => link("frame", frame, frameName(frame));
const details = (id, entries) => element("dl", { id, className: "pairs" }, pairs(entries));
const heading = (...children) => element("h3", {}, children);

/** Why the text of a box names no agent that can be shown, if it does not. */
function choiceProblem(text, moment) {
  if (text === "" || moment.has(parseAgent(text))) return undefined;
  if (parseAgent(text) === undefined) return `“${text}” is not an agent's number. They are whole numbers, from 0.`;
  if (world.places.has(parseAgent(text))) return `Agent ${text} is not in the world in ${frameName(moment.frame)}.`;
  if (!world.numbers.length) return `There is no agent ${text}: the page has none.`;
  const [low, high] = [-1, 1].map((sign) => greatest(world.numbers, (number) => sign * number));
  return `There is no agent ${text} in this page, which has ${count(world.numbers.length)}, from ${low} to ${high}.`;
}

class Inspector {
  constructor(wording, agent, reasons) {
    Object.assign(this, { wording, agent, reasons, moment: wording.moment });
  }

  /** The panel's contents. `other` is the second agent, if there is one. */
  describe(other) {
    const { moment, agent } = this;
    if (!moment.has(agent)) return minor("Click an agent, or type its number, to learn why it does what it does. Shift-click a second.");
    const faction = moment.faction(agent);
    return [
      this.wording.isStale && element("p", {}, stale(`Frame ${this.wording.frame} was not recorded. This is as of `, frameLink(moment.frame), ".")),
      element("p", { id: "summary" }, swatch(factionColor(faction)), `${factionName(faction)}, LOD tier ${moment.tier(agent)}, at ${coordinates(moment.position(agent))}`),
      moment.has(other) && this.pair(other),
      this.movement(),
      this.cover(),
      this.sight(),
      this.whyNot(),
      this.observers(),
      this.events(),
    ];
  }

  agentLink(agent, text = String(agent)) {
    const { moment } = this;
    return link("agent", agent, moment.has(agent) && swatch(factionColor(moment.faction(agent))), text);
  }

  /** A row that makes `other` the second agent. */
  row(other, text, color = COLORS.muted) {
    const name = Object.assign(this.agentLink(other), { name: "other" });
    return element("li", {}, name, element("span", { style: `color: ${color}` }, text));
  }

  /** Agents that the page does not show come last. */
  nearestFirst(items, agentOf) {
    const { moment, agent } = this;
    const distance = (item) => (moment.has(agentOf(item)) ? moment.distance(agent, agentOf(item)) : Number.MAX_VALUE);
    return items.sort((a, b) => distance(a) - distance(b));
  }

  /** Names the frame of the reasons, with a way there if it is not the one that shows. */
  reasonsFrame() {
    const { frame } = this.reasons;
    return frame === this.wording.frame ? "now" : stale("after ", frameLink(frame));
  }

  pair(other) {
    const { wording, moment, agent, reasons } = this;
    const title = heading("Does it see ", this.agentLink(other, agentName(other)), "?");
    if (!moment.sight(agent)) return [title, element("p", { id: "pair" }, "It has no sight.")];
    const last = world.eventsOf(agent, wording.frame).find((event) => event.other === other);
    const isAnswered = reasons?.frame === wording.frame && (reasons.scope !== Scope.IN_VIEW || reasons.answers.has(other));
    const values = { observer: agent, target: other, frames: wording.frame + 1 };
    const command = replay.explain_command?.replace(/\{(observer|target|frames)\}/g, (_, name) => values[name]);
    return [
      title,
      details("pair", [
        ["Answer", wording.standingAnswer(agent, other)],
        reasons ? ["Why", this.reasonsFrame(), `: ${wording.reason(reasons, other)}`] : ["Why", "not recorded for this agent"],
        last && ["Last event", this.eventText(last), ", in ", frameLink(last.frame), !world.isWhole(last.frame, wording.frame) && stale(". Skipped frames may hide a later one")],
        ["It is", `${factionName(moment.faction(other))}, ${moment.isTarget(other) ? "" : "no target, "}${wording.bearing(agent, other)}`],
      ]),
      !isAnswered && minor(!replay.watched.includes(agent) && `For every recorded frame's reasons, record with agent ${agent} watched. `, command && "For this frame's:"),
      !isAnswered && command && element("code", {}, command),
    ].filter(Boolean);
  }

  movement() {
    const { wording, moment, agent } = this;
    const motion = moment.motion(agent);
    if (!motion) return [heading("Movement"), minor("It has no body.")];
    const { body, barrier, obstacle } = motion;
    const route = moment.route(agent);
    const blockers = [
      body !== undefined && this.agentLink(body, agentName(body)),
      body !== undefined && moment.has(body) && ` (${moment.activity(body)})`,
      body !== undefined && barrier !== undefined && ", and ",
      barrier,
      obstacle !== undefined && ` ${obstacle}`,
    ].filter(Boolean);
    return [
      heading("Movement"),
      details("movement", [
        ["State", motion.activity, !motion.isGrounded && ", off the ground"],
        ["Speed", wording.speeds(motion)],
        blockers.length && ["In its way", blockers],
        ["Last turn", wording.when(motion.movedAt)],
        ["Goal", route ? [route.following !== undefined && [this.agentLink(route.following, agentName(route.following)), ", at "], coordinates(route.goal)] : "none"],
        route && ["Route", `${route.status ?? "a given path"}, ${plural(route.left, "waypoint")} left`],
        route?.waypoints.length && ["Next", coordinates(route.waypoints[0])],
      ]),
    ];
  }

  cover() {
    const { wording, moment, agent } = this;
    const point = moment.coverPoints.find(({ claimant }) => claimant === agent);
    if (!point) return false;
    const status = point.status(moment.faction(agent), point.stance);
    const claim = ["Claims", `point ${point.number}, ${STANCES[point.stance]}`];
    return [heading("Cover"), details("claim", [claim, status && ["It is", wording.coverStatus(status)]])];
  }

  sight() {
    const { wording, moment, agent } = this;
    if (!moment.sight(agent)) return [heading("Sight"), minor("It has no sight.")];
    const lookedAt = moment.lookedAt(agent);
    const rows = this.nearestFirst(moment.sightings(agent), ({ target }) => target).map((sighting) => {
      const distance = moment.has(sighting.target) ? `, ${metres(moment.distance(agent, sighting.target))}` : "";
      return this.row(sighting.target, wording.result(sighting) + distance, sightingColor(sighting));
    });
    return [
      heading("Sight"),
      minor(wording.senses(agent)),
      element("p", { id: "looked" }, lookedAt === undefined ? "It has not looked yet." : `It last looked ${wording.when(lookedAt)}.`),
      element("ul", { id: "tracked" }, rows),
    ];
  }

  /** The nearest wanted targets that a look would not take. */
  whyNot() {
    const misses = [...(this.reasons?.answers ?? [])].filter(([, answer]) => answer.stage !== "wants" && !answer.is_visible);
    const rows = this.nearestFirst(misses, ([target]) => target).slice(0, LISTED).map(([target, { text }]) => this.row(target, text));
    return rows.length > 0 && [heading("Out of its sight, ", this.reasonsFrame()), element("ul", { id: "misses" }, rows)];
  }

  observers() {
    const { wording, moment, agent } = this;
    const observers = this.nearestFirst(moment.seenBy(agent), (observer) => observer);
    const row = (observer) => element("li", {}, this.agentLink(observer), minor(`at its look ${wording.when(moment.lookedAt(observer))}`));
    return observers.length > 0 && [heading(`Seen by ${observers.length}`), element("ul", { id: "observers" }, observers.slice(0, LISTED).map(row))];
  }

  eventText({ text, other }) {
    return text.replaceAll("_", " ").replace("{}", agentName(other));
  }

  /** Those of its body are listed apart, so that sight's many do not crowd them out. */
  events() {
    const kinds = groupBy(world.eventsOf(this.agent, this.wording.frame), ({ text }) => text.includes("{}"));
    const latest = [...kinds.values()].flatMap((events) => events.slice(0, LISTED)).sort((a, b) => b.frame - a.frame);
    const rows = latest.map((event) => element("li", {}, link("frame", event.frame, String(event.frame)), element("span", {}, this.eventText(event))));
    const isWhole = world.isWhole(latest.at(-1)?.frame ?? replay.first, this.wording.frame);
    return [
      heading("Latest events, by frame"),
      rows.length ? element("ul", { id: "events" }, rows) : minor("None so far."),
      !isWhole && element("p", {}, stale("Skipped frames may hide others.")),
    ];
  }
}
