import { Doubles, doubles, Ints, NONE } from "../linalg/arrays";
import { LowRank } from "../linalg/low-rank";
import { Matrix, padded } from "../linalg/matrix";
import { Panels } from "../linalg/panels";
import { Sparse } from "../linalg/sparse";
import { addScaled, copy, dot, fill, larger, scale, sum } from "../linalg/vector";
import { formsMatrix, outgrowsRows, rowsServeAsFactors, usesRowProducts } from "../plan";
import { Estimator, Sample } from "./estimator";
import { Model } from "./model";
import { Nonlinear } from "./nonlinear";
import { RowFactors } from "./row-factors";
import { RowGram } from "./row-gram";
import { addCentredRows, addUncentredProduct, portfolioReturns, summarizeColumns } from "./rows";
import { CANCELLED } from "./running-sums";
import { Scatter } from "./scatter";
import { TaperedRows } from "./tapered-rows";

/** Rows that the two halves of a product share while they are in the cache. */
const PRODUCT_ROWS: i32 = 8;
/** Taking out a batch of rows costs about as much as adding this many more. */
const REMOVAL_ROWS: i32 = 16;
/** A pass over the rows for one in this many assets costs about as much as all their products in tiles. */
const ASSETS_PER_JOINER: i32 = 6;

/** The moments of a window of rows. It either slides running moments along, or works from the rows themselves. */
export class ReturnsModel extends Model {
  protected rows: Doubles = NONE;
  count: i32 = 0;
  protected start: i32 = 0;
  private scatter: Scatter | null = null;
  /** The first row in `scatter`. */
  private scatterStart: i32 = 0;
  /** Each asset's largest sum of squares since the running products were last cleared. */
  protected readonly peaks: Doubles;
  /** Each asset's sum of squares about its mean. */
  protected readonly squares: Doubles;
  /** Whether forming S leaves the norm, and so the shrinkage, as earlier products had it. */
  protected keepsNorm: bool = false;
  private readonly spare: Doubles = doubles(PRODUCT_ROWS);
  private readonly tapered: TaperedRows | null;
  protected readonly sample: Sample;
  private readonly panels: Panels = new Panels();
  private gram: RowGram | null = null;
  private factors: RowFactors | null = null;

  constructor(
    protected data: Doubles,
    mean: Doubles,
    n: i32,
    protected readonly estimator: Estimator,
    private readonly prefersMatrix: bool,
    private readonly slides: bool,
  ) {
    super(mean, n, new Matrix());
    this.sample = new Sample(data, n, mean);
    this.tapered = estimator.taper === 1 ? null : new TaperedRows(n, estimator);
    this.peaks = doubles(n);
    this.squares = doubles(n);
  }

  /** The window's rows, as they were given. */
  get window(): Doubles {
    return this.data.from(this.start * this.n);
  }

  /** Each of those rows' probability times their number, or `NONE` where all are as likely. */
  get chances(): Doubles {
    return this.tapered ? (this.tapered as TaperedRows).chances : NONE;
  }

  /** As many rows that are all as likely would tell as much of the means. */
  get rowsOfMeans(): f64 {
    return this.chances === NONE ? f64(this.count) : this.sample.effectiveCount;
  }

  select(start: i32, end: i32): void {
    this.rows = this.data.from(start * this.n);
    this.start = start;
    this.count = end - start;
    this.isFormed = false;
    const tapered = this.tapered;
    if (tapered) this.rows = tapered.taper(this.rows, this.count);
    if (this.estimator instanceof Nonlinear) this.shrinkNonlinearly(changetype<Nonlinear>(this.estimator));
    else this.summarize();
    this.hasLowRank =
      this.estimator.decay === 1 &&
      !(this.estimator instanceof Nonlinear) &&
      rowsServeAsFactors(this.n, this.count);
  }

