import { Doubles } from "../linalg/arrays";
import { Model } from "../moments/model";
import { Solution } from "../problem/solution";
import { Status } from "../problem/status";
import { Problem } from "./problem";
import { SmoothProgram } from "./smooth-program";
import { Solver } from "./solver";

/** Solves any problem whose own risk is a variance: by the active-set method alone or, with smooth terms, by Newton's method on it. */
export class VarianceSolver {
  readonly plain: Solver;
  private smooth: SmoothProgram | null = null;

  constructor(protected readonly problem: Problem) {
    this.plain = new Solver(problem);
  }

  /** As `Solver.solve` does. */
  solve(solution: Solution, model: Model, goal: f64, scores: Doubles): Status {
    if (!this.smooth && this.problem.needsExpansion) this.smooth = new SmoothProgram(this.problem);
    const smooth = this.smooth;
    return smooth
      ? smooth.optimize(solution, model, goal, scores)
      : this.plain.solve(solution, model, goal, scores);
  }

  /** Whether the last solve ended at the highest gain that the rows allow, where no risk has a price. */
  get isAtTop(): bool {
    return this.smooth ? (this.smooth as SmoothProgram).isAtTop : this.plain.isAtTop;
  }

  /** Of the last solve. */
  writeMultipliers(solution: Solution): void {
    if (this.smooth) (this.smooth as SmoothProgram).writeMultipliers(solution);
    else this.plain.writeMultipliers(solution);
  }
}
