/** The allocation of one dataset, (5), and its relatives. */
import { Status } from "../wasm/status.ts";
import { dot, largest, multiply, normalize, unit, vector } from "./algebra.ts";
import { highestPeak, MARGIN, type Objective, type Peak } from "./ascent.ts";
import { type Model, varianceOf } from "./moments.ts";
import { Polytope, type Region } from "./polytope.ts";
import { bestVertex, isSimplex, project } from "./region.ts";

/** A variance under this share of its terms cannot be told from zero. */
export const RISKLESS = 1e-13;
/** A mean under this share of its terms may be positive by rounding alone. */
const SURELY_POSITIVE = 1e-12;
/** The tangency condition holds within this share of its terms. */
const TANGENT = 1e-14;
const MOST_SECANTS = 200;
/** The most that one secant step changes the risk tolerance by. */
const LARGEST_STEP = 16;
/** How many of the best single assets a search that is not concave starts from. */
const BEST_ASSETS = 8;
/** A gain this many times the largest outweighs all others. */
const FORCE = 1e3;

export interface Problem {
  model: Model;
  /** Mean returns less the risk-free rate. */
  excess: Float64Array;
  region: Region;
}

export interface Fit {
  weights: Float64Array;
  status: Status;
  /** The largest violation of the optimality conditions, where the rule has them. */
  residual?: number;
}

/** Unless it `holdsCash`, a rule leaves out every asset whose returns are constant. */
export type Rule = ((problem: Problem) => Fit) & { holdsCash?: boolean };

const proved = (weights: Float64Array, residual: number): Fit => ({
  weights,
  residual,
  status: residual < Infinity ? Status.solved : Status.noConvergence,
});

/** Maximises μᵀx / riskAversion - xᵀΣx / 2. Minimum variance is an infinite aversion to risk. */
export function meanVarianceRule(riskAversion: number): Rule {
  const rule = ({ model, excess, region }: Problem): Fit => {
    const polytope = new Polytope(region);
    const gain = excess.map((mean) => mean / riskAversion);
    const residual = polytope.maximize(gain, model.covariance);
    return proved(polytope.point, residual);
  };
  return Object.assign(rule, { holdsCash: true });
}

export const maxMeanRule: Rule = Object.assign(
  ({ excess, region }: Problem): Fit => {
    const polytope = new Polytope(region);
    const residual = polytope.maximize(excess);
    return proved(polytope.point, residual);
  },
  { holdsCash: true },
);

/** (5): maximises μᵀx / √(xᵀΣx). */
export function maxSharpeRule(problem: Problem): Fit {
  const { model, excess, region } = problem;
  const isPlain = isSimplex(region);
  const richest = isPlain ? bestAssets(problem)[0] : bestVertex(region, excess);
  if (dot(richest, excess) <= SURELY_POSITIVE * dot(richest.map(Math.abs), excess.map(Math.abs))) {
    return isPlain
      ? { weights: richest, status: Status.noPositiveMean, residual: 0 }
      : { weights: leastBadVertex(problem), status: Status.noPositiveMeanSearched, residual: Infinity };
  }
  const fit = isPlain ? tangencyOnCone(problem) : tangencyOnFrontier(problem);
  return varianceOf(model, fit.weights, RISKLESS) > 0 ? fit : { ...fit, status: Status.riskless };
}

/** The few single assets with the highest Sharpe ratios, the best first. */
function bestAssets({ model, excess, region }: Problem): Float64Array[] {
  return [...excess.keys()]
    .filter((i) => region.high[i] > 0 && !model.isConstant[i])
    .sort((i, j) => excess[j] / model.risk[j] - excess[i] / model.risk[i])
    .slice(0, BEST_ASSETS)
    .map((i) => unit(excess.length, i));
}

/** The ratio ignores scale, so the maximum of μᵀy - yᵀΣy / 2 over y ≥ 0 is a multiple of the answer. */
function tangencyOnCone({ model, excess, region }: Problem): Fit {
  const high = region.high.map((most) => (most > 0 ? Infinity : 0));
  const cone = new Polytope({ low: region.low, high, rows: [] });
  const residual = cone.maximize(excess, model.covariance);
  return proved(normalize(cone.point), residual);
}

/**
 * The maximum of t·μᵀx - xᵀΣx / 2 runs along the frontier as the risk tolerance t grows, and has the best ratio
 * where t · mean = variance. That gap is piecewise linear in t, so secants find its root exactly.
 */