  /** Whoever asks for this reads whole rows of S. */
  expectManyProducts(): void {
    this.hasLowRank = false;
    this.matrix();
  }

  outgrows(size: i32): bool {
    return super.outgrows(size) || (this.hasLowRank && outgrowsRows(size, this.count));
  }

  lowRank(): LowRank {
    if (!this.factors) this.factors = new RowFactors();
    return (this.factors as RowFactors).describe(this.sample, this.estimator, this.isConstant);
  }

  /** Finds the means, the risks and the shrinkage. */
  protected summarize(): void {
    const n = this.n;
    if (this.needsMatrix()) {
      this.matrix();
      return;
    }
    summarizeColumns(this.mean, this.squares, this.rows, this.count, n);
    if (this.estimator.shrinks) {
      if (!this.gram) this.gram = new RowGram(n, this.slides && !this.tapered);
      this.sample.squaredNorm = (this.gram as RowGram).squaredNorm(
        this.rows,
        this.start,
        this.count,
        this.mean,
      );
    }
    this.estimate(f64(this.count - 1));
  }

  matrix(): Matrix {
    if (this.isFormed) return this.covariance;
    const n = this.n;
    const scatter = this.slide();
    copy(this.mean, scatter.mean, n);
    for (let i = 0; i < n; i++) this.squares[i] = scatter.products.row(i)[i];
    if (this.estimator.shrinks && !this.keepsNorm) this.sample.squaredNorm = scatter.products.squaredNorm(n);
    this.estimate(scatter.weight - scatter.squaredWeight / scatter.weight);
    const covariance = this.covariance.grow(n, 0, n);
    scatter.writeScaled(covariance, this.estimator.factor);
    if (this.estimator.shrinks) for (let i = 0; i < n; i++) covariance.row(i)[i] += this.ridgeOf(i);
    this.isFormed = true;
    return covariance;
  }

  /** By Xcᵀ(Xc x), in one pass over the rows. */
  multiply(out: Doubles, x: Doubles): void {
    if (this.isFormed) {
      super.multiply(out, x);
      return;
    }
    const n = this.n;
    fill(out, 0, n);
    if (4 * this.held.gather(x, n).count > n && this.hasSmallMeans())
      addUncentredProduct(out, x, dot(x, this.sample.centre, n), this.rows, this.count, n);
    else this.addCentredProduct(out);
    scale(out, this.estimator.factor, out, n);
    this.addRidge(out, x);
  }

  /** With no more rows than assets, a pass over them reads less than S holds. */
  multiplyRoughly(out: Doubles, x: Doubles): bool {
    if (this.count > this.n) this.matrix();
    this.multiply(out, x);
    return true;
  }

  /** Members stay packed, so a block that grows to all assets costs no more than forming S outright. */
  extendBlock(block: Matrix, members: Ints, first: i32, end: i32): void {
    if (this.isFormed) {
      super.extendBlock(block, members, first, end);
      return;
    }
    this.panels.depth = this.count;
    this.panels.widen(end, first, this.n);
    this.panels.pack(this.rows, this.n, members, first, end, this.sample.centre);
    block.clearColumns(first, end);
    this.panels.addProducts(block.values, block.stride, this.estimator.factor, end, first, end);
    for (let i = first; i < end; i++) block.row(i)[i] += this.ridgeOf(members[i]);
    block.mirror(first, end);
  }

  /**
   * Writes the covariances of `members[0..end)` with `members[first..end)`, a row of `width` for each. Only those above the
   * diagonal hold. Bands must follow one another from 0, while S is not formed.
   */
  writeBand(out: Doubles, width: i32, members: Ints, first: i32, end: i32): void {
    if (first === 0) this.panels.shape(this.count, this.n);
    this.panels.pack(this.rows, this.n, members, first, end, this.sample.centre);
    fill(out, 0, width * padded(end));
    this.panels.addProducts(out.from(-first), width, this.estimator.factor, end, first, end);
  }

