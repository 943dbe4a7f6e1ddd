import { Doubles, doubles, NONE } from "../linalg/arrays";
import { absoluteDot, copy, dot, larger, scale } from "../linalg/vector";
import { ExtendedModel } from "../moments/extended-model";
import { Model } from "../moments/model";
import { descendsCoordinates, expansionsFormMatrix } from "../plan";
import { Solution } from "../problem/solution";
import { Status } from "../problem/status";
import { CoordinateDescent } from "./coordinate-descent";
import { DrivenProgram } from "./driven-program";
import { WIDEST } from "./driver";
import { Expansion, MOST_EXPANSIONS } from "./expansion";
import { Problem, RISK_NEUTRAL } from "./problem";
import { Quadratic, weighSquares } from "./quadratic";
import { Solver } from "./solver";
import { RISKLESS } from "./tolerances";

/** Minimises a Lagrangian with smooth terms by Newton's method. Each step is a plain solve, on S plus a diagonal. */
@final
export class SmoothProgram extends DrivenProgram {
  /** Of the last step. Its multipliers hold for the true problem. */
  private readonly solver: Solver;
  private readonly plain: Problem;
  private readonly model: ExtendedModel;
  private readonly expansion: Expansion;
  private descent: CoordinateDescent | null = null;
  private solution: Solution = changetype<Solution>(0);
  private scores: Doubles = NONE;
  /** Sx at the last answer, and the objective's risk there. */
  private readonly product: Doubles;
  private ownRisk: f64 = 0;
  private readonly gradient: Doubles;
  private readonly kept: Doubles;

  constructor(problem: Problem) {
    super(problem, problem.limits.n);
    const n = problem.limits.n;
    const model = new ExtendedModel(n);
    const plain = new Problem(problem.limits, problem.gain, model.risk);
    plain.pull = doubles(n);
    plain.isStep = true;
    this.model = model;
    this.plain = plain;
    this.solver = new Solver(plain);
    this.expansion = new Expansion(problem);
    this.product = doubles(n);
    this.gradient = doubles(n);
    this.kept = doubles(n);
  }

  /** As `Solver.solve` does. */
  optimize(solution: Solution, model: Model, goal: f64, scores: Doubles): Status {
    if (expansionsFormMatrix(model.n, model.hasLowRank)) model.expectManyProducts();
    this.solution = solution;
    this.scores = scores;
    this.model.extend(model);
    this.plain.limits = this.problem.limits;
    const limits = this.problem.limits;
    const descends =
      !this.problem.isNearOptimum && descendsCoordinates(limits.n, limits.rows, model.isFormed);
    const first = descends ? this.approach(solution.weights, model, goal) : NaN;
    limits.tighten(solution.weights);
    this.expansion.begin(solution.weights);
    const status = descends ? this.solveFrom(goal, first) : this.solve(goal);
    solution.dualResidual = larger(solution.dualResidual, this.residual);
    return status;
  }

  minimize(riskTolerance: f64): Status {
    const problem = this.problem;
    const n = problem.limits.n;
    const solution = this.solution;
    const expansion = this.expansion;
    const x = solution.weights;
    const curvature = 1.0 + problem.addedCurvature;
    for (let step = 0; step < MOST_EXPANSIONS; step++) {
      if (expansion.isOutOfReach) return Status.Infeasible;
      this.pose(riskTolerance, 1.0 / curvature);
      const status = this.solver.solve(solution, this.model, riskTolerance / curvature, this.scores);
      if (status !== Status.Solved) return status;
      this.solver.writeMultipliers(solution);
      problem.limits.tighten(x);
      expansion.weighRows(solution.multipliers(n).from(n), curvature);
      const gross = larger(absoluteDot(x, problem.risk, n), problem.leastRisk());
      if (!expansion.follow(solution, riskTolerance, curvature, curvature * gross)) continue;
      this.measure();
      return status;
    }
    return Status.NoConvergence;
  }

  weights(): Doubles {
    return this.solution.weights;
  }

