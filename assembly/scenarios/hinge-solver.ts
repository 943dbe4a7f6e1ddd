import { Doubles, doubles, NONE } from "../linalg/arrays";
import { scramble } from "../linalg/select";
import { Sparse } from "../linalg/sparse";
import { absoluteSum, addScaled, clamp, copy, dot, fill, larger, scale, sum } from "../linalg/vector";
import { Solution } from "../problem/solution";
import { Status } from "../problem/status";
import { GAIN, Problem } from "../solver/problem";
import { Lagrangian, Slopes } from "../solver/slopes";
import { ACCEPTABLE, OPTIMALITY } from "../solver/tolerances";
import { ASSET_WORK, countWork, STEP_WORK } from "../solver/work";
import { CANCELLED, Face } from "./face";
import { Hinges } from "./hinges";
import { Objective } from "./objective";

/** A face that has lost its digits is formed anew, this often at most. */
const MOST_REBUILDS: i32 = 30;
/** A full Newton step should reach the optimum of its face. After this many that do not, the inverse is worn. */
const STALLED_STEPS: i32 = 4;
/** After this many steps of no length in a row, pricing is scrambled, which no cycle survives. */
const DEGENERATE_STEPS: i32 = 30;
/** Pricing knows the length of a row's or a hinge's edge. A variable's is about this times the root of the face's size. */
const TYPICAL_EDGE: f64 = 0.5;

/**
 * Minimises an `Objective` whose risk is a sum of hinges: the simplex method with long steps, and an active-set
 * method once a limit on a quadratic risk adds curvature. Only hinges on the edge of the tail are in its basis, so the
 * size of that follows the number of assets held, whatever the number of scenarios.
 */
@final
export class HingeSolver {
  readonly hinges: Hinges;
  readonly face: Face;
  private readonly n: i32;
  /** The objective's, with the size of each asset's losses for its risk. */
  private readonly problem: Problem;
  private readonly lagrangian: Lagrangian;
  private readonly slopes: Slopes;
  /** For each member of the face: a free variable's Newton step, or the multiplier of what is held. */
  private readonly duals: Doubles;
  private readonly residuals: Doubles;
  private readonly changes: Doubles;
  private readonly gradient: Doubles;
  private readonly edge: Sparse;
  private dualResidual: f64 = 0;
  private degenerateSteps: i32 = 0;
  private steps: i32 = 0;

  /** Without a threshold, α stays 0. Slacks are variables of at least 0 that only the hinges know. */
  constructor(
    private readonly objective: Objective,
    private readonly hasThreshold: bool,
    slacks: i32,
  ) {
    const limits = objective.problem.limits;
    const n = limits.n;
    const hinges = new Hinges(n + slacks);
    const most = 2 * hinges.n + 4;
    const problem = new Problem(limits, objective.problem.gain, doubles(n));
    this.n = n;
    this.hinges = hinges;
    this.face = new Face(objective, hinges);
    this.problem = problem;
    this.lagrangian = new Lagrangian(limits.rows);
    this.slopes = new Slopes(problem, hinges.n + 1, limits.rows);
    this.duals = doubles(most);
    this.residuals = doubles(most);
    this.changes = doubles(most);
    this.gradient = doubles(hinges.n);
    this.edge = new Sparse(hinges.n + 2);
  }

  /** Takes new data, whose losses are about `spread` times the size of one row's returns. */
  calibrate(spread: f64): void {
    const model = this.objective.model;
    const sizes = this.problem.risk;
    const n = this.n;
    for (let i = 0; i < n; i++)
      sizes[i] = spread * (model.risk[i] + abs(model.mean[i]) + abs(this.objective.scenarios.riskFree));
    const total = sum(sizes, n);
    this.hinges.unit = total > 0 ? total / f64(n) : 1;
    this.problem.limits = this.objective.problem.limits;
  }

  /** Starts at the point for which the hinges were added. Its slacks follow its weights. */
  start(weights: Doubles, threshold: f64): void {
    copy(this.face.x, weights, this.hinges.n);
    this.face.x[this.face.threshold] = threshold / this.hinges.unit;
    this.face.rebuild(this.hasThreshold);
  }

