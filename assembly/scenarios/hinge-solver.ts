import { Doubles, NONE } from "../linalg/arrays";
import { absoluteDot, absoluteSum, copy, dot, larger, smaller, sum } from "../linalg/vector";
import { fallsBack, Path } from "../plan";
import { ScenarioLimit } from "../problem/scenario-limit";
import { Solution } from "../problem/solution";
import { Status } from "../problem/status";
import { GAIN } from "../solver/problem";
import { ACCEPTABLE, OPTIMALITY } from "../solver/tolerances";
import { countWork, STEP_WORK, WEIGHT_WORK } from "../solver/work";
import { Face } from "./face";
import { formFace, reinvert } from "./form-face";
import { LongStep } from "./long-step";
import { Members } from "./members";
import { Objective } from "./objective";
import { Prices } from "./prices";
import { Term } from "./term";

/** A face that has lost its digits is formed anew, this often at most. */
const MOST_REBUILDS: i32 = 30;
/** A full Newton step should reach the optimum of its face. After this many that do not, the inverse is worn. */
const STALLED_STEPS: i32 = 4;
/** A limit's first price, as a share of the rest of the objective, and the factor by which it rises. */
const FIRST_URGENCY: f64 = 0.25;
const GROWTH: f64 = 4;
/** At this urgency the objective no longer counts, so limits that are still missed cannot be met. */
const OVERWHELMING: f64 = 1e13;

/**
 * Minimises an `Objective` and its terms of hinges: the simplex method with long steps, and an active-set method
 * where the objective curves. Only hinges on the edge of a tail are in its basis, so the size of that follows the
 * number of assets held, whatever the number of scenarios.
 */
@final
export class HingeSolver {
  readonly face: Face;
  readonly prices: Prices;
  private readonly longStep: LongStep;
  private degenerateSteps: i32 = 0;
  private steps: i32 = 0;

  constructor(
    private readonly objective: Objective,
    private readonly members: Members,
  ) {
    const face = new Face(objective, members);
    this.face = face;
    this.prices = new Prices(face);
    this.longStep = new LongStep(face);
  }

  /** From weights that meet the bounds and rows. */
  start(weights: Doubles): void {
    copy(this.face.x, weights, this.members.n);
    this.members.start(this.face.x);
    formFace(this.face);
  }

  /** Moves within the bounds and rows, and forms the face anew. */
  renew(): Status {
    const status = this.objective.meetLimits(this.face.x);
    if (status !== Status.Solved) return status;
    for (let k = 0; k < this.members.count; k++) {
      const hinges = this.members.hinges(k);
      for (let t = 0; t < hinges.count; t++) if (hinges.sides[t] === 0) hinges.turn(t, -1);
      hinges.evaluate(this.face.x);
      hinges.remeasure(0);
    }
    formFace(this.face);
    return status;
  }

  /** Goes on from the last point and face, and writes the optimum, or else the weights that miss the limits least. */
  resume(solution: Solution): Status {
    const before = this.steps;
    const size = this.sizeObjective();
    let status = this.minimize(size);
    while (status === Status.Infeasible && this.raisePrices()) status = this.minimize(size);
    this.prices.clearRounding();
    this.keepPrices(size);
    if (status === Status.NoConvergence) return status;
    copy(solution.weights, this.face.x, this.members.n);
    solution.dualResidual = this.prices.residual;
    solution.iterations += f64(this.steps - before);
    return status;
  }

  /** Writes a gradient's entries by member of the face, and after them the move that it would cause there. */
  writeResponse(out: Doubles, gradient: Doubles): void {
    const system = this.face.system;
    const slopes = gradient === NONE ? this.face.segments.slopes(GAIN) : gradient;
    const moves = this.face.hasFreedom();
    for (let p = 0; p < system.size; p++)
      out[p] = moves && system.ids[p] < this.members.n ? slopes[system.ids[p]] : 0;
    for (let k = 0; k < this.members.count && gradient === NONE && moves; k++) {
      const term = this.members.terms[k];
      if (!term.limit || term.side <= 0 || this.fullPrice(term) === Infinity) continue;
      for (let p = 0; p < system.size; p++)
        out[p] -= (term.limit as ScenarioLimit).price * term.hinges.slope(system.ids[p]);
    }
    system.solve(out.from(system.size), out);
  }

  inner(a: Doubles, b: Doubles): f64 {
    const size = this.face.system.size;
    return -dot(a, b.from(size), size) / this.objective.bend;
  }

