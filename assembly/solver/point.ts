import { Doubles, doubles, Ints, ints } from "../linalg/arrays";
import { absoluteDot, absoluteSum, dot, larger, smaller } from "../linalg/vector";
import { missUnit, SHORTFALL } from "../problem/limits";
import { Basis } from "./basis";
import { Problem } from "./problem";
import { Segments } from "./segments";
import { FEASIBILITY } from "./tolerances";

/** A step that ends within this share of its length from a bound ends on it, which gives true zeros. */
export const LANDING: f64 = 1e-14;
/** For each this many rows, one more step may pass before the point is settled. */
const ROWS_PER_SETTLING: i32 = 8;

/** The values of a basis's variables. It keeps the totals in line with the weights, and knows which rows they miss. */
export class Point extends Basis {
  readonly x: Doubles;
  /** The ends of the segments. */
  readonly low: Doubles;
  readonly high: Doubles;
  /** For each admitted row: 1 if its total is over its limits, -1 if under, and else 0. */
  readonly excess: Ints;
  /** The number of those that are not 0. */
  violations: i32 = 0;
  /** Steps since the last `settle`. */
  unsettledSteps: i32 = 0;
  /** By how much a scaled row may be missed. */
  shortfall: f64 = SHORTFALL;
  /** A basic weight this near the end of its segment is put on it. */
  nearness: f64 = FEASIBILITY;
  /** A row that is not admitted limits no step. */
  protected readonly isAdmitted: Ints;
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
      const isClear = this.snap(j, weight, this.nearness) === weight;
      this.x[j] = isClear ? weight : this.snap(j, weight, this.nearness * smaller(1, absoluteSum(this.x, n)));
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
  protected placeTotals(isAfresh: bool): void {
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
  protected placeTotal(r: i32, total: f64, tolerance: f64): void {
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

  protected snap(j: i32, value: f64, tolerance: f64): f64 {
    const below = value - this.low[j];
    const above = this.high[j] - value;
    if (!(below <= tolerance || above <= tolerance)) return value;
    return below <= above ? this.low[j] : this.high[j];
  }
}
