/** Work on 5,000 assets, against the most plain fits that it may cost. A ratio of 1 just meets that. */
import { backtest, efficientFrontier, maxSharpe } from "../../dist/index.js";
import { formatMs, measure, reportRatio } from "../harness.ts";
import { factorMarket } from "../markets.ts";

const [ASSETS, ROWS] = [5000, 1260];
const market = factorMarket(ASSETS, ROWS);
const plain = await measure(() => maxSharpe(market));

const WORK: [string, number, () => unknown][] = [
  ["A cap of 2/n", 15, () => maxSharpe(market, { bounds: [0, 2 / ASSETS] })],
  ["A frontier of 20 points", 15, () => efficientFrontier(market, { points: 20 })],
  ["A backtest of 250 refits", 20, () => backtest(market, { strategy: "max-sharpe", periods: 250 })],
];
for (const [work, most, call] of WORK) {
  const { ms } = await measure(call);
  const detail = `${formatMs(ms)}, or ${(ms / plain.ms).toFixed(1)} fits of ${formatMs(plain.ms)}`;
  reportRatio(`${work}, 5000x1260, against ${most} plain fits`, (most * plain.ms) / ms, 1, detail);
}

async function frontierMs(assets: number): Promise<number> {
  const returns = factorMarket(assets, ROWS);
  return (await measure(() => efficientFrontier(returns, { points: 20, bounds: [-0.01, 0.01] }))).ms;
}

const [small, large] = [await frontierMs(1000), await frontierMs(2000)];
const times = `${formatMs(small)} at 1,000 assets and ${formatMs(large)} at 2,000`;
reportRatio("A frontier within ±1%, against growth by the cube", (8 * small) / large, 1, times);