  /** The size of the slopes of all but the limits. */
  private sizeObjective(): f64 {
    const objective = this.objective;
    const members = this.members;
    const hasOwnTerm = members.count > 0 && !members.terms[members.count - 1].limit;
    this.prices.gainSize = 0;
    if (hasOwnTerm && members.count === 1) return 1;
    // Where no limit binds, impact cancels the means in the slopes.
    const gains = larger(
      absoluteDot(this.face.segments.slopes(GAIN), objective.sizes, members.n),
      objective.problem.power
        ? absoluteDot(objective.problem.gain.coefficients, objective.sizes, members.n)
        : 0,
    );
    const gainSize =
      gains > 0 ? (objective.riskTolerance * gains) / dot(objective.sizes, objective.sizes, members.n) : 0;
    if (!hasOwnTerm) this.prices.gainSize = gainSize;
    objective.measure(this.face.x);
    const size =
      (gainSize + objective.gradientSize) * objective.unit +
      (hasOwnTerm ? members.hinges(members.count - 1).unit : 0);
    return size > 0 ? size : objective.unit;
  }

  /** At the prices that the limits' urgencies give them. `Infeasible` says that a limit is missed at those. */
  private minimize(size: f64): Status {
    const face = this.face;
    const members = this.members;
    for (let k = 0; k < members.count; k++) {
      const term = members.terms[k];
      if (term.limit)
        term.price = smaller(
          (larger(term.urgency, FIRST_URGENCY) * size) / term.hinges.unit,
          this.fullPrice(term),
        );
    }
    // A small change of the objective may leave slopes within the tolerance, and yet its caller must see the move.
    if (this.objective.bend > 0 && face.hasFreedom() && !this.prices.balance(0)) this.takeNewtonStep();
    let rebuilds = 0;
    while (fallsBack(Path.RebuiltFace, !this.descend(rebuilds < 2 ? 5.0 * OPTIMALITY : ACCEPTABLE))) {
      if (++rebuilds > MOST_REBUILDS || !Number.isFinite(sum(face.x, members.firstRow)))
        return Status.NoConvergence;
      if (this.renew() !== Status.Solved) return Status.NoConvergence;
    }
    for (let k = 0; k < members.count; k++) if (this.isMissed(k)) return Status.Infeasible;
    return Status.Solved;
  }

  /** All that the objective pays for passing a limit. */
  private fullPrice(term: Term): f64 {
    const price = (term.limit as ScenarioLimit).price;
    return price < Infinity ? this.objective.riskTolerance * price : price;
  }

  private isMissed(k: i32): bool {
    const term = this.members.terms[k];
    const x = this.face.x;
    return (
      term.limit !== null &&
      term.side > 0 &&
      term.price < this.fullPrice(term) &&
      term.excessAt(x) > term.hinges.toleranceAt(x)
    );
  }

  /** Of the limits that are missed. Returns false where one is overwhelming already. */
  private raisePrices(): bool {
    for (let k = 0; k < this.members.count; k++) {
      const term = this.members.terms[k];
      if (!this.isMissed(k)) continue;
      if (term.urgency > OVERWHELMING && this.fullPrice(term) === Infinity) return false;
      term.urgency = GROWTH * larger(term.urgency, FIRST_URGENCY);
    }
    return true;
  }

  /** The next solve is likely to need about the same multipliers, so its prices start a little above them. */
  private keepPrices(size: f64): void {
    for (let k = 0; k < this.members.count; k++) {
      const term = this.members.terms[k];
      if (!term.limit) continue;
      if (term.side === 0) term.urgency = (2.0 * term.multiplier * term.hinges.unit) / size;
      if (!(term.urgency < OVERWHELMING)) term.urgency = 0;
    }
  }

  /** Returns true at the optimum, and false where the face must be formed anew. */
  private descend(tolerance: f64): bool {
    const face = this.face;
    let fullSteps = 0;
    for (
      let left = 1000 + 100 * this.members.firstHinge + 10 * this.members.countHinges();
      left > 0;
      left--
    ) {
      this.countStep();
      let isStationary = this.prices.balance(tolerance);
      const hasStalled = !isStationary && (!face.hasFreedom() || ++fullSteps === STALLED_STEPS);
      if (hasStalled && !reinvert(face)) return false;
      if (hasStalled) isStationary = this.prices.balance(tolerance);
      if (!isStationary && (!face.hasFreedom() || fullSteps > 2 * STALLED_STEPS)) return false;
      const entering = isStationary ? this.prices.choose(tolerance, this.steps, this.degenerateSteps) : -1;
      if (isStationary && entering < 0) {
        if (!face.settle(tolerance)) return false;
        if (this.confirmSides()) return true;
        continue;
      }
      if (!isStationary && !this.takeNewtonStep()) {
        // Only a worn inverse points uphill.
        if (fullSteps >= STALLED_STEPS) return false;
        fullSteps = STALLED_STEPS - 1;
        continue;
      }
      if (isStationary && !this.release(entering)) return false;
      if (isStationary || this.longStep.blocker >= 0 || this.longStep.hasPassed) fullSteps = 0;
    }
    return false;
  }

