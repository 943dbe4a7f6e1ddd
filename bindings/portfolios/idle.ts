/** Finds assets whose returns are all 0, in any form of input. `problem/idle.ts` says what becomes of them. */
import { CrossfolioError } from "../data/errors.ts";
import { isIdleIn, type Table } from "../data/table.ts";
import { heldIdle, withIdleCash } from "../problem/idle.ts";
import type { Problem } from "../problem/problem.ts";
import { isNested, partsOf } from "./factors.ts";
import { isMoments, type Setting } from "./inputs.ts";
import type { Moments, ReturnsOrModel } from "./types.ts";

export function isIdle(input: ReturnsOrModel, { shape, checked }: Setting, column: number): boolean {
  const { rows, columns: n, factors } = shape;
  if (checked) {
    if (checked[column] !== 0) return false;
    if (!factors) return checked[n + column * (n + 1)] === 0;
    const { specificVariance, loadings } = partsOf(checked, n, factors.count);
    const own = loadings.subarray(column * factors.count, (column + 1) * factors.count);
    return specificVariance[column] === 0 && own.every((loading) => loading === 0);
  }
  if (Array.isArray(input)) return input.every((row) => row?.[column] === 0);
  if (!isMoments(input)) return isIdleIn(input as Table, column, { start: 0, end: rows });
  const { mean, covariance } = input as Moments;
  if (mean[column] !== 0) return false;
  return (isNested(covariance) ? covariance[column]?.[column] : covariance[column * (n + 1)]) === 0;
}

/** Solves with the idle assets that are held as cash. If the limits need more of them, they get the least that does. */
export function holdingIdle<Result>(
  input: ReturnsOrModel,
  setting: Setting,
  kind: string,
  solve: (setting: Setting) => Result,
): Result {
  const cash = heldIdle(setting.problem, (column) => isIdle(input, setting, column));
  if (cash.length === 0) return solve(setting);
  let conflict: CrossfolioError | undefined;
  const problems = [withIdleCash(setting.problem, cash, kind), setting.problem];
  // The cap is ours, so it goes before any limit of the user's gives way.
  const firm: Problem[] =
    setting.problem.relax.length > 0 ? problems.map((own) => ({ ...own, relax: [] })) : [];
  for (const problem of [...firm, ...problems]) {
    try {
      return solve({ ...setting, problem });
    } catch (error) {
      if (!(error instanceof CrossfolioError && error.code === "infeasible")) throw error;
      if (!firm.includes(problem)) conflict ??= error;
    }
  }
  throw conflict;
}
