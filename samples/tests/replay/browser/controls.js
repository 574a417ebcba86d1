// Works every control, in ../yard.toml.

import assert from "node:assert/strict";
import { assertNear, numbersIn } from "./user.js";

const THIEF = "#ff9a4d";
const GUARD = "#4fb3ff";

export default async function controls(user, truth) {
  for (const check of [names, layout, layers, choosing, floors, keys, playing, jobs, timeline, sharing]) {
    await user.open({});
    await check(user, truth);
  }
}

async function names(user, { thieves }) {
  await user.open({ agent: 0, other: 1 });
  await user.expect("#legend", "guards: 1", `${thieves}: 8`);
  await user.expect("#inspector", `Sees 120° by 40° to 30 m, and looks for ${thieves}.`);
  assert.equal(await user.page.$("img"), null);
  assert.equal(await user.page.title(), "yard.toml: throng replay");
}

/** Nothing lies over the map, and nothing is outside the window. */
async function layout(user) {
  const map = await user.box("#map");
  for (const selector of ["#notes", "#layers", "#status", "aside", "footer"]) {
    const { left, right, top, bottom } = await user.box(selector);
    assert(bottom <= map.top + 0.5 || top >= map.bottom - 0.5 || left >= map.right - 0.5, `${selector} covers the map`);
    assert(top >= 0 && bottom <= 720.5 && right <= 1280.5, `${selector} is out of view`);
  }
}

async function layers(user) {
  for (const [layer, x, z] of [["lines", 2, 1.5], ["cones", 15, 2]]) {
    await user.open({ frame: 60, x, z, metres: 60, floor: 0 });
    const before = await user.middleOfMap(5);
    await user.click(`#${layer}`);
    assert.notDeepEqual(await user.middleOfMap(5), before, layer);
  }
  await user.visit([45, 0, 0], { frame: 60 });
  await user.page.select("#colour", "tier");
  await user.settle();
  assert.deepEqual(await user.middleOfMap(), ["#ffa552"]);
}

async function choosing(user) {
  await user.visit([0, 0, 0], { frame: 60 });
  await user.click(await user.spot("#map"));
  assert.equal(await user.value("#agent"), "0");
  await user.click("#other");
  await user.press("2");
  await user.expect("#pair", "hidden", "the level is in the way 5.39 m from the eye");
  await user.press("0");
  await user.expect("#inspector .bad", "There is no agent 20 in this page, which has 9, from 0 to 8.");
  await user.press("x");
  await user.expect("#inspector .bad", "“20x” is not an agent's number");
  await user.click("#tracked button");
  assert.equal(await user.value("#other"), "1");
  await user.click("#inspector h3 button");
  assert.equal(await user.value("#agent"), "1");

  await user.visit([45, 0, 0], { frame: 60, agent: 0 });
  await user.expect("#tooltip", "Agent 4", "To agent 0: not tracked", "After frame 60: out of range: 45.00 m away");
  await user.page.keyboard.down("Shift");
  await user.click(await user.spot("#map"));
  await user.page.keyboard.up("Shift");
  assert.deepEqual([await user.value("#agent"), await user.value("#other")], ["0", "4"]);
}

async function floors(user) {
  const isSolid = async ([x, , z], floor) => {
    await user.visit([x, floor, z]);
    return (await user.middleOfMap())[0] === THIEF;
  };
  const [upstairs, downstairs, outside] = [[-12, 4, 10], [-10, 0, 12], [-6, 0, 0]];
  for (const feet of [upstairs, downstairs, outside]) {
    assert.deepEqual([await isSolid(feet, 0), await isSolid(feet, 4)], [feet[1] === 0, feet[1] === 4], `${feet}`);
  }
  await user.open({ floor: 0 });
  await user.press("a", "5");
  assert.equal(await user.value("#floor"), "4");
  assert((await user.middleOfMap(5)).includes(THIEF));

  await user.open({ agent: 8 });
  await user.press("g");
  assert.equal(await user.value("#floor"), "4");
  await user.click(await user.spot("#plot", 0.98));
  assertNear([Number(await user.value("#floor"))], [0], 0.1, "the floor of one who has walked down");
  assert((await user.middleOfMap(5)).includes(THIEF));
  await user.press("ArrowUp");
  assert(Number(await user.value("#floor")) > 1, "the key leaves the floor of one who is followed");
}

async function keys(user) {
  for (const control of ["#cones", "#fit", "#agent", "#height", "#follow", "#tabs [value=keys]", "#whole-frame"]) {
    await user.open({ frame: 10 });
    await user.click(control);
    await user.press("ArrowRight");
    await user.expect("#clock", "Frame 11 ");
  }
  await user.page.focus("#speed");
  await user.press("ArrowRight");
  await user.expect("#clock", "Frame 12 ");
  assert.equal(await user.value("#speed"), "1");
  await user.click("#cones");
  await user.press(" ");
  await user.expect("#play", "Pause");
  assert.equal(await user.page.$eval("#cones", (box) => box.checked), false);

  await user.open({ agent: 0, x: 30, z: 0 });
  await user.press("c");
  assert((await user.middleOfMap(5)).includes(GUARD));
  await user.press("Escape");
  assert.equal(await user.value("#agent"), "");
}

