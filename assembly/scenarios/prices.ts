import { Doubles, doubles, NONE } from "../linalg/arrays";
import { scramble } from "../linalg/select";
import { copy, dot, fill, larger } from "../linalg/vector";
import { scramblesPricing } from "../plan";
import { Solution } from "../problem/solution";
import { Lagrangian } from "../solver/lagrangian";
import { GAIN, Problem } from "../solver/problem";
import { Slopes } from "../solver/slopes";
import { ACCEPTABLE } from "../solver/tolerances";
import { Face } from "./face";
import { Members } from "./members";
import { Objective } from "./objective";
import { TiltCurvature } from "./tilt-curvature";

/** Pricing knows the length of a held member's edge. A variable's is about this times the root of the face's size. */
const TYPICAL_EDGE: f64 = 0.5;
/** A loss under this share of its terms may be none. */
const TIE: f64 = 1e-10;
const PASSED_ON: f64 = 1e-3;
const MOST_PASSES: i32 = 12;

/** The multipliers of a face, the slopes that they leave, and the member whose release would gain most. */
@final
export class Prices {
  /** For each member of the face: a free variable's Newton step, or the multiplier of what is held. */
  readonly duals: Doubles;
  /** For each member of the face: a free variable's slope, or 0. */
  readonly residuals: Doubles;
  readonly slopes: Slopes;
  /** The largest violation of the optimality conditions, as a share of its terms. */
  residual: f64 = 0;
  /** Where the objective has no hinges of its own, the size of the gain's slopes, for each unit of a typical loss. */
  gainSize: f64 = 0;
  private readonly objective: Objective;
  private readonly members: Members;
  /** The objective's, with the size of each asset's losses for its risk. */
  private readonly problem: Problem;
  private readonly lagrangian: Lagrangian;
  private readonly changes: Doubles;
  private readonly gradient: Doubles;

  constructor(private readonly face: Face) {
    const objective = face.objective;
    const members = face.members;
    const limits = objective.problem.limits;
    const problem = new Problem(limits, objective.problem.gain, objective.sizes);
    this.objective = objective;
    this.members = members;
    this.problem = problem;
    this.lagrangian = new Lagrangian(limits.rows);
    this.slopes = new Slopes(problem, members.mostVariables, limits.rows);
    this.duals = doubles(members.mostInFace);
    this.residuals = doubles(members.mostInFace);
    this.changes = doubles(members.mostInFace);
    this.gradient = doubles(members.mostVariables);
  }

  /** The size of the terms of all slopes, for each unit of a typical loss. */
  get size(): f64 {
    return this.lagrangian.grossRisk;
  }

  /** Finds the multipliers, and with them the slopes. Returns whether that leaves no free variable a slope. */
  balance(tolerance: f64): bool {
    const system = this.face.system;
    const firstRow = this.members.firstRow;
    this.problem.limits = this.objective.problem.limits;
    this.objective.measure(this.face.x);
    for (let p = 0; p < system.size; p++) {
      this.duals[p] = 0;
      this.residuals[p] = system.ids[p] < firstRow ? this.slopeOf(system.ids[p]) : 0;
    }
    // Further passes are iterative refinement, which makes up for the wear of many pivots while it gains digits.
    for (let pass = 0, last = Infinity; pass < MOST_PASSES; pass++) {
      system.solve(this.changes, this.residuals);
      for (let p = 0; p < system.size; p++)
        this.duals[p] = this.changes[p] + (system.ids[p] >= firstRow ? this.duals[p] : 0);
      this.distribute();
      this.measure();
      if (this.residual <= tolerance) return true;
      if (!(this.residual < 0.5 * last)) break;
      last = this.residual;
    }
    return false;
  }

