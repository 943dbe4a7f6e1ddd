import { Doubles } from "../linalg/arrays";
import { scale, smaller } from "../linalg/vector";
import { missUnit, SHORTFALL } from "../problem/limits";
import { Problem } from "./problem";

/** A ratio that falls by less than this share has only been rounded. */
const SAME_RATIO: f64 = 1e-13;
/** A factor this near 1 only uses up the tolerance of the limits. */
const LEAST_FACTOR: f64 = 1.0 + 1e-9;
/** Only weights of 0 allow this one. */
const LARGEST_FACTOR: f64 = 1e100;

/**
 * A ratio of gain to risk may leave the scale of the weights open. This multiplies them by the largest factor,
 * up to `most`, that keeps the limits and the ratio, and returns whether there was one. Solve again afterwards,
 * which settles them on the limit that they reached.
 */
export function enlarge(
  weights: Doubles,
  problem: Problem,
  most: f64,
  spare: Doubles,
  weighsGain: bool = true,
): bool {
  const limits = problem.limits;
  const sumRow = limits.row(0);
  if (sumRow.min === sumRow.max && sumRow.min !== 0) return false;
  if (most <= LEAST_FACTOR || !allows(LEAST_FACTOR, weights, problem, spare, weighsGain)) return false;
  // The factors that are allowed form an interval, as the limits are convex and the gain is concave.
  let low = LEAST_FACTOR;
  let high = smaller(most, LARGEST_FACTOR);
  while (high - low > 2.0 * f64.EPSILON * low) {
    const middle = min(2.0 * low, 0.5 * (low + high));
    if (allows(middle, weights, problem, spare, weighsGain)) low = middle;
    else high = middle;
  }
  scale(weights, low, weights, limits.n);
  limits.clamp(weights, weights);
  return true;
}

function allows(factor: f64, weights: Doubles, problem: Problem, scaled: Doubles, weighsGain: bool): bool {
  const n = problem.limits.n;
  const gain = problem.gain;
  scale(scaled, factor, weights, n);
  const least = factor * (gain.total(weights, n) - SAME_RATIO * gain.size(weights, n));
  // The search uses up all that it is allowed, which for large weights should be little more than their rounding.
  const allowance = SHORTFALL / smaller(2.0 * missUnit(scaled, n), 20);
  return (!weighsGain || gain.total(scaled, n) >= least) && problem.limits.violation(scaled) <= allowance;
}
