// The page's state, and what changes it.

/** Milliseconds for which the view must rest before the level is drawn afresh. */
const PLAN_DELAY = 120;
/** Pixels a metre. Centring on an agent zooms in to this, at least. */
const CLOSE_SCALE = 8;

const parseAgent = (text) => (/^\d+$/.test(text) ? Number(text) : undefined);

class Player {
  constructor() {
    const first = world.momentAt(replay.first);
    const last = world.momentAt(replay.last);
    this.secondsPerFrame = (last.seconds - first.seconds) / (last.frame - first.frame) || 1 / 60;
    this.homeFloor = floors.busiest;
    this.homeCover = [last.coverFactions[0] ?? 0, 0];
    this.reset();
  }

  reset() {
    this.isPlaying = false;
    /** It has a fraction while playing. */
    this.playhead = replay.first;
    /** What the two boxes hold, which may name nobody. */
    this.choice = { agent: "", other: "" };
    this.follows = false;
    this.floor = this.homeFloor;
    this.options = { colour: "faction", cones: true, lines: true, cover: true, coverFor: this.homeCover };
    this.tab = "agent";
    this.sort = { column: "time", isReversed: false };
    /** The part of the timeline that shows, and the row that is picked out. */
    this.span = undefined;
    this.job = undefined;
    this.fit();
  }

  get frame() { return Math.floor(this.playhead); }
  get moment() { return world.momentAt(this.frame); }
  get agent() { return parseAgent(this.choice.agent); }
  get other() { return parseAgent(this.choice.other); }

  /** Sets some of the state. */
  set(changes) {
    Object.assign(this, changes);
    this.refresh();
  }

  fit() {
    const { clientWidth, clientHeight } = byId("map");
    this.set({ view: View.fitting(floors.homeBox, Math.max(1, clientWidth), Math.max(1, clientHeight)), plan: undefined, follows: false });
  }

  /** Pauses there. */
  seek(frame) {
    this.set({ playhead: clamp(Math.floor(frame), replay.first, replay.last), isPlaying: false });
  }

  seekSlowest() {
    if (timing.slowest) this.seek(timing.slowest.frame);
    this.set({ tab: "jobs", span: undefined });
  }

  play(isPlaying) {
    if (isPlaying && this.frame >= replay.last) this.playhead = replay.first;
    this.set({ isPlaying, lastTick: performance.now() });
  }

  /** `box` is `agent` or `other`. The first is brought into view, on its floor. */
  choose(box, text) {
    this.choice[box] = String(text ?? "").trim();
    this.set({ tab: "agent" });
    const { moment, agent } = this;
    if (box !== "agent" || !moment.has(agent)) return;
    if (moment.coverFactions.includes(moment.faction(agent))) this.options.coverFor = [moment.faction(agent), this.options.coverFor[1]];
    if (!this.view.includes(moment.position(agent), 0)) this.centre();
    this.goToFloor();
  }

  centre() {
    const { moment, agent, view } = this;
    if (!moment.has(agent)) return;
    [view.x, , view.z] = moment.position(agent);
    view.scale = Math.max(view.scale, CLOSE_SCALE);
    this.goToFloor();
    this.viewMoved();
  }

  goToFloor() {
    const { moment, agent } = this;
    this.floor = floors.holding(moment.position(agent), geometry.levelAt(moment), this.floor);
  }

  /** Keeps the point under `left` and `top` where it is. */
  zoom(factor, left = this.view.width / 2, top = this.view.height / 2) {
    const { view } = this;
    const x = view.worldX(left);
    const z = view.worldZ(top);
    view.scale = clamp(view.scale * factor, ...SCALES);
    view.x += x - view.worldX(left);
    view.z += z - view.worldZ(top);
    this.viewMoved();
  }

  pan(right, down) {
    this.view.x -= right / this.view.scale;
    this.view.z -= down / this.view.scale;
    this.follows = false;
    this.viewMoved();
  }

  viewMoved() {
    clearTimeout(this.planTimer);
    this.planTimer = setTimeout(() => this.set({ plan: undefined }), PLAN_DELAY);
    this.refresh();
  }

  /** Picks out a row of the table and zooms to it, or undoes that. */
  chooseJob(key) {
    const bars = timing.timelineAt(this.frame).totals.find((row) => row.key === key)?.bars;
    if (!bars || key === this.job) return this.set({ job: undefined, span: undefined });
    const { start } = greatest(bars, (bar) => -bar.start);
    const { end } = greatest(bars, (bar) => bar.end);
    const margin = (end - start) / 10;
    this.set({ job: key, span: [start - margin, end + margin] });
  }

  sortBy(column) {
    this.set({ sort: { column, isReversed: column === this.sort.column && !this.sort.isReversed } });
  }

  /** Draws once before the browser next paints, however often it is called. */
  refresh() {
    this.request ||= requestAnimationFrame(() => {
      this.request = 0;
      if (this.isPlaying) this.advance(performance.now());
      if (this.follows) this.keepInCentre();
      display.draw();
      noteAddress();
    });
  }

  advance(now) {
    const seconds = Math.min(0.25, (now - this.lastTick) / 1000) * byId("speed").value;
    const playhead = Math.min(this.playhead + seconds / this.secondsPerFrame, replay.last);
    this.set({ playhead, lastTick: now, isPlaying: playhead < replay.last });
  }

  /** The plan is drawn afresh only when its edge would show. */
  keepInCentre() {
    const { moment, agent, view, plan } = this;
    if (!moment.has(agent)) return;
    [view.x, , view.z] = moment.position(agent);
    this.goToFloor();
    const drift = plan ? Math.hypot(view.x - plan.view.x, view.z - plan.view.z) * view.scale : 0;
    if (drift > (this.isPlaying ? 24 : 0)) this.plan = undefined;
  }
}
