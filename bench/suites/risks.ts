/** Tail and downside risks against HiGHS, whose times leave out building its program. */
import { rowCount, sliceRows } from "../../bindings/data/table.ts";
import { backtest, minRisk, type Table } from "../../dist/index.js";
import { formatMs, measure, reportRatio } from "../harness.ts";
import { factorMarket, realStocks } from "../markets.ts";
import { hasPython, runPython, type Timed } from "../peers/python.ts";
import { highsLeastRisk, type LinearRisk } from "../peers/tail-risk.ts";

const isNative = hasPython();

/** The npm build takes seconds on some of these, so it is timed once where it does. */
async function timeNpm(solve: () => number): Promise<Timed<number>> {
  const began = performance.now();
  const answer = solve();
  const ms = performance.now() - began;
  return { name: "highs on npm", ...(ms > 500 ? { ms, answer } : await measure(solve)) };
}

async function raceHighs(risk: LinearRisk, size: string, returns: Table, target: number): Promise<void> {
  const own = await measure(() => minRisk(returns, { risk }).risk);
  const peers = [
    ...(isNative
      ? [runPython<Timed<number>>("tail-risk.py", [risk, returns.assets.length], returns.values)]
      : []),
    await timeNpm(highsLeastRisk(risk, returns)),
  ];
  const gaps = peers.map(({ answer }) => Math.abs(answer / own.answer - 1));
  const fastest = Math.min(...peers.filter((_, at) => gaps[at] < 1e-6).map(({ ms }) => ms));
  const details = peers.map(
    ({ name, ms }, at) => `${name} ${formatMs(ms)} (off by ${gaps[at].toExponential(0)})`,
  );
  const ratio = fastest < Infinity ? fastest / own.ms : Number.NaN;
  reportRatio(
    `Minimum ${risk}, ${size}`,
    ratio,
    target,
    [`crossfolio ${formatMs(own.ms)}`, ...details].join("; "),
  );
}

async function raceRefits(stocks: Table): Promise<void> {
  const [window, step, refits] = [1260, 21, 60];
  const first = rowCount(stocks) - step * refits;
  const windows = Array.from({ length: refits }, (_, k) =>
    sliceRows(stocks, first + step * k - window, first + step * k),
  );
  const cold = await measure(() => windows.map((rows) => minRisk(rows)));
  const warm = await measure(() =>
    backtest(stocks, { strategy: "min-risk", window, periods: step * refits, rebalanceEvery: step }),
  );
  const detail = `a refit ${formatMs(warm.ms / refits)}; a solve of its own ${formatMs(cold.ms / refits)}`;
  reportRatio("Monthly CVaR backtest, 357 real stocks", cold.ms / warm.ms, 2, detail);
}

async function raceScenarios(): Promise<void> {
  const million = factorMarket(30, 1_000_000);
  const tenth = sliceRows(million, 0, 100_000);
  const [small, large] = [await measure(() => minRisk(tenth)), await measure(() => minRisk(million))];
  const detail = `100,000 scenarios ${formatMs(small.ms)}; a million ${formatMs(large.ms)}`;
  reportRatio(
    "Minimum cvar, 30 assets, a million scenarios against linear growth",
    (10 * small.ms) / large.ms,
    0.7,
    detail,
  );
}

const stocks = realStocks();
await raceHighs("cvar", "100x1260", factorMarket(100, 1260), 5);
await raceHighs("cvar", "30x30000", factorMarket(30, 30_000), 5);
if (stocks) {
  await raceHighs("cvar", "357 real stocks", stocks, 10);
  await raceHighs("cdar", "357 real stocks", stocks, 100);
  await raceHighs("mad", "357 real stocks", stocks, 2);
  await raceRefits(stocks);
}
await raceScenarios();
