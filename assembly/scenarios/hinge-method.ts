import { Doubles } from "../linalg/arrays";
import { ScenarioLimit } from "../problem/scenario-limit";
import { Solution } from "../problem/solution";
import { Status } from "../problem/status";
import { ACCEPTABLE, OPTIMALITY } from "../solver/tolerances";
import { HingeSolver } from "./hinge-solver";
import { measureOf } from "./measure";
import { Members } from "./members";
import { Method } from "./method";
import { Objective } from "./objective";
import { Fit, Term } from "./term";
import { TiltCurvature } from "./tilt-curvature";

/** Terms that take more rounds than this for each asset are not converging. */
const MOST_ROUNDS: i32 = 200;
/** Where this many steps at the optimum have not settled on a curvature, the tangents go on without it. */
const MOST_POLISHES: i32 = 8;

/** Solves on the hinges that the terms have, and lets them add those that are missing, until none does. */
@final
export class HingeMethod extends Method {
  readonly members: Members;
  private readonly solver: HingeSolver;

  /** The term of the objective's own risk, if it has one, comes last. */
  constructor(
    private readonly objective: Objective,
    terms: StaticArray<Term>,
  ) {
    super();
    const members = new Members(terms, objective.scenarios.n, objective.problem.limits.rows);
    this.members = members;
    this.solver = new HingeSolver(objective, members);
  }

  begin(weights: Doubles): void {
    for (let k = 0; k < this.members.count; k++) this.members.terms[k].begin(weights);
    this.solver.start(weights);
  }

  restate(): Status {
    // With a curvature, each solve begins by forming the face anyway.
    return this.objective.tilts ? Status.Solved : this.solver.renew();
  }

  minimize(solution: Solution): Status {
    const tilts = this.objective.tilts;
    let polishes = 0;
    const renewed = tilts ? this.recentre(tilts, false, true) : Status.Solved;
    if (renewed !== Status.Solved) return renewed;
    for (let left = MOST_ROUNDS * (this.members.n + 5); left > 0; left--) {
      const status = this.solver.resume(solution);
      if (status !== Status.Solved && !(status === Status.Infeasible && this.hasSample)) return status;
      const fit = this.refine(solution.weights);
      if (fit === Fit.Outgrown) this.solver.start(solution.weights);
      else if (fit === Fit.Extended) continue;
      else if (!tilts || (fit === Fit.Exact && this.hasSettled(tilts, solution, polishes++))) return status;
      else if (this.recentre(tilts, fit === Fit.Exact, polishes < MOST_POLISHES) !== Status.Solved) break;
    }
    return Status.NoConvergence;
  }

  writeMultipliers(solution: Solution): void {
    this.solver.prices.writeMultipliers(solution);
  }

  sizeOfSlopes(_x: Doubles): f64 {
    return this.solver.prices.size;
  }

  /** Whether the last optimum may not be the only one. */
  get hasTies(): bool {
    return this.solver.prices.hasTies;
  }

  writeResponse(out: Doubles, gradient: Doubles): void {
    this.solver.writeResponse(out, gradient);
  }

  inner(a: Doubles, b: Doubles): f64 {
    return this.solver.inner(a, b);
  }

  /** Takes the curvature anew at the last optimum, or else leaves it out. */
  private recentre(tilts: TiltCurvature, isExact: bool, curves: bool): Status {
    const x = this.solver.face.x;
    tilts.clear(x);
    for (let k = 0; k < this.members.count && curves; k++) this.members.terms[k].bend(x, isExact);
    return this.solver.renew();
  }

  /** Whether the last step was so short that the curvature adds nothing to any slope. */
  private hasSettled(tilts: TiltCurvature, solution: Solution, polishes: i32): bool {
    const slopes = tilts.measure(solution.weights);
    let residual = 0.0;
    for (let i = 0; i < this.members.n; i++)
      if (slopes[i] !== 0) residual = max(residual, abs(slopes[i]) / this.solver.prices.slopes.sizes[i]);
    solution.dualResidual = max(solution.dualResidual, residual);
    return residual <= (2 * polishes < MOST_POLISHES ? OPTIMALITY : ACCEPTABLE);
  }

  private get hasSample(): bool {
    for (let k = 0; k < this.members.count; k++)
      if (this.members.terms[k].isSample && this.members.terms[k].multiplier > 0) return true;
    return false;
  }

  /** Returns the worst fit of any term. */
  private refine(x: Doubles): Fit {
    const face = this.solver.face;
    const freeWeights = face.countFreeWeights();
    let worst = Fit.Exact;
    for (let k = 0; k < this.members.count; k++) {
      const fit = this.hasRoom(k, x) ? Fit.Exact : this.members.terms[k].refine(face.x, freeWeights);
      if (fit === Fit.Extended || fit === Fit.Moved) face.reopen(k);
      if (fit === Fit.Enough) this.members.terms[k].writeBest(x);
      worst = max(worst, fit);
    }
    return worst;
  }

  /** The hinges of a limit without a multiplier need not be exact, if it is met or costs nothing to pass. */
  private hasRoom(k: i32, x: Doubles): bool {
    const term = this.members.terms[k];
    if (!term.limit || term.multiplier > 0) return false;
    const limit = term.limit as ScenarioLimit;
    const most = limit.max + 20.0 * term.hinges.toleranceAt(this.solver.face.x);
    return term.price === 0 || measureOf(limit).weigh(this.objective.scenarios.hold(x)) <= most;
  }
}
