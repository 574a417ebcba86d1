// The plot of frame times.

/** A pointer within this many pixels of a bar this many times taller takes that one. */
const SNAP_PIXELS = 3;
const SNAP_RATIO = 1.3;

class Plot {
  constructor(canvas) {
    this.canvas = canvas;
    this.width = canvas.clientWidth;
    this.frames = replay.last - replay.first + 1;
    /** The slowest frame of each, if any was timed. */
    this.columns = Array.from({ length: clamp(this.frames, 1, Math.max(1, this.width)) });
    for (const bar of timing.bars) {
      const column = this.columnOf(bar.frame);
      if (column >= 0 && bar.micros > (this.columns[column]?.micros ?? -1)) this.columns[column] = bar;
    }
  }

  columnOf(frame) {
    return Math.floor(((frame - replay.first) * this.columns.length) / this.frames);
  }

  draw(frame) {
    const { pen, width, height } = freshCanvas(this.canvas);
    // One freak frame must not flatten the rest. A bar that is cut off turns red.
    const ceiling = 1.08 * Math.min(timing.slowest?.micros ?? 0, 2.5 * timing.p99) || 1;
    const topOf = (time) => height * (1 - Math.min(1, time / ceiling));
    const step = width / this.columns.length;
    this.columns.forEach((bar, column) => {
      if (!bar) return;
      const [left, right] = [column, column + 1].map((edge) => Math.round(edge * step));
      pen.fillStyle = bar.micros > ceiling ? COLORS.hidden : "#3b6ea5";
      pen.fillRect(left, topOf(bar.micros), right - left - (step > 4 ? 1 : 0), height);
    });
    if (hasPercentiles()) {
      for (const [name, align] of [["p50", "left"], ["p99", "right"]]) {
        pen.fillStyle = "#dfe5ee55";
        pen.fillRect(0, Math.round(topOf(timing[name])), width, 1);
        Object.assign(pen, { fillStyle: COLORS.text, textAlign: align });
        pen.fillText(`${name} ${micros(timing[name])}`, align === "left" ? 4 : width - 4, Math.max(7, topOf(timing[name]) - 7));
      }
    }
    pen.fillStyle = COLORS.accent;
    pen.fillRect((this.columnOf(frame) + 0.5) * step - 1, 0, 2, height);
  }

  /** The frame under a pointer, which is the one whose bar is drawn there. */
  frameAt(left) {
    const { columns } = this;
    const columnAt = (left) => clamp(Math.floor((left / this.width) * columns.length), 0, columns.length - 1);
    const under = columns[columnAt(left)];
    const near = columns.slice(columnAt(left - SNAP_PIXELS), columnAt(left + SNAP_PIXELS) + 1);
    const tallest = greatest(near.filter(Boolean), (bar) => bar.micros);
    const bar = tallest?.micros > SNAP_RATIO * (under?.micros ?? 0) ? tallest : under;
    return bar?.frame ?? replay.first + Math.floor((columnAt(left) * this.frames) / columns.length);
  }

  textAt(left) {
    const frame = this.frameAt(left);
    const time = timing.microsOf(frame);
    return time === undefined ? "" : `Frame ${frame}: ${micros(time)}`;
  }
}

/** Bars that each stand for many frames would overstate them. */
const hasPercentiles = () => timing.bars.length > 0 && replay.times.frames_per_bar === 1;
