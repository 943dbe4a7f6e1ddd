/** Allocations that use the covariance alone. All but risk parity know no limits, and are projected onto them. */
import { boundsOf } from "../problem/bounds.ts";
import { limitsOf } from "../problem/limits.ts";
import { entryOf, type Problem as Mandate } from "../problem/problem.ts";
import { Status } from "../wasm/status.ts";
import { cholesky, dot, largest, multiply, normalize, substitute, unit, vector } from "./algebra.ts";
import { type Model, type Risks, varianceOf } from "./moments.ts";
import { type Fit, type Problem, RISKLESS } from "./optimizers.ts";
import { Polytope, type Region } from "./polytope.ts";
import { contains, project } from "./region.ts";

const MOST_STEPS = 1000;
/** Newton's method squares its error, so one step from here reaches rounding. */
const LAST_CHANGE = 1e-7;

export const withinLimits = (region: Region, weights: Float64Array): Fit =>
  contains(region, weights)
    ? { weights, status: Status.solved }
    : { weights: project(region, weights), status: Status.projected };

/** Without those of constant assets, and of assets that have no weight because a bound or a row allows them none. */
export function heldBudgets(
  budgets: Float64Array,
  problem: Mandate,
  { isConstant }: Risks,
  weights: Float64Array,
): Float64Array {
  const { low, high } = boundsOf(problem);
  const isClosed = (i: number): boolean =>
    entryOf(high, i) <= 0 ||
    limitsOf(problem).some(({ coefficients, kinks, max }) => {
      // A row that has no room even at its least allows only that.
      if (kinks) return max === 0;
      return (
        coefficients !== undefined &&
        coefficients[i] > 0 &&
        coefficients.every((coefficient) => coefficient >= 0) &&
        max <=
          dot(
            coefficients,
            coefficients.map((_, j) => Math.max(0, entryOf(low, j))),
          )
      );
    });
  return budgets.map((budget, i) => (isConstant[i] || (weights[i] <= 0 && isClosed(i)) ? 0 : budget));
}

/** Where a limit binds: the least xᵀΣx / 2 - λ·Σ bᵢ ln xᵢ on parabolas that touch the logarithms, until λ is the variance. */
function parityWithin(model: Model, region: Region, given: Float64Array, start: Float64Array): Fit {
  const n = start.length;
  const low = region.low.map((least, i) => Math.min(Math.max(least, 0), region.high[i]));
  const high = region.high.map((most, i) => (given[i] > 0 ? most : low[i]));
  const polytope = new Polytope({ ...region, low, high });
  const canHold = (i: number): boolean =>
    polytope.maximize(unit(n, i)) < Infinity && polytope.point[i] > 1e-12;
  const budgets = normalize(given.map((budget, i) => (canHold(i) ? budget : 0)));
  let x = start;
  for (let step = 0; step < MOST_STEPS && polytope.isFeasible; step++) {
    const weight = varianceOf(model, x, 0);
    const bends = budgets.map((budget, i) => budget && (weight * budget) / x[i] ** 2);
    polytope.maximize(
      bends.map((bend, i) => 2 * bend * x[i]),
      model.covariance.map((value, at) => value + (at % (n + 1) === 0 ? bends[at % n] : 0)),
    );
    const next = polytope.point;
    if (next.every((own, i) => Math.abs(own - x[i]) <= 1e-12 * x[i] || budgets[i] === 0))
      return { weights: next, status: Status.solved };
    x = next.map((own, i) => Math.max(own, budgets[i] && x[i] / 4));
  }
  return { weights: x, status: Status.noConvergence };
}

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
    if (size >= LAST_CHANGE) continue;
    const weights = normalize(y);
    return contains(region, weights)
      ? { weights, status: Status.solved }
      : parityWithin(model, region, budgets, weights);
  }
  return { weights: normalize(y), status: Status.noConvergence };
}
