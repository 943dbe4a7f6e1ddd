/** Allocations that use the covariance alone. They know no limits, so they are projected onto them. */
import { Status } from "../wasm/status.ts";
import { cholesky, largest, multiply, normalize, substitute, vector } from "./algebra.ts";
import { type Model, varianceOf } from "./moments.ts";
import { type Fit, type Problem, RISKLESS } from "./optimizers.ts";
import type { Region } from "./polytope.ts";
import { contains, project } from "./region.ts";

const MOST_STEPS = 1000;
/** Newton's method squares its error, so one step from here reaches rounding. */
const LAST_CHANGE = 1e-7;

export const withinLimits = (region: Region, weights: Float64Array): Fit =>
  contains(region, weights)
    ? { weights, status: Status.solved }
    : { weights: project(region, weights), status: Status.projected };

/** Risk contributions in the proportions b: damped Newton steps on yᵀΣy / 2 - Σ bᵢ ln yᵢ (Spinu, 2013). */
export function riskParityRule({ model, region }: Problem, given?: Float64Array): Fit {
  const { covariance, risk, isConstant } = model;
  const n = risk.length;
  const budgets = vector(n, (i) => (isConstant[i] ? 0 : (given?.[i] ?? 1)));
  const diagonal = budgets.map((budget) => budget || 1);
  let y = budgets.map((budget, i) => budget && Math.sqrt(budget) / risk[i]);
  if (y.every((value) => value === 0)) return { weights: y, status: Status.allConstant };
  for (let step = 0; step < MOST_STEPS; step++) {
    if (varianceOf(model, y, RISKLESS) === 0) return { weights: normalize(y), status: Status.riskless };
    // The step is a relative change of y, so that a constant asset stays at 0.
    const shortfall = multiply(covariance, y).map((product, i) => budgets[i] - y[i] * product);
    const hessian = covariance.map(
      (value, at) => y[Math.floor(at / n)] * value * y[at % n] + (at % (n + 1) === 0 ? diagonal[at % n] : 0),
    );
    cholesky(hessian, diagonal);
    const change = substitute(hessian, shortfall);
    const size = largest(change);
    y = y.map((value, i) => value * (1 + change[i] / (1 + size)));
    if (size < LAST_CHANGE) return withinLimits(region, normalize(y));
  }
  return { weights: normalize(y), status: Status.noConvergence };
}

/** Hierarchical risk parity (López de Prado, 2016). */
export function hrpRule({ model, region }: Problem): Fit {
  const n = model.risk.length;
  const weights = new Float64Array(n);
  const varianceOfRun = (run: number[]): number => {
    const inverses = new Float64Array(n);
    for (const i of run) inverses[i] = 1 / model.risk[i] ** 2;
    return varianceOf(model, normalize(inverses), 0);
  };
  const split = (run: number[], weight: number): void => {
    if (run.length === 1) {
      weights[run[0]] = weight;
      return;
    }
    const halves = [run.slice(0, run.length >> 1), run.slice(run.length >> 1)];
    const [left, right] = halves.map(varianceOfRun);
    const share = left + right > 0 ? right / (left + right) : 0.5;
    split(halves[0], weight * share);
    split(halves[1], weight * (1 - share));
  };
  split(linkageOrder(model), 1);
  return withinLimits(region, weights);
}

/** Single linkage: the most correlated pairs join their clusters first, and the older cluster leads. */
function linkageOrder({ covariance, risk, isConstant }: Model): number[] {
  const n = risk.length;
  const assets = [...risk.keys()].filter((i) => !isConstant[i]);
  const pairs = assets.flatMap((i, k) =>
    assets.slice(k + 1).map((j) => ({ i, j, correlation: covariance[i * n + j] / (risk[i] * risk[j]) })),
  );
  const clusters = Array.from(risk, (_, i) => [i]);
  const clusterOf = [...risk.keys()];
  for (const { i, j } of pairs.sort((a, b) => b.correlation - a.correlation)) {
    const [older, newer] = [Math.min(clusterOf[i], clusterOf[j]), Math.max(clusterOf[i], clusterOf[j])];
    if (older === newer) continue;
    const joined = [...clusters[older], ...clusters[newer]];
    for (const member of joined) clusterOf[member] = clusters.length;
    clusters.push(joined);
  }
  return clusters[clusterOf[assets[0]]];
}
