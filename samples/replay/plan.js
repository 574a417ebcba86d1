// Draws the level from above, like a builder's plan: cut at a height, with the walls that the cut
// passes through in outline. A depth buffer decides which floor shows, and which agents stand on it.

/** Metres above a floor at which it is cut. */
const CUT_ABOVE_FLOOR = 1.5;
/** Metres. Floors that are closer together count as one. */
const STOREY = 2.2;
/** A cut is a height, `Infinity` for roofs and all, or this, which follows the lowest surface. */
const GROUND = "ground";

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
}

/** Which surface each pixel of a view shows, at one cut. */
class Plan {
  constructor(view, cut) {
    this.view = new View(view.x, view.z, view.scale, Math.max(1, view.width), Math.max(1, view.height));
    this.cut = cut;
    const pixels = this.view.width * this.view.height;
    const ceilings = new Float32Array(pixels).fill(cut === GROUND ? Infinity : cut);
    if (cut === GROUND) {
      this.eachRow((pixel, end, y, slope) => {
        for (y += CUT_ABOVE_FLOOR; pixel < end; pixel++, y += slope) if (y < ceilings[pixel]) ceilings[pixel] = y;
      });
    }
    const [heights, lights] = [new Float32Array(pixels).fill(-Infinity), new Float32Array(pixels)];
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
    const { view } = this;
    for (let at = 0; at < triangles.length; at += 9) {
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

  pixelAt(x, z) {
    const { view } = this;
    const [left, top] = [clamp(view.left(x), 0, view.width - 1), clamp(view.top(z), 0, view.height - 1)];
    return Math.floor(top) * view.width + Math.floor(left);
  }

  /** Whether feet here are under the cut, and under no surface that shows. */
  shows(x, y, z) {
    const pixel = this.pixelAt(x, z);
    const slack = 1 + 1 / this.view.scale;
    return y <= this.ceilings[pixel] && this.heights[pixel] <= y + slack;
  }

  /** The picture, painted on first use. */
  get image() {
    if (!this.canvas) {
      this.canvas = element("canvas", { width: this.view.width, height: this.view.height });
      this.paintFloors(this.canvas.getContext("2d"));
      this.paintWalls(this.canvas.getContext("2d"));
    }
    return this.canvas;
  }

  /** Higher is lighter, and a ledge has a dark edge. */
  paintFloors(pen) {
    const { heights, lights, view } = this;
    const [low, high] = agentHeights;
    const image = pen.createImageData(view.width, view.height);
    const ledge = 0.12 + 1.2 / view.scale;
    for (let pixel = 0; pixel < heights.length; pixel++) {
      const y = heights[pixel];
      if (y === -Infinity) continue;
      const isLedge = Math.abs(y - heights[pixel - 1]) > ledge || Math.abs(y - heights[pixel - view.width]) > ledge;
      const altitude = clamp((y - low) / (high - low + 4), -0.25, 1.3);
      const shade = (0.85 + 0.6 * altitude) * clamp(lights[pixel], 0.55, 1.4) * (isLedge ? 0.6 : 1);
      image.data[4 * pixel] = 36 * shade;
      image.data[4 * pixel + 1] = 45 * shade;
      image.data[4 * pixel + 2] = 58 * shade;
      image.data[4 * pixel + 3] = 255;
    }
    pen.putImageData(image, 0, 0);
  }

  paintWalls(pen) {
    const { view } = this;
    pen.beginPath();
    for (let at = 0; at < triangles.length; at += 9) {
      const middle = (axis) => (triangles[at + axis] + triangles[at + 3 + axis] + triangles[at + 6 + axis]) / 3;
      const cut = this.ceilings[this.pixelAt(middle(0), middle(2))];
      if (this.cut === GROUND && !this.isSteep(at)) continue;
      let crossings = 0;
      for (let side = 0; side < 3; side++) {
        const [p, q] = [at + 3 * side, at + 3 * ((side + 1) % 3)];
        if (triangles[p + 1] < cut === triangles[q + 1] < cut) continue;
        const share = (cut - triangles[p + 1]) / (triangles[q + 1] - triangles[p + 1]);
        const left = view.left(triangles[p] + (triangles[q] - triangles[p]) * share);
        const top = view.top(triangles[p + 2] + (triangles[q + 2] - triangles[p + 2]) * share);
        if (crossings++) pen.lineTo(left, top);
        else pen.moveTo(left, top);
      }
    }
    Object.assign(pen, { strokeStyle: COLORS.wall, lineWidth: clamp(view.scale / 7, 0.6, 1.6) }).stroke();
  }

  isSteep(at) {
    const [u, v] = [3, 6].map((to) => [0, 1, 2].map((axis) => triangles[at + to + axis] - triangles[at + axis]));
    const across = Math.hypot(u[1] * v[2] - u[2] * v[1], u[0] * v[1] - u[1] * v[0]);
    return across > Math.abs(u[2] * v[0] - u[0] * v[2]);
  }
}

/** The feet of every agent at the start, the middle and the end. */
const sampledFeet = [0, run.frames / 2, run.frames].flatMap((frame) => {
  const moment = new Moment(frame);
  return Array.from(moment.factions, (_, agent) => moment.has(agent) && moment.position(agent)).filter(Boolean);
});

/** The least and the greatest of one coordinate of `points`, or zeros. */
function extent(points, axis) {
  const start = points[0]?.[axis] ?? 0;
  return points.reduce(([low, high], p) => [Math.min(low, p[axis]), Math.max(high, p[axis])], [start, start]);
}

const levelCorners = Array.from({ length: triangles.length / 3 }, (_, i) => triangles.subarray(3 * i, 3 * i + 3));
const agentHeights = extent(sampledFeet, 1);

/** The heights at which most agents stand, highest first. */
function findFloors() {
  const crowds = new Map();
  for (const [, y] of sampledFeet) {
    const height = Math.round(y * 4) / 4;
    crowds.set(height, (crowds.get(height) ?? 0) + 1);
  }
  const floors = [];
  for (const [height] of [...crowds].sort((a, b) => b[1] - a[1])) {
    if (floors.length < 16 && floors.every((floor) => Math.abs(floor - height) >= STOREY)) floors.push(height);
  }
  return floors.sort((a, b) => b - a);
}

/** The x and z bounds of the agents, with a margin where the level goes on. */
function homeBox() {
  const box = (points) => [0, 1].flatMap((end) => [extent(points, 0)[end], extent(points, 2)[end]]);
  const [agents, level] = [box(sampledFeet), box(levelCorners)];
  if (!sampledFeet.length || !levelCorners.length) return sampledFeet.length ? agents : level;
  return agents.map((edge, i) => (i < 2 ? clamp(level[i], edge - 20, edge) : clamp(level[i], edge, edge + 20)));
}

/** Of `cuts`, the first that shows about as many agents as any. */
function bestCut(cuts) {
  const view = View.fitting(homeBox(), 300, 300);
  const shown = [];
  for (const cut of cuts) {
    const plan = new Plan(view, cut);
    shown.push(sampledFeet.filter((feet) => plan.shows(...feet)).length);
    if (shown.at(-1) >= 0.97 * sampledFeet.length) return cut;
  }
  return cuts[shown.findIndex((agents) => agents >= 0.97 * Math.max(...shown))];
}
