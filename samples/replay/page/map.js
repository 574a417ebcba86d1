// Draws one moment over the plan. Detail thins out as more agents come into view.

/** The most agents in view whose cones are drawn at full range. Beyond it they are stubs. */
const FULL_CONES = 24;
/** The most agents in view that get cones and sight lines at all. */
const DETAILED_AGENTS = 2500;
/** Metres, for an agent without a body. */
const NOMINAL_RADIUS = 0.3;
/** By validity. */
const COVER_COLORS = [COLORS.pending, COLORS.seen, COLORS.hidden];
const ACTIVITY_COLORS = { walking: "#5fd9c3", slowed: "#fff08a", "held up": "#ffa552", stuck: "#ff5d6c", "making way": "#c58bff" };
/** Each way to colour agents gives one its group, and the group its name and colour. */
const COLOURINGS = {
  faction: { groupOf: (moment, agent) => moment.faction(agent), name: factionName, color: factionColor },
  tier: { groupOf: (moment, agent) => moment.tier(agent), name: (tier) => `tier ${tier}`, color: tierColor },
  activity: {
    groupOf: (moment, agent) => moment.activity(agent),
    name: (activity) => activity.split(",")[0],
    color: (activity) => ACTIVITY_COLORS[activity] ?? COLORS.muted,
  },
};
/** Cones are drawn solid on this, and it is laid faintly over the map, so that many are no stronger than one. */
const coneSheet = element("canvas", {});

class MapPainter {
  /** `options` is what the toolbar asks for. */
  constructor(pen, view, plan, moment, options) {
    Object.assign(this, { pen, view, plan, moment, options });
    const inView = moment.agents.filter((agent) => view.includes(moment.position(agent), 1));
    const floors = groupBy(inView, (agent) => plan.holds(moment.position(agent)));
    this.shown = floors.get(true) ?? [];
    this.elsewhere = floors.get(false) ?? [];
    this.isDetailed = this.shown.length <= DETAILED_AGENTS;
    this.coverPoints = options.cover ? moment.coverPoints.filter(({ position }) => view.includes(position, 1) && plan.holds(position)) : [];
    const isNear = ({ position, min, max }) => view.includes(position, Math.hypot(...min) + Math.hypot(...max));
    this.obstacles = moment.obstacles.filter(isNear).map((obstacle) => this.outline(obstacle));
  }

  pixel(agent) { return this.view.pixel(this.moment.position(agent)); }
  radius(agent) { return Math.max((this.moment.radius(agent) || NOMINAL_RADIUS) * this.view.scale, this.isDetailed ? 2.5 : 1); }

  /** `overlay` is the selected agent's, if there is one. */
  draw(overlay) {
    const { moment, options } = this;
    const { groupOf, color } = COLOURINGS[options.colour];
    const colorOf = (agent) => color(groupOf(moment, agent));
    const groups = groupBy(this.shown, colorOf);
    this.drawLevel();
    if (options.cones && this.isDetailed) this.drawCones(groups);
    if (options.lines && this.isDetailed) this.drawSightLines(overlay ? 0.4 : 1);
    overlay?.drawCone();
    this.obstacles.forEach((obstacle) => this.drawObstacle(obstacle, COLORS.obstacle));
    this.coverPoints.forEach((point) => this.drawCover(point));
    groupBy(this.elsewhere, colorOf).forEach((agents, color) => this.drawAgents(agents, color, 0.14));
    groups.forEach((agents, color) => this.drawAgents(agents, color, 1));
    this.drawViewers();
    overlay?.draw();
    this.drawScale();
  }

  /** While the view moves, the last plan is stretched to fit it. */
  drawLevel() {
    const { pen, view, plan } = this;
    const zoom = view.scale / plan.view.scale;
    const corner = view.pixel([plan.view.worldX(0), 0, plan.view.worldZ(0)]);
    pen.drawImage(plan.image(floors.agentHeights), ...corner, plan.view.width * zoom, plan.view.height * zoom);
  }

