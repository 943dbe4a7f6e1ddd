import { Doubles, doubles, NONE } from "../linalg/arrays";
import { absoluteDot, addScaled, copy, dot } from "../linalg/vector";
import { Solution } from "../problem/solution";
import { Status } from "../problem/status";
import { Root } from "../solver/root";
import { Method } from "./method";
import { Objective } from "./objective";
import { ShortfallModel } from "./shortfall-model";

const MOST_STEPS: i32 = 200;
const DUST: f64 = 1e-15;
/** An excess return under this share of its terms is 0, and its row may count as short or not. */
const EDGE: f64 = 1e-13;

/**
 * Newton's method on the mean square of the shortfalls under the risk-free rate. While the same rows fall short, that
 * is a variance, which a subclass minimises with the rest of the objective. A line search leads to the next set of rows.
 */
export abstract class ShortfallMethod extends Method {
  protected readonly n: i32;
  protected readonly model: ShortfallModel;
  /** Whether nothing has been solved since `begin`. */
  protected isFirstSolve: bool = false;
  /** Whether the weights may miss a limit, so that no line from them is worth searching. */
  protected mayMissLimits: bool = false;
  private readonly root: Root = new Root();
  private readonly from: Doubles;
  private readonly move: Doubles;
  private readonly product: Doubles;

  constructor(protected readonly objective: Objective) {
    super();
    const n = objective.scenarios.n;
    this.n = n;
    this.model = new ShortfallModel(objective);
    this.from = doubles(n);
    this.move = doubles(n);
    this.product = doubles(n);
  }

  /** On the rows that fall short by `edge` or more, as the scenarios have them now. */
  protected abstract solveOnRows(solution: Solution, edge: f64): Status;

  /** How much all that is not smooth in the objective rises from one point to another. The scenarios then hold the first. */
  protected roughRise(from: Doubles, to: Doubles): f64 {
    const objective = this.objective;
    return objective.riskTolerance * (objective.gain(from) - objective.gain(to));
  }

  begin(_weights: Doubles): void {
    this.model.forget();
    this.isFirstSolve = true;
  }

  restate(): Status {
    this.mayMissLimits = true;
    return Status.Solved;
  }

  minimize(solution: Solution): Status {
    const objective = this.objective;
    const scenarios = objective.scenarios;
    const x = solution.weights;
    scenarios.hold(x);
    for (let step = 0; step < MOST_STEPS; step++) {
      copy(this.from, x, this.n);
      const status = this.solveOnRows(solution, this.edgeAt(x));
      const searchesLine = !this.mayMissLimits;
      this.isFirstSolve = this.mayMissLimits = false;
      if (status !== Status.Solved || objective.shortfallWeight === 0) return status;
      this.clearDust(x);
      const rise = this.roughRise(this.from, x);
      scenarios.writeReturns(scenarios.spare, x, scenarios.cash, 1);
      if (this.keepsItsRows(this.edgeAt(x))) return status;
      addScaled(scenarios.spare, scenarios.spare, -1.0, scenarios.excess, scenarios.count);
      const length = searchesLine ? this.searchLine(x, rise) : 1;
      // If the model's optimum lies no way downhill, the weights are as good, and only rounding sets the rows apart.
      if (length <= f64.EPSILON) {
        this.clearDust(x);
        return status;
      }
      addScaled(scenarios.excess, scenarios.excess, length, scenarios.spare, scenarios.count);
    }
    return Status.NoConvergence;
  }

  /** A start between two answers can leave the rounding of a zero. */
  private clearDust(x: Doubles): void {
    for (let i = 0; i < this.n; i++) if (abs(x[i]) < DUST) x[i] = 0;
    this.objective.problem.limits.clamp(x, x);
  }

  private edgeAt(x: Doubles): f64 {
    return EDGE * absoluteDot(x, this.objective.model.risk, this.n);
  }

  /** Whether the model's rows are those that fall short at the new weights, whose returns are in `spare`. */
  private keepsItsRows(edge: f64): bool {
    const scenarios = this.objective.scenarios;
    for (let t = 0; t < scenarios.count; t++)
      if ((this.model.isShort(t) ? 1.0 : -1.0) * scenarios.spare[t] > 2.0 * edge && scenarios.chance(t) > 0)
        return false;
    return true;
  }

  /**
   * Moves x back to the lowest point on the way from the last weights, and returns its share of the way. What is not
   * smooth is convex, so its chord overstates it, and a step that the chord favours is a good one.
   */
  private searchLine(x: Doubles, roughRise: f64): f64 {
    const objective = this.objective;
    const n = this.n;
    let slope = roughRise;
    let curvature = 0.0;
    addScaled(this.move, x, -1.0, this.from, n);
    if (objective.curvature > 0 || objective.diagonal !== NONE) {
      objective.multiply(this.product, this.move);
      slope += dot(this.from, this.product, n) - dot(objective.pull, this.move, n);
      curvature = dot(this.move, this.product, n);
    }
    const root = this.root;
    const level = 1e-6 * abs(slope + this.shortfallSlope(0));
    root.begin(1, f64.EPSILON, 1);
    let value = 0.0;
    do value = slope + curvature * root.at + this.shortfallSlope(root.at);
    while (abs(value) > level && root.next(value));
    if (root.at < 1) addScaled(x, this.from, root.at, this.move, n);
    objective.problem.limits.clamp(x, x);
    return root.at;
  }

  /** At this length of a move whose changes of the returns are in `spare`. */
  private shortfallSlope(length: f64): f64 {
    const scenarios = this.objective.scenarios;
    let slope = 0.0;
    for (let t = 0; t < scenarios.count; t++)
      slope +=
        scenarios.chance(t) * min(0, scenarios.excess[t] + length * scenarios.spare[t]) * scenarios.spare[t];
    return (this.objective.shortfallWeight * slope) / f64(scenarios.count);
  }
}
