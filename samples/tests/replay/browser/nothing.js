// A page with no agents and no frames, at an address of nonsense.

export default async function nothing(user) {
  await user.load("#frame=7&agent=x&metres=-1&cut=%3Cb%3E&floor=1e999&tab=constructor&sort=__proto__&micros=a,b&cover=9");
  await user.expect("#clock", "Before the first frame");
  await user.expect("#timeline-title", "No jobs were timed");
  await user.expect("#inspector", "“x” is not an agent's number");
  await user.press(" ", "s", "c", "g", "]", "ArrowUp", "ArrowRight");
  for (const canvas of ["#map", "#plot", "#timeline"]) await user.click(await user.spot(canvas));
  await user.expect("#inspector", "Click an agent");
}
