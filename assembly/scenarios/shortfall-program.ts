import { Doubles, doubles, Ints, NONE, range, zeros } from "../linalg/arrays";
import { Matrix } from "../linalg/matrix";
import { DEPTH, Panels } from "../linalg/panels";
import { absoluteDot, addScaled, copy, dot, fill, scale, smaller } from "../linalg/vector";
import { Model } from "../moments/model";
import { Solution } from "../problem/solution";
import { Status } from "../problem/status";
import { Goal } from "../solver/goal";
import { Problem } from "../solver/problem";
import { Root } from "../solver/root";
import { Solver } from "../solver/solver";
import { Objective } from "./objective";
import { Program } from "./program";

const MOST_STEPS: i32 = 200;
const DUST: f64 = 1e-15;
/** An excess return under this share of its terms is 0, and its row may count as short or not. */
const EDGE: f64 = 1e-13;

/**
 * Minimises half the mean square of the shortfalls under the risk-free rate, by Newton's method. While the same
 * rows fall short, that is half a variance, which `Solver` minimises. A line search leads to the next set of rows.
 */
@final
export class ShortfallProgram extends Program {
  private readonly n: i32;
  /** The short rows' products, and the model that holds them with θS added. */
  private readonly products: Matrix;
  private readonly model: Model;
  private readonly problem: Problem;
  private readonly solver: Solver;
  private readonly goal: Goal = new Goal(0);
  private readonly root: Root = new Root();
  private readonly panels: Panels = new Panels();
  private readonly columns: Ints;
  private readonly batch: Doubles;
  private readonly from: Doubles;
  private readonly move: Doubles;
  private readonly scores: Doubles;

  constructor(private readonly objective: Objective) {
    super();
    const n = objective.scenarios.n;
    const model = new Model(zeros(n), n, Matrix.over(doubles(n * n), n));
    const problem = new Problem(objective.problem.limits, objective.problem.gain, model.risk);
    if (objective.tracks) problem.benchmarkProduct = doubles(n);
    this.n = n;
    this.products = Matrix.withMargin(n);
    this.model = model;
    this.problem = problem;
    this.solver = new Solver(problem);
    this.columns = range(n);
    this.batch = doubles(DEPTH * n);
    this.from = doubles(n);
    this.move = doubles(n);
    this.scores = doubles(n);
    this.isSquared = true;
  }

  begin(_weights: Doubles): void {
    this.problem.limits = this.objective.problem.limits;
  }

  minimize(solution: Solution): Status {
    const scenarios = this.objective.scenarios;
    const x = solution.weights;
    scenarios.hold(x);
    for (let step = 0; step < MOST_STEPS; step++) {
      this.countShortRows(this.edgeAt(x), step === 0);
      this.pose();
      copy(this.from, x, this.n);
      const status = this.solver.solve(solution, this.model, this.goal, this.scores);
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

  private edgeAt(x: Doubles): f64 {
    return EDGE * absoluteDot(x, this.objective.model.risk, this.n);
  }

  /** Brings `products` to the rows that fall short now. The scenarios' weights are 1 for those that are in it. */
  private countShortRows(edge: f64, isNew: bool): void {
    const scenarios = this.objective.scenarios;
    let leaving = 0;
    let short = 0;
    for (let t = 0; t < scenarios.count; t++) {
      short += i32(scenarios.excess[t] <= edge);
      leaving += i32(scenarios.excess[t] > edge) & i32(scenarios.weights[t] === 1);
    }
    // Taking out many rows would leave their rounding errors in what remains.
    if (isNew || 8 * leaving > short) {
      fill(scenarios.weights, 0, scenarios.count);
      this.products.clearWithMargin(this.n);
    }
    this.moveRows(edge, 1);
    this.moveRows(edge, -1);
  }

  /** Adds the rows that have fallen short or, for a `sign` of -1, takes out those that no longer do. */
  private moveRows(edge: f64, sign: f64): void {
    const scenarios = this.objective.scenarios;
    const n = this.n;
    let size = 0;
    for (let t = 0; t < scenarios.count; t++) {
      if (f64(i32(scenarios.excess[t] <= edge)) - scenarios.weights[t] === sign) {
        scenarios.weights[t] += sign;
        copy(this.batch.from(n * size++), scenarios.rows.row(t), n);
      }
      if (size === 0 || (size < DEPTH && t < scenarios.count - 1)) continue;
      this.panels.shape(size, n).pack(this.batch, n, this.columns, 0, n, scenarios.cash);
      this.panels.addProducts(
        this.products.values,
        this.products.stride,
        sign / f64(scenarios.count),
        n,
        0,
        n,
      );
      size = 0;
    }
  }

  /** States the objective, on these rows, as a `Problem`. */
  private pose(): void {
    const objective = this.objective;
    const tracking = objective.trackingWeight;
    const matrix = this.model.matrix();
    const n = this.n;
    this.products.mirror(0, n);
    for (let i = 0; i < n; i++) {
      if (tracking === 0) copy(matrix.row(i), this.products.row(i), n);
      else addScaled(matrix.row(i), this.products.row(i), tracking, objective.model.matrix().row(i), n);
      this.model.setVariance(i, matrix.row(i)[i], matrix.row(i)[i]);
      this.scores[i] = objective.riskTolerance * this.problem.gain.coefficients[i] - 0.5 * matrix.row(i)[i];
    }
    this.goal.riskTolerance = objective.riskTolerance;
    if (this.problem.benchmarkProduct === NONE) return;
    this.goal.trackingWeight = 1;
    scale(this.problem.benchmarkProduct, tracking, objective.problem.benchmarkProduct, n);
    this.problem.benchmarkRisk = sqrt(tracking) * objective.problem.benchmarkRisk;
  }

  /** Whether the rows in `products` are those that fall short at the new weights, whose returns are in `spare`. */
  private keepsItsRows(edge: f64): bool {
    const scenarios = this.objective.scenarios;
    for (let t = 0; t < scenarios.count; t++)
      if ((2.0 * scenarios.weights[t] - 1.0) * scenarios.spare[t] > 2.0 * edge) return false;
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
    if (objective.trackingWeight > 0) {
      objective.trackingVariance(this.from);
      const first = objective.trackingWeight * dot(objective.trackingSlopes, this.move, n);
      objective.trackingVariance(x);
      curvature = objective.trackingWeight * dot(objective.trackingSlopes, this.move, n) - first;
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
