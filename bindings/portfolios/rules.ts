/** Which terms have a meaning for which objective. */
import { CrossfolioError } from "../data/errors.ts";
import { control, phrase } from "../data/message.ts";
import { lacks } from "../problem/definition.ts";
import type { Problem } from "../problem/problem.ts";
import type { Rule } from "../wasm/solver.ts";

/**
 * Refuses a term that the rule needs and lacks, or that would change nothing.
 * @param isReported - Whether the caller reports the mean, which `expectedReturns` then changes.
 */
export function checkRule({ kind }: Pick<Rule, "kind">, problem: Problem, isReported: boolean): void {
  if (kind === "min-tracking-error" && !problem.benchmark)
    throw new CrossfolioError(
      "option",
      phrase`${kind} needs ${control("benchmark")}: its weights, or its returns`,
    );
  if (!kind.startsWith("min-") || problem.minMean > -Infinity) return;
  if (!problem.costs && (!problem.expectedReturns || isReported)) return;
  const reason = phrase`${control("minMean")}, since ${kind} does not weigh the mean`;
  if (problem.costs)
    throw lacks("tradingCost", phrase`${reason}: to trade less, set ${control("maxTurnover")}`);
  throw lacks("expectedReturns", reason);
}
