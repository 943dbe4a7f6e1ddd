/** The allocators of the core module. */

import { ListedArray } from "../data/json.ts";
import type { Problem } from "../problem/problem.ts";
import type { CheckedRisk } from "../problem/risk.ts";
import { isActive } from "../problem/terms/tracking.ts";
import { type Doubles, NONE } from "./boundary.ts";
import type { AllocatorHandle, CoreJob, MandateHandle, ProjectorHandle } from "./core.ts";
import type { Model } from "./model.ts";
import { Mandate } from "./problem.ts";
import { loadMeasure } from "./risks.ts";
import { priceAllowances } from "./slacks.ts";
import { type Solution, SolutionBuffer } from "./solution.ts";
import { Status } from "./status.ts";

/** How far apart two clusters are, in the kernel's order. */
export const LINKAGES = ["single", "average", "complete", "ward"] as const;

export type Linkage = (typeof LINKAGES)[number];

/** A rule on the tree of the assets' correlations. */
export interface TreeRule {
  kind: "hrp" | "herc" | "nco";
  linkage: Linkage;
  clusters?: number;
}

/** What turns moments into weights. Rates are per period. */
export type Rule =
  | { kind: "max-sharpe" | "min-variance" | "min-tracking-error" | "max-mean" | "max-diversification" }
  | TreeRule
  | { kind: "risk-parity"; budgets?: Float64Array }
  | { kind: "risk-parity"; budgets?: Float64Array; risk: CheckedRisk }
  | { kind: "max-mean"; leavesOutCash: boolean }
  /** If it is active, the variance is that of the weights less the benchmark's. */
  | { kind: "mean-variance"; riskAversion: number; active?: boolean }
  | { kind: "target-mean"; mean: number }
  | { kind: "target-volatility"; volatility: number }
  | { kind: "min-risk" | "max-ratio"; risk: CheckedRisk }
  /** The Sharpe ratio less penalty · ‖w - anchor‖². `anchor` is read anew at each solve. */
  | { kind: "transfer-penalty"; penalty: number; anchor: Float64Array };

/** How many points of the frontier will be asked for: infinite for its corners. */
interface Trace {
  kind: "frontier";
  points: number;
}

function loadRule(
  job: CoreJob,
  rule: Rule | Trace,
  mandate: MandateHandle,
  anchor: Doubles,
  hasFactors: boolean,
): AllocatorHandle {
  const { kernels } = job;
  switch (rule.kind) {
    case "max-sharpe":
      return kernels.maxSharpeAllocator(mandate);
    case "min-variance":
    case "min-tracking-error":
      return kernels.meanVarianceAllocator(mandate, 0, isActive(rule));
    case "max-mean":
      return kernels.maxMeanAllocator(mandate, !("leavesOutCash" in rule && rule.leavesOutCash));
    case "mean-variance":
      return kernels.meanVarianceAllocator(mandate, 1 / rule.riskAversion, isActive(rule));
    case "target-mean":
      return kernels.targetAllocator(mandate, rule.mean, true);
    case "target-volatility":
      return kernels.targetAllocator(mandate, rule.volatility, false);
    case "frontier":
      return kernels.frontierAllocator(mandate, rule.points, hasFactors);
    case "min-risk":
      return kernels.minRiskAllocator(mandate, loadMeasure(job, rule.risk));
    case "max-ratio":
      return kernels.maxRatioAllocator(mandate, loadMeasure(job, rule.risk));
    case "risk-parity":
      return kernels.riskParityAllocator(
        mandate,
        rule.budgets ? job.put(Float64Array, rule.budgets) : NONE,
        "risk" in rule ? loadMeasure(job, rule.risk) : 0,
      );
    case "max-diversification":
      return kernels.maxDiversificationAllocator(mandate);
    case "hrp":
    case "herc":
    case "nco":
      return kernels[`${rule.kind}Allocator`](mandate, LINKAGES.indexOf(rule.linkage), rule.clusters ?? 0);
    case "transfer-penalty":
      return kernels.penaltyAllocator(mandate, anchor, rule.penalty);
  }
}

/** One rule, for the length of a job. Each solve starts from the last answer, even if the mandate was restated. */
export class Solver {
  /** The last answer. The next solve overwrites it. */
  readonly solution: Solution;
  readonly mandate: Mandate;
  protected readonly job: CoreJob;
  protected readonly allocator: AllocatorHandle;
  protected readonly buffer: SolutionBuffer;
  readonly #rule: Rule | Trace;
  readonly #anchor: Doubles;

