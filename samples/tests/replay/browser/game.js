// The page that ../browser.rs records from a world of its own.

import assert from "node:assert/strict";

const WALL = "#c9d3e2";
const OBSTACLE = "#e0b96b";

export default async function game(user, { slowest }) {
  await user.expect("header", "My game", "1234", "Frames before 2000 were not kept.", "Jobs were kept for");
  await user.expect("#clock", "Frame 2000");

  const shows = async (color, place, frame) => {
    await user.visit(place, { frame });
    const parts = (hex) => [1, 3, 5].map((at) => Number.parseInt(hex.slice(at, at + 2), 16));
    return (await user.middleOfMap(5)).some((pixel) => parts(pixel).every((part, i) => Math.abs(part - parts(color)[i]) < 40));
  };
  assert(!(await shows(WALL, [5, 0, 0], 2900)) && (await shows(WALL, [5, 0, 0], 3100)), "the wall arrives");
  assert(!(await shows(WALL, [5, 0, 0], 5100)) && (await shows(WALL, [-95, 0, 0], 5100)), "the wall moves with the origin");
  assert((await shows(OBSTACLE, [-5, 0, 0.9], 3100)) && !(await shows(OBSTACLE, [-4.1, 0, 0.9], 3100)), "the ball is round");
  await user.open({ frame: 3900, agent: 1 });
  await user.expect("#summary", "faction 0", "2.00, 0.00, 0.00");
  await user.open({ frame: 4100, agent: 1 });
  await user.expect("#inspector", "Agent 1 is not in the world");

  // Ten frames share each pixel. The spike's own column is one of these.
  const { x, y, width } = await user.box("#plot");
  const opened = [];
  for (const nudge of [0, 1]) {
    await user.click([Math.floor(x + Math.floor(((slowest - 2000) * Math.round(width)) / 5000)) + nudge, Math.round(y + 10)]);
    opened.push([await user.value("#scrub"), (await user.text("#timeline-title")).split(":")[0]].join());
  }
  assert(opened.includes(`${slowest},Jobs of frame ${slowest}`), `${opened} for a spike in frame ${slowest}`);
}
