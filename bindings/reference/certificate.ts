/**
 * Checks an answer without solving for one: how far it breaks a limit, and how much better any portfolio could be
 * by the Lagrangian whose multipliers are its shadow prices.
 */

import { type Limit, levelOf, limitsOf, unitOf } from "../problem/limits.ts";
import { entryOf, type Problem as Mandate, onChosenAssets } from "../problem/problem.ts";
import { largest } from "./algebra.ts";
import {
  type Claim,
  type Figures,
  figuresOf,
  type Objective,
  type Risk,
  type Slopes,
  slopesOf,
} from "./figures.ts";
import {
  type Box,
  boundOf,
  budgetPrice,
  correctedBound,
  type Part,
  ROUNDING,
  type Tangent,
} from "./lagrangian.ts";
import type { Risks } from "./moments.ts";

/** A target is one more limit. */
interface Problem extends Mandate {
  maxVolatility: number;
}

/** Both figures are free of scale. */
export interface Verdict {
  /** The largest violation of a limit. */
  infeasibility: number;
  /** The most that the objective could still gain, with the assets that `maxAssets` or `minPosition` chose. */
  gap: number;
  /** Whether both are within rounding: 1e-9 and 1e-7. */
  isProved: boolean;
}

export const FEASIBLE = 1e-9;
export const OPTIMAL = 1e-7;

function infeasibilityOf(
  problem: Problem,
  riskFree: number,
  weights: Float64Array,
  figures: Figures,
): number {
  const { low, high, maxAssets, minPosition, minMean, maxTrackingError } = problem;
  const held = weights.filter((weight) => weight !== 0);
  const outside = (level: number, min: number, max: number): number => Math.max(min - level, level - max);
  const share = (excess: number, size: number): number => (excess <= 0 ? 0 : excess / size);
  return [
    ...weights.map((weight, i) => outside(weight, entryOf(low, i), entryOf(high, i))),
    ...limitsOf(problem).map(
      (limit) => outside(levelOf(limit, weights), limit.min, limit.max) / unitOf(limit),
    ),
    share(minMean - riskFree - figures.gain, figures.grossGain + Math.abs(riskFree)),
    share(figures.tracking.value - maxTrackingError, figures.tracking.gross),
    share(figures.volatility.value - problem.maxVolatility, figures.volatility.gross),
    held.length - maxAssets,
    ...held.map((weight) => minPosition - Math.abs(weight)),
  ].reduce((worst, violation) => Math.max(worst, violation), 0);
}

/** Infinite bounds end at twice the answer's size, as a convex problem with no better point nearby has none. */
function boxOf({ low, high }: Problem, { weights, isFixed }: Claim, reach: number): Box {
  return {
    weights,
    low: weights.map((weight, i) => (isFixed[i] ? weight : Math.max(entryOf(low, i), -reach))),
    high: weights.map((weight, i) => (isFixed[i] ? weight : Math.min(entryOf(high, i), reach))),
  };
}

function limitPart(limit: Limit, weights: Float64Array, price: number): Part {
  const { coefficients = new Float64Array(weights.length), kinks, min, max } = limit;
  const level = levelOf(limit, weights);
  return {
    price,
    slopes: coefficients.map((coefficient) => -coefficient),
    kinks: kinks && { at: kinks, rates: new Float64Array(weights.length).fill(1) },
    // Huge prices that cancel would otherwise round the objective's slope away.
    rounding: coefficients.map((coefficient) => -Number.EPSILON * (kinks ? 1 : Math.abs(coefficient))),
    room: { below: level - min, above: max - level },
  };
}

