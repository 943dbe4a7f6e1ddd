/** The mix of assets that a series most likely holds, by ridge regression. */
import { Doubles, doubles, Ints } from "../linalg/arrays";
import { SymmetricEigen } from "../linalg/eigen";
import { Product } from "../linalg/product";
import {
  addScaled,
  clamp,
  copy,
  dot,
  fill,
  larger,
  largestMagnitude,
  scale,
  smaller,
} from "../linalg/vector";
import { Decay } from "./decay";
import { Estimator } from "./estimator";
import { NULL_EIGENVALUE } from "./nonlinear";
import { columnMeans } from "./rows";

/** A fixed count keeps the ridge a continuous function of the data. It usually settles within twenty. */
const RIDGE_STEPS: i32 = 100;
/** At this many times the trace, a ridge leaves nothing of the fit. */
const LARGEST_RIDGE: f64 = 1e12;
/** With more assets than effective rows, smaller shares of the largest come from rows that have faded, and fit rounding. */
const FADED_EIGENVALUE: f64 = 1e-7;

/**
 * Plain least squares gives wild weights to twins, to calm assets and to as many assets as rows. So the mix is held
 * near equal weights, by the ridge that makes the series most likely. That is 0 where a mix gives the series exactly.
 */
@final
export class SeriesRegression {
  /** The variance of the series less the mix. */
  residualVariance: f64 = 0;
  /** The rows, centred, weighted, and scaled so that their products have a trace of 1. */
  private readonly rows: Doubles;
  /** The series in the same units, and then what the mix leaves of it. */
  private readonly residuals: Doubles;
  private readonly equalReturns: Doubles;
  private readonly eigen: SymmetricEigen;
  /** For each eigenvector: its product with what is fitted, and the sum of squares that it explains. */
  private readonly overlaps: Doubles;
  private readonly explained: Doubles;
  private readonly factors: Doubles;
  private readonly spare: Doubles;
  private readonly decay: Decay;
  private readonly product: Product;

  constructor(
    readonly mostRows: i32,
    private readonly n: i32,
    estimator: Estimator,
  ) {
    const size = min(mostRows, n);
    this.rows = doubles(mostRows * n);
    this.residuals = doubles(mostRows);
    this.equalReturns = doubles(mostRows);
    this.eigen = new SymmetricEigen(size);
    this.overlaps = doubles(size);
    this.explained = doubles(size);
    this.factors = doubles(size);
    this.spare = doubles(max(mostRows, n));
    this.decay = new Decay(estimator.taper, n, estimator.probabilities);
    this.product = new Product(max(mostRows, n));
  }

  /** Writes the mix, in which constant assets have no part. */
  fit(mix: Doubles, rows: Doubles, series: Doubles, count: i32, isConstant: Ints): void {
    const decay = this.decay;
    const trace = this.centre(rows, series, count, isConstant);
    const effectiveCount = (decay.total * decay.total) / decay.squaredTotal;
    fill(mix, 0, this.n);
    const varies = trace > 0 && trace < Infinity;
    if (varies) {
      scale(this.rows, 1.0 / sqrt(trace), this.rows, count * this.n);
      scale(this.residuals, 1.0 / sqrt(trace), this.residuals, count);
      this.addEqualWeights(mix, count, isConstant);
      this.addRidgeFit(mix, count, effectiveCount - 1.0);
    }
    const squares = (varies ? trace : 1) * dot(this.residuals, this.residuals, count);
    this.residualVariance = squares / (decay.total - decay.squaredTotal / decay.total);
  }

  /** Returns the rows' sum of squares. */
  private centre(rows: Doubles, series: Doubles, count: i32, isConstant: Ints): f64 {
    const n = this.n;
    const centre = this.spare;
    columnMeans(centre, rows, count, n);
    this.decay.weigh(centre, centre, rows, count);
    const roots = this.decay.roots;
    // About its last value, a constant series is exactly 0.
    const last = series[count - 1];
    let offset = 0.0;
    for (let t = 0; t < count; t++) offset += roots[t] * roots[t] * (series[t] - last);
    for (let t = 0; t < count; t++) {
      const row = this.rows.from(t * n);
      for (let i = 0; i < n; i++) row[i] = isConstant[i] ? 0 : roots[t] * (rows[t * n + i] - centre[i]);
      this.residuals[t] = roots[t] * (series[t] - last - offset / this.decay.total);
    }
    return dot(this.rows, this.rows, count * n);
  }

