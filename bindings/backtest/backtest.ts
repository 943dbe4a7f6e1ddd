import { checkBoolean, checkNonNegative, checkOptions, invalidOption } from "../data/checks.ts";
import { CrossfolioError, type Warning } from "../data/errors.ts";
import { withJson } from "../data/json.ts";
import { takeCensus } from "../data/liveness.ts";
import { type Returns, rowCount, rowName } from "../data/table.ts";
import type { Run } from "../decisions/protocol.ts";
import { checkPeriodsPerYear } from "../portfolios/inputs.ts";
import type { Benchmark } from "../problem/terms.ts";
import { coreEngine } from "../strategies/core-engine.ts";
import type { Engine } from "../strategies/engine.ts";
import { specOf } from "../strategies/policies.ts";
import {
  leftOut,
  noEligibleError,
  type Preparation,
  policyOf,
  prepareRun,
  staleWarnings,
} from "../strategies/prepare.ts";
import { followsBenchmark, hasGivenForecasts } from "../strategies/table.ts";
import type { AnySpec } from "../strategies/types.ts";
import { checkDatasets } from "../transfer/datasets.ts";
import { relativePerformance, simulateBenchmark, simulateEqual } from "./benchmarks.ts";
import { measure, sharpeGap } from "./metrics.ts";
import { excessOver, resolveRiskFree } from "./risk-free.ts";
import { type Simulation, simulate, type Trading } from "./simulate.ts";
import { timetableOf } from "./timetable.ts";
import type { Backtest, BacktestOptions, Track } from "./types.ts";

export const BACKTEST_OPTIONS = [
  "strategy",
  "sources",
  "pairs",
  "periods",
  "window",
  "rebalanceEvery",
  "lag",
  "cost",
  "riskFree",
  "benchmark",
  "sameDaySources",
  "periodsPerYear",
];

/**
 * Scores a strategy on the target's last `periods` rows, each decision made on earlier rows only,
 * with 1/N beside it. By default the window expands and the strategy refits every period.
 * NaN is a missing return: each decision holds only the assets that are eligible then.
 * @throws CrossfolioError for bad data, too little history, or a window in which the strategy has no solution.
 * @example
 * const returns = Array.from({ length: 300 }, (_, t) => [Math.sin(t) / 100, Math.cos(2 * t) / 100]);
 * backtest(returns, { strategy: "min-variance", periods: 250, rebalanceEvery: 21, cost: 0.001 }).gap;
 */
export function backtest(target: Returns, options: BacktestOptions): Backtest {
  return runBacktest(target, options, coreEngine);
}

export function runBacktest(returns: Returns, options: BacktestOptions, engine: Engine): Backtest {
  checkOptions("backtest", options, BACKTEST_OPTIONS);
  const { strategy } = options;
  const { spec, benchmark } = shareBenchmark(specOf(strategy), options.benchmark);
  const datasets = checkDatasets(returns, options.sources ?? [], { pairs: options.pairs, leastRows: 1 });
  const { assets, dates } = datasets.target;
  const periodsPerYear = checkPeriodsPerYear(options.periodsPerYear, dates);
  const preparation = prepareRun(datasets, spec, {
    riskFree: resolveRiskFree(options.riskFree, datasets.target, periodsPerYear),
    ...timetableOf(datasets.target, { ...options, window: spec?.window ?? options.window, periodsPerYear }),
    sameDaySources: checkBoolean("sameDaySources", options.sameDaySources ?? false),
    periodsPerYear,
  });
  const { run, eligible } = preparation;
  const trading: Trading = { run, eligible, cost: checkCost(options.cost ?? 0) };
  const absences = typeof strategy === "function" ? [] : judgeEligibility(preparation);
  const rival =
    benchmark === undefined
      ? undefined
      : trackOf(simulateBenchmark(trading, preparation.unfitted, benchmark), run);

  const policy = policyOf(strategy, spec, preparation, engine);
  const held = new Float64Array((rowCount(datasets.target) - run.rows[0]) * assets.length);
  let simulation!: Simulation;
  const { warnings, ...record } = policy.follow(run, (decide) => {
    simulation = simulate(trading, decide, held);
  });
  const [track, equal] = [trackOf(simulation, run), trackOf(simulateEqual(trading), run)];
  const dated = dates && { dates: dates.slice(run.rows[0]) };
  return withJson({
    strategy: policy.name,
    ...dated,
    ...track,
    weights: { values: held, assets, ...dated },
    benchmark: equal,
    gap: sharpeGap(track.excessReturns, equal.excessReturns),
    ...(rival && {
      tracking: { benchmark: rival, ...relativePerformance(track.returns, rival.returns, periodsPerYear) },
    }),
    census: takeCensus(eligible, assets.length),
    ...(spec && hasGivenForecasts(spec) && { hasGivenForecasts: true }),
    ...record,
    pairing: datasets.sources.map((source) => source.assets),
    warnings: [...preparation.warnings, ...absences, ...warnings, ...ruinWarnings(simulation, dates)],
  });
}

/** The backtest and its strategy share the benchmark that only one of them names. */
function shareBenchmark(
  spec: AnySpec | undefined,
  given: Benchmark | undefined,
): { spec: AnySpec | undefined; benchmark: Benchmark | undefined } {
  if (!spec) return { spec, benchmark: given };
  const own = spec.benchmark ?? given;
  if (followsBenchmark(spec)) return { spec: { ...spec, benchmark: own }, benchmark: given ?? own };
  if (given !== undefined && own !== given) {
    const fault = `${spec.kind} does not follow its benchmark, and the backtest has another`;
    throw new CrossfolioError("option", `${fault}: give it maxTrackingError, or leave one out`);
  }
  return { spec: { ...spec, benchmark: undefined }, benchmark: own };
}

export function checkCost(cost: number): number {
  if (checkNonNegative("cost", cost) < 0.5) return cost;
  throw invalidOption("cost", "a share of each trade's value, such as 0.001 for 10 basis points", cost);
}

/** @throws CrossfolioError if no decision has an asset to hold. */
function judgeEligibility(preparation: Preparation): Warning[] {
  const { eligible } = preparation;
  const { absent, stale } = leftOut(preparation);
  const empty = eligible.filter((columns) => columns.length === 0).length;
  if (empty === eligible.length) throw noEligibleError(absent.length > 0);
  const message = `no asset was eligible at ${empty} of ${eligible.length} decisions, which held cash`;
  return [
    ...staleWarnings(stale, "in some windows "),
    ...(empty > 0 ? [{ code: "ineligible", message } as const] : []),
  ];
}

function ruinWarnings({ ruinedAt }: Simulation, dates: readonly string[] | undefined): Warning[] {
  const message = `the portfolio lost all its capital at ${rowName(dates, ruinedAt)}; later returns assume a fresh stake`;
  return ruinedAt < 0 ? [] : [{ code: "ruin", message }];
}

function trackOf({ returns, traded }: Simulation, { rows, riskFree, periodsPerYear, target }: Run): Track {
  const excessReturns = excessOver(returns, riskFree, rows[0]);
  let volume = 0;
  for (let t = 1; t < traded.length; t++) volume += traded[t];
  const metrics = measure(returns, excessReturns, periodsPerYear, target.table.dates);
  return { returns, excessReturns, metrics, turnover: volume / Math.max(1, traded.length - 1) };
}
