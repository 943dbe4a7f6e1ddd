/** The two ways to take a step of Newton's method on the shortfalls. */
import { Doubles, doubles, NONE } from "../linalg/arrays";
import { absoluteDot } from "../linalg/vector";
import { descendsOnShortfalls } from "../plan";
import { Solution } from "../problem/solution";
import { Status } from "../problem/status";
import { Problem } from "../solver/problem";
import { Solver } from "../solver/solver";
import { HingeMethod } from "./hinge-method";
import { Measure } from "./measure";
import { Objective } from "./objective";
import { RiskLimits } from "./risk-limits";
import { ShortfallDescent } from "./shortfall-descent";
import { ShortfallMethod } from "./shortfall-method";

/** Under this share of a typical risk tolerance, a descent cannot see the gain, and would only spoil the last answer. */
const FAINT: f64 = 1e-8;

/** For the semivariance as the objective, where no risk is made of hinges, the solver for variances takes each step. */
@final
export class SmoothShortfalls extends ShortfallMethod {
  private readonly problem!: Problem;
  private readonly solver!: Solver;
  private descent: ShortfallDescent | null = null;
  private readonly scores!: Doubles;

  constructor(objective: Objective) {
    super(objective);
    const problem = new Problem(objective.problem.limits, objective.problem.gain, this.model.risk);
    if (objective.problem.riskLimits > 0 || objective.diagonal !== NONE) problem.pull = objective.pull;
    this.problem = problem;
    this.solver = new Solver(problem);
    this.scores = doubles(objective.scenarios.n);
  }

  minimize(solution: Solution): Status {
    const x = solution.weights;
    return this.isWide(x) && this.descend(x) ? Status.Solved : super.minimize(solution);
  }

  writeMultipliers(solution: Solution): void {
    this.solver.writeMultipliers(solution);
  }

  sizeOfSlopes(x: Doubles): f64 {
    const objective = this.objective;
    return (objective.shortfallWeight + objective.curvature) * absoluteDot(x, objective.model.risk, this.n);
  }

  writeResponse(out: Doubles, gradient: Doubles): void {
    this.solver.writeResponse(out, gradient);
  }

  inner(a: Doubles, b: Doubles): f64 {
    return this.solver.inner(a, b);
  }

  protected solveOnRows(solution: Solution, edge: f64): Status {
    const objective = this.objective;
    const problem = this.problem;
    const risk = this.model.risk;
    const t = objective.riskTolerance;
    this.model.selectShort(edge, this.isCurved);
    for (let i = 0; i < this.n; i++)
      this.scores[i] = t * problem.gain.coefficients[i] - 0.5 * risk[i] * risk[i];
    problem.limits = objective.problem.limits;
    problem.pullSize = objective.pullSize > 0 ? objective.pullSize / sqrt(objective.curvature) : 0;
    return this.solver.solve(solution, this.model, t, this.scores);
  }

  /** Whether its matrix may hold more than the semivariance's. */
  private get isCurved(): bool {
    return this.objective.usesCovariance || this.objective.diagonal !== NONE;
  }

  private isWide(x: Doubles): bool {
    const problem = this.objective.problem;
    const limits = problem.limits;
    if (problem.hasKinks || problem.riskLimits > 0 || this.isCurved || limits.slacks > 0) return false;
    let positions = 0;
    for (let i = 0; i < this.n; i++) positions += i32(x[i] !== 0 || limits.low[i] < 0);
    return descendsOnShortfalls(positions, this.objective.scenarios.count);
  }

  /** Moves x towards the optimum. Returns whether it has a gain without any risk, which ends the search for a ratio. */
  private descend(x: Doubles): bool {
    const objective = this.objective;
    const isFaint = objective.riskTolerance < FAINT * objective.problem.typicalTolerance();
    if (isFaint && objective.seeksRatio && !this.isFirstSolve) return false;
    if (!this.descent) this.descent = new ShortfallDescent(objective);
    const descent = this.descent as ShortfallDescent;
    const isHedged = this.isFirstSolve && descent.hedge(x);
    this.isFirstSolve = false;
    if (isHedged && objective.seeksRatio && objective.gain(x) > 0) return true;
    if (!isHedged || objective.riskTolerance > 0) descent.approach(x, objective.riskTolerance);
    if (objective.meetLimits(x) !== Status.Solved) this.mayMissLimits = true;
    return false;
  }
}

/** Otherwise the method for hinges does, and goes on from its own last answer. */
@final
export class HingedShortfalls extends ShortfallMethod {
  /** @param own - The objective's risk, where that is made of hinges. */
  constructor(
    objective: Objective,
    private readonly method: HingeMethod,
    private readonly limits: RiskLimits,
    private readonly own: Measure | null,
  ) {
    super(objective);
  }

  writeMultipliers(solution: Solution): void {
    this.method.writeMultipliers(solution);
  }

  sizeOfSlopes(x: Doubles): f64 {
    return this.method.sizeOfSlopes(x);
  }

  writeResponse(out: Doubles, gradient: Doubles): void {
    this.method.writeResponse(out, gradient);
  }

  inner(a: Doubles, b: Doubles): f64 {
    return this.method.inner(a, b);
  }

  protected roughRise(from: Doubles, to: Doubles): f64 {
    const scenarios = this.objective.scenarios;
    const own = this.own;
    let rise = own ? own.weigh(scenarios.hold(to)) - own.weigh(scenarios.hold(from)) : 0;
    rise +=
      this.objective.riskTolerance * (this.limits.penaltyOfHinges(to) - this.limits.penaltyOfHinges(from));
    scenarios.hold(from);
    return rise + super.roughRise(from, to);
  }

  protected solveOnRows(solution: Solution, edge: f64): Status {
    const objective = this.objective;
    const hasShortfalls = objective.shortfallWeight > 0;
    if (hasShortfalls) this.model.selectShort(edge, true);
    objective.shortfalls = hasShortfalls ? this.model : null;
    if (this.isFirstSolve) {
      this.mayMissLimits = true;
      this.method.begin(solution.weights);
    }
    const status = this.isFirstSolve ? Status.Solved : this.method.restate();
    return status === Status.Solved ? this.method.minimize(solution) : status;
  }
}
