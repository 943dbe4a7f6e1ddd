/** The shares of the risk that risk parity gives to the assets. */
import { checkNonNegative } from "../data/checks.ts";
import { CrossfolioError, listNames } from "../data/errors.ts";
import { type ByAsset, resolveByAsset } from "../problem/by-asset.ts";
import type { Problem } from "../problem/problem.ts";

/** The assets that a strategy's options speak of, and the columns among them that it may hold. Default: all. */
export type Universe = Pick<Problem, "count" | "assets"> & { columns?: readonly number[] };

/** One budget for each column, with a mean of 1. */
export function resolveBudgets(given: ByAsset, universe: Universe): Float64Array {
  const all = resolveByAsset("riskBudgets", given, universe, Number.NaN, checkNonNegative);
  const columns = universe.columns ?? [...all.keys()];
  const missing = columns.filter((column) => Number.isNaN(all[column]));
  if (missing.length > 0) {
    const names = listNames(missing.map((column) => universe.assets?.[column] ?? `#${column}`));
    throw new CrossfolioError(
      "option",
      `riskBudgets lacks ${names}: give every asset one, or 0 to leave it out`,
    );
  }
  const total = columns.reduce((sum, column) => sum + all[column], 0);
  if (total === 0) throw new CrossfolioError("option", "riskBudgets are 0 for every asset that may be held");
  return Float64Array.from(columns, (column) => (all[column] / total) * columns.length);
}