  /** The member whose release lowers the objective most steeply, or -1 if none does by more than the tolerance. */
  choose(tolerance: f64, steps: i32, degenerateSteps: i32): i32 {
    const face = this.face;
    const system = face.system;
    const firstRow = this.members.firstRow;
    const typicalEdge = TYPICAL_EDGE * sqrt(f64(system.size + 8));
    const scrambles = scramblesPricing(degenerateSteps);
    let entering = -1;
    let steepest = 0.0;
    for (let k = 0; k < firstRow + system.size; k++) {
      const p = k - firstRow;
      const id = p < 0 ? k : system.ids[p];
      if (p < 0 ? face.low[k] < face.high[k] : id < firstRow) continue;
      const rate = p < 0 ? this.descentOf(id) : this.excessOf(id, this.duals[p]);
      if (!(rate > 0)) continue;
      const size = p < 0 ? this.slopes.sizes[id] : this.sizeOf(id);
      this.residual = larger(this.residual, rate / size);
      if (rate <= tolerance * size) continue;
      let steepness = rate / (p < 0 ? typicalEdge : sqrt(dot(system.row(p), system.row(p), system.size)));
      if (scrambles) steepness = 1.0 + scramble(steps * 7919 + id);
      if (!(steepness > steepest)) continue;
      steepest = steepness;
      entering = id;
    }
    return entering;
  }

  /** Whether, at an optimum, some weight could move or some priced member be released without a loss. */
  get hasTies(): bool {
    const face = this.face;
    const members = this.members;
    const limits = this.problem.limits;
    for (let i = 0; i < members.n; i++) {
      const isHeld = face.low[i] === face.high[i] && limits.low[i] < limits.high[i];
      if (isHeld && this.descentOf(i) >= -TIE * this.slopes.sizes[i]) return true;
    }
    for (let p = 0; p < face.system.size; p++) {
      const id = face.system.ids[p];
      if (id < members.firstRow || (id >= members.firstHinge && members.termOf(id).multiplier === 0))
        continue;
      if (this.excessOf(id, this.duals[p]) >= -TIE * this.sizeOf(id)) return true;
    }
    return face.objective.bend === 0 && face.hasFreedom();
  }

  /** Gives exactly 0 to each limit whose multiplier is only rounding. */
  clearRounding(): void {
    const members = this.members;
    for (let k = 0; k < members.count; k++) {
      const term = members.terms[k];
      if (term.limit && !(term.multiplier > ACCEPTABLE * this.sizeOf(members.firstTotal + k)))
        term.multiplier = 0;
    }
  }

  /** Within the tolerance, a multiplier may have the sign of a limit that its row is not on. It is then 0. */
  writeMultipliers(solution: Solution): void {
    const multipliers = this.lagrangian.multipliers;
    // A limit's weights are its hinges' multipliers over its own, which may be small, so those need all their digits.
    if (this.objective.bend > 0 || (this.members.count > 0 && this.members.terms[0].limit)) {
      this.balance(0);
      this.clearRounding();
    }
    for (let r = 0; r < this.problem.limits.rows; r++) {
      const row = this.problem.limits.row(r);
      if (this.face.heldAt[r] !== (multipliers[r] > 0 ? row.min : row.max)) multipliers[r] = 0;
    }
    this.slopes.writeMultipliers(solution, this.lagrangian);
  }

  /** The size of the terms of a held member's multiplier. */
  sizeOf(id: i32): f64 {
    const members = this.members;
    if (id < members.firstTotal) return this.lagrangian.multiplierSizes[id - members.firstRow];
    return (this.size * this.objective.unit) / members.termOf(id).hinges.unit;
  }

  /** How fast the objective falls as a fixed variable moves the way that its bounds allow. */
  private descentOf(j: i32): f64 {
    const x = this.face.x[j];
    const limits = this.problem.limits;
    if (j < limits.n) return this.slopes.descentRate(j, x, limits.low[j], limits.high[j]);
    return x > this.members.leastOf(j) ? abs(this.slopes.values[j]) : -this.slopes.values[j];
  }