  /** Goes on from the last point and face, and writes the optimum. Hinges may have been added since. */
  resume(solution: Solution): Status {
    const face = this.face;
    const before = this.steps;
    let rebuilds = 0;
    while (!this.descend(rebuilds < 2 ? 5.0 * OPTIMALITY : ACCEPTABLE)) {
      if (++rebuilds > MOST_REBUILDS || !Number.isFinite(sum(face.x, face.firstRow)))
        return Status.NoConvergence;
      if (this.reform() !== Status.Solved) return Status.NoConvergence;
    }
    copy(solution.weights, face.x, this.n);
    solution.dualResidual = this.dualResidual;
    solution.iterations += f64(this.steps - before);
    return Status.Solved;
  }

  /** Moves within the limits, and forms the face anew. */
  reform(): Status {
    const hinges = this.hinges;
    const status = this.objective.meetLimits(this.face.x);
    if (status !== Status.Solved) return status;
    for (let t = 0; t < hinges.count; t++) if (hinges.sides[t] === 0) hinges.turn(t, -1);
    hinges.evaluate(this.face.x);
    hinges.remeasure(0);
    this.face.rebuild(this.hasThreshold);
    return status;
  }

  /** The weight that the last optimum gives to hinge t. */
  weightOf(t: i32): f64 {
    const hinges = this.hinges;
    if (hinges.sides[t] !== 0) return hinges.sides[t] > 0 ? hinges.weight : 0;
    return clamp(this.duals[this.face.system.placeOf(this.face.firstHinge + t)], 0, hinges.weight);
  }

  /** Within the tolerance, a multiplier may have the sign of a limit that its row is not on. It is then 0. */
  writeMultipliers(solution: Solution): void {
    const multipliers = this.lagrangian.multipliers;
    for (let r = 0; r < this.problem.limits.rows; r++) {
      const row = this.problem.limits.row(r);
      if (this.face.heldAt[r] !== (multipliers[r] > 0 ? row.min : row.max)) multipliers[r] = 0;
    }
    this.slopes.writeMultipliers(solution, this.lagrangian);
  }

  /** Writes a gradient's entries by member of the face, and after them the move that it would cause there. */
  writeResponse(out: Doubles, gradient: Doubles): void {
    const system = this.face.system;
    const slopes = gradient === NONE ? this.face.segments.slopes(GAIN) : gradient;
    const moves = this.face.hasFreedom();
    for (let p = 0; p < system.size; p++)
      out[p] = moves && system.ids[p] < this.n ? slopes[system.ids[p]] : 0;
    system.solve(out.from(system.size), out);
  }

  inner(a: Doubles, b: Doubles): f64 {
    const size = this.face.system.size;
    return -dot(a, b.from(size), size) / this.objective.curvature;
  }

  /** Returns true at the optimum, and false where the face must be formed anew. */
  private descend(tolerance: f64): bool {
    const face = this.face;
    let fullSteps = 0;
    for (let left = 1000 + 100 * face.firstHinge + this.hinges.count; left > 0; left--) {
      const isStationary = this.balance(tolerance);
      if (!isStationary && (!face.hasFreedom() || ++fullSteps > STALLED_STEPS)) return false;
      const entering = isStationary ? this.price(tolerance) : -1;
      if (isStationary && entering < 0) {
        if (!face.settle()) return false;
        if (!this.hinges.remeasure(face.edgeTolerance)) return true;
        continue;
      }
      const mass = this.hinges.mass;
      if (!(isStationary ? this.release(entering) : this.takeNewtonStep())) return false;
      if (isStationary || this.hinges.blocker >= 0 || face.blocker >= 0 || this.hinges.mass !== mass)
        fullSteps = 0;
    }
    return false;
  }

  /** Finds the multipliers, and with them the slopes. Returns whether that leaves no free variable a slope. */
  private balance(tolerance: f64): bool {
    const system = this.face.system;
    this.countStep();
    if (this.objective.curvature > 0) this.objective.measure(this.face.x);
    for (let p = 0; p < system.size; p++) {
      this.duals[p] = 0;
      this.residuals[p] = system.ids[p] < this.face.firstRow ? this.slopeOf(system.ids[p]) : 0;
    }
    // The second pass is iterative refinement, which makes up for the wear of many pivots.
    for (let pass = 0; pass < 2; pass++) {
      system.solve(this.changes, this.residuals);
      for (let p = 0; p < system.size; p++)
        this.duals[p] = this.changes[p] + (system.ids[p] >= this.face.firstRow ? this.duals[p] : 0);
      this.measure();
      if (this.dualResidual <= tolerance) return true;
    }
    return false;
  }

