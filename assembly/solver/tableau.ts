import { Doubles } from "../linalg/arrays";
import { copy } from "../linalg/vector";
import { LANDING, Point } from "./point";
import { FEASIBILITY } from "./tolerances";

/** A point that moves along the steps of its basis. Each variable keeps to its segment, or is fixed on a bound or a kink. */
@final
export class Tableau extends Point {
  /** The variable that stopped the last ratio test, or -1. */
  blocker: i32 = -1;

  isFixed(j: i32): bool {
    return this.position[j] < 0 && (j < this.n ? this.low[j] === this.high[j] : this.placeOf(j) < 0);
  }

  /** Unlike the ends of its segment, these may lie beyond a kink. */
  lowerBound(j: i32): f64 {
    return j < this.n ? this.problem.limits.low[j] : this.low[j];
  }

  upperBound(j: i32): f64 {
    return j < this.n ? this.problem.limits.high[j] : this.high[j];
  }

  /** Starts at weights within their bounds. Interior ones are free, and rows within `nearness` of a limit are active. */
  load(weights: Doubles, nearness: f64): void {
    const limits = this.problem.limits;
    const n = limits.n;
    this.n = n;
    this.size = 0;
    copy(this.x, weights, n);
    this.segments.fixAll(weights);
    for (let i = 0, position = this.position, lowest = limits.low; i < n; i++) {
      position[i] = -1;
      if (weights[i] > lowest[i] && this.problem.isInterior(i, weights[i]))
        this.widen(i, lowest[i], limits.high[i]);
    }
    if (this.size === 0) this.freeLargestWeight();
    this.startFromTotals();
    for (let r = 0; r < this.rows; r++) this.isAdmitted[r] = 1;
    this.placeTotals(true);
    for (let r = 0; r < this.rows; r++) {
      const row = limits.row(r);
      const total = this.x[n + r];
      const isLow = abs(total - row.scale * row.min) <= nearness + FEASIBILITY;
      const isOnLimit = isLow || abs(total - row.scale * row.max) <= nearness + FEASIBILITY;
      const k = isOnLimit ? this.choosePivot(r) : -1;
      if (k >= 0) {
        this.x[n + r] = row.scale * (isLow ? row.min : row.max);
        this.replaceBasic(r, k);
      } else if (r > 0 && !row.hasKinks && this.excess[r] !== 0) this.isAdmitted[r] = 0;
    }
    this.settle();
  }

  /** Makes a fixed variable the last free one. A weight gets the segment above it, or else the one below. */
  release(j: i32, rises: bool): void {
    const limits = this.problem.limits;
    if (j >= this.n) this.free[this.size++] = j;
    else this.widen(j, rises ? this.x[j] : limits.low[j], rises ? limits.high[j] : this.x[j]);
    this.followLast();
  }

  /** Holds free variable k where it is. */
  fix(k: i32): void {
    const j = this.free[k];
    this.removeFree(k);
    if (j < this.n) this.segments.fix(j, this.x[j]);
    else this.placeTotal(j - this.n, this.x[j], 0);
  }

  /** Makes free variable k basic in place of variable p, which is fixed. */
  replaceBasic(p: i32, k: i32): void {
    this.exchange(p, k);
    this.fix(k);
  }

  /** The multiple of `step`, up to `most`, that stays within the segments. Sets `blocker`, the lowest on a tie. */
  ratioTest(most: f64): f64 {
    const indices = this.step.indices;
    const changes = this.step.values;
    const x = this.x;
    const low = this.low;
    const high = this.high;
    let length = most;
    let blocker = -1;
    for (let k = 0, count = this.step.count; k < count; k++) {
      const j = indices[k];
      const change = changes[k];
      if (change === 0) continue;
      // Choosing the array needs no branch, and the sign is a coin toss.
      const room = (select<Doubles>(high, low, change > 0)[j] - x[j]) / change;
      if (room > length || room === Infinity) continue;
      if (room === length && blocker >= 0 && blocker < j) continue;
      length = room;
      blocker = j;
    }
    this.blocker = blocker;
    return length;
  }

  move(length: f64): void {
    const step = this.step;
    for (let k = 0; k < step.count; k++) {
      const j = step.indices[k];
      const change = length * step.values[k];
      this.x[j] = this.snap(j, this.x[j] + change, LANDING * abs(change));
    }
  }

  /** Frees weight i, to move as far towards `low` and `high` as there is no kink. */
  private widen(i: i32, low: f64, high: f64): void {
    this.segments.widen(i, this.x[i], low, high);
    this.free[this.size++] = i;
  }

  /** At a vertex row 0 still needs a basic weight, and the largest weight has the most room to give. */
  private freeLargestWeight(): void {
    const low = this.problem.limits.low;
    let largest = -1;
    for (let i = 0; i < this.n; i++) {
      if (this.x[i] > low[i] && (largest < 0 || this.x[i] > this.x[largest])) largest = i;
    }
    if (largest >= 0) this.widen(largest, low[largest], this.x[largest]);
  }
}
