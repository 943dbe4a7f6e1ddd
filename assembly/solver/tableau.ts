import { Doubles, doubles, Ints, ints } from "../linalg/arrays";
import { absoluteDot, absoluteSum, copy, dot, larger, smaller } from "../linalg/vector";
import { missUnit, SHORTFALL } from "../problem/limits";
import { Basis } from "./basis";
import { Problem } from "./problem";
import { Segments } from "./segments";
import { FEASIBILITY } from "./tolerances";

/** A step that ends within this share of its length from a bound ends on it, which gives true zeros. */
const LANDING: f64 = 1e-14;
/** For each this many rows, one more step may pass before the point is settled. */
const ROWS_PER_SETTLING: i32 = 8;

/** A point that moves along the steps of its basis. Each variable keeps to its segment, or is fixed on a bound or a kink. */
@final
export class Tableau extends Basis {
  readonly x: Doubles;
  /** The ends of the segments. */
  readonly low: Doubles;
  readonly high: Doubles;
  /** For each admitted row: 1 if its total is over its limits, -1 if under, and else 0. */
  readonly excess: Ints;
  /** The number of those that are not 0. */
  violations: i32 = 0;
  /** The variable that stopped the last ratio test, or -1. */
  blocker: i32 = -1;
  /** Steps since the last `settle`. */
  unsettledSteps: i32 = 0;
  /** By how much a scaled row may be missed. */
  shortfall: f64 = SHORTFALL;
  /** A row that is not admitted limits no step. */
  private readonly isAdmitted: Ints;
  private readonly misses: Doubles;

  constructor(problem: Problem, capacity: i32, rows: i32) {
    const segments = new Segments(problem, capacity + rows);
    super(problem, segments, capacity, rows);
    this.x = doubles(capacity + rows);
    this.low = segments.low;
    this.high = segments.high;
    this.excess = ints(rows);
    this.isAdmitted = ints(rows);
    this.misses = doubles(rows);
  }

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

  /** Lets the row that is missed most limit the steps from now on. Returns false if none is missed. */
  admitViolatedRow(): bool {
    let worst = -1;
    let largest = SHORTFALL;
    for (let r = 0; r < this.rows; r++) {
      if (this.isAdmitted[r]) continue;
      const row = this.problem.limits.row(r);
      const total = this.x[this.n + r];
      const miss = larger(row.scale * row.min - total, total - row.scale * row.max);
      if (!(miss > largest)) continue;
      largest = miss;
      worst = r;
    }
    if (worst < 0 || largest <= this.shortfall * missUnit(this.x, this.n)) return false;
    this.isAdmitted[worst] = 1;
    this.placeTotals(false);
    return true;
  }

  admitAllRows(): void {
    for (let r = 0; r < this.rows; r++) this.isAdmitted[r] = 1;
    this.placeTotals(false);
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

  /** Ends a step. Settling reads every row, so with many rows most steps only update which of them are missed. */
  finishStep(): void {
    if (++this.unsettledSteps > this.rows / ROWS_PER_SETTLING) this.settle();
    else this.placeTotals(false);
  }

  /** Corrects the basic variables by what the active rows miss, so that rounding never builds up. */
  settle(): void {
    const n = this.n;
    const misses = this.misses;
    for (let r = 0; r < this.rows; r++) {
      const row = this.problem.limits.row(r);
      misses[r] = this.isActive(r) ? this.x[n + r] - row.scale * this.segments.total(r, this.x) : 0;
    }
    for (let p = 0; p < this.rows; p++) {
      const j = this.basic[p];
      if (j >= n) continue;
      const change =
        this.rows === 1 ? this.inverse(p)[0] * misses[0] : dot(this.inverse(p), misses, this.rows);
      const weight = this.x[j] + (this.isNoise(j, change) ? 0 : change);
      const isClear = this.snap(j, weight, FEASIBILITY) === weight;
      this.x[j] = isClear ? weight : this.snap(j, weight, FEASIBILITY * smaller(1, absoluteSum(this.x, n)));
    }
    this.placeTotals(true);
    this.unsettledSteps = 0;
  }

  /**
   * Whether a correction of weight j is only the rounding of a total, and yet would move the slopes: where far
   * larger weights carry next to none of the risk. The next step would undo it, and so on for ever.
   */
  private isNoise(j: i32, change: f64): bool {
    const size = abs(change);
    if (size <= LANDING * abs(this.x[j])) return false;
    const risk = this.problem.risk;
    return (
      size * risk[j] > LANDING * absoluteDot(this.x, risk, this.n) &&
      size <= 2.0 * f64.EPSILON * absoluteSum(this.x, this.n)
    );
  }

  /** Takes the basic totals afresh from the weights, or else as the steps have left them. */
  private placeTotals(isAfresh: bool): void {
    let tolerance = NaN;
    this.violations = 0;
    for (let r = 0; r < this.rows; r++) {
      if (this.isActive(r)) continue;
      if (Number.isNaN(tolerance)) tolerance = this.shortfall * missUnit(this.x, this.n);
      const row = this.problem.limits.row(r);
      this.placeTotal(
        r,
        isAfresh ? row.scale * this.segments.total(r, this.x) : this.x[this.n + r],
        tolerance,
      );
      this.violations += abs(this.excess[r]);
    }
  }

  /** Gives a total its segment. One that misses a limit may move as far as that limit, which is how phase one ends. */
  private placeTotal(r: i32, total: f64, tolerance: f64): void {
    const row = this.problem.limits.row(r);
    const j = this.n + r;
    const min = this.isAdmitted[r] ? row.scale * row.min : -Infinity;
    const max = this.isAdmitted[r] ? row.scale * row.max : Infinity;
    const isOver = total > max + tolerance;
    const isUnder = total < min - tolerance;
    this.excess[r] = i32(isOver) - i32(isUnder);
    this.low[j] = isOver ? max : isUnder ? -Infinity : min;
    this.high[j] = isUnder ? min : isOver ? Infinity : max;
    this.x[j] = this.snap(j, total, FEASIBILITY);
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

  private snap(j: i32, value: f64, tolerance: f64): f64 {
    const below = value - this.low[j];
    const above = this.high[j] - value;
    if (!(below <= tolerance || above <= tolerance)) return value;
    return below <= above ? this.low[j] : this.high[j];
  }
}
