import { Doubles, doubles, Ints, ints } from "../linalg/arrays";
import { selectRank } from "../linalg/select";
import { countNonzero, scale, smaller, sum } from "../linalg/vector";
import { columnMeans } from "../moments/rows";
import { Solution } from "../problem/solution";
import { Status } from "../problem/status";
import { HingeSolver } from "./hinge-solver";
import { Method } from "./method";
import { Objective } from "./objective";
import { edgeOfTail } from "./tail";

/** Up to this many scenarios, all of them are hinges. */
const FEW_SCENARIOS: i32 = 2000;
/** Each sample has this many times the scenarios of the one before. */
const GROWTH: i32 = 4;
/** The band's width, in standard errors of a loss under the last sample's optimum. */
const BAND: f64 = 4.5;

/**
 * A risk with one hinge a scenario: the mean of the worst `share` of the losses or, for a share of 0, the mean
 * absolute deviation. Of many scenarios only a band near the tail's edge are hinges, and the others are taken to
 * stay on their side. A smaller sample places the band, and any that cross after all join it, so the answer is
 * exact (Portnoy and Koenker, 1997).
 */
@final
export class TailMethod extends Method {
  private readonly solver: HingeSolver;
  private readonly mean: Doubles;
  /** For each scenario: 1 in the tail, -1 outside it, and 0 in the band. */
  private sides: Ints = changetype<Ints>(0);
  private capacity: i32 = 0;
  /** The sample is every `step`th scenario. */
  private step: i32 = 1;
  private hasSolved: bool = false;

  constructor(
    private readonly objective: Objective,
    private readonly share: f64,
  ) {
    super();
    this.solver = new HingeSolver(objective, share > 0, 0);
    this.mean = doubles(objective.scenarios.n);
  }

  begin(weights: Doubles): void {
    const scenarios = this.objective.scenarios;
    if (scenarios.count > this.capacity) {
      this.capacity = max(scenarios.count, 2 * this.capacity);
      this.sides = ints(this.capacity);
    }
    if (this.share === 0) columnMeans(this.mean, scenarios.rows.values, scenarios.count, scenarios.n);
    this.solver.hinges.rows = scenarios.rows;
    this.solver.hinges.centre = this.share > 0 ? scenarios.cash : this.mean;
    this.solver.calibrate(1);
    this.step = 1;
    // The last optimum places the band better than a sample would.
    while (!this.hasSolved && scenarios.count / this.step > FEW_SCENARIOS) this.step *= GROWTH;
    this.load(weights);
  }

  restate(): Status {
    return this.solver.reform();
  }

  minimize(solution: Solution): Status {
    let status = this.solver.resume(solution);
    for (; status === Status.Solved; status = this.solver.resume(solution)) {
      if (this.step > 1) {
        this.step /= GROWTH;
        this.load(solution.weights);
      } else if (!this.admitCrossings()) break;
    }
    this.hasSolved = true;
    return status;
  }

  certify(solution: Solution): void {
    const scenarios = this.objective.scenarios;
    const weights = scenarios.weights;
    const hinges = this.solver.hinges;
    this.solver.writeMultipliers(solution);
    for (let t = 0; t < scenarios.count; t++) weights[t] = this.sides[t] > 0 ? hinges.weight : 0;
    for (let t = 0; t < hinges.count; t++) weights[hinges.indices[t]] = this.solver.weightOf(t);
    if (this.share > 0) return;
    const mean = sum(weights, scenarios.count) / f64(scenarios.count);
    for (let t = 0; t < scenarios.count; t++) weights[t] -= mean;
  }

  writeResponse(out: Doubles, gradient: Doubles): void {
    this.solver.writeResponse(out, gradient);
  }

  inner(a: Doubles, b: Doubles): f64 {
    return this.solver.inner(a, b);
  }

  /** Writes the sample's losses in place of the excess returns, and returns their number. */
  private measureLosses(weights: Doubles): i32 {
    const scenarios = this.objective.scenarios;
    const count = scenarios.writeReturns(scenarios.excess, weights, this.solver.hinges.centre, this.step);
    scale(scenarios.excess, -1.0, scenarios.excess, count);
    return count;
  }

  /** Starts on the sample, with the band about these weights' edge. */
  private load(weights: Doubles): void {
    const scenarios = this.objective.scenarios;
    const hinges = this.solver.hinges;
    const losses = scenarios.excess;
    const count = this.measureLosses(weights);
    const edge = this.share > 0 ? edgeOfTail(losses, count, this.share, scenarios.spare) : 0;
    const size = count <= FEW_SCENARIOS ? count : this.bandSize(weights, count);
    let width = Infinity;
    if (size < count) {
      for (let t = 0; t < count; t++) scenarios.spare[t] = abs(losses[t] - edge);
      width = selectRank(scenarios.spare, count, size);
    }
    hinges.clear(min(count, 2 * size));
    hinges.weight = this.share > 0 ? 1.0 / (this.share * f64(count)) : 2.0 / f64(count);
    // A tail of under one row is the worst row. Any larger weight than 1 says so, and a vast one would cost digits.
    hinges.weight = smaller(hinges.weight, 2);
    for (let t = 0; t < count; t++) {
      const value = losses[t] - edge;
      this.sides[t] = i32(value > width) - i32(value < -width);
      if (this.sides[t] === 0) hinges.add(t * this.step, 0, value);
      else if (value > 0) hinges.countRow(t * this.step, 1);
    }
    this.solver.start(weights, edge);
  }

  private bandSize(weights: Doubles, count: i32): i32 {
    const share = this.share > 0 ? this.share : 0.5;
    const held = countNonzero(weights, this.objective.scenarios.n);
    return i32(BAND * sqrt(share * (1.0 - share) * f64(held) * f64(count) * f64(GROWTH))) + 8 * held + 100;
  }

  /** Makes a hinge of each scenario that has crossed the edge. Returns whether there was one. */
  private admitCrossings(): bool {
    const scenarios = this.objective.scenarios;
    const hinges = this.solver.hinges;
    const face = this.solver.face;
    const before = hinges.count;
    if (before === scenarios.count) return false;
    const edge = hinges.unit * face.x[scenarios.n];
    const tolerance = face.edgeTolerance;
    for (let t = 0, count = this.measureLosses(face.x); t < count; t++) {
      const value = scenarios.excess[t] - edge;
      if (f64(this.sides[t]) * value >= -tolerance) continue;
      if (this.sides[t] > 0) hinges.countRow(t, -1);
      hinges.add(t, 0, value);
      this.sides[t] = 0;
    }
    return hinges.count > before;
  }
}