  /** Adds its `path` from above, and whether it is on the floor that shows. */
  outline(obstacle) {
    const { corners, margins } = geometry.surfaceOf(obstacle);
    const path = new Path2D();
    for (let at = 0; at < corners.length; at += 3) {
      const triangle = corners.slice(at, at + 3).map((corner) => this.view.pixel(corner));
      addPolygon(path, triangle);
      if (margins[at / 3]) addMargin(path, triangle, margins[at / 3] * this.view.scale);
    }
    const margin = greatest(margins, Number) ?? 0;
    const [low, high] = extent(corners, 1);
    const [x, , z] = obstacle.position;
    return { ...obstacle, path, isOnFloor: this.plan.holds([x, low - margin, z], high - low + 2 * margin) };
  }

  drawObstacle({ path, isOnFloor }, color) {
    const { pen } = this;
    pen.save();
    pen.setLineDash([]);
    Object.assign(pen, { fillStyle: color, strokeStyle: color, lineWidth: 1.5, lineJoin: "round", globalAlpha: isOnFloor ? 1 : 0.14 });
    pen.fill(path);
    pen.stroke(path);
    pen.restore();
  }

  traceCone(pen, agent, mostMetres = Infinity) {
    const { range, degrees } = this.moment.sight(agent);
    const heading = this.moment.heading(agent);
    const half = (degrees / 720) * TURN;
    if (degrees < 360) pen.moveTo(...this.pixel(agent));
    pen.arc(...this.pixel(agent), Math.min(range, mostMetres) * this.view.scale, heading - half, heading + half);
    pen.closePath();
  }

  /** One that sees all round is a ring, which is left out where cones are stubs. */
  drawCones(groups) {
    const { pen, moment } = this;
    const isFull = this.shown.length <= FULL_CONES;
    const sheet = freshCanvas(coneSheet, pen.canvas).pen;
    for (const [color, agents] of groups) {
      for (const agent of agents.filter((agent) => moment.sight(agent))) {
        if (moment.sight(agent).degrees < 360) paint(sheet, { fill: color }, () => this.traceCone(sheet, agent, isFull ? Infinity : 1.5));
        else if (isFull) paint(pen, { stroke: color, alpha: 0.14 }, () => this.traceCone(pen, agent));
      }
    }
    pen.globalAlpha = isFull ? 0.09 : 0.18;
    pen.drawImage(coneSheet, 0, 0, this.view.width, this.view.height);
    pen.globalAlpha = 1;
  }

  drawSightLines(strength) {
    const { pen, moment } = this;
    const alpha = strength * clamp(2 / Math.sqrt(this.shown.length), 0.05, 0.7);
    for (const agent of this.shown) {
      paint(pen, { stroke: COLORS.seen, alpha }, () => {
        for (const { target, share } of moment.sightings(agent)) {
          if (share <= 0 || !moment.has(target)) continue;
          pen.moveTo(...this.pixel(agent));
          pen.lineTo(...this.pixel(target));
        }
      });
    }
  }

  /** A claimed point has a second edge, wide enough to show round its claimant, and a line to its claimant. */
  drawCover({ position, claimant, status }) {
    const { pen, view, moment, options } = this;
    const [left, top] = view.pixel(position);
    const diamond = (size) => () => {
      for (const [right, down] of [[0, -1], [1, 0], [0, 1], [-1, 0]]) pen.lineTo(left + right * size, top + down * size);
      pen.closePath();
    };
    const size = clamp(0.4 * view.scale, 2.5, 7);
    const color = COVER_COLORS[status(...options.coverFor)?.validity ?? 0];
    paint(pen, { fill: color }, diamond(size));
    if (claimant === undefined) return;
    paint(pen, { stroke: color, width: 1.5 }, diamond(Math.max(size, Math.SQRT2 * this.radius(claimant)) + 4));
    if (!moment.has(claimant)) return;
    paint(pen, { stroke: COLORS.text, alpha: 0.6, dash: [2, 3] }, () => [[left, top], this.pixel(claimant)].forEach((end) => pen.lineTo(...end)));
  }

