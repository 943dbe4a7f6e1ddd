import { Doubles, doubles, Ints, NONE } from "../linalg/arrays";
import { Matrix, TILE } from "../linalg/matrix";
import { addScaled, dot, scale } from "../linalg/vector";
import { Estimator } from "./estimator";
import { KEPT_COLUMNS, KeptColumns } from "./kept-columns";
import { FEW_ASSETS } from "./model";
import { ReturnsModel } from "./returns-model";
import { ROWS_PER_MOVE, RunningSums } from "./running-sums";

/** The first columns cost as much as several fits, so they wait until the window has made this many moves. */
const LEAST_MOVES: i32 = 4;

/** The sample moments of a window that moves in short steps, with the columns of S that the solver uses kept up to date. */
@final
export class SlidingModel extends ReturnsModel {
  private running: RunningSums | null = null;
  private kept: KeptColumns | null = null;
  /** Set while this window's blocks come from the kept columns. */
  private promise: Doubles = NONE;

  private get isKeeping(): bool {
    return this.promise !== NONE && !this.isFormed;
  }

  keepColumns(weights: Doubles, promise: Doubles): bool {
    const running = this.running;
    this.promise = NONE;
    if (!running || running.moves < LEAST_MOVES || this.isFormed) return false;
    const held = this.held.gather(weights, this.n);
    // Moving the columns must cost less than a pass over the window.
    if (4 * held.count > KEPT_COLUMNS || max(held.count, ROWS_PER_MOVE) * running.moved >= this.count)
      return false;
    if (!this.kept) this.kept = new KeptColumns(running);
    (this.kept as KeptColumns).fetch(held.indices, held.count, promise);
    this.promise = promise;
    return true;
  }

  multiply(out: Doubles, x: Doubles): void {
    const n = this.n;
    if (!this.isKeeping || !(this.kept as KeptColumns).combine(out, this.held.gather(x, n))) {
      super.multiply(out, x);
      return;
    }
    const sums = (this.running as RunningSums).sums;
    addScaled(out, out, -dot(sums, x, n) / f64(this.count), sums, n);
    scale(out, this.estimator.factor, out, n);
  }

  extendBlock(block: Matrix, members: Ints, first: i32, end: i32): void {
    if (!this.isKeeping || 2 * end > KEPT_COLUMNS) {
      // Members that came from the columns were never packed.
      super.extendBlock(block, members, this.promise === NONE ? first & -TILE : 0, end);
      this.promise = NONE;
      return;
    }
    const kept = this.kept as KeptColumns;
    const sums = (this.running as RunningSums).sums;
    kept.fetch(members, end, this.promise);
    for (let j = first; j < end; j++) {
      const column = kept.column(members[j]);
      const offset = sums[members[j]] / f64(this.count);
      for (let i = 0; i <= j; i++)
        block.row(i)[j] = block.row(j)[i] =
          this.estimator.factor * (column[members[i]] - offset * sums[members[i]]);
    }
  }

  protected summarize(): void {
    if (!this.running) this.running = new RunningSums(this.data, this.n);
    const running = this.running as RunningSums;
    running.summarize(this.mean, this.squares, this.start, this.start + this.count);
    if (running.moves === 0 && this.kept) (this.kept as KeptColumns).clear();
    this.promise = NONE;
    this.estimate(f64(this.count - 1));
  }
}

/** A model for `fitWindow` to move along the rows. */
export function slidingModel(data: Doubles, n: i32, estimator: Estimator, prefersMatrix: bool): ReturnsModel {
  const isSample = !estimator.shrinks && estimator.decay === 1 && estimator.taper === 1;
  if (prefersMatrix || n <= FEW_ASSETS || !isSample)
    return new ReturnsModel(data, doubles(n), n, estimator, prefersMatrix, true);
  return new SlidingModel(data, doubles(n), n, estimator, false, true);
}
