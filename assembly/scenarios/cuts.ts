import { Doubles, doubles, zeros } from "../linalg/arrays";
import { addScaled, copy, dot, fill, smaller, sum } from "../linalg/vector";
import { weighDrawdowns, weighReturns } from "./drawdowns";
import { HingeSolver } from "./hinge-solver";
import { Objective } from "./objective";

const FIRST_CAPACITY: i32 = 256;

/**
 * Linear floors under CDaR, as hinges. With no `spans`, each cut is a floor under the whole risk, and the threshold α
 * is the largest of them. Otherwise the scenarios are divided into spans, and CDaR is α + weight·Σ slack, where a
 * span's slack is the total by which its drawdowns exceed α. A cut then says of some drawdowns in one span that
 * their mean is at most α + slack / their number.
 */
@final
export class Cuts {
  readonly solver: HingeSolver;
  /** Those on more spans, once they were needed. */
  finer: Cuts | null = null;
  private readonly n: i32;
  /** The slopes in a cut's row. After them it keeps what it was taken for: the weights, α and the span. */
  private readonly width: i32;
  private slackWeight: f64 = 0;
  private capacity: i32 = 0;

  constructor(
    private readonly objective: Objective,
    private readonly share: f64,
    readonly spans: i32,
  ) {
    const n = objective.scenarios.n;
    this.n = n;
    this.width = n + spans;
    this.solver = new HingeSolver(objective, true, spans);
    this.solver.hinges.centre = zeros(this.width);
    this.solver.hinges.rows.stride = this.width + n + 2;
    // The cuts' multipliers add up to 1, so at any larger weight none is left violated.
    this.solver.hinges.weight = 2;
  }

  get count(): i32 {
    return this.solver.hinges.count;
  }

  /** The solver's α. */
  get threshold(): f64 {
    return this.solver.hinges.unit * this.solver.face.x[this.width];
  }

  /** The risk that the cuts give to the solver's weights. */
  get floor(): f64 {
    const slacks = sum(this.solver.face.x.from(this.n), this.spans);
    return this.threshold + this.slackWeight * this.solver.hinges.unit * slacks;
  }

  /** Starts at these weights, with one cut. That of spans holds no drawdown, and so says that α is at least 0. */
  begin(weights: Doubles): void {
    const scenarios = this.objective.scenarios;
    const hinges = this.solver.hinges;
    const x = this.solver.face.x;
    this.solver.calibrate(0.25 * sqrt(f64(scenarios.count)) + 1.0);
    hinges.clear(FIRST_CAPACITY);
    // A tail of under one row is the worst row.
    this.slackWeight = smaller(1.0 / (this.share * f64(scenarios.count)), 1);
    for (let j = this.n; j < this.width; j++) hinges.charge(j, this.slackWeight * hinges.unit);
    const risk = this.spans > 0 ? 0 : weighDrawdowns(scenarios.hold(weights), this.share);
    copy(x, weights, this.n);
    fill(x.from(this.n), 0, this.spans);
    x[this.width] = risk / hinges.unit;
    this.add(x, Infinity, 0, -Infinity);
    this.solver.start(x, risk);
  }

  /** Adds those cuts at a point that the solver's own violates, and returns whether any does. `weighDrawdowns` comes first. */
  separate(point: Doubles, threshold: f64): bool {
    const before = this.count;
    const least = 10.0 * this.solver.face.edgeTolerance;
    if (this.spans === 0) this.add(point, threshold, 0, least);
    for (let span = 0; span < this.spans; span++)
      if (this.countAbove(threshold, span) > 0) this.add(point, threshold, span, least);
    return this.count > before;
  }

  /** Adds a cut's scenario weights, times its multiplier. They would take a row each to keep, so they are found again. */
  addWeights(out: Doubles, cut: i32): void {
    const scenarios = this.objective.scenarios;
    const multiplier = this.solver.weightOf(cut);
    if (multiplier === 0) return;
    const point = this.solver.hinges.rows.row(cut).from(this.width);
    const span = i32(point[this.n + 1]);
    weighDrawdowns(scenarios.hold(point), this.share);
    const first = this.weighSpan(point[this.n], span);
    const part = out.from(first);
    addScaled(part, part, multiplier, scenarios.weights.from(first), this.startOf(span + 1) - first);
  }

  /** Adds a span's cut, if the solver's point violates it by more than `least`. */
  private add(point: Doubles, threshold: f64, span: i32, least: f64): void {
    const scenarios = this.objective.scenarios;
    const hinges = this.solver.hinges;
    const n = this.n;
    const row = this.nextRow();
    const total = scenarios.combine(row, this.weighSpan(threshold, span), this.startOf(span + 1));
    addScaled(row, row, -total, scenarios.cash, n);
    fill(row.from(n), 0, this.spans);
    if (this.spans > 0 && total > 0) row[n + span] = hinges.unit / this.countAbove(threshold, span);
    const offset = total * scenarios.riskFree;
    const excess = -dot(row, this.solver.face.x, this.width) - offset - this.threshold;
    if (!(excess > least)) return;
    copy(row.from(this.width), point, n);
    row[this.width + n] = threshold;
    row[this.width + n + 1] = span;
    hinges.add(hinges.count, offset, excess);
  }

  /** Weighs the scenarios for the mean of a span's drawdowns above a threshold. Returns the first that counts. */
  private weighSpan(threshold: f64, span: i32): i32 {
    if (this.spans === 0) return 0;
    const scenarios = this.objective.scenarios;
    const first = this.startOf(span);
    const end = this.startOf(span + 1);
    const weight = 1.0 / this.countAbove(threshold, span);
    for (let t = first; t < end; t++) scenarios.weights[t] = scenarios.excess[t] > threshold ? weight : 0;
    return weighReturns(scenarios, first, end);
  }

  private countAbove(threshold: f64, span: i32): f64 {
    const drawdowns = this.objective.scenarios.excess;
    let count = 0;
    for (let t = this.startOf(span), end = this.startOf(span + 1); t < end; t++)
      count += i32(drawdowns[t] > threshold);
    return count;
  }

  private startOf(span: i32): i32 {
    return i32((i64(span) * this.objective.scenarios.count) / max(this.spans, 1));
  }

  private nextRow(): Doubles {
    const rows = this.solver.hinges.rows;
    const count = this.count;
    if (count === this.capacity) {
      const kept = rows.values;
      this.capacity = max(FIRST_CAPACITY, 2 * count);
      rows.values = doubles(this.capacity * rows.stride);
      copy(rows.values, kept, count * rows.stride);
    }
    return rows.row(count);
  }
}
