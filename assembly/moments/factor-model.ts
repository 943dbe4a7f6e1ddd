import { Doubles, doubles, Ints, zeros } from "../linalg/arrays";
import { LowRank } from "../linalg/low-rank";
import { Matrix, padded, TILE } from "../linalg/matrix";
import { DEPTH } from "../linalg/panels";
import { Product } from "../linalg/product";
import { Sparse } from "../linalg/sparse";
import { addScaled, clamp, copy, fill, larger } from "../linalg/vector";
import { outgrowsFactors } from "../plan";
import { Model } from "./model";

/** A factor that others explain but for this share of its variance adds only rounding to them. */
const EXPLAINED: f64 = 1e-15;

/** S = BFBᵀ + diag(D), which is formed only for those who ask for `matrix`. */
export class FactorModel extends Model {
  private readonly spare: Doubles;

  constructor(
    mean: Doubles,
    n: i32,
    readonly factors: LowRank,
  ) {
    super(mean, n, new Matrix());
    this.hasLowRank = this.isFactored = true;
    this.spare = doubles(n);
    this.measure();
  }

  /** Takes in the factors as they now are. */
  protected measure(): void {
    const factors = this.factors;
    this.isFormed = false;
    for (let i = 0; i < this.n; i++) {
      const variance = factors.entry(i, i);
      this.setVariance(i, variance, variance);
      if (!this.isConstant[i]) continue;
      fill(factors.loadings.row(i), 0, factors.rank);
      factors.diagonal[i] = this.risk[i] = 0;
    }
  }

  matrix(): Matrix {
    const covariance = this.covariance.grow(this.n, 0, this.n);
    for (let i = 0; i < this.n && !this.isFormed; i++)
      for (let j = i; j < this.n; j++) covariance.row(i)[j] = this.factors.entry(i, j);
    covariance.mirror(0, this.n);
    this.isFormed = true;
    return covariance;
  }

  expectManyProducts(): void {}

  lowRank(): LowRank {
    return this.factors;
  }

  outgrows(size: i32): bool {
    return outgrowsFactors(size);
  }

  multiply(out: Doubles, x: Doubles): void {
    fill(out, 0, this.n);
    this.factors.addProduct(out, this.held.gather(x, this.n), this.n);
  }

  row(i: i32): Doubles {
    fill(this.spare, 0, this.n);
    this.factors.addLoadings(this.spare, this.factors.loadings.row(i), this.n);
    this.spare[i] += this.factors.diagonal[i];
    return this.spare;
  }

  varianceOf(x: Sparse): f64 {
    return this.factors.quadratic(x);
  }

  extendBlock(block: Matrix, members: Ints, first: i32, end: i32): void {
    for (let i = first; i < end; i++)
      for (let j = 0; j <= i; j++)
        block.row(i)[j] = block.row(j)[i] = this.factors.entry(members[i], members[j]);
  }
}

/**
 * Writes rows R with RᵀR = F, for a positive semidefinite k x k matrix F, which it overwrites. Returns their number,
 * F's rank. This is Cholesky's method, taking next the factor that is least explained so far.
 */
export function writeRoot(root: Doubles, covariance: Doubles, k: i32): i32 {
  const variances = doubles(k);
  for (let j = 0; j < k; j++) variances[j] = covariance[j * k + j];
  for (let rank = 0; rank < k; rank++) {
    let pivot = -1;
    let largest = EXPLAINED * f64(k);
    for (let j = 0; j < k; j++) {
      if (!(covariance[j * k + j] > largest * variances[j])) continue;
      largest = covariance[j * k + j] / variances[j];
      pivot = j;
    }
    if (pivot < 0) return rank;
    const row = root.from(rank * k);
    for (let j = 0; j < k; j++) {
      // Where F is indefinite by rounding, a tiny pivot must not explain more of a factor than is left.
      const left = sqrt(larger(0, covariance[j * k + j]));
      row[j] = clamp(covariance[pivot * k + j] / sqrt(covariance[pivot * k + pivot]), -left, left);
    }
    for (let j = 0; j < k; j++) addScaled(covariance.from(j * k), covariance.from(j * k), -row[j], row, k);
  }
  return k;
}

/** @param loadings - n x k. Nothing that is passed in is written to. */
export function factorModel(
  mean: Doubles,
  specificVariance: Doubles,
  loadings: Doubles,
  factorCovariance: Doubles,
  n: i32,
  k: i32,
): Model {
  const root = doubles(k * k);
  const rank = writeRoot(root, copyOf(factorCovariance, k * k), k);
  const whitened = Matrix.over(zeros((n + TILE) * padded(rank)), padded(rank));
  const product = new Product(max(k, DEPTH));
  product.right.setRows(root, k, rank);
  for (let first = 0; first < n; first += DEPTH) {
    product.left.setRows(loadings.from(first * k), k, min(DEPTH, n - first));
    product.addTo(whitened.row(first), whitened.stride, 1.0, k);
  }
  return new FactorModel(mean, n, new LowRank(whitened, rank, copyOf(specificVariance, n)));
}

function copyOf(values: Doubles, count: i32): Doubles {
  const out = doubles(count);
  copy(out, values, count);
  return out;
}
