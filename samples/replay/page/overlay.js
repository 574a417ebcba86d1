// Draws what the selected agent sees, where it is going, and what is in its way.

const sightingColor = ({ share }) => (share > 0 ? COLORS.seen : share === 0 ? COLORS.hidden : COLORS.pending);

class Overlay {
  /** `reasons` are the agent's. They and `other` may be undefined. */
  constructor(map, agent, other, reasons) {
    Object.assign(this, { map, agent, other, pen: map.pen, moment: map.moment });
    this.answers = reasons?.frame === map.moment.frame ? reasons.answers : new Map();
  }

  /** It goes under the agents, and the rest over them. */
  drawCone() {
    const { map, pen, moment, agent } = this;
    const sight = moment.sight(agent);
    if (sight && sight.degrees < 360) paint(pen, { fill: COLORS.accent, alpha: 0.06 }, () => map.traceCone(pen, agent));
    if (sight) paint(pen, { stroke: COLORS.accent, alpha: 0.6 }, () => map.traceCone(pen, agent));
  }

  draw() {
    const { moment, agent, other } = this;
    this.drawRoute();
    const sightings = moment.sightings(agent);
    for (const sighting of sightings) this.drawLine(sighting.target, sightingColor(sighting), sighting.share > 0);
    if (!sightings.some(({ target }) => target === other)) this.drawLine(other, COLORS.text, false);
    this.drawBlockers();
    if (moment.has(other)) this.ring(other, COLORS.text, 8);
    this.ring(agent, COLORS.accent);
  }

  ring(agent, stroke, gap = 4) {
    const { map, pen } = this;
    paint(pen, { stroke, width: 2 }, () => pen.arc(...map.pixel(agent), map.radius(agent) + gap, 0, TURN));
  }

  /** The line to an unseen target is dashed, but for the part up to a blocker that was found in this frame. */
  drawLine(target, stroke, isSeen) {
    const { map, pen, moment, agent } = this;
    if (!moment.has(target) || target === agent) return;
    const [from, to] = [agent, target].map((end) => map.pixel(end));
    const along = (share) => from.map((start, axis) => start + (to[axis] - start) * share);
    const line = (...shares) => () => shares.forEach((share) => pen.lineTo(...along(share)));
    const answer = this.answers.get(target);
    const blocker = answer?.is_blocked ? Math.min(1, answer.value / moment.distance(agent, target)) : 0;
    const solid = isSeen ? 1 : blocker;
    paint(pen, { stroke, width: 1.6 }, line(0, solid));
    paint(pen, { stroke, alpha: 0.7, dash: [3, 4] }, line(solid, 1));
    if (answer?.is_blocked) paint(pen, { fill: COLORS.hidden }, () => pen.arc(...along(blocker), 3, 0, TURN));
    this.ring(target, stroke);
  }

  drawRoute() {
    const { map, pen, moment, agent } = this;
    const route = moment.route(agent);
    if (!route) return;
    const corners = route.waypoints.map((waypoint) => map.view.pixel(waypoint));
    paint(pen, { stroke: COLORS.route, width: 1.6, dash: [8, 4] }, () => [map.pixel(agent), ...corners].forEach((at) => pen.lineTo(...at)));
    for (const corner of corners) paint(pen, { fill: COLORS.route }, () => pen.arc(...corner, 2.5, 0, TURN));
    paint(pen, { stroke: COLORS.route, width: 2 }, () => pen.arc(...map.view.pixel(route.goal), 7, 0, TURN));
  }

  drawBlockers() {
    const { map, moment, agent } = this;
    const { body, obstacle } = moment.motion(agent) ?? {};
    if (moment.has(body)) this.ring(body, COLORS.hidden, 3);
    for (const outline of map.obstacles) if (outline.number === obstacle) map.drawObstacle(outline, COLORS.hidden);
  }
}
