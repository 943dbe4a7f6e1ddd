import { vector } from "./algebra.ts";
import { eigen } from "./nonlinear.ts";

/** The covariance of the largest principal components, with the variances as they were. */
export function keepComponents(covariance: Float64Array, n: number, count: number): Float64Array {
  const { values, vectors } = eigen(covariance, n);
  const kept = [...values.keys()].sort((a, b) => values[b] - values[a]).slice(0, count);
  return vector(n * n, (at) => {
    const [i, j] = [Math.floor(at / n), at % n];
    return i === j
      ? covariance[at]
      : kept.reduce((total, k) => total + values[k] * (vectors[k][i] * vectors[k][j]), 0);
  });
}
