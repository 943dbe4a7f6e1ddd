import { Doubles, doubles, NONE } from "../linalg/arrays";
import { identity } from "../linalg/low-rank";
import { clamp, copy, fill, sum } from "../linalg/vector";
import { Limits, SHORTFALL } from "../problem/limits";
import { Row } from "../problem/row";
import { Status } from "../problem/status";
import { ActiveSet } from "./active-set";
import { Projection } from "./ascent";
import { Box } from "./box";
import { areDisjoint, DisjointRows } from "./disjoint-rows";
import { LowRankCurvature } from "./low-rank-curvature";
import { Problem } from "./problem";

/** Projects onto some limits. In general that is the solver's own problem, for an identity covariance. */
@final
export class Region extends Projection {
  /** The first failure since `use`. */
  status: Status = Status.Solved;
  private readonly box: Box = new Box(0, NONE, NONE);
  private disjointRows: DisjointRows | null = null;
  private isDisjoint: bool = false;
  private solver: ActiveSet | null = null;

  constructor(private limits: Limits) {
    super();
  }

  /** Switches to other bounds on the same weights and rows. */
  use(limits: Limits): Region {
    this.limits = limits;
    this.box.n = limits.n;
    this.box.low = limits.low;
    this.box.high = limits.high;
    this.isDisjoint = limits.rows > 1 && areDisjoint(limits);
    this.status = Status.Solved;
    return this;
  }

  contains(x: Doubles): bool {
    const limits = this.limits;
    for (let i = 0; i < limits.n; i++) if (x[i] < limits.low[i] || x[i] > limits.high[i]) return false;
    return limits.violation(x) <= SHORTFALL;
  }

  project(out: Doubles, point: Doubles): void {
    const limits = this.limits;
    const sumRow = limits.row(0);
    if (sumRow.min < sumRow.max) limits.clamp(out, point);
    this.box.total = sumRow.min < sumRow.max ? clamp(sum(out, limits.n), sumRow.min, sumRow.max) : sumRow.min;
    this.box.project(out, point);
    if (this.contains(out)) return;
    if (this.isDisjoint) {
      if (!this.disjointRows) this.disjointRows = new DisjointRows(limits.n);
      (this.disjointRows as DisjointRows).project(out, point, limits);
      if (this.contains(out)) return;
      limits.clamp(out, out);
    }
    if (!this.solver) this.solver = nearestPointSolver(limits);
    const solver = this.solver as ActiveSet;
    solver.problem.limits = limits;
    copy(solver.problem.gain.coefficients, point, limits.n);
    const status = solver.solve(out, 1.0);
    if (this.status === Status.Solved) this.status = status;
  }
}

function nearestPointSolver(limits: Limits): ActiveSet {
  const n = limits.n;
  const problem = new Problem(limits, new Row(doubles(n)), doubles(n));
  fill(problem.risk, 1, n);
  return new ActiveSet(problem, new LowRankCurvature(problem, identity(n)), n);
}
