/** The numerics behind the built-in strategies. The product and the reference each have an engine of their own. */
import type { Span, Table } from "../data/table.ts";
import type { Excerpt } from "../decisions/excerpt.ts";
import type { Assessment } from "../decisions/protocol.ts";
import type { Allocator, Fitter, Workspace } from "../decisions/workspace.ts";
import type { Setting } from "../portfolios/inputs.ts";
import type { FactorModel, OptimalPortfolio, ReturnsOrModel } from "../portfolios/types.ts";
import type { Problem } from "../problem/problem.ts";
import type { Candidate } from "../transfer/candidates.ts";
import type { Layout } from "../transfer/folds.ts";
import type { Source } from "../transfer/sources.ts";
import type { Validation } from "../transfer/types.ts";
import type { CheckedEstimator } from "../wasm/estimators.ts";
import type { Rule } from "../wasm/solver.ts";
import type { Status } from "../wasm/status.ts";

/** An engine's tools for one workspace. They keep what they learn from one decision to the next. */
export interface Solvers {
  /** @param dataset - Names the rows in an error, where there are several datasets. */
  fitter(rows: Excerpt, rule: Rule, estimator: CheckedEstimator, dataset: string): Fitter;
  /** Scales weights that sum to 1 to the budget, and moves them to the nearest that meet the limits. In place. */
  project(weights: Float64Array, problem: Problem, holdings: Float64Array | undefined): Status;
  validation(
    candidates: readonly Candidate[],
    cut: (window: Span) => Layout,
    isVariance: boolean,
    maxNodes?: number,
  ): Validation;
  pooled(sources: readonly Source[], rule: Rule, estimator: CheckedEstimator): Allocator;
  /** Whether problems of many forms have each taken memory, which comes back only with the workspace's. */
  isFull?(): boolean;
  /** As the engine's, on the workspace's rows, where it has those loaded. */
  assess?(weights: Float64Array, estimator: CheckedEstimator): Assessment;
}

export interface Engine {
  /** Runs `work`, in which each call of `solversFor` ends the workspace before. */
  run<Result>(work: (solversFor: (workspace: Workspace) => Solvers) => Result): Result;
  /** One fit on its own, with its proof. */
  optimize(input: ReturnsOrModel, setting: Setting, rule: Rule): OptimalPortfolio;
  /** The mean and the variance of a portfolio's returns. */
  assess(input: ReturnsOrModel, setting: Setting, weights: Float64Array): Assessment;
  factorModel(returns: Table, factors: Table): FactorModel;
}
