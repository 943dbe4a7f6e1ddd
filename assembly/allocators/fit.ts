/** The entry points that run an allocator. */

import { Doubles, doubles, NONE } from "../linalg/arrays";
import { absoluteDot, absoluteSum, addScaled, dot, fill, largestMagnitude } from "../linalg/vector";
import { Model } from "../moments/model";
import { mostHoldingsToSolve } from "../plan";
import { Mandate } from "../problem/mandate";
import { Solution } from "../problem/solution";
import { isFailure, Status } from "../problem/status";
import { Allocator } from "./allocator";
import { Frontier } from "./frontier";
import { SolvedFrontier } from "./solved-frontier";
import { mayMissCorners, TracedFrontier } from "./traced-frontier";

/** A variance under this share of (Σ|x|·risk)² is the rounding of an exact zero. */
const ZERO_VARIANCE: f64 = 1e-15;
/** So are weights this small in all, which would pass for a portfolio with one asset's ratio. */
const ZERO_WEIGHTS: f64 = 1e-15;

/** xᵀSx. Pass NaN if it is not known yet. */
function varianceOf(model: Model, x: Doubles, known: f64, product: Doubles): f64 {
  let variance = known;
  if (Number.isNaN(variance)) {
    model.multiply(product, x);
    variance = dot(x, product, model.n);
  }
  const grossRisk = absoluteDot(x, model.risk, model.n);
  return variance > ZERO_VARIANCE * grossRisk * grossRisk ? variance : 0;
}

/** Writes the mean and the variance of a portfolio. */
export function assess(out: Doubles, model: Model, weights: Doubles): void {
  out[0] = dot(weights, model.expected, model.n);
  out[1] = varianceOf(model, weights, NaN, doubles(model.n));
}

/** Writes each asset's covariance with a portfolio. */
export function covariancesWith(out: Doubles, model: Model, weights: Doubles): void {
  model.multiply(out, weights);
}

/** Writes the whole solution. Its first multiplier is NaN where the rule has none, or none are needed. */
export function fitOnce(
  solution: Solution,
  allocator: Allocator,
  data: Model,
  riskFree: f64,
  needsMultipliers: bool,
): Status {
  const status = allocator.allocate(solution, data, riskFree);
  const model = allocator.withSlacks(data);
  const mandate = allocator.mandate;
  const weights = solution.weights;
  const multipliers = solution.multipliers(model.n);
  multipliers[0] = NaN;
  if (isFailure(status)) return status;
  if (absoluteSum(weights, data.n) < ZERO_WEIGHTS) {
    fill(weights, 0, data.n);
    solution.variance = NaN;
  }
  solution.mean = mandate.mean.total(weights, model.n) + riskFree;
  solution.variance = varianceOf(model, weights, solution.variance, allocator.spare);
  solution.primalResidual = mandate.limits.violation(weights);
  if (mandate.doubts) solution.grossVolatility = absoluteDot(weights, model.risk, model.n);
  if (mandate.benchmark !== NONE) {
    // The multipliers' room is free until they are written.
    const active = multipliers;
    addScaled(active, weights, -1.0, mandate.benchmark, model.n);
    solution.trackingVariance = varianceOf(model, active, NaN, allocator.spare);
    if (mandate.doubts) solution.grossTracking = absoluteDot(active, model.risk, model.n);
    multipliers[0] = NaN;
  }
  allocator.describeScenarioLimits(weights);
  if (needsMultipliers) allocator.writeMultipliers(solution);
  return status;
}

export function selectWindow(model: Model, start: i32, end: i32): void {
  model.select(start, end);
}

/** Fits the rows from `start` to `end`, and writes only what the solver came upon. Allocates nothing of its own. */
export function fitWindow(
  solution: Solution,
  allocator: Allocator,
  model: Model,
  start: i32,
  end: i32,
  riskFree: f64,
): Status {
  model.select(start, end);
  return allocator.allocate(solution, model, riskFree);
}

/** After `fitOnce` or `frontierPoint`: writes a limit's value, multiplier and number of weights, and returns those. */
export function readScenarioLimit(out: Doubles, mandate: Mandate, k: i32): Doubles {
  const limit = mandate.scenarioLimits[k];
  out[0] = limit.value;
  out[1] = limit.multiplier;
  out[2] = limit.scenarios;
  return limit.weights;
}

export function readsMatrix(allocator: Allocator): bool {
  return allocator.readsMatrix();
}

/** @param points - How many will be asked for: infinite for the corners. */
export function frontierAllocator(mandate: Mandate, points: f64, hasFactors: bool): Allocator {
  const limits = mandate.limits;
  const mostHoldings = mostHoldingsToSolve(
    limits.n,
    points,
    hasFactors,
    largestMagnitude(limits.low, limits.n) === 0,
  );
  const hasCorners = mandate.isPolyhedral && !mandate.limitsHoldings;
  if (mostHoldings > 0 || !hasCorners || mayMissCorners(mandate)) mandate.limitGain();
  if (mostHoldings === Infinity || !hasCorners) return new SolvedFrontier(mandate, points);
  return new TracedFrontier(mandate, points, mostHoldings);
}

export function frontierCorners(frontier: Frontier, means: Doubles, room: i32): i32 {
  return frontier.cornerMeans(means, room);
}

export function frontierPoint(
  solution: Solution,
  frontier: Frontier,
  model: Model,
  target: f64,
  isMean: bool,
): Status {
  const status = frontier.pointAt(solution, frontier.withSlacks(model), target, isMean);
  frontier.describeScenarioLimits(solution.weights);
  return status;
}
