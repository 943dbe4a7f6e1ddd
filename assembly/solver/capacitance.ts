import { Doubles, doubles, Ints, ints, range, zeros } from "../linalg/arrays";
import { Cholesky } from "../linalg/cholesky";
import { LowRank } from "../linalg/low-rank";
import { Matrix } from "../linalg/matrix";
import { Panels } from "../linalg/panels";
import { fill, larger, scale } from "../linalg/vector";
import { Problem } from "./problem";

/** Weights whose products are added in one go. Their lines fit the first-level cache. */
const BATCH: i32 = 64;
/** Once removals have cancelled all but this share of a sum of squares, its rounding error would show. */
const CANCELLED: f64 = 1e-4;
/** The first ridge tried where rounding has made the matrix singular, as a share of its diagonal. */
const FIRST_RIDGE: f64 = 1e-15;

/**
 * The small matrix of Woodbury's identity, C = diag(I, 0) + Σ eᵢeᵢᵀ/dᵢ over the weights that move. Here eᵢ holds
 * weight i's loadings and then its slope in each scaled row, so that vectors have one entry a factor and one a row.
 */
@final
export class Capacitance {
  /** 1/dᵢ, after `floor`. */
  readonly inverses: Doubles;
  /** The rows that take part in `factorize`: any number but 0. */
  readonly isHeld: Ints;
  private readonly width: i32;
  private readonly products: Matrix;
  /** The segment with which each weight is counted in `products`. That of one which is not is empty. */
  private readonly low: Doubles;
  private readonly high: Doubles;
  private readonly peaks: Doubles;
  private isKnown: bool = false;
  private readonly batch: Doubles;
  private readonly panels: Panels = new Panels();
  private readonly everyColumn: Ints;
  private readonly origin: Doubles;
  private readonly cholesky: Cholesky;
  /** The ridge in the factor, or NaN if C has changed since. */
  private factoredRidge: f64 = NaN;
  /** The columns of C that the factor holds. */
  private readonly columns: Ints;
  private readonly packed: Doubles;

  constructor(
    private readonly problem: Problem,
    private readonly covariance: LowRank,
  ) {
    const n = problem.limits.n;
    const width = covariance.rank + problem.limits.rows;
    this.inverses = doubles(n);
    this.isHeld = ints(width);
    this.width = width;
    this.products = Matrix.withMargin(width);
    this.low = doubles(n);
    this.high = doubles(n);
    this.peaks = doubles(width);
    this.batch = doubles(BATCH * width);
    this.everyColumn = range(width);
    this.origin = zeros(width);
    this.cholesky = new Cholesky(width);
    this.columns = ints(width);
    this.packed = doubles(width);
  }

  /** Call it when the covariance or the rows may have changed. */
  forget(): void {
    this.isKnown = false;
  }

  /** Makes each dᵢ at least this share of its weight's variance. Returns whether that raised any that can move. */
  floor(share: f64): bool {
    const problem = this.problem;
    const limits = problem.limits;
    const leastRisk = problem.leastRisk();
    let isRaised = false;
    for (let i = 0; i < limits.n; i++) {
      const risk = larger(problem.risk[i], leastRisk);
      const least = share * risk * risk;
      const inverse = 1.0 / larger(this.covariance.diagonal[i], least);
      if (inverse !== this.inverses[i]) this.isKnown = false;
      this.inverses[i] = inverse;
      if (this.covariance.diagonal[i] < least && limits.low[i] < limits.high[i]) isRaised = true;
    }
    return isRaised;
  }

  /** Brings C to the weights whose segments are not points, by adding and removing those that changed. */
  update(low: Doubles, high: Doubles): void {
    const n = this.problem.limits.n;
    let saving = 0;
    for (let i = 0; i < n && this.isKnown; i++)
      if (this.low[i] < this.high[i]) saving += low[i] === this.low[i] && high[i] === this.high[i] ? 1 : -1;
    if (saving > 0) {
      this.count(low, high, true);
      this.count(low, high, false);
      if (this.isAccurate()) return;
    }
    this.factoredRidge = NaN;
    this.products.clearWithMargin(this.width);
    for (let j = 0; j < this.covariance.rank; j++) this.products.row(j)[j] = 1;
    fill(this.low, 0, n);
    fill(this.high, 0, n);
    fill(this.peaks, 0, this.width);
    this.count(low, high, false);
    this.isKnown = this.isAccurate();
  }

