import { Doubles, doubles, Ints, ints, NONE } from "../linalg/arrays";
import { Matrix } from "../linalg/matrix";
import { Ranking } from "../linalg/ranking";
import { scramble } from "../linalg/select";
import { Sparse } from "../linalg/sparse";
import {
  absoluteSum,
  addScaled,
  clamp,
  copy,
  dot,
  fill,
  larger,
  scale,
  smaller,
  sum,
} from "../linalg/vector";
import { FEASIBILITY } from "../solver/tolerances";
import { LossColumns } from "./loss-columns";

/**
 * No gap is less than this share of `unit`, times a number from 1 to 2. That breaks the ties of a degenerate
 * vertex, on which the simplex method could cycle, and moves no weight by as much as its rounding.
 */
const LEAST_GAP: f64 = 1e-24;

/**
 * The total α + weight·Σₜ max(0, lossₜ - α), where lossₜ = (centre - rowₜ)ᵀx - offsetₜ. Its least value over the
 * threshold α is the mean of the 1 / weight largest losses (Rockafellar and Uryasev, 2000).
 * Each term is a hinge, whose side is 1 in the tail, -1 outside it, and 0 while it is held on the edge.
 * A row has a column for each of the n weights, and then for each slack: a variable of at least 0 that is its own.
 */
@final
export class Hinges {
  count: i32 = 0;
  weight: f64 = 1;
  /** A factor on that for each row, or `NONE`. */
  chances: Doubles = NONE;
  /** A typical loss. */
  unit: f64 = 1;
  rows: Matrix = new Matrix();
  centre: Doubles = NONE;
  /** The length of a row. */
  width: i32 = 0;
  /** Where its slacks start among all variables. They are followed by α / unit. */
  first: i32 = 0;
  /** Each hinge's row. */
  indices: Ints = changetype<Ints>(0);
  sides: Doubles = NONE;
  values: Doubles = NONE;
  /** The hinge that the step meets next, and at what length. That is infinite where there is none. */
  next: i32 = -1;
  reach: f64 = Infinity;
  /** The sums of weight·row, of weight·offset and of the weights, over the tail. */
  private readonly tail: Doubles;
  private tailOffset: f64 = 0;
  private mass: f64 = 0;
  private capacity: i32 = 0;
  private offsets: Doubles = NONE;
  /** Each hinge's distance from the edge, and the least that it may be. */
  private gaps: Doubles = NONE;
  private floors: Doubles = NONE;
  /** How fast each loss less α rises along the step, and minus the length at which it meets the edge. */
  private rates: Doubles = NONE;
  private nearness: Doubles = NONE;
  /** The multipliers of those on the edge: by hinge, and negated by row. */
  private duals: Doubles = NONE;
  private readonly edge: Sparse;
  private ranking: Ranking = new Ranking(0);
  private readonly columns: LossColumns;
  private readonly held: Sparse;
  private readonly spare: Doubles;

  /** Without a threshold, α stays 0. */
  constructor(
    readonly n: i32,
    readonly mostSlacks: i32,
    readonly hasThreshold: bool,
  ) {
    this.tail = doubles(n + mostSlacks);
    this.columns = new LossColumns(n + mostSlacks);
    this.held = new Sparse(n + mostSlacks);
    this.edge = new Sparse(n + mostSlacks + 2);
    this.spare = doubles(n + mostSlacks);
  }

  /** The index of α among all variables. */
  get threshold(): i32 {
    return this.first + this.width - this.n;
  }

