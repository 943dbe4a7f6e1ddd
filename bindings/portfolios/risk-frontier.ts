import type { Problem } from "../problem/problem.ts";
import type { CheckedRisk } from "../problem/risk.ts";
import type { CoreJob } from "../wasm/core.ts";
import type { Model } from "../wasm/model.ts";
import type { Mandate } from "../wasm/problem.ts";
import type { Solution } from "../wasm/solution.ts";
import { Frontier, Solver } from "../wasm/solver.ts";
import { isFailure, Status } from "../wasm/status.ts";

/** A target this near an end of the frontier, relatively, is that end as somebody rounded it. */
const END_TOLERANCE = 1e-9;

/** The least risk for each mean. Each point is a solve, which starts from the one before. `solve` must come first. */
export class RiskFrontier
  implements Pick<Frontier, "mandate" | "solution" | "readsMatrix" | "solve" | "corners" | "point">
{
  /** Of the variance, whose top has the same mean. */
  readonly #variance: Frontier;
  readonly #solver: Solver;
  readonly #problem: Problem;
  readonly #riskFree: number;
  #lowest!: Solution;
  #top!: ReturnType<Frontier["corners"]>;

  constructor(job: CoreJob, problem: Problem, riskFree: number, risk: CheckedRisk) {
    this.#problem = problem;
    this.#riskFree = riskFree;
    this.#variance = new Frontier(job, problem, 2);
    // Any finite mean gives the mandate the row that each point then moves.
    this.#solver = new Solver(job, { kind: "min-risk", risk }, { ...problem, minMean: 0 });
  }

  get mandate(): Mandate {
    return this.#variance.mandate;
  }

  get solution(): Solution {
    return this.#variance.solution;
  }

  get readsMatrix(): boolean {
    return this.#variance.readsMatrix;
  }

  solve(model: Model, riskFree: number): Solution {
    const calmest = this.#variance.solve(model, riskFree);
    if (isFailure(calmest.status)) return calmest;
    this.#top = this.#variance.corners();
    this.#lowest = this.#solveAt(model, -Infinity);
    return this.#lowest;
  }

  /** The means of its two ends. */
  corners(): { status: Status; means: number[] } {
    const { status, means } = this.#top;
    return { status, means: [this.#lowest.mean, ...means.slice(-1)] };
  }

  /** The efficient portfolio with that mean, or else the nearer end. */
  point(model: Model, target: number): Solution {
    const lowest = this.#lowest;
    const top = this.#top.means.at(-1) ?? Infinity;
    const size = Math.abs(target) + Math.abs(this.#riskFree);
    const isNear = (mean: number): boolean => Math.abs(target - mean) <= END_TOLERANCE * size;
    if (isNear(lowest.mean)) return { ...lowest, weights: lowest.weights.slice() };
    if (target < lowest.mean)
      return { ...lowest, weights: lowest.weights.slice(), status: Status.belowFrontier };
    if (target > top && !isNear(top)) return { ...lowest, mean: top, status: Status.aboveFrontier };
    // Under a tracking limit the top is a lone portfolio with infinite multipliers, so it is met from just below.
    const margin = this.#problem.maxTrackingError < Infinity ? END_TOLERANCE * (target - lowest.mean) : 0;
    return this.#solveAt(model, Math.min(target, top - margin));
  }

  #solveAt(model: Model, mean: number): Solution {
    this.#solver.mandate.setMinMean(Math.max(mean, this.#problem.minMean));
    const solution = this.#solver.solve(model, this.#riskFree, false);
    return { ...solution, weights: solution.weights.slice() };
  }
}
