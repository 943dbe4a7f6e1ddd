/**
 * Checks an answer without solving anything. Its shadow prices are the multipliers of a Lagrangian, whose tangent
 * at the answer is a sum of one broken line for each asset. The most that those can gain within the bounds is at
 * least what any portfolio within the limits can gain (weak duality).
 */

import type { Binding } from "../portfolios/types.ts";
import { type Limit, levelOf, limitsOf, unitOf } from "../problem/limits.ts";
import { entryOf, type Problem as Mandate, onChosenAssets } from "../problem/problem.ts";
import type { Risk as ScenarioRisk } from "../risks/definition.ts";
import { dot, largest } from "./algebra.ts";
import type { Risks } from "./moments.ts";
import type { Support } from "./risks.ts";

/** A target is one more limit. */
interface Problem extends Mandate {
  maxVolatility: number;
}

export type Objective =
  | { kind: "max-sharpe" | "min-variance" | "min-tracking-error" }
  | { kind: "mean-variance"; riskAversion: number }
  | { kind: "min-risk" | "max-ratio"; risk?: ScenarioRisk }
  | { kind: "target-mean"; mean: number }
  | { kind: "target-volatility"; volatility: number };

/** Both figures are free of scale. */
export interface Verdict {
  /** The largest violation of a limit. */
  infeasibility: number;
  /** The most that the objective could still gain, with the assets that `maxAssets` or `minPosition` chose. */
  gap: number;
  /** Whether both are within rounding: 1e-9 and 1e-7. */
  isProved: boolean;
}

export interface Claim {
  weights: Float64Array;
  binding: readonly Binding[];
  /** Assets whose weight is taken as given. */
  isFixed: readonly boolean[];
  /** Where the objective weighs a risk of scenarios. */
  support?: Support;
}

export const FEASIBLE = 1e-9;
export const OPTIMAL = 1e-7;
/** A slope under this share of its terms is their rounding, as between near twins. */
const ROUNDING = 1e-12;
const BISECTIONS = 200;

/** A standard deviation, its gradient, and what it would be if nothing diversified. */
interface Risk {
  value: number;
  gradient: Float64Array;
  /** The size of the terms of each entry of the gradient. */
  terms: Float64Array;
  gross: number;
}

function riskOf({ times, risk }: Risks, x: Float64Array, terms = dot(x.map(Math.abs), risk)): Risk {
  // A portfolio that is nearly all cash is judged as if it held the least risky asset.
  const gross = Math.max(terms, Math.min(...risk.filter(Boolean), Math.max(...risk)));
  const product = times(x);
  const value = Math.sqrt(Math.max(0, dot(x, product)));
  return {
    value,
    gradient: product.map((entry) => (value > 0 ? entry / value : 0)),
    terms: risk.map((own) => (value > 0 ? (own * gross) / value : 0)),
    gross,
  };
}

/** The figures that objectives and limits are made of. */
interface Figures {
  /** The net mean over the risk-free rate, and the size of its terms. */
  gain: number;
  grossGain: number;
  excess: Float64Array;
  volatility: Risk;
  tracking: Risk;
  /** The risk that the objective weighs: the volatility, unless the claim has another. */
  own: Support & Risk;
}

function figuresOf(model: Risks, problem: Problem, riskFree: number, { weights, support }: Claim): Figures {
  const { expectedReturns = model.mean, current, costs, benchmark } = problem;
  const excess = expectedReturns.map((mean) => mean - riskFree);
  const cost =
    current && costs
      ? dot(
          costs,
          weights.map((weight, i) => Math.abs(weight - current[i])),
        )
      : 0;
  const volatility = riskOf(model, weights);
  const active =
    benchmark && "weights" in benchmark ? weights.map((weight, i) => weight - benchmark.weights[i]) : weights;
  return {
    gain: dot(excess, weights) - cost,
    grossGain: dot(excess.map(Math.abs), weights.map(Math.abs)) + cost,
    excess,
    volatility,
    tracking: riskOf(model, active, dot(active.map(Math.abs), model.risk) + volatility.gross),
    own: support
      ? {
          ...support,
          terms: support.gradient.map(Math.abs),
          gross: Math.abs(support.value) + (volatility.gross || largest(model.risk)),
        }
      : { ...volatility, slack: 0, least: 0 },
  };
}

/** How an objective to maximise rises with the gain, and falls with the two risks. `most` is all that it can gain. */
interface Slopes {
  gain: number;
  own: number;
  tracking: number;
  size: number;
  most: number;
}

function slopesOf(objective: Objective, { gain, grossGain, own, tracking }: Figures): Slopes {
  const none = { gain: 0, own: 0, tracking: 0, most: Infinity };
  const { value, gross } = own;
  switch (objective.kind) {
    case "target-volatility":
      return { ...none, gain: 1, size: grossGain };
    case "target-mean":
    case "min-variance":
      return { ...none, own: 1, size: gross, most: value };
    case "min-risk":
      return { ...none, own: 1, size: gross, most: value - own.least };
    case "min-tracking-error":
      return { ...none, tracking: 1, size: tracking.gross, most: tracking.value };
    case "mean-variance": {
      const { riskAversion } = objective;
      return {
        ...none,
        gain: 1,
        own: riskAversion * value,
        size: grossGain + riskAversion * gross ** 2,
      };
    }
    case "max-ratio":
    case "max-sharpe":
      // A ratio is beaten only where gain - ratio · risk is positive, which is concave if the ratio is too.
      return {
        ...none,
        gain: 1 / value,
        own: gain > 0 ? gain / value ** 2 : Number.NaN,
        size: grossGain / value,
      };
  }
}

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

