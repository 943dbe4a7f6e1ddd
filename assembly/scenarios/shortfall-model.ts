import { Doubles, doubles, Ints, ints, NONE, range, zeros } from "../linalg/arrays";
import { Matrix } from "../linalg/matrix";
import { DEPTH, Panels } from "../linalg/panels";
import { addScaled, copy, fill } from "../linalg/vector";
import { weightedEstimator } from "../moments/estimator";
import { ReturnsModel } from "../moments/returns-model";
import { sumSquares } from "../moments/rows";
import { countWork } from "../solver/work";
import { Objective } from "./objective";

/** With fewer assets, or more rows for each, keeping the matrix costs less than a working set's passes and their copy of the rows. */
const MANY_ASSETS: i32 = 200;
const MOST_ROWS_PER_ASSET: i32 = 16;

/**
 * The mean products of the excess returns, over the rows that fall short, plus the objective's share of S. A wide
 * market is left as a copy of those rows. Once the matrix is formed, it follows the rows that come and go.
 */
@final
export class ShortfallModel extends ReturnsModel {
  private edge: f64 = 0;
  private capacity: i32 = 0;
  private isCounted: Ints = changetype<Ints>(0);
  private products: Matrix | null = null;
  private isKnown: bool = false;
  private readonly batch: Doubles;
  private readonly batchPanels: Panels = new Panels();
  private readonly columns: Ints;

  constructor(private readonly objective: Objective) {
    super(NONE, zeros(objective.scenarios.n), objective.scenarios.n, weightedEstimator(1), false, false);
    this.batch = doubles(DEPTH * objective.scenarios.n);
    this.columns = range(objective.scenarios.n);
  }

  /** Call it when the scenarios may have changed. */
  forget(): void {
    this.isKnown = false;
  }

  isShort(t: i32): bool {
    return this.isCounted[t] === 1;
  }

  /** Moves to the rows whose excess return is at most `edge`. */
  selectShort(edge: f64): void {
    const scenarios = this.objective.scenarios;
    const n = this.n;
    const keepsMatrix =
      this.products !== null ||
      this.objective.isCurved ||
      n < MANY_ASSETS ||
      scenarios.count > MOST_ROWS_PER_ASSET * n;
    this.edge = edge;
    if (scenarios.count > this.capacity) {
      this.capacity = max(scenarios.count, 2 * this.capacity);
      this.isCounted = ints(this.capacity);
      this.data = NONE;
    }
    if (keepsMatrix) {
      this.form();
      return;
    }
    if (this.data === NONE) this.data = doubles(this.capacity * n);
    let count = 0;
    for (let t = 0; t < scenarios.count; t++) {
      this.isCounted[t] = i32(scenarios.excess[t] <= edge);
      if (this.isShort(t))
        addScaled(this.data.from(n * count++), scenarios.rows.row(t), -1.0, scenarios.cash, n);
    }
    countWork(12.0 * f64(count) * f64(n));
    // A window needs a row, and one of zeros adds nothing.
    if (count === 0) fill(this.data, 0, n);
    this.select(0, max(count, 1));
  }

  matrix(): Matrix {
    if (!this.isFormed) this.form();
    return this.covariance;
  }

  /** Each step would form so large a block anew. */
  outgrows(size: i32): bool {
    return super.outgrows(size) || (!this.isFormed && 3 * size > this.n);
  }

  protected summarize(): void {
    sumSquares(this.squares, this.rows, this.count, this.n);
    this.estimate(f64(this.objective.scenarios.count));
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
    covariance.writeSymmetric(products, 1, 0, n);
    for (let i = 0; i < n; i++) {
      const row = covariance.row(i);
      objective.addHessianRow(row, i);
      this.setVariance(i, row[i], row[i]);
    }
    this.isFormed = true;
    this.hasLowRank = false;
  }

  /** Returns false where the rows that leave cannot be taken out exactly enough. */
  private follow(products: Matrix): bool {
    this.moveRows(products, 1);
    this.notePeaks(products);
    this.moveRows(products, -1);
    return this.keepsDigits(products);
  }

  /** Adds the rows that have fallen short or, for a `sign` of -1, takes out those that no longer do. */
  private moveRows(products: Matrix, sign: i32): void {
    const scenarios = this.objective.scenarios;
    const n = this.n;
    let size = 0;
    for (let t = 0; t < scenarios.count; t++) {
      if (i32(scenarios.excess[t] <= this.edge) - this.isCounted[t] === sign) {
        this.isCounted[t] += sign;
        copy(this.batch.from(n * size++), scenarios.rows.row(t), n);
      }
      if (size === 0 || (size < DEPTH && t < scenarios.count - 1)) continue;
      this.batchPanels.shape(size, n).pack(this.batch, n, this.columns, 0, n, scenarios.cash);
      this.batchPanels.addProducts(
        products.values,
        products.stride,
        f64(sign) / f64(scenarios.count),
        n,
        0,
        n,
      );
      countWork(0.25 * f64(size + 8) * f64(n) * f64(n));
      size = 0;
    }
  }
}
