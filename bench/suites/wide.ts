/** Work on thousands of assets, against methods in NumPy that are made for it. */
import { backtest, efficientFrontier, maxSharpe, type Table } from "../../dist/index.js";
import { measure, reportAgainst } from "../harness.ts";
import { factorMarket } from "../markets.ts";
import { hasPython, runPython, type Timed } from "../peers/python.ts";

const ROWS = 1260;

async function raceWide(
  work: string,
  market: Table,
  call: () => ArrayLike<number>,
  [task, ...args]: [string, ...unknown[]],
): Promise<void> {
  const n = market.assets.length;
  const own = await measure(call);
  const peer = runPython<Timed<number[]>>("wide.py", [task, n, JSON.stringify(args)], market.values);
  reportAgainst(`${work}, ${n}x${ROWS}`, own, peer, 1, 1e-5);
}

/** Both sides get the same 20 means. The top is left out, as the peers need room on both sides of a target. */
function frontierOf(market: Table, bounds: [number, number]): [means: number[], call: () => number[]] {
  const points = efficientFrontier(market, { points: 21, bounds });
  const means = points.slice(0, -1).map(({ mean }) => mean);
  return [means, () => efficientFrontier(market, { means, bounds }).flatMap(({ weights }) => [...weights])];
}

if (hasPython()) {
  const wide = factorMarket(5000, ROWS);
  const cap = 2 / 5000;
  await raceWide("A cap of 2/n", wide, () => maxSharpe(wide, { bounds: [0, cap] }).weights, ["cap", cap]);
  const [means, frontier] = frontierOf(wide, [0, 1]);
  await raceWide("A frontier of 20 points", wide, frontier, ["frontier", means]);
  const refits = () => backtest(wide, { strategy: "max-sharpe", periods: 250 }).returns;
  await raceWide("A backtest of 250 refits", wide, refits, ["backtest", 250]);

  const narrower = factorMarket(1000, ROWS);
  const [shortMeans, shortFrontier] = frontierOf(narrower, [-0.01, 0.01]);
  await raceWide("A frontier within ±1%", narrower, shortFrontier, ["short-frontier", 0.01, shortMeans]);
}
