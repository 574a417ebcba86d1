// Frames' times and jobs, in microseconds. ../src/times.rs and timelines.rs write them.

const TICKS_PER_MICRO = 100;
const WAIT = -2;
/** So many frames, spread over the run, give each job's usual time. */
const USUAL_SAMPLES = 101;
/** A gap under this part of the frame is not looked into. */
const LEAST_GAP = 0.002;

const jobAt = (place) => replay.timelines.jobs[place] ?? { name: "another job", color: COLORS.muted };
const zoneAt = (place) => replay.timelines.zones[place] ?? { name: "another zone", job: -1, depth: 0, source: "" };
const duration = ({ start, end }) => end - start;

function readBars(reader) {
  const names = reader.list();
  const [workers, items, gaps, lengths] = [0, 1, 2, 3].map(() => reader.section(names.length));
  let ticks = 0;
  return names.map((name, i) => {
    const start = (ticks += gaps[i]) / TICKS_PER_MICRO;
    const end = (ticks += lengths[i]) / TICKS_PER_MICRO;
    return { name, worker: workers[i], items: items[i], start, end };
  });
}

/** One frame. A chunk's `name` is the place of its job, and a zone's is that of the zone. */
class Timeline {
  constructor(reader) {
    const [frame, nanos, droppedZones] = reader.section(3);
    Object.assign(this, { frame, micros: nanos / 1000, droppedZones });
    this.criticalPath = reader.list();
    this.counters = reader.list().map((name) => [replay.timelines.counters[name], reader.int() / 100]);
    this.zoneTotals = reader.list().map((name) => ({ name, calls: reader.int(), time: reader.int() / 1000, items: reader.int() }));
    const spans = readBars(reader);
    this.chunks = spans.filter(({ name }) => name !== WAIT);
    this.workers = groupBy(spans, (span) => span.worker);
    /** Empty where only their totals were kept. */
    this.zones = readBars(reader);
  }

  /** The times in which a worker ran no chunk, each with a `name` for what went on. */
  get gaps() {
    this.namedGaps ??= [...this.workers].flatMap(([worker, spans]) => {
      const chunks = spans.filter(({ name }) => name !== WAIT);
      const gaps = [...chunks, undefined].map((next, i) => {
        const gap = { worker, start: chunks[i - 1]?.end ?? 0, end: next?.start ?? this.micros };
        return { ...gap, name: this.nameGap(gap, next, spans[0].start) };
      });
      return gaps.filter((gap) => duration(gap) > 0);
    });
    return this.namedGaps;
  }

  /** `next` is the worker's next chunk, and `wokeAt` is when it joined the frame. */
  nameGap(gap, next, wokeAt) {
    if (duration(gap) < LEAST_GAP * this.micros) return "between chunks";
    const overlap = ({ start, end }) => Math.max(0, Math.min(end, gap.end) - Math.max(start, gap.start));
    const running = this.chunks.filter((chunk) => overlap(chunk) > 0);
    if (sum(running, overlap) < duration(gap) / 2) {
      if (!next) return "ending the frame";
      return gap.start === 0 ? "starting the frame" : `scheduling ${jobAt(next.name).name}`;
    }
    if (gap.start === 0 && wokeAt > gap.end / 2) return "waking the worker";
    const [job] = greatest([...groupBy(running, (chunk) => chunk.name)], ([, chunks]) => sum(chunks, overlap));
    return `waiting for ${jobAt(job).name}`;
  }

  /** The totals of each job, with its zones, and of each kind of gap. */
  get totals() {
    const total = (bars) => ({ calls: bars.length, time: sum(bars, duration), items: sum(bars, (bar) => bar.items ?? 0), bars });
    const jobs = [...groupBy(this.chunks, (chunk) => chunk.name)].map(([job, chunks]) => ({
      ...jobAt(job),
      ...total(chunks),
      key: jobAt(job).name,
      isCritical: this.criticalPath.includes(job),
      zones: this.zoneTotals
        .filter(({ name }) => zoneAt(name).job === job)
        .map((zone) => ({ ...zone, ...zoneAt(zone.name), key: `zone ${zone.name}` })),
    }));
    const idle = [...groupBy(this.gaps, (gap) => gap.name)];
    return [...jobs, ...idle.map(([name, gaps]) => ({ ...total(gaps), name: `idle: ${name}`, key: name, isIdle: true, zones: [] }))];
  }
}

class Timing {
  static async open() {
    return new Timing(...(await Promise.all([replay.times.bars, replay.timelines.records].map(Reader.open))));
  }

  constructor(bars, reader) {
    /** Each is the slowest of `frames_per_bar` frames. */
    this.bars = sums(bars.list()).map((frame) => ({ frame, micros: bars.int() / 1000 }));
    this.slowest = greatest(this.bars, (bar) => bar.micros);
    [this.p50, this.p99] = [0.5, 0.99].map((share) => percentile(this.bars.map((bar) => bar.micros), share));
    this.reader = reader;
    this.records = [];
    while (!reader.isDone) {
      const { at } = reader;
      const { frame } = new Timeline(reader);
      if (frame >= replay.first) this.records.push({ frame, at });
    }
  }

  /** If it was kept. */
  microsOf(frame) {
    const bar = this.bars[placeAt(this.bars, frame)];
    return bar?.frame === frame ? bar.micros : undefined;
  }

  /** That of the nearest frame that has one. */
  timelineAt(frame) {
    const record = nearestTo(this.records, frame);
    if (record && record.frame !== this.latest?.frame) this.latest = new Timeline(this.reader.from(record.at));
    return this.latest;
  }

  /** The median time of a row of `Timeline.totals`. */
  usualTime(key) {
    if (!this.medians) {
      const stride = Math.ceil(this.records.length / USUAL_SAMPLES);
      const samples = this.records.filter((_, i) => i % stride === 0).map(({ at }) => new Timeline(this.reader.from(at)));
      const rows = samples.flatMap(({ totals }) => totals.flatMap((row) => [row, ...row.zones]));
      const median = (rows) => percentile(samples.map((_, i) => rows[i]?.time ?? 0), 0.5);
      this.medians = new Map([...groupBy(rows, (row) => row.key)].map(([key, rows]) => [key, median(rows)]));
    }
    return this.medians.get(key) ?? 0;
  }
}