  constructor(job: CoreJob, rule: Rule | Trace, problem: Problem) {
    this.job = job;
    this.mandate = new Mandate(job, problem, isActive(rule), rule.kind === "max-diversification");
    this.#rule = rule;
    this.#anchor = rule.kind === "transfer-penalty" ? job.reserve(Float64Array, problem.count) : NONE;
    this.allocator = loadRule(job, rule, this.mandate.handle, this.#anchor, problem.hasFactors ?? false);
    this.buffer = new SolutionBuffer(job, problem.count, this.mandate.width, this.mandate.rows);
    this.solution = this.buffer.solution;
  }

  /** Whether it will read all of the exact covariance. */
  get readsMatrix(): boolean {
    return Boolean(this.job.kernels.readsMatrix(this.allocator));
  }

  solve(model: Model, riskFree: number, needsMultipliers = true): Solution {
    if (this.mandate.hasCrossedBounds) return this.#unmet();
    this.#sendAnchor();
    const status = this.job.kernels.fitOnce(
      this.buffer.address,
      this.allocator,
      model.handle,
      riskFree,
      needsMultipliers || "risk" in this.#rule,
    );
    this.mandate.readRiskLimits(this.buffer.read(status));
    if (!needsMultipliers) return this.solution;
    this.buffer.readMultipliers(this.mandate.stated.minMean > -Infinity || this.#rule.kind === "target-mean");
    const { multipliers } = this.solution;
    if (multipliers && this.mandate.stated.allowances) priceAllowances(multipliers, this.mandate.statement);
    return this.solution;
  }

  /**
   * Moves a sliding model to the rows from `start` to `end`, and solves there. It allocates nothing, and gives
   * only the status, the weights and the constant assets.
   */
  solveWindow(model: Model, start: number, end: number, riskFree: number): Solution {
    if (this.mandate.hasCrossedBounds) {
      model.select(start, end);
      return this.#unmet();
    }
    this.#sendAnchor();
    const status = this.job.kernels.fitWindow(
      this.buffer.address,
      this.allocator,
      model.handle,
      start,
      end,
      riskFree,
    );
    return this.buffer.readWeights(status);
  }

  /** After `solve` has proved an optimum of a risk of scenarios: the weight that the proof gives to each row. */
  scenarioWeights(rows: number): Float64Array {
    return this.job.take(this.job.kernels.scenarioWeights(this.allocator), rows);
  }

  #sendAnchor(): void {
    if (this.#rule.kind === "transfer-penalty") this.job.write(this.#anchor, this.#rule.anchor);
  }

  #unmet(): Solution {
    this.solution.status = Status.infeasible;
    this.solution.constants.length = 0;
    return this.solution;
  }
}

/** The efficient frontier of one model. `solve` finds its lowest point, and must come first. */
export class Frontier extends Solver {
  constructor(job: CoreJob, problem: Problem, points: number) {
    super(job, { kind: "frontier", points }, problem);
  }

  /** The means of the corner portfolios, lowest first. Where there are none, of the two ends alone. */
  corners(): { status: Status; means: number[] } {
    const { job, allocator } = this;
    const count = job.kernels.frontierCorners(allocator, NONE, 0);
    if (count < 0) return { status: -count as Status, means: [] };
    const means = job.reserve(Float64Array, count);
    job.kernels.frontierCorners(allocator, means, count);
    return { status: Status.solved, means: Array.from(job.take(means, count)) };
  }

  /** The efficient portfolio at that mean, or else at that volatility. The next call overwrites all but its weights. */
  point(model: Model, target: number, isMean: boolean): Solution {
    const { job, allocator, buffer } = this;
    buffer.solution.weights = new ListedArray(buffer.solution.weights.length);
    const solution = buffer.read(
      job.kernels.frontierPoint(buffer.address, allocator, model.handle, target, isMean),
    );
    this.mandate.readRiskLimits(solution);
    solution.trackingVariance = this.#trackingVariance(model, solution.weights);
    if (this.mandate.stated.varianceUncertainty > 0)
      solution.grossVolatility = model.summedVolatility(solution.weights.map(Math.abs));
    return solution;
  }

  #trackingVariance(model: Model, weights: Float64Array): number {
    const { benchmark } = this.mandate;
    return benchmark ? model.assess(benchmark.map((own, i) => (weights[i] ?? 0) - own)).variance : Number.NaN;
  }
}

/** Moves portfolios to the nearest that meet a problem's limits, for the length of a job. */
export class Projector {
  readonly mandate: Mandate;
  readonly #job: CoreJob;
  readonly #projector: ProjectorHandle;
  readonly #weights: Doubles;

  constructor(job: CoreJob, problem: Problem) {
    this.mandate = new Mandate(job, problem);
    this.#job = job;
    this.#projector = job.kernels.projector(this.mandate.handle);
    this.#weights = job.reserve(Float64Array, problem.count);
  }

  /** In place, for weights that sum to 1. Returns `solved` if they met the limits once they were scaled to the budget. */
  project(weights: Float64Array): Status {
    if (this.mandate.hasCrossedBounds) return Status.infeasible;
    this.#job.write(this.#weights, weights);
    const status = this.#job.kernels.project(this.#projector, this.#weights);
    if (status !== Status.infeasible) this.#job.readInto(weights, this.#weights);
    return status;
  }
}
