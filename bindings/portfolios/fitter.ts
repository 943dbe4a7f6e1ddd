/** Fits that follow one another, as in a backtest. */
import { isIdleIn, type Span, type Table } from "../data/table.ts";
import { heldIdle, withIdleCash } from "../problem/idle.ts";
import type { Problem } from "../problem/problem.ts";
import { seriesOf } from "../problem/series.ts";
import { byHoldings } from "../problem/trades.ts";
import type { CoreJob } from "../wasm/core.ts";
import type { CheckedEstimator } from "../wasm/estimators.ts";
import { Model, slidesMatrix } from "../wasm/model.ts";
import type { Solution } from "../wasm/solution.ts";
import { type Rule, Solver } from "../wasm/solver.ts";

/** How to fit each window of a dataset. */
export interface Fitting {
  rule: Rule;
  problem: Problem;
  estimator: CheckedEstimator;
}

/**
 * Fits one window of a table at a time, for the length of a job. Windows that move forward share running moments,
 * and each fit starts from the one before. Rows after a window cannot affect it, if no earlier window ends later.
 */
export class Fitter {
  readonly #table: Table;
  readonly #fitting: Fitting;
  readonly #makeSolver: (problem: Problem) => Solver;
  #solverFor: (current: Float64Array | undefined) => Solver;
  /** The idle assets that `#solverFor` may hold. */
  #cash: readonly number[] = [];
  readonly #model: Model;

  /** @param expected - The windows that are likely to be asked for. They only choose the cheaper way to estimate. */
  constructor(job: CoreJob, table: Table, fitting: Fitting, expected: readonly Span[]) {
    const weighsVariance = !("risk" in fitting.rule) || fitting.problem.maxTrackingError < Infinity;
    const keepsMatrix =
      weighsVariance && slidesMatrix(job, table.assets.length, expected, fitting.estimator.decay !== 1);
    this.#table = table;
    this.#fitting = fitting;
    this.#makeSolver = (problem) => new Solver(job, fitting.rule, problem);
    this.#solverFor = byHoldings(fitting.problem, this.#makeSolver);
    this.#model = Model.sliding(job, table, fitting.estimator, keepsMatrix, seriesOf(fitting.problem));
  }

  /**
   * Fits the rows from `start` up to `end`, at least two.
   * @param riskFree - Per period, over the window.
   * @param current - The weights held now. Without them, as for a first purchase, trading is free.
   * @returns The same object each time, which may tell of a failure.
   */
  fit(start: number, end: number, riskFree: number, current?: Float64Array): Solution {
    const { benchmark, current: given } = this.#fitting.problem;
    if (benchmark || given) this.#holdIdle({ start, end });
    return this.#solverFor(current).solveWindow(this.#model, start, end, riskFree);
  }

  #holdIdle(window: Span): void {
    const { problem, rule } = this.#fitting;
    const cash = heldIdle(problem, (column) => isIdleIn(this.#table, column, window));
    if (cash.length === this.#cash.length && cash.every((column, at) => column === this.#cash[at])) return;
    this.#cash = cash;
    this.#model.nameCash(cash);
    this.#solverFor = byHoldings(withIdleCash(problem, cash, rule.kind), this.#makeSolver);
  }
}
