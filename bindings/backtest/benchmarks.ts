/** What a backtest is set against: 1/N, and the user's own benchmark. */
import { rowCount } from "../data/table.ts";
import { type Market, widen } from "../decisions/market.ts";
import type { Decide, Policy } from "../decisions/protocol.ts";
import { inSpells } from "../decisions/spell.ts";
import { asIfPriced, decideAround } from "../decisions/unpriced.ts";
import { ratioOf } from "../portfolios/outcome.ts";
import { type Benchmark, resolveProblem } from "../problem/terms.ts";
import { fixedWeigher } from "../strategies/naive.ts";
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

/** Weights are held as the strategy `fixed` holds them, on the same terms of trading. A series is taken as it is. */
export function simulateBenchmark(trading: Trading, target: Market, given: Benchmark): Simulation {
  const run = { ...trading.run, target };
  const { table } = run.target;
  const shape = {
    rows: rowCount(table),
    columns: table.assets.length,
    assets: table.assets,
    dates: table.dates,
  };
  const benchmark = resolveProblem({ benchmark: given }, shape).benchmark as
    | { returns: Float64Array }
    | { weights: Float64Array };
  if ("returns" in benchmark) {
    const returns = benchmark.returns.slice(run.rows[0]);
    return { returns, traded: new Float64Array(returns.length), ruinedAt: -1 };
  }
  const { decide } = inSpells(
    { ...run, target: asIfPriced(target) },
    { budget: [0, 1], bounds: [-Infinity, Infinity] },
    (spell) => {
      const weigh = fixedWeigher(benchmark.weights, spell, "the benchmark's weights");
      const weights = new Float64Array(spell.columns.length);
      return (window) => {
        weigh(weights, window);
        return { weights };
      };
    },
  );
  const eligible = target === trading.run.target ? trading.eligible : run.windows.map(target.eligible);
  return simulate({ run, eligible, cost: trading.cost }, decideAround(target, decide));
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
