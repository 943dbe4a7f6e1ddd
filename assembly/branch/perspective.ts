import { Doubles, doubles, NONE } from "../linalg/arrays";
import { Matrix } from "../linalg/matrix";
import { absoluteSum, copy, countNonzero, dot, scale, smaller } from "../linalg/vector";
import { FactorModel } from "../moments/factor-model";
import { Model } from "../moments/model";
import { Solution } from "../problem/solution";
import { Status } from "../problem/status";
import { Problem } from "../solver/problem";
import { Solver } from "../solver/solver";
import { countSolve } from "../solver/work";
import { DiagonalSplit } from "./diagonal";
import { OPEN, Selection } from "./selection";

/** Of a factor model's specific variances. The rest keeps the relaxed problem strictly convex. */
const SPECIFIC_SHARE: f64 = 0.98;

/**
 * The perspective bound (Frangioni and Gentile, 2006). With a price λ on each holding, an asset's own variance
 * d·x² and its price come to at least (d - e)·x² + 2·√(eλ)·|x|, for any e from 0 to d. That is the same problem with a
 * lighter diagonal and a linear term. Every e and λ gives a bound, and the best are those that touch at the optimum.
 */
@final
export class Perspective {
  private split: DiagonalSplit | null = null;
  /** Each asset's own variance. */
  private readonly own: Doubles;
  private readonly relaxed: Problem;
  private readonly solver: Solver;
  /** Holds a copy of S, whose diagonal each bound lightens. */
  private readonly model: Model;
  private readonly variances: Doubles;
  private readonly sizes: Doubles;
  private rootPrice: f64 = 0;

  constructor(private readonly problem: Problem) {
    const n = problem.limits.n;
    const relaxed = new Problem(problem.limits, problem.gain, problem.risk);
    relaxed.pull = doubles(n);
    this.model = new Model(NONE, n, new Matrix().grow(n, 0, n));
    this.own = doubles(n);
    this.relaxed = relaxed;
    this.solver = new Solver(relaxed);
    this.variances = doubles(n);
    this.sizes = doubles(n);
  }

  /** `weights` tell which assets matter. Returns false where no asset has a variance of its own. */
  begin(model: Model, weights: Doubles): bool {
    const n = model.n;
    const least = absoluteSum(weights, n) / f64(n);
    for (let i = 0; i < n; i++) {
      copy(this.model.matrix().row(i), model.row(i), n);
      this.variances[i] = this.model.matrix().row(i)[i];
      this.model.risk[i] = model.risk[i];
      this.model.isConstant[i] = model.isConstant[i];
      this.sizes[i] = abs(weights[i]) + least;
    }
    this.rootPrice = 0;
    if (model instanceof FactorModel) {
      scale(this.own, SPECIFIC_SHARE, model.lowRank().diagonal, n);
      return true;
    }
    if (!this.split) this.split = new DiagonalSplit(n, this.own);
    return (this.split as DiagonalSplit).fit(model.matrix(), this.sizes);
  }

  /** A floor under the objective of `Problem`, touching at the solution's weights, which it then moves. */
  bound(solution: Solution, selection: Selection, riskTolerance: f64, scores: Doubles): f64 {
    const model = this.model;
    const n = model.n;
    const weights = solution.weights;
    const relaxed = this.relaxed;
    const rootPrice = this.findRootPrice(weights, selection);
    relaxed.limits = selection.limits;
    relaxed.risk = model.risk;
    relaxed.pullSize = this.problem.pullSize + rootPrice;
    for (let i = 0; i < n; i++) {
      const sign = signOf(i, selection);
      const root =
        sign === 0 || rootPrice === 0 ? 0 : smaller(sqrt(this.own[i]), rootPrice / abs(weights[i]));
      const pull = this.problem.pull === NONE ? 0 : this.problem.pull[i];
      model.matrix().row(i)[i] = this.variances[i] - root * root;
      relaxed.pull[i] = pull - sign * root * rootPrice;
    }
    countSolve(n, countNonzero(weights, n));
    const status = this.solver.solve(solution, model, riskTolerance, scores);
    if (status !== Status.Solved) return status === Status.Infeasible ? Infinity : -Infinity;
    const linear = dot(weights, relaxed.pull, n) + riskTolerance * relaxed.gain.total(weights, n);
    return 0.5 * (solution.variance - rootPrice * rootPrice * f64(selection.slots)) - linear;
  }

  /** The √λ at which these weights just fill the slots, each asset taking min(1, √(d/λ)·|x|) of one. */
  private findRootPrice(weights: Doubles, selection: Selection): f64 {
    const n = selection.limits.n;
    for (let i = 0; i < n; i++) this.sizes[i] = signOf(i, selection) * weights[i] * sqrt(this.own[i]);
    let price = Infinity;
    for (let whole = -1; ; ) {
      let total = 0.0;
      let count = 0;
      for (let i = 0; i < n; i++) {
        if (this.sizes[i] > price) count++;
        else total += this.sizes[i];
      }
      if (count === whole || count >= selection.slots) break;
      whole = count;
      price = total / f64(selection.slots - count);
    }
    // Left to itself the price swings from node to node, and the search takes five times as long.
    this.rootPrice = this.rootPrice === 0 ? price : 0.5 * (price + this.rootPrice);
    return this.rootPrice;
  }
}

/** The sign that an open asset's weight must have, or 0 if it is decided or may take either. */
function signOf(i: i32, selection: Selection): f64 {
  if (selection.choices[i] !== OPEN) return 0;
  return f64(i32(selection.limits.low[i] >= 0) - i32(selection.limits.high[i] <= 0));
}
