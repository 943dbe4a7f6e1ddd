/** Optional: needs `CROSSFOLIO_PYTHON` to name a Python that has NumPy, SciPy and threadpoolctl. */
import { allocate, backtest, maxSharpe, minVariance, moments, type Table } from "../../dist/index.js";
import { measure, reportAgainst } from "../harness.ts";
import { factorMarket, independentMarket, realStocks } from "../markets.ts";
import { hasPython, runPython, type Timed } from "../peers/python.ts";

const riskParity = (returns: Table) => allocate(returns, { strategy: "risk-parity" }).weights;

const TASKS = {
  "max-sharpe": (returns: Table) => maxSharpe(returns).weights,
  "ledoit-wolf": (returns: Table) => maxSharpe(returns, { estimator: "ledoit-wolf" }).weights,
  "min-variance": (returns: Table) => minVariance(returns, { bounds: [-Infinity, Infinity] }).weights,
  // NumPy either forms the covariance, as libraries do, or passes over the rows, as we do.
  "risk-parity": riskParity,
  "risk-parity-by-rows": riskParity,
  backtest: (returns: Table) => backtest(returns, { strategy: "max-sharpe", periods: 250 }).returns,
  nonlinear: (returns: Table) =>
    moments(returns, { estimator: "nonlinear" }).covariance.subarray(0, returns.assets.length),
  covariance: (returns: Table) => moments(returns).covariance.subarray(0, returns.assets.length),
};

async function raceNative(
  task: keyof typeof TASKS,
  size: string,
  returns: Table,
  target?: number,
): Promise<void> {
  const own = await measure(() => TASKS[task](returns));
  const peer = runPython<Timed<number[]>>("native.py", [task, returns.assets.length], returns.values);
  reportAgainst(`${task}, ${size}`, own, peer, target, 1e-8);
}

if (hasPython()) {
  for (const [assets, rows, target] of [
    [20, 1000, 2],
    [100, 1260, 2],
    [500, 2520, 6],
    [2000, 2520, 20],
  ]) {
    await raceNative("max-sharpe", `${assets}x${rows}`, factorMarket(assets, rows), target);
  }
  const stocks = realStocks();
  if (stocks) await raceNative("max-sharpe", "357 real stocks", stocks, 4);
  await raceNative("max-sharpe", "500x2520, most held", independentMarket(500, 2520), 2.2);
  await raceNative("max-sharpe", "2000x2520, most held", independentMarket(2000, 2520), 8);
  const wide = factorMarket(2000, 2520);
  for (const [task, onStocks, onWide] of [
    ["ledoit-wolf", 2, 2.5],
    ["risk-parity", 1.5, 2],
    ["risk-parity-by-rows", 1.5, 2],
    ["min-variance", 1.2, 1.2],
  ] as const) {
    if (stocks) await raceNative(task, "357 real stocks", stocks, onStocks);
    await raceNative(task, "2000x2520", wide, onWide);
  }
  await raceNative("backtest", "20x1000, 250 daily refits", factorMarket(20, 1000), 20);
  await raceNative("covariance", "500x2520", factorMarket(500, 2520));
  if (stocks) await raceNative("nonlinear", "357 real stocks", stocks, 0.33);
  for (const [assets, rows] of [
    [357, 504],
    [1000, 2520],
    [1000, 504],
  ])
    await raceNative("nonlinear", `${assets}x${rows}`, factorMarket(assets, rows), 0.33);
}
