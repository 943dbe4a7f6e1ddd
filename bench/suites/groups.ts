/** Hundreds of overlapping groups, against version 0.1.0, which takes up to a minute on each. */
import { Random } from "../../bindings/data/random.ts";
import { maxSharpe } from "../../dist/index.js";
import { formatMs, measure, reportAgainst } from "../harness.ts";
import { factorMarket } from "../markets.ts";
import { releasedBuild } from "../released.ts";

const released = await releasedBuild();
const returns = factorMarket(500, 1260);
for (const [share, room] of [
  [0.1, 0.1],
  [0.5, 0.2],
]) {
  const random = new Random(3);
  const groups = Array.from({ length: 500 }, () => {
    const assets = [...returns.assets.keys()].filter(() => random.uniform() < share);
    return { assets, min: (assets.length / 500) * (1 - room), max: (assets.length / 500) * (1 + room) };
  });
  const work = `500 groups of ${100 * share}% of 500 assets, each within ${100 * room}% of its equal weight`;
  const own = await measure(() => maxSharpe(returns, { groups }).weights);
  if (!released) {
    console.log(`${work}: ${formatMs(own.ms)}`);
    continue;
  }
  const began = performance.now();
  const answer = released.maxSharpe(returns, { groups }).weights;
  reportAgainst(work, own, { name: "0.1.0", ms: performance.now() - began, answer }, 20, 1e-8);
}
