import { Doubles, doubles } from "../linalg/arrays";
import { Sparse } from "../linalg/sparse";
import { absoluteSum, clamp, fill, larger } from "../linalg/vector";
import { SHORTFALL } from "../problem/limits";
import { Row } from "../problem/row";
import { Segments } from "../solver/segments";
import { FEASIBILITY } from "../solver/tolerances";
import { Hinges } from "./hinges";
import { Objective } from "./objective";
import { Sweep } from "./sweep";

/** A rate under this share of its terms is the rounding of a zero, and must never become a pivot. */
export const CANCELLED: f64 = 1e-10;
/** A limit that is met may be passed by this much, so that of several the one with the largest pivot stops a step. */
const OVERSHOOT: f64 = 1e-15;
/** A start takes no smaller pivot than this share of a constraint's scale. */
const SOUND_PIVOT: f64 = 1e-5;

/**
 * A point, the variables that are free at it, and the rows and hinges that it holds on their limits. With A the
 * held ones' coefficients, and S counted where a quadratic risk is limited, `system` inverts [S Aᵀ; A 0].
 * Its members are numbered: the n weights, the slacks, the threshold, the rows, and then the hinges.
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
  readonly threshold: i32;
  readonly firstRow: i32;
  readonly firstHinge: i32;
  private readonly n: i32;
  private blockingLimit: f64 = 0;
  private readonly column: Doubles;
  private readonly changes: Doubles;

  constructor(
    private readonly objective: Objective,
    private readonly hinges: Hinges,
  ) {
    const n = objective.scenarios.n;
    const rows = objective.problem.limits.rows;
    const variables = hinges.n + 1;
    const most = 2 * variables + 2;
    const segments = new Segments(objective.problem, variables);
    this.n = n;
    this.threshold = hinges.n;
    this.firstRow = variables;
    this.firstHinge = variables + rows;
    this.x = doubles(variables);
    this.segments = segments;
    this.low = segments.low;
    this.high = segments.high;
    this.system = new Sweep(most);
    this.step = new Sparse(variables);
    this.heldAt = doubles(rows);
    this.column = doubles(most);
    this.changes = doubles(most);
  }

  /** How near the edge a loss must be to count as on it. */
  get edgeTolerance(): f64 {
    return (
      FEASIBILITY * this.hinges.unit * larger(1, absoluteSum(this.x, this.n) + abs(this.x[this.threshold]))
    );
  }

  /** The least that variable j may be. A slack has no upper bound, and the threshold none at all. */
  lowerBound(j: i32): f64 {
    return j < this.n ? this.objective.problem.limits.low[j] : j < this.threshold ? 0 : -Infinity;
  }

  rowOf(id: i32): Row {
    return this.objective.problem.limits.row(id - this.firstRow);
  }

  countFreeWeights(): i32 {
    let count = 0;
    for (let p = 0; p < this.system.size; p++) count += i32(this.system.ids[p] < this.n);
    return count;
  }

  /** Whether the free variables outnumber what is held, so that they can move without a release. */
  hasFreedom(): bool {
    let variables = 0;
    for (let p = 0; p < this.system.size; p++) variables += i32(this.system.ids[p] < this.firstRow);
    return 2 * variables > this.system.size;
  }

  /** Forms the face anew. Each row and hinge that `x` lies on is paired with a variable, as far as those go. */
  rebuild(hasThreshold: bool): void {
    const problem = this.objective.problem;
    const limits = problem.limits;
    const system = this.system;
    const n = this.n;
    const x = this.x;
    const tolerance = this.edgeTolerance;
    let tight = limits.rows;
    for (let t = 0; t < this.hinges.count; t++) tight += i32(this.hinges.isTight(t, tolerance));
    system.size = 0;
    this.segments.fixAll(x);
    for (let j = n; j < this.firstRow; j++) this.fix(j, x[j]);
    fill(this.heldAt, NaN, limits.rows);
    if (hasThreshold) this.free(this.threshold, -Infinity, Infinity);
    for (let j = n; j < this.threshold; j++) if (x[j] > 0) this.free(j, 0, Infinity);
    for (let i = 0; i < n && system.size <= 2 * tight; i++)
      if (x[i] !== 0 && problem.isInterior(i, x[i])) this.free(i, limits.low[i], limits.high[i]);
    // Repeated scenarios add nothing, and there may be any number of them.
    let attempts = 2 * system.size;
    for (let r = 0; r < limits.rows; r++) {
      const row = limits.row(r);
      const total = row.total(x, n);
      const limit = total - row.min < row.max - total ? row.min : row.max;
      if (row.scale * abs(total - limit) <= SHORTFALL && this.pair(this.firstRow + r, 1.0 / row.scale))
        this.heldAt[r] = limit;
    }
    for (let t = 0; t < this.hinges.count && attempts > 0; t++) {
      if (!this.hinges.isTight(t, tolerance)) continue;
      attempts--;
      if (this.pair(this.firstHinge + t, this.hinges.unit)) this.hinges.turn(t, 0);
    }
    for (let p = system.size - 1; p >= 0; p--) {
      if (!system.isWaiting[p]) continue;
      this.fix(system.ids[p], x[system.ids[p]]);
      system.drop(p);
    }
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

  /** Sets `step` to `factor` times the variables' entries among the members' `values`. */
  setStep(values: Doubles, factor: f64): void {
    this.step.count = 0;
    for (let p = 0; p < this.system.size; p++) {
      if (this.system.ids[p] < this.firstRow && values[p] !== 0)
        this.step.push(this.system.ids[p], factor * values[p]);
    }
  }

  /** The multiple of `step` that stays within the segments and rows. Sets `blocker`. `size` is Σ|step|. */
  ratioTest(size: f64): f64 {
    const step = this.step;
    let length = Infinity;
    let nearest = Infinity;
    this.blocker = -1;
    for (let k = 0; k < step.count + this.firstHinge - this.firstRow; k++) {
      const isRow = k >= step.count;
      const id = isRow ? this.firstRow + k - step.count : step.indices[k];
      if (isRow && !Number.isNaN(this.heldAt[id - this.firstRow])) continue;
      const scale = isRow ? this.rowOf(id).scale : 1;
      const rate = isRow ? scale * this.rateOf(id) : step.values[k];
      if (abs(rate) <= CANCELLED * size) continue;
      const limit = isRow
        ? rate > 0
          ? this.rowOf(id).max
          : this.rowOf(id).min
        : (rate > 0 ? this.high : this.low)[id];
      const room = larger(0, (scale * (limit - (isRow ? this.totalOf(id) : this.x[id]))) / rate);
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
    const isSame = released >= 0 && system.ids[released] === blocker;
    if (blocker >= this.firstHinge) this.hinges.turn(blocker - this.firstHinge, 0);
    else if (blocker >= this.firstRow) this.heldAt[blocker - this.firstRow] = this.blockingLimit;
    else if (blocker >= 0) this.fix(blocker, this.blockingLimit);
    if (isSame) {
      if (blocker < this.firstRow) system.drop(released);
      return;
    }
    const held =
      blocker < 0 ? released : blocker < this.firstRow ? system.placeOf(blocker) : this.append(blocker);
    if (held >= 0) system.pivot(released < 0 ? held : released, held);
  }

  /** Corrects the free variables by what the held rows and hinges miss. Returns whether all limits are met
   * then, and leaves the hinges their values. */
  settle(): bool {
    this.measureMisses();
    this.system.solve(this.changes, this.column);
    this.setStep(this.changes, 1);
    this.move(1);
    for (let j = 0; j < this.n; j++) {
      if (abs(this.x[j]) <= 0.1 * FEASIBILITY) this.x[j] = clamp(0, this.low[j], this.high[j]);
      if (this.x[j] - this.low[j] <= 0.1 * FEASIBILITY) this.x[j] = this.low[j];
      if (this.high[j] - this.x[j] <= 0.1 * FEASIBILITY) this.x[j] = this.high[j];
    }
    return (
      this.measureMisses() <= 10.0 * this.edgeTolerance &&
      this.objective.problem.limits.violation(this.x) <= 2.0 * SHORTFALL
    );
  }

  /** Writes by how much each held member exceeds its limit. Returns the most by which a hinge does. */
  private measureMisses(): f64 {
    let largest = 0.0;
    this.hinges.evaluate(this.x);
    for (let p = 0; p < this.system.size; p++) {
      const id = this.system.ids[p];
      if (id >= this.firstHinge) {
        this.column[p] = this.hinges.values[id - this.firstHinge];
        largest = larger(largest, abs(this.column[p]));
      } else this.column[p] = id >= this.firstRow ? this.totalOf(id) - this.heldAt[id - this.firstRow] : 0;
    }
    return largest;
  }

  private fix(j: i32, value: f64): void {
    this.x[j] = this.low[j] = this.high[j] = value;
    if (j < this.n) this.segments.fix(j, value);
  }

  private totalOf(id: i32): f64 {
    return this.segments.total(id - this.firstRow, this.x);
  }

  /** Takes in a row or hinge together with the waiting variable that moves it most, if any does. */
  private pair(id: i32, scale: f64): bool {
    const system = this.system;
    const last = this.append(id);
    let best = -1;
    let largest = SOUND_PIVOT * scale;
    for (let p = 0; p < last; p++) {
      if (!system.isWaiting[p] || abs(system.row(last)[p]) <= largest) continue;
      largest = abs(system.row(last)[p]);
      best = p;
    }
    if (best < 0) system.drop(last);
    else system.pivot(best, last);
    return best >= 0;
  }

  private append(id: i32): i32 {
    const system = this.system;
    system.ids[system.size] = id;
    for (let p = 0; p <= system.size; p++)
      this.column[p] = this.entry(min(id, system.ids[p]), max(id, system.ids[p]));
    return system.append(id, this.column);
  }

  /** The matrix's entry for two members, j ≤ id. */
  private entry(j: i32, id: i32): f64 {
    if (j >= this.firstRow) return 0;
    if (id >= this.firstHinge) return this.hinges.coefficient(id - this.firstHinge, j);
    if (j >= this.n) return 0;
    if (id >= this.firstRow) return this.segments.slopes(id - this.firstRow)[j];
    return id < this.n && this.objective.isCurved ? this.objective.entry(j, id) : 0;
  }

  private rateOf(id: i32): f64 {
    let rate = 0.0;
    for (let k = 0; k < this.step.count; k++)
      rate += this.step.values[k] * this.entry(this.step.indices[k], id);
    return rate;
  }
}
