import { Doubles } from "../linalg/arrays";
import { copy, dot } from "../linalg/vector";
import { Model } from "../moments/model";
import { Mandate } from "../problem/mandate";
import { TANGENCY } from "../solver/problem";
import { Allocator } from "./allocator";
import { MeanVariance } from "./mean-variance";

/** The highest Σσw / volatility (Choueifaty and Coignard, 2008) is the Sharpe ratio with each σ in place of a mean. */
@final
class MaxDiversification extends MeanVariance {
  protected score(model: Model): void {
    copy(this.mandate.gain.coefficients, model.risk, model.n);
    super.score(model);
  }
}

/** @param mandate - Its gain must leave out the mean and the costs. */
export function maxDiversificationAllocator(mandate: Mandate): Allocator {
  return new MaxDiversification(mandate, TANGENCY, false, false);
}

export function summedVolatility(model: Model, weights: Doubles, count: i32): f64 {
  return dot(weights, model.risk, count);
}
