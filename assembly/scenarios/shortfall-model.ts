import { Doubles, doubles, Ints, ints, NONE, range, zeros } from "../linalg/arrays";
import { Matrix } from "../linalg/matrix";
import { DEPTH, Panels } from "../linalg/panels";
import { addPair, addScaled, fill, larger } from "../linalg/vector";
import { Model } from "../moments/model";
import { CANCELLED } from "../moments/running-sums";
import { readsShortfallRows } from "../plan";
import { countWork } from "../solver/work";
import { Objective } from "./objective";

/**
 * An objective's matrix while the same rows fall short: the mean products of their excess returns at its weight, plus
 * its share of S. A wide market is read from the rows where they lie. Once the matrix is formed, it follows the rows
 * that come and go.
 */
@final
export class ShortfallModel extends Model {
  /** The rows that fall short. */
  private short: Ints = changetype<Ints>(0);
  private count: i32 = 0;
  private capacity: i32 = 0;
  /** For each row, 1 if it falls short, and 1 if it is in `products`. */
  private isListed: Ints = changetype<Ints>(0);
  private isCounted: Ints = changetype<Ints>(0);
  private products: Matrix | null = null;
  private isKnown: bool = false;
  /** Each asset's largest mean square in `products`, or else its present one. */
  private readonly peaks: Doubles;
  private readonly panels: Panels = new Panels();
  private readonly batch: Ints = ints(DEPTH);
  /** Of the chances of the rows in the batch. */
  private readonly roots: Doubles = doubles(DEPTH);
  private readonly columns: Ints;

  constructor(private readonly objective: Objective) {
    super(zeros(objective.scenarios.n), objective.scenarios.n, new Matrix());
    this.peaks = zeros(objective.scenarios.n);
    this.columns = range(objective.scenarios.n);
  }

  /** Call it when the scenarios may have changed. */
  forget(): void {
    this.isKnown = false;
  }

  isShort(t: i32): bool {
    return this.isListed[t] === 1;
  }

  /** Moves to the rows whose excess return is at most `edge`. */
  selectShort(edge: f64, needsMatrix: bool): void {
    const scenarios = this.objective.scenarios;
    if (scenarios.count > this.capacity) {
      this.capacity = max(scenarios.count, 2 * this.capacity);
      this.short = ints(this.capacity);
      this.isListed = ints(this.capacity);
      this.isCounted = ints(this.capacity);
    }
    this.count = 0;
    for (let t = 0; t < scenarios.count; t++) {
      this.isListed[t] = i32(scenarios.excess[t] <= edge);
      this.short[this.count] = t;
      this.count += this.isListed[t];
    }
    this.isFormed = false;
    if (
      needsMatrix ||
      this.products ||
      scenarios.chances !== NONE ||
      !readsShortfallRows(this.n, scenarios.count)
    )
      this.form();
    else this.measureRisks();
  }

  matrix(): Matrix {
    if (!this.isFormed) this.form();
    return this.covariance;
  }

  /** Each step would form so large a block anew. */
  outgrows(size: i32): bool {
    return super.outgrows(size) || (!this.isFormed && 3 * size > this.n);
  }

  multiply(out: Doubles, x: Doubles): void {
    if (this.isFormed) {
      super.multiply(out, x);
      return;
    }
    const scenarios = this.objective.scenarios;
    const weights = scenarios.weights;
    scenarios.writeReturns(weights, x, scenarios.cash, 1);
    for (let t = 0, factor = this.factor; t < scenarios.count; t++)
      weights[t] *= factor * f64(this.isListed[t]);
    scenarios.combine(out);
  }

  extendBlock(block: Matrix, members: Ints, first: i32, end: i32): void {
    if (this.isFormed) {
      super.extendBlock(block, members, first, end);
      return;
    }
    const scenarios = this.objective.scenarios;
    this.panels.depth = this.count;
    this.panels.widen(end, first, this.n);
    this.panels.packChosen(scenarios.rows, this.short, members, first, end, scenarios.cash);
    block.clearColumns(first, end);
    this.panels.addProducts(block.values, block.stride, this.factor, end, first, end);
    block.mirror(first, end);
  }

  private get factor(): f64 {
    return this.objective.shortfallWeight / f64(this.objective.scenarios.count);
  }

  private measureRisks(): void {
    const scenarios = this.objective.scenarios;
    const squares = this.peaks;
    const cash = scenarios.cash;
    const n = this.n;
    fill(squares, 0, n);
    for (let k = 0; k < this.count; k++) {
      for (let i = 0, row = scenarios.rows.row(this.short[k]); i < n; i += 2) {
        const excess = f64x2.sub(row.pair(i), cash.pair(i));
        addPair(squares, i, excess, excess);
      }
    }
    for (let i = 0; i < n; i++) this.setVariance(i, this.factor * squares[i], squares[i]);
    countWork(4.0 * f64(this.count) * f64(n));
  }

  private form(): void {
    const objective = this.objective;
    const n = this.n;
    if (!this.products) this.products = Matrix.withMargin(n);
    const products = this.products as Matrix;
    if (!this.isKnown || !this.follow(products)) {
      for (let t = 0; t < objective.scenarios.count; t++) this.isCounted[t] = 0;
      products.clearWithMargin(n);
      fill(this.peaks, 0, n);
      this.moveRows(products, 1);
      this.isKnown = true;
    }
    const covariance = this.covariance.grow(n, 0, n);
    countWork(4.0 * f64(n) * f64(n));
    covariance.writeSymmetric(products, this.factor, 0, n);
    for (let i = 0; i < n; i++) {
      const row = covariance.row(i);
      if (objective.curvature !== 0)
        addScaled(row, row, objective.curvature, objective.model.matrix().row(i), n);
      if (objective.diagonal !== NONE) row[i] += objective.diagonal[i];
      this.setVariance(i, row[i], row[i]);
    }
    this.isFormed = true;
  }

  /** Returns false where the rows that leave cannot be taken out exactly enough. */
  private follow(products: Matrix): bool {
    const peaks = this.peaks;
    this.moveRows(products, 1);
    for (let i = 0; i < this.n; i++) peaks[i] = larger(peaks[i], products.row(i)[i]);
    this.moveRows(products, -1);
    for (let i = 0; i < this.n; i++) if (products.row(i)[i] < CANCELLED * peaks[i]) return false;
    return true;
  }

  /** Adds the rows that have fallen short or, for a `sign` of -1, takes out those that no longer do. */
  private moveRows(products: Matrix, sign: i32): void {
    const scenarios = this.objective.scenarios;
    const n = this.n;
    let size = 0;
    for (let t = 0; t < scenarios.count; t++) {
      if (this.isListed[t] - this.isCounted[t] === sign) {
        this.isCounted[t] += sign;
        this.roots[size] = sqrt(scenarios.chance(t));
        this.batch[size++] = t;
      }
      if (size === 0 || (size < DEPTH && t < scenarios.count - 1)) continue;
      this.panels.shape(size, n).packChosen(scenarios.rows, this.batch, this.columns, 0, n, scenarios.cash);
      if (scenarios.chances !== NONE) this.panels.scaleRows(this.roots, n);
      this.panels.addProducts(products.values, products.stride, f64(sign), n, 0, n);
      countWork(0.25 * f64(size + 8) * f64(n) * f64(n));
      size = 0;
    }
  }
}
