/** A benchmark series is solved as one more asset, which cannot be held and has all of the benchmark's weight. */
import { type Column, entryOf, type Problem, type Sides } from "./problem.ts";

export const seriesOf = ({ benchmark }: Problem): Float64Array | undefined =>
  benchmark && "returns" in benchmark ? benchmark.returns : undefined;

/** The problem with that further column, if its benchmark is a series. */
export function withSeriesColumn(problem: Problem): Problem {
  if (!seriesOf(problem)) return problem;
  const { count, assets, rows, costs } = problem;
  const widen = (values: Column, last = 0): Float64Array =>
    new Float64Array(count + 1).map((_, column) => (column < count ? entryOf(values, column) : last));
  const widenAny = (values: Float64Array | undefined): Float64Array | undefined => values && widen(values);
  const widenSides = ({ low, high }: Sides): Sides => ({ low: widen(low), high: widen(high) });
  return {
    ...problem,
    ...widenSides(problem),
    count: count + 1,
    assets: assets && [...assets, "the benchmark"],
    tradeBounds: problem.tradeBounds && widenSides(problem.tradeBounds),
    rows: rows.map((row) => ({ ...row, coefficients: widen(row.coefficients) })),
    current: widenAny(problem.current),
    costs: costs && {
      buy: widenAny(costs.buy),
      sell: widenAny(costs.sell),
      impact: widenAny(costs.impact),
      borrow: widenAny(costs.borrow),
      margin: costs.margin,
    },
    expectedReturns: widenAny(problem.expectedReturns),
    meanUncertainty: widenAny(problem.meanUncertainty),
    benchmark: { weights: widen(0, 1) },
  };
}

/** Moves rows of `columns` values apart, in place, and ends each with its value of `series`. */
export function appendSeries(values: Float64Array, columns: number, series: Float64Array): void {
  for (let row = series.length - 1; row >= 0; row--) {
    values.copyWithin(row * (columns + 1), row * columns, (row + 1) * columns);
    values[row * (columns + 1) + columns] = series[row];
  }
}
