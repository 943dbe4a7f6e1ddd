import { Doubles, doubles, Ints, ints, NONE } from "../linalg/arrays";
import { Matrix } from "../linalg/matrix";
import { Ranking } from "../linalg/ranking";
import { scramble } from "../linalg/select";
import { Sparse } from "../linalg/sparse";
import { addScaled, copy, fill, larger } from "../linalg/vector";
import { LossColumns } from "./loss-columns";

/**
 * No gap is less than this share of `unit`, times a number from 1 to 2. That breaks the ties of a degenerate
 * vertex, on which the simplex method could cycle, and moves no weight by as much as its rounding.
 */
const LEAST_GAP: f64 = 1e-24;
/** A slope that a hinge cancels to under this share is level. */
const FLAT: f64 = 1e-9;

/**
 * The function α + weight·Σₜ max(0, lossₜ - α), where lossₜ = (centre - rowₜ)ᵀx - offsetₜ. Its least value over the
 * threshold α is the mean of the 1 / weight largest losses (Rockafellar and Uryasev, 2000). α is unit·x[n].
 * Each term is a hinge, whose side is 1 in the tail, -1 outside it, and 0 while it is held on the edge.
 */
@final
export class Hinges {
  count: i32 = 0;
  weight: f64 = 1;
  /** A typical loss. */
  unit: f64 = 1;
  rows: Matrix = new Matrix();
  centre: Doubles = NONE;
  /** Each hinge's row. */
  indices: Ints = changetype<Ints>(0);
  sides: Doubles = NONE;
  values: Doubles = NONE;
  /** The sum of weight·row over the tail, and of the weights. */
  readonly tail: Doubles;
  mass: f64 = 0;
  /** The hinge on which the last `search` ended, or -1. */
  blocker: i32 = -1;
  private capacity: i32 = 0;
  private offsets: Doubles = NONE;
  /** Each hinge's distance from the edge, and the least that it may be. */
  private gaps: Doubles = NONE;
  private floors: Doubles = NONE;
  /** How fast each loss less α rises along the step, and minus the length at which it meets the edge. */
  private rates: Doubles = NONE;
  private nearness: Doubles = NONE;
  private ranking: Ranking = new Ranking(0);
  private readonly columns: LossColumns;
  private readonly held: Sparse;

  /** @param n - The length of a row: the weights, and any slacks after them. */
  constructor(readonly n: i32) {
    this.tail = doubles(n);
    this.columns = new LossColumns(n);
    this.held = new Sparse(n);
  }

  /** Starts with no hinges, and room for `expected`. */
  clear(expected: i32): void {
    this.count = 0;
    this.mass = 0;
    fill(this.tail, 0, this.n);
    if (expected > this.capacity) this.grow(expected);
    this.columns.clear(this.capacity);
  }

  /** Adds a hinge whose loss exceeds α by `value`. */
  add(index: i32, offset: f64, value: f64): void {
    if (this.count === this.capacity) this.grow(0);
    const t = this.count++;
    this.indices[t] = index;
    this.offsets[t] = offset;
    this.sides[t] = -1;
    this.floors[t] = LEAST_GAP * this.unit * (1.0 + scramble(t));
    this.gaps[t] = larger(abs(value), this.floors[t]);
    if (value > 0) this.turn(t, 1);
  }

  /** Adds cost·x[j] to the function, until the next `clear`. */
  charge(j: i32, cost: f64): void {
    this.tail[j] -= cost;
  }

  /** Counts a row into the tail, or for a `sign` of -1 out of it. */
  countRow(index: i32, sign: f64): void {
    addScaled(this.tail, this.tail, sign * this.weight, this.rows.row(index), this.n);
    this.mass += sign * this.weight;
  }

  turn(t: i32, side: f64): void {
    const wasInTail = this.sides[t] > 0;
    if (wasInTail !== side > 0) this.countRow(this.indices[t], side > 0 ? 1 : -1);
    if (this.sides[t] === 0) this.gaps[t] = this.floors[t];
    this.sides[t] = side;
  }

  coefficient(t: i32, j: i32): f64 {
    return j < this.n ? this.centre[j] - this.rows.row(this.indices[t])[j] : -this.unit;
  }

  /** Writes each lossₜ - α as `values`. The columns that are at hand spare a scattered pass over the rows. */
  evaluate(x: Doubles): void {
    const held = this.held;
    const values = this.values;
    held.count = 0;
    for (let j = 0; j < this.n; j++) if (x[j] !== 0 && this.columns.has(j)) held.push(j, x[j]);
    this.combine(values, x[this.n]);
    addScaled(values, values, -1.0, this.offsets, this.count);
    held.count = 0;
    for (let j = 0; j < this.n; j++) if (x[j] !== 0 && !this.columns.has(j)) held.push(j, x[j]);
    for (let t = 0; t < this.count && held.count > 0; t++) {
      const row = this.rows.row(this.indices[t]);
      let loss = 0.0;
      for (let k = 0; k < held.count; k++)
        loss += held.values[k] * (this.centre[held.indices[k]] - row[held.indices[k]]);
      values[t] += loss;
    }
  }

