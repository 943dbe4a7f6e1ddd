/** An early fold may have too few rows for an answer where the whole window has enough. That must not stop a decision. */
import type { Span } from "../data/table.ts";
import type { Fit, FitStep } from "../decisions/fit-log.ts";
import type { Excerpt } from "../decisions/spell.ts";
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

/** Gives the function that fits a candidate's folds, with its `fallbacks` in turn where `step` has no one answer. */
export function foldFitter(
  { log, labels, fallbacks }: Candidate,
  step: FitStep,
): (rows: Span, riskFree: number) => Float64Array {
  const opened: FitStep[] = [];
  return (rows, riskFree) => {
    let fit = step(rows, riskFree);
    // A fold in which nothing moves holds 1/N.
    if (fit.status === Status.allConstant) return fit.weights;
    let isOpen = isUnbounded(fit) || (isShort(rows, labels) && isRiskless(fit.weights, rows, labels));
    for (let k = 0; isOpen && k < fallbacks.length; k++) {
      opened[k] ??= fallbacks[k]([]);
      fit = opened[k](rows, riskFree);
      isOpen = isUnbounded(fit);
      log.hasShortFolds = true;
    }
    log.check(fit, rows, labels);
    return fit.weights;
  };
}
