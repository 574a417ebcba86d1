// Draws the whole page from the player's state, so that no part of it is left over from another frame.

class Display {
  draw() {
    const { frame, moment, agent } = player;
    this.wording = new Wording(frame, moment);
    this.reasons = world.reasonsOf(agent, frame);
    this.timeline = timing.timelineAt(frame);
    this.drawControls();
    this.drawMap();
    this.drawStatus();
    this.drawPanel();
    this.drawTimes();
    this.drawTooltip();
  }

  drawControls() {
    const { options, floor } = player;
    for (const layer of LAYERS) byId(layer).checked = options[layer];
    byId("colour").value = options.colour;
    byId("cover-for").value = options.coverFor.join();
    byId("follow").checked = player.follows;
    byId("play").textContent = player.isPlaying ? "Pause" : "Play";
    byId("scrub").value = player.frame;
    const isOnOffer = !Number.isFinite(floor) || floors.heights.includes(floor);
    Object.assign(byId("any-floor"), { hidden: isOnOffer }, isOnOffer ? { value: "", text: "" } : { value: floor, text: `At ${metres(floor)}` });
    byId("floor").value = floor;
    byId("height").value = { [GROUND]: byId("height").min, [ROOFS]: byId("height").max }[floor] ?? floor;
    for (const [box, text] of Object.entries(player.choice)) {
      if (byId(box).value.trim() !== text) byId(box).value = text;
      byId(box).ariaInvalid = choiceProblem(text, player.moment) !== undefined;
    }
    for (const tab of byId("tabs").children) {
      tab.ariaPressed = tab.value === player.tab;
      byId(`${tab.value}-tab`).hidden = tab.value !== player.tab;
    }
  }

  drawMap() {
    const { pen, width, height } = freshCanvas(byId("map"));
    const { view, moment, floor, agent, plan } = player;
    const triangles = geometry.levelAt(moment);
    const isResized = width !== view.width || height !== view.height;
    Object.assign(view, { width, height });
    if (isResized || plan?.floor !== floor || plan.triangles !== triangles) player.plan = new Plan(view, triangles, floor);
    this.map = new MapPainter(pen, view, player.plan, moment, player.options);
    this.map.draw(moment.has(agent) ? new Overlay(this.map, agent, player.other, this.reasons) : undefined);
  }

  drawStatus() {
    const { moment, options } = player;
    const { map } = this;
    const { groupOf, name, color } = COLOURINGS[options.colour];
    const groups = [...groupBy(moment.agents, (agent) => groupOf(moment, agent))];
    groups.sort(([a], [b]) => (a > b) - (a < b));
    const entry = (color, sign, text) => element("li", {}, element("span", { style: `color: ${color}` }, sign), ` ${text}`);
    fill("legend", [
      groups.map(([group, agents]) => entry(color(group), "●", `${name(group)}: ${count(agents.length)}`)),
      options.cover && moment.tables.cover.length > 0 && [entry(COLORS.seen, "◆", "valid cover"), entry(COLORS.hidden, "◆", "exposed"), entry(COLORS.text, "◇", "claimed")],
      moment.tables.obstacles.length > 0 && entry(COLORS.obstacle, "▬", "obstacle"),
      moment.tables.viewers.length > 0 && entry(COLORS.text, "□", "LOD viewer"),
    ]);
    fill("hint", [
      this.wording.isStale && stale("The map is as of ", frameLink(moment.frame), ". "),
      `In view: ${count(map.shown.length)} on this floor`,
      map.elsewhere.length > 0 && `, and ${count(map.elsewhere.length)} drawn faint on others`,
      ".",
      !map.isDetailed && (options.cones || options.lines) && " Zoom in for cones and sight lines.",
    ]);
  }

  drawPanel() {
    const { timeline } = this;
    const title = () => element("p", {}, element("b", {}, timelineTitle(timeline, player.frame)));
    if (player.tab === "jobs") fill("jobs-tab", title(), timeline && jobTable(timeline, player.sort, player.job));
    if (player.tab === "counters") fill("counters-tab", title(), timeline && counterList(timeline));
    if (player.tab !== "agent") return;
    const problems = Object.values(player.choice).map((text) => choiceProblem(text, player.moment)).filter(Boolean);
    fill("inspector", [
      problems.map((problem) => element("p", { className: "bad", role: "alert" }, problem)),
      new Inspector(this.wording, player.agent, this.reasons).describe(player.other),
    ]);
  }

  drawTimes() {
    const { frame, moment } = player;
    const clock = [`Frame ${frame}`, !this.wording.isStale && ` at ${moment.seconds.toFixed(2)} s`];
    fill("clock", frame < 0 ? "Before the first frame" : clock);
    if (this.plot?.width !== byId("plot").clientWidth) this.plot = new Plot(byId("plot"));
    this.plot.draw(frame);
    fill("timeline-title", timelineTitle(this.timeline, frame));
    this.chart = this.timeline && new Chart(byId("timeline"), this.timeline, player.span, player.job);
    this.chart?.draw();
  }

  mapTextAt(...at) {
    const { map } = this;
    const under = { agent: map.agentAt(...at), cover: map.coverAt(...at), obstacle: map.obstacleAt(...at) };
    return this.wording.tooltip(under, player.agent, this.reasons, player.options.coverFor[0]);
  }

  /** `hover` is where the pointer rests in the window, with a function for the text of what is under it now. */
  drawTooltip() {
    const tooltip = byId("tooltip");
    tooltip.textContent = this.hover?.text() ?? "";
    tooltip.hidden = !tooltip.textContent;
    if (tooltip.hidden) return;
    tooltip.style.left = "0";
    tooltip.style.left = `${Math.min(this.hover.x + 14, innerWidth - tooltip.offsetWidth - 4)}px`;
    tooltip.style.top = `${Math.max(4, this.hover.y - tooltip.offsetHeight - 10)}px`;
  }
}
