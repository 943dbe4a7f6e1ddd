/** A benchmark series is solved as one more asset, which cannot be held and has all of the benchmark's weight. */
import { entryOf, type Problem } from "./problem.ts";

export const seriesOf = ({ benchmark }: Problem): Float64Array | undefined =>
  benchmark && "returns" in benchmark ? benchmark.returns : undefined;

/** The problem with that further column, if its benchmark is a series. */
export function withSeriesColumn(problem: Problem): Problem {
  if (!seriesOf(problem)) return problem;
  const { count, low, high } = problem;
  const widen = (entry: (column: number) => number, last = 0): Float64Array =>
    new Float64Array(count + 1).map((_, column) => (column < count ? entry(column) : last));
  // Whatever holds a number for each asset gets a 0 for the series.
  const widenColumns = <Fields extends object>(fields: Fields): Fields =>
    Object.fromEntries(
      Object.entries(fields).map(([key, value]) => [
        key,
        value instanceof Float64Array ? widen((i) => value[i]) : value,
      ]),
    ) as Fields;
  return {
    ...widenColumns(problem),
    count: count + 1,
    assets: problem.assets && [...problem.assets, "the benchmark"],
    low: widen((i) => entryOf(low, i)),
    high: widen((i) => entryOf(high, i)),
    rows: problem.rows.map(widenColumns),
    benchmark: { weights: widen(() => 0, 1) },
  };
}

/** Moves rows of `columns` values apart, in place, and ends each with its value of `series`. */
export function appendSeries(values: Float64Array, columns: number, series: Float64Array): void {
  for (let row = series.length - 1; row >= 0; row--) {
    values.copyWithin(row * (columns + 1), row * columns, (row + 1) * columns);
    values[row * (columns + 1) + columns] = series[row];
  }
}
