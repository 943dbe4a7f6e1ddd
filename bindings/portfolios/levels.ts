/** What a solution comes to under the terms of its mandate: the level of each limit, what gave way, and the objective. */
import { expm1, log } from "../data/elementary.ts";
import type { Warning } from "../data/errors.ts";
import { listNames } from "../data/errors.ts";
import { control, phrase, worded } from "../data/message.ts";
import { boundTermsOf } from "../problem/bounds.ts";
import { type AnyLimit, allLimitsOf, excessOf, isOnWeights, levelOf, unitOf } from "../problem/limits.ts";
import { boundSideOf, type Missed, sideOf } from "../problem/missed.ts";
import { benchmarkWeights, entryOf, type Problem } from "../problem/problem.ts";
import { isActive } from "../problem/terms/tracking.ts";
import type { Solution } from "../wasm/solution.ts";
import type { Rule } from "../wasm/solver.ts";
import { ratioOf } from "./outcome.ts";

/** A level within this share of its scale is at its limit. */
export const REACHED = 1e-10;
/** The solver meets a limit on a risk less closely than a linear one. */
export const RISK_REACHED = 1e-7;

/** A limit, its level, and how near to a side that must be to count as at it. */
export interface Reading {
  limit: AnyLimit;
  level: number;
  tolerance: number;
}

/** The volatility as `maxVolatility` and a target see it. */
export function doubtedVolatility(
  { varianceUncertainty }: Problem,
  { variance, grossVolatility }: Solution,
): number {
  const doubt = varianceUncertainty && varianceUncertainty * grossVolatility ** 2;
  return Math.sqrt(Math.max(0, variance) + doubt);
}

/** One for each of `allLimitsOf`. */
export function readingsOf(problem: Problem, solution: Solution): Reading[] {
  const { weights, mean, variance, trackingVariance, riskLimits } = solution;
  let risks = 0;
  return allLimitsOf(problem).map((limit) => {
    if (isOnWeights(limit))
      return { limit, level: levelOf(limit, weights), tolerance: REACHED * unitOf(limit) };
    const { kind } = limit;
    if (kind === "mean")
      return { limit, level: mean, tolerance: REACHED * (Math.abs(mean) + Math.sqrt(variance)) };
    const level =
      kind === "risk"
        ? riskLimits[risks++].value
        : kind === "volatility"
          ? doubtedVolatility(problem, solution)
          : Math.sqrt(Math.max(0, trackingVariance));
    const size = Math.max(Math.abs(limit.max), (REACHED * Math.sqrt(variance)) / RISK_REACHED);
    return { limit, level, tolerance: RISK_REACHED * size };
  });
}

/** The limits that may give way and did, and apart those that `relax` let. */
export function missedOf(problem: Problem, solution: Solution): { missed: Missed[]; relaxed: Missed[] } {
  const { relax, maxAssets } = problem;
  const { weights } = solution;
  const [missed, relaxed]: Missed[][] = [[], []];
  const add = ({ kind, name, limit }: Omit<Missed, "level">, level: number, isPriced = false): void => {
    missed.push({ kind, name, limit, level });
    if (!isPriced) relaxed.push(missed[missed.length - 1]);
  };
  for (const { limit, level, tolerance } of readingsOf(problem, solution)) {
    const isPriced = limit.price < Infinity;
    if ((isPriced || relax.includes(limit.term)) && excessOf(limit, level) > tolerance)
      add(sideOf(limit, level > limit.max ? "max" : "min"), level - limit.offset, isPriced);
  }
  for (const term of boundTermsOf(problem).filter((own) => relax.includes(own.term))) {
    weights.forEach((weight, i) => {
      const level = weight - entryOf(term.origin, i);
      const range = { min: entryOf(term.low, i), max: entryOf(term.high, i) };
      if (excessOf(range, level) > REACHED)
        add(boundSideOf(term, level > range.max ? "max" : "min", problem, i), level);
    });
  }
  const held = maxAssets < Infinity ? weights.filter(Boolean).length : 0;
  if (held > maxAssets) add({ kind: "holdings", name: "maxAssets", limit: maxAssets }, held);
  return { missed, relaxed };
}

export function relaxedWarning(relaxed: readonly Pick<Missed, "name">[]): Warning {
  const names = listNames([...new Set(relaxed.map(({ name }) => name))]);
  return {
    code: "relaxed",
    ...worded(
      phrase`the mandate cannot be met, so ${control("relax")} let the limits of ${names} give way by the least that would do`,
    ),
  };
}

/** The net mean, less the doubts about it and the price of each excess. */
export function objectiveMean(problem: Problem, solution: Solution, isPriced: boolean): number {
  const { meanUncertainty } = problem;
  const { weights } = solution;
  let { mean } = solution;
  for (let i = 0; meanUncertainty && i < weights.length; i++)
    mean -= meanUncertainty[i] * Math.abs(weights[i]);
  for (const { limit, level } of isPriced ? readingsOf(problem, solution) : [])
    if (limit.price < Infinity) mean -= limit.price * excessOf(limit, level);
  return mean;
}

/** The variance that the rule weighs, with both doubts. */
export function objectiveVariance(rule: Rule, problem: Problem, solution: Solution): number {
  const { varianceUncertainty, ridge } = problem;
  const { weights } = solution;
  const isCentred = isActive(rule);
  let variance = Math.max(0, isCentred ? solution.trackingVariance : solution.variance);
  if (varianceUncertainty > 0)
    variance += varianceUncertainty * (isCentred ? solution.grossTracking : solution.grossVolatility) ** 2;
  if (ridge === 0) return variance;
  const centre = isCentred ? benchmarkWeights(problem) : undefined;
  // A benchmark series counts as one more asset, of which the portfolio is short.
  let squares = Number(isCentred && !centre);
  for (let i = 0; i < weights.length; i++) squares += (weights[i] - (centre?.[i] ?? 0)) ** 2;
  return variance + ridge * squares;
}

/** What risk parity makes highest: exp(Σ bᵢ ln wᵢ) / risk, where the assets that can be held share the budgets. */
export function parityOf(
  rule: Rule & { kind: "risk-parity" },
  { weights, constants, variance, risk }: Pick<Solution, "weights" | "constants" | "variance" | "risk">,
): number {
  const fixed = new Set(constants);
  let [logarithms, total] = [0, 0];
  for (let i = 0; i < weights.length; i++) {
    const budget = weights[i] > 0 && !fixed.has(i) ? (rule.budgets?.[i] ?? 1) : 0;
    if (budget > 0) logarithms += budget * log(weights[i]);
    total += budget;
  }
  return total && 1 / (1 + expm1(-logarithms / total)) / ("risk" in rule ? risk : Math.sqrt(variance));
}

/** The value that was optimized, from the objective's mean, or the sum that stands in its place, and its variance. */
export function objectiveOf(
  rule: Rule,
  mean: number,
  variance: number,
  risk: number,
  riskFree: number,
): number {
  switch (rule.kind) {
    case "max-mean":
    case "target-volatility":
      return mean;
    case "mean-variance":
      return mean - (rule.riskAversion / 2) * variance;
    case "max-sharpe":
      return ratioOf(mean - riskFree, Math.sqrt(variance));
    case "max-diversification":
      return ratioOf(mean, Math.sqrt(variance));
    case "max-ratio":
      return ratioOf(mean - riskFree, Math.max(0, risk));
    case "min-risk":
      return risk;
    default:
      return Math.sqrt(variance);
  }
}
