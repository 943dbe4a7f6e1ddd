import { Perspective } from "../branch/perspective";
import { Selection } from "../branch/selection";
import { Doubles } from "../linalg/arrays";
import { absoluteDot, dot, larger, multiplyAdd, smaller } from "../linalg/vector";
import { FactorModel } from "../moments/factor-model";
import { Model } from "../moments/model";
import { Mandate } from "../problem/mandate";
import { Solution } from "../problem/solution";
import { Status } from "../problem/status";
import { SURELY_POSITIVE } from "../solver/active-set";
import { enlarge } from "../solver/enlarge";
import { Goal } from "../solver/goal";
import { TANGENCY } from "../solver/problem";
import { RISKLESS } from "../solver/risk";
import { Solver } from "../solver/solver";
import { pickBestAsset, VertexSearch } from "../solver/vertex-search";
import { Allocator } from "./allocator";
import { Optimizer } from "./optimizer";

/** Past this, forming the covariance takes longer than the passes of a default search. */
const MOST_FORMED_ASSETS: i32 = 4000;
/** Splitting the covariance for the perspective bound takes about 14·n³ multiply-adds. */
const MOST_SPLIT_ASSETS: i32 = 600;

/** The objectives whose risk is a variance: the Sharpe ratio, utility, the variance itself and the tracking error. */
export class MeanVariance extends Optimizer {
  protected solver!: Solver;
  private perspective: Perspective | null = null;
  private vertexSearch: VertexSearch | null = null;

  constructor(
    mandate: Mandate,
    readonly goal: Goal,
  ) {
    super(mandate, goal.riskTolerance !== TANGENCY);
    this.solver = new Solver(this.problem);
  }

  protected score(model: Model): void {
    const excess = this.problem.gain.coefficients;
    const t = this.goal.riskTolerance;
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
    const status = this.solver.solve(solution, model, this.goal, this.scores);
    if (this.goal.riskTolerance !== TANGENCY) return status;
    if (status === Status.NoPositiveMean) return this.chooseVertex(solution, model);
    if (
      status === Status.Solved &&
      enlarge(
        solution.weights,
        this.problem,
        this.problem.trackingRoom(solution.weights, solution.variance),
        this.spare,
      )
    )
      return this.solver.solve(solution, model, this.goal, this.scores);
    return status;
  }

  loss(solution: Solution): f64 {
    const problem = this.problem;
    const goal = this.goal;
    const n = problem.limits.n;
    const gain = problem.gain.total(solution.weights, n);
    if (goal.maxVariance < Infinity) return -(gain + this.riskFree);
    // A sure loss has a ratio of minus infinity, but is still a portfolio.
    if (goal.riskTolerance === TANGENCY)
      return gain === 0 ? 0 : smaller(-gain / sqrt(larger(0, solution.variance)), f64.MAX_VALUE);
    const tracking = goal.trackingWeight === 0 ? 0 : dot(solution.weights, problem.benchmarkProduct, n);
    return this.lossAt(0.5 * solution.variance - tracking - goal.riskTolerance * gain, solution.weights);
  }

  beginSearch(model: Model, holdings: i32): void {
    const needsNoMatrix = model.expectManySolves(holdings) || model.hasLowRank;
    const mostFormed = needsNoMatrix ? MOST_SPLIT_ASSETS : MOST_FORMED_ASSETS;
    if (model.n <= mostFormed) model.expectManyProducts();
  }

  beginBounds(model: Model, weights: Doubles): bool {
    const isQuadratic = this.goal.riskTolerance !== TANGENCY && this.goal.maxVariance === Infinity;
    const isAffordable = (model.isFormed || model instanceof FactorModel) && model.n <= MOST_SPLIT_ASSETS;
    if (!isQuadratic || !isAffordable || this.problem.maxTrackingVariance < Infinity) return false;
    if (!this.perspective) this.perspective = new Perspective(this.problem);
    return (this.perspective as Perspective).begin(model, weights);
  }

  bound(solution: Solution, model: Model, selection: Selection): f64 {
    selection.limits.clamp(solution.weights, solution.weights);
    const objective = (this.perspective as Perspective).bound(
      solution,
      model,
      selection,
      this.goal,
      this.scores,
    );
    return this.lossAt(objective, solution.weights);
  }

  writeMultipliers(solution: Solution): void {
    if (!Number.isNaN(solution.riskTolerance)) this.solver.writeMultipliers(solution);
  }

  /** The loss at a value of the objective of `Problem`. A risk that is only rounding is 0. */
  private lossAt(objective: f64, weights: Doubles): f64 {
    const problem = this.problem;
    const goal = this.goal;
    if (goal.riskTolerance > 0) return objective / goal.riskTolerance - this.riskFree;
    const variance = 2.0 * objective + goal.trackingWeight * problem.benchmarkVariance;
    const gross = absoluteDot(weights, problem.risk, problem.limits.n);
    return variance > RISKLESS * gross * gross ? sqrt(variance) : 0;
  }

  /** Where nothing has a positive gain. The weights arrive holding the highest. */
  private chooseVertex(solution: Solution, model: Model): Status {
    const problem = this.problem;
    const weights = solution.weights;
    const isLinear = !problem.gain.hasKinks && problem.maxTrackingVariance === Infinity;
    const isZero =
      problem.gain.total(weights, model.n) >= -SURELY_POSITIVE * problem.gain.size(weights, model.n);
    const isProved = (isLinear && pickBestAsset(weights, problem.limits, this.scores)) || isZero;
    if (!isProved && problem.maxTrackingVariance === Infinity) {
      if (!this.vertexSearch) this.vertexSearch = new VertexSearch(problem, this.greedy);
      (this.vertexSearch as VertexSearch).search(weights, model, this.scores);
    }
    model.multiply(this.spare, weights);
    solution.variance = dot(weights, this.spare, model.n);
    solution.riskTolerance = solution.trackingWeight = NaN;
    solution.dualResidual = isProved ? 0 : Infinity;
    return isProved ? Status.NoPositiveMean : Status.NoPositiveMeanSearched;
  }
}

export function maxSharpeAllocator(mandate: Mandate): Allocator {
  return new MeanVariance(mandate, new Goal(TANGENCY));
}

/** Minimises variance / 2 - riskTolerance · net mean. */
export function meanVarianceAllocator(mandate: Mandate, riskTolerance: f64): Allocator {
  return new MeanVariance(mandate, new Goal(riskTolerance));
}

export function minTrackingErrorAllocator(mandate: Mandate): Allocator {
  const goal = new Goal(0);
  goal.trackingWeight = 1;
  return new MeanVariance(mandate, goal);
}