function tangencyOnFrontier({ model, excess, region }: Problem): Fit {
  const polytope = new Polytope(region);
  let [below, above] = [0, Infinity];
  let last = { tolerance: 0, gap: 0 };
  let tolerance = largest(model.risk) ** 2 / largest(excess);
  for (let step = 0; step < MOST_SECANTS; step++) {
    const gain = excess.map((mean) => tolerance * mean);
    const residual = polytope.maximize(gain, model.covariance);
    const x = polytope.point;
    const variance = varianceOf(model, x, RISKLESS);
    const gap = dot(gain, x) - variance;
    const sizes = x.map(Math.abs);
    const miss = Math.abs(gap) / (dot(sizes, gain.map(Math.abs)) + dot(sizes, model.risk) ** 2);
    if (gap > 0 && variance === 0) return { weights: x, status: Status.riskless };
    if (miss <= TANGENT && variance > 0) return proved(x, Math.max(residual, miss));
    if (gap > 0) above = tolerance;
    else below = tolerance;
    const secant = tolerance - (gap * (tolerance - last.tolerance)) / (gap - last.gap);
    last = { tolerance, gap };
    const [least, most] = [
      Math.max(below, tolerance / LARGEST_STEP),
      Math.min(above, tolerance * LARGEST_STEP),
    ];
    tolerance = secant > least && secant < most ? secant : Math.sqrt(least * most);
  }
  return proved(polytope.point, Infinity);
}

/** μᵀx / √(xᵀΣx) and its gradient. Without variance both are 0. */
export function sharpeRatio(model: Model, excess: Float64Array, x: Float64Array): ReturnType<Objective> {
  const product = multiply(model.covariance, x);
  let undiversified = 0;
  for (let i = 0; i < x.length; i++) undiversified += (x[i] * model.risk[i]) ** 2;
  const variance = dot(x, product);
  if (variance <= RISKLESS * undiversified) return { value: 0, gradient: product.fill(0) };
  const risk = Math.sqrt(variance);
  const value = dot(excess, x) / risk;
  for (let i = 0; i < x.length; i++) product[i] = (excess[i] - (value * product[i]) / risk) / risk;
  return { value, gradient: product };
}

/**
 * Where no mean is positive the ratio is quasi-convex, so its maximum is a vertex, and the vertex that is
 * best for the gradient is never worse. To leave a local peak, each asset in turn is forced in and out.
 */
function leastBadVertex({ model, excess, region }: Problem): Float64Array {
  const polytope = new Polytope(region);
  const climb = (gain: Float64Array, reached = -Infinity): Peak => {
    polytope.maximize(gain);
    const { point } = polytope;
    const { value, gradient } = sharpeRatio(model, excess, point);
    return value > reached + MARGIN ? climb(gradient, value) : { point, value };
  };
  let best = climb(excess);
  for (let before = -Infinity; best.value > before; ) {
    before = best.value;
    const { gradient } = sharpeRatio(model, excess, best.point);
    const force = FORCE * largest(gradient);
    for (let i = 0; i < excess.length; i++) {
      const forced = [force, -force].map((push) => gradient.map((slope, j) => (j === i ? push : slope)));
      const alone = sharpeRatio(model, excess, unit(excess.length, i)).gradient;
      for (const gain of [...forced, alone]) {
        const peak = climb(gain);
        if (peak.value > best.value + MARGIN) best = peak;
      }
    }
  }
  return best.point;
}

/** Cao et al. (2023): maximises the Sharpe ratio less penalty · ‖x - anchor‖². */
export const penaltyRule =
  (anchor: Float64Array, penalty: number): Rule =>
  (problem) => {
    const { model, excess, region } = problem;
    const n = excess.length;
    const own = maxSharpeRule(problem);
    if (own.status >= Status.riskless) return own;
    const objective: Objective = (x) => {
      const { value, gradient } = sharpeRatio(model, excess, x);
      const offset = vector(n, (i) => x[i] - anchor[i]);
      return {
        value: value - penalty * dot(offset, offset),
        gradient: vector(n, (i) => gradient[i] - 2 * penalty * offset[i]),
      };
    };
    const starts = [own.weights, anchor, vector(n, () => 1 / n), ...bestAssets(problem)];
    return { weights: highestPeak(objective, (x) => project(region, x), starts).point, status: own.status };
  };
