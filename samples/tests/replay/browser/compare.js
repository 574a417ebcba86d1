// Compares what a page says with what ../truth.rs has asked the library. Where the page says that something is from
// another frame, it is compared with that frame.

import assert from "node:assert/strict";
import { assertNear, numbersIn } from "./user.js";

const VERBS = { seen: "saw", lost: "lost", forgotten: "forgot", heard: "heard", hurt: "hurt by" };
const OBSTACLE = "#e0b96b";

export default async function compare(user, truth) {
  for (const frame of truth.probes) {
    await user.open({ frame });
    const recorded = Number((await user.text("#hint")).match(/as of frame (\d+)/)?.[1] ?? frame);
    assert(recorded <= frame && (truth.is_thinned || recorded === frame));
    const view = { user, truth, frame, recorded, then: truth.frames[recorded] };
    for (const [agent, facts] of Object.entries(view.then.agents)) {
      await compareAgent(view, agent, facts);
      for (const other of Object.keys(facts.answers)) await comparePair(view, agent, other);
    }
    await compareFloors(view);
    await compareCover(view);
    await compareObstacles(view);
    const title = await user.text("#timeline-title");
    assert(title.startsWith(`Jobs of frame ${frame}:`) || title.includes(`Those of ${frame} `), title);
  }
  for (const words of truth.must_say) assert(user.log.some((text) => text.includes(words)), `the page never said "${words}"`);
}

/** How the page must name a frame `age` before the recorded one. */
function when({ frame, recorded }, age) {
  if (recorded !== frame) return `in frame ${recorded - age}`;
  return age === 0 ? "in this frame" : `in frame ${frame - age}, ${age} frame${age === 1 ? "" : "s"} ago`;
}

async function compareAgent(view, agent, facts) {
  const { user, frame, recorded } = view;
  await user.open({ frame, agent });
  if (recorded !== frame) await user.expect("#inspector", `Frame ${frame} was not recorded. This is as of frame ${recorded}.`);
  assertNear(numbersIn((await user.text("#summary")).split("LOD")[1]), [facts.tier, ...facts.feet], 0.005, "tier and feet");

  const movement = await user.list("#movement");
  assert.equal(movement.State.replace(", off the ground", ""), facts.activity);
  const speeds = numbersIn(movement.Speed);
  assertNear([speeds[0], speeds.at(-1)], [facts.speed, facts.wanted_speed], facts.activity === "walking" ? 0.05 : 0.005, "speeds");
  if (facts.activity !== "walking" && facts.wanted_speed > 0.01) assertNear([speeds.at(-2)], [facts.progress], 0.005, "progress");
  const blockers = movement["In its way"] ?? "";
  assert.equal(blockers.match(/^agent (\d+)/)?.[1], facts.body?.toString());
  assert(facts.barrier ? blockers.includes(facts.barrier) : /^(agent \d+ \([^)]*\))?$/.test(blockers), blockers);
  assertNear(numbersIn(movement.Goal), facts.goal ?? [], 0.005, "goal");
  assert.equal(numbersIn(movement.Route ?? "0")[0], facts.waypoints);
  assert.equal((await user.list("#claim")).Claims?.match(/\d+/)[0], facts.claim?.toString());

  const tracked = (await user.rows("#tracked li")).map(([target, result]) => [target, result.split(",")[0]]);
  assert.deepEqual(Object.fromEntries(tracked), facts.tracked);
  await compareEvents(view, agent);
}

/** Each that is listed happened, and the latest that happened is listed. */
async function compareEvents({ user, truth, frame }, agent) {
  const happened = truth.frames.slice(0, frame + 1).flatMap(({ agents }, frame) => [
    ...agents[agent].movement_events.map((kind) => `${frame} ${kind.replace("_", " ")}`),
    ...agents[agent].sight_events.map(([kind, target]) => `${frame} ${VERBS[kind]} agent ${target}`),
  ]);
  const listed = (await user.rows("#events li")).map(([frame, text]) => `${frame} ${text.split(":")[0]}`);
  for (const event of listed) assert(happened.includes(event) || event.includes("cover exposed"), `${event} did not happen`);
  const mayLack = !truth.is_watched && (await user.text("#inspector")).includes("Skipped frames may hide others");
  if (happened.length && !mayLack) assert(listed.includes(happened.at(-1)), `${happened.at(-1)} is not among ${listed}`);
}

