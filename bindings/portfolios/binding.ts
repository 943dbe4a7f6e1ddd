/** The limits that an optimum has reached, and what more room in each would be worth. */
import { assetName } from "../data/table.ts";
import { levelOf, limitsOf, unitOf } from "../problem/limits.ts";
import { entryOf, type Problem } from "../problem/problem.ts";
import type { Multipliers, Solution } from "../wasm/solution.ts";
import type { Rule } from "../wasm/solver.ts";
import { Status } from "../wasm/status.ts";
import type { Binding } from "./types.ts";

/** A limit is reached if it is this near, as a share of its scale. */
const REACHED = 1e-10;
/** The solver meets a limit on a variance less closely than a linear one. */
const DEVIATION_REACHED = 1e-7;

/** Whether a variance is at the limit on its root. */
const reaches = (variance: number, limit: number): boolean =>
  Math.sqrt(variance) >= (1 - DEVIATION_REACHED) * limit;

export const isTarget = ({ kind }: Rule): boolean => kind === "target-mean" || kind === "target-volatility";

/** How far the solver's own objective falls when the rule's objective gains one unit. */
function exchangeRate(rule: Rule, solution: Solution): number {
  const { riskTolerance, varianceWeight, variance, trackingVariance } = solution;
  switch (rule.kind) {
    case "max-sharpe":
      return riskTolerance * Math.sqrt(variance);
    case "mean-variance":
    case "target-volatility":
      return riskTolerance;
    case "min-risk":
      return 1;
    case "max-ratio":
      return riskTolerance * solution.risk;
    case "min-tracking-error":
      return Math.sqrt(trackingVariance);
    default:
      return varianceWeight * Math.sqrt(variance);
  }
}

const priceOf = (push: number, rate: number): number => (push <= 0 ? 0 : push / rate);

/**
 * The bounds and rows that are reached, but for what holds without being asked for: weights of at least 0, and a
 * sum of 1. Without multipliers their prices are NaN.
 */
export function reachedLimits(
  problem: Problem,
  weights: Float64Array,
  multipliers?: Multipliers,
  rate = Number.NaN,
): Binding[] {
  const { count, assets, low, high, budget } = problem;
  const multiplier = (at: number): number => multipliers?.bounds[at] ?? Number.NaN;
  const binding: Binding[] = [];

  const isCapped = high !== 1 || low !== 0 || budget.max > 1;
  for (let i = 0; i < count; i++) {
    const weight = weights[i];
    const isLow = weight === entryOf(low, i);
    const isHigh = isCapped && weight === entryOf(high, i) && !(isLow && multiplier(i) >= 0);
    if (!isHigh && (!isLow || weight === 0)) continue;
    const shadowPrice = priceOf(isHigh ? -multiplier(i) : multiplier(i), rate);
    binding.push({
      kind: "bound",
      name: assetName(assets, i),
      side: isHigh ? "max" : "min",
      limit: weight,
      shadowPrice,
    });
  }
  // Most calls give bounds alone, and the rest would slow the smallest of them.
  if (problem.terms.length === 1 && problem.terms[0] === "bounds") return binding;

  const limits = limitsOf(problem);
  const firstExposure = limits.findIndex(({ kind }) => kind === "exposure");
  limits.forEach((limit, row) => {
    const { kind, name, min, max } = limit;
    if (kind === "budget" && min === 1 && max === 1) return;
    const [level, push] = [levelOf(limit, weights), multipliers?.rows[row] ?? Number.NaN];
    const isMin = push > 0 || (!(push < 0) && level - min < max - level);
    if (!push && Math.abs(level - (isMin ? min : max)) > REACHED * unitOf(limit)) return;
    const index =
      kind === "group" ? { index: row - 1 } : kind === "exposure" && { index: row - firstExposure };
    binding.push({
      kind,
      name,
      ...index,
      side: isMin ? "min" : "max",
      limit: isMin ? min : max,
      shadowPrice: priceOf(Math.abs(push), rate),
    });
  });

  return binding;
}

export function bindingOf(rule: Rule, problem: Problem, solution: Solution): Binding[] {
  const { minMean, maxTrackingError } = problem;
  const { weights, mean, variance } = solution;
  // Where no tracking error is allowed, the solver's multipliers price that alone, and not the objective.
  const isUnpriced = maxTrackingError === 0 && !("risk" in rule) && rule.kind !== "min-tracking-error";
  const multipliers = isUnpriced ? undefined : solution.multipliers;
  const rate = exchangeRate(rule, solution);
  const binding = reachedLimits(problem, weights, multipliers, rate);
  const isTargeted = rule.kind === "target-mean" && rule.mean > minMean;
  const least = isTargeted ? rule.mean : minMean;
  // At the top of the frontier, the risk tolerance that reached it stands for the target.
  const meanPush = (multipliers?.mean ?? Number.NaN) + (isTargeted ? solution.riskTolerance : 0);
  const isPushed = least > -Infinity && (multipliers?.mean ?? 0) > 0;
  if (isPushed || Math.abs(mean - least) <= REACHED * (Math.abs(mean) + Math.sqrt(variance))) {
    const shadowPrice = priceOf(meanPush, rate);
    binding.push({
      kind: "mean",
      name: isTargeted ? "mean" : "minMean",
      side: "min",
      limit: least,
      shadowPrice,
    });
  }
  const meetsVolatility = rule.kind === "target-volatility" && solution.status !== Status.belowFrontier;
  if (meetsVolatility && (solution.varianceWeight > 0 || reaches(variance, rule.volatility))) {
    const shadowPrice = priceOf(solution.varianceWeight * rule.volatility, rate);
    binding.push({
      kind: "volatility",
      name: "volatility",
      side: "max",
      limit: rule.volatility,
      shadowPrice,
    });
  }
  const trackingError = Math.sqrt(solution.trackingVariance);
  const push = rule.kind === "min-tracking-error" ? 0 : solution.trackingWeight * trackingError;
  if (maxTrackingError < Infinity && (push > 0 || reaches(solution.trackingVariance, maxTrackingError))) {
    const shadowPrice = isUnpriced ? Number.NaN : priceOf(push, rate);
    binding.push({
      kind: "tracking-error",
      name: "maxTrackingError",
      side: "max",
      limit: maxTrackingError,
      shadowPrice,
    });
  }
  return binding;
}
