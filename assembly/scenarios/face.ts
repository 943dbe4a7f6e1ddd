import { Doubles, doubles } from "../linalg/arrays";
import { Sparse } from "../linalg/sparse";
import { clamp, larger } from "../linalg/vector";
import { SHORTFALL } from "../problem/limits";
import { Row } from "../problem/row";
import { Segments } from "../solver/segments";
import { FEASIBILITY } from "../solver/tolerances";
import { Members } from "./members";
import { Objective } from "./objective";
import { Sweep } from "./sweep";

/** A rate under this share of its terms is the rounding of a zero, and must never become a pivot. */
export const CANCELLED: f64 = 1e-10;
/** A limit that is met may be passed by this much, so that of several the one with the largest pivot stops a step. */
const OVERSHOOT: f64 = 1e-15;
const ROW_PASSES: i32 = 3;

/**
 * A point, the variables that are free at it, and the rows, totals and hinges that it holds on their limits. With A
 * the held ones' coefficients, and H the objective's matrix, `system` inverts [H Aᵀ; A 0].
 */
@final
export class Face {
  readonly x: Doubles;
  readonly segments: Segments;
  /** The ends of those. */
  readonly low: Doubles;
  readonly high: Doubles;
  readonly system: Sweep;
  readonly step: Sparse;
  /** The variable or row that stopped the last ratio test, or -1. */
  blocker: i32 = -1;
  /** The limit on which each row is held, or NaN. */
  readonly heldAt: Doubles;
  private readonly n: i32;
  private blockingLimit: f64 = 0;
  private readonly column: Doubles;
  private readonly changes: Doubles;
  readonly spare: Doubles;

  constructor(
    readonly objective: Objective,
    readonly members: Members,
  ) {
    const segments = new Segments(objective.problem, members.mostVariables);
    this.n = members.n;
    this.x = doubles(members.mostVariables);
    this.segments = segments;
    this.low = segments.low;
    this.high = segments.high;
    this.system = new Sweep(members.mostInFace);
    this.step = new Sparse(members.mostVariables);
    this.heldAt = doubles(objective.problem.limits.rows);
    this.column = doubles(members.mostInFace);
    this.changes = doubles(members.mostInFace);
    this.spare = doubles(members.mostInFace);
  }

  lowerBound(j: i32): f64 {
    return j < this.n ? this.objective.problem.limits.low[j] : this.members.leastOf(j);
  }

  rowOf(id: i32): Row {
    return this.objective.problem.limits.row(id - this.members.firstRow);
  }

  countFreeWeights(): i32 {
    return this.countBelow(this.n);
  }

  /** Whether the free variables outnumber what is held, so that they can move without a release. */
  hasFreedom(): bool {
    return 2 * this.countBelow(this.members.firstRow) > this.system.size;
  }

  /** Lets variable j move as far towards `low` and `high` as there is no kink. Returns its place, where it waits. */
  free(j: i32, low: f64, high: f64): i32 {
    if (j < this.n) this.segments.widen(j, this.x[j], low, high);
    else {
      this.low[j] = low;
      this.high[j] = high;
    }
    return this.append(j);
  }

  fix(j: i32, value: f64): void {
    this.x[j] = this.low[j] = this.high[j] = value;
    if (j < this.n) this.segments.fix(j, value);
  }

  /** Returns the member's place, where it waits. */
  append(id: i32): i32 {
    const system = this.system;
    system.ids[system.size] = id;
    for (let p = 0; p <= system.size; p++)
      this.column[p] = this.entry(min(id, system.ids[p]), max(id, system.ids[p]));
    return system.append(id, this.column);
  }

  /** Sets `step` to `factor` times the variables' entries among the members' `values`. */
  setStep(values: Doubles, factor: f64): void {
    this.step.count = 0;
    for (let p = 0, firstRow = this.members.firstRow; p < this.system.size; p++) {
      if (this.system.ids[p] < firstRow && values[p] !== 0)
        this.step.push(this.system.ids[p], factor * values[p]);
    }
  }

  /** How fast a row or a total rises along `step`. */
  rateOf(id: i32): f64 {
    let rate = 0.0;
    for (let k = 0; k < this.step.count; k++)
      rate += this.step.values[k] * this.entry(this.step.indices[k], id);
    return rate;
  }

  /** The multiple of `step` that stays within the segments and rows. Sets `blocker`. `size` is Σ|step|. */
  ratioTest(size: f64): f64 {
    const step = this.step;
    const firstRow = this.members.firstRow;
    let length = Infinity;
    let nearest = Infinity;
    this.blocker = -1;
    for (let k = 0, end = step.count + this.members.firstTotal - firstRow; k < end; k++) {
      const isRow = k >= step.count;
      const id = isRow ? firstRow + k - step.count : step.indices[k];
      if (isRow && !Number.isNaN(this.heldAt[id - firstRow])) continue;
      const scale = isRow ? this.rowOf(id).scale : 1;
      const rate = isRow ? scale * this.rateOf(id) : step.values[k];
      if (abs(rate) <= CANCELLED * size) continue;
      const limit = isRow
        ? rate > 0
          ? this.rowOf(id).max
          : this.rowOf(id).min
        : (rate > 0 ? this.high : this.low)[id];
      const level = isRow ? this.segments.total(id - firstRow, this.x) : this.x[id];
      const room = larger(0, (scale * (limit - level)) / rate);
      if (!(room + OVERSHOOT / abs(rate) < nearest)) continue;
      nearest = room + OVERSHOOT / abs(rate);
      length = room;
      this.blocker = id;
      this.blockingLimit = limit;
    }
    return length;
  }