  risk(): f64 {
    const gross = absoluteDot(this.weights(), this.problem.risk, this.capacity);
    return this.ownRisk > RISKLESS * gross * gross ? this.ownRisk : 0;
  }

  /** It comes back. Under a power it is that of the tangents, and so may be too high. */
  highestGain(): f64 {
    const solution = this.solution;
    const variance = solution.variance;
    const residual = solution.dualResidual;
    const riskTolerance = solution.riskTolerance;
    copy(this.kept, solution.weights, this.capacity);
    const isSolved = this.solver.solve(solution, this.model, RISK_NEUTRAL, this.scores) === Status.Solved;
    const highest = isSolved ? this.problem.gain.total(solution.weights, this.capacity) : f64.MAX_VALUE;
    copy(solution.weights, this.kept, this.capacity);
    solution.variance = variance;
    solution.dualResidual = residual;
    solution.riskTolerance = riskTolerance;
    return highest;
  }

  /** Of the last solve. Those that prove a gain the highest hold for all weights that reach it. */
  writeMultipliers(solution: Solution): void {
    if (this.isAtTop) this.highestGain();
    this.solver.writeMultipliers(solution);
  }

  writeResponse(out: Doubles, risk: Quadratic | null): void {
    for (let i = 0; risk && i < this.capacity; i++)
      this.gradient[i] = risk.slopeAt(i, this.weights()[i], this.product[i]);
    this.solver.writeResponse(out, risk ? this.gradient : NONE);
  }

  inner(a: Doubles, b: Doubles): f64 {
    return this.solver.inner(a, b) / (1.0 + this.problem.addedCurvature);
  }

  protected ownTolerance(): f64 {
    this.measure();
    return this.risk() / this.problem.gain.total(this.weights(), this.capacity);
  }

  /** Moves the weights and the multipliers near their best, and returns the risk tolerance that goes with them. */
  private approach(x: Doubles, model: Model, goal: f64): f64 {
    const problem = this.problem;
    const power = problem.power;
    if (!this.descent) this.descent = new CoordinateDescent(problem);
    const descent = this.descent as CoordinateDescent;
    if (power) power.touch(power.centres);
    descent.approach(x, model, goal);
    if (goal !== RISK_NEUTRAL) return descent.riskTolerance;
    // The objective's risk takes half the multiplier of a limit on it, or else becomes negligible.
    let factor = (WIDEST * problem.typicalTolerance()) / descent.riskTolerance;
    let own: Quadratic | null = null;
    for (let k = 0; k < problem.riskLimits; k++)
      if (problem.isOwn(problem.riskLimit(k)) && problem.riskLimit(k).multiplier * factor > 2)
        own = problem.riskLimit(k);
    if (own) factor = 2.0 / own.multiplier;
    for (let k = 0; k < problem.riskLimits; k++) problem.riskLimit(k).multiplier *= factor;
    if (own) own.multiplier = 1;
    return factor * descent.riskTolerance;
  }

  /** States the expansion as a plain problem, scaled to hold S once. */
  private pose(riskTolerance: f64, share: f64): void {
    const plain = this.plain;
    const expansion = this.expansion;
    const n = this.capacity;
    expansion.pose(riskTolerance);
    this.model.addDiagonal(share, expansion.diagonal);
    scale(plain.pull, -share, expansion.pull, n);
    plain.pullSize = this.problem.subtractPull(plain.pull);
    scale(plain.pull, -1.0, plain.pull, n);
    if (this.problem.centre !== NONE)
      plain.pullSize += share * absoluteDot(this.problem.centre, plain.risk, n);
  }

  private measure(): void {
    const problem = this.problem;
    const n = this.capacity;
    const x = this.weights();
    this.model.base.multiply(this.product, x);
    const variance = dot(x, this.product, n);
    this.solution.variance = variance;
    this.ownRisk = variance + weighSquares(problem.diagonal, x, problem.centre, n);
    for (let k = 0; k < problem.riskLimits; k++)
      problem.riskLimit(k).value = problem.riskLimit(k).valueAt(x, variance, n);
  }
}
