/** The allocators of the core module, and the one record in which they all answer. */
import type { Problem } from "../problem/problem.ts";
import { advance, type Doubles, NONE } from "./boundary.ts";
import type { AllocatorHandle, CoreJob, LimitsHandle, ProjectorHandle } from "./core.ts";
import type { Model } from "./model.ts";
import { loadProblem } from "./problem.ts";
import { Status } from "./status.ts";

/** What turns moments into weights. Rates are per period. */
export type Rule =
  | { kind: "max-sharpe" | "min-variance" | "risk-parity" | "hrp" }
  | { kind: "mean-variance"; riskAversion: number }
  | { kind: "target-mean"; mean: number }
  | { kind: "target-volatility"; volatility: number }
  /** The Sharpe ratio less penalty · ‖w - anchor‖². `anchor` is read anew at each solve. */
  | { kind: "transfer-penalty"; penalty: number; anchor: Float64Array };

/** A figure that the rule does not know is NaN. */
export interface Solution {
  status: Status;
  /** After a failure, where the solver stopped. */
  weights: Float64Array;
  mean: number;
  variance: number;
  /** The largest violation of a limit, and of the optimality conditions. Both are free of scale. */
  primalResidual: number;
  dualResidual: number;
  iterations: number;
  /** Of the budget, and then of each row. Absent where the rule has none. */
  multipliers: Float64Array | undefined;
  /** The columns whose returns do not vary. */
  constants: number[];
}

/** The doubles that the kernels write before the weights. Mirrors `assembly/allocators/fit.ts`. */
const Field = {
  mean: 0,
  variance: 1,
  primalResidual: 2,
  dualResidual: 3,
  iterations: 4,
  constants: 5,
  weights: 6,
} as const;

function loadRule({ kernels }: CoreJob, rule: Rule, limits: LimitsHandle, anchor: Doubles): AllocatorHandle {
  switch (rule.kind) {
    case "max-sharpe":
      return kernels.maxSharpeAllocator(limits);
    case "min-variance":
      return kernels.meanVarianceAllocator(limits, 0);
    case "mean-variance":
      return kernels.meanVarianceAllocator(limits, 1 / rule.riskAversion);
    case "target-mean":
      return kernels.frontierAllocator(limits, rule.mean, true);
    case "target-volatility":
      return kernels.frontierAllocator(limits, rule.volatility, false);
    case "risk-parity":
      return kernels.riskParityAllocator(limits);
    case "hrp":
      return kernels.hrpAllocator(limits);
    case "transfer-penalty":
      return kernels.penaltyAllocator(limits, anchor, rule.penalty);
  }
}

/** One rule on one problem, for the length of a job. Each solve starts from the last answer. */
export class Solver {
  /** The last answer. The next solve overwrites it, and allocates nothing. */
  readonly solution: Solution;
  protected readonly job: CoreJob;
  protected readonly allocator: AllocatorHandle;
  readonly #rule: Rule;
  readonly #anchor: Doubles;
  readonly #out: Doubles;

  /** @throws CrossfolioError `infeasible` if no weights meet the limits. */
  constructor(job: CoreJob, rule: Rule, problem: Problem) {
    const n = problem.count;
    this.job = job;
    this.#rule = rule;
    this.#anchor = rule.kind === "transfer-penalty" ? job.reserve(Float64Array, n) : NONE;
    this.allocator = loadRule(job, rule, loadProblem(job, problem), this.#anchor);
    this.#out = job.reserve(Float64Array, Field.weights + 2 * n);
    this.solution = {
      status: Status.noConvergence,
      weights: new Float64Array(n),
      mean: Number.NaN,
      variance: Number.NaN,
      primalResidual: Number.NaN,
      dualResidual: Number.NaN,
      iterations: Number.NaN,
      multipliers: undefined,
      constants: [],
    };
  }

  solve(model: Model, riskFree: number): Solution {
    this.#sendAnchor();
    return this.#receive(this.job.kernels.fitOnce(this.#out, this.allocator, model.handle, riskFree));
  }

  /** Moves a sliding model to the rows from `start` to `end`, and solves there. Leaves out `mean` and `variance`. */
  solveWindow(model: Model, start: number, end: number, riskFree: number): Solution {
    this.#sendAnchor();
    return this.#receive(
      this.job.kernels.fitWindow(this.#out, this.allocator, model.handle, start, end, riskFree),
    );
  }

  #sendAnchor(): void {
    if (this.#rule.kind === "transfer-penalty") this.job.write(this.#anchor, this.#rule.anchor);
  }

  #receive(status: Status): Solution {
    const { job, solution } = this;
    const { weights, constants } = solution;
    const out = this.#out;
    solution.status = status;
    solution.mean = job.read(out, Field.mean);
    solution.variance = job.read(out, Field.variance);
    solution.primalResidual = job.read(out, Field.primalResidual);
    solution.dualResidual = job.read(out, Field.dualResidual);
    solution.iterations = job.read(out, Field.iterations);
    job.readInto(weights, advance(out, Field.weights));
    const count = job.read(out, Field.constants);
    if (constants.length !== count) constants.length = count;
    for (let k = 0; k < count; k++) constants[k] = job.read(out, Field.weights + weights.length + k);
    return solution;
  }
}

export type FrontierPoint = Pick<Solution, "status" | "weights" | "mean" | "variance">;

/** The efficient frontier. `solve` finds its lowest point, and must come first. */
export class Frontier extends Solver {
  constructor(job: CoreJob, problem: Problem) {
    super(job, { kind: "target-mean", mean: -Infinity }, problem);
  }

  /** The means of the corner portfolios, lowest first. */
  corners(): { status: Status; means: number[] } {
    const { job, allocator } = this;
    const count = job.kernels.frontierCorners(allocator, NONE, 0);
    if (count < 0) return { status: -count as Status, means: [] };
    const means = job.reserve(Float64Array, count);
    job.kernels.frontierCorners(allocator, means, count);
    return { status: Status.solved, means: Array.from(job.take(means, count)) };
  }

  /** The efficient portfolio at each mean, or else at each volatility. */
  points(targets: readonly number[], isMean: boolean): FrontierPoint[] {
    const { job, allocator } = this;
    const [n, count] = [this.solution.weights.length, targets.length];
    const [weights, outcomes] = [job.reserve(Float64Array, count * n), job.reserve(Float64Array, 3 * count)];
    job.kernels.frontierPoints(
      allocator,
      n,
      job.put(Float64Array, targets),
      count,
      isMean,
      weights,
      outcomes,
    );
    return targets.map((_, k) => ({
      status: job.read(outcomes, 3 * k) as Status,
      weights: job.take(advance(weights, k * n), n),
      mean: job.read(outcomes, 3 * k + 1),
      variance: job.read(outcomes, 3 * k + 2),
    }));
  }
}

/** Moves portfolios to the nearest that meet a problem's limits, for the length of a job. */
export class Projector {
  readonly #job: CoreJob;
  readonly #projector: ProjectorHandle;
  readonly #weights: Doubles;

  /** @throws CrossfolioError `infeasible` if no weights meet the limits. */
  constructor(job: CoreJob, problem: Problem) {
    this.#job = job;
    this.#projector = job.kernels.projector(loadProblem(job, problem));
    this.#weights = job.reserve(Float64Array, problem.count);
  }

  /** In place. Returns `solved` if they met the limits already. */
  project(weights: Float64Array): Status {
    this.#job.write(this.#weights, weights);
    const status = this.#job.kernels.project(this.#projector, this.#weights);
    this.#job.readInto(weights, this.#weights);
    return status;
  }
}
