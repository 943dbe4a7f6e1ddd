/** An early fold may have too few rows for an answer where the whole window has enough. That must not stop a decision. */
import type { Span } from "../data/table.ts";
import type { Excerpt } from "../decisions/excerpt.ts";
import type { Fit } from "../decisions/fit-log.ts";
import type { Conditions, Fitter } from "../decisions/workspace.ts";
import { Status } from "../wasm/status.ts";
import type { Candidate } from "./candidates.ts";

/** Returns that differ by less than this share of their terms differ by the solver's tolerance alone. */
const RISKLESS = 1e-6;

/** With more rows than assets, only twins and cash leave a mix without variance. */
export const isShort = ({ start, end }: Span, { assets }: Excerpt): boolean => end - start <= assets.length;

/** Many weights then do as well, and which are found would depend on the fit before. */
function isRiskless(weights: Float64Array, { start, end }: Span, { table, firstRow }: Excerpt): boolean {
  const n = weights.length;
  const first = (start - firstRow) * n;
  for (let at = first + n; at < (end - firstRow) * n; at += n) {
    let [change, size] = [0, 0];
    for (let i = 0; i < n; i++) {
      const term = weights[i] * (table.values[at + i] - table.values[first + i]);
      change += term;
      size += Math.abs(term);
    }
    if (Math.abs(change) > RISKLESS * size) return false;
  }
  return true;
}

const isUnbounded = ({ status }: Fit): boolean =>
  status === Status.riskless || status === Status.endlessLeverage;

/** Gives the function that fits a candidate's folds, with its `fallbacks` in turn where its `fitter` has no one answer. */
export function foldFitter(
  { log, excerpt, fitter, fallbacks }: Candidate,
  conditions: Conditions,
): (rows: Span, riskFree: number) => Float64Array {
  let others: Fitter[] | undefined;
  return (rows, riskFree) => {
    let fit = fitter.fit(rows, riskFree, conditions);
    // A fold in which nothing moves holds 1/N.
    if (fit.status === Status.allConstant) return fit.weights;
    if (isUnbounded(fit) || (isShort(rows, excerpt) && isRiskless(fit.weights, rows, excerpt))) {
      others ??= fallbacks();
      for (const other of others) {
        fit = other.fit(rows, riskFree, conditions);
        log.hasShortFolds = true;
        if (!isUnbounded(fit)) break;
      }
    }
    log.check(fit, rows, excerpt);
    return fit.weights;
  };
}
