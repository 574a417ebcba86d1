// Draws one moment over the plan. Detail thins out as more agents come into view.

/** The most agents in view whose cones are drawn at full range. Beyond it they are stubs. */
const FULL_CONES = 24;
/** The most agents in view that get cones and sight lines at all. */
const DETAILED_AGENTS = 2500;
const COVER_COLORS = { [Cover.PENDING]: COLORS.pending, [Cover.VALID]: COLORS.seen, [Cover.EXPOSED]: COLORS.hidden };

const sightingColor = ({ state }) => ({ [Sight.SEEN]: COLORS.seen, [Sight.PENDING]: COLORS.pending })[state] ?? COLORS.hidden;

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

class MapPainter {
  /** `layers` is what the toolbar asks for. `selected` is an agent, or -1. */
  constructor(pen, view, plan, moment, layers, selected) {
    Object.assign(this, { pen, view, plan, moment, layers, selected });
    /** The agents in view on the floor that shows, and those in view on others. */
    [this.shown, this.elsewhere] = [[], []];
    for (let agent = 0, i = 0; agent < moment.count; agent++, i += 3) {
      const { feet } = moment;
      if (!moment.has(agent) || !this.inView(feet[i], feet[i + 2])) continue;
      (plan.shows(feet[i], feet[i + 1], feet[i + 2]) ? this.shown : this.elsewhere).push(agent);
    }
    this.isDetailed = this.shown.length <= DETAILED_AGENTS;
  }

  inView(x, z) {
    const { view } = this;
    return Math.abs(x - view.x) < view.width / 2 / view.scale + 2 && Math.abs(z - view.z) < view.height / 2 / view.scale + 2;
  }

  left(agent) { return this.view.left(this.moment.feet[3 * agent]); }
  top(agent) { return this.view.top(this.moment.feet[3 * agent + 2]); }
  radius(agent) { return Math.max(this.moment.build(agent).radius * this.view.scale, this.isDetailed ? 2.5 : 1); }

  /** Draws the path that `trace` lays down, at once. */
  paint({ fill, stroke, alpha = 1, width = 1, dash = [] }, trace) {
    const { pen } = this;
    pen.beginPath();
    trace(pen);
    pen.setLineDash(dash);
    Object.assign(pen, { globalAlpha: alpha, lineWidth: width, fillStyle: fill, strokeStyle: stroke });
    if (fill) pen.fill();
    if (stroke) pen.stroke();
    pen.globalAlpha = 1;
  }

  draw() {
    const { moment, layers } = this;
    const colorOf = layers.colour === "tier" ? (agent) => tierColor(moment.tiers[agent]) : (agent) => factionColor(moment.factions[agent]);
    const groups = groupBy(this.shown, colorOf);
    this.drawLevel();
    if (layers.cones && this.isDetailed) groups.forEach((agents, color) => this.drawCones(agents, color));
    if (layers.lines && this.isDetailed) this.drawSightLines();
    if (layers.cover) this.drawCover();
    groupBy(this.elsewhere, colorOf).forEach((agents, color) => this.drawAgents(agents, color, 0.16));
    groups.forEach((agents, color) => this.drawAgents(agents, color, 1));
    this.drawViewers();
    if (moment.has(this.selected)) this.drawSelection(this.selected);
    this.drawScale();
  }

  /** While the view moves, the last plan is stretched to fit it. */
  drawLevel() {
    const { pen, view, plan } = this;
    const zoom = view.scale / plan.view.scale;
    const [left, top] = [view.left(plan.view.worldX(0)), view.top(plan.view.worldZ(0))];
    pen.drawImage(plan.image, left, top, plan.view.width * zoom, plan.view.height * zoom);
    const corners = this.moment.obstacleCorners;
    this.paint({ fill: COLORS.obstacle, stroke: COLORS.obstacle, alpha: 0.85 }, () => {
      for (let at = 0; at < corners.length; at += 12) {
        pen.moveTo(view.left(corners[at + 9]), view.top(corners[at + 11]));
        for (let i = at; i < at + 12; i += 3) pen.lineTo(view.left(corners[i]), view.top(corners[i + 2]));
      }
    });
  }

  traceCone(agent, mostMetres) {
    const { sight } = this.moment.build(agent);
    if (!sight) return;
    const [heading, half] = [this.moment.heading(agent), (sight.fov_degrees / 720) * TURN];
    const [left, top, reach] = [this.left(agent), this.top(agent), Math.min(sight.range, mostMetres) * this.view.scale];
    if (sight.fov_degrees < 360) this.pen.moveTo(left, top);
    this.pen.arc(left, top, reach, heading - half, heading + half);
    this.pen.closePath();
  }

