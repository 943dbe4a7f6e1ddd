import { Doubles, NONE } from "../linalg/arrays";
import { absoluteDot, addScaled, copy, fill, larger, scale } from "../linalg/vector";
import { ScenarioLimit } from "../problem/scenario-limit";
import { Solution } from "../problem/solution";
import { Status } from "../problem/status";
import { Driver } from "../solver/driver";
import { Expansion, MOST_EXPANSIONS } from "../solver/expansion";
import { Problem, TANGENCY } from "../solver/problem";
import { Program } from "../solver/program";
import { Quadratic, weighSquares } from "../solver/quadratic";
import { RISKLESS } from "../solver/tolerances";
import { HingeMethod } from "./hinge-method";
import { Measure } from "./measure";
import { Method } from "./method";
import { Objective } from "./objective";
import { RiskLimits } from "./risk-limits";
import { HingedShortfalls, SmoothShortfalls } from "./shortfall-steps";
import { Term } from "./term";

/**
 * A problem with risks of scenarios, as its objective or among its limits. The driver searches for the multipliers of
 * the limits that are smooth, and each of its solves meets those that are made of hinges. Its `problem` is the given
 * one, with the squares of `RiskLimits` as further limits on risk.
 */
@final
export class ScenarioProgram extends Program {
  readonly objective!: Objective;
  readonly limits!: RiskLimits;
  readonly driver!: Driver;
  hingeMethod: HingeMethod | null = null;
  private readonly method!: Method;
  private readonly ownTerm: Term | null;
  private expansion: Expansion | null = null;
  /** Holds the weights, and counts the steps. */
  private solution: Solution = changetype<Solution>(0);

  /** @param measure - The objective's own risk, or else that is the variance. */
  constructor(
    private readonly given: Problem,
    scenarioLimits: StaticArray<ScenarioLimit>,
    private readonly measure: Measure | null,
  ) {
    super(new Problem(given.limits, given.gain, NONE), given.limits.n, true, 0);
    const problem = this.problem;
    const objective = new Objective(problem);
    const ownTerm = measure ? measure.term(objective) : null;
    const limits = new RiskLimits(objective, scenarioLimits, ownTerm);
    const isShortfall = measure !== null && !ownTerm;
    for (let k = 0; k < given.riskLimits; k++) problem.addRiskLimit(given.riskLimit(k));
    problem.power = given.power;
    // The driver reserves its room by what the problem has now.
    problem.diagonal = given.diagonal;
    if (given.needsExpansion) {
      this.expansion = new Expansion(problem);
      objective.diagonal = (this.expansion as Expansion).diagonal;
    }
    if (isShortfall && limits.terms.length === 0) this.method = new SmoothShortfalls(objective);
    else {
      const hinged = new HingeMethod(objective, limits.terms);
      const hasSquares = isShortfall || limits.squares > 0;
      this.hingeMethod = hinged;
      this.method = hasSquares
        ? new HingedShortfalls(objective, hinged, limits, ownTerm ? measure : null)
        : (hinged as Method);
    }
    this.objective = objective;
    this.limits = limits;
    this.ownTerm = ownTerm;
    this.driver = new Driver(this);
  }

  /** Whether its own risk enters the objective as half a square. */
  get weighsSquare(): bool {
    return !this.ownTerm;
  }

  /** Takes the given problem's bounds and limits as they are now. A variance as its own risk may be left out. */
  pose(solution: Solution, keepsVariance: bool = true): ScenarioProgram {
    const problem = this.problem;
    const given = this.given;
    const weighsVariance = keepsVariance && !this.measure;
    this.solution = solution;
    this.isSquared = this.measure ? this.weighsSquare : weighsVariance;
    this.curvature = f64(weighsVariance);
    problem.limits = given.limits;
    problem.pull = weighsVariance ? given.pull : NONE;
    problem.diagonal = keepsVariance ? given.diagonal : NONE;
    problem.centre = keepsVariance ? given.centre : NONE;
    this.limits.pose();
    return this;
  }

  /** From weights that meet the bounds and rows. `first` is the driver's. */
  solve(goal: f64, first: f64): Status {
    const objective = this.objective;
    const solution = this.solution;
    const expansion = this.expansion;
    objective.usesCovariance = this.curvature > 0;
    for (let k = 0; k < this.given.riskLimits; k++)
      if (this.given.riskLimit(k).limit < f64.MAX_VALUE) objective.usesCovariance = true;
    if (objective.usesCovariance) objective.model.matrix();
    objective.seeksRatio =
      goal === TANGENCY && !objective.usesCovariance && !expansion && this.limits.all.length === 0;
    if (expansion) expansion.begin(solution.weights);
    this.weigh(first);
    this.method.begin(solution.weights);
    return this.resume(goal, first);
  }

  /** The same from the last answer, where no more than the diagonal and its centre have changed. */
  resume(goal: f64, first: f64): Status {
    const solution = this.solution;
    const status = this.driver.solve(goal, first);
    if (status !== Status.Solved) this.problem.forgetMultipliers();
    solution.variance = NaN;
    solution.dualResidual = larger(solution.dualResidual, this.driver.residual);
    solution.riskTolerance = this.driver.riskTolerance;
    return status;
  }

