// Draws the level from above, like a builder's plan: cut at a height, with the walls that the cut
// passes through in outline. A depth buffer decides which surface shows.

/** Metres above a floor at which it is cut. */
const CUT_ABOVE_FLOOR = 1.5;
/** A fainter cut shows walls that hide only those who crouch. */
const LOW_CUT = 0.7;
/** Metres. Feet within this of a floor's height are on it. */
const HALF_STOREY = 1.1;
/** A floor is a height, or the lowest surface wherever that is, or all that can be seen from above. */
const GROUND = "ground";
const ROOFS = "roofs";
/** Pixels a metre. */
const SCALES = [0.01, 400];

/** Looks down on the world, with +x to the right and +z down. `scale` is pixels a metre. */
class View {
  constructor(x, z, scale, width, height) {
    Object.assign(this, { x, z, scale, width, height });
  }

  /** Centred on a box, which fills most of it. */
  static fitting([minX, minZ, maxX, maxZ], width, height) {
    const scale = 0.86 * Math.min(width / Math.max(maxX - minX, 12), height / Math.max(maxZ - minZ, 12));
    return new View((minX + maxX) / 2, (minZ + maxZ) / 2, scale, width, height);
  }

  left(x) { return (x - this.x) * this.scale + this.width / 2; }
  top(z) { return (z - this.z) * this.scale + this.height / 2; }
  worldX(left) { return (left - this.width / 2) / this.scale + this.x; }
  worldZ(top) { return (top - this.height / 2) / this.scale + this.z; }
  pixel([x, , z]) { return [this.left(x), this.top(z)]; }

  /** `margin` is in metres. */
  includes([x, , z], margin) {
    return Math.abs(x - this.x) < this.width / 2 / this.scale + margin && Math.abs(z - this.z) < this.height / 2 / this.scale + margin;
  }
}

/** Which surface each pixel of a view shows, on one floor. */
class Plan {
  constructor(view, triangles, floor) {
    this.view = new View(view.x, view.z, view.scale, Math.max(1, view.width), Math.max(1, view.height));
    Object.assign(this, { triangles, floor });
    const pixels = this.view.width * this.view.height;
    const ceilings = new Float32Array(pixels).fill(Number.isFinite(floor) ? floor + CUT_ABOVE_FLOOR : Infinity);
    if (floor === GROUND) {
      this.eachRow((pixel, end, y, slope) => {
        for (y += CUT_ABOVE_FLOOR; pixel < end; pixel++, y += slope) if (y < ceilings[pixel]) ceilings[pixel] = y;
      });
    }
    const heights = new Float32Array(pixels).fill(-Infinity);
    const lights = new Float32Array(pixels);
    this.eachRow((pixel, end, y, slope, light) => {
      for (; pixel < end; pixel++, y += slope) {
        if (y <= heights[pixel] || y > ceilings[pixel]) continue;
        heights[pixel] = y;
        lights[pixel] = light;
      }
    });
    Object.assign(this, { ceilings, heights, lights });
  }