/** The pointer rests on the walker's start while it walks off. */
async function playing(user) {
  await user.visit([-15, 0, -15], { frame: 0, agent: 7 });
  await user.expect("#tooltip", "Agent 7");
  await user.press(" ");
  await user.page.waitForFunction(() => document.getElementById("scrub").valueAsNumber > 40);
  const [clock, summary, tooltip] = await user.page.evaluate(() => ["clock", "summary", "tooltip"].map((id) => document.getElementById(id).textContent));
  assert.equal(tooltip, "");
  assertNear([numbersIn(summary).at(-3)], [-15 + 1.5 * numbersIn(clock)[1]], 0.15, "a walk at 1.5 m/s");
}

const parseMicros = (text) => Number.parseFloat(text) * { ns: 1e-3, µs: 1, ms: 1e3 }[text.slice(-2)];

/** The table is compared with the Chrome trace of the same run. */
async function jobs(user, { trace }) {
  const frames = trace.filter(({ name }) => name === "frame");
  const { ts, dur } = frames.reduce((a, b) => (b.dur > a.dur ? b : a));
  await user.press("s");
  await user.expect("#timeline-title", `Jobs of frame ${frames.findIndex((frame) => frame.ts === ts)}:`);
  const rows = await user.rows("#jobs tr.job");
  assert(rows.length > 20);
  const slices = trace.filter((slice) => slice.ph === "X" && slice.ts >= ts && slice.ts <= ts + dur);
  for (const [job, time] of rows) {
    const total = slices.filter(({ name }) => name === job).reduce((total, { dur }) => total + dur, 0);
    assertNear([parseMicros(time)], [total], 0.05 * total + 0.1, job);
  }
  const times = rows.map(([, time]) => parseMicros(time));
  assert.deepEqual(times, times.toSorted((a, b) => b - a));
  await user.click("#jobs th button[value=name]");
  const names = (await user.rows("#jobs tr.job")).map(([job]) => job);
  assert.deepEqual(names, rows.map(([job]) => job).sort((a, b) => a.localeCompare(b)));

  const search = trace.find(({ name }) => name === "sight.search");
  await user.open({ frame: frames.findLastIndex(({ ts }) => ts <= search.ts), tab: "jobs" });
  const [, time, , items] = (await user.rows("#jobs tr.zone")).find(([zone]) => zone === search.name);
  assertNear([parseMicros(time)], [search.dur], 0.05 * search.dur + 0.1, "the zone's time");
  assert.equal(Number(items), search.args.items);
  assert((await user.rows("#jobs tr.idle")).some(([gap]) => gap.startsWith("idle: ")));
  await user.click("#tabs [value=counters]");
  assert.equal((await user.list("#counters")).agents, "9");
}

async function timeline(user) {
  await user.open({ frame: 60, tab: "jobs" });
  await user.click("#jobs button[value='movement.commit']");
  const span = async () => numbersIn((await user.address("micros=")).split("micros=")[1]);
  const [start, end] = await span();
  const tooltips = [];
  for (const down of [0.03, 0.5]) {
    await user.point(await user.spot("#timeline", 0.55, down));
    tooltips.push(await user.text("#tooltip"));
  }
  // With two lanes, the job is on one, and the other may be idle.
  assert(tooltips.some((text) => /^Frame 60, (movement\.commit|idle: waiting for movement\.commit)/.test(text)), `${tooltips}`);
  await user.page.mouse.wheel({ deltaY: -400 });
  await user.page.waitForFunction((start) => !location.hash.includes(`micros=${start},`), {}, start);
  const zoomed = await span();
  assert(start < zoomed[0] && zoomed[1] < end, `${zoomed} within ${start} to ${end}`);
}

/** A view that is set up by hand opens the same from its address. */
async function sharing(user) {
  const [x, y] = await user.spot("#map");
  await user.click(await user.spot("#plot", 0.4));
  await user.press("a", "0", "Enter", "b", "2", "Enter", "+", "ArrowUp", "]");
  await user.page.mouse.move(x, y);
  await user.page.mouse.down();
  await user.page.mouse.move(x + 40, y - 20, { steps: 2 });
  await user.page.mouse.up();
  await user.click("#lines");
  const address = await user.address("hide=lines");
  const view = async () => [
    await user.text("body"),
    ...(await Promise.all(["#agent", "#other", "#floor"].map((box) => user.value(box)))),
  ];
  const before = await view();
  await user.load(address);
  assert.deepEqual(await view(), before);
  await user.click("#lines");
  await user.page.waitForFunction(() => !location.hash.includes("hide="));
  assert.equal(await user.address("#"), address.replace("&hide=lines", ""));
  // The guard was in the middle before the drag.
  await user.point([x + 40, y - 20]);
  await user.expect("#tooltip", "Agent 0");
}
