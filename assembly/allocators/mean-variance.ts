import { Perspective } from "../branch/perspective";
import { Selection } from "../branch/selection";
import { Doubles, NONE } from "../linalg/arrays";
import { absoluteDot, clamp, dot, fill, larger, multiplyAdd, smaller } from "../linalg/vector";
import { Model } from "../moments/model";
import { boundsByPerspective, searchFormsMatrix } from "../plan";
import { VarianceDoubts } from "../problem/doubts";
import { DOUBTFUL_WEIGHT, isEndless, Limits } from "../problem/limits";
import { Mandate } from "../problem/mandate";
import { Solution } from "../problem/solution";
import { Status } from "../problem/status";
import { LimitedSolver } from "../scenarios/limited-solver";
import { enlarge } from "../solver/enlarge";
import { RISK_NEUTRAL, TANGENCY } from "../solver/problem";
import { Quadratic, weighSquares } from "../solver/quadratic";
import { RISKLESS, SURELY_POSITIVE } from "../solver/tolerances";
import { VarianceSolver } from "../solver/variance-solver";
import { pickBestWeight, VertexSearch } from "../solver/vertex-search";
import { Allocator } from "./allocator";
import { Optimizer } from "./optimizer";

/** Where modest bounds still leave the weights a leverage that drowns a limit, the next are this much narrower. */
const NARROWING: f64 = 0.01;

/** The objectives whose risk is a variance: the Sharpe ratio, utility, the variance itself and the tracking error. */
export class MeanVariance extends Optimizer {
  protected solver!: VarianceSolver;
  /** The same solver, where risks of scenarios are limited. */
  private limited: LimitedSolver | null = null;
  private perspective: Perspective | null = null;
  private modest: Limits | null = null;
  private vertexSearch: VertexSearch | null = null;

  /** @param goal - A risk tolerance, which may be `TANGENCY` or `RISK_NEUTRAL`. */
  constructor(
    mandate: Mandate,
    protected goal: f64,
    isActive: bool = false,
    holdsCash: bool = goal !== TANGENCY,
  ) {
    super(mandate, holdsCash);
    if (isActive) this.problem.pull = (this.tracking as Quadratic).pull;
    if (mandate.doubts) this.problem.diagonal = (mandate.doubts as VarianceDoubts).objective;
    if (mandate.doubts && isActive) this.problem.centre = mandate.benchmark;
    if (goal === RISK_NEUTRAL && !this.volatility) this.breakTiesByVariance();
    if (mandate.scenarioLimits.length > 0)
      this.limited = new LimitedSolver(this.problem, mandate.scenarioLimits, goal === RISK_NEUTRAL);
    this.solver = this.limited ? (this.limited as VarianceSolver) : new VarianceSolver(this.problem);
  }

  /** A limit that is never reached brings in the driver, which comes to the highest gain along the frontier. */
  private breakTiesByVariance(): void {
    const variance = new Quadratic();
    variance.limit = f64.MAX_VALUE;
    this.problem.addRiskLimit(variance);
  }

  protected score(model: Model): void {
    if (this.limited) (this.limited as LimitedSolver).use(model, this.riskFree);
    const excess = this.problem.gain.coefficients;
    const t = this.goal === RISK_NEUTRAL ? 0 : this.goal;
    const risks = model.risk;
    const scores = this.scores;
    const lowest = f64x2.splat(-f64.MAX_VALUE);
    for (let i = 0, n = model.n; i < n; i += 2) {
      const risk = risks.pair(i);
      const score =
        t === TANGENCY
          ? f64x2.div(excess.pair(i), risk)
          : multiplyAdd(f64x2.mul(f64x2.splat(t), excess.pair(i)), f64x2.splat(-0.5), f64x2.mul(risk, risk));
      scores.setPair(i, f64x2.pmax(lowest, score));
    }
    if (t !== TANGENCY || model.constants === 0) return;
    for (let i = 0; i < model.n; i++) if (model.isConstant[i]) scores[i] = -f64.MAX_VALUE;
  }

  optimize(solution: Solution, model: Model): Status {
    let status = this.solver.solve(solution, model, this.goal, this.scores);
    for (let most = DOUBTFUL_WEIGHT; this.goal === 0 && most > 1; most *= NARROWING) {
      if (status !== Status.Riskless && !isEndless(solution.weights, model.n)) break;
      status = this.solveFromWithin(solution, model, most);
    }
    if (this.goal !== TANGENCY) return status;
    if (status === Status.NoPositiveMean) return this.chooseVertex(solution, model);
    if (
      status === Status.Solved &&
      !this.problem.power &&
      enlarge(solution.weights, this.problem, this.roomToScale(solution), this.spare)
    )
      return this.solver.solve(solution, model, this.goal, this.scores);
    return status;
  }

  protected roomToScale(solution: Solution): f64 {
    const limited = this.limited;
    const room = this.problem.roomToScale(solution.weights, solution.variance);
    return limited ? smaller(room, limited.program.limits.roomToScale(solution.weights)) : room;
  }

  /**
   * An asset with next to no risk can hedge at any leverage what others hedge at little. From the optimum within
   * modest bounds, the weights go on only if that lowers the variance.
   */
  private solveFromWithin(solution: Solution, model: Model, most: f64): Status {
    const problem = this.problem;
    const given = problem.limits;
    if (!this.modest) this.modest = given.withOwnBounds();
    const modest = this.modest as Limits;
    for (let i = 0; i < given.n; i++) {
      modest.low[i] = clamp(-most, given.low[i], given.high[i]);
      modest.high[i] = clamp(most, given.low[i], given.high[i]);
    }
    fill(solution.weights, 0, given.n);
    modest.clamp(solution.weights, solution.weights);
    problem.keepsLimits = false;
    problem.limits = modest;
    this.solver.solve(solution, model, 0, this.scores);
    problem.limits = given;
    return this.solver.solve(solution, model, 0, this.scores);
  }

