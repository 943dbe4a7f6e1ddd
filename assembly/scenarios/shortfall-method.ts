import { Doubles, doubles, NONE } from "../linalg/arrays";
import { absoluteDot, addScaled, copy, dot, smaller } from "../linalg/vector";
import { descendsOnShortfalls } from "../plan";
import { Solution } from "../problem/solution";
import { Status } from "../problem/status";
import { Problem } from "../solver/problem";
import { Root } from "../solver/root";
import { Solver } from "../solver/solver";
import { Method } from "./method";
import { Objective } from "./objective";
import { ShortfallDescent } from "./shortfall-descent";
import { ShortfallModel } from "./shortfall-model";

const MOST_STEPS: i32 = 200;
const DUST: f64 = 1e-15;
/** An excess return under this share of its terms is 0, and its row may count as short or not. */
const EDGE: f64 = 1e-13;

/**
 * Minimises half the mean square of the shortfalls under the risk-free rate, by Newton's method. While the same
 * rows fall short, that is half a variance, which `Solver` minimises. A line search leads to the next set of rows.
 */
@final
export class ShortfallMethod extends Method {
  private readonly n: i32;
  private readonly model: ShortfallModel;
  private readonly problem: Problem;
  private readonly solver: Solver;
  private readonly root: Root = new Root();
  private descent: ShortfallDescent | null = null;
  private isFirstSolve: bool = false;
  private readonly from: Doubles;
  private readonly move: Doubles;
  private readonly scores: Doubles;

  constructor(private readonly objective: Objective) {
    super();
    const n = objective.scenarios.n;
    const model = new ShortfallModel(objective);
    const problem = new Problem(objective.problem.limits, objective.problem.gain, model.risk);
    if (objective.problem.riskLimits > 0 || objective.expansion) problem.pull = doubles(n);
    this.n = n;
    this.model = model;
    this.problem = problem;
    this.solver = new Solver(problem);
    this.from = doubles(n);
    this.move = doubles(n);
    this.scores = doubles(n);
    this.isSquared = true;
  }

  begin(_weights: Doubles): void {
    this.problem.limits = this.objective.problem.limits;
    this.model.forget();
    this.isFirstSolve = true;
  }

  minimize(solution: Solution): Status {
    const scenarios = this.objective.scenarios;
    const x = solution.weights;
    if (this.isWide(x) && this.descend(x)) return Status.Solved;
    scenarios.hold(x);
    for (let step = 0; step < MOST_STEPS; step++) {
      this.model.selectShort(this.edgeAt(x));
      this.pose();
      copy(this.from, x, this.n);
      const status = this.solver.solve(solution, this.model, this.objective.riskTolerance, this.scores);
      if (status !== Status.Solved) return status;
      // A start between two answers can leave the rounding of a zero.
      for (let i = 0; i < this.n; i++) if (abs(x[i]) < DUST) x[i] = 0;
      this.problem.limits.clamp(x, x);
      scenarios.writeReturns(scenarios.spare, x, scenarios.cash, 1);
      if (this.keepsItsRows(this.edgeAt(x))) return status;
      this.searchLine(x);
    }
    return Status.NoConvergence;
  }

  certify(solution: Solution): void {
    const scenarios = this.objective.scenarios.hold(solution.weights);
    this.solver.writeMultipliers(solution);
    for (let t = 0; t < scenarios.count; t++)
      scenarios.weights[t] = -smaller(0, scenarios.excess[t]) / f64(scenarios.count);
  }

  writeResponse(out: Doubles, gradient: Doubles): void {
    this.solver.writeResponse(out, gradient);
  }

  inner(a: Doubles, b: Doubles): f64 {
    return this.solver.inner(a, b);
  }

  private isWide(x: Doubles): bool {
    const problem = this.objective.problem;
    const limits = problem.limits;
    if (problem.hasKinks || this.objective.isCurved || limits.slacks > 0) return false;
    let positions = 0;
    for (let i = 0; i < this.n; i++) positions += i32(x[i] !== 0 || limits.low[i] < 0);
    return descendsOnShortfalls(positions, this.objective.scenarios.count);
  }

  /** Moves x towards the optimum. Returns whether it has a gain without any risk, which ends the search for a ratio. */
  private descend(x: Doubles): bool {
    const objective = this.objective;
    if (!this.descent) this.descent = new ShortfallDescent(objective);
    const descent = this.descent as ShortfallDescent;
    const isHedged = this.isFirstSolve && descent.hedge(x);
    this.isFirstSolve = false;
    if (isHedged && objective.seeksRatio && objective.gain(x) > 0) return true;
    if (!isHedged || objective.riskTolerance > 0) descent.approach(x, objective.riskTolerance);
    return false;
  }

  private edgeAt(x: Doubles): f64 {
    return EDGE * absoluteDot(x, this.objective.model.risk, this.n);
  }

  /** States the objective, on the model's rows, as a `Problem`. */
  private pose(): void {
    const objective = this.objective;
    const risk = this.model.risk;
    const n = this.n;
    for (let i = 0; i < n; i++)
      this.scores[i] = objective.riskTolerance * this.problem.gain.coefficients[i] - 0.5 * risk[i] * risk[i];
    if (this.problem.pull !== NONE) this.problem.pullSize = objective.writePull(this.problem.pull);
  }

  /** Whether the model's rows are those that fall short at the new weights, whose returns are in `spare`. */
  private keepsItsRows(edge: f64): bool {
    const scenarios = this.objective.scenarios;
    for (let t = 0; t < scenarios.count; t++)
      if ((this.model.isShort(t) ? 1.0 : -1.0) * scenarios.spare[t] > 2.0 * edge) return false;
    return true;
  }

  /** Moves x, and the excess returns, back to the lowest point on the way from the last weights. */
  private searchLine(x: Doubles): void {
    const objective = this.objective;
    const scenarios = objective.scenarios;
    const changes = scenarios.spare;
    const n = this.n;
    addScaled(this.move, x, -1.0, this.from, n);
    addScaled(changes, changes, -1.0, scenarios.excess, scenarios.count);
    // The gain is concave, so its chord understates it, and a step that the chord favours is a good one.
    let slope = objective.riskTolerance * (objective.gain(this.from) - objective.gain(x));
    let curvature = 0.0;
    if (objective.curvature > 0) {
      objective.measure(this.from);
      const first = dot(objective.gradient, this.move, n);
      objective.measure(x);
      curvature = dot(objective.gradient, this.move, n) - first;
      slope += first;
    }
    const root = this.root;
    const level = 1e-6 * abs(slope + this.shortfallSlope(0));
    root.begin(1, f64.EPSILON, 1);
    let value = 0.0;
    do value = slope + curvature * root.at + this.shortfallSlope(root.at);
    while (abs(value) > level && root.next(value));
    if (root.at < 1) addScaled(x, this.from, root.at, this.move, n);
    this.problem.limits.clamp(x, x);
    addScaled(scenarios.excess, scenarios.excess, root.at, changes, scenarios.count);
  }

  private shortfallSlope(length: f64): f64 {
    const scenarios = this.objective.scenarios;
    let slope = 0.0;
    for (let t = 0; t < scenarios.count; t++)
      slope += min(0, scenarios.excess[t] + length * scenarios.spare[t]) * scenarios.spare[t];
    return slope / f64(scenarios.count);
  }
}
