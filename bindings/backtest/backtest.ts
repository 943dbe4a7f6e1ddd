import { checkBoolean, checkNonNegative, checkOptions, invalidOption } from "../data/checks.ts";
import type { Schedule } from "../data/schedule.ts";
import { type Returns, rowCount, rowName, type Table } from "../data/table.ts";
import { checkPeriodsPerYear } from "../portfolios/inputs.ts";
import { equalWeights } from "../strategies/naive.ts";
import { nameOf, planWeights, specOf } from "../strategies/plan.ts";
import { planBuiltIn } from "../strategies/table.ts";
import { checkDatasets } from "../transfer/datasets.ts";
import { measure, sharpeGap } from "./metrics.ts";
import { excessOver, resolveRiskFree } from "./risk-free.ts";
import { type Simulation, simulate, type Trading } from "./simulate.ts";
import { rebalancingRows, windowsBefore } from "./timetable.ts";
import type { Backtest, BacktestOptions, Track } from "./types.ts";

const OPTIONS = [
  "strategy",
  "sources",
  "periods",
  "window",
  "rebalanceEvery",
  "lag",
  "cost",
  "riskFree",
  "sameDaySources",
  "periodsPerYear",
];

/**
 * Scores a strategy on the target's last `periods` rows, each decision made on earlier rows only,
 * with 1/N beside it. By default the window expands and the strategy refits every period.
 * @throws CrossfolioError for bad data, too little history, or a window in which the strategy has no solution.
 * @example backtest(returns, { strategy: "min-variance", periods: 250, rebalanceEvery: 21, cost: 0.001 }).gap;
 */
export function backtest(target: Returns, options: BacktestOptions): Backtest {
  return runBacktest(target, options, planBuiltIn);
}

/** @param builtIn - Decides for built-in strategies. The reference passes its own. */
export function runBacktest(
  returns: Returns,
  options: BacktestOptions,
  builtIn: typeof planBuiltIn,
): Backtest {
  checkOptions("backtest", options, OPTIONS);
  const { strategy } = options;
  const sameDaySources = checkBoolean("sameDaySources", options.sameDaySources ?? false);
  const window = specOf(strategy)?.window ?? options.window;
  const { target, sources, warnings } = checkDatasets(returns, options.sources ?? [], 1);
  const riskFree = resolveRiskFree(options.riskFree, target);
  const rows = rebalancingRows(target, options);
  const trading: Trading = { rows, cost: checkCost(options.cost ?? 0), riskFree };
  const periodsPerYear = checkPeriodsPerYear(options.periodsPerYear, target.dates);
  const schedule: Schedule = {
    target,
    sources,
    windows: windowsBefore(rows, window, options.lag ?? 0),
    riskFree,
    sameDaySources,
  };

  const plan = planWeights(strategy, schedule, builtIn);
  const simulation = simulate(target, plan.weights, trading);
  const track = trackOf(simulation, trading, periodsPerYear, target.dates);
  const benchmark = trackOf(
    simulate(target, equalWeights(schedule), trading),
    trading,
    periodsPerYear,
    target.dates,
  );
  warnings.push(...plan.warnings);
  if (simulation.ruinedAt >= 0) {
    const message = `the portfolio lost all its capital at ${rowName(target.dates, simulation.ruinedAt)}; later returns assume a fresh stake`;
    warnings.push({ code: "ruin", message });
  }
  const dated = target.dates && { dates: target.dates.slice(rows[0]) };
  return {
    strategy: nameOf(strategy),
    ...dated,
    ...track,
    weights: { values: simulation.held, assets: target.assets, ...dated },
    benchmark,
    gap: sharpeGap(track.excessReturns, benchmark.excessReturns),
    ...(plan.datasetWeights && summarizeDatasets(plan.datasetWeights, rows, target.dates)),
    pairing: sources.map(({ assets }) => assets),
    warnings,
  };
}

function checkCost(cost: number): number {
  if (checkNonNegative("cost", cost) < 0.5) return cost;
  throw invalidOption("cost", "a share of each trade's value, such as 0.001 for 10 basis points", cost);
}

function trackOf(
  { returns, traded }: Simulation,
  { rows, riskFree }: Trading,
  periodsPerYear: number | undefined,
  dates: readonly string[] | undefined,
): Track {
  const excessReturns = excessOver(returns, riskFree, rows[0]);
  let volume = 0;
  for (let t = 1; t < traded.length; t++) volume += traded[t];
  const turnover = volume / Math.max(1, traded.length - 1);
  return {
    returns,
    excessReturns,
    metrics: measure(returns, excessReturns, periodsPerYear, dates),
    turnover,
  };
}

function summarizeDatasets(
  mixes: Table,
  rows: readonly number[],
  dates: readonly string[] | undefined,
): Pick<Backtest, "datasetWeights" | "meanDatasetWeights"> {
  const width = mixes.assets.length;
  const meanDatasetWeights = new Float64Array(width);
  for (let at = 0; at < mixes.values.length; at++)
    meanDatasetWeights[at % width] += mixes.values[at] / rowCount(mixes);
  return {
    datasetWeights: dates ? { ...mixes, dates: rows.map((row) => dates[row]) } : mixes,
    meanDatasetWeights,
  };
}
