import { Doubles } from "../linalg/arrays";
import { copy, larger } from "../linalg/vector";
import { Scenarios } from "./scenarios";
import { weighTail } from "./tail";

/** Replaces the scenarios' `excess` returns with their drawdowns, and returns those. */
export function measureDrawdowns(scenarios: Scenarios): Doubles {
  const values = scenarios.excess;
  let drawdown = 0.0;
  for (let t = 0; t < scenarios.count; t++)
    values[t] = drawdown = larger(0, drawdown - (values[t] + scenarios.riskFree));
  return values;
}

/**
 * Turns the `weights` of the drawdowns from `first` up to `end` into those of the returns: a return counts in every
 * drawdown that follows it, up to the next peak. Returns the first scenario whose weight it wrote.
 */
export function weighReturns(scenarios: Scenarios, first: i32, end: i32): i32 {
  const weights = scenarios.weights;
  const drawdowns = scenarios.excess;
  let later = 0.0;
  let t = end - 1;
  for (; t >= first; t--) weights[t] = later = drawdowns[t] > 0 ? later + weights[t] : 0;
  for (; t >= 0 && later > 0 && drawdowns[t] > 0; t--) weights[t] = later;
  return t + 1;
}

/** As `Measure.weigh`, for the mean of the worst `share` of the drawdowns. */
export function weighDrawdowns(scenarios: Scenarios, share: f64): f64 {
  copy(scenarios.weights, measureDrawdowns(scenarios), scenarios.count);
  const risk = weighTail(scenarios, share);
  weighReturns(scenarios, 0, scenarios.count);
  return risk;
}