  /** A step passes over the inverse a few times, and over a line of losses for each free variable. */
  private countStep(): void {
    const size = f64(this.face.system.size);
    const lines = f64(this.hinges.n + this.hinges.count) * (0.5 * ASSET_WORK + 0.5 * size);
    countWork(STEP_WORK + lines + size * (200.0 + 3.0 * size));
  }

  /** The objective's own slope along a free variable. */
  private slopeOf(j: i32): f64 {
    const objective = this.objective;
    const hinges = this.hinges;
    if (j === this.face.threshold) return hinges.unit * (1.0 - hinges.mass);
    if (j >= this.n) return -hinges.tail[j];
    const quadratic = objective.curvature > 0 ? objective.gradient[j] : 0;
    const gain = this.face.segments.slopes(GAIN)[j];
    return hinges.mass * hinges.centre[j] - hinges.tail[j] + quadratic - objective.riskTolerance * gain;
  }

  /** The Lagrangian's slopes at `duals`. Those of the free variables go into `residuals` and `dualResidual`. */
  private measure(): void {
    const objective = this.objective;
    const hinges = this.hinges;
    const face = this.face;
    const ids = face.system.ids;
    const lagrangian = this.lagrangian;
    const slopes = this.slopes;
    const gradient = this.gradient;
    const n = this.n;
    let mass = hinges.mass;
    this.edge.count = 0;
    fill(lagrangian.multipliers, 0, this.problem.limits.rows);
    for (let p = 0; p < face.system.size; p++) {
      if (ids[p] < face.firstRow || this.duals[p] === 0) continue;
      if (ids[p] < face.firstHinge) lagrangian.multipliers[ids[p] - face.firstRow] = -this.duals[p];
      else {
        this.edge.push(hinges.indices[ids[p] - face.firstHinge], -this.duals[p]);
        mass += this.duals[p];
      }
    }
    scale(gradient, mass, hinges.centre, hinges.n);
    addScaled(gradient, gradient, -1.0, hinges.tail, hinges.n);
    hinges.rows.addRows(gradient, this.edge, hinges.n);
    lagrangian.hasRisk = true;
    lagrangian.grossRisk = 1;
    lagrangian.riskTolerance = objective.riskTolerance;
    if (objective.curvature > 0) {
      addScaled(gradient, gradient, 1.0, objective.gradient, n);
      lagrangian.grossRisk += objective.gradientSize;
    }
    for (let r = 0; r < this.problem.limits.rows; r++) {
      const floor = Number.isNaN(face.heldAt[r]) ? 0 : hinges.unit * this.problem.limits.row(r).scale;
      lagrangian.multiplierSizes[r] = abs(lagrangian.multipliers[r]) + floor;
    }
    slopes.measure(lagrangian, gradient, face.segments);
    copy(slopes.values.from(n), gradient.from(n), hinges.n - n);
    slopes.values[face.threshold] = this.hasThreshold ? hinges.unit * (1.0 - mass) : 0;
    for (let j = n; j < face.firstRow; j++) slopes.sizes[j] = hinges.unit * lagrangian.grossRisk;
    this.dualResidual = 0;
    for (let p = 0; p < face.system.size; p++) {
      const slope = ids[p] < face.firstRow ? slopes.values[ids[p]] : 0;
      this.residuals[p] = slope;
      if (slope !== 0) this.dualResidual = max(this.dualResidual, abs(slope) / slopes.sizes[ids[p]]);
    }
  }

