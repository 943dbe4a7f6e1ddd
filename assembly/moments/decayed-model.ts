import { Doubles, doubles, NONE, zeros } from "../linalg/arrays";
import { Matrix } from "../linalg/matrix";
import { addScaled, scale } from "../linalg/vector";
import { copiesDecayedRows } from "../plan";
import { Decay } from "./decay";
import { Estimator } from "./estimator";
import { ReturnsModel } from "./returns-model";
import { columnMeans, sumSquares } from "./rows";

/** Moments whose rows count for less with age. Until S is formed, it works from a copy that is centred and weighted. */
@final
export class DecayedModel extends ReturnsModel {
  private capacity: i32 = 0;
  private weighted: Doubles = NONE;
  private readonly decay: Decay;

  static suits(n: i32, estimator: Estimator, prefersMatrix: bool): bool {
    return estimator.decay !== 1 && !prefersMatrix && copiesDecayedRows(n);
  }

  constructor(data: Doubles, n: i32, estimator: Estimator, slides: bool) {
    super(data, doubles(n), n, estimator, false, slides);
    this.decay = new Decay(estimator.decay, n);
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
    }
    const decay = this.decay;
    const centre = this.squares;
    columnMeans(this.mean, this.rows, count, n);
    decay.weigh(centre, this.mean, this.rows, count);
    for (let t = 0; t < count; t++) {
      const row = this.weighted.from(t * n);
      addScaled(row, this.rows.from(t * n), -1.0, centre, n);
      scale(row, decay.roots[t], row, n);
    }
    this.rows = this.weighted;
    sumSquares(this.squares, this.rows, count, n);
    this.estimate(decay.total - decay.squaredTotal / decay.total);
  }
}
