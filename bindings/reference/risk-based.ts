/** Allocations that use the covariance alone. They know no limits, so they are projected onto them. */
import { Status } from "../wasm/status.ts";
import { cholesky, largest, multiply, normalize, substitute, vector } from "./algebra.ts";
import { varianceOf } from "./moments.ts";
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