  drawCones(agents, color) {
    const [reach, alpha] = this.shown.length <= FULL_CONES ? [Infinity, 0.07] : [1.5, 0.22];
    for (const agent of agents) this.paint({ fill: color, alpha }, () => this.traceCone(agent, reach));
  }

  drawSightLines() {
    const { starts, targets, results } = this.moment;
    const faintness = this.moment.has(this.selected) ? 0.4 : 1;
    const alpha = faintness * clamp(2.5 / Math.sqrt(this.shown.length), 0.08, 0.7);
    for (const agent of this.shown) {
      this.paint({ stroke: COLORS.seen, alpha }, (pen) => {
        for (let at = starts[agent]; at < starts[agent + 1]; at++) {
          if ((results[at] & 3) !== Sight.SEEN) continue;
          pen.moveTo(this.left(agent), this.top(agent));
          pen.lineTo(this.left(targets[at]), this.top(targets[at]));
        }
      });
    }
  }

  drawCover() {
    const { view, moment } = this;
    const size = clamp(0.35 * view.scale, 2, 7);
    moment.coverStates.forEach((states, point) => {
      const [x, y, z] = moment.coverPoints.subarray(3 * point, 3 * point + 3);
      if (!this.inView(x, z) || !this.plan.shows(x, y, z)) return;
      const [left, top] = [view.left(x), view.top(z)];
      this.paint({ fill: COVER_COLORS[(states >> (2 * this.layers.coverFaction)) & 3] }, (pen) => {
        for (const [right, down] of [[0, -1], [1, 0], [0, 1], [-1, 0]]) pen.lineTo(left + right * size, top + down * size);
      });
    });
  }

  drawAgents(agents, color, alpha) {
    const { pen } = this;
    Object.assign(pen, { fillStyle: color, globalAlpha: alpha });
    for (const agent of agents) {
      const [left, top, radius] = [this.left(agent), this.top(agent), this.radius(agent)];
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
    const { view, moment } = this;
    this.paint({ stroke: COLORS.text, width: 1.5 }, (pen) => {
      for (let at = 0; at < moment.viewers.length; at += 3) {
        pen.rect(view.left(moment.viewers[at]) - 5, view.top(moment.viewers[at + 2]) - 5, 10, 10);
      }
    });
  }

  ring(agent, color) {
    this.paint({ stroke: color, width: 2 }, (pen) => pen.arc(this.left(agent), this.top(agent), this.radius(agent) + 4, 0, TURN));
  }

  /** A hidden target's line is solid as far as its blocker, and dashed from there on. */
  drawSelection(agent) {
    this.paint({ fill: COLORS.accent, alpha: 0.08 }, () => this.traceCone(agent, Infinity));
    this.paint({ stroke: COLORS.accent, alpha: 0.6 }, () => this.traceCone(agent, Infinity));
    for (const sighting of this.moment.sightings(agent)) {
      const { target, state, detail } = sighting;
      const along = (share) => ["left", "top"].map((axis) => this[axis](agent) * (1 - share) + this[axis](target) * share);
      const line = (from, to) => (pen) => [from, to].forEach((share) => pen.lineTo(...along(share)));
      const [stroke, solid] = [sightingColor(sighting), state === Sight.SEEN ? 1 : detail];
      this.paint({ stroke, width: 1.6 }, line(0, solid));
      this.paint({ stroke, alpha: 0.7, dash: [3, 4] }, line(solid, 1));
      if (solid > 0 && solid < 1) this.paint({ fill: stroke }, (pen) => pen.arc(...along(solid), 2.5, 0, TURN));
      this.ring(target, stroke);
    }
    this.ring(agent, COLORS.accent);
  }

  drawScale() {
    const { pen, view } = this;
    const power = 10 ** Math.floor(Math.log10(120 / view.scale));
    const length = power * [5, 2, 1].find((factor) => factor * power * view.scale <= 120.01);
    const [right, bottom] = [view.width - 16, view.height - 14];
    pen.fillStyle = COLORS.text;
    pen.fillRect(right - length * view.scale, bottom, length * view.scale, 2);
    pen.textAlign = "right";
    pen.fillText(`${count(length)} m`, right, bottom - 9);
  }

  /** The agent under a pointer, or -1. One on the floor that shows comes first. */
  agentAt(left, top) {
    const gap = (agent) => Math.hypot(this.left(agent) - left, this.top(agent) - top) - this.radius(agent);
    const nearest = (agents) => agents.filter((agent) => gap(agent) < 8).sort((a, b) => gap(a) - gap(b))[0];
    return nearest(this.shown) ?? nearest(this.elsewhere) ?? -1;
  }
}
