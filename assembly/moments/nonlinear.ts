/** Nonlinear shrinkage keeps the sample's eigenvectors and trace, and moves each eigenvalue by an amount of its own. */
import { Doubles, doubles, Ints, ints, NONE } from "../linalg/arrays";
import { SymmetricEigen } from "../linalg/eigen";
import { Matrix, padded, TILE } from "../linalg/matrix";
import { Product } from "../linalg/product";
import { selectRank } from "../linalg/select";
import { addScaled, copy, fill, larger, largestMagnitude, scale, smaller, sum } from "../linalg/vector";
import { Estimator, Sample } from "./estimator";
import { shrinkEigenvalues } from "./quadratic-inverse";

/** An eigenvalue under this share of the largest is a rounded 0, even after rows have slid out of the sums. */
export const NULL_EIGENVALUE: f64 = 1e-12;

/**
 * Returns the variance of the directions that were cut off, and raises any shrunk one that is less. The formulas expect
 * the spectrum to end at the cut: they put the eigenvalues beside it too low, and `floor` far too high if few were cut.
 */
function levelAtCut(shrunk: Doubles, count: i32, floor: f64): f64 {
  let inverses = 0.0;
  for (let k = 0; k < count; k++) inverses += 1.0 / shrunk[k];
  const level = smaller(floor, f64(count) / inverses);
  for (let k = 0; k < count; k++) shrunk[k] = larger(shrunk[k], level);
  return level;
}

/** The room for windows of up to `most` rows or assets, whichever are fewer. Variances are shares of the trace. */
@final
class Spectrum {
  readonly eigen: SymmetricEigen;
  private size: i32 = 0;
  /** The eigenvectors of the covariance: `size` rows of n. */
  private directions: Doubles = NONE;
  private stride: i32 = 0;
  /** Each direction's variance above `floor`, which all directions have. */
  private readonly variances: Doubles;
  private floor: f64 = 0;
  private readonly inverses: Doubles;
  private readonly shrunk: Doubles;
  private readonly distinct: Ints;
  private readonly scaled: Doubles;
  private wideDirections: Doubles = NONE;
  private readonly product: Product;

  constructor(
    most: i32,
    readonly n: i32,
  ) {
    this.eigen = new SymmetricEigen(most);
    this.variances = doubles(most);
    this.inverses = doubles(most);
    this.shrunk = doubles(most);
    this.distinct = ints(most + 2);
    this.scaled = doubles(most * n);
    this.product = new Product(n);
  }

  decomposeCovariance(covariance: Matrix, trace: f64): void {
    const n = this.n;
    const matrix = this.eigen.begin(n);
    for (let i = 0; i < n; i++) scale(matrix.row(i).from(i), 1.0 / trace, covariance.row(i).from(i), n - i);
    this.eigen.solve();
    this.size = n;
    this.directions = this.eigen.vectors.values;
    this.stride = this.eigen.vectors.stride;
  }

  /** XXᵀ has the positive eigenvalues of XᵀX, and its eigenvector u gives their Xᵀu / √λ. */
  decomposeRows(sample: Sample, trace: f64): void {
    const n = this.n;
    const count = sample.count;
    const eigen = this.eigen;
    const product = this.product;
    const unit = 1.0 / sqrt(trace * sample.freedom);
    for (let t = 0; t < count; t++) {
      const row = this.scaled.from(t * n);
      addScaled(row, sample.rows.from(t * n), -1.0, sample.centre, n);
      scale(row, unit, row, n);
    }
    const gram = eigen.begin(count);
    product.left.setRows(this.scaled, n, count);
    product.right.setRows(this.scaled, n, count);
    product.addTo(gram.values, gram.stride, 1.0, n, true);
    eigen.solve();

    const least = this.leastPositive(count);
    for (let k = 0; k < count; k++) {
      const row = eigen.vectors.row(k);
      scale(row, eigen.values[k] > least ? 1.0 / sqrt(eigen.values[k]) : 0, row, count);
    }
    this.size = count;
    this.stride = padded(n) + TILE;
    if (this.wideDirections === NONE) this.wideDirections = doubles(padded(eigen.most) * this.stride);
    this.directions = this.wideDirections;
    fill(this.directions, 0, padded(count) * this.stride);
    product.left.setRows(eigen.vectors.values, eigen.vectors.stride, count);
    product.right.setColumns(this.scaled, n, n);
    product.addTo(this.directions, this.stride, 1.0, count);
  }

