/** What counts as rounding, for every method. Each is a share of the size of the terms that a figure adds up. */
import { Doubles } from "../linalg/arrays";
import { absoluteSum } from "../linalg/vector";
import { Limits, SHORTFALL } from "../problem/limits";

/** A slope under this is 0. */
export const OPTIMALITY: f64 = 2e-13;
/** The least slope that is surely more than rounding. */
export const FINEST: f64 = 1e-14;
/** Where rounding keeps a method from its aim, it settles for this, which still keeps the public promise. */
export const ACCEPTABLE: f64 = 5e-11;
/** A variable this near the end of its segment is on it: the rest is the rounding of a sum of weights. */
export const FEASIBILITY: f64 = 1e-13;
/** A gain under this may be positive by rounding alone. */
export const SURELY_POSITIVE: f64 = 1e-12;
/** A limit on a risk is met within this: the weights move no finer. */
export const LIMIT_MET: f64 = 1e-12;
/** The rounding of a variance. */
export const ROUNDED_VARIANCE: f64 = 4e-15;
/** A variance under this cannot be told from 0. */
export const RISKLESS: f64 = 1e-13;

/** Whether a gain is positive by more than rounding. Weights that are only that of zeros have a gain of their own size. */
export function isSureGain(gain: f64, size: f64, x: Doubles, limits: Limits): bool {
  return gain > SURELY_POSITIVE * size && absoluteSum(x, limits.n - limits.slacks) > SHORTFALL;
}