  /** Steps only update each hinge's distance from the edge. Returns whether all sides hold on fresh values, and else mends them. */
  private confirmSides(): bool {
    const x = this.face.x;
    let isConfirmed = true;
    for (let k = 0; k < this.members.count; k++) {
      const term = this.members.terms[k];
      const tolerance = term.hinges.toleranceAt(x);
      if (!term.hinges.remeasure(tolerance) && !(term.limit && term.side * term.excessAt(x) < -tolerance))
        continue;
      this.face.reopen(k);
      isConfirmed = false;
    }
    return isConfirmed;
  }

  /** A step passes over the inverse a few times, and over a line of losses for each free variable. */
  private countStep(): void {
    const members = this.members;
    const size = f64(this.face.system.size);
    const lines = f64(members.firstRow + members.countHinges()) * (0.5 * WEIGHT_WORK + 0.5 * size);
    countWork(STEP_WORK + lines + size * (200.0 + 3.0 * size));
  }

  private release(id: i32): bool {
    return id < this.members.firstRow ? this.releaseVariable(id) : this.releaseHeld(id);
  }

  /** Steps away from the bound or kink that held a variable, with all other members kept in balance. */
  private releaseVariable(j: i32): bool {
    const face = this.face;
    const problem = this.objective.problem;
    const slopes = this.prices.slopes;
    const isWeight = j < this.members.n;
    const x = face.x[j];
    const low = face.lowerBound(j);
    const high = isWeight ? problem.limits.high[j] : Infinity;
    const sign: f64 = x === low || (slopes.values[j] <= 0 && x < high) ? 1 : -1;
    // A weight that was not on a kink is free to come back past its start.
    const isSmooth = !isWeight || problem.isInterior(j, x);
    const p = face.free(j, sign > 0 && !isSmooth ? x : low, sign < 0 && !isSmooth ? x : high);
    const row = face.system.row(p);
    const curvature = larger(0, row[p]);
    row[p] = -1;
    face.setStep(row, -sign);
    row[p] = curvature;
    return this.advance(p, sign * slopes.values[j] + slopes.resistance(j), curvature);
  }

  /** The same, from the limit of a row, a total or a hinge. */
  private releaseHeld(id: i32): bool {
    const face = this.face;
    const members = this.members;
    const p = face.system.placeOf(id);
    const dual = this.prices.duals[p];
    const sign: f64 = dual < 0 ? -1 : 1;
    let cost = 0.0;
    if (id < members.firstTotal) face.heldAt[id - members.firstRow] = NaN;
    else if (id < members.firstHinge) {
      cost = members.termOf(id).price;
      members.termOf(id).side = sign;
    } else {
      cost = members.termOf(id).multiplier * members.termOf(id).hinges.weightAt(members.indexOf(id));
      face.turn(id, sign);
    }
    const row = face.system.row(p);
    row[p] = larger(0, row[p]);
    face.setStep(row, -sign);
    return this.advance(p, sign > 0 ? cost - dual : dual, row[p]);
  }

  /** Towards the optimum of the face. */
  private takeNewtonStep(): bool {
    const prices = this.prices;
    let slope = 0.0;
    for (let p = 0; p < this.face.system.size; p++) slope += prices.residuals[p] * prices.duals[p];
    this.face.setStep(prices.duals, 1);
    return slope < 0 && this.advance(-1, slope, -slope);
  }

  /** Moves along the face's step, with the curvature that its matrix gives it. Returns false if nothing ends it. */
  private advance(released: i32, slope: f64, curvature: f64): bool {
    const face = this.face;
    const size = absoluteSum(face.step.values, face.step.count);
    const length = this.longStep.search(slope, this.objective.bend * curvature, size);
    if (!(length < Infinity)) return false;
    face.move(length);
    face.exchange(released, this.longStep.blocker);
    this.steps++;
    this.degenerateSteps = length > 0 ? 0 : this.degenerateSteps + 1;
    return true;
  }
}