  /** Factorizes C on the factors and the held rows, with `ridge` added for each of those rows. */
  factorize(ridge: f64): void {
    const rank = this.covariance.rank;
    const columns = this.columns;
    let size = 0;
    let isSame = ridge === this.factoredRidge;
    for (let j = 0; j < this.width; j++) {
      if (j >= rank && !this.isHeld[j - rank]) continue;
      isSame = isSame && columns[size] === j;
      columns[size++] = j;
    }
    if (isSame && size === this.cholesky.size) return;
    this.factoredRidge = ridge;
    for (let share = FIRST_RIDGE; share < 1e3; share *= 100.0) {
      const factor = this.cholesky.begin(size);
      for (let a = 0; a < size; a++) {
        const row = this.products.row(columns[a]);
        for (let b = a; b < size; b++) factor.row(a)[b] = row[columns[b]];
        this.packed[a] = 0.5 * share * row[columns[a]];
        factor.row(a)[a] += share * row[columns[a]] + (a < rank ? 0 : ridge);
      }
      if (this.cholesky.factorize(this.packed) < 0) return;
    }
  }

  /** Takes a held row out of the factor. */
  drop(r: i32): void {
    let at = 0;
    while (this.columns[at] !== this.covariance.rank + r) at++;
    this.cholesky.remove(at);
    this.factoredRidge = NaN;
    for (; at < this.cholesky.size; at++) this.columns[at] = this.columns[at + 1];
  }

  /** out = C⁻¹b, with 0 for the rows that are not in the factor. `out` may be b. */
  solve(out: Doubles, b: Doubles): void {
    const size = this.cholesky.size;
    for (let a = 0; a < size; a++) this.packed[a] = b[this.columns[a]];
    this.cholesky.forward(this.packed);
    this.cholesky.backward(this.packed);
    fill(out, 0, this.width);
    for (let a = 0; a < size; a++) out[this.columns[a]] = this.packed[a];
  }

  /** Takes out the weights that are counted with another segment than this, or else adds those that are missing. */
  private count(low: Doubles, high: Doubles, removes: bool): void {
    const limits = this.problem.limits;
    const rank = this.covariance.rank;
    const from = removes ? this.low : low;
    const to = removes ? this.high : high;
    let waiting = 0;
    for (let i = 0; i < limits.n; i++) {
      if (from[i] === to[i] || (low[i] === this.low[i] && high[i] === this.high[i])) continue;
      const line = this.batch.from(waiting * this.width);
      const root = sqrt(this.inverses[i]);
      scale(line, root, this.covariance.loadings.row(i), rank);
      for (let r = 0; r < limits.rows; r++)
        line[rank + r] = root * limits.row(r).scale * limits.row(r).slope(i, from[i]);
      this.low[i] = removes ? 0 : low[i];
      this.high[i] = removes ? 0 : high[i];
      if (++waiting < BATCH) continue;
      this.addBatch(waiting, removes);
      waiting = 0;
    }
    this.addBatch(waiting, removes);
  }

  private addBatch(lines: i32, removes: bool): void {
    if (lines === 0) return;
    this.factoredRidge = NaN;
    const width = this.width;
    const panels = this.panels.shape(lines, width);
    panels.pack(this.batch, width, this.everyColumn, 0, width, this.origin);
    panels.addProducts(this.products.values, this.products.stride, removes ? -1.0 : 1.0, width, 0, width);
  }

  private isAccurate(): bool {
    for (let j = 0; j < this.width; j++) {
      const squares = this.products.row(j)[j];
      if (squares < CANCELLED * this.peaks[j]) return false;
      this.peaks[j] = larger(this.peaks[j], squares);
    }
    return true;
  }
}