  drawAgents(agents, color, alpha) {
    const { pen } = this;
    Object.assign(pen, { fillStyle: color, globalAlpha: alpha });
    for (const agent of agents) {
      const [left, top] = this.pixel(agent);
      const radius = this.radius(agent);
      if (radius < 2) {
        pen.fillRect(left - radius, top - radius, 2 * radius, 2 * radius);
      } else {
        // A drop that points the way it faces.
        const heading = this.moment.heading(agent);
        pen.beginPath();
        pen.arc(left, top, radius, heading + TURN / 8, heading - TURN / 8);
        pen.lineTo(left + Math.SQRT2 * radius * Math.cos(heading), top + Math.SQRT2 * radius * Math.sin(heading));
        pen.fill();
      }
    }
    pen.globalAlpha = 1;
  }

  drawViewers() {
    const { pen, view, moment } = this;
    paint(pen, { stroke: COLORS.text, width: 1.5 }, () => {
      for (const [left, top] of moment.viewers.map((viewer) => view.pixel(viewer))) pen.rect(left - 5, top - 5, 10, 10);
    });
  }

  drawScale() {
    const { pen, view } = this;
    const power = 10 ** Math.floor(Math.log10(120 / view.scale));
    const length = power * [5, 2, 1].find((factor) => factor * power * view.scale <= 120.01);
    const right = view.width - 16;
    const bottom = view.height - 14;
    pen.fillStyle = COLORS.text;
    pen.fillRect(right - length * view.scale, bottom, length * view.scale, 2);
    pen.textAlign = "right";
    pen.fillText(`${count(length)} m`, right, bottom - 9);
  }

  /** The agent under a pointer, if any. One on the floor that shows comes first. */
  agentAt(left, top) {
    const gap = (agent) => pixelsBetween(this.pixel(agent), left, top) - this.radius(agent);
    const nearest = (agents) => greatest(agents.filter((agent) => gap(agent) < 6), (agent) => -gap(agent));
    return nearest(this.shown) ?? nearest(this.elsewhere);
  }

  coverAt(left, top) {
    const gap = ({ position }) => pixelsBetween(this.view.pixel(position), left, top);
    return greatest(this.coverPoints.filter((point) => gap(point) < 9), (point) => -gap(point));
  }

  obstacleAt(left, top) {
    const point = [left * devicePixelRatio, top * devicePixelRatio];
    this.pen.lineWidth = 6;
    return this.obstacles.find(({ path }) => this.pen.isPointInPath(path, ...point) || this.pen.isPointInStroke(path, ...point));
  }
}

const pixelsBetween = (pixel, left, top) => Math.hypot(pixel[0] - left, pixel[1] - top);

/** A convex one, wound clockwise as arcs are, so that all the parts of a path fill as one. */
function addPolygon(path, corners) {
  const [a, b, c] = corners;
  const isClockwise = (b[0] - a[0]) * (c[1] - a[1]) > (c[0] - a[0]) * (b[1] - a[1]);
  path.moveTo(...a);
  for (const corner of isClockwise ? corners : corners.toReversed()) path.lineTo(...corner);
  path.closePath();
}

/** All within `radius` of a polygon's edges. */
function addMargin(path, corners, radius) {
  corners.forEach((from, i) => {
    const to = corners.at(i - 1);
    const share = radius / (pixelsBetween(from, ...to) || Infinity);
    const aside = ([left, top], sign) => [left + sign * share * (to[1] - from[1]), top - sign * share * (to[0] - from[0])];
    addPolygon(path, [aside(from, 1), aside(to, 1), aside(to, -1), aside(from, -1)]);
    path.moveTo(from[0] + radius, from[1]);
    path.arc(...from, radius, 0, TURN);
  });
}
