// Unpacks the recording. samples/src/replay writes it, and says what each field holds.

const replay = JSON.parse(byId("replay").textContent);
const { run, times } = replay;
const frameMicros = Object.fromEntries(Object.entries(run.frame_ms).map(([name, ms]) => [name, 1000 * ms]));

/** The faction of an agent that is not in the world. */
const ABSENT = 255;
const Sight = { PENDING: 0, SEEN: 1, BEHIND_LEVEL: 2, BEHIND_OBSTACLE: 3 };
const Cover = { PENDING: 0, VALID: 1, EXPOSED: 2 };
/** A sighting's age stops counting here. */
const OLDEST_AGE = 63;
/** Metres a second. An agent that moved faster was teleported, and is not drawn on the way. */
const TELEPORT_SPEED = 30;

function unpack(Type, base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Type(bytes.buffer);
}

/** Gives x, y and z of each point in turn. */
function unpackPoints({ origin, step, steps }) {
  return Float32Array.from(unpack(Uint16Array, steps), (taken, i) => origin[i % 3] + taken * step[i % 3]);
}

/** Nine numbers a triangle. */
const triangles = unpack(Float32Array, replay.triangles);
/** An agent's place in every per-agent array is its place here. */
const agentNumbers = unpack(Uint32Array, replay.agent_numbers);
const factionName = (faction) => replay.factions[faction]?.name ?? `faction ${faction}`;

const unpacked = new Map();

function snapshot(place) {
  if (!unpacked.has(place)) {
    if (unpacked.size > 16) unpacked.delete(unpacked.keys().next().value);
    unpacked.set(place, unpackSnapshot(replay.snapshots[place]));
  }
  return unpacked.get(place);
}

function unpackSnapshot({ frame, agents, sightings, cover, obstacles, viewers }) {
  const counts = unpack(Uint8Array, sightings.counts);
  const starts = new Uint32Array(counts.length + 1);
  counts.forEach((count, agent) => (starts[agent + 1] = starts[agent] + count));
  return {
    frame,
    count: counts.length,
    feet: unpackPoints(agents.feet),
    headings: unpack(Uint8Array, agents.headings),
    factions: unpack(Uint8Array, agents.factions),
    tiers: unpack(Uint8Array, agents.tiers),
    builds: unpack(Uint16Array, agents.builds),
    starts,
    targets: unpack(Uint16Array, sightings.targets),
    results: unpack(Uint8Array, sightings.results),
    details: unpack(Uint8Array, sightings.details),
    coverPoints: unpackPoints(cover.points),
    coverStates: unpack(Uint16Array, cover.states),
    obstacleCorners: unpackPoints(obstacles),
    viewers: unpackPoints(viewers),
  };
}

/** The place of the last item whose `key` is at most `frame`, or 0. */
function placeAt(items, key, frame) {
  let [low, high] = [0, items.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (items[middle][key] <= frame) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** The world at a frame: the snapshot before it, with its agents moved towards the next one. */
class Moment {
  constructor(frame) {
    const place = placeAt(replay.snapshots, "frame", frame);
    this.recorded = snapshot(place);
    Object.assign(this, this.recorded);
    if (frame > this.frame && place + 1 < replay.snapshots.length) this.moveTowards(snapshot(place + 1), frame);
  }

  moveTowards(next, frame) {
    const share = (frame - this.frame) / (next.frame - this.frame);
    const reach = TELEPORT_SPEED * replay.dt * (next.frame - this.frame);
    [this.feet, this.headings] = [this.feet.slice(), this.headings.slice()];
    for (let agent = 0, i = 0; agent < this.count; agent++, i += 3) {
      const moved = Math.abs(next.feet[i] - this.feet[i]) + Math.abs(next.feet[i + 2] - this.feet[i + 2]);
      if (next.factions[agent] === ABSENT || moved > reach) continue;
      for (let axis = i; axis < i + 3; axis++) this.feet[axis] += (next.feet[axis] - this.feet[axis]) * share;
      const shortestTurn = ((next.headings[agent] - this.headings[agent]) << 24) >> 24;
      this.headings[agent] += Math.round(shortestTurn * share);
    }
  }

  has(agent) {
    return agent >= 0 && agent < this.count && this.factions[agent] !== ABSENT;
  }

  position(agent) {
    return this.feet.subarray(3 * agent, 3 * agent + 3);
  }

  /** Radians from +x towards +z. */
  heading(agent) {
    return (this.headings[agent] / 256) * TURN;
  }

  /** Its radius, its sight if it has any, and whether it is a target. */
  build(agent) {
    return replay.builds[this.builds[agent]];
  }

  /** `detail` is the visible share of a seen target, or how far along the line a hidden one's blocker is. */
  sightings(agent) {
    return Array.from(this.targets.subarray(this.starts[agent], this.starts[agent + 1]), (target, i) => {
      const at = this.starts[agent] + i;
      return { target, state: this.results[at] & 3, age: this.results[at] >> 2, detail: this.details[at] / 255 };
    });
  }

  seenBy(target) {
    const observers = [];
    for (let agent = 0; agent < this.count; agent++) {
      for (let at = this.starts[agent]; at < this.starts[agent + 1]; at++) {
        if (this.targets[at] === target && (this.results[at] & 3) === Sight.SEEN) observers.push(agent);
      }
    }
    return observers;
  }
}

/** The kept timeline that stands for a frame. Times are microseconds, and a wait has no job. */
function timelineAt(frame) {
  const packed = times.timelines[placeAt(times.timelines, "first", frame)];
  const [jobs, workers] = [unpack(Uint16Array, packed.jobs), unpack(Uint16Array, packed.workers)];
  const [edges, items] = [unpack(Float32Array, packed.times), unpack(Uint32Array, packed.items)];
  const spans = Array.from(jobs, (job, i) => ({
    job: times.jobs[job],
    critical: packed.critical_path.includes(job),
    worker: workers[i],
    start: edges[2 * i],
    end: edges[2 * i + 1],
    items: items[i],
  }));
  return { ...packed, spans };
}
