// Reads the numbers that ../src/record.rs and rows.rs write.

const NO_ROW = Object.freeze([]);

/** Turns gaps back into values, in place. `stride` is how far back the value before lies. */
function sums(gaps, stride = 1) {
  for (let i = stride; i < gaps.length; i++) gaps[i] += gaps[i - stride];
  return gaps;
}

class Reader {
  constructor(bytes, at = 0) {
    this.bytes = bytes;
    this.at = at;
  }

  static async open(base64) {
    const text = atob(base64);
    const deflated = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) deflated[i] = text.charCodeAt(i);
    const stream = new Blob([deflated]).stream().pipeThrough(new DecompressionStream("deflate-raw"));
    return new Reader(new Uint8Array(await new Response(stream).arrayBuffer()));
  }

  from(at) {
    return new Reader(this.bytes, at);
  }

  get isDone() {
    return this.at >= this.bytes.length;
  }

  int() {
    let byte = this.bytes[this.at++];
    if (byte < 128) return (byte >> 1) ^ -(byte & 1);
    const isNegative = byte & 1;
    let half = (byte & 127) >> 1;
    // Shifts would stop at 32 bits.
    for (let weight = 64; byte >= 128; weight *= 128) {
      byte = this.bytes[this.at++];
      half += (byte & 127) * weight;
    }
    return isNegative ? -half - 1 : half;
  }

  section(length) {
    const values = [];
    for (let i = 0; i < length; i++) values.push(this.int());
    return values;
  }

  list() {
    return this.section(this.int());
  }

  /** Gives x, y and z of each in turn, in metres. */
  points() {
    return Float64Array.from(sums(this.list(), 3), (millimetres) => millimetres / 1000);
  }

  /** The table that follows `earlier`. It shares the rows that have not changed. */
  table(earlier) {
    const length = this.int();
    const rows = earlier.slice(0, length);
    while (rows.length < length) rows.push(NO_ROW);
    let changed = sums(this.list());
    for (const row of changed) rows[row] = new Array(this.int());
    for (let column = 0; changed.length; column++) {
      changed = changed.filter((row) => column < rows[row].length);
      for (const row of changed) {
        const before = earlier[row] ?? NO_ROW;
        rows[row][column] = this.int() + (column < before.length ? before[column] : 0);
      }
    }
    return rows;
  }
}
