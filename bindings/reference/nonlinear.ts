/** Quadratic-inverse shrinkage (Ledoit and Wolf, Bernoulli 2022), on Jacobi's eigenvalue method. */
import { expm1, log } from "../data/elementary.ts";
import { largest, sum, unit, vector } from "./algebra.ts";

/** An eigenvalue under this share of the largest is a rounded 0. */
export const NULL_EIGENVALUE = 1e-12;
/** Jacobi's method converges quadratically, in about ten sweeps. */
const MOST_SWEEPS = 60;

function rotate(x: Float64Array, y: Float64Array, cosine: number, sine: number): void {
  for (let i = 0; i < x.length; i++) {
    const before = x[i];
    x[i] = cosine * before - sine * y[i];
    y[i] = sine * before + cosine * y[i];
  }
}

/** Rotates pairs of rows and columns until a symmetric matrix is diagonal. */
export function eigen(matrix: Float64Array, n: number): { values: Float64Array; vectors: Float64Array[] } {
  const rows = Array.from({ length: n }, (_, i) => matrix.slice(i * n, (i + 1) * n));
  const vectors = rows.map((_, i) => unit(n, i));
  const negligible = 1e-18 * largest(matrix);
  for (let sweep = 0, isDiagonal = false; sweep < MOST_SWEEPS && !isDiagonal; sweep++) {
    isDiagonal = true;
    for (let i = 0; i < n; i++) {
      for (let j = 0; j < i; j++) {
        const [first, link, second] = [rows[j][j], rows[j][i], rows[i][i]];
        if (!(Math.abs(link) > negligible)) continue;
        isDiagonal = false;
        const cotangent = (second - first) / (2 * link);
        const tangent =
          (cotangent < 0 ? -1 : 1) / (Math.abs(cotangent) + Math.sqrt(1 + cotangent * cotangent));
        const cosine = 1 / Math.sqrt(1 + tangent * tangent);
        rotate(vectors[j], vectors[i], cosine, tangent * cosine);
        rotate(rows[j], rows[i], cosine, tangent * cosine);
        rows[j][j] = first - tangent * link;
        rows[i][i] = second + tangent * link;
        rows[j][i] = rows[i][j] = 0;
        for (let k = 0; k < n; k++) {
          rows[k][j] = rows[j][k];
          rows[k][i] = rows[i][k];
        }
      }
    }
  }
  return { values: vector(n, (i) => rows[i][i]), vectors };
}

/** Returns the function from a positive eigenvalue to its shrunk value, and the value of the null ones. */
function shrinker(
  positive: Float64Array,
  assets: number,
  freedom: number,
): [(value: number) => number, number] {
  const inverses = positive.map((value) => 1 / value);
  const meanOf = (term: (inverse: number) => number): number => sum(inverses.map(term)) / inverses.length;
  const c = assets / freedom;
  const h = 1 + expm1(0.7 * log(Math.min(c, 1 / c)) - 0.35 * log(assets));
  const shrunk = (value: number): number => {
    const own = 1 / value;
    const distance = (l: number): number => (l - own) * (l - own) + h * h * l * l;
    const theta = meanOf((l) => (l * (l - own)) / distance(l));
    const conjugate = meanOf((l) => (h * l * l) / distance(l));
    const amplitude = theta * theta + conjugate * conjugate;
    return value / (c > 1 ? amplitude : (1 - c) * (1 - c) + 2 * c * (1 - c) * theta + c * c * amplitude);
  };
  return [shrunk, c > 1 ? 1 / ((c - 1) * meanOf((l) => l)) : 0];
}

/**
 * @param rows - Periods x assets, whose covariance is `covariance`.
 * @param effectiveCount - Their number, or less if their weights differ.
 */
export function shrinkNonlinearly(
  covariance: Float64Array,
  rows: Float64Array,
  effectiveCount: number,
  isConstant: readonly boolean[],
): Float64Array {
  const n = isConstant.length;
  const varying = [...isConstant.keys()].filter((i) => !isConstant[i]);
  const p = varying.length;
  const placeOf = (at: number): number => varying[Math.floor(at / p)] * n + varying[at % p];
  const trace = sum(vector(p, (i) => covariance[placeOf(i * p + i)]));
  const { values, vectors } = eigen(
    vector(p * p, (at) => covariance[placeOf(at)] / trace),
    p,
  );
  const freedom = Math.round(effectiveCount) - 1;
  const rounding = NULL_EIGENVALUE * largest(values);
  // No more eigenvalues count than the effective rows could give.
  const least = Math.max(rounding, values.toSorted().reverse()[freedom] ?? 0);
  const isCut = least > rounding;
  const positive = values.filter((value) => value > least);
  const rank = positive.length;

  // Null eigenvalues come from too few distinct rows, or else from twin assets, which count as one.
  const count = rows.length / n;
  const distinctRows = () =>
    new Set(Array.from({ length: count }, (_, t) => rows.subarray(t * n, (t + 1) * n).join())).size;
  const lacksRows = isCut || (rank < p && distinctRows() < rank + 2);
  const [shrunk, nullValue] = lacksRows ? shrinker(positive, p, rank) : shrinker(positive, rank, freedom);
  const floor = isCut
    ? Math.min(nullValue, rank / sum(positive.map((value) => 1 / shrunk(value))))
    : nullValue;
  const variances = values.map((value) =>
    value > least ? Math.max(shrunk(value), isCut ? floor : 0) : floor,
  );
  const factor = trace / sum(variances);

  const result = new Float64Array(n * n);
  for (let at = 0; at < p * p; at++) {
    const [i, j] = [Math.floor(at / p), at % p];
    result[placeOf(at)] = factor * vectors.reduce((total, x, k) => total + variances[k] * (x[i] * x[j]), 0);
  }
  return result;
}
