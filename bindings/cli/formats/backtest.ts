/** What `backtest` prints. 1/N is the last of the results. */
import type { Table } from "../../data/table.ts";
import { deflatedSharpe } from "../../study/deflated.ts";
import type { ComparedBacktest } from "../../study/setting.ts";
import { judge } from "../../study/verdict.ts";
import { type BacktestOutcome, backtestView } from "../../views/backtest.ts";
import { type Formats, paragraphsOf, toCsv } from "../output.ts";

const periodHeading = ({ dates }: ComparedBacktest): string => (dates ? "date" : "period");
const periodName = ({ dates }: ComparedBacktest, period: number): string | number =>
  dates?.[period] ?? period + 1;

/** Cells that are turned into text at a time. */
const CELLS_AT_ONCE = 1 << 16;

/** What a strategy held at the start of each period, as CSV, a few rows at a time. */
export async function weightLines(result: ComparedBacktest, withHeader: boolean): Promise<Iterable<string>> {
  const { values, assets } = result.weights as Table;
  const header = withHeader ? await toCsv([[periodHeading(result), "strategy", ...assets]]) : "";
  const labels = await toCsv(Array.from(result.returns, (_, t) => [periodName(result, t), result.strategy]));
  const starts = labels.trimEnd().split("\n");
  const step = Math.ceil(CELLS_AT_ONCE / assets.length);
  // Numbers need no quoting, and the CSV writer would take far longer over them.
  const lineOf = (start: string, t: number): string =>
    `${start},${values.subarray(t * assets.length, (t + 1) * assets.length).join()}\n`;
  return (function* () {
    yield header;
    for (let first = 0; first < starts.length; first += step)
      yield starts
        .slice(first, first + step)
        .map((start, t) => lineOf(start, first + t))
        .join("");
  })();
}

function verdictFields({ results, options }: BacktestOutcome): object {
  const { deflatedSharpe: deflatedLead, ...others } = judge(results, options?.cost ?? 0);
  return { deflatedLead, ...others };
}

export function backtestFormats(outcome: BacktestOutcome, assets: readonly string[]): Formats {
  const { results, datasets, warnings } = outcome;
  const [first] = results;
  const { dates, returns } = first;
  const own = first.tracking?.benchmark;
  const series = [...results, ...(own ? [{ strategy: "benchmark", ...own }] : [])];
  return {
    table: () => paragraphsOf(backtestView(outcome)),
    csv: () => [
      [periodHeading(first), ...series.map(({ strategy }) => strategy)],
      ...Array.from(returns, (_, t) => [periodName(first, t), ...series.map((one) => one.returns[t])]),
    ],
    json: () => ({
      assets,
      periods: returns.length,
      dates,
      census: first.census,
      benchmark: own && { metrics: own.metrics, turnover: own.turnover, returns: own.returns },
      pairing: results.find((result) => result.pairing.length > 0)?.pairing ?? [],
      results: results.map(
        ({ strategy, metrics, gap, turnover, tracking, meanDatasetWeights, ...result }) => ({
          strategy,
          hasGivenForecasts: result.hasGivenForecasts,
          ssr: metrics.sharpe,
          gap,
          metrics,
          turnover,
          costs: result.costs,
          risk: result.risk,
          missed: result.missed,
          warnings: result.warnings.map(({ code, message }) => ({ code, message })),
          tracking: tracking && { ...tracking, benchmark: undefined },
          datasets: meanDatasetWeights && datasets,
          meanDatasetWeights,
          isProved: result.isProved,
          optimalityGap: result.optimalityGap,
          moneyWeighted: result.moneyWeighted,
          taxes: result.taxes,
          afterTax: result.afterTax,
          values: result.values,
          returns: result.returns,
        }),
      ),
      deflatedSharpe: deflatedSharpe(
        Object.fromEntries(results.map((result) => [result.strategy, result.excessReturns])),
      ),
      ...verdictFields(outcome),
      warnings,
    }),
  };
}
