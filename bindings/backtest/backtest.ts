import { checkBoolean, checkNonNegative, checkOptions } from "../data/checks.ts";
import { CrossfolioError, type Warning } from "../data/errors.ts";
import { withJson } from "../data/json.ts";
import { countChanges } from "../data/liveness.ts";
import type { Returns } from "../data/table.ts";
import { type Charges, type CostOptions, chargesOf, costOptions } from "../decisions/charges.ts";
import { Timeline } from "../decisions/dated.ts";
import { checkPeriodsPerYear } from "../portfolios/inputs.ts";
import type { LimitTerm } from "../problem/problem.ts";
import type { Benchmark } from "../problem/terms.ts";
import { coreEngine } from "../strategies/core-engine.ts";
import type { Engine } from "../strategies/engine.ts";
import { policyOf, specOf, termsOfPolicy } from "../strategies/policies.ts";
import {
  leftOut,
  noEligibleError,
  type Preparation,
  prepareRun,
  staleWarnings,
} from "../strategies/prepare.ts";
import { followsBenchmark, hasGivenForecasts } from "../strategies/table.ts";
import type { AnySpec } from "../strategies/types.ts";
import { checkDatasets } from "../transfer/datasets.ts";
import { attribute, Earnings } from "./attribution.ts";
import { relativePerformance, simulateBenchmark, simulateEqual } from "./benchmarks.ts";
import { sharpeGap } from "./metrics.ts";
import { fundingOf } from "./money.ts";
import { StrategyRecord } from "./record.ts";
import { resolveRiskFree } from "./risk-free.ts";
import { type Simulation, simulate, type Trading } from "./simulate.ts";
import { timetableOf } from "./timetable.ts";
import { ruinWarnings, trackOf } from "./track.ts";
import type { Backtest, BacktestOptions } from "./types.ts";

export const BACKTEST_OPTIONS = [
  "strategy",
  "sources",
  "pairs",
  "universe",
  "factors",
  "periods",
  "window",
  "rebalanceEvery",
  "band",
  "lag",
  "cost",
  "capital",
  "flows",
  "riskFree",
  "benchmark",
  "sameDaySources",
  "periodsPerYear",
];

/** What may give way after the first decision, the most willing first: all but the bounds and the budget. */
const RELAXED: readonly LimitTerm[] = [
  "maxTurnover",
  "minMean",
  "maxTrackingError",
  "maxVolatility",
  "maxRisk",
  "exposures",
  "groups",
  "activeBounds",
  "maxLeverage",
  "maxAssets",
  "tradeBounds",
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

/** @param sharesFactors - As in `Run`. */
export function runBacktest(
  returns: Returns,
  options: BacktestOptions,
  engine: Engine,
  sharesFactors = false,
): Backtest {
  checkOptions("backtest", options, BACKTEST_OPTIONS);
  const { strategy } = options;
  const given = (options.benchmark ?? termsOfPolicy(strategy)?.benchmark) as Benchmark | undefined;
  const { spec, benchmark } = shareBenchmark(specOf(strategy), given);
  const costs = costOptions(options.cost) as CostOptions;
  const datasets = checkDatasets(returns, options.sources ?? [], { pairs: options.pairs, leastRows: 1 });
  const { assets, dates } = datasets.target;
  const periodsPerYear = checkPeriodsPerYear(options.periodsPerYear, dates);
  const preparation = prepareRun(datasets, strategy, spec, options, {
    riskFree: resolveRiskFree(options.riskFree, datasets.target, periodsPerYear),
    ...timetableOf(datasets.target, { ...options, window: spec?.window ?? options.window }),
    sameDaySources: checkBoolean("sameDaySources", options.sameDaySources ?? false),
    periodsPerYear,
    statedYear: options.periodsPerYear,
    relax: RELAXED,
    benchmark,
    cost: costs,
    band: options.band === undefined ? undefined : checkNonNegative("band", options.band),
    wantsForecasts: true,
    sharesFactors,
  });
  const { run, eligible } = preparation;
  const { funding, warnings: flowWarnings } = fundingOf(options, datasets.target, run.rows[0]);
  const trading: Trading = { run, eligible, chargesAt: chargesByRow(costs, preparation), funding };
  const absences = typeof strategy === "function" ? [] : judgeEligibility(preparation);
  const rival =
    benchmark === undefined ? undefined : simulateBenchmark(trading, preparation.unfitted, benchmark, engine);

  const policy = policyOf(strategy, spec, preparation.sources, engine);
  const earnings = rival?.earnings && new Earnings(run);
  const record = new StrategyRecord(run, earnings);
  let simulation!: Simulation;
  const { warnings, groups, owed, ...history } = policy.follow(run, (decide) => {
    simulation = simulate(trading, decide, record);
  });
  const [track, equal] = [trackOf(simulation, run), trackOf(simulateEqual(trading), run)];
  const risk = record.risk(track.returns, rival?.simulation.returns);
  const dated = dates && { dates: dates.slice(run.rows[0]) };
  const result: Backtest = {
    strategy: policy.name,
    ...dated,
    ...track,
    weights: { values: record.weights, assets, ...dated },
    benchmark: equal,
    gap: sharpeGap(track.excessReturns, equal.excessReturns),
    ...(risk && { risk }),
    missed: record.misses.missed,
    census: countChanges(eligible, assets.length),
    ...(hasGivenForecasts(spec ?? termsOfPolicy(strategy) ?? {}) && { hasGivenForecasts: true }),
    ...history,
    pairing: datasets.sources.map((source) => source.assets),
    warnings: [
      ...preparation.warnings,
      ...flowWarnings,
      ...absences,
      ...warnings,
      ...record.warnings(),
      ...ruinWarnings(simulation, run),
    ],
  };
  const last = simulation.wealth?.worth;
  if (owed && last !== undefined) result.afterTax = { held: last - owed.held, sold: last - owed.sold };
  if (rival) {
    const relative = relativePerformance(track.returns, rival.simulation.returns, periodsPerYear);
    result.tracking = { benchmark: trackOf(rival.simulation, run), ...relative };
    if (earnings && rival.earnings)
      result.tracking.attribution = attribute(relative.activeReturn, [earnings, rival.earnings], run, groups);
  }
  return withJson(result);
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

/** A period is charged what is known when it starts. */
function chargesByRow(costs: CostOptions, { run, eligible }: Preparation): (row: number) => Charges {
  const target = run.target.table;
  const timeline = new Timeline(target);
  let last: CostOptions | undefined;
  let charges: Charges;
  return (row) => {
    // Without tables among them, the costs come back as they are.
    if (last === costs) return charges;
    const known = timeline.at(costs, row);
    timeline.checkKnown(row, () => eligible[run.rows.indexOf(row)] ?? []);
    if (known !== last) charges = chargesOf(known, target.assets);
    last = known;
    return charges;
  };
}

/** @throws CrossfolioError if no decision has an asset to hold. */
function judgeEligibility(preparation: Preparation): Warning[] {
  const { eligible } = preparation;
  const { absent, stale } = leftOut(preparation);
  const empty = eligible.filter((columns) => columns.length === 0).length;
  if (empty === eligible.length) throw noEligibleError(preparation.run.target, absent.length > 0);
  const message = `no asset was eligible at ${empty} of ${eligible.length} decisions, which held cash`;
  return [
    ...staleWarnings(stale, "in some windows "),
    ...(empty > 0 ? [{ code: "ineligible", message } as const] : []),
  ];
}
