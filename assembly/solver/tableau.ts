import { Doubles, doubles, Ints, ints } from "../linalg/arrays";
import { Sparse } from "../linalg/sparse";
import {
  absoluteDot,
  absoluteSum,
  addScaled,
  copy,
  dot,
  fill,
  larger,
  largestMagnitude,
  scale,
  smaller,
} from "../linalg/vector";
import { missUnit, SHORTFALL } from "../problem/limits";
import { Problem } from "./problem";
import { Segments } from "./segments";
import { FEASIBILITY } from "./tolerances";

/** A sum that cancels to under this share of its terms is a zero, and must never become a pivot. */
const CANCELLED: f64 = 1e-11;
/** A pivot may be this much smaller than the largest on offer, to keep risky weights out of the basis. */
export const PIVOT_THRESHOLD: f64 = 1e-2;
/** A step that ends within this share of its length from a bound ends on it, which gives true zeros. */
const LANDING: f64 = 1e-14;
/** For each this many rows, one more step may pass before the point is settled. */
const ROWS_PER_SETTLING: i32 = 8;

/**
 * A point, and the ways to move from it. The variables are the n weights and then each row's scaled total.
 * Each is basic (one a row: they follow the others), free, or fixed on a bound or a kink. With B the basic
 * variables' columns and F the free ones', the tableau holds B⁻¹ and B⁻¹F, so steps never leave the rows.
 */
@final
export class Tableau {
  n: i32 = 0;
  readonly x: Doubles;
  readonly segments: Segments;
  /** The ends of those. */
  readonly low: Doubles;
  readonly high: Doubles;
  readonly basic: Ints;
  /** Each variable's place in `basic`, or -1. */
  readonly position: Ints;
  readonly free: Ints;
  size: i32 = 0;
  /** For each admitted row: 1 if its total is over its limits, -1 if under, and else 0. */
  readonly excess: Ints;
  /** The number of those that are not 0. */
  violations: i32 = 0;
  /** The direction of the next step: the free variables in order, and then the basic ones that follow. */
  readonly step: Sparse;
  /** The variable that stopped the last ratio test, or -1. */
  blocker: i32 = -1;
  /** Steps since the last `settle`. */
  unsettledSteps: i32 = 0;
  /** By how much a scaled row may be missed. */
  shortfall: f64 = SHORTFALL;
  /** A row that is not admitted limits no step. */
  private readonly isAdmitted: Ints;
  private readonly entries: Doubles;
  private readonly stride: i32;
  private readonly column: Sparse;

  constructor(
    readonly problem: Problem,
    capacity: i32,
    readonly rows: i32,
  ) {
    const width = capacity + rows;
    const segments = new Segments(problem, width);
    this.x = doubles(width);
    this.segments = segments;
    this.low = segments.low;
    this.high = segments.high;
    this.basic = ints(rows);
    this.position = ints(width);
    this.free = ints(capacity);
    this.excess = ints(rows);
    this.step = new Sparse(width);
    this.isAdmitted = ints(rows);
    this.entries = doubles(rows * width);
    this.stride = width;
    this.column = new Sparse(rows);
  }

  /** Row p of B⁻¹. */
  inverse(p: i32): Doubles {
    return this.entries.from(p * this.stride);
  }

  /** Row p of B⁻¹F: how fast basic variable p falls as each free one rises. */
  dependence(p: i32): Doubles {
    return this.inverse(p).from(this.rows);
  }

