/** Fits that follow one another, as in a backtest. */
import { CrossfolioError, type Warning } from "../data/errors.ts";
import { rowName, type Span, type Table } from "../data/table.ts";
import type { Problem } from "../problem/problem.ts";
import { type CoreJob, core } from "../wasm/core.ts";
import type { CheckedEstimator } from "../wasm/estimators.ts";
import { Model } from "../wasm/model.ts";
import type { Solution } from "../wasm/solution.ts";
import { type Rule, Solver } from "../wasm/solver.ts";
import { isFailure, Status } from "../wasm/status.ts";
import { caveatOf, constantWarning, failureOf } from "./outcome.ts";

/** How to fit each window of a dataset. */
export interface Fitting {
  rule: Rule;
  problem: Problem;
  estimator: CheckedEstimator;
}

/** The rows that one fit may use. A fold only helps to validate, so its troubles are not reported. */
export interface Window extends Span {
  isFold?: boolean;
}

/**
 * Fits one window of a table at a time, for the length of a job. Windows that move forward share running moments,
 * and each fit starts from the one before. Rows after a window cannot affect it, if no earlier window ends later.
 */
export class Fitter {
  readonly #table: Table;
  readonly #dataset: string;
  readonly #solver: Solver;
  readonly #model: Model;
  #fits = 0;
  /** How often each status other than `solved` came up. */
  readonly #caveats = new Map<Status, number>();
  readonly #constants = new Set<number>();

  /**
   * @param expected - The windows that are likely to be asked for. They only choose the cheaper way to estimate.
   * @param dataset - Names the table in messages, where there are several.
   */
  constructor(job: CoreJob, table: Table, fitting: Fitting, expected: readonly Span[], dataset = "") {
    this.#table = table;
    this.#dataset = dataset;
    this.#solver = new Solver(job, fitting.rule, fitting.problem);
    this.#model = Model.sliding(job, table, fitting.estimator, prefersMatrix(table.assets.length, expected));
  }

  /** The last answer. It and its `weights` stay the same objects from fit to fit. */
  get solution(): Solution {
    return this.#solver.solution;
  }

  /**
   * @param riskFree - Per period, over the window.
   * @param _current - The weights held now. Without them, as for a first purchase, trading is free.
   * @returns The weights, which the next fit overwrites.
   * @throws CrossfolioError if the fit fails, naming the window's last row.
   */
  fit({ start, end, isFold }: Window, riskFree: number, _current?: Float64Array): Float64Array {
    if (end - start < 2) throw this.#tooShort(end - start);
    const { status, weights, constants } = this.#solver.solveWindow(this.#model, start, end, riskFree);
    if (isFailure(status) && !(isFold && status === Status.allConstant)) {
      const { assets, dates } = this.#table;
      throw failureOf(
        status,
        weights,
        assets,
        `fitting ${this.#dataset || "the rows"} up to ${rowName(dates, end - 1)}`,
      );
    }
    for (let k = 0; k < constants.length; k++) this.#constants.add(constants[k]);
    if (isFold) return weights;
    this.#fits++;
    if (status !== Status.solved) this.#caveats.set(status, (this.#caveats.get(status) ?? 0) + 1);
    return weights;
  }

  /** What to say of all the fits so far. */
  warnings(): Warning[] {
    const [dataset, fits] = [this.#dataset, this.#fits];
    const of = dataset && ` of ${dataset}`;
    const warnings = [...this.#caveats].flatMap(([status, count]) =>
      caveatOf(status, fits === 1 ? dataset : `in ${count} of ${fits} fits${of}`),
    );
    const constant = this.#table.assets.filter((_, i) => this.#constants.has(i));
    if (constant.length > 0) warnings.push(constantWarning(constant, `in some fits${of}`));
    return warnings;
  }

  #tooShort(rows: number): CrossfolioError {
    const fault = `${this.#dataset || "the target"} has only ${Math.max(0, rows)} before a decision`;
    return new CrossfolioError(
      "too-short",
      `a fit needs at least 2 rows, but ${fault}: give more history, or score fewer periods`,
    );
  }
}

/** Fits each window in turn, with its own risk-free rate. The weights are windows x assets. */
export function fitWindows(
  table: Table,
  windows: readonly Window[],
  rates: Float64Array,
  fitting: Fitting,
  dataset = "",
): { weights: Float64Array; warnings: Warning[] } {
  const n = table.assets.length;
  const weights = new Float64Array(windows.length * n);
  return core.run((job) => {
    const fitter = new Fitter(job, table, fitting, windows, dataset);
    for (let k = 0; k < windows.length; k++) weights.set(fitter.fit(windows[k], rates[k]), k * n);
    return { weights, warnings: fitter.warnings() };
  });
}

const TYPICAL_WORKING_SET = 48;

/** Whether running moments cost less than a few passes over each window. The unit is one multiply-add of a tile. */
function prefersMatrix(n: number, windows: readonly Span[]): boolean {
  let matrixCost = 0;
  let passesCost = 0;
  let last = { start: 0, end: 0 };
  for (const window of windows) {
    const rows = window.end - window.start;
    const moved = window.end < last.end ? rows : window.end - last.end + window.start - last.start;
    matrixCost += n * n * (Math.min(moved, rows) / 2 + 12);
    passesCost += rows * (12 * n + TYPICAL_WORKING_SET ** 2);
    last = window;
  }
  return matrixCost < passesCost;
}
