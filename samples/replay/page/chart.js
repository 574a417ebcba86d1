// One frame's jobs on each thread, with their zones under them and the gaps between them.

/** Pixels for the workers' names, and for the time axis. */
const LANE_LABELS = 58;
const TIME_AXIS = 14;
/** Microseconds. The chart zooms in no further. */
const LEAST_SPAN = 0.5;

class Chart {
  /** `span` is the start and end that are asked for, if any. `chosen` is the key of the job to pick out, if any. */
  constructor(canvas, timeline, span, chosen) {
    Object.assign(this, { canvas, timeline, chosen });
    [this.start, this.end] = this.within(span ?? [0, Infinity]);
    this.workers = [...timeline.workers.keys()];
    this.width = Math.max(1, canvas.clientWidth - LANE_LABELS);
    this.rows = 1 + timeline.zones.reduce((rows, { name }) => Math.max(rows, zoneAt(name).depth + 1), 0);
    this.laneHeight = Math.min(30 * this.rows, (canvas.clientHeight - TIME_AXIS) / this.workers.length);
    this.mark = Math.min(3, this.laneHeight / 5);
    this.rowHeight = Math.max(0.5, (this.laneHeight - 2 * this.mark) / this.rows);
  }

  /** The nearest span that lies in the frame. */
  within([start, end]) {
    const whole = Math.max(this.timeline.micros, LEAST_SPAN);
    const length = clamp(end - start, LEAST_SPAN, whole);
    const from = clamp(start, 0, whole - length);
    return [from, from + length];
  }

  left(time) { return LANE_LABELS + ((time - this.start) / duration(this)) * this.width; }
  timeAt(left) { return this.start + ((left - LANE_LABELS) / this.width) * duration(this); }
  top(worker, row) { return this.workers.indexOf(worker) * this.laneHeight + row * this.rowHeight; }

  /** The span after a zoom about `left`, or none for the whole frame. */
  zoomed(factor, left = LANE_LABELS + this.width / 2) {
    const time = this.timeAt(left);
    const span = [this.start, this.end].map((edge) => time + (edge - time) / Math.min(factor, duration(this) / LEAST_SPAN));
    return span[1] - span[0] < this.timeline.micros ? this.within(span) : undefined;
  }

  panned(pixels) {
    return this.within([this.timeAt(LANE_LABELS - pixels), this.timeAt(LANE_LABELS + this.width - pixels)]);
  }

  draw() {
    const { pen, height } = freshCanvas(this.canvas);
    const { timeline } = this;
    for (const gap of timeline.gaps) this.drawBar(pen, gap, 0, "#1b222d", [gap.name, "idle"], COLORS.muted);
    for (const run of this.runs()) this.drawRun(pen, run);
    for (const zone of timeline.zones) {
      const { name, job, depth } = zoneAt(zone.name);
      pen.globalAlpha = this.strength(job) * 0.75;
      this.drawBar(pen, zone, depth + 1, jobAt(job).color, [name, name.split(".").at(-1)], "#fff");
    }
    Object.assign(pen, { globalAlpha: 1, fillStyle: COLORS.muted });
    if (this.laneHeight >= 10) this.workers.forEach((worker) => pen.fillText(`worker ${worker}`, 0, this.top(worker, 0.5)));
    const power = 10 ** Math.floor(Math.log10(duration(this) / 2));
    const tick = power * [1, 2, 5].find((factor) => duration(this) / (factor * power) <= 7);
    const decimals = Math.max(0, -Math.floor(Math.log10(tick)));
    for (let time = Math.ceil(this.start / tick) * tick; this.left(time) < LANE_LABELS + this.width - 50; time += tick) {
      pen.fillRect(Math.round(this.left(time)), height - TIME_AXIS, 1, TIME_AXIS);
      pen.fillText(tick >= 1000 ? `${count(time / 1000)} ms` : `${count(Number(time.toFixed(decimals)))} µs`, this.left(time) + 4, height - 6);
    }
  }

  strength(job) {
    return this.chosen === undefined || this.chosen === jobAt(job).name ? 1 : 0.35;
  }

  /** Chunks of one job that follow each other closely on one worker, which share a label. */
  runs() {
    const runs = [];
    for (const chunk of this.timeline.chunks) {
      const last = runs.at(-1);
      const follows = last?.name === chunk.name && last.worker === chunk.worker && this.left(chunk.start) - this.left(last.end) < 3;
      if (!follows) runs.push({ ...chunk, chunks: [] });
      runs.at(-1).end = chunk.end;
      runs.at(-1).chunks.push(chunk);
    }
    return runs;
  }

  drawRun(pen, run) {
    const { name, color } = jobAt(run.name);
    pen.globalAlpha = this.strength(run.name);
    for (const chunk of run.chunks) this.drawBar(pen, chunk, 0, color, []);
    this.drawBar(pen, run, 0, "transparent", [name, name.slice(name.indexOf(".") + 1)], "#fff");
    if (this.timeline.criticalPath.includes(run.name)) this.drawBar(pen, run, this.rows, COLORS.accent, [], undefined, this.mark);
  }

  /** It is labelled with the first of `labels` that fits. */
  drawBar(pen, { worker, start, end }, row, color, labels, labelColor, height = this.rowHeight) {
    if (end < this.start || start > this.end) return;
    const left = this.left(Math.max(start, this.start));
    const width = this.left(Math.min(end, this.end)) - left;
    pen.fillStyle = color;
    pen.fillRect(left, this.top(worker, row), Math.max(0.5, width - (width > 3 ? 0.7 : 0)), height - (height > 4 ? 1 : 0));
    const label = width > 20 && height >= 11 && labels.find((label) => pen.measureText(label).width < width - 5);
    pen.fillStyle = labelColor;
    if (label) pen.fillText(label, left + 3, this.top(worker, row + 0.5));
  }

  /** Describes the zone, chunk or gap under a pointer, if there is one. */
  textAt(left, top) {
    const { timeline } = this;
    const worker = this.workers[Math.floor(top / this.laneHeight)];
    const row = Math.floor((top % this.laneHeight) / this.rowHeight);
    const isUnder = (bar) => left >= LANE_LABELS && bar.worker === worker && bar.start <= this.timeAt(left) && this.timeAt(left) <= bar.end;
    const cost = (bar) => micros(duration(bar)) + (bar.items ? `, ${plural(bar.items, "item")}, ${micros(duration(bar) / bar.items)} each` : "");
    const zone = timeline.zones.find((zone) => isUnder(zone) && zoneAt(zone.name).depth + 1 === row);
    const chunk = timeline.chunks.find(isUnder);
    const gap = timeline.gaps.find(isUnder);
    const prefix = `Frame ${timeline.frame}, `;
    if (zone) return `${prefix}${zoneAt(zone.name).name}\nThis zone: ${cost(zone)}\n${zoneAt(zone.name).source}`;
    if (!chunk) return gap ? `${prefix}idle: ${gap.name}\n${cost(gap)}` : "";
    const chunks = timeline.chunks.filter(({ name }) => name === chunk.name);
    return [
      prefix + jobAt(chunk.name).name + (timeline.criticalPath.includes(chunk.name) ? ", on the critical path" : ""),
      `This chunk: ${cost(chunk)}`,
      `The job: ${micros(sum(chunks, duration))} in ${plural(chunks.length, "chunk")}`,
    ].join("\n");
  }
}