  minimize(riskTolerance: f64): Status {
    const expansion = this.expansion;
    this.weigh(riskTolerance);
    const status = expansion ? this.follow(expansion) : this.method.minimize(this.solution);
    this.measureLimits(this.weights());
    return status;
  }

  /** Sets the values of the smooth limits at these weights, and with them each problem's `penalty`. */
  measureLimits(x: Doubles): void {
    const problem = this.problem;
    for (let k = 0; k < problem.riskLimits; k++)
      if (problem.riskLimit(k).limit < f64.MAX_VALUE) this.evaluate(problem.riskLimit(k), x, false);
    problem.otherPenalty = this.limits.penaltyOfHinges(x);
    this.given.otherPenalty = 0;
    if (this.limits.all.length > 0) this.given.otherPenalty = problem.penalty - this.given.penalty;
  }

  weights(): Doubles {
    return this.solution.weights;
  }

  risk(): f64 {
    const x = this.weights();
    const problem = this.problem;
    const measure = this.measure;
    const risk = measure
      ? measure.weigh(this.objective.scenarios.hold(x))
      : sqrt(this.objective.variance(x) + weighSquares(problem.diagonal, x, problem.centre, this.capacity));
    if (abs(risk) <= sqrt(RISKLESS) * absoluteDot(x, problem.risk, this.capacity)) return 0;
    return this.weighsSquare ? risk * risk : risk;
  }

  /** The hinges of an own risk could not be left out from one solve to the next. A power counts by its tangents, so it may be too high. */
  highestGain(): f64 {
    const objective = this.objective;
    if (this.ownTerm) return f64.MAX_VALUE;
    objective.riskTolerance = 1;
    objective.curvature = objective.shortfallWeight = objective.pullSize = 0;
    fill(objective.pull, 0, this.capacity);
    if (this.expansion) {
      fill(objective.diagonal, 0, this.capacity);
      if (this.method.restate() !== Status.Solved) return f64.MAX_VALUE;
    }
    if (this.method.minimize(this.solution) !== Status.Solved) return f64.MAX_VALUE;
    return objective.gain(this.weights()) - this.limits.penaltyOfHinges(this.weights());
  }

  get responseLength(): i32 {
    const hingeMethod = this.hingeMethod;
    return 4 * (hingeMethod ? hingeMethod.members.mostVariables : this.capacity) + 8;
  }

  writeResponse(out: Doubles, risk: Quadratic | null): void {
    this.method.writeResponse(out, risk ? this.evaluate(risk, this.weights(), true) : NONE);
  }

  inner(a: Doubles, b: Doubles): f64 {
    return this.method.inner(a, b);
  }

  /** Writes the multipliers of the last optimum, times a factor, and then the weights that prove its own risk. */
  certify(solution: Solution, factor: f64): void {
    const multipliers = solution.multipliers(this.capacity);
    const ownTerm = this.ownTerm;
    const measure = this.measure;
    this.method.writeMultipliers(solution);
    scale(multipliers, factor, multipliers, this.capacity + this.problem.limits.rows);
    this.limits.certify(solution.weights, factor);
    if (ownTerm) ownTerm.certify();
    else if (measure) measure.weigh(this.objective.scenarios.hold(solution.weights));
  }

  /** Gives the objective the weights of the Lagrangian. */
  private weigh(riskTolerance: f64): void {
    const objective = this.objective;
    const given = this.given;
    const expansion = this.expansion;
    const pull = this.problem.pull;
    const n = this.capacity;
    objective.riskTolerance = riskTolerance;
    objective.curvature = this.curvature + given.addedCurvature;
    objective.shortfallWeight = f64(this.isSquared && this.measure !== null) + this.limits.shortfallWeight;
    if (expansion) {
      expansion.pose(riskTolerance);
      copy(objective.pull, expansion.pull, n);
    } else fill(objective.pull, 0, n);
    if (pull !== NONE) addScaled(objective.pull, objective.pull, 1.0, pull, n);
    objective.pullSize = (pull === NONE ? 0 : given.pullSize) + given.addLimitPulls(objective.pull, 1);
  }

  /** Newton's method on the smooth terms that act on each weight alone. */
  private follow(expansion: Expansion): Status {
    const objective = this.objective;
    const solution = this.solution;
    const n = this.capacity;
    const t = objective.riskTolerance;
    for (let step = 0; step < MOST_EXPANSIONS; step++) {
      let status = this.method.restate();
      if (status === Status.Solved) status = this.method.minimize(solution);
      if (status !== Status.Solved) return status;
      this.method.writeMultipliers(solution);
      this.problem.limits.tighten(solution.weights);
      expansion.weighRows(solution.multipliers(n).from(n), 1);
      const curvature = objective.curvature + objective.shortfallWeight;
      if (expansion.follow(solution, t, curvature, this.method.sizeOfSlopes(solution.weights))) return status;
      if (expansion.isOutOfReach) return Status.Infeasible;
      this.weigh(t);
    }
    return Status.NoConvergence;
  }

  /** Sets the value of a smooth limit, and returns half its gradient if that is needed. */
  private evaluate(risk: Quadratic, x: Doubles, needsGradient: bool): Doubles {
    return this.limits.isSquare(risk)
      ? this.limits.evaluate(risk, x, needsGradient)
      : this.objective.evaluate(risk, x);
  }
}