  /** Their sum is the series' beta on them, kept between 0 and 1. */
  private addEqualWeights(mix: Doubles, count: i32, isConstant: Ints): void {
    const n = this.n;
    const returns = this.equalReturns;
    let varying = 0;
    for (let i = 0; i < n; i++) varying += 1 - isConstant[i];
    for (let i = 0; i < n; i++) mix[i] = isConstant[i] ? 0 : 1.0 / f64(varying);
    for (let t = 0; t < count; t++) returns[t] = dot(this.rows.from(t * n), mix, n);
    const squares = dot(returns, returns, count);
    const beta = squares > 0 ? clamp(dot(returns, this.residuals, count) / squares, 0, 1) : 0;
    scale(mix, beta, mix, n);
    addScaled(this.residuals, this.residuals, -beta, returns, count);
  }

  /** Works on XᵀX or on XXᵀ, whichever is smaller: the ridge fit is (XᵀX + λ)⁻¹Xᵀr = Xᵀ(XXᵀ + λ)⁻¹r. */
  private addRidgeFit(mix: Doubles, count: i32, freedom: f64): void {
    const n = this.n;
    const isWide = count < n;
    const size = min(count, n);
    const eigen = this.eigen;
    this.decompose(count, isWide);
    if (isWide) copy(this.spare, this.residuals, count);
    else this.combineRows(this.spare, this.residuals, count);
    eigen.analyse(this.overlaps, this.spare);
    const reachesFaded = f64(size) > nearest(freedom) + 1.0;
    const least = (reachesFaded ? FADED_EIGENVALUE : NULL_EIGENVALUE) * largestMagnitude(eigen.values, size);
    let rank = 0;
    for (let k = 0; k < size; k++) {
      const value = eigen.values[k];
      const overlap = value > least ? this.overlaps[k] : 0;
      this.overlaps[k] = overlap;
      this.explained[k] = isWide || overlap === 0 ? overlap * overlap : (overlap * overlap) / value;
      if (value > least) rank++;
      else eigen.values[k] = 0;
    }
    // As the total less what is explained, this would be mostly rounding for a nearly exact series.
    const left = this.equalReturns;
    this.subtractFit(left, this.ridgeFit(0, count), count);
    // Rows that any series would fit exactly are no evidence for a ridge of 0.
    const start = rank < count - 1 ? 0 : 1.0 / f64(rank);
    const change = this.ridgeFit(this.likeliestRidge(start, dot(left, left, count), size, freedom), count);
    addScaled(mix, mix, 1.0, change, n);
    this.subtractFit(this.residuals, change, count);
  }

  /** The change of the mix at one ridge, in `spare`. */
  private ridgeFit(ridge: f64, count: i32): Doubles {
    const values = this.eigen.values;
    for (let k = 0; k < min(count, this.n); k++)
      this.factors[k] = values[k] > 0 ? this.overlaps[k] / (values[k] + ridge) : 0;
    const isWide = count < this.n;
    this.eigen.compose(isWide ? this.equalReturns : this.spare, this.factors);
    return isWide ? this.combineRows(this.spare, this.equalReturns, count) : this.spare;
  }

  /** out = residuals - X·change. */
  private subtractFit(out: Doubles, change: Doubles, count: i32): void {
    for (let t = 0; t < count; t++)
      out[t] = this.residuals[t] - dot(this.rows.from(t * this.n), change, this.n);
  }

  private decompose(count: i32, isWide: bool): void {
    const n = this.n;
    const product = this.product;
    const gram = this.eigen.begin(min(count, n));
    if (isWide) {
      product.left.setRows(this.rows, n, count);
      product.right.setRows(this.rows, n, count);
    } else {
      product.left.setColumns(this.rows, n, n);
      product.right.setColumns(this.rows, n, n);
    }
    product.addTo(gram.values, gram.stride, 1.0, max(count, n), true);
    this.eigen.solveValues();
  }

  /** MacKay's iteration (1992): the ridge is the noise of a row over the variance of a weight that the rows determine. */
  private likeliestRidge(start: f64, unexplained: f64, size: i32, freedom: f64): f64 {
    const values = this.eigen.values;
    let ridge = start;
    for (let step = 0; step < RIDGE_STEPS; step++) {
      let determined = 0.0;
      let squares = unexplained;
      let squaredChange = 0.0;
      for (let k = 0; k < size; k++) {
        if (values[k] === 0) continue;
        const inverse = 1.0 / (values[k] + ridge);
        const term = this.explained[k] * inverse * inverse;
        determined += values[k] * inverse;
        squares += term * ridge * ridge;
        squaredChange += term * values[k];
      }
      if (!(squaredChange > 0)) break;
      const noise = squares / larger(1, freedom - determined);
      ridge = smaller((noise * determined) / squaredChange, LARGEST_RIDGE);
    }
    return ridge;
  }

  /** out = Xᵀ·factors. */
  private combineRows(out: Doubles, factors: Doubles, count: i32): Doubles {
    fill(out, 0, this.n);
    for (let t = 0; t < count; t++) addScaled(out, out, factors[t], this.rows.from(t * this.n), this.n);
    return out;
  }
}