  /** How far a held member's multiplier lies outside its range. */
  private excessOf(id: i32, dual: f64): f64 {
    const members = this.members;
    if (id < members.firstTotal) {
      const row = this.face.rowOf(id);
      return row.min === row.max
        ? -Infinity
        : this.face.heldAt[id - members.firstRow] === row.min
          ? dual
          : -dual;
    }
    const term = members.termOf(id);
    return larger(
      -dual,
      dual -
        (id < members.firstHinge ? term.price : term.multiplier * term.hinges.weightAt(members.indexOf(id))),
    );
  }

  /** The objective's own slope along a free variable. */
  private slopeOf(j: i32): f64 {
    const objective = this.objective;
    const members = this.members;
    let slope = 0.0;
    for (let k = 0; k < members.count; k++)
      if (members.terms[k].side > 0) slope += members.terms[k].price * members.hinges(k).slope(j);
    if (j >= members.n) return slope;
    return slope + objective.gradient[j] - objective.riskTolerance * this.face.segments.slopes(GAIN)[j];
  }

  /** Hands `duals` to the rows, totals and hinges that they belong to. */
  private distribute(): void {
    const members = this.members;
    const system = this.face.system;
    fill(this.lagrangian.multipliers, 0, this.problem.limits.rows);
    for (let k = 0; k < members.count; k++)
      members.terms[k].multiplier = members.terms[k].side > 0 ? members.terms[k].price : 0;
    for (let p = 0; p < system.size; p++) {
      const id = system.ids[p];
      if (id >= members.firstHinge) members.termOf(id).hinges.price(members.indexOf(id), this.duals[p]);
      else if (id >= members.firstTotal) members.termOf(id).multiplier = this.duals[p];
      else if (id >= members.firstRow) this.lagrangian.multipliers[id - members.firstRow] = 0 - this.duals[p];
    }
  }

  /** The Lagrangian's slopes at those multipliers. Those of the free variables go into `residuals` and `residual`. */
  private measure(): void {
    const objective = this.objective;
    const members = this.members;
    const face = this.face;
    const lagrangian = this.lagrangian;
    const slopes = this.slopes;
    const n = members.n;
    let size = this.gainSize + objective.gradientSize;
    copy(this.gradient, objective.gradient, n);
    for (let k = 0; k < members.count; k++) {
      const term = members.terms[k];
      term.hinges.addSlopes(this.gradient, term.multiplier);
      size += (abs(term.multiplier) * term.hinges.unit) / objective.unit;
    }
    lagrangian.hasRisk = true;
    lagrangian.grossRisk = size;
    lagrangian.riskTolerance = objective.riskTolerance;
    for (let r = 0; r < this.problem.limits.rows; r++) {
      const floor = Number.isNaN(face.heldAt[r])
        ? 0
        : size * objective.unit * this.problem.limits.row(r).scale;
      lagrangian.multiplierSizes[r] = abs(lagrangian.multipliers[r]) + floor;
    }
    slopes.measure(lagrangian, this.gradient, face.segments);
    for (let i = 0; i < n && objective.diagonal !== NONE; i++)
      slopes.sizes[i] += objective.diagonal[i] * abs(face.x[i]);
    if (objective.tilts) (objective.tilts as TiltCurvature).addSizes(slopes.sizes);
    // A threshold's slope has only the hinges' multipliers for terms, which take no more than rounding from the rest.
    const ownSize = size - (1.0 - PASSED_ON) * objective.gradientSize;
    copy(slopes.values.from(n), this.gradient.from(n), members.firstRow - n);
    fill(slopes.sizes.from(n), ownSize * objective.unit, members.firstRow - n);
    this.residual = 0;
    for (let p = 0; p < face.system.size; p++) {
      const id = face.system.ids[p];
      const slope = id < members.firstRow ? slopes.values[id] : 0;
      this.residuals[p] = slope;
      if (slope !== 0) this.residual = max(this.residual, abs(slope) / slopes.sizes[id]);
    }
  }
}
