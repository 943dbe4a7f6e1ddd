import { Doubles, doubles, Ints, ints } from "../linalg/arrays";
import { Sparse } from "../linalg/sparse";
import { addScaled, copy, dot, fill, larger, largestMagnitude, scale } from "../linalg/vector";
import { Problem } from "./problem";
import { Segments } from "./segments";

/** A sum that cancels to under this share of its terms is a zero, and must never become a pivot. */
const CANCELLED: f64 = 1e-11;
/** A pivot may be this much smaller than the largest on offer, to keep risky weights out of the basis. */
export const PIVOT_THRESHOLD: f64 = 1e-2;

/**
 * The ways to move without leaving the rows. The variables are the n weights and then each row's scaled total.
 * Each is basic (one a row: they follow the others), free, or fixed. With B the basic variables' columns and F the
 * free ones', this holds B⁻¹ and B⁻¹F.
 */
export class Basis {
  n: i32 = 0;
  readonly basic: Ints;
  /** Each variable's place in `basic`, or -1. */
  readonly position: Ints;
  readonly free: Ints;
  size: i32 = 0;
  /** The direction of the next step: the free variables in order, and then the basic ones that follow. */
  readonly step: Sparse;
  private readonly entries: Doubles;
  private readonly stride: i32;
  private readonly column: Sparse;

  /** @param segments - They give the slopes of the rows that have kinks. */
  constructor(
    readonly problem: Problem,
    readonly segments: Segments,
    capacity: i32,
    readonly rows: i32,
  ) {
    const width = capacity + rows;
    this.basic = ints(rows);
    this.position = ints(width);
    this.free = ints(capacity);
    this.step = new Sparse(width);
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

  riskOf(j: i32): f64 {
    return j < this.n ? this.problem.risk[j] : 0;
  }

  largestBasicRisk(): f64 {
    let largest = 0.0;
    for (let p = 0; p < this.rows; p++) largest = larger(largest, this.riskOf(this.basic[p]));
    return largest;
  }

  /** The place of j among the free variables, or -1. */
  placeOf(j: i32): i32 {
    for (let k = 0; k < this.size; k++) if (this.free[k] === j) return k;
    return -1;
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

  /** Makes every total basic, for the weights that are free. */
  protected startFromTotals(): void {
    for (let r = 0; r < this.rows; r++) {
      const scale = this.problem.limits.row(r).scale;
      fill(this.inverse(r), 0, this.rows);
      this.inverse(r)[r] = -1;
      for (let k = 0, slopes = this.segments.slopes(r); k < this.size; k++)
        this.dependence(r)[k] = -scale * slopes[this.free[k]];
      this.basic[r] = this.n + r;
      this.position[this.n + r] = r;
    }
  }

  /** Lets the basic variables follow the last free one, which is new. */
  protected followLast(): void {
    const k = this.size - 1;
    const j = this.free[k];
    if (j < this.n) this.writeDependence(this.dependence(0).from(k), j, 0, this.stride);
    else for (let p = 0; p < this.rows; p++) this.dependence(p)[k] = -this.inverse(p)[j - this.n];
  }

  protected removeFree(k: i32): void {
    const later = --this.size - k;
    for (let at = k; at < this.size; at++) this.free[at] = this.free[at + 1];
    for (let p = 0; p < this.rows; p++)
      copy(this.dependence(p).from(k), this.dependence(p).from(k + 1), later);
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