  loss(solution: Solution): f64 {
    const problem = this.problem;
    const goal = this.goal;
    const n = problem.limits.n;
    const gain = problem.gain.total(solution.weights, n) - problem.penalty;
    const variance = solution.variance + weighSquares(problem.diagonal, solution.weights, problem.centre, n);
    if (goal === RISK_NEUTRAL) return -(gain + this.riskFree);
    // A sure loss has a ratio of minus infinity, but is still a portfolio.
    if (goal === TANGENCY) return gain === 0 ? 0 : smaller(-gain / sqrt(larger(0, variance)), f64.MAX_VALUE);
    const tracking = problem.pull === NONE ? 0 : dot(solution.weights, problem.pull, n);
    return this.lossAt(0.5 * variance - tracking - goal * gain, solution.weights);
  }

  beginSearch(model: Model, holdings: i32): void {
    const hasCheapProducts = model.expectManySolves(holdings) || model.hasLowRank;
    if (searchFormsMatrix(model.n, hasCheapProducts)) model.expectManyProducts();
  }

  beginBounds(model: Model, weights: Doubles): bool {
    const isQuadratic = this.goal !== TANGENCY && this.goal !== RISK_NEUTRAL && !this.problem.needsExpansion;
    if (!isQuadratic || this.problem.limitsRisk || this.limited || !(model.isFormed || model.isFactored))
      return false;
    if (!boundsByPerspective(model.n)) return false;
    if (!this.perspective) this.perspective = new Perspective(this.problem);
    return (this.perspective as Perspective).begin(model, weights);
  }

  bound(solution: Solution, selection: Selection): f64 {
    selection.limits.clamp(solution.weights, solution.weights);
    const objective = (this.perspective as Perspective).bound(solution, selection, this.goal, this.scores);
    return this.lossAt(objective, solution.weights);
  }

  describeScenarioLimits(weights: Doubles): void {
    if (this.limited) (this.limited as LimitedSolver).program.limits.describe(weights);
  }

  writeMultipliers(solution: Solution): void {
    if (Number.isNaN(solution.riskTolerance)) return;
    const problem = this.problem;
    const volatility = this.volatility;
    this.solver.writeMultipliers(solution);
    if (this.limited && (this.limited as LimitedSolver).weighsOnlyGain) {
      this.writeRiskWeights(solution, 1);
      solution.varianceWeight = 0;
      return;
    }
    this.writeRiskWeights(solution, this.solver.isAtTop ? 0 : 1.0 / (1.0 + problem.addedCurvature));
    solution.varianceWeight = this.solver.isAtTop
      ? 0
      : 1.0 - solution.trackingWeight - solution.volatilityWeight;
    if (this.solver.isAtTop) solution.riskTolerance = 1;
    if (this.goal !== RISK_NEUTRAL || this.isAtOwnLimit()) return;
    // The variance only breaks ties for the highest gain, or stands in for a part of the multiplier of its limit.
    if (volatility && volatility.multiplier > 0 && problem.isOwn(volatility))
      solution.volatilityWeight += solution.varianceWeight;
    solution.varianceWeight = 0;
  }

  /** Whether a limit that the rule itself puts on its variance held the last answer back. */
  protected isAtOwnLimit(): bool {
    return false;
  }

  /** The loss at a value of the objective of `Problem`. A risk that is only rounding is 0. */
  private lossAt(objective: f64, weights: Doubles): f64 {
    const problem = this.problem;
    const goal = this.goal;
    if (goal > 0) return objective / goal - this.riskFree;
    const variance = 2.0 * objective + (problem.pull === NONE ? 0 : (this.tracking as Quadratic).constant);
    const gross = absoluteDot(weights, problem.risk, problem.limits.n);
    return variance > RISKLESS * gross * gross ? sqrt(variance) : 0;
  }

  /** Where nothing has a positive gain. The weights arrive holding the highest. */
  private chooseVertex(solution: Solution, model: Model): Status {
    const problem = this.problem;
    const weights = solution.weights;
    const isPolyhedral = this.mandate.isPolyhedral && problem.limits.slacks === 0;
    const isLinear = isPolyhedral && !problem.gain.hasKinks;
    const isZero =
      problem.gain.total(weights, model.n) - problem.penalty >=
      -SURELY_POSITIVE * problem.gain.size(weights, model.n);
    const isProved = (isLinear && pickBestWeight(weights, problem.limits, this.scores)) || isZero;
    if (!isProved && isPolyhedral) {
      if (!this.vertexSearch) this.vertexSearch = new VertexSearch(problem, this.greedy);
      (this.vertexSearch as VertexSearch).search(weights, model, this.scores);
    }
    model.multiply(this.spare, weights);
    solution.variance = dot(weights, this.spare, model.n);
    solution.riskTolerance = NaN;
    solution.dualResidual = isProved ? 0 : Infinity;
    return isProved ? Status.NoPositiveMean : Status.NoPositiveMeanSearched;
  }
}

export function maxSharpeAllocator(mandate: Mandate): Allocator {
  return new MeanVariance(mandate, TANGENCY);
}

export function maxMeanAllocator(mandate: Mandate, holdsCash: bool): Allocator {
  return new MeanVariance(mandate, RISK_NEUTRAL, false, holdsCash);
}

/** Minimises variance / 2 - riskTolerance · gain. */
export function meanVarianceAllocator(mandate: Mandate, riskTolerance: f64, isActive: bool): Allocator {
  return new MeanVariance(mandate, riskTolerance, isActive);
}