  /** Whether row r holds its total, rather than follows the weights. */
  isActive(r: i32): bool {
    return this.position[this.n + r] < 0;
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

  riskOf(j: i32): f64 {
    return j < this.n ? this.problem.risk[j] : 0;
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
    for (let r = 0; r < this.rows; r++) {
      const row = limits.row(r);
      fill(this.inverse(r), 0, this.rows);
      this.inverse(r)[r] = -1;
      for (let k = 0, slopes = this.segments.slopes(r); k < this.size; k++)
        this.dependence(r)[k] = -row.scale * slopes[this.free[k]];
      this.basic[r] = n + r;
      this.position[n + r] = r;
      this.isAdmitted[r] = 1;
    }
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
    const k = this.size;
    if (j >= this.n) {
      this.free[this.size++] = j;
      for (let p = 0; p < this.rows; p++) this.dependence(p)[k] = -this.inverse(p)[j - this.n];
      return;
    }
    this.widen(j, rises ? this.x[j] : limits.low[j], rises ? limits.high[j] : this.x[j]);
    this.writeDependence(this.dependence(0).from(k), j, 0, this.stride);
  }

  /** Writes how fast each basic variable falls as weight j rises. On a kink, `side` is 1 above it and -1 below. */
  writeDependence(out: Doubles, j: i32, side: f64, stride: i32 = 1): void {
    const column = this.column;
    column.count = 0;
    for (let r = 0; r < this.rows; r++) {
      const slope = this.segments.slopeBeside(r, j, side);
      if (slope !== 0) column.push(r, this.problem.limits.row(r).scale * slope);
    }
    for (let p = 0; p < this.rows; p++) out[p * stride] = cleanDot(this.inverse(p), column);
  }

  /** The place of j among the free variables, or -1. */
  placeOf(j: i32): i32 {
    for (let k = 0; k < this.size; k++) if (this.free[k] === j) return k;
    return -1;
  }

  /** Holds free variable k where it is. */
  fix(k: i32): void {
    const j = this.free[k];
    const later = --this.size - k;
    for (let at = k; at < this.size; at++) this.free[at] = this.free[at + 1];
    for (let p = 0; p < this.rows; p++)
      copy(this.dependence(p).from(k), this.dependence(p).from(k + 1), later);
    if (j < this.n) this.segments.fix(j, this.x[j]);
    else this.placeTotal(j - this.n, this.x[j], 0);
  }

  /**
   * The free variable that should replace basic variable p, or -1 if none moves it. A basic weight's variance
   * enters every curvature, so of the large pivots this takes the one with the least risk for its size.
   */
  choosePivot(p: i32): i32 {
    const row = this.dependence(p);
    const least = PIVOT_THRESHOLD * largestMagnitude(row, this.size);
    let best = -1;
    let lowest = Infinity;
    for (let k = 0; k < this.size && least > 0; k++) {
      if (abs(row[k]) < least) continue;
      const risk = this.riskOf(this.free[k]) / abs(row[k]);
      if (risk > lowest || (risk === lowest && abs(row[k]) <= abs(row[best]))) continue;
      lowest = risk;
      best = k;
    }
    return best;
  }

  /** Makes free variable k basic in place of variable p, which is fixed. */
  replaceBasic(p: i32, k: i32): void {
    this.exchange(p, k);
    this.fix(k);
  }

  /** Lets basic variable p and free variable k change places: one Gauss-Jordan pivot. */
  exchange(p: i32, k: i32): void {
    const pivotRow = this.inverse(p);
    const at = this.rows + k;
    const width = this.rows + this.size;
    const pivot = pivotRow[at];
    pivotRow[at] = 1;
    scale(pivotRow, 1.0 / pivot, pivotRow, width);
    for (let other = 0; other < this.rows; other++) {
      const row = this.inverse(other);
      const factor = row[at];
      if (other === p || factor === 0) continue;
      row[at] = 0;
      eliminate(row, factor, pivotRow, width);
    }
    const leaving = this.basic[p];
    this.basic[p] = this.free[k];
    this.position[this.free[k]] = p;
    this.free[k] = leaving;
    this.position[leaving] = -1;
  }

  /** Writes the slope of a function along each free variable, given that the basic ones follow. */
  writeFreeSlopes(out: Doubles, gradient: Doubles): void {
    for (let k = 0; k < this.size; k++) out[k] = this.free[k] < this.n ? gradient[this.free[k]] : 0;
    for (let p = 0; p < this.rows; p++)
      if (this.basic[p] < this.n)
        addScaled(out, out, -gradient[this.basic[p]], this.dependence(p), this.size);
  }

  /** Sets `step` from the moves of the free variables. */
  setStep(moves: Doubles): void {
    const step = this.step;
    step.count = this.size;
    for (let k = 0, size = this.size, indices = step.indices, free = this.free; k < size; k++)
      indices[k] = free[k];
    copy(step.values, moves, this.size);
    for (let p = 0; p < this.rows; p++) {
      const move = dot(this.dependence(p), moves, this.size);
      if (move !== 0) step.push(this.basic[p], -move);
    }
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
    const misses = this.column.values;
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

/** xᵀy, or exactly 0 where its terms cancel. */
function cleanDot(x: Doubles, y: Sparse): f64 {
  let total = 0.0;
  let size = 0.0;
  for (let k = 0; k < y.count; k++) {
    const term = x[y.indices[k]] * y.values[k];
    total += term;
    size += abs(term);
  }
  return abs(total) > CANCELLED * size ? total : 0;
}

/** row -= factor·pivotRow, with exactly 0 where the two cancel. */
function eliminate(row: Doubles, factor: f64, pivotRow: Doubles, n: i32): void {
  const factors = f64x2.splat(factor);
  let i = 0;
  for (; i + 2 <= n; i += 2) {
    const before = row.pair(i);
    const after = f64x2.sub(before, f64x2.mul(factors, pivotRow.pair(i)));
    const noise = f64x2.mul(f64x2.splat(CANCELLED), f64x2.abs(before));
    row.setPair(i, v128.and(after, f64x2.gt(f64x2.abs(after), noise)));
  }
  if (i === n) return;
  const after = row[i] - factor * pivotRow[i];
  row[i] = abs(after) > CANCELLED * abs(row[i]) ? after : 0;
}
