import { Doubles, doubles, Ints, range, zeros } from "../linalg/arrays";
import { Matrix } from "../linalg/matrix";
import { Panels } from "../linalg/panels";
import { Sparse } from "../linalg/sparse";
import { addScaled, copy, dot, fill, scale } from "../linalg/vector";
import { countWork } from "../solver/work";
import { Scenarios } from "./scenarios";

const BATCH: i32 = 128;
/** The tail is wilder than the whole, and assets that enter together move together. */
const OUTSIDE: f64 = 8;
/** Rows with less weight than this, together, would save no step. */
const NEGLIGIBLE: f64 = 1e-4;

/**
 * (x - centre)ᵀH(x - centre) / 2 for the Hessian H of risks whose weights grow as exp(tilt·loss). That is the tilt times
 * the covariance, under those weights, of what the portfolio's returns leave unexplained of the assets'.
 */
@final
export class TiltCurvature {
  readonly matrix: Matrix;
  /** Where `measure` was last asked. */
  readonly gradient: Doubles;
  private readonly block: Matrix;
  private readonly centre: Doubles;
  private readonly mean: Doubles;
  private readonly betas: Doubles;
  private readonly batch: Doubles;
  private readonly origin: Doubles;
  private readonly columns: Ints;
  private readonly moved: Sparse;
  private readonly panels: Panels = new Panels();

  constructor(private readonly scenarios: Scenarios) {
    const n = scenarios.n;
    this.matrix = Matrix.withMargin(n);
    this.block = Matrix.withMargin(n);
    this.gradient = doubles(n);
    this.centre = zeros(n);
    this.mean = doubles(n);
    this.betas = doubles(n);
    this.batch = doubles(BATCH * n);
    this.origin = zeros(n);
    this.columns = range(n);
    this.moved = new Sparse(n);
  }

  clear(centre: Doubles): void {
    this.matrix.clearWithMargin(this.scenarios.n);
    copy(this.centre, centre, this.scenarios.n);
  }

  /**
   * Adds a risk whose weights the scenarios hold for the centre, at a tilt times its multiplier. Spends those weights.
   * Assets that the centre does not hold get only a rough curvature of their own, from their `sizes`.
   */
  add(factor: f64, sizes: Doubles): void {
    const scenarios = this.scenarios;
    const n = scenarios.n;
    const count = scenarios.count;
    const weights = scenarios.weights;
    const gaps = scenarios.excess;
    const kept = scenarios.spare;
    const middle = dot(weights, gaps, count);
    copy(kept, weights, count);
    scenarios.combine(this.mean);
    addScaled(this.mean, this.mean, 1.0, scenarios.cash, n);
    for (let t = 0; t < count; t++) {
      gaps[t] -= middle;
      weights[t] *= gaps[t];
    }
    const variance = dot(weights, gaps, count);
    scenarios.combine(this.betas);
    if (variance > 0) scale(this.betas, 1.0 / variance, this.betas, n);
    else fill(this.betas, 0, n);
    const held = this.moved.gather(this.centre, n);
    const width = held.count;
    const block = this.block;
    block.clearWithMargin(width);
    for (let t = 0, size = 0; t < count; t++) {
      if (kept[t] * f64(count) > NEGLIGIBLE) {
        const given = scenarios.rows.row(t);
        const row = this.batch.from(n * size++);
        const root = sqrt(kept[t]);
        for (let k = 0; k < width; k++) {
          const i = held.indices[k];
          row[k] = root * (given[i] - this.mean[i] - gaps[t] * this.betas[i]);
        }
      }
      if (size === 0 || (size < BATCH && t < count - 1)) continue;
      this.panels.shape(size, width).pack(this.batch, n, this.columns, 0, width, this.origin);
      this.panels.addProducts(block.values, block.stride, factor, width, 0, width);
      countWork(0.25 * f64(size + 8) * f64(width) * f64(width));
      size = 0;
    }
    for (let k = 0; k < width; k++) {
      const row = this.matrix.row(held.indices[k]);
      for (let l = 0; l < width; l++) row[held.indices[l]] += block.row(min(k, l))[max(k, l)];
    }
    for (let i = 0; i < n; i++)
      if (this.centre[i] === 0) this.matrix.row(i)[i] += OUTSIDE * factor * sizes[i] * sizes[i];
  }

  /** Adds the size of the terms of each entry of the last `gradient`. */
  addSizes(sizes: Doubles): void {
    const moved = this.moved;
    let gross = 0.0;
    for (let k = 0; k < moved.count; k++) gross += abs(moved.values[k]) * this.rootAt(moved.indices[k]);
    for (let i = 0; i < this.scenarios.n && gross > 0; i++) sizes[i] += gross * this.rootAt(i);
  }

  private rootAt(i: i32): f64 {
    return sqrt(this.matrix.row(i)[i]);
  }

  /** Sets `gradient`, and returns it. */
  measure(x: Doubles): Doubles {
    const n = this.scenarios.n;
    addScaled(this.gradient, x, -1.0, this.centre, n);
    this.matrix.multiply(this.gradient, this.moved.gather(this.gradient, n), n);
    return this.gradient;
  }
}
