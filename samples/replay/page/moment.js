// The world in one recorded frame. ../src/agents.rs and props.rs write the rows. Agents go by their numbers.

/** In the order in which they are stored. */
const TABLES = ["poses", "traits", "motions", "routes", "looks", "general", "wants", "viewers", "cover", "obstacles"];
const STANCES = ["crouched", "standing"];
const VALIDITIES = ["not checked yet", "valid", "exposed"];
const WHOLE_TARGET = 60;

const word = (place) => replay.world.words[place];
/** References count from 1, and 0 is none. */
const referenced = (value) => (value ? value - 1 : undefined);
const pointAt = (row, at, parts = 100) => [row[at] / parts, row[at + 1] / parts, row[at + 2] / parts];

class Moment {
  /** `places` gives each number's row. */
  constructor(frame, tables, numbers, places) {
    Object.assign(this, { frame, tables, places });
    this.agents = numbers.filter((agent) => this.has(agent));
    const [[time = 0, ...offset] = [], coverFactions = []] = tables.general;
    this.seconds = time / 1e6;
    this.levelOffset = offset.length ? pointAt(offset, 0, 1000) : [0, 0, 0];
    this.coverFactions = coverFactions;
  }

  row(table, agent) {
    return this.tables[table][this.places.get(agent)] ?? NO_ROW;
  }

  has(agent) { return this.row("poses", agent).length > 0; }
  position(agent) { return pointAt(this.row("poses", agent), 0); }
  /** Radians from +x towards +z. */
  heading(agent) { return (this.row("poses", agent)[3] / 360) * TURN; }
  faction(agent) { return this.row("traits", agent)[0]; }
  tier(agent) { return this.row("traits", agent)[1]; }
  /** 0 without a body. */
  radius(agent) { return this.row("traits", agent)[2] / 1000; }
  isTarget(agent) { return this.row("traits", agent)[3] === 1; }
  activity(agent) { return word(this.row("motions", agent)[0]) ?? "no body"; }
  /** The factions that it looks for. */
  wanted(agent) { return this.tables.wants[this.faction(agent)] ?? []; }

  distance(from, to) {
    const end = this.position(to);
    return Math.hypot(...this.position(from).map((value, axis) => end[axis] - value));
  }

  sight(agent) {
    const [range, degrees, verticalDegrees, nearRadius] = this.row("traits", agent).slice(4).map((value) => value / 100);
    return range === undefined ? undefined : { range, degrees, verticalDegrees, nearRadius };
  }

  motion(agent) {
    const row = this.row("motions", agent);
    if (!row.length) return undefined;
    const [activity, parts, wanted, speed, wasted, grounded, body, barrier, obstacle] = row;
    return {
      activity: word(activity),
      wantedSpeed: wanted / parts,
      speed: speed / parts,
      progress: (speed - wasted) / parts,
      decimals: Math.round(Math.log10(parts)),
      isGrounded: grounded === 1,
      movedAt: this.row("poses", agent)[4],
      body: referenced(body),
      barrier: word(barrier),
      obstacle: referenced(obstacle),
    };
  }

  /** `waypoints` are the next few of those `left`. */
  route(agent) {
    const row = this.row("routes", agent);
    if (!row.length) return undefined;
    const [status, following, left] = row;
    const goal = pointAt(row, 3);
    const waypoints = [];
    for (let at = row.length - 3; at > 3; at -= 3) waypoints.push(pointAt(row, at).map((value, axis) => value + goal[axis]));
    return { status: word(status), following: referenced(following), left, goal, waypoints };
  }

  lookedAt(agent) {
    return this.row("looks", agent)[0];
  }

  /** The standing answers. `share` is the visible part of a target: 0 if it is hidden, and negative if not checked. */
  sightings(agent) {
    const row = this.row("looks", agent);
    const sightings = [];
    for (let at = 1; at < row.length; at += 2) {
      if (row[at]) sightings.push({ target: referenced(row[at]), share: row[at + 1] / WHOLE_TARGET });
    }
    return sightings;
  }

  seenBy(agent) {
    const isSeen = ({ target, share }) => target === agent && share > 0;
    return this.agents.filter((other) => this.row("looks", other).includes(agent + 1) && this.sightings(other).some(isSeen));
  }

  get viewers() {
    return this.tables.viewers.map((row) => pointAt(row, 0));
  }

  get coverPoints() {
    return this.tables.cover.map((row) => ({
      number: row[0],
      position: pointAt(row, 1),
      claimant: referenced(row[4]),
      stance: row[5],
      status: (faction, stance) => {
        const place = this.coverFactions.indexOf(faction);
        const at = 6 + 3 * (2 * place + stance);
        return place < 0 ? undefined : { validity: row[at], checkedAt: row[at + 1], threat: referenced(row[at + 2]) };
      },
    }));
  }

  /** A negative `shape` is the box from `min` to `max`. */
  get obstacles() {
    return this.tables.obstacles.map((row) => ({
      number: row[0],
      shape: row[1],
      position: pointAt(row, 2, 1000),
      rotation: row.slice(5, 9).map((part) => part / 1e5),
      min: pointAt(row, 9, 1000),
      max: pointAt(row, 12, 1000),
    }));
  }
}