  move(length: f64): void {
    const step = this.step;
    for (let k = 0; k < step.count; k++) {
      const j = step.indices[k];
      this.x[j] = clamp(this.x[j] + length * step.values[k], this.low[j], this.high[j]);
    }
  }

  /** Ends a step: the member at `released` completes its release, and `blocker` is held. Either may be -1. */
  exchange(released: i32, blocker: i32): void {
    const system = this.system;
    const members = this.members;
    const isVariable = blocker < members.firstRow;
    if (blocker >= members.firstTotal) {
      if (blocker < members.firstHinge) members.termOf(blocker).side = 0;
    } else if (!isVariable) this.heldAt[blocker - members.firstRow] = this.blockingLimit;
    else if (blocker >= 0) this.fix(blocker, this.blockingLimit);
    // A total that comes back to its limit has passed hinges, and so has other coefficients.
    if (released >= 0 && system.ids[released] === blocker && blocker < members.firstTotal) {
      if (isVariable) system.drop(released);
      return;
    }
    const held = blocker < 0 ? released : isVariable ? system.placeOf(blocker) : this.append(blocker);
    if (held >= 0) system.pivot(released < 0 ? held : released, held);
    if (blocker >= members.firstHinge) this.turn(blocker, 0);
  }

  /** Gives a side to a hinge that is in the system. A total that is held gains or loses it there too. */
  turn(id: i32, side: f64): void {
    const members = this.members;
    const term = members.termOf(id);
    const t = members.indexOf(id);
    const change = f64(side > 0) - f64(term.hinges.sides[t] > 0);
    term.hinges.turn(t, side);
    if (term.side !== 0 || change === 0) return;
    const total = this.system.placeOf(members.firstTotal + members.owner(id));
    this.system.addTo(total, change * term.hinges.weightAt(t), this.system.placeOf(id));
  }

  /** For a term whose hinges have changed between steps. A total that was held leaves with the variable that moves it most. */
  reopen(k: i32): void {
    const system = this.system;
    const term = this.members.terms[k];
    if (term.side === 0) {
      const p = system.placeOf(this.members.firstTotal + k);
      const row = system.row(p);
      let best = -1;
      for (let q = 0; q < system.size; q++)
        if (system.ids[q] < this.members.firstRow && (best < 0 || abs(row[q]) > abs(row[best]))) best = q;
      this.fix(system.ids[best], this.x[system.ids[best]]);
      system.pivot(best, p);
    }
    term.side = term.excessAt(this.x) > term.hinges.toleranceAt(this.x) ? 1 : -1;
  }

  /**
   * Corrects the free variables by what the held members miss. Returns whether all limits are met then, and leaves
   * the hinges their values.
   */
  settle(tolerance: f64): bool {
    this.measureMisses(tolerance);
    this.correct();
    // Between near twins, the rounding of the hinges asks for so long a step that its own misses the rows.
    for (let pass = 0; pass < ROW_PASSES && this.measureRows() > FEASIBILITY; pass++) this.correct();
    for (let j = 0; j < this.n; j++) {
      if (abs(this.x[j]) <= 0.1 * FEASIBILITY) this.x[j] = clamp(0, this.low[j], this.high[j]);
      if (this.x[j] - this.low[j] <= 0.1 * FEASIBILITY) this.x[j] = this.low[j];
      if (this.high[j] - this.x[j] <= 0.1 * FEASIBILITY) this.x[j] = this.high[j];
    }
    const violation = this.objective.problem.limits.violation(this.x);
    return this.measureMisses(tolerance) && violation <= larger(2.0 * SHORTFALL, tolerance);
  }

  private correct(): void {
    this.system.solve(this.changes, this.column);
    this.setStep(this.changes, 1);
    this.move(1);
  }

  /** Writes by how much each held row exceeds its limit, and 0 for all other members. Returns the most, scaled. */
  private measureRows(): f64 {
    const system = this.system;
    let most = 0.0;
    for (let p = 0; p < system.size; p++) {
      const id = system.ids[p];
      const r = id - this.members.firstRow;
      const isRow = r >= 0 && id < this.members.firstTotal;
      this.column[p] = isRow ? this.segments.total(r, this.x) - this.heldAt[r] : 0;
      if (isRow) most = larger(most, this.rowOf(id).scale * abs(this.column[p]));
    }
    return most;
  }

  /** Writes by how much each held member exceeds its limit. Returns whether those of the terms are within this share of theirs. */
  private measureMisses(share: f64): bool {
    const members = this.members;
    const system = this.system;
    let isClose = true;
    this.measureRows();
    for (let k = 0; k < members.count; k++) {
      const term = members.terms[k];
      const tolerance = (share / FEASIBILITY) * term.hinges.toleranceAt(this.x);
      term.hinges.evaluate(this.x);
      for (let p = 0; p < system.size; p++) {
        const id = system.ids[p];
        if (id < members.firstTotal || members.owner(id) !== k) continue;
        this.column[p] =
          id < members.firstHinge ? term.excessAt(this.x) : term.hinges.values[members.indexOf(id)];
        isClose = isClose && abs(this.column[p]) <= tolerance;
      }
    }
    return isClose;
  }

  private countBelow(id: i32): i32 {
    let count = 0;
    for (let p = 0; p < this.system.size; p++) count += i32(this.system.ids[p] < id);
    return count;
  }

  /** The matrix's entry for two members, j ≤ id. */
  entry(j: i32, id: i32): f64 {
    const members = this.members;
    if (j >= members.firstRow) return 0;
    if (id >= members.firstTotal) return members.coefficient(id, j);
    if (j >= this.n) return 0;
    if (id >= members.firstRow) return this.segments.slopes(id - members.firstRow)[j];
    return id < this.n ? this.objective.entry(j, id) : 0;
  }
}
