/** What an answer gains and risks, each with a tangent, and how its objective moves with them. */
import type { ByAsset } from "../problem/by-asset.ts";
import { costOfHoldings, costOfTrades } from "../problem/costs.ts";
import { benchmarkWeights, entryOf, type Problem } from "../problem/problem.ts";
import type { CheckedRisk, Risk } from "../problem/risk.ts";
import { isActive } from "../problem/terms/tracking.ts";
import { dot, largest, sum, vector } from "./algebra.ts";
import { type Distances, ROUNDING, type Tangent } from "./lagrangian.ts";
import type { Risks } from "./moments.ts";
import type { Support } from "./risks.ts";

export type Objective =
  | { kind: "max-sharpe" | "min-variance" | "min-tracking-error" | "max-mean" | "max-diversification" }
  | { kind: "mean-variance"; riskAversion: number; active?: boolean }
  | { kind: "min-risk" | "max-ratio"; risk?: Risk }
  | { kind: "risk-parity"; risk?: Risk; riskBudgets?: ByAsset }
  | { kind: "target-mean"; mean: number }
  | { kind: "target-volatility"; volatility: number };

export const weighsRows = (objective: Objective): objective is Objective & { risk?: Risk } =>
  objective.kind === "risk-parity"
    ? objective.risk !== undefined
    : ["min-risk", "max-ratio"].includes(objective.kind);

/** The data, and what is asked of it. */
export interface Setting {
  /** With weights for a benchmark. */
  problem: Problem;
  model: Risks;
  riskFree: number;
  /** Under risk parity: those of the assets that can be held. */
  budgets?: Float64Array;
  /** Measures a risk of scenarios, and bounds it by these weights of the rows. */
  support(risk: CheckedRisk, weights: Float64Array, scenarioWeights: ArrayLike<number> | undefined): Support;
}

/** An answer is proved if no portfolio beats it by more than this share of the objective's terms. */
export const OPTIMAL = 1e-7;

/** A figure of the answer. No portfolio improves on it by more than `tangent` does, plus `slack`. */
export interface Figure {
  value: number;
  /** The size of its terms: for a risk, what it would be if nothing diversified. */
  gross: number;
  /** Of a gain, or of minus a risk. */
  tangent: Tangent;
  slack: number;
  /** How far rounding may have moved the value, where that can be far more than a share of `gross`. */
  blur?: number;
}

/** The rounding of a variance, as a share of its terms. Its root keeps half the digits near 0. */
const VARIANCE_ROUNDING = 1e-14;

/** Errors in a price that comes from a variance lose twice the digits that its gradient does, and no price is held to more digits than the gap is. */
const doubtOf = (value: number, gross: number, rounding: Float64Array): number =>
  largest(rounding) * Math.max(value && gross / Math.abs(value), OPTIMAL / ROUNDING);

interface Deviation extends Partial<Pick<Problem, "varianceUncertainty" | "ridge">> {
  /** A benchmark, to measure from. */
  centre?: Float64Array;
}

/**
 * The root of xᵀSx + ridge·xᵀx + varianceUncertainty·(σᵀ|x|)², for x = w - centre. By Cauchy-Schwarz it lies
 * above its tangent even where that keeps the kinks of |x|.
 */
export function deviationOf(
  { times, risk }: Risks,
  weights: Float64Array,
  { centre, varianceUncertainty = 0, ridge = 0 }: Deviation,
): Figure {
  const x = centre ? weights.map((weight, i) => weight - centre[i]) : weights;
  const spread = dot(x.map(Math.abs), risk);
  // A portfolio that is nearly all cash is judged as if it held the least risky asset.
  const least = Math.min(...risk.filter(Boolean), Math.max(...risk));
  const terms = centre ? spread + Math.max(least, dot(weights.map(Math.abs), risk)) : Math.max(least, spread);
  const product = times(x).map((entry, i) => entry + ridge * x[i]);
  const value = Math.sqrt(Math.max(0, dot(x, product)) + varianceUncertainty * spread ** 2);
  const gross = Math.max(terms, value);
  const over = (values: Float64Array, scale: number): Float64Array =>
    values.map((entry) => (value > 0 ? (entry * scale) / value : 0));
  const rounding = over(risk, ROUNDING * gross);
  const kinks =
    varianceUncertainty > 0 ? [{ at: centre ?? 0, rates: over(risk, varianceUncertainty * spread) }] : [];
  const doubt = doubtOf(value, gross, rounding);
  const blur = Math.sqrt(value ** 2 + VARIANCE_ROUNDING * spread ** 2) - value;
  return { value, gross, tangent: { slopes: over(product, -1), kinks, rounding, doubt }, slack: 0, blur };
}

/** A risk of scenarios. No portfolio has less than `least`. */
export function scenarioRiskOf(
  { model, support }: Setting,
  risk: CheckedRisk,
  weights: Float64Array,
  scenarioWeights: ArrayLike<number> | undefined,
): Figure & { least: number } {
  const { value, gradient, rounding, slack, least } = support(risk, weights, scenarioWeights);
  const gross = Math.abs(value) + (deviationOf(model, weights, {}).gross || largest(model.risk));
  const doubt = doubtOf(value, gross, rounding);
  return {
    value,
    gross,
    tangent: { slopes: gradient.map((slope) => -slope), rounding, doubt },
    slack,
    least,
  };
}

