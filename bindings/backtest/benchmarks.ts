/** What a backtest is set against: 1/N, and the user's own benchmark. */
import { isTable } from "../data/table.ts";
import { COST_NAMES } from "../decisions/charges.ts";
import { seriesFor } from "../decisions/cut-terms.ts";
import { type Market, widen } from "../decisions/market.ts";
import type { Decide, Policy } from "../decisions/protocol.ts";
import { decideAround } from "../decisions/unpriced.ts";
import { ratioOf } from "../portfolios/outcome.ts";
import { isSeries } from "../problem/terms/tracking.ts";
import { type Benchmark, resolveProblem } from "../problem/terms.ts";
import type { Engine } from "../strategies/engine.ts";
import { builtInPolicy } from "../strategies/policies.ts";
import { Earnings } from "./attribution.ts";
import { measure } from "./metrics.ts";
import { type Simulation, simulate, type Trading } from "./simulate.ts";
import type { RelativePerformance } from "./types.ts";

function decideEqually({ table }: Market): Decide {
  const choice = { weights: new Float64Array(table.assets.length) };
  let last: readonly number[] | undefined;
  return ({ eligible }) => {
    if (eligible !== last)
      widen(new Float64Array(eligible.length).fill(1 / eligible.length), eligible, choice.weights);
    last = eligible;
    return choice;
  };
}

export function simulateEqual(trading: Trading): Simulation {
  const { target } = trading.run;
  return simulate(trading, decideAround(target, decideEqually(target)));
}

/** 1/N of the assets that a fitted strategy may hold. Without a window, the strategy `equal` also takes later listings. */
export const EQUAL_BESIDE_FITS: Policy = {
  name: "equal",
  follow({ target }, ask) {
    ask(decideEqually(target));
    return { warnings: [] };
  },
};

/**
 * Weights are held as the strategy `fixed` holds them, with the same rebalancing and costs, but no band and no flows. A
 * series is taken as it is.
 */
export function simulateBenchmark(
  { run: own, eligible: ownEligible, chargesAt }: Trading,
  target: Market,
  benchmark: Benchmark,
  engine: Engine,
): { simulation: Simulation; earnings?: Earnings } {
  const run = { ...own, target, band: undefined };
  const { assets } = target.table;
  if (isSeries(benchmark)) {
    const returns = seriesFor(target.table, benchmark).slice(run.rows[0]);
    const [traded, costs] = [returns.length, COST_NAMES.length].map((length) => new Float64Array(length));
    return { simulation: { returns, traded, costs, fees: 0, ruinedAt: -1 } };
  }
  if (!isTable(benchmark)) resolveProblem({ benchmark }, { rows: 0, columns: assets.length, assets });
  const eligible = target === own.target ? ownEligible : run.windows.map(target.eligible);
  const earnings = new Earnings(run);
  let simulation!: Simulation;
  const spec = { kind: "fixed", name: "the benchmark", weights: benchmark, budget: [0, 1] } as const;
  builtInPolicy(spec, [], engine).follow(run, (decide) => {
    simulation = simulate({ run, eligible, chargesAt }, decide, earnings);
  });
  return { simulation, earnings };
}

export function relativePerformance(
  returns: Float64Array,
  benchmark: Float64Array,
  periodsPerYear: number | undefined,
): RelativePerformance {
  const active = returns.map((value, t) => value - benchmark[t]);
  const { mean: activeReturn, volatility: trackingError } = measure(active, active, undefined);
  const figures = { activeReturn, trackingError, informationRatio: ratioOf(activeReturn, trackingError) };
  if (periodsPerYear === undefined) return figures;
  const root = Math.sqrt(periodsPerYear);
  const yearly = {
    activeReturn: activeReturn * periodsPerYear,
    trackingError: trackingError * root,
    informationRatio: figures.informationRatio * root,
  };
  return { ...figures, yearly };
}