  isTight(t: i32, tolerance: f64): bool {
    return this.gaps[t] <= tolerance;
  }

  /** Takes each gap from `values`, as steps only update them. Returns whether a hinge was on the wrong side. */
  remeasure(tolerance: f64): bool {
    let hasTurned = false;
    for (let t = 0; t < this.count; t++) {
      const gap = this.sides[t] * this.values[t];
      this.gaps[t] = larger(abs(gap) > tolerance ? abs(gap) : gap, this.floors[t]);
      if (gap >= -tolerance) continue;
      this.turn(t, -this.sides[t]);
      hasTurned = true;
    }
    return hasTurned;
  }

  /**
   * Goes along `step` for as long as the objective falls, up to `most` times it, and returns the length. Each
   * hinge on the way changes sides and adds to the slope, so one step does the work of many pivots
   * (Barrodale and Roberts, 1973). A rate under `noise` is taken for 0.
   */
  search(step: Sparse, slope: f64, curvature: f64, most: f64, noise: f64): f64 {
    this.aim(step, noise);
    const ranking = this.ranking.rank(this.nearness, this.count, -most);
    let length = most;
    this.blocker = -1;
    while (ranking.remaining > 0) {
      const t = ranking.next();
      const reach = -this.nearness[t];
      if (slope + curvature * reach >= 0) break;
      const rise = this.weight * abs(this.rates[t]);
      // Where the slope cancels, the function is flat beyond the hinge, and may stay so without end.
      if (slope + curvature * reach + rise >= -FLAT * rise) {
        this.blocker = t;
        length = reach;
        break;
      }
      slope += rise;
      this.turn(t, -this.sides[t]);
      this.gaps[t] = -this.gaps[t];
    }
    if (this.blocker < 0 && slope + curvature * most > 0) length = -slope / curvature;
    if (length < Infinity) this.advance(length);
    return length;
  }

  private aim(step: Sparse, noise: f64): void {
    let threshold = 0.0;
    this.held.count = 0;
    for (let k = 0; k < step.count; k++) {
      if (step.indices[k] < this.n) this.held.push(step.indices[k], step.values[k]);
      else threshold = step.values[k];
    }
    this.combine(this.rates, threshold);
    const never = f64x2.splat(-Infinity);
    const least = f64x2.splat(-noise);
    const sides = this.sides;
    const rates = this.rates;
    const gaps = this.gaps;
    const nearness = this.nearness;
    for (let t = 0, count = this.count; t < count; t += 2) {
      const widening = f64x2.mul(sides.pair(t), rates.pair(t));
      nearness.setPair(
        t,
        v128.bitselect(f64x2.div(gaps.pair(t), widening), never, f64x2.lt(widening, least)),
      );
    }
  }

  private advance(length: f64): void {
    const lengths = f64x2.splat(length);
    const sides = this.sides;
    const rates = this.rates;
    const gaps = this.gaps;
    const floors = this.floors;
    for (let t = 0, count = this.count; t < count; t += 2) {
      const change = f64x2.mul(lengths, f64x2.mul(sides.pair(t), rates.pair(t)));
      gaps.setPair(t, f64x2.pmax(f64x2.add(gaps.pair(t), change), floors.pair(t)));
    }
  }

  /** Writes the losses of `held`, less that threshold. */
  private combine(out: Doubles, threshold: f64): void {
    fill(out, -this.unit * threshold, this.count);
    this.columns.add(out, this.held, this.rows, this.centre, this.indices, this.count);
  }

  /** The room is even, as the loops above take hinges in pairs. */
  private grow(least: i32): void {
    const capacity = (max(least, 2 * this.capacity) | 1) + 1;
    const indices = ints(capacity);
    for (let t = 0; t < this.count; t++) indices[t] = this.indices[t];
    this.capacity = capacity;
    this.indices = indices;
    this.sides = this.widened(this.sides);
    this.offsets = this.widened(this.offsets);
    this.gaps = this.widened(this.gaps);
    this.floors = this.widened(this.floors);
    this.values = doubles(capacity);
    this.rates = doubles(capacity);
    this.nearness = doubles(capacity);
    this.ranking = new Ranking(capacity);
    this.columns.clear(capacity);
  }

  private widened(values: Doubles): Doubles {
    const wider = doubles(this.capacity);
    copy(wider, values, this.count);
    return wider;
  }
}