/** The net mean over the risk-free rate. Its tangent leaves out the margin, which is no sum over the assets. */
export function netGainOf({ problem, model, riskFree }: Setting, weights: Float64Array): Figure {
  const { count, expectedReturns = model.mean, costs = {}, current, horizon } = problem;
  const excess = expectedReturns.map((mean) => mean - riskFree);
  const slopes = excess.slice();
  const kinks: Distances[] = [];
  /** Rates above and below a point are a kink and a tilt. */
  const charge = (at: Distances["at"], above?: Float64Array, below?: Float64Array, periods = 1): void => {
    if (!above && !below) return;
    const half = (rates: Float64Array | undefined, i: number): number => (rates?.[i] ?? 0) / periods / 2;
    kinks.push({ at, rates: vector(count, (i) => half(above, i) + half(below, i)) });
    for (let i = 0; i < count; i++) slopes[i] -= half(above, i) - half(below, i);
  };
  if (current) charge(current, costs.buy, costs.sell, horizon);
  charge(0, undefined, costs.borrow);
  const impact = current &&
    costs.impact && { at: current, rates: costs.impact.map((rate) => rate / horizon) };
  const cost =
    costOfHoldings(costs, weights) + (current ? costOfTrades(costs, current, weights) / horizon : 0);
  return {
    value: dot(excess, weights) - cost,
    gross: dot(excess.map(Math.abs), weights.map(Math.abs)) + cost,
    tangent: { slopes, kinks, impact, rounding: excess.map((mean) => ROUNDING * Math.abs(mean)) },
    slack: 0,
  };
}

/** The objective's mean: the net gain less the doubts, and less `penalty`, whose tangent the soft limits bring. */
export function doubtedGainOf(
  net: Figure,
  { meanUncertainty }: Problem,
  weights: Float64Array,
  penalty: number,
): Figure {
  const loss = penalty + (meanUncertainty ? dot(meanUncertainty, weights.map(Math.abs)) : 0);
  const kinks = [
    ...(net.tangent.kinks ?? []),
    ...(meanUncertainty ? [{ at: 0, rates: meanUncertainty }] : []),
  ];
  return { ...net, value: net.value - loss, gross: net.gross + loss, tangent: { ...net.tangent, kinks } };
}

/** What `max-diversification` has in place of a mean. */
export const summedVolatilityOf = ({ risk }: Risks, weights: Float64Array): Figure => ({
  value: dot(risk, weights),
  gross: dot(risk, weights.map(Math.abs)),
  tangent: { slopes: risk, rounding: risk.map((own) => ROUNDING * own) },
  slack: 0,
});

/**
 * exp(Σ bᵢ ln wᵢ), which risk parity has for a gain. It is concave. By the inequality of means, slopes that are each off
 * by a share `play` still bound it, within twice that share.
 */
export function geometricMeanOf(budgets: Float64Array, weights: Float64Array, play: number): Figure {
  const total = sum(budgets);
  const value = Math.exp(sum(budgets.map((budget, i) => budget && (budget / total) * Math.log(weights[i]))));
  const slopes = budgets.map((budget, i) => budget && (value * budget) / total / weights[i]);
  return {
    value,
    gross: value,
    tangent: { slopes, rounding: slopes.map((slope) => (ROUNDING + play) * slope) },
    slack: 2 * play * value,
  };
}

/** The standard deviation that an objective of variance weighs. */
export function ownDeviationOf(
  { problem, model }: Setting,
  objective: Objective,
  weights: Float64Array,
): Figure {
  const { varianceUncertainty, ridge } = problem;
  return deviationOf(model, weights, {
    centre: isActive(objective) ? benchmarkWeights(problem) : undefined,
    varianceUncertainty,
    ridge,
  });
}

/** How an objective to maximise rises with its gain, and falls with its risk. `most` is all that it can gain. */
export interface Slopes {
  gain: number;
  risk: number;
  size: number;
  most: number;
  isRatio?: boolean;
}

/** The size of the terms of a gain. Next to all cash is judged as if it held the asset with the least mean and costs. */
export function sizeOfGain({ gross, tangent: { slopes, kinks = [] } }: Figure): number {
  const sizes = slopes.map((slope, i) =>
    kinks.reduce((size, { rates }) => size + entryOf(rates, i), Math.abs(slope)),
  );
  return Math.max(
    gross,
    sizes.reduce((least, size) => Math.min(least, size || least), largest(sizes)),
  );
}

export function slopesOf(objective: Objective, gain: Figure, risk: Figure & { least?: number }): Slopes {
  const { value, gross, least = 0 } = risk;
  switch (objective.kind) {
    case "max-mean":
    case "target-volatility":
      return { gain: 1, risk: 0, size: gain.gross || gross || sizeOfGain(gain), most: Infinity };
    case "target-mean":
    case "min-variance":
    case "min-risk":
    case "min-tracking-error":
      return { gain: 0, risk: 1, size: gross, most: value - least };
    case "mean-variance": {
      const { riskAversion } = objective;
      return {
        gain: 1,
        risk: riskAversion * value,
        size: sizeOfGain(gain) + riskAversion * gross ** 2,
        most: Infinity,
      };
    }
    case "max-diversification":
    case "risk-parity":
    case "max-ratio":
    case "max-sharpe":
      // A ratio is beaten only where gain - ratio · risk is positive, which is concave if the ratio is too.
      return {
        gain: 1 / value,
        risk: gain.value > 0 ? gain.value / value ** 2 : Number.NaN,
        size: gain.gross / value,
        most: Infinity,
        isRatio: true,
      };
  }
}
