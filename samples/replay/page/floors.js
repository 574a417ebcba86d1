// Where the agents are to be found: the floors to offer, and the view to start from.

const MAX_FLOORS = 24;
/** Metres of level that the first view shows round the agents. */
const HOME_MARGIN = 20;

class Floors {
  constructor(world, geometry) {
    const moments = [replay.first, (replay.first + replay.last) / 2, replay.last].map((frame) => world.momentAt(frame));
    const feetOf = (isCounted) => moments.flatMap((moment) => moment.agents.filter((agent) => isCounted(moment, agent)).map((agent) => moment.position(agent)));
    const landed = feetOf((moment, agent) => moment.motion(agent)?.isGrounded !== false);
    this.feet = landed.length ? landed : feetOf(() => true);
    this.triangles = geometry.levelAt(moments[0]);
    const corners = pointsOf(this.triangles);
    this.agentHeights = extent(this.feet, 1);
    this.allHeights = extent([...corners, ...this.feet], 1);
    this.homeBox = this.findHomeBox(corners);
    this.heights = this.findHeights();
  }

  /** The heights at which most agents stand, the busiest first. No two floors overlap. */
  findHeights() {
    const crowds = [...groupBy(this.feet, ([, y]) => Math.round(y * 10) / 10)].sort((a, b) => b[1].length - a[1].length);
    const heights = [];
    for (const [height] of crowds) {
      if (heights.length < MAX_FLOORS && heights.every((other) => Math.abs(other - height) > 2 * HALF_STOREY)) heights.push(height);
    }
    return heights;
  }

  /** The x and z bounds of the agents, with a margin where the level goes on. */
  findHomeBox(corners) {
    const box = (points) => [0, 1].flatMap((end) => [extent(points, 0)[end], extent(points, 2)[end]]);
    if (!this.feet.length || !corners.length) return box(this.feet.length ? this.feet : corners);
    const level = box(corners);
    return box(this.feet).map((edge, i) => (i < 2 ? clamp(level[i], edge - HOME_MARGIN, edge) : clamp(level[i], edge, edge + HOME_MARGIN)));
  }

  /** The floor that holds the most agents. The ground wins a near tie. */
  get busiest() {
    const view = View.fitting(this.homeBox, 400, 400);
    const crowds = [GROUND, ROOFS, ...this.heights.slice(0, 1)].map((floor) => {
      const plan = new Plan(view, this.triangles, floor);
      return { floor, agents: this.feet.filter((feet) => plan.holds(feet)).length * (floor === GROUND ? 1.1 : 1) };
    });
    return greatest(crowds, ({ agents }) => agents).floor;
  }

  /** A floor that holds `feet`: `present` if it does, or else one of those on offer if any does. */
  holding(feet, triangles, present) {
    const spot = new View(feet[0], feet[2], 100, 1, 1);
    const holds = (floor) => new Plan(spot, triangles, floor).holds(feet);
    return [present, ...this.heights].find(holds) ?? Math.round(feet[1] * 10) / 10;
  }
}
