// The frame-time plot, and one frame's jobs on each thread.

/** Microseconds. Each is the slowest of `frames_per_bar` frames. */
const frameBars = unpack(Float32Array, times.bars);

function drawPlot(canvas, frame) {
  const { pen, width, height } = freshCanvas(canvas);
  const { p50, p99, max } = frameMicros;
  // One freak frame must not flatten the rest. A bar that is cut off turns red.
  const ceiling = 1.08 * Math.min(max, 2.5 * p99) || 1;
  const topOf = (time) => height * (1 - Math.min(1, time / ceiling));
  const step = width / frameBars.length;
  const columns = new Float32Array(Math.min(frameBars.length, Math.floor(width)));
  frameBars.forEach((time, bar) => {
    const column = Math.floor((bar * columns.length) / frameBars.length);
    columns[column] = Math.max(columns[column], time);
  });
  columns.forEach((time, column) => {
    const [left, right] = [column, column + 1].map((edge) => Math.round((edge * width) / columns.length));
    pen.fillStyle = time > ceiling ? COLORS.hidden : "#3b6ea5";
    pen.fillRect(left, topOf(time), right - left - (step > 4 ? 1 : 0), height);
  });
  for (const [name, time, align] of [["p50", p50, "left"], ["p99", p99, "right"]]) {
    pen.fillStyle = "#dfe5ee55";
    pen.fillRect(0, Math.round(topOf(time)), width, 1);
    Object.assign(pen, { fillStyle: COLORS.text, textAlign: align });
    pen.fillText(`${name} ${micros(time)}`, align === "left" ? 4 : width - 4, clamp(topOf(time) + 9, 0, height - 7));
  }
  pen.fillStyle = COLORS.accent;
  pen.fillRect(((frame + 0.5) / run.frames) * width - 1, 0, 2, height);
}

/** The frame under a pointer on the plot. It snaps to a spike within a few pixels. */
function plotFrameAt(canvas, left) {
  const barAt = (left) => clamp(Math.floor((left / canvas.clientWidth) * frameBars.length), 0, frameBars.length - 1);
  let bar = barAt(left);
  for (let near = barAt(left - 3); near <= barAt(left + 3); near++) if (frameBars[near] > 1.3 * frameBars[bar]) bar = near;
  return bar * times.frames_per_bar;
}

/** Pixels for the workers' names, and for the time axis. */
const [LANE_LABELS, TIME_AXIS] = [58, 14];

class TimelineChart {
  constructor(canvas, timeline) {
    Object.assign(this, { canvas, timeline });
    this.lanes = [...groupBy(timeline.spans, (span) => span.worker)].sort((a, b) => a[0] - b[0]);
  }

  get laneHeight() { return Math.min(48, (this.canvas.clientHeight - TIME_AXIS) / this.lanes.length); }
  left(time) { return LANE_LABELS + (time / this.timeline.micros) * (this.canvas.clientWidth - LANE_LABELS); }

  draw() {
    const { pen, width, height } = freshCanvas(this.canvas);
    this.lanes.forEach(([worker, spans], lane) => this.drawLane(pen, worker, spans, lane * this.laneHeight));
    const power = 10 ** Math.floor(Math.log10(this.timeline.micros / 2 || 1));
    const tick = power * [1, 2, 5].find((factor) => this.timeline.micros / (factor * power) <= 7);
    pen.fillStyle = COLORS.muted;
    for (let time = 0; this.left(time) < width - 50; time += tick) {
      pen.fillRect(Math.round(this.left(time)), height - TIME_AXIS, 1, TIME_AXIS);
      pen.fillText(time ? micros(time) : "0", this.left(time) + 4, height - 6);
    }
  }

  drawLane(pen, worker, spans, top) {
    const height = Math.max(1, this.laneHeight - 4);
    const mark = Math.min(4, height / 3);
    pen.fillStyle = COLORS.muted;
    if (height >= 7) pen.fillText(`worker ${worker}`, 0, top + height / 2);
    const runs = [];
    for (const { job, critical, start, end } of spans) {
      const [left, right] = [this.left(start), this.left(end)];
      pen.fillStyle = job?.color ?? COLORS.line;
      pen.fillRect(left, top, Math.max(0.5, right - left - (right - left > 3 ? 0.6 : 0)), height - mark - 1);
      if (runs.length && runs.at(-1).job === job) runs.at(-1).right = right;
      else runs.push({ job, critical, left, right });
    }
    for (const { job, critical, left, right } of runs) {
      pen.fillStyle = COLORS.accent;
      if (critical) pen.fillRect(left, top + height - mark, Math.max(1, right - left - 1), mark);
      pen.fillStyle = COLORS.page;
      if (runs.length < 200) pen.fillRect(left - 0.5, top, 1, height - mark - 1);
      const names = job ? [job.name, job.name.slice(job.name.indexOf(".") + 1)] : ["wait"];
      const name = names.find((name) => pen.measureText(name).width < right - left - 5);
      pen.fillStyle = job ? "#fff" : COLORS.muted;
      if (name && height >= 14) pen.fillText(name, left + 3, top + (height - mark) / 2);
    }
  }

  /** Describes the chunk under a pointer, if there is one. */
  textAt(left, top) {
    const spans = this.lanes[Math.floor(top / this.laneHeight)]?.[1];
    const span = left >= LANE_LABELS && spans?.find(({ start, end }) => this.left(start) - 1 <= left && left <= this.left(end) + 1);
    if (!span) return "";
    if (!span.job) return `Waiting for ${micros(span.end - span.start)}`;
    const chunks = this.timeline.spans.filter(({ job }) => job === span.job);
    const work = chunks.reduce((sum, { start, end }) => sum + end - start, 0);
    return [
      span.job.name + (span.critical ? ", on the critical path" : ""),
      `This chunk: ${micros(span.end - span.start)}${span.items ? `, ${count(span.items)} items` : ""}`,
      `The job: ${micros(work)} in ${count(chunks.length)} chunk${chunks.length === 1 ? "" : "s"}`,
    ].join("\n");
  }

  title() {
    const { frame, first, last, micros: time } = this.timeline;
    return `Jobs of frame ${frame}: ${micros(time)}${first < last ? `, the slowest of frames ${first} to ${last}` : ""}`;
  }
}
