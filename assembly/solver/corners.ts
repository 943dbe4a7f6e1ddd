import { Doubles, doubles } from "../linalg/arrays";
import { absoluteDot, dot, larger, largestMagnitude, smaller } from "../linalg/vector";
import { Status } from "../problem/status";
import { ActiveSet } from "./active-set";
import { Path } from "./path";

/** Among portfolios of equal least variance, a risk tolerance this small (relative to the data) picks the efficient one. */
export const TIE_BREAK: f64 = 1e-9;
/** A gain that is higher by only this share is rounding, and worth no variance at all. */
const SAME_GAIN: f64 = 1e-12;
/** The least share by which each step raises the risk tolerance. It grows while rounding or ties hold the path at one corner. */
const LEAST_GROWTH: f64 = 1e-13;
/** The least share by which each step down lowers it. No corner is kept on that way, so one may be skipped. */
const DESCENT: f64 = 1e-6;

/** A portfolio at which an asset or a row reaches or leaves a limit. Between two, weights are linear in the gain. */
@final
export class Corner {
  gain: f64 = 0;
  variance: f64 = 0;
  covarianceWithPrevious: f64 = 0;
  /** Beyond the last corner, this is room that an earlier frontier left: the arena cannot free it. */
  next: Corner | null = null;

  constructor(readonly weights: Doubles) {}
}

/** The corners of an efficient frontier, traced only as far as they are asked for. */
@final
export class Corners {
  readonly first: Corner;
  last: Corner;
  status: Status = Status.Solved;
  private readonly path: Path;
  private isComplete: bool = false;
  private stepsLeft: i32 = 0;
  private leastTolerance: f64 = 0;
  private growth: f64 = 0;

  constructor(private readonly solver: ActiveSet) {
    const n = solver.problem.limits.n;
    const first = new Corner(doubles(n));
    this.path = new Path(solver, n);
    this.first = first;
    this.last = first;
  }

  /** Starts afresh, from weights that are optimal at this risk tolerance. */
  begin(weights: Doubles, riskTolerance: f64): void {
    const solver = this.solver;
    const problem = solver.problem;
    const n = problem.limits.n;
    this.isComplete = false;
    this.growth = LEAST_GROWTH;
    this.stepsLeft = 200 + 40 * (n + problem.limits.rows);
    const grossRisk = larger(absoluteDot(weights, problem.risk, n), problem.leastRisk());
    const tolerance = (TIE_BREAK * grossRisk * grossRisk) / largestMagnitude(problem.gain.coefficients, n);
    this.leastTolerance = Number.isFinite(tolerance) ? tolerance : 0;
    this.status = solver.solve(weights, larger(riskTolerance, this.leastTolerance));
    if (riskTolerance > this.leastTolerance) this.descend();
    if (this.status === Status.Solved) this.status = solver.resume(0, 0);
    this.record(this.first);
  }

  /** Finds the next corner. Returns false at the top of the frontier, or on failure. */
  extend(): bool {
    const solver = this.solver;
    const n = solver.tableau.n;
    while (!this.isComplete && this.status === Status.Solved) {
      const least = larger(solver.lagrangian.riskTolerance * (1.0 + this.growth), this.leastTolerance);
      const riskTolerance = larger(this.path.advance(Infinity), least);
      this.growth = riskTolerance > least ? LEAST_GROWTH : smaller(2.0 * this.growth, 1e-6);
      this.isComplete = riskTolerance === Infinity;
      if (this.isComplete) break;
      // Solving again proves each corner optimal, and costs one check where it already is.
      this.status = this.stepsLeft-- > 0 ? solver.resume(riskTolerance, 0) : Status.NoConvergence;
      if (!(solver.gain - this.last.gain > SAME_GAIN * solver.problem.gain.size(solver.tableau.x, n)))
        continue;
      if (!this.last.next) this.last.next = new Corner(doubles(n));
      const corner = this.last.next as Corner;
      corner.covarianceWithPrevious = dot(this.last.weights, solver.risk.product, n);
      this.record(corner);
      return true;
    }
    return false;
  }

  /** Should the path stall, the solve that follows still finds the bottom. */
  private descend(): void {
    const solver = this.solver;
    const end = this.leastTolerance;
    for (let steps = 4 * solver.tableau.n; steps > 0 && this.status === Status.Solved; steps--) {
      const most = solver.lagrangian.riskTolerance * (1.0 - DESCENT);
      if (!(most > end)) break;
      this.status = solver.resume(larger(smaller(this.path.advance(end), most), end), 0);
    }
    if (this.status === Status.Solved) this.status = solver.resume(end, 0);
  }

  private record(corner: Corner): void {
    const solver = this.solver;
    solver.writeWeights(corner.weights);
    corner.gain = solver.problem.gain.total(corner.weights, solver.tableau.n);
    corner.variance = larger(0, solver.risk.variance);
    this.last = corner;
  }
}