/** slope · x - Σ rate · |x - kink| on an interval. */
interface Line {
  slope: number;
  kinks: { at: number; rate: number }[];
  low: number;
  high: number;
}

/** Infinite bounds end at twice the answer's size, as a convex problem with no better point nearby has none. */
function intervalOf(
  problem: Problem,
  { weights, isFixed }: Claim,
  i: number,
  reach: number,
): [number, number] {
  if (isFixed[i]) return [weights[i], weights[i]];
  return [Math.max(entryOf(problem.low, i), -reach), Math.min(entryOf(problem.high, i), reach)];
}

/** The most that the lines can gain from `weights` when each unit of weight costs `price`, and the weight it takes. */
function bestMoves(
  lines: readonly Line[],
  weights: Float64Array,
  price: number,
): { gain: number; moved: number } {
  const total = { gain: 0, moved: 0 };
  lines.forEach(({ slope, kinks, low, high }, i) => {
    const from = weights[i];
    let best = { gain: 0, moved: 0 };
    for (const to of [low, high, ...kinks.map(({ at }) => Math.min(Math.max(at, low), high))]) {
      let gain = (slope - price) * (to - from);
      for (const { at, rate } of kinks) gain -= rate * (Math.abs(to - at) - Math.abs(from - at));
      if (!(gain <= best.gain)) best = { gain, moved: to - from };
    }
    total.gain += best.gain;
    total.moved += best.moved;
  });
  return total;
}

/** The budget of 1 is not listed as binding, so its price is the one that gives the least bound. */
function leastOverBudgetPrices(lines: readonly Line[], weights: Float64Array): number {
  const steepness = ({ slope, kinks }: Line): number =>
    kinks.reduce((total, { rate }) => total + rate, Math.abs(slope));
  let above = lines.reduce((most, line) => Math.max(most, steepness(line)), 0);
  let [below, least] = [-above, Infinity];
  for (let step = 0; step < BISECTIONS; step++) {
    const price = (below + above) / 2;
    const { gain, moved } = bestMoves(lines, weights, price);
    least = Math.min(least, gain);
    if (moved === 0 || price === below || price === above) break;
    if (moved > 0) below = price;
    else above = price;
  }
  return least;
}

function gapOf(problem: Problem, riskFree: number, claim: Claim, figures: Figures, slopes: Slopes): number {
  const { weights } = claim;
  // Any prices that are not negative give a bound, so one that is not known can be left out.
  const binding = claim.binding.filter(({ shadowPrice }) => !Number.isNaN(shadowPrice));
  const { excess, volatility, tracking, own } = figures;
  if (binding.some(({ shadowPrice }) => !(shadowPrice >= 0))) return Infinity;
  const priceOf = (kind: Binding["kind"], isGiven: boolean): number =>
    (isGiven && binding.find((one) => one.kind === kind)?.shadowPrice) || 0;
  const meanPrice = priceOf("mean", problem.minMean > -Infinity);
  const trackingPrice = priceOf("tracking-error", problem.maxTrackingError < Infinity);
  const volatilityPrice = priceOf("volatility", problem.maxVolatility < Infinity);
  const gainSlope = slopes.gain + meanPrice;
  const reach = 2 * weights.reduce((total, weight) => total + Math.abs(weight), 1);
  const lines = Array.from(weights, (_, i): Line => {
    const [low, high] = intervalOf(problem, claim, i, reach);
    const slope =
      gainSlope * excess[i] -
      slopes.own * own.gradient[i] -
      volatilityPrice * volatility.gradient[i] -
      (slopes.tracking + trackingPrice) * tracking.gradient[i];
    const terms =
      gainSlope * Math.abs(excess[i]) +
      slopes.own * own.terms[i] +
      volatilityPrice * volatility.terms[i] +
      (slopes.tracking + trackingPrice) * tracking.terms[i];
    const kinks = [{ at: weights[i], rate: ROUNDING * terms }];
    if (problem.current && problem.costs)
      kinks.push({ at: problem.current[i], rate: gainSlope * problem.costs[i] });
    return { slope, kinks, low, high };
  });

  // A price on a limit that is not reached adds the worth of the room that is left.
  let unused = slopes.own * own.slack;
  if (meanPrice > 0) unused += meanPrice * (figures.gain + riskFree - problem.minMean);
  if (trackingPrice > 0) unused += trackingPrice * (problem.maxTrackingError - tracking.value);
  if (volatilityPrice > 0) unused += volatilityPrice * (problem.maxVolatility - volatility.value);
  const limits = limitsOf(problem);
  for (const { kind, index = 0, side, shadowPrice } of binding) {
    const limit: Limit | undefined = limits.filter((one) => one.kind === kind)[index];
    if (!limit || shadowPrice === 0) continue;
    const price = side === "max" ? shadowPrice : -shadowPrice;
    unused += price * (limit[side] - levelOf(limit, weights));
    lines.forEach((line, i) => {
      if (limit.kinks) line.kinks.push({ at: limit.kinks[i], rate: price });
      else line.slope -= price * (limit.coefficients as Float64Array)[i];
    });
  }
  const isBudgetFree =
    problem.budget.min === problem.budget.max && !binding.some(({ kind }) => kind === "budget");
  return (
    Math.max(0, unused) +
    (isBudgetFree ? leastOverBudgetPrices(lines, weights) : bestMoves(lines, weights, 0).gain)
  );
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
