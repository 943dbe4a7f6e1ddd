/** What a backtest is set against: 1/N, and the user's own benchmark. */
import { rowCount } from "../data/table.ts";
import { widen } from "../decisions/market.ts";
import type { Decide } from "../decisions/protocol.ts";
import { inSpells } from "../decisions/spell.ts";
import { ratioOf } from "../portfolios/outcome.ts";
import { type Benchmark, resolveProblem } from "../problem/terms.ts";
import { fixedWeigher } from "../strategies/naive.ts";
import { measure } from "./metrics.ts";
import { type Simulation, simulate, type Trading } from "./simulate.ts";
import type { RelativePerformance } from "./types.ts";

export function simulateEqual(trading: Trading): Simulation {
  const choice = { weights: new Float64Array(trading.run.target.table.assets.length) };
  let last: readonly number[] | undefined;
  const decide: Decide = ({ eligible }) => {
    if (eligible !== last)
      widen(new Float64Array(eligible.length).fill(1 / eligible.length), eligible, choice.weights);
    last = eligible;
    return choice;
  };
  return simulate(trading, decide);
}

/** Weights are held as the strategy `fixed` holds them, on the same terms of trading. A series is taken as it is. */
export function simulateBenchmark(trading: Trading, given: Benchmark): Simulation {
  const { run } = trading;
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
  const { decide } = inSpells(run, { budget: [0, 1], bounds: [-Infinity, Infinity] }, (spell) => {
    const weigh = fixedWeigher(benchmark.weights, spell, "the benchmark's weights");
    const weights = new Float64Array(spell.columns.length);
    return (window) => {
      weigh(weights, window);
      return { weights };
    };
  });
  return simulate(trading, decide);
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
