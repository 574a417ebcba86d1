// Puts what was recorded into words. Nothing here decides a reason: those are the library's.

const UNLISTED = {
  [Scope.EVERYONE]: "it was not in the world",
  [Scope.IN_RANGE]: "not in range",
  [Scope.IN_VIEW]: "ruled out before any ray: by faction, range or cone",
};

const frameName = (frame) => (frame < 0 ? "the start" : `frame ${frame}`);
const agentName = (agent) => (agent === undefined ? "nobody known" : `agent ${agent}`);

class Wording {
  /** `moment` is the last recorded one up to `frame`, which is the frame that shows. */
  constructor(frame, moment) {
    Object.assign(this, { frame, moment });
    this.isStale = moment.frame !== frame;
  }

  /** An age is given only if nothing can have happened since. */
  when(frame) {
    if (this.isStale) return `in ${frameName(frame)}`;
    return frame === this.frame ? "in this frame" : `in ${frameName(frame)}, ${plural(this.frame - frame, "frame")} ago`;
  }

  result({ share }) {
    if (share <= 0) return share < 0 ? "not checked yet" : "hidden";
    return share < 1 ? `${Math.round(100 * share)}% seen` : "seen";
  }

  /** What the observer's last look made of the target. */
  standingAnswer(observer, target) {
    const lookedAt = this.moment.lookedAt(observer);
    const sighting = this.moment.sightings(observer).find((sighting) => sighting.target === target);
    if (lookedAt === undefined || sighting?.share < 0) return "not checked yet";
    return `${sighting ? this.result(sighting) : "not tracked"}, at its look ${this.when(lookedAt)}`;
  }

  reason(reasons, target) {
    return reasons.answers.get(target)?.text ?? UNLISTED[reasons.scope];
  }

  /** A measurement, to go beside the reason. */
  bearing(observer, target) {
    const { moment } = this;
    const from = moment.position(observer);
    const [x, y, z] = moment.position(target).map((value, axis) => value - from[axis]);
    const turns = (Math.atan2(z, x) - moment.heading(observer)) / TURN;
    const rise = Math.abs(y) < 1 ? "" : `, ${metres(Math.abs(y))} ${y > 0 ? "higher" : "lower"}`;
    return `${metres(Math.hypot(x, y, z))} away, about ${Math.round(360 * Math.abs(turns - Math.round(turns)))}° from its facing${rise}`;
  }

  senses(agent) {
    const { range, degrees, verticalDegrees, nearRadius } = this.moment.sight(agent);
    const vertical = verticalDegrees < 180 ? ` by ${count(verticalDegrees)}°` : "";
    const near = nearRadius ? `, all round to ${count(nearRadius)} m` : "";
    const wanted = this.moment.wanted(agent).map(factionName).join(", ") || "nobody";
    return `Sees ${count(degrees)}°${vertical} to ${count(range)} m${near}, and looks for ${wanted}.`;
  }

  speeds({ speed, progress, wantedSpeed, decimals }) {
    const onItsWay = wantedSpeed > 0 && progress !== speed ? `, ${progress.toFixed(decimals)} of it on its way` : "";
    return `${speed.toFixed(decimals)} m/s${onItsWay}; it wants ${wantedSpeed.toFixed(decimals)}`;
  }

  coverStatus({ validity, checkedAt, threat }) {
    if (!validity) return VALIDITIES[0];
    return `${VALIDITIES[validity]}${threat === undefined ? "" : ` to ${agentName(threat)}`}, checked ${this.when(checkedAt)}`;
  }

  /** Lines for whatever is under a pointer. `selected` may be undefined, and `reasons` are its own. */
  tooltip({ agent, cover, obstacle }, selected, reasons, coverFaction) {
    const lines = [
      agent !== undefined && this.agentLines(agent, selected, reasons),
      cover && this.coverLines(cover, coverFaction),
      obstacle && `Obstacle ${obstacle.number}, at ${coordinates(obstacle.position)}`,
    ].flat().filter(Boolean);
    return [lines.length && this.isStale && `As of ${frameName(this.moment.frame)}`, ...lines].filter(Boolean).join("\n");
  }

  agentLines(agent, selected, reasons) {
    const { moment } = this;
    const motion = moment.motion(agent);
    const isOther = selected !== agent && moment.sight(selected);
    return [
      `Agent ${agent}, ${factionName(moment.faction(agent))}`,
      motion && `${motion.activity}: ${this.speeds(motion)}`,
      isOther && `To agent ${selected}: ${this.standingAnswer(selected, agent)}`,
      isOther && reasons && `After ${frameName(reasons.frame)}: ${this.reason(reasons, agent)}`,
    ];
  }

  coverLines({ number, claimant, stance, status }, faction) {
    const verdict = (name, stance) => status(faction, stance) && `${factionName(faction)}, ${name}: ${this.coverStatus(status(faction, stance))}`;
    const claim = claimant === undefined ? "free" : `claimed by ${agentName(claimant)}, ${STANCES[stance]}`;
    return [`Cover point ${number}: ${claim}`, ...STANCES.map(verdict)];
  }
}
