/** Black and Litterman's posterior. Views are taken in one at a time, so no matrix is inverted. */
import { Doubles, doubles } from "../linalg/arrays";
import { Matrix } from "../linalg/matrix";
import { Sparse } from "../linalg/sparse";
import { absoluteDot, addScaled, dot, larger, scale, sum } from "../linalg/vector";
import { Model } from "./model";

/** A variance under this share of (Σ|p|·risk)² is the rounding of an exact zero. */
const ZERO_VARIANCE: f64 = 1e-13;
/** A view whose mean is settled already may repeat it to this share of the terms that gave it. */
const AGREEMENT: f64 = 1e-8;

/** covariance = factor·covariance - GᵀG, where G has `count` rows. */
function subtractProducts(covariance: Matrix, factor: f64, gains: Doubles, count: i32, n: i32): void {
  const tails = Matrix.over(gains, n);
  const mix = new Sparse(count);
  for (let i = 0; i < n; i++) {
    const row = covariance.row(i).from(i);
    tails.values = gains.from(i);
    mix.count = 0;
    for (let k = 0; k < count; k++) mix.push(k, -gains[k * n + i]);
    scale(row, factor, row, n - i);
    tails.addRows(row, mix, n - i);
  }
  covariance.mirror(0, n);
}

/**
 * Overwrites a model's mean and covariance with the posterior's. Returns -1, or the first view that cannot hold.
 * @param market - The market's weights times its risk aversion.
 * @param mixes - `count` x n: the weights of each view.
 */
export function blendViews(
  model: Model,
  market: Doubles,
  mixes: Doubles,
  means: Doubles,
  confidences: Doubles,
  count: i32,
  tau: f64,
  riskFree: f64,
): i32 {
  const n = model.n;
  const covariance = model.matrix();
  const excess = model.mean;
  model.multiply(excess, market);
  // Row k: how the means move with a surprise of one standard deviation in view k, given the views before it.
  const gains = doubles(count * n);
  let taken = 0;
  for (let k = 0; k < count; k++) {
    const mix = mixes.from(k * n);
    const gain = gains.from(taken * n);
    model.multiply(gain, mix);
    scale(gain, tau, gain, n);
    const doubt = (dot(mix, gain, n) * (1.0 - confidences[k])) / confidences[k];
    for (let j = 0; j < taken; j++)
      addScaled(gain, gain, -dot(mix, gains.from(j * n), n), gains.from(j * n), n);
    const variance = larger(0, dot(mix, gain, n)) + doubt;
    const claimed = means[k] - riskFree * sum(mix, n);
    const surprise = claimed - dot(mix, excess, n);
    const grossRisk = absoluteDot(mix, model.risk, n);
    if (!(variance > ZERO_VARIANCE * tau * grossRisk * grossRisk)) {
      if (abs(surprise) > AGREEMENT * (abs(means[k]) + absoluteDot(mix, excess, n))) return k;
      continue;
    }
    const unit = 1.0 / sqrt(variance);
    scale(gain, unit, gain, n);
    addScaled(excess, excess, unit * surprise, gain, n);
    taken++;
  }
  for (let i = 0; i < n; i++) excess[i] += riskFree;
  subtractProducts(covariance, 1.0 + tau, gains, taken, n);
  return -1;
}