/** The objective, and each limit that binds at its price. Any prices give a bound, so one that is not known is 0. */
function partsOf(problem: Problem, riskFree: number, claim: Claim, figures: Figures, slopes: Slopes): Part[] {
  const { minMean, maxTrackingError, maxVolatility, current, horizon } = problem;
  const costs = problem.costs?.buy?.map((rate) => rate / horizon);
  const { excess, volatility, tracking, own } = figures;
  const gain: Tangent = {
    slopes: excess,
    kinks: current && costs && { at: current, rates: costs },
    rounding: excess.map((mean) => ROUNDING * Math.abs(mean)),
  };
  const against = ({ gradient, rounding }: Pick<Risk, "gradient" | "rounding">): Tangent => ({
    slopes: gradient.map((slope) => -slope),
    rounding,
  });
  const parts: Part[] = [
    { ...gain, price: slopes.gain },
    { ...against(own), price: slopes.own },
    { ...against(tracking), price: slopes.tracking },
  ];
  const limits = limitsOf(problem);
  for (const { kind, index = 0, side, shadowPrice } of claim.binding) {
    const price = shadowPrice || 0;
    const limit: Limit | undefined = limits.filter((one) => one.kind === kind)[index];
    const add = (tangent: Tangent, above: number): void => {
      if (above < Infinity) parts.push({ ...tangent, price, room: { below: Infinity, above } });
    };
    if (limit) parts.push(limitPart(limit, claim.weights, side === "max" ? price : -price));
    else if (kind === "mean") add(gain, figures.gain + riskFree - minMean);
    else if (kind === "tracking-error") add(against(tracking), maxTrackingError - tracking.value);
    else if (kind === "volatility") add(against(volatility), maxVolatility - volatility.value);
  }
  // A ratio is itself the price of its risk, so a change in that price adds as much to the bound.
  if (slopes.isRatio) parts.push({ ...against(own), price: 0, room: { below: own.value, above: own.value } });
  return parts;
}

/** The most that the objective could gain. */
function gapOf(problem: Problem, riskFree: number, claim: Claim, figures: Figures, slopes: Slopes): number {
  const { weights, binding } = claim;
  if (binding.some(({ shadowPrice }) => shadowPrice < 0)) return Infinity;
  const reach = 2 * weights.reduce((total, weight) => total + Math.abs(weight), 1);
  const box = boxOf(problem, claim, reach);
  const parts = partsOf(problem, riskFree, claim, figures, slopes);
  // A budget of 1 is not listed as binding.
  if (problem.budget.min === problem.budget.max && !binding.some(({ kind }) => kind === "budget"))
    parts.push({
      ...limitPart(limitsOf(problem)[0], weights, budgetPrice(parts, box)),
      room: { below: 0, above: 0 },
    });
  const slack = slopes.own && slopes.own * figures.own.slack;
  const bound = slack + boundOf(parts, box);
  const enough = OPTIMAL * slopes.size;
  if (!(Math.min(bound, slopes.most) > enough && bound < Infinity)) return bound;
  const doubt = doubtOf(parts, figures);
  return Math.min(bound, slack + correctedBound(parts, box, doubt, enough / (reach * weights.length)));
}

/**
 * How far errors in the prices may move a slope. A variance loses twice the digits that its gradient does, and no
 * price is held to more digits than the gap is.
 */
function doubtOf(parts: readonly Part[], { own, volatility, tracking }: Figures): number {
  const risks = own.rounding === volatility.rounding ? [own, tracking] : [own, volatility, tracking];
  return risks.reduce((total, { value, gross, rounding }) => {
    const price = parts.reduce((sum, part) => sum + (part.rounding === rounding ? part.price : 0), 0);
    const magnified = Math.max(value && gross / Math.abs(value), OPTIMAL / ROUNDING);
    return total + price * largest(rounding) * magnified;
  }, 0);
}

/** @param mandate - With weights for a benchmark. */
export function judge(
  model: Risks,
  mandate: Mandate,
  objective: Objective,
  riskFree: number,
  claim: Claim,
): Verdict {
  const problem = {
    ...mandate,
    minMean: Math.max(mandate.minMean, objective.kind === "target-mean" ? objective.mean : -Infinity),
    maxVolatility: objective.kind === "target-volatility" ? objective.volatility : Infinity,
  };
  const figures = figuresOf(model, problem, riskFree, claim);
  const slopes = slopesOf(objective, figures);
  const infeasibility = infeasibilityOf(problem, riskFree, claim.weights, figures);
  const bound = gapOf(
    { ...problem, ...onChosenAssets(problem, claim.weights) },
    riskFree,
    claim,
    figures,
    slopes,
  );
  const gain = Math.min(Number.isNaN(bound) ? Infinity : bound, slopes.most);
  const gap = gain === 0 ? 0 : gain < Infinity ? gain / slopes.size : Infinity;
  return { infeasibility, gap, isProved: infeasibility <= FEASIBLE && gap <= OPTIMAL };
}
