/** The highest Sharpe ratio under hundreds of overlapping groups, against Clarabel. */
import { Random } from "../../bindings/data/random.ts";
import { maxSharpe, type PortfolioOptions } from "../../dist/index.js";
import { formatMs, measure, reportAgainst, reportRatio } from "../harness.ts";
import { factorMarket } from "../markets.ts";
import { hasPython, runPython, type Timed } from "../peers/python.ts";

const [ASSETS, GROUPS] = [500, 500];
/** What turnover or leverage may cost, in solves without them. */
const MOST_PLAIN_SOLVES = 3;
const KINKED: Record<string, PortfolioOptions> = {
  "with 50% turnover": { current: new Array<number>(ASSETS).fill(1 / ASSETS), maxTurnover: 0.5 },
  "as 130/30": { bounds: [-1, 1], maxLeverage: 1.6 },
};

const returns = factorMarket(ASSETS, 1260);
const hasPeer = hasPython();

/** Gives our time. */
async function raceGroups(
  work: string,
  share: number,
  room: number,
  terms: PortfolioOptions,
): Promise<number> {
  const random = new Random(3);
  const members = Float64Array.from({ length: GROUPS * ASSETS }, () => Number(random.uniform() < share));
  const groups = Array.from({ length: GROUPS }, (_, group) => {
    const assets = [...returns.assets.keys()].filter((asset) => members[group * ASSETS + asset]);
    return { assets, min: (assets.length / ASSETS) * (1 - room), max: (assets.length / ASSETS) * (1 + room) };
  });
  const own = await measure(() => maxSharpe(returns, { ...terms, groups }).weights);
  if (hasPeer) {
    const sides = (["min", "max"] as const).map((side) => Float64Array.from(groups, (group) => group[side]));
    const args = [ASSETS, GROUPS, JSON.stringify(terms)];
    const peer = runPython<Timed<number[]>>("groups.py", args, ...sides, members, returns.values);
    reportAgainst(work, own, peer, 1, 1e-4);
  }
  return own.ms;
}

for (const [share, room] of [
  [0.1, 0.1],
  [0.5, 0.2],
]) {
  const work = `${GROUPS} groups of ${100 * share}% of ${ASSETS} assets, each within ${100 * room}% of its equal weight`;
  const plain = await raceGroups(work, share, room, {});
  for (const [name, terms] of Object.entries(KINKED)) {
    const ms = await raceGroups(`${work}, ${name}`, share, room, terms);
    const detail = `${formatMs(ms)}, or ${(ms / plain).toFixed(1)} solves of ${formatMs(plain)}`;
    const against = `${work}, ${name}, against ${MOST_PLAIN_SOLVES} plain solves`;
    reportRatio(against, (MOST_PLAIN_SOLVES * plain) / ms, 1, detail);
  }
}
