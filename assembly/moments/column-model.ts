import { Doubles, doubles, Ints, NONE } from "../linalg/arrays";
import { Matrix, TILE } from "../linalg/matrix";
import { addScaled, copy, dot, scale } from "../linalg/vector";
import { keepsSlidingColumns, Path, takes } from "../plan";
import { KEPT_COLUMNS, KeptColumns } from "./kept-columns";
import { ReturnsModel } from "./returns-model";
import { ROWS_PER_MOVE, RunningSums } from "./running-sums";

/** A solve may need four times as many columns as its start has holdings. */
function mayKeep(holdings: i32): bool {
  return 4 * holdings <= KEPT_COLUMNS;
}

/** Moments that keep the columns of S that the solver uses, where it will come back for more. A solve then needs no pass. */
export class ColumnModel extends ReturnsModel {
  /** What the columns are centred on. A window that stands still makes it only when it first keeps any. */
  protected running: RunningSums | null = null;
  private kept: KeptColumns | null = null;
  private isRevisited: bool = false;
  /** Whether this window's blocks come from the kept columns. */
  private usesColumns: bool = false;
  private priorities: Doubles = NONE;

  private get isKeeping(): bool {
    return this.usesColumns && !this.isFormed;
  }

  keepColumns(weights: Doubles, priorities: Doubles): bool {
    this.usesColumns = false;
    if (this.isFormed) return false;
    const held = this.held.gather(weights, this.n);
    if (!mayKeep(held.count) || !takes(Path.KeptColumns, this.isRevisited || this.movesCheaply(held.count)))
      return false;
    if (!this.kept)
      this.kept = new KeptColumns(this.running ? (this.running as RunningSums) : this.standStill());
    if (this.priorities === NONE) this.priorities = doubles(this.n + 1);
    this.usesColumns = true;
    this.foresee(priorities);
    (this.kept as KeptColumns).fetch(held.indices, held.count, this.priorities);
    return true;
  }

  foresee(priorities: Doubles): void {
    if (this.usesColumns) copy(this.priorities, priorities, this.n);
  }

  expectManySolves(holdings: i32): bool {
    this.isRevisited = true;
    return mayKeep(holdings);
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
    if (this.estimator.ridge !== 0) this.addRidge(out, x);
  }

  extendBlock(block: Matrix, members: Ints, first: i32, end: i32): void {
    if (!this.isKeeping || 2 * end > KEPT_COLUMNS) {
      // Members that came from the columns were never packed.
      super.extendBlock(block, members, this.usesColumns ? 0 : first & -TILE, end);
      this.usesColumns = false;
      return;
    }
    const kept = this.kept as KeptColumns;
    const sums = (this.running as RunningSums).sums;
    kept.fetch(members, end, this.priorities);
    for (let j = first; j < end; j++) {
      const column = kept.column(members[j]);
      const offset = sums[members[j]] / f64(this.count);
      for (let i = 0; i <= j; i++)
        block.row(i)[j] = block.row(j)[i] =
          this.estimator.factor * (column[members[i]] - offset * sums[members[i]]);
      block.row(j)[j] += this.ridgeOf(members[j]);
    }
  }

  /** Call it once `running` has moved to another window. */
  protected followWindow(): void {
    if ((this.running as RunningSums).moves === 0 && this.kept) (this.kept as KeptColumns).clear();
    this.usesColumns = false;
  }

  /** Whether the window moves on, and moving the columns with it costs less than a pass over it. */
  private movesCheaply(holdings: i32): bool {
    const running = this.running;
    if (!running) return false;
    return keepsSlidingColumns(running.moves, running.moved, max(holdings, ROWS_PER_MOVE >> 1), this.count);
  }

  private standStill(): RunningSums {
    const running = new RunningSums(this.rows, this.n);
    running.summarize(doubles(this.n), doubles(this.n), 0, this.count);
    this.running = running;
    return running;
  }
}
