/** The limits that an optimum has reached, and what more room in each would be worth. */
import { listed } from "../data/json.ts";
import { type BoundTerm, boundsOf, boundTermsOf, edgeOf } from "../problem/bounds.ts";
import { excessOf, isOnWeights, type Limit, levelOf, limitsOf, unitOf } from "../problem/limits.ts";
import { boundSideOf, type LimitSide, sideOf } from "../problem/missed.ts";
import type { LimitTerm } from "../problem/problem.ts";
import { entryOf, type Problem } from "../problem/problem.ts";
import { withoutTerm } from "../problem/relaxing.ts";
import type { Multipliers, Solution } from "../wasm/solution.ts";
import type { Rule } from "../wasm/solver.ts";
import { Status } from "../wasm/status.ts";
import {
  doubtedVolatility,
  objectiveVariance,
  parityOf,
  REACHED,
  RISK_REACHED,
  readingsOf,
} from "./levels.ts";
import type { Binding } from "./types.ts";

export const isTarget = ({ kind }: Rule): boolean => kind === "target-mean" || kind === "target-volatility";

/** How far the solver's own objective falls when the rule's objective gains one unit. */
function exchangeRate(rule: Rule, problem: Problem, solution: Solution): number {
  const { riskTolerance, varianceWeight } = solution;
  switch (rule.kind) {
    case "max-sharpe":
    case "max-diversification":
      return riskTolerance * Math.sqrt(objectiveVariance(rule, problem, solution));
    case "max-mean":
    case "mean-variance":
    case "target-volatility":
      return riskTolerance;
    case "min-risk":
      return 1;
    case "risk-parity":
      return ("risk" in rule ? solution.risk : varianceWeight * solution.variance) / parityOf(rule, solution);
    case "max-ratio":
      return riskTolerance * solution.risk;
    default:
      return varianceWeight * Math.sqrt(objectiveVariance(rule, problem, solution));
  }
}

function priced(side: LimitSide, push: number, rate: number): Binding {
  (side as Binding).shadowPrice = push <= 0 ? 0 : push / rate;
  return side as Binding;
}

/** Where terms coincide on an asset, the first has the price. A weight of at least 0 holds without being asked for. */
function reachedBounds(
  problem: Problem,
  weights: Float64Array,
  multipliers: Multipliers | undefined,
  rate: number,
): Binding[] {
  const { low, high } = boundsOf(problem);
  const terms = boundTermsOf(problem);
  const isCapped = problem.high !== 1 || problem.low !== 0 || problem.budget.max > 1;
  const termAt = (edge: "low" | "high", i: number): BoundTerm =>
    terms.find((term) => edgeOf(term, edge, i) === weights[i]) ?? terms[terms.length - 1];
  const binding: Binding[] = [];
  for (let i = 0; i < weights.length; i++) {
    const push = multipliers?.bounds[i] ?? Number.NaN;
    const isLow = weights[i] === entryOf(low, i);
    const isHigh = weights[i] === entryOf(high, i) && !(isLow && push >= 0);
    if (!isHigh && !isLow) continue;
    const term = terms.length === 1 ? terms[0] : termAt(isHigh ? "high" : "low", i);
    if (term.kind === "bound" && (isHigh ? !isCapped : weights[i] === 0)) continue;
    binding.push(priced(boundSideOf(term, isHigh ? "max" : "min", problem, i), isHigh ? -push : push, rate));
  }
  return binding;
}

/** The bounds of a term that gave way share one price, which those past their edge have. */
function missedBounds(
  problem: Problem,
  weights: Float64Array,
  pushes: Partial<Record<string, number>>,
  rate: number,
): Binding[] {
  return boundTermsOf(problem).flatMap((term) => {
    const push = pushes[term.term];
    if (push === undefined) return [];
    return Array.from(weights).flatMap((weight, i) => {
      const side = weight > edgeOf(term, "high", i) ? "max" : weight < edgeOf(term, "low", i) && "min";
      return side ? priced(boundSideOf(term, side, problem, i), push, rate) : [];
    });
  });
}

/** A sum of 1 holds without being asked for. */
function reachedRow(limit: Limit, weights: Float64Array, multiplier: number, rate: number): Binding[] {
  const { kind, min, max } = limit;
  // Only rounding pushes from a side that has no limit.
  const push = (multiplier > 0 && min === -Infinity) || (multiplier < 0 && max === Infinity) ? 0 : multiplier;
  const level = levelOf(limit, weights);
  const tolerance = REACHED * unitOf(limit);
  const isPassed = excessOf(limit, level) > tolerance;
  if (kind === "budget" && min === 1 && max === 1 && !isPassed) return [];
  const isMin = push > 0 || (!(push < 0) && level - min < max - level);
  if (!push && !isPassed && Math.abs(level - (isMin ? min : max)) > tolerance) return [];
  return [priced(sideOf(limit, isMin ? "min" : "max"), Math.abs(push), rate)];
}