  /** XcXcᵀ, for an estimator that does not shrink. */
  rowProducts(): Matrix {
    if (!this.gram) this.gram = new RowGram(this.n, false);
    return (this.gram as RowGram).whole(this.rows, this.count, this.mean);
  }

  /** What the rows' products are divided by. */
  get divisor(): f64 {
    return this.sample.freedom;
  }

  /** out = Xcᵀ·shares. */
  mixRows(out: Doubles, shares: Doubles): void {
    fill(out, 0, this.n);
    addCentredRows(out, shares, this.rows, this.count, this.n, this.mean);
  }

  varianceOf(x: Sparse): f64 {
    if (this.isFormed) return super.varianceOf(x);
    let variance = 0.0;
    for (let top = 0; top < this.count; top += PRODUCT_ROWS) {
      const count = min(PRODUCT_ROWS, this.count - top);
      portfolioReturns(this.spare, 1, x, this.rows.from(top * this.n), count, this.n, this.sample.centre);
      variance += this.estimator.factor * dot(this.spare, this.spare, count);
    }
    for (let k = 0; k < x.count; k++) variance += this.ridgeOf(x.indices[k]) * x.values[k] * x.values[k];
    return variance;
  }

  /** Shrinkage lends no variance to a constant asset, or cash would look risky, and a suspended stock alive. */
  protected ridgeOf(i: i32): f64 {
    return this.isConstant[i] ? 0 : this.estimator.ridge;
  }

  protected addRidge(out: Doubles, x: Doubles): void {
    if (this.constants === 0) addScaled(out, out, this.estimator.ridge, x, this.n);
    else for (let i = 0; i < this.n; i++) out[i] += this.ridgeOf(i) * x[i];
  }

  /** For the weights in `held`. */
  private addCentredProduct(out: Doubles): void {
    const n = this.n;
    for (let top = 0; top < this.count; top += PRODUCT_ROWS) {
      const rows = this.rows.from(top * n);
      const count = min(PRODUCT_ROWS, this.count - top);
      portfolioReturns(this.spare, 1, this.held, rows, count, n, this.sample.centre);
      addCentredRows(out, this.spare, rows, count, n, this.sample.centre);
    }
  }

  /** Whether no mean exceeds its asset's own deviation, so that rows lose under a bit by not being centred. */
  private hasSmallMeans(): bool {
    const centre = this.sample.centre;
    for (let i = 0; i < this.n; i++)
      if (centre[i] * centre[i] * f64(this.count) > this.squares[i]) return false;
    return true;
  }

  /** This estimate is not linear in the products, so it is always formed. */
  private shrinkNonlinearly(estimator: Nonlinear): void {
    const n = this.n;
    if (Nonlinear.worksFromRows(this.count, n)) {
      summarizeColumns(this.mean, this.squares, this.rows, this.count, n);
      this.estimate(f64(this.count - 1));
      this.covariance.grow(n, 0, n);
      this.isFormed = true;
    }
    const covariance = this.matrix();
    estimator.shrink(covariance, this.sample, this.window, this.isConstant, this.constants);
    for (let i = 0; i < n; i++) this.risk[i] = sqrt(larger(0, covariance.row(i)[i]));
  }

  private needsMatrix(): bool {
    if (this.estimator.decay !== 1 || formsMatrix(this.n, this.prefersMatrix)) return true;
    return this.estimator.shrinks && !usesRowProducts(this.n, this.count, this.slides);
  }

