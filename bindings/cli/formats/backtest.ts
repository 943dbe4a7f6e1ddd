/** What `backtest` prints. 1/N is the last of the results. */
import type { Backtest } from "../../backtest/types.ts";
import { sliceRows } from "../../data/table.ts";
import { deflatedSharpe } from "../../study/deflated.ts";
import { type BacktestOutcome, backtestView } from "../../views/backtest.ts";
import { type Formats, paragraphsOf, type Records } from "../output.ts";

const periodHeading = ({ dates }: Backtest): string => (dates ? "date" : "period");
const periodName = ({ dates }: Backtest, period: number): string | number => dates?.[period] ?? period + 1;

/** What each strategy held at the start of each period. */
export const weightRecords = (results: readonly Backtest[]): Records => [
  [periodHeading(results[0]), "strategy", ...results[0].weights.assets],
  ...results.flatMap((result) =>
    Array.from(result.returns, (_, t) => [
      periodName(result, t),
      result.strategy,
      ...sliceRows(result.weights, t, t + 1).values,
    ]),
  ),
];

export function backtestFormats(outcome: BacktestOutcome): Formats {
  const { results, datasets, warnings } = outcome;
  const [first] = results;
  const { dates, returns, weights } = first;
  const own = first.tracking?.benchmark;
  const series = [...results, ...(own ? [{ strategy: "benchmark", ...own }] : [])];
  return {
    table: () => paragraphsOf(backtestView(outcome)),
    csv: () => [
      [periodHeading(first), ...series.map(({ strategy }) => strategy)],
      ...Array.from(returns, (_, t) => [periodName(first, t), ...series.map((one) => one.returns[t])]),
    ],
    json: () => ({
      assets: weights.assets,
      periods: returns.length,
      dates,
      census: first.census,
      benchmark: own && { metrics: own.metrics, turnover: own.turnover, returns: own.returns },
      pairing: results.find((result) => result.pairing.length > 0)?.pairing ?? [],
      results: results.map(({ strategy, metrics, gap, turnover, tracking, meanDatasetWeights, returns }) => ({
        strategy,
        ssr: metrics.sharpe,
        gap,
        metrics,
        turnover,
        tracking: tracking && { ...tracking, benchmark: undefined },
        datasets: meanDatasetWeights && datasets,
        meanDatasetWeights,
        returns,
      })),
      deflatedSharpe: deflatedSharpe(
        Object.fromEntries(results.map((result) => [result.strategy, result.excessReturns])),
      ),
      warnings,
    }),
  };
}
