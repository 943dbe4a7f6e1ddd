/** Least squares of each asset's returns on the factors', with an intercept. */
import { Doubles, doubles, zeros } from "../linalg/arrays";
import { Matrix, padded, TILE } from "../linalg/matrix";
import { DEPTH } from "../linalg/panels";
import { Product } from "../linalg/product";
import { addScaled, copy, dot, fill, scale } from "../linalg/vector";
import { CONSTANT_VARIANCE } from "./model";
import { summarizeColumns } from "./rows";

/** A factor that those before it explain but for this share of its variance leaves the loadings without digits. */
const COLLINEAR: f64 = 1e-12;
/** A residual sum of squares under this share of the total is the rounding of a perfect fit. */
const PERFECT_FIT: f64 = 1e-14;

/**
 * Writes the centred factors as TQ, where Q has orthonormal rows and T is lower triangular (Gram and Schmidt's
 * method, done twice). Returns -1, or the first factor that is constant or a mix of those before it.
 */
function orthonormalize(basis: Doubles, triangle: Doubles, factors: Doubles, count: i32, k: i32): i32 {
  const means = doubles(k);
  const squares = doubles(k);
  summarizeColumns(means, squares, factors, count, k);
  for (let j = 0; j < k; j++) {
    const line = basis.from(j * count);
    for (let t = 0; t < count; t++) line[t] = factors[t * k + j] - means[j];
    for (let turn = 0; turn < 2 * j; turn++) {
      const earlier = basis.from((turn % j) * count);
      const overlap = dot(line, earlier, count);
      triangle[j * k + (turn % j)] += overlap;
      addScaled(line, line, -overlap, earlier, count);
    }
    const left = dot(line, line, count);
    if (!(left > COLLINEAR * squares[j] + CONSTANT_VARIANCE * f64(count) * means[j] * means[j])) return j;
    triangle[j * k + j] = sqrt(left);
    scale(line, 1.0 / sqrt(left), line, count);
  }
  return -1;
}

/**
 * Writes the n means, the n specific variances, the n x k loadings and the k x k covariance of the factors, in a row.
 * Returns -1, or the first factor that is constant or a mix of those before it. `returns` is overwritten.
 */
export function regress(out: Doubles, returns: Doubles, factors: Doubles, count: i32, n: i32, k: i32): i32 {
  const specific = out.from(n);
  const covariance = out.from(n * (2 + k));
  const basis = doubles(k * count);
  const triangle = zeros(k * k);
  const collinear = orthonormalize(basis, triangle, factors, count, k);
  if (collinear >= 0) return collinear;
  for (let a = 0; a < k; a++)
    for (let b = 0; b < k; b++)
      covariance[a * k + b] = dot(triangle.from(a * k), triangle.from(b * k), k) / f64(count - 1);
  summarizeColumns(out, specific, returns, count, n);
  for (let t = 0; t < count; t++) addScaled(returns.from(t * n), returns.from(t * n), -1.0, out, n);
  const overlaps = Matrix.over(doubles((DEPTH + TILE) * padded(k)), padded(k));
  const product = new Product(max(k, DEPTH));
  product.right.setRows(basis, count, k);
  for (let i = 0; i < n; i++) {
    if (i % DEPTH === 0) {
      fill(overlaps.values, 0, DEPTH * overlaps.stride);
      product.left.setColumns(returns.from(i), n, min(DEPTH, n - i));
      product.addTo(overlaps.values, overlaps.stride, 1.0, count);
    }
    const loadings = out.from(2 * n + i * k);
    copy(loadings, overlaps.row(i % DEPTH), k);
    const residual = specific[i] - dot(loadings, loadings, k);
    specific[i] = residual <= PERFECT_FIT * specific[i] ? 0 : residual / f64(count - k - 1);
    for (let j = k - 1; j >= 0; j--) {
      loadings[j] /= triangle[j * k + j];
      addScaled(loadings, loadings, -loadings[j], triangle.from(j * k), j);
    }
  }
  return -1;
}