  /** Fits the estimator and sets each asset's risk, from its sum of squares. */
  protected estimate(plainFreedom: f64): void {
    const squares = this.squares;
    const estimator = this.estimator;
    const sample = this.sample;
    sample.rows = this.rows;
    sample.count = this.count;
    const tapered = this.tapered;
    const count = f64(this.count);
    const freedom = tapered ? count - count / tapered.effectiveCount : plainFreedom;
    sample.effectiveCount = tapered ? tapered.effectiveCount : count;
    if (tapered) sample.fourthMoment = tapered.fourthMoment;
    sample.freedom = freedom;
    sample.trace = sum(squares, this.n);
    estimator.fit(sample);
    this.shrinkage = estimator.shrinkage;
    const share = 1.0 / freedom;
    for (let i = 0; i < this.n; i++) {
      this.setVariance(i, estimator.factor * squares[i] + estimator.ridge, share * squares[i]);
      if (this.isConstant[i]) this.risk[i] = sqrt(larger(0, estimator.factor * squares[i]));
    }
  }

  /** The running moments of the rows that the window from `start` to `end` keeps, packed, if they are worth moving there. */
  handOver(start: i32, end: i32): Doubles {
    if (!this.scatter || !this.isUnweighted || !this.movesOn(start, end)) return NONE;
    const scatter = this.scatter as Scatter;
    return this.advance(scatter, start - this.scatterStart, 0) ? scatter.pack(this.peaks) : NONE;
  }

  /** Before the first window, which must start at row 0. The arguments are those of `Scatter.unpack`. */
  inherit(packed: Doubles, packedAssets: i32, places: Ints): void {
    let joiners = 0;
    for (let i = 0; i < this.n; i++) joiners += i32(places[i] < 0);
    if (!this.isUnweighted || ASSETS_PER_JOINER * joiners > this.n) return;
    this.scatter = new Scatter(this.n, 1);
    (this.scatter as Scatter).unpack(this.peaks, packed, packedAssets, places, this.data);
  }

  private get isUnweighted(): bool {
    return this.estimator.decay === 1 && this.estimator.taper === 1;
  }

  /** Whether moving the running moments to these rows costs less than new ones. */
  private movesOn(start: i32, end: i32): bool {
    const count = (this.scatter as Scatter).count;
    const leaving = start - this.scatterStart;
    const entering = end - this.scatterStart - count;
    const moved = leaving + entering + (leaving > 1 ? REMOVAL_ROWS : 0);
    return count > 0 && leaving >= 0 && entering >= 0 && moved < end - start;
  }

  /** Brings the running moments to the window, by the cheapest way that stays exact. */
  private slide(): Scatter {
    // Running moments that will not run on can turn into the covariance where they lie.
    if (!this.scatter)
      this.scatter = new Scatter(this.n, this.estimator.decay, this.slides ? new Matrix() : this.covariance);
    const scatter = this.scatter as Scatter;
    const leaving = this.start - this.scatterStart;
    const entering = this.count + leaving - scatter.count;
    if (!(this.movesOn(this.start, this.start + this.count) && this.advance(scatter, leaving, entering))) {
      if (scatter.count > 0) scatter.clear();
      scatter.add(this.rows, this.count);
      fill(this.peaks, 0, this.n);
    }
    this.scatterStart = this.start;
    return scatter;
  }

  /** Returns false where the rows that leave cannot be taken out exactly enough. */
  private advance(scatter: Scatter, leaving: i32, entering: i32): bool {
    const n = this.n;
    if (this.estimator.taper !== 1 || (leaving > 0 && this.estimator.decay !== 1)) return false;
    scatter.add(this.rows.from((this.count - entering) * n), entering);
    if (leaving === 0) return true;
    this.notePeaks(scatter.products);
    scatter.remove(this.data.from(this.scatterStart * n), leaving);
    return this.keepsDigits(scatter.products);
  }

  /** Call it before rows are taken out of `products`. */
  protected notePeaks(products: Matrix): void {
    for (let i = 0; i < this.n; i++) this.peaks[i] = larger(this.peaks[i], products.row(i)[i]);
  }

  protected keepsDigits(products: Matrix): bool {
    for (let i = 0; i < this.n; i++) if (products.row(i)[i] < CANCELLED * this.peaks[i]) return false;
    return true;
  }
}
