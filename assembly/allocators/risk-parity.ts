/** Risk parity: the highest exp(Σ bᵢ ln wᵢ) / risk(w). Where no limit binds, each asset has its budget's share of the risk. */
import { Doubles, NONE, zeros } from "../linalg/arrays";
import { dot, fill } from "../linalg/vector";
import { Model } from "../moments/model";
import { SHORTFALL } from "../problem/limits";
import { Mandate } from "../problem/mandate";
import { Solution } from "../problem/solution";
import { Status } from "../problem/status";
import { Measure } from "../scenarios/measure";
import { Allocator } from "./allocator";
import { Barrier, Minimizer } from "./barrier";
import { EqualRisks } from "./equal-risks";
import { MeanVariance } from "./mean-variance";
import { MinRisk } from "./min-risk";

@final
class VarianceParity extends MeanVariance implements Minimizer {
  private readonly equalRisks: EqualRisks;
  private barrier: Barrier | null = null;
  /** Whether the last answer met the limits without being told of them. */
  private isFree: bool = false;

  constructor(
    mandate: Mandate,
    private readonly budgets: Doubles,
  ) {
    super(mandate, 0, false, false);
    this.equalRisks = new EqualRisks(budgets, mandate.limits.n);
  }

  protected choose(solution: Solution, model: Model): Status {
    const x = solution.weights;
    const mandate = this.mandate;
    const status = this.equalRisks.solve(x, model, this.limits.usualSum);
    if (status === Status.AllConstant) return status;
    mandate.settle(x);
    this.isFree = status === Status.Solved && mandate.isPolyhedral && this.limits.violation(x) <= SHORTFALL;
    if (this.isFree) {
      solution.variance = this.equalRisks.variance;
      solution.dualResidual = this.equalRisks.residual;
      return status;
    }
    if (!this.barrier) this.barrier = new Barrier(this.budgets, model.n);
    const barrier = this.barrier as Barrier;
    this.problem.diagonal = barrier.diagonal;
    this.problem.centre = barrier.centre;
    this.score(model);
    return barrier.solve(this, this.problem, solution, model);
  }

  writeMultipliers(solution: Solution): void {
    if (this.isFree) {
      fill(solution.multipliers(this.limits.n), 0, this.limits.n + this.limits.rows);
      solution.varianceWeight = 1;
    } else super.writeMultipliers(solution);
  }

  scaleWithinRisks(solution: Solution): f64 {
    return this.roomToScale(solution);
  }

  isSquared(): bool {
    return true;
  }

  step(solution: Solution, model: Model, _isFirst: bool): Status {
    const status = this.solver.solve(solution, model, 0, this.scores);
    this.mandate.settle(solution.weights);
    return status;
  }

  riskAt(x: Doubles, model: Model): f64 {
    model.multiply(this.spare, x);
    return dot(x, this.spare, model.n);
  }
}

/** It starts from the parity of the variance. */
@final
class ScenarioParity extends MinRisk implements Minimizer {
  private readonly equalRisks!: EqualRisks;

  constructor(
    mandate: Mandate,
    measure: Measure,
    budgets: Doubles,
    private readonly barrier: Barrier,
  ) {
    super(mandate, measure, false, barrier.diagonal);
    this.problem.centre = barrier.centre;
    this.equalRisks = new EqualRisks(budgets, mandate.limits.n);
  }

  protected choose(solution: Solution, model: Model): Status {
    if (this.equalRisks.solve(solution.weights, model, this.limits.usualSum) === Status.AllConstant)
      return Status.AllConstant;
    this.score(model);
    const status = this.barrier.solve(this, this.problem, solution, model);
    return status === Status.Riskless ? Status.NoRiskToShare : status;
  }

  scaleWithinRisks(solution: Solution): f64 {
    return this.roomToScale(solution);
  }

  isSquared(): bool {
    return this.program.weighsSquare;
  }

  step(solution: Solution, model: Model, isFirst: bool): Status {
    const status = isFirst ? this.optimize(solution, model) : this.program.resume(0, 0);
    this.mandate.settle(solution.weights);
    return status;
  }

  riskAt(x: Doubles, _model: Model): f64 {
    const risk = this.riskOf(x);
    return this.program.weighsSquare ? risk * risk : risk;
  }
}

/** Without `given` budgets all are equal, and without a `measure` the risk is the volatility. */
export function riskParityAllocator(mandate: Mandate, given: Doubles, measure: Measure | null): Allocator {
  const n = mandate.limits.n;
  const budgets = zeros(n);
  for (let i = 0; i < mandate.assets; i++) budgets[i] = given === NONE ? 1 : given[i];
  if (measure) return new ScenarioParity(mandate, measure, budgets, new Barrier(budgets, n));
  return new VarianceParity(mandate, budgets);
}
