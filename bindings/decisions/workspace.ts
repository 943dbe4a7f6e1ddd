/** What lasts from one decision to the next, while the assets stay the same: their rows, running moments and warm starts. */
import type { Span } from "../data/table.ts";
import type { Missed } from "../problem/missed.ts";
import type { Problem } from "../problem/problem.ts";
import type { Excerpt } from "./excerpt.ts";
import type { Fit, FitLog } from "./fit-log.ts";
import type { Choice, Run } from "./protocol.ts";
import { type Frozen, NONE_FROZEN } from "./unpriced.ts";

export interface Workspace {
  run: Run;
  /** The target's columns that the strategy weighs. Within a workspace, weights have one entry for each. */
  columns: readonly number[];
  /** The windows that it may be asked for, and the number of the first one's decision. */
  windows: readonly Span[];
  first: number;
  /** Whether it must take nothing over from the workspace before, as there is none, or that one failed. */
  startsCold: boolean;
  /** The rows of all those windows. */
  target: Excerpt;
  /** That of the first decision, with no weight frozen. */
  problem: Problem;
  /** The mean risk-free rate. */
  rateOver(rows: Span): number;
  /** A dataset's log, which outlives the workspace. */
  logOf(dataset: string): FitLog;
}

/** What a fit must meet, and where it starts from. */
export interface Conditions {
  /** Its bounds hold the frozen weights. */
  problem: Problem;
  frozen: Frozen;
  /** Absent for a first purchase, which trades freely. */
  holdings: Float64Array | undefined;
}

/** For a fit that will not be held, or that comes before any trade. */
export const freely = (problem: Problem): Conditions => ({
  problem,
  frozen: NONE_FROZEN,
  holdings: undefined,
});

/** One decision, on the columns of a workspace. */
export interface Task extends Conditions {
  /** Its number in the run. */
  index: number;
  window: Span;
}

/** Fits one window of a dataset after another, each from the answer before. */
export interface Fitter {
  /** Before the first fit: the rows that it will likely be asked for, which choose the cheaper way to estimate. */
  expect?(windows: readonly Span[]): void;
  /** @throws CrossfolioError `infeasible`. Any other failure is in the status, for a `FitLog` to word. */
  fit(rows: Span, riskFree: number, conditions: Conditions): Fit;
  /** Of some weights, on the rows of the last fit. */
  varianceOf?(weights: Float64Array): number;
}

/** A choice for the columns of a workspace, with the risk model behind it, if there is one. */
export interface Allocation
  extends Choice,
    Pick<Fit, "variance" | "meetsLimits">,
    Pick<Fitter, "varianceOf"> {
  missed?: Missed[];
}

/** A built-in strategy on one workspace. It may be asked the same decision again, under another problem, or skip some. */
export type Allocator = (task: Task) => Allocation;
