/** Jorion (1986) moves every mean toward that of the portfolio with the least variance, by more where they differ by less than noise. */
import { Doubles } from "../linalg/arrays";
import { dot, larger, largestMagnitude } from "../linalg/vector";
import { Model } from "../moments/model";
import { ReturnsModel } from "../moments/returns-model";
import { UNBOUNDED } from "../problem/limits";
import { isFailure, Status } from "../problem/status";
import { BoundedUtility } from "./bounded-utility";

export function boundedUtility(n: i32): BoundedUtility {
  return new BoundedUtility(n);
}

/**
 * Writes the means that the model expects from now on into `out`. The solver stands in for S⁻¹, so any model will do: without
 * bounds, the optimum at a risk tolerance t has a mean of m + t·dᵀS⁻¹d. Constant assets, and columns past `assets`, take no part.
 */
export function shrinkMeans(out: Doubles, utility: BoundedUtility, model: Model, assets: i32): Status {
  const n = model.n;
  const mean = model.mean;
  let count = 0;
  model.expected = mean;
  for (let i = 0; i < n; i++) {
    const isFree = i < assets && !model.isConstant[i];
    utility.high[i] = isFree ? UNBOUNDED : 0;
    utility.low[i] = isFree ? -UNBOUNDED : 0;
    count += i32(isFree);
  }
  // A model that is not finite is refused by whoever uses it.
  if (count < 2 || !model.isFinite()) return Status.Solved;
  let status = utility.solveAt(model, 0, true);
  if (isFailure(status)) return status;
  const target = dot(utility.solution.weights, mean, n);
  const tolerance = largestMagnitude(model.risk, n);
  status = utility.solveAt(model, tolerance, false);
  const distance = larger(0, dot(utility.solution.weights, mean, n) - target) / tolerance;
  const rows = changetype<ReturnsModel>(model.original()).rowsOfMeans;
  const share = f64(count + 2) / (f64(count + 2) + rows * distance);
  for (let i = 0; i < n; i++) out[i] = mean[i] + (utility.high[i] > 0 ? share * (target - mean[i]) : 0);
  model.expected = out;
  return status;
}
