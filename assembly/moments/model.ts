import { Doubles, doubles, Ints, ints, NONE, zeros } from "../linalg/arrays";
import { LowRank } from "../linalg/low-rank";
import { Matrix } from "../linalg/matrix";
import { Sparse } from "../linalg/sparse";
import { addSymmetricProduct } from "../linalg/symmetric";
import { copy, dot, fill, larger } from "../linalg/vector";
import { outgrowsMatrix } from "../plan";

/** A variance under this share of the squared mean is rounding noise, as in the returns of a fixed-rate account. */
export const CONSTANT_VARIANCE: f64 = 1e-20;

/**
 * The mean and covariance S of n assets. The solver reaches S only through blocks of its columns
 * and its product with a vector, so that a subclass need never form it.
 */
export class Model {
  /** The means that rules expect: `mean`, unless an estimator has written others. Rows stay centred on `mean`. */
  expected: Doubles;
  /** Standard deviations. */
  readonly risk: Doubles;
  /** 1 for each asset whose returns do not vary. */
  readonly isConstant: Ints;
  constants: i32 = 0;
  shrinkage: f64 = NaN;
  /** Whether `matrix` is free of cost. */
  isFormed: bool = true;
  /** Whether solving on all assets is less work on a diagonal plus a low rank than on the matrix. */
  hasLowRank: bool = false;
  /** Whether that is all that it has, rather than a stand-in for the matrix. */
  isFactored: bool = false;
  protected readonly held: Sparse;
  /** 1 for each asset that is cash even if it pays nothing. */
  private namedCash: Doubles = NONE;

  constructor(
    readonly mean: Doubles,
    readonly n: i32,
    protected covariance: Matrix,
  ) {
    this.expected = mean;
    this.risk = doubles(n);
    this.isConstant = ints(n);
    this.held = new Sparse(n);
  }

  /** The model of the data, which this one may only extend. */
  original(): Model {
    return this;
  }

  /** Moves a model of returns to the rows from `start` to `end`. The result depends on no row at or after `end`. */
  select(_start: i32, _end: i32): void {}

  /** All of S. */
  matrix(): Matrix {
    return this.covariance;
  }

  /** Forms S, if that makes products with it cheaper. */
  expectManyProducts(): void {
    this.matrix();
  }

  /** S, where it `hasLowRank`. The object is the last call's for as long as its rank suffices. */
  lowRank(): LowRank {
    return unreachable();
  }

  /** Whether `roundedMatrix` is cheaper than the exact one, and says much about its inverse. */
  isWorthRounding(): bool {
    return false;
  }

  /** S to five digits or more. */
  roundedMatrix(): Matrix {
    return this.matrix();
  }

  /** Whether a block of this many assets is more work than solving on all of them. */
  outgrows(size: i32): bool {
    return this.isFormed && outgrowsMatrix(size, this.n);
  }

  /**
   * Returns whether products near these weights now come from columns of S that it keeps. They are then cheap, blocks
   * may have any size, and each new member is dear. It takes `priorities` as `foresee` does.
   */
  keepColumns(_weights: Doubles, _priorities: Doubles): bool {
    return false;
  }

  /** Takes a copy of scores that rank the assets which may be asked for next. */
  foresee(_priorities: Doubles): void {}

  /** Lets it keep columns of S from one solve to the next. Returns whether it can, for this many holdings. */
  expectManySolves(_holdings: i32): bool {
    return false;
  }

  /** Row i of S. The next call may overwrite it. */
  row(i: i32): Doubles {
    return this.matrix().row(i);
  }

  /** xᵀSx. */
  varianceOf(x: Sparse): f64 {
    let variance = 0.0;
    for (let k = 0; k < x.count; k++) {
      const row = this.row(x.indices[k]);
      let product = 0.0;
      for (let l = 0; l < k; l++) product += row[x.indices[l]] * x.values[l];
      variance += x.values[k] * (2.0 * product + row[x.indices[k]] * x.values[k]);
    }
    return variance;
  }

  /** out = Sx. */
  multiply(out: Doubles, x: Doubles): void {
    this.multiplyBy(this.covariance, out, x);
  }

  protected multiplyBy(matrix: Matrix, out: Doubles, x: Doubles): void {
    fill(out, 0, this.n);
    addSymmetricProduct(out, matrix, this.held.gather(x, this.n), this.n);
  }

  /** out = Sx to five digits or more, as one of some dozens of products. Returns whether it is exact. */
  multiplyRoughly(out: Doubles, x: Doubles): bool {
    this.multiply(out, x);
    return true;
  }

  /** Extends the covariances of `members[0..first)` in `block` to `members[0..end)`. `first` is a multiple of `TILE`. */
  extendBlock(block: Matrix, members: Ints, first: i32, end: i32): void {
    for (let i = 0; i < end; i++) {
      const from = this.covariance.row(members[i]);
      const to = block.row(i);
      for (let j = i < first ? first : 0; j < end; j++) to[j] = from[members[j]];
    }
  }

  /** Whether every mean and variance is finite. One NaN or infinity among the returns shows up here. */
  isFinite(): bool {
    return Number.isFinite(dot(this.mean, this.mean, this.n) + dot(this.risk, this.risk, this.n));
  }

  /** Whether asset i is constant and pays a rate. A price that never moves is more likely a suspended stock. */
  isCash(i: i32): bool {
    return (
      this.isConstant[i] !== 0 && (this.mean[i] !== 0 || (this.namedCash !== NONE && this.namedCash[i] !== 0))
    );
  }

  nameCash(i: i32): void {
    if (this.namedCash === NONE) this.namedCash = zeros(this.n);
    this.namedCash[i] = 1;
  }

  /** Takes from cash the variance that rounding left it. */
  clearCashRisk(): void {
    for (let i = 0; i < this.n; i++) if (this.isCash(i) && this.risk[i] > 0) this.matrix();
    for (let i = 0; i < this.n; i++) {
      if (!this.isCash(i) || this.risk[i] === 0) continue;
      for (let j = 0; j < this.n; j++) this.covariance.row(i)[j] = this.covariance.row(j)[i] = 0;
      this.risk[i] = 0;
    }
  }

  /** Records asset i's estimated and observed variance. Call it for each asset in order, once its mean is set. */
  setVariance(i: i32, variance: f64, observed: f64): void {
    this.risk[i] = sqrt(larger(0, variance));
    this.isConstant[i] = i32(observed <= CONSTANT_VARIANCE * this.mean[i] * this.mean[i]);
    this.constants = (i > 0 ? this.constants : 0) + this.isConstant[i];
  }
}

export function givenModel(mean: Doubles, covariance: Doubles, n: i32): Model {
  const model = new Model(mean, n, Matrix.over(covariance, n));
  for (let i = 0; i < n; i++) model.setVariance(i, covariance[i * n + i], covariance[i * n + i]);
  return model;
}

export function isFiniteModel(model: Model): bool {
  return model.isFinite();
}

export function nameCash(model: Model, asset: i32): void {
  model.nameCash(asset);
}

export function shrinkageOf(model: Model): f64 {
  return model.shrinkage;
}

/** Writes the n means. Returns the covariance, closed up to n x n: the model is spent. */
export function extractMoments(out: Doubles, model: Model): Doubles {
  const n = model.n;
  const matrix = model.matrix();
  copy(out, model.expected, n);
  for (let i = 1; i < n && matrix.stride > n; i++) copy(matrix.values.from(i * n), matrix.row(i), n);
  return matrix.values;
}
