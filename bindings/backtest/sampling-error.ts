/** How far the mean of an autocorrelated series may lie from its expectation. */
import { expm1, log } from "../data/elementary.ts";

export interface SamplingError {
  /** It allows for fat tails and autocorrelation. NaN under three periods. */
  standardError: number;
  /** Half the width of the 95% interval: `standardError` times Student's t, which is well over 2 on short runs. */
  margin: number;
}

/** Nearer to a unit root, neither prewhitening nor the bandwidth can be trusted (Andrews and Monahan, 1992). */
const MOST_CORRELATION = 0.97;

function lagProduct(series: Float64Array, lag: number): number {
  let total = 0;
  for (let t = lag; t < series.length; t++) total += series[t] * series[t - lag];
  return total;
}

const autocorrelation = (series: Float64Array): number => lagProduct(series, 1) / lagProduct(series, 0) || 0;

const bounded = (correlation: number): number =>
  Math.max(-MOST_CORRELATION, Math.min(MOST_CORRELATION, correlation));

/** The sum of all lag products under Parzen's kernel, with the bandwidth of Andrews (1991). Never negative. */
function kernelSum(series: Float64Array): number {
  const correlation = bounded(autocorrelation(series));
  const curvature = (2 * correlation) / ((1 - correlation) * (1 - correlation));
  const bandwidth = 2.6614 * (1 + expm1(log(curvature * curvature * series.length) / 5));
  let total = lagProduct(series, 0);
  for (let lag = 1; lag < bandwidth; lag++) {
    const x = lag / bandwidth;
    const weight = x <= 0.5 ? 1 - 6 * x * x * (1 - x) : 2 * (1 - x) * (1 - x) * (1 - x);
    total += 2 * weight * lagProduct(series, lag);
  }
  return Math.max(0, total);
}

/** The 97.5% point of Student's t: from tables up to 4 degrees of freedom, then Fisher's series in their inverse. */
export function studentQuantile(freedom: number): number {
  const series = 2.37227 + (2.8225 + (2.55585 + 1.58953 / freedom) / freedom) / freedom;
  return [12.7062, 4.30265, 3.18245, 2.77645][freedom - 1] ?? 1.959964 + series / freedom;
}

/**
 * The prewhitened kernel estimate (HAC) that Ledoit and Wolf (2008) apply to Sharpe ratios.
 * @param centred - The series less its mean.
 */
export function errorOfMean(centred: Float64Array): SamplingError {
  const count = centred.length;
  if (count < 3) return { standardError: Number.NaN, margin: Number.NaN };
  // A sample's autocorrelation is too low by about (1 + 3ρ) / T, and a short one cannot tell a high one from 1.
  const observed = autocorrelation(centred);
  const persistence = bounded(Math.min(observed + (1 + 3 * observed) / count, 1 - 1 / Math.sqrt(count)));
  const whitened = centred.slice(1);
  for (let t = 0; t < whitened.length; t++) whitened[t] -= persistence * centred[t];
  const standardError = Math.sqrt(kernelSum(whitened) / (count - 2) / count) / (1 - persistence);
  // Estimating the persistence makes the variance three times as uncertain at ρ = 0, and more so above it.
  const freedom = Math.max(1, Math.floor(count / 4));
  return { standardError, margin: studentQuantile(freedom) * standardError };
}
