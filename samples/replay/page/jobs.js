// The side panel's table of a frame's jobs, and its counters.

const signedMicros = (value) => (Math.abs(value) < 0.0005 ? "" : (value < 0 ? "−" : "+") + micros(Math.abs(value)));
const JOB_COLUMNS = {
  name: { title: "Job", about: "Its zones are under it", value: (row) => row.name },
  time: { title: "Time", about: "On all workers together. It is yellow on the critical path", value: (row) => row.time, text: micros },
  over: { title: "Over", about: "Against its median in the frames whose jobs were kept", value: (row) => row.time - timing.usualTime(row.key), text: signedMicros },
  items: { title: "Items", about: "What it worked on", value: (row) => row.items, text: (items) => (items ? count(items) : "") },
  each: { title: "Each", about: "Time an item", value: (row) => (row.items ? row.time / row.items : 0), text: (time) => (time ? micros(time) : "") },
};

/** Says which frame a timeline is of, and how long the frame that shows took. */
function timelineTitle(timeline, frame) {
  if (!timeline) return "No jobs were timed";
  if (timeline.frame === frame) return `Jobs of frame ${frame}: ${micros(timeline.micros)}`;
  const time = timing.microsOf(frame) === undefined ? "" : ` (${micros(timing.microsOf(frame))})`;
  return stale("Jobs of ", frameLink(timeline.frame), `: ${micros(timeline.micros)}. Those of ${frame}${time} were not kept`);
}

/** `sort` is a column and whether it is reversed. Names start from A, and numbers from the greatest. */
function jobTable(timeline, sort, chosen) {
  const { value } = JOB_COLUMNS[sort.column];
  const order = (a, b) => (sort.column === "name" ? value(a).localeCompare(value(b)) : value(b) - value(a)) * (sort.isReversed ? -1 : 1);
  const isAscending = (sort.column === "name") !== sort.isReversed;
  const header = Object.entries(JOB_COLUMNS).map(([column, { title, about }]) => {
    const isSorted = column === sort.column;
    const ariaSort = isSorted ? (isAscending ? "ascending" : "descending") : null;
    return element("th", { title: about, ariaSort }, link("sort", column, title, isSorted && (isAscending ? " ▴" : " ▾")));
  });
  const line = (row, className, title, ...name) => {
    const figures = Object.values(JOB_COLUMNS).slice(1).map(({ value, text }) => element("td", {}, text(value(row))));
    return element("tr", { className }, element("td", { title }, name), figures);
  };
  const lines = timeline.totals.sort(order).map((row) => {
    const classes = [row.isIdle ? "idle" : "job", row.isCritical && "on-path", row.key === chosen && "chosen"].filter(Boolean);
    const name = link("job", row.key, swatch(row.color ?? COLORS.line), row.name);
    const zoneLine = (zone) => line(zone, "zone", `${zone.name}: ${plural(zone.calls, "call")}, ${zone.source}`, zone.name, zone.depth > 0 && " (nested)");
    return [line(row, classes.join(" "), `${row.name}: ${plural(row.calls, row.isIdle ? "gap" : "chunk")}`, name), row.zones.sort(order).map(zoneLine)];
  });
  return [
    element("table", { id: "jobs" }, element("thead", {}, element("tr", {}, header)), element("tbody", {}, lines)),
    timeline.zoneTotals.length > 0 && !timeline.zones.length && minor("This frame's zones were kept as totals alone."),
    timeline.droppedZones > 0 && minor(`The profiler had no room for ${plural(timeline.droppedZones, "zone")}, which the totals lack.`),
    minor(`Critical path: ${timeline.criticalPath.map((job) => jobAt(job).name).join(" › ")}`),
  ];
}

const counterList = (timeline) => details("counters", timeline.counters.map(([name, value]) => [name, count(value)]));
