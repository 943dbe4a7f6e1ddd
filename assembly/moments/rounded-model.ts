import { Doubles, zeros } from "../linalg/arrays";
import { Matrix } from "../linalg/matrix";
import { ROUNDED_DEPTH, RoundedPanels } from "../linalg/rounded-panels";
import { dot, larger, largestMagnitude } from "../linalg/vector";
import { mayRound, passesPerRoundedMatrix } from "../plan";
import { ColumnModel } from "./column-model";
import { Estimator } from "./estimator";
import { Nonlinear } from "./nonlinear";
import { summarizeColumns } from "./rows";

/** The share by which rounding may move a shrinkage intensity, and how many standard errors must fit into it. */
const INTENSITY_ERROR: f64 = 1e-5;
const STANDARD_ERRORS: f64 = 4;
/** An intensity's error falls with the number of scales, one for each asset and batch of rows. These usually suffice. */
const SCALES: i32 = 3000;

/** The moments of one window, which can also give S to five digits in a quarter of the time. All else stays exact. */
@final
export class RoundedModel extends ColumnModel {
  private isRounded: bool = false;
  private passes: i32 = 0;

  static suits(count: i32, n: i32, estimator: Estimator): bool {
    return (
      estimator.decay === 1 && !(estimator instanceof Nonlinear) && mayRound(n, count, estimator.shrinks)
    );
  }

  /** Whether S is still unformed, and so far from singular that five digits can say much about its inverse. */
  isWorthRounding(): bool {
    return !this.isFormed && (this.estimator.shrinks || this.count > this.n + (this.n >> 3));
  }

  /** Passes over the rows until they have cost as much as the rounded matrix, which thus at worst doubles the work. */
  multiplyRoughly(out: Doubles, x: Doubles): bool {
    const isPaid = this.estimator.shrinks || ++this.passes > passesPerRoundedMatrix(this.n);
    const isRough = isPaid && this.isWorthRounding();
    if (isRough) this.multiplyBy(this.roundedMatrix(), out, x);
    else this.multiply(out, x);
    return !isRough;
  }

  /** S, with an error in each entry of about 1e-5 of the two risks. It lies where `matrix` will write the exact one. */
  roundedMatrix(): Matrix {
    const n = this.n;
    const rounded = this.covariance;
    if (this.isRounded) return rounded;
    if (!this.estimator.shrinks) this.sumRoundedProducts(ROUNDED_DEPTH);
    rounded.writeSymmetric(rounded, this.estimator.factor, 0, n);
    for (let i = 0; i < n; i++) rounded.row(i)[i] += this.ridgeOf(i);
    this.isRounded = true;
    return rounded;
  }

  /** Takes a shrinkage intensity from the rounded products, unless they could have moved it too far. */
  protected summarize(): void {
    if (!this.estimator.shrinks) {
      super.summarize();
      return;
    }
    const n = this.n;
    const count = this.count;
    summarizeColumns(this.mean, this.squares, this.rows, count, n);
    const steps = this.sumRoundedProducts(i32(min(f64(ROUNDED_DEPTH), 32.0 + (f64(count) * n) / SCALES)));
    const norm = this.covariance.squaredNorm(n);
    this.sample.squaredNorm = norm;
    this.estimate(f64(count - 1));
    // Either intensity is a quotient by this distance, and its numerator moves by at most 1 / count of the norm's error.
    const distance = norm - (this.sample.trace * this.sample.trace) / f64(n);
    const error = this.errorOfNorm(steps, norm) * (this.shrinkage + 1.0 / this.sample.effectiveCount);
    this.keepsNorm = STANDARD_ERRORS * error < INTENSITY_ERROR * this.shrinkage * distance;
    if (!this.keepsNorm) this.matrix();
  }

  /** Writes the upper triangle of XcᵀXc. Returns the coarsest step to which each asset was rounded. */
  private sumRoundedProducts(mostRows: i32): Doubles {
    const n = this.n;
    const panels = new RoundedPanels(n);
    const steps = zeros(n);
    const products = this.covariance.grow(n, 0, n);
    products.clearColumns(0, n);
    for (let top = 0, batches = (this.count - 1) / mostRows + 1; batches > 0; batches--) {
      const depth = (this.count - top) / batches;
      panels.pack(this.rows.from(top * n), n, depth, n, this.mean);
      panels.addProducts(products.values, products.stride, 1.0, n);
      for (let i = 0; i < n; i++) steps[i] = larger(steps[i], panels.units[i]);
      top += depth;
    }
    return steps;
  }

  /**
   * A high estimate of the standard error of ‖P‖². Errors δ in column j move it by 4·δᵀXc·oⱼ, where oⱼ is that column
   * of P without the diagonal. Each has a variance of step² / 12, and ‖Xc·oⱼ‖² is at most ‖oⱼ‖² times P's top eigenvalue.
   */
  private errorOfNorm(steps: Doubles, norm: f64): f64 {
    const n = this.n;
    const count = f64(this.count);
    let weighted = 0.0;
    for (let i = 0; i < n; i++) {
      const row = this.covariance.row(i);
      for (let j = i + 1; j < n; j++)
        weighted += row[j] * row[j] * (steps[i] * steps[i] + steps[j] * steps[j]);
    }
    // That eigenvalue: all of the off-diagonal norm that sampling noise does not explain, on top of the edge of the noise.
    const noise = (this.sample.trace * this.sample.trace) / count;
    const common = sqrt(larger(0, norm - dot(this.squares, this.squares, n) - noise));
    const edge = 1.0 + sqrt(f64(n) / count);
    return 4.0 * sqrt(((common + edge * edge * largestMagnitude(this.squares, n)) * weighted) / 12.0);
  }
}
