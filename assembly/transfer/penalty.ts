import { Allocator } from "../allocators/allocator";
import { MeanVariance } from "../allocators/mean-variance";
import { Doubles, doubles } from "../linalg/arrays";
import { Ranking } from "../linalg/ranking";
import { addScaled, copy, dot, fill } from "../linalg/vector";
import { Model } from "../moments/model";
import { Mandate } from "../problem/mandate";
import { Solution } from "../problem/solution";
import { isFailure, Status } from "../problem/status";
import { Ascent, Objective } from "../solver/ascent";
import { ratioWithGradient } from "../solver/face-finder";
import { TANGENCY } from "../solver/problem";

const SINGLE_ASSET_STARTS: i32 = 5;
const TOLERANCE: f64 = 1e-12;
const MOST_STEPS: i32 = 20000;
/** A later start must win by this much, so that ties always fall the same way. */
const MARGIN: f64 = 1e-12;

/** The Sharpe ratio less penalty · ‖x - anchor‖². */
@final
class PenalizedSharpe extends Objective {
  model: Model | null = null;

  constructor(
    private readonly excess: Doubles,
    readonly anchor: Doubles,
    private readonly penalty: f64,
    private readonly gap: Doubles,
  ) {
    super();
  }

  evaluate(gradient: Doubles, x: Doubles): f64 {
    const model = this.model as Model;
    const n = model.n;
    model.multiply(gradient, x);
    const ratio = ratioWithGradient(gradient, x, this.excess, n);
    addScaled(this.gap, x, -1.0, this.anchor, n);
    addScaled(gradient, gradient, -2.0 * this.penalty, this.gap, n);
    return ratio - this.penalty * dot(this.gap, this.gap, n);
  }
}

/** Cao et al. (2023): the target's Sharpe ratio, held near a source's allocation. Not concave, so it starts several times. */
@final
class PenaltyTransfer extends MeanVariance {
  private readonly objective: PenalizedSharpe;
  private readonly ascent: Ascent;
  private readonly ranking: Ranking;
  private readonly x: Doubles;
  private best: f64 = 0;

  /** `anchor` holds the source's allocation whenever `allocate` is called. */
  constructor(mandate: Mandate, anchor: Doubles, penalty: f64) {
    super(mandate, TANGENCY, false, false);
    const n = mandate.limits.n;
    this.ascent = new Ascent(n);
    this.ranking = new Ranking(n);
    this.x = doubles(n);
    this.objective = new PenalizedSharpe(mandate.gain.coefficients, anchor, penalty, doubles(n));
  }

  protected choose(solution: Solution, model: Model): Status {
    const weights = solution.weights;
    const n = model.n;
    const start = this.spare;
    model.matrix();
    const status = this.solve(solution, model);
    if (isFailure(status)) return status;
    solution.variance = solution.dualResidual = solution.riskTolerance = NaN;
    this.objective.model = model;
    this.best = -Infinity;
    this.climbFrom(weights, weights);
    this.climbFrom(weights, this.objective.anchor);
    fill(start, 1.0 / f64(n), n);
    this.climbFrom(weights, start);
    const assets = this.ranking.rank(this.scores, n, -f64.MAX_VALUE);
    for (let k = 0; k < SINGLE_ASSET_STARTS && assets.remaining > 0; k++) {
      fill(start, 0, n);
      start[assets.next()] = 1;
      this.climbFrom(weights, start);
    }
    return status === Status.NoPositiveMeanSearched ? Status.NoPositiveMean : status;
  }

  /** Keeps the peak above `start` in `weights` if it is the highest so far. */
  private climbFrom(weights: Doubles, start: Doubles): void {
    const n = this.problem.limits.n;
    const region = this.region();
    region.project(this.x, start);
    const value = this.ascent.climb(this.x, n, this.objective, region, TOLERANCE, MOST_STEPS);
    if (!(value > this.best + MARGIN) || isFailure(region.status)) return;
    this.best = value;
    copy(weights, this.x, n);
  }
}

export function penaltyAllocator(mandate: Mandate, anchor: Doubles, penalty: f64): Allocator {
  return new PenaltyTransfer(mandate, anchor, penalty);
}
