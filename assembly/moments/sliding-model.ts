import { Doubles, doubles } from "../linalg/arrays";
import { ColumnModel } from "./column-model";
import { DecayedModel } from "./decayed-model";
import { Estimator } from "./estimator";
import { FEW_ASSETS } from "./model";
import { ReturnsModel } from "./returns-model";
import { RunningSums } from "./running-sums";

/** The sample moments of a window that moves in short steps, from each asset's running sums. */
@final
class SlidingModel extends ColumnModel {
  protected summarize(): void {
    if (!this.running) this.running = new RunningSums(this.data, this.n);
    (this.running as RunningSums).summarize(this.mean, this.squares, this.start, this.start + this.count);
    this.followWindow();
    this.estimate(f64(this.count - 1));
  }
}

/** A model for `fitWindow` to move along the rows. */
export function slidingModel(data: Doubles, n: i32, estimator: Estimator, prefersMatrix: bool): ReturnsModel {
  if (DecayedModel.suits(n, estimator, prefersMatrix)) return new DecayedModel(data, n, estimator, true);
  const isSample = !estimator.shrinks && estimator.decay === 1 && estimator.taper === 1;
  if (prefersMatrix || n <= FEW_ASSETS || !isSample)
    return new ReturnsModel(data, doubles(n), n, estimator, prefersMatrix, true);
  return new SlidingModel(data, doubles(n), n, estimator, false, true);
}
