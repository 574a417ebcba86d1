// The page's state, and the drawing of it.

/** Milliseconds for which the view must rest before the level is drawn afresh. */
const PLAN_DELAY = 120;

class Player {
  constructor() {
    this.frame = 0;
    this.selected = -1;
    this.playing = false;
    this.cut = GROUND;
    this.fit();
  }

  fit() {
    this.view = View.fitting(homeBox(), Math.max(1, byId("map").clientWidth), Math.max(1, byId("map").clientHeight));
    this.plan = null;
  }

  seek(frame) {
    this.frame = clamp(frame, 0, Math.max(0, run.frames - 1));
    this.refresh();
  }

  select(agent) {
    this.selected = agent;
    if (document.activeElement !== byId("agent")) byId("agent").value = agentNumbers[agent] ?? "";
    const moment = new Moment(this.frame);
    if (moment.has(agent) && moment.factions[agent] < byId("cover-faction").length) {
      byId("cover-faction").value = moment.factions[agent];
    }
    this.refresh();
  }

  centreOn(agent) {
    const moment = new Moment(this.frame);
    if (!moment.has(agent)) return;
    [this.view.x, , this.view.z] = moment.position(agent);
    this.viewMoved();
  }

  setCut(cut) {
    [this.cut, this.plan] = [cut, null];
    const floors = byId("floor");
    floors.value = cut;
    if (floors.selectedIndex < 0) {
      Object.assign(byId("custom-cut"), { value: cut, textContent: `Cut at ${metres(cut)}`, hidden: false, selected: true });
    }
    byId("cut").value = cut === GROUND ? byId("cut").min : Math.min(cut, byId("cut").max);
    this.refresh();
  }

  /** Keeps the point under `left` and `top` where it is. */
  zoom(factor, left, top) {
    const { view } = this;
    const [x, z] = [view.worldX(left), view.worldZ(top)];
    view.scale = clamp(view.scale * factor, 0.01, 400);
    view.x += x - view.worldX(left);
    view.z += z - view.worldZ(top);
    this.viewMoved();
  }

  viewMoved() {
    clearTimeout(this.planTimer);
    this.planTimer = setTimeout(() => {
      this.plan = null;
      this.refresh();
    }, PLAN_DELAY);
    this.refresh();
  }

  play(playing) {
    if (playing && this.frame >= run.frames - 1) this.frame = 0;
    [this.playing, this.lastTick] = [playing, performance.now()];
    byId("play").textContent = playing ? "Pause" : "Play";
    if (!playing) this.frame = Math.floor(this.frame);
    this.refresh();
  }

  /** Draws once before the browser next paints, however often it is called. */
  refresh() {
    this.request ||= requestAnimationFrame(() => {
      this.request = 0;
      this.tick(performance.now());
    });
  }

  tick(now) {
    if (this.playing) {
      const seconds = Math.min(0.25, (now - this.lastTick) / 1000);
      this.lastTick = now;
      this.seek(this.frame + (seconds * byId("speed").value) / (replay.dt || 1 / 60));
      if (this.frame >= run.frames - 1) this.play(false);
    }
    this.draw();
  }

  draw() {
    const frame = Math.floor(this.frame);
    this.moment = new Moment(this.frame);
    this.drawMap();
    this.drawLegend();
    byId("inspector").replaceChildren(...describeAgent(this.moment, this.selected, (agent) => this.select(agent)));
    byId("scrub").value = frame;
    byId("clock").textContent = run.frames ? `Frame ${frame} at ${(frame * replay.dt).toFixed(2)} s` : "No frames ran";
    if (run.frames) this.drawCharts(frame);
  }

  drawMap() {
    const { pen, width, height } = freshCanvas(byId("map"));
    const { view, moment } = this;
    Object.assign(view, { width, height });
    if (byId("follow").checked && moment.has(this.selected)) {
      [view.x, , view.z] = moment.position(this.selected);
      if (this.plan && Math.hypot(view.x - this.plan.view.x, view.z - this.plan.view.z) * view.scale > 24) this.plan = null;
    }
    this.plan ??= new Plan(view, this.cut);
    const [cones, lines, cover] = ["cones", "lines", "cover"].map((id) => byId(id).checked);
    const layers = { cones, lines, cover, colour: byId("colour").value, coverFaction: Number(byId("cover-faction").value) };
    this.map = new MapPainter(pen, view, this.plan, moment, layers, this.selected);
    this.map.draw();
    const hints = [
      this.map.elsewhere.length > 0 && `${count(this.map.elsewhere.length)} on other floors are drawn faint.`,
      !this.map.isDetailed && (cones || lines) && "Zoom in for cones and sight lines.",
    ];
    byId("hint").textContent = hints.filter(Boolean).join(" ");
  }

  drawLegend() {
    const { moment } = this;
    const [values, name, color] =
      byId("colour").value === "tier" ? [moment.tiers, (tier) => `tier ${tier}`, tierColor] : [moment.factions, factionName, factionColor];
    const counts = [];
    values.forEach((value, agent) => moment.has(agent) && (counts[value] = (counts[value] ?? 0) + 1));
    const entry = (color, text) => element("li", {}, swatch(color), text);
    const entries = counts.flatMap((agents, value) => entry(color(value), `${name(value)}: ${count(agents)}`));
    if (moment.coverStates.length && byId("cover").checked) {
      entries.push(entry(COLORS.seen, "◆ safe cover"), entry(COLORS.hidden, "◆ exposed cover"));
    }
    if (moment.obstacleCorners.length) entries.push(entry(COLORS.obstacle, "moving obstacle"));
    if (moment.viewers.length) entries.push(element("li", { className: "minor" }, "□ LOD viewer"));
    byId("legend").replaceChildren(...entries);
  }

  drawCharts(frame) {
    drawPlot(byId("plot"), frame);
    this.chart = new TimelineChart(byId("timeline"), timelineAt(frame));
    this.chart.draw();
    const { critical_path, counters } = this.chart.timeline;
    const path = critical_path.map((job) => times.jobs[job]?.name).join(" › ");
    byId("timeline-title").textContent = this.chart.title();
    Object.assign(byId("critical-path"), { textContent: path, title: path });
    fillPairs(byId("counters"), counters.map(([name, value]) => [times.counter_names[name], count(value ?? NaN)]));
  }
}