  /**
   * Null eigenvalues have two causes. Too few distinct rows hide variance that is there, and those directions get
   * their share. Twin and constant assets have none to hide: they count as no asset, and their directions stay null.
   * Tapered rows have more positive eigenvalues than effective rows, but the rest only show how small the old weights are.
   */
  shrink(sample: Sample, window: Doubles, varying: i32): void {
    const values = this.eigen.values;
    const size = this.size;
    const most = i32(sample.effectiveCount + 0.5) - 1;
    const positive = this.leastPositive(size);
    const least = larger(positive, this.largestAfter(most));
    let rank = 0;
    for (let k = 0; k < size; k++) if (values[k] > least) this.inverses[rank++] = 1.0 / values[k];
    const lacksRows =
      rank < varying && (least > positive || !this.hasDistinctRows(window, sample.count, rank + 2));
    const assets = lacksRows ? varying : rank;
    const freedom = lacksRows ? rank : most;
    let floor = shrinkEigenvalues(this.shrunk, this.inverses, assets, freedom);
    if (least > positive) floor = levelAtCut(this.shrunk, rank, floor);
    const unit = 1.0 / (sum(this.shrunk, rank) + floor * f64(assets - rank));
    this.floor = unit * floor;
    for (let k = 0, next = 0; k < size; k++) {
      if (values[k] > least) this.variances[k] = unit * (this.shrunk[next++] - floor);
      else this.variances[k] = values[k] > positive ? 0 : larger(0, values[k]);
    }
  }

  /** Constant assets get exact zeros, or the rounding in their rows would pass for a tiny risk. */
  compose(covariance: Matrix, trace: f64, isConstant: Ints): void {
    const n = this.n;
    for (let k = 0; k < this.size; k++) {
      const direction = this.directions.from(k * this.stride);
      for (let i = 0; i < n; i++) if (isConstant[i]) direction[i] = 0;
      scale(this.scaled.from(k * n), this.variances[k], direction, n);
    }
    covariance.clearColumns(0, n);
    this.product.left.setColumns(this.scaled, n, n);
    this.product.right.setColumns(this.directions, this.stride, n);
    this.product.addTo(covariance.values, covariance.stride, trace, this.size, true);
    for (let i = 0; i < n; i++) if (!isConstant[i]) covariance.row(i)[i] += trace * this.floor;
    covariance.mirror(0, n);
  }

  private leastPositive(size: i32): f64 {
    return NULL_EIGENVALUE * largestMagnitude(this.eigen.values, size);
  }

  /** The largest eigenvalue but for `count` of them, or 0 if there are no more. */
  private largestAfter(count: i32): f64 {
    if (count >= this.size) return 0;
    copy(this.shrunk, this.eigen.values, this.size);
    return selectRank(this.shrunk, this.size, this.size - 1 - count);
  }

  /** Whether at least `wanted` rows differ. Holidays that were filled in repeat a row of zeros. */
  private hasDistinctRows(rows: Doubles, count: i32, wanted: i32): bool {
    const n = this.n;
    let found = 0;
    for (let t = 0; t < count && found < wanted; t++) {
      const row = rows.from(t * n);
      let isNew = true;
      for (let k = 0; k < found && isNew; k++) {
        const other = rows.from(this.distinct[k] * n);
        let i = 0;
        while (i < n && row[i] === other[i]) i++;
        isNew = i < n;
      }
      if (isNew) this.distinct[found++] = t;
    }
    return found === wanted;
  }
}

@final
export class Nonlinear extends Estimator {
  private spectrum: Spectrum | null = null;

  /** Whether the rows' own Gram matrix is the cheaper way to the eigenvectors. Otherwise they need the covariance. */
  static worksFromRows(count: i32, n: i32): bool {
    return count < n - (n >> 3);
  }

  /**
   * Overwrites the sample covariance, which it does not read if it `worksFromRows`, with the shrunk one.
   * @param window - The sample's rows before any taper.
   */
  shrink(covariance: Matrix, sample: Sample, window: Doubles, isConstant: Ints, constants: i32): void {
    const n = sample.n;
    const trace = sample.trace / sample.freedom;
    if (constants === n || !(trace > 0 && trace < Infinity)) {
      covariance.clearColumns(0, n);
      // Returns that are not finite must still show.
      covariance.row(0)[0] = 0.0 * trace;
      return;
    }
    const fromRows = Nonlinear.worksFromRows(sample.count, n);
    const spectrum = this.roomFor(fromRows ? sample.count : n, n);
    if (fromRows) spectrum.decomposeRows(sample, trace);
    else spectrum.decomposeCovariance(covariance, trace);
    spectrum.shrink(sample, window, n - constants);
    spectrum.compose(covariance, trace, isConstant);
  }

  /** The arena cannot free, so room for an expanding window doubles. */
  private roomFor(size: i32, n: i32): Spectrum {
    const spectrum = this.spectrum;
    if (spectrum && spectrum.n === n && size <= spectrum.eigen.most) return spectrum;
    const grown = new Spectrum(min(n, max(size, spectrum ? 2 * spectrum.eigen.most : 0)), n);
    this.spectrum = grown;
    return grown;
  }
}

export function nonlinearEstimator(taper: f64): Estimator {
  return new Nonlinear(1.0, false, taper);
}
