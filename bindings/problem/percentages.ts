/** Tells weights that were given in percent from those of a book that is really leveraged. */
import { CrossfolioError } from "../data/errors.ts";
import { type Control, phrase } from "../data/message.ts";
import { rounded } from "./definition.ts";
import { entryOf, type Problem } from "./problem.ts";

/** Up to this sum, and twice as much long and short, weights are believed whatever the terms are. */
const BELIEVED = 10;
/** A book may have drifted to this many times the leverage that its terms allow. */
const DRIFT = 2;

/** The most that Σ|w| can be within the terms. */
function mostGross({ count, low, high, budget, maxLeverage }: Problem): number {
  let [sizes, shorts] = [0, 0];
  for (let i = 0; i < count; i++) {
    sizes += Math.max(-entryOf(low, i), entryOf(high, i));
    shorts += Math.max(0, -entryOf(low, i));
  }
  return Math.min(maxLeverage, sizes, budget.max + 2 * shorts);
}

/** Refuses a sum far past any that the terms name, and longs and shorts far past what they allow that do not sum to about 1. */
export function checkNotPercentages(name: Control | string, weights: Float64Array, problem: Problem): void {
  let [net, gross] = [0, 0];
  for (let i = 0; i < weights.length; i++) {
    net += weights[i];
    gross += Math.abs(weights[i]);
  }
  if (gross <= BELIEVED) return;
  const named = [problem.budget.min, problem.budget.max, problem.maxLeverage].filter(Number.isFinite);
  const isNetTooLarge = Math.abs(net) > Math.max(BELIEVED, ...named.map((one) => DRIFT * Math.abs(one)));
  const isGrossTooLarge =
    gross > Math.max(2 * BELIEVED, DRIFT * mostGross(problem)) && Math.abs(net - 1) > 0.5;
  if (!isNetTooLarge && !isGrossTooLarge) return;
  const evidence = isNetTooLarge ? `sum to ${rounded(net)}` : `total ${rounded(gross)} long and short`;
  throw new CrossfolioError(
    "option",
    phrase`the weights of ${name} ${evidence}, so they look like percentages: give fractions, such as 0.6 for 60%`,
  );
}