/** The bounds, and the limits on the weights alone, that are reached. Without multipliers their prices are NaN. */
export function reachedLimits(
  problem: Problem,
  weights: Float64Array,
  multipliers?: Multipliers,
  rate = Number.NaN,
): Binding[] {
  const pushes = multipliers?.missedBounds;
  const firm = pushes ? (Object.keys(pushes) as LimitTerm[]).reduce(withoutTerm, problem) : problem;
  const binding = reachedBounds(firm, weights, multipliers, rate);
  if (pushes) binding.push(...missedBounds(problem, weights, pushes, rate));
  // Most calls give bounds alone, and the rest would slow the smallest of them.
  if (problem.terms.length === 1 && problem.terms[0] === "bounds") return binding;
  for (const limit of limitsOf(problem))
    binding.push(...reachedRow(limit, weights, multipliers?.rows[limit.id] ?? Number.NaN, rate));
  return binding;
}

/** `minMean`, or a target above it. */
function reachedMean(
  rule: Rule,
  { minMean }: Problem,
  solution: Solution,
  push: number,
  rate: number,
): Binding[] {
  const { mean, variance, riskTolerance } = solution;
  const isTargeted = rule.kind === "target-mean" && rule.mean > minMean;
  const limit = isTargeted ? rule.mean : minMean;
  if (limit === -Infinity) return [];
  const tolerance = REACHED * (Math.abs(mean) + Math.sqrt(variance));
  const isPassed = !isTargeted && mean < limit;
  if (!(push > 0 || isPassed || Math.abs(mean - limit) <= tolerance)) return [];
  // At the top of the frontier, the risk tolerance that reached it stands for the target.
  const side = { kind: "mean", name: isTargeted ? "mean" : "minMean", side: "min", limit } as const;
  return [priced(side, push + (isTargeted ? riskTolerance : 0), rate)];
}

function reachedTargetVolatility(
  limit: number,
  problem: Problem,
  solution: Solution,
  rate: number,
): Binding[] {
  const { status, varianceWeight } = solution;
  const isReached = varianceWeight > 0 || doubtedVolatility(problem, solution) >= (1 - RISK_REACHED) * limit;
  if (status === Status.belowFrontier || !isReached) return [];
  return [
    priced({ kind: "volatility", name: "volatility", side: "max", limit }, varianceWeight * limit, rate),
  ];
}

/** The volatility, the tracking error and the risks of scenarios. The first two are weighed as half their squares. */
function reachedRisks(problem: Problem, solution: Solution, rate: number): Binding[] {
  const { volatilityWeight, trackingWeight, riskLimits } = solution;
  let risks = 0;
  return readingsOf(problem, solution).flatMap(({ limit, level, tolerance }) => {
    if (isOnWeights(limit) || limit.kind === "mean") return [];
    const own = limit.kind === "risk" ? riskLimits[risks++] : undefined;
    const push = own
      ? own.multiplier
      : level * (limit.kind === "volatility" ? volatilityWeight : trackingWeight);
    if (!(push > 0 || level >= limit.max - tolerance)) return [];
    const binding = priced(sideOf(limit, "max"), Number.isNaN(rate) ? rate : push, rate);
    if (own?.scenarioWeights && push > 0) binding.scenarioWeights = listed(own.scenarioWeights);
    return binding;
  });
}

export function bindingOf(rule: Rule, problem: Problem, solution: Solution): Binding[] {
  const { maxTrackingError, maxVolatility, maxRisk, soft } = problem;
  // Where no tracking error is allowed, the solver's multipliers price that alone, and not the objective.
  const isUnpriced =
    maxTrackingError === 0 &&
    soft.maxTrackingError === Infinity &&
    !("risk" in rule) &&
    rule.kind !== "min-tracking-error";
  const multipliers = isUnpriced ? undefined : solution.multipliers;
  const rate = isUnpriced ? Number.NaN : exchangeRate(rule, problem, solution);
  const binding = reachedLimits(problem, solution.weights, multipliers, rate);
  if (problem.minMean > -Infinity || rule.kind === "target-mean")
    binding.push(...reachedMean(rule, problem, solution, multipliers?.mean ?? Number.NaN, rate));
  if (rule.kind === "target-volatility")
    binding.push(...reachedTargetVolatility(rule.volatility, problem, solution, rate));
  if (maxTrackingError < Infinity || maxVolatility < Infinity || maxRisk.length > 0)
    binding.push(...reachedRisks(problem, solution, rate));
  return binding;
}
