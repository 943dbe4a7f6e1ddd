import { Doubles } from "../linalg/arrays";
import { ScenarioLimit } from "../problem/scenario-limit";
import { Solution } from "../problem/solution";
import { Status } from "../problem/status";
import { HingeSolver } from "./hinge-solver";
import { measureOf } from "./measure";
import { Members } from "./members";
import { Method } from "./method";
import { Objective } from "./objective";
import { Fit, Term } from "./term";

/** Terms that take more rounds than this for each asset are not converging. */
const MOST_ROUNDS: i32 = 200;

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
    return this.solver.renew();
  }

  minimize(solution: Solution): Status {
    for (let left = MOST_ROUNDS * (this.members.n + 5); left > 0; left--) {
      const status = this.solver.resume(solution);
      if (status !== Status.Solved && !(status === Status.Infeasible && this.hasSample)) return status;
      const fit = this.refine(solution.weights);
      if (fit === Fit.Outgrown) this.solver.start(solution.weights);
      else if (fit !== Fit.Extended) return status;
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
      if (fit === Fit.Extended) face.reopen(k);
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