  /** Calls `row(first pixel, end pixel, first height, rise a pixel, light)` for each row of each triangle. */
  eachRow(row) {
    const { view, triangles } = this;
    for (let at = 0; at < triangles.length; at += 9) {
      if (this.isOutside(at)) continue;
      const corner = (i) => [view.left(triangles[i]), view.top(triangles[i + 2]), triangles[i + 1]];
      const [a, b, c] = [corner(at), corner(at + 3), corner(at + 6)].sort((p, q) => p[1] - q[1]);
      const area = (b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1]);
      if (Math.abs(area) < 1e-6) continue;
      const across = ((b[2] - a[2]) * (c[1] - a[1]) - (c[2] - a[2]) * (b[1] - a[1])) / area;
      const down = ((c[2] - a[2]) * (b[0] - a[0]) - (b[2] - a[2]) * (c[0] - a[0])) / area;
      // Lit from the top left. Level ground gets 1.
      const light = (1 + 1.2 * (across + down) * view.scale) / Math.hypot(1, across * view.scale, down * view.scale);
      const edge = (p, q, top) => p[0] + ((q[0] - p[0]) * (top - p[1])) / (q[1] - p[1]);
      const bottom = Math.min(c[1], view.height);
      for (let line = Math.max(0, Math.ceil(a[1] - 0.5)); line + 0.5 < bottom; line++) {
        const top = line + 0.5;
        const long = edge(a, c, top);
        const short = top < b[1] ? edge(a, b, top) : edge(b, c, top);
        const first = Math.max(0, Math.ceil(Math.min(long, short) - 0.5));
        const end = Math.min(view.width, Math.ceil(Math.max(long, short) - 0.5));
        const y = a[2] + (first + 0.5 - a[0]) * across + (top - a[1]) * down;
        if (first < end) row(line * view.width + first, line * view.width + end, y, across, light);
      }
    }
  }

  isOutside(at) {
    const { view, triangles } = this;
    const misses = (i, middle, half) =>
      Math.max(triangles[i], triangles[i + 3], triangles[i + 6]) < middle - half ||
      Math.min(triangles[i], triangles[i + 3], triangles[i + 6]) > middle + half;
    return misses(at, view.x, view.width / 2 / view.scale) || misses(at + 2, view.z, view.height / 2 / view.scale);
  }

  pixelAt(x, z) {
    const { view } = this;
    const left = clamp(view.left(x), 0, view.width - 1);
    const top = clamp(view.top(z), 0, view.height - 1);
    return Math.floor(top) * view.width + Math.floor(left);
  }

  /** Whether something is on this floor, given its feet and how far it reaches above them. */
  holds([x, y, z], height = 0) {
    if (Number.isFinite(this.floor)) return y <= this.floor + HALF_STOREY && y + height >= this.floor - HALF_STOREY;
    const pixel = this.pixelAt(x, z);
    return y <= this.ceilings[pixel] && this.heights[pixel] <= y + height + CUT_ABOVE_FLOOR;
  }

  /** The picture, painted on first use. The agents' `heights` set its shades. */
  image(heights) {
    if (!this.canvas) {
      this.canvas = element("canvas", { width: this.view.width, height: this.view.height });
      this.paintFloors(this.canvas.getContext("2d"), heights);
      this.paintWalls(this.canvas.getContext("2d"), LOW_CUT, COLORS.lowWall);
      this.paintWalls(this.canvas.getContext("2d"), CUT_ABOVE_FLOOR, COLORS.wall);
    }
    return this.canvas;
  }

  /** Higher is lighter, lower floors are dim, and a ledge has a dark edge. */
  paintFloors(pen, [low, high]) {
    const { heights, lights, view } = this;
    const lowest = Number.isFinite(this.floor) ? this.floor - HALF_STOREY : -Infinity;
    const image = pen.createImageData(view.width, view.height);
    const ledge = 0.12 + 1.2 / view.scale;
    for (let pixel = 0; pixel < heights.length; pixel++) {
      const y = heights[pixel];
      if (y === -Infinity) continue;
      const isLedge = Math.abs(y - heights[pixel - 1]) > ledge || Math.abs(y - heights[pixel - view.width]) > ledge;
      const altitude = clamp((y - low) / (high - low + 4), -0.25, 1.3);
      const shade = (y < lowest ? 0.58 : 0.95 + 0.5 * altitude) * clamp(lights[pixel], 0.55, 1.4) * (isLedge ? 0.6 : 1);
      image.data[4 * pixel] = 36 * shade;
      image.data[4 * pixel + 1] = 45 * shade;
      image.data[4 * pixel + 2] = 58 * shade;
      image.data[4 * pixel + 3] = 255;
    }
    pen.putImageData(image, 0, 0);
  }

  paintWalls(pen, aboveFloor, color) {
    const { view, triangles } = this;
    pen.beginPath();
    for (let at = 0; at < triangles.length; at += 9) {
      if (this.isOutside(at) || (this.floor === GROUND && !this.isSteep(at))) continue;
      const middle = (axis) => (triangles[at + axis] + triangles[at + 3 + axis] + triangles[at + 6 + axis]) / 3;
      const cut = this.ceilings[this.pixelAt(middle(0), middle(2))] - CUT_ABOVE_FLOOR + aboveFloor;
      let crossings = 0;
      for (let side = 0; side < 3; side++) {
        const p = at + 3 * side;
        const q = at + 3 * ((side + 1) % 3);
        if (triangles[p + 1] < cut === triangles[q + 1] < cut) continue;
        const share = (cut - triangles[p + 1]) / (triangles[q + 1] - triangles[p + 1]);
        const left = view.left(triangles[p] + (triangles[q] - triangles[p]) * share);
        const top = view.top(triangles[p + 2] + (triangles[q + 2] - triangles[p + 2]) * share);
        if (crossings++) pen.lineTo(left, top);
        else pen.moveTo(left, top);
      }
    }
    Object.assign(pen, { strokeStyle: color, lineWidth: clamp(view.scale / 7, 0.6, 1.6) }).stroke();
  }

  isSteep(at) {
    const { triangles } = this;
    const [x, y, z] = cross(...[3, 6].map((to) => [0, 1, 2].map((axis) => triangles[at + to + axis] - triangles[at + axis])));
    return Math.hypot(x, z) > Math.abs(y);
  }
}