  /** The member whose release lowers the objective most steeply, or -1 if none does by more than the tolerance. */
  private price(tolerance: f64): i32 {
    const face = this.face;
    const system = face.system;
    const limits = this.problem.limits;
    const n = this.n;
    const firstRow = face.firstRow;
    const typicalEdge = TYPICAL_EDGE * sqrt(f64(system.size + 8));
    let entering = -1;
    let steepest = 0.0;
    for (let k = 0; k < firstRow + system.size; k++) {
      const p = k - firstRow;
      const id = p < 0 ? k : system.ids[p];
      if (p < 0 ? face.low[k] < face.high[k] : id < firstRow) continue;
      let rate = 0.0;
      let size = this.lagrangian.grossRisk;
      if (id >= face.firstHinge) rate = larger(-this.duals[p], this.duals[p] - this.hinges.weight);
      else if (id >= firstRow) {
        const row = face.rowOf(id);
        if (row.min < row.max)
          rate = face.heldAt[id - face.firstRow] === row.min ? this.duals[p] : -this.duals[p];
        size *= this.lagrangian.multiplierSizes[id - face.firstRow];
      } else {
        if (id < n) rate = this.slopes.descentRate(id, face.x[id], limits.low[id], limits.high[id]);
        else rate = face.x[id] > face.lowerBound(id) ? abs(this.slopes.values[id]) : -this.slopes.values[id];
        size = this.slopes.sizes[id];
      }
      if (!(rate > 0)) continue;
      this.dualResidual = larger(this.dualResidual, rate / size);
      if (rate <= tolerance * size) continue;
      let steepness = rate / (id >= firstRow ? this.edgeLength(p) : typicalEdge);
      if (this.degenerateSteps > DEGENERATE_STEPS) steepness = 1.0 + scramble(this.steps * 7919 + id);
      if (!(steepness > steepest)) continue;
      steepest = steepness;
      entering = id;
    }
    return entering;
  }

  /** About how far the weights move as the member at p leaves its limit by 1. Without S, exactly. */
  private edgeLength(p: i32): f64 {
    const row = this.face.system.row(p);
    return sqrt(dot(row, row, this.face.system.size));
  }

  /** Steps away from the bound, kink or limit that held a member, with all the others kept in balance. */
  private release(id: i32): bool {
    const face = this.face;
    const limits = this.problem.limits;
    const n = this.n;
    let p = 0;
    let slope = 0.0;
    let sign = 1.0;
    if (id < face.firstRow) {
      const x = face.x[id];
      const low = face.lowerBound(id);
      const high = id < n ? limits.high[id] : Infinity;
      if (!(x === low || (this.slopes.values[id] <= 0 && x < high))) sign = -1;
      slope = sign * this.slopes.values[id] + (id < n ? this.slopes.resistance(id) : 0);
      // A weight that was not on a kink is free to come back past its start.
      const isSmooth = id >= n || this.problem.isInterior(id, x);
      p = face.free(id, sign > 0 && !isSmooth ? x : low, sign < 0 && !isSmooth ? x : high);
    } else {
      p = face.system.placeOf(id);
      if (this.duals[p] < 0) sign = -1;
      slope = -abs(this.duals[p]);
      if (id < face.firstHinge) face.heldAt[id - face.firstRow] = NaN;
      else {
        this.hinges.turn(id - face.firstHinge, sign);
        if (sign > 0) slope += this.hinges.weight;
      }
    }
    const row = face.system.row(p);
    const curvature = larger(0, row[p]);
    if (id < face.firstRow) row[p] = -1;
    face.setStep(row, -sign);
    row[p] = curvature;
    return this.advance(p, slope, curvature);
  }

  /** Towards the optimum of the face. */
  private takeNewtonStep(): bool {
    let slope = 0.0;
    for (let p = 0; p < this.face.system.size; p++) slope += this.residuals[p] * this.duals[p];
    this.face.setStep(this.duals, 1);
    return slope < 0 && this.advance(-1, slope, -slope);
  }

  /** Moves along the face's step, with the curvature that S gives it. Returns false if nothing ends it. */
  private advance(released: i32, slope: f64, curvature: f64): bool {
    const face = this.face;
    const hinges = this.hinges;
    const size = absoluteSum(face.step.values, face.step.count);
    const most = face.ratioTest(size);
    const bend = this.objective.curvature * curvature;
    const length = hinges.search(face.step, slope, bend, most, CANCELLED * hinges.unit * size);
    if (!(length < Infinity)) return false;
    if (length < most) face.blocker = -1;
    face.move(length);
    face.exchange(released, hinges.blocker >= 0 ? face.firstHinge + hinges.blocker : face.blocker);
    this.steps++;
    this.degenerateSteps = length > 0 ? 0 : this.degenerateSteps + 1;
    return true;
  }
}