async function comparePair(view, agent, other) {
  const { user, truth, frame, then } = view;
  await user.open({ frame, agent, other });
  const pair = await user.list("#pair");
  const { result, age } = then.agents[agent].answers[other];
  assert.equal(pair.Answer, result + (age === null ? "" : `, at its look ${when(view, age)}`));

  const [, reasonFrame = frame, reason] = pair.Why.match(/^(?:now|after frame (\d+)): (.*)/);
  assert(truth.is_thinned || reasonFrame === frame, pair.Why);
  const { decision, stage, is_too_high } = truth.frames[reasonFrame].agents[agent].answers[other];
  if (reason.startsWith("ruled out")) assert(truth.is_thinned && ["wants", "cone"].includes(stage) && !is_too_high, decision);
  else if (reason === "not in range") assert(stage === "wants" || decision.startsWith("out of range"), decision);
  else assert.equal(reason, decision.split(", at (")[0].replace(/faction (\d+)/g, (_, faction) => truth.factions[faction]));
  if (reasonFrame !== frame) await user.expect("#inspector code", `throng explain ${agent} ${other} `, `--frames ${frame + 1}`);

  const lastFrame = truth.frames.slice(0, frame + 1).findLastIndex(({ agents }) => agents[agent].sight_events.some(([, target]) => target === Number(other)));
  const last = pair["Last event"];
  if (last && !last.includes("cover exposed") && (truth.is_watched || !last.includes("Skipped"))) assert.equal(numbersIn(last).at(-1), lastFrame, last);
  if (!truth.is_watched) return;
  await user.open({ frame: view.recorded, agent, other });
  assert.match((await user.list("#pair")).Why, /^now/);
  assert(!(await user.text("#inspector")).includes("watched"));
}

/** A floor holds those within 1.1 m of its height. Heights are stored in centimetres. */
async function compareFloors({ user, frame, then }) {
  const heights = await user.page.$$eval("#floor option", (options) => options.map(({ value }) => value));
  for (const floor of heights.map(Number.parseFloat).filter(Number.isFinite).slice(0, 4)) {
    await user.open({ frame, floor });
    const [solid, faint = 0] = numbersIn((await user.text("#hint")).split("In view")[1]);
    const within = (metres) => then.heights.filter((height) => Math.abs(height - floor) <= metres).length;
    assert(within(1.094) <= solid && solid <= within(1.106), `${solid} are solid at ${floor} m, and ${within(1.1)} are there`);
    assert.equal(solid + faint, then.heights.length);
  }
}

/** One point of each kind. */
async function compareCover(view) {
  const { user, frame, then } = view;
  const kinds = new Map(then.cover.map((point, number) => [[point.is_valid, point.claimant === null].join(), { ...point, number }]));
  for (const { number, position, claimant, is_valid, age, threat } of kinds.values()) {
    await user.visit(position, { frame, cover: "1,0" });
    const claim = claimant === null ? "free" : `claimed by agent ${claimant}`;
    const verdict = `${is_valid ? "valid" : `exposed to agent ${threat}`}, checked ${when(view, age)}\n`;
    await user.expect("#tooltip", `Cover point ${number}: ${claim}`, `crouched: ${verdict}`);
    const isCovered = (await user.text("#tooltip")).includes("Agent ");
    if (!isCovered) assert((await user.middleOfMap(3)).includes(is_valid ? "#6ee7a8" : "#ff7a85"), "the point's colour");
  }
}

async function compareObstacles({ user, frame, then }) {
  for (const [number, position] of [...then.obstacles.entries()].slice(0, 3)) {
    await user.visit(position, { frame });
    const line = (await user.text("#tooltip")).match(/Obstacle.*/)?.[0] ?? "";
    assertNear(numbersIn(line), [number, ...position], 0.006, "the obstacle under the pointer");
    assert((await user.middleOfMap(3)).includes(OBSTACLE), "the obstacle's colour");
  }
}
