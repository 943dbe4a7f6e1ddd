import { Doubles, doubles, NONE, zeros } from "../linalg/arrays";
import { Matrix } from "../linalg/matrix";
import { addScaled, fill, scale } from "../linalg/vector";
import { Estimator } from "./estimator";
import { FEW_ASSETS } from "./model";
import { ReturnsModel } from "./returns-model";
import { addCentredRows, columnMeans, sumSquares } from "./rows";

/** With fewer assets, the matrix costs less than a copy of the rows and the passes over it. */
const MANY_ASSETS: i32 = 2 * FEW_ASSETS;

/** Moments whose rows count for less with age. Until S is formed, it works from a copy that is centred and weighted. */
@final
export class DecayedModel extends ReturnsModel {
  private capacity: i32 = 0;
  private weighted: Doubles = NONE;
  private weights: Doubles = NONE;

  static suits(n: i32, estimator: Estimator, prefersMatrix: bool): bool {
    return estimator.decay !== 1 && n >= MANY_ASSETS && !prefersMatrix;
  }

  constructor(data: Doubles, n: i32, estimator: Estimator, slides: bool) {
    super(data, doubles(n), n, estimator, false, slides);
    this.sample.centre = zeros(n);
  }

  matrix(): Matrix {
    this.rows = this.window;
    return super.matrix();
  }

  protected summarize(): void {
    const n = this.n;
    const count = this.count;
    if (count > this.capacity) {
      this.capacity = max(count, 2 * this.capacity);
      this.weighted = doubles(this.capacity * n);
      this.weights = doubles(this.capacity);
    }
    let total = 0.0;
    let squaredTotal = 0.0;
    for (let t = count - 1, weight = 1.0; t >= 0; t--, weight *= this.estimator.decay) {
      this.weights[t] = weight;
      total += weight;
      squaredTotal += weight * weight;
    }
    const centre = this.squares;
    columnMeans(this.mean, this.rows, count, n);
    fill(centre, 0, n);
    addCentredRows(centre, this.weights, this.rows, count, n, this.mean);
    addScaled(centre, this.mean, 1.0 / total, centre, n);
    for (let t = 0; t < count; t++) {
      const row = this.weighted.from(t * n);
      addScaled(row, this.rows.from(t * n), -1.0, centre, n);
      scale(row, sqrt(this.weights[t]), row, n);
    }
    this.rows = this.weighted;
    sumSquares(this.squares, this.rows, count, n);
    this.estimate(total - squaredTotal / total);
  }
}
