import { Doubles, doubles, Ints, ints } from "../linalg/arrays";
import { selectRank } from "../linalg/select";
import { addScaled, countNonzero, fill, scale } from "../linalg/vector";
import { bandsScenarios, sizeOfBand } from "../plan";
import { Hinges } from "./hinges";
import { Objective } from "./objective";
import { edgeOfTail } from "./tail";
import { Fit, Term } from "./term";

/** Each sample has this many times the scenarios of the one before. */
const GROWTH: i32 = 4;

/**
 * A risk with one hinge a scenario: the mean of the worst `share` of the losses or, for a share of 0, the mean
 * absolute deviation. Of many scenarios only a band near the tail's edge are hinges, and the others are taken to
 * stay on their side. A smaller sample places the band, and any that cross after all join it, so the answer is
 * exact (Portnoy and Koenker, 1997).
 */
@final
export class TailTerm extends Term {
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
    super(new Hinges(objective.scenarios.n, 0, share > 0));
    this.mean = doubles(objective.scenarios.n);
  }

  get isSample(): bool {
    return this.step > 1;
  }

  begin(_weights: Doubles): void {
    const scenarios = this.objective.scenarios;
    if (scenarios.count > this.capacity) {
      this.capacity = max(scenarios.count, 2 * this.capacity);
      this.sides = ints(this.capacity);
    }
    if (this.share === 0) {
      fill(scenarios.weights, 1.0 / f64(scenarios.count), scenarios.count);
      scenarios.expect(scenarios.weights);
      scenarios.combine(this.mean);
      addScaled(this.mean, this.mean, 1.0, scenarios.cash, scenarios.n);
    }
    this.hinges.chances = scenarios.chances;
    this.hinges.rows = scenarios.rows;
    this.hinges.centre = this.share > 0 ? scenarios.cash : this.mean;
    this.hinges.unit = this.objective.unit;
    this.shift = this.share > 0 ? scenarios.riskFree : 0;
    this.step = 1;
    // The last optimum places the band better than a sample would.
    while (
      !this.hasSolved &&
      bandsScenarios(scenarios.count / this.step) &&
      scenarios.sumChances(GROWTH * this.step) > 1
    )
      this.step *= GROWTH;
  }

  refine(x: Doubles, _freeWeights: i32): Fit {
    if (this.isSample) {
      this.step /= GROWTH;
      return Fit.Outgrown;
    }
    this.hasSolved = true;
    return this.admitCrossings(x) ? Fit.Extended : Fit.Exact;
  }

  certify(): void {
    const scenarios = this.objective.scenarios;
    const weights = scenarios.weights;
    const hinges = this.hinges;
    for (let t = 0; t < scenarios.count; t++) weights[t] = this.sides[t] > 0 ? hinges.weightOfRow(t) : 0;
    for (let t = 0; t < hinges.count; t++) weights[hinges.indices[t]] = hinges.weightOf(t, this.multiplier);
    if (this.share === 0) scenarios.centreWeights();
  }

  /** The band lies about the edge of these weights' tail, in the sample. */
  protected load(x: Doubles): void {
    const scenarios = this.objective.scenarios;
    const hinges = this.hinges;
    const losses = scenarios.excess;
    const share = this.share > 0 ? this.share : 0.5;
    const count = this.measureLosses(x);
    const edge = this.share > 0 ? edgeOfTail(scenarios, losses, share, this.step) : 0;
    const size = bandsScenarios(count)
      ? sizeOfBand(count, share, countNonzero(x, scenarios.n), GROWTH)
      : count;
    let width = Infinity;
    if (size < count) {
      for (let t = 0; t < count; t++) scenarios.spare[t] = abs(losses[t] - edge);
      width = selectRank(scenarios.spare, count, size);
    }
    hinges.clear(min(count, 2 * size), 0);
    hinges.weight = 1.0 / (share * scenarios.sumChances(this.step));
    for (let t = 0; t < count; t++) {
      const value = losses[t] - edge;
      this.sides[t] = i32(value > width) - i32(value < -width);
      if (scenarios.chance(t * this.step) === 0) this.sides[t] = -1;
      else if (this.sides[t] === 0) hinges.add(t * this.step, 0, value);
      else if (value > 0) hinges.countRow(t * this.step, 1);
    }
    x[hinges.threshold] = edge / hinges.unit;
  }

  /** Writes the sample's losses in place of the excess returns, and returns their number. */
  private measureLosses(weights: Doubles): i32 {
    const scenarios = this.objective.scenarios;
    const count = scenarios.writeReturns(scenarios.excess, weights, this.hinges.centre, this.step);
    scale(scenarios.excess, -1.0, scenarios.excess, count);
    return count;
  }

  /** Makes a hinge of each scenario that has crossed the edge. Returns whether there was one. */
  private admitCrossings(x: Doubles): bool {
    const scenarios = this.objective.scenarios;
    const hinges = this.hinges;
    const before = hinges.count;
    if (before === scenarios.count) return false;
    const edge = hinges.unit * x[hinges.threshold];
    const tolerance = hinges.toleranceAt(x);
    for (let t = 0, count = this.measureLosses(x); t < count; t++) {
      const value = scenarios.excess[t] - edge;
      if (f64(this.sides[t]) * value >= -tolerance || scenarios.chance(t) === 0) continue;
      if (this.sides[t] > 0) hinges.countRow(t, -1);
      hinges.add(t, 0, value);
      this.sides[t] = 0;
    }
    return hinges.count > before;
  }
}