  /** Starts with no hinges, and room for `expected`. */
  clear(expected: i32, slacks: i32): void {
    this.count = 0;
    this.width = this.n + slacks;
    this.mass = this.tailOffset = 0;
    fill(this.tail, 0, this.width);
    if (expected > this.capacity) this.grow(expected);
    this.columns.clear(this.capacity, this.width);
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

  /** Adds a cost for each unit of a column to the total, until the next `clear`. */
  charge(column: i32, cost: f64): void {
    this.tail[column] -= cost;
  }

  /** Counts a row into the tail, or for a `sign` of -1 out of it. */
  countRow(index: i32, sign: f64): void {
    const weight = sign * this.weightOfRow(index);
    addScaled(this.tail, this.tail, weight, this.rows.row(index), this.width);
    this.mass += weight;
  }

  /** A tail of under one row is the worst row. Any larger weight than 1 says so, and a vast one would cost digits. */
  weightOfRow(index: i32): f64 {
    return smaller(this.chances === NONE ? this.weight : this.weight * this.chances[index], 2);
  }

  weightAt(t: i32): f64 {
    return this.weightOfRow(this.indices[t]);
  }

  turn(t: i32, side: f64): void {
    const change = f64(side > 0) - f64(this.sides[t] > 0);
    if (change !== 0) this.countRow(this.indices[t], change);
    this.tailOffset += change * this.weightAt(t) * this.offsets[t];
    if (this.sides[t] === 0) this.gaps[t] = this.floors[t];
    this.sides[t] = side;
  }

  /** Of hinge t, in variable j. */
  coefficient(t: i32, j: i32): f64 {
    const column = this.columnOf(j);
    if (column < 0) return j === this.threshold ? -this.unit : 0;
    return this.centre[column] - this.rows.row(this.indices[t])[column];
  }

  /** Of the total, in variable j, while each hinge keeps its side. */
  slope(j: i32): f64 {
    const column = this.columnOf(j);
    if (column < 0) return j === this.threshold ? this.unit * (1.0 - this.mass) : 0;
    return this.mass * this.centre[column] - this.tail[column];
  }

  /** While each hinge keeps its side. */
  total(x: Doubles): f64 {
    const linear = this.mass * dot(this.centre, x, this.n) - this.dotRow(this.tail, x);
    return linear + this.unit * (1.0 - this.mass) * x[this.threshold] - this.tailOffset;
  }

  dotRow(row: Doubles, x: Doubles): f64 {
    return dot(row, x, this.n) + dot(row.from(this.n), x.from(this.first), this.width - this.n);
  }

  /** How near the edge a loss must be to count as on it. */
  toleranceAt(x: Doubles): f64 {
    return FEASIBILITY * this.unit * larger(1, absoluteSum(x, this.n) + abs(x[this.threshold]));
  }

  /** Gives a hinge on the edge its multiplier, for the next `addSlopes`. */
  price(t: i32, dual: f64): void {
    this.duals[t] = dual;
    if (dual !== 0) this.edge.push(this.indices[t], -dual);
  }

  /** Adds to each variable's entry its slope in the total times a multiplier, and in the hinges that were priced. */
  addSlopes(out: Doubles, multiplier: f64): void {
    const slopes = this.spare;
    const n = this.n;
    const mass = multiplier * this.mass - sum(this.edge.values, this.edge.count);
    scale(slopes, mass, this.centre, this.width);
    addScaled(slopes, slopes, -multiplier, this.tail, this.width);
    this.rows.addRows(slopes, this.edge, this.width);
    this.edge.count = 0;
    addScaled(out, out, 1.0, slopes, n);
    copy(out.from(this.first), slopes.from(n), this.width - n);
    out[this.threshold] = this.hasThreshold ? this.unit * (multiplier - mass) : 0;
  }

  /** The weight that the last prices give to hinge t, in a total with this multiplier. */
  weightOf(t: i32, multiplier: f64): f64 {
    if (this.sides[t] !== 0) return this.sides[t] > 0 ? this.weightAt(t) : 0;
    return clamp(this.duals[t] / multiplier, 0, this.weightAt(t));
  }

  /** Writes each lossₜ - α as `values`. The columns that are at hand spare a scattered pass over the rows. */
  evaluate(x: Doubles): void {
    const held = this.held;
    const values = this.values;
    this.gather(x, true);
    this.combine(values, x[this.threshold]);
    addScaled(values, values, -1.0, this.offsets, this.count);
    this.gather(x, false);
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

  /** Finds the first hinge within `most` times a step. A rate under `noise` is taken for 0. */
  aim(step: Sparse, most: f64, noise: f64): void {
    let threshold = 0.0;
    this.held.count = 0;
    for (let k = 0; k < step.count; k++) {
      const column = this.columnOf(step.indices[k]);
      if (column >= 0) this.held.push(column, step.values[k]);
      else if (step.indices[k] === this.threshold) threshold = step.values[k];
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
    this.ranking.rank(nearness, this.count, -most);
    this.findNext();
  }

  /** What passing the next hinge adds to the total's slope along the step. */
  get rise(): f64 {
    return this.weightAt(this.next) * abs(this.rates[this.next]);
  }

  pass(): void {
    this.turn(this.next, -this.sides[this.next]);
    this.gaps[this.next] = -this.gaps[this.next];
    this.findNext();
  }

  /** Ends the step at this length. */
  advance(length: f64): void {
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

  private findNext(): void {
    this.next = this.ranking.remaining > 0 ? this.ranking.next() : -1;
    this.reach = this.next < 0 ? Infinity : -this.nearness[this.next];
  }

  /** -1 for a variable that has none. */
  private columnOf(j: i32): i32 {
    return j < this.n ? j : j >= this.first && j < this.threshold ? this.n + j - this.first : -1;
  }

  /** Sets `held` to the entries of x whose columns are at hand, or to the others. */
  private gather(x: Doubles, isAtHand: bool): void {
    this.held.count = 0;
    for (let column = 0; column < this.width; column++) {
      const value = x[column < this.n ? column : this.first + column - this.n];
      if (value !== 0 && this.columns.has(column) === isAtHand) this.held.push(column, value);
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
    this.duals = this.widened(this.duals);
    this.ranking = new Ranking(capacity);
    this.columns.clear(capacity, this.width);
  }

  private widened(values: Doubles): Doubles {
    const wider = doubles(this.capacity);
    copy(wider, values, this.count);
    return wider;
  }
}
