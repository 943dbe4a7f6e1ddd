/** Fits that follow one another, as in a backtest. */
import { isIdleIn, type Selection, type Span } from "../data/table.ts";
import { heldIdle, withIdleCash } from "../problem/idle.ts";
import type { Problem } from "../problem/problem.ts";
import { seriesOf } from "../problem/series.ts";
import type { CoreJob } from "../wasm/core.ts";
import type { CheckedEstimator } from "../wasm/estimators.ts";
import { ByForm } from "../wasm/forms.ts";
import { Model, slidesMatrix } from "../wasm/model.ts";
import type { RowStore } from "../wasm/row-store.ts";
import type { Solution } from "../wasm/solution.ts";
import { type Rule, Solver } from "../wasm/solver.ts";
import { isFailure } from "../wasm/status.ts";
import { missedOf } from "./levels.ts";
import { mayGiveWay } from "./rules.ts";
import type { Missed } from "./types.ts";
import { Yielding } from "./yielding.ts";

type Fitted = Solution & { missed?: Missed[]; meetsLimits?: boolean };

/** Whether it has a limit of which the weights alone do not tell if it gave way. */
const limitsFigures = ({ minMean, maxVolatility, maxTrackingError, maxAssets, maxRisk }: Problem): boolean =>
  Math.min(-minMean, maxVolatility, maxTrackingError, maxAssets) < Infinity || maxRisk.length > 0;

/** What a fitter leaves to the next on the same table, whose assets may differ. It outlives a job's memory. */
export interface Handover {
  columns: readonly number[];
  moments: Float64Array | undefined;
}

/** The place of each of the later columns among the earlier, or -1. Both ascend. */
function placesAmong(earlier: readonly number[], later: readonly number[]): Int32Array {
  const places = new Int32Array(later.length);
  for (let i = 0, place = 0; i < later.length; i++) {
    while (place < earlier.length && earlier[place] < later[i]) place++;
    places[i] = earlier[place] === later[i] ? place : -1;
  }
  return places;
}

/**
 * Fits one window of a table at a time, for the length of a job. Windows that move forward share running moments, and
 * each fit starts from the one before, even if its problem differs. Rows after a window cannot affect it, if no
 * earlier window ends later.
 */
export class RollingFitter {
  readonly #job: CoreJob;
  readonly #store: RowStore;
  readonly #rows: Selection;
  readonly #rule: Rule;
  readonly #estimator: CheckedEstimator;
  readonly #expected: readonly Span[];
  readonly #solvers: ByForm<Yielding<Solver>>;
  readonly #handover: Handover | undefined;
  #model: Model | undefined;
  /** Whether that is of the assets' returns alone, with no series and no components. */
  #isPlain = false;

  /** @param expected - The windows that are likely to be asked for. They only choose the cheaper way to estimate. */
  constructor(
    job: CoreJob,
    store: RowStore,
    rows: Selection,
    rule: Rule,
    estimator: CheckedEstimator,
    expected: readonly Span[],
    handover?: Handover,
  ) {
    this.#job = job;
    this.#store = store;
    this.#rows = rows;
    this.#rule = rule;
    this.#estimator = estimator;
    this.#expected = expected;
    this.#handover = handover;
    this.#solvers = new ByForm(
      (problem) => new Yielding(job, rule.kind, problem, (own) => new Solver(job, rule, own)),
    );
  }

  /**
   * Fits the rows from `start` up to `end`, at least two.
   * @param riskFree - Per period, over the window.
   * @param problem - A benchmark series must be that of the first call.
   * @param holdings - Without them, as for a first purchase, trading is free.
   * @returns An object that the next fit may overwrite, and that may tell of a failure.
   */
  fit(start: number, end: number, riskFree: number, problem: Problem, holdings?: Float64Array): Fitted {
    this.#model ??= this.#modelFor(problem);
    const own = problem.benchmark || problem.current ? this.#withCash(problem, start, end) : problem;
    const [model, solver] = [this.#model, this.#solvers.for(own, holdings)];
    const needsFigures = limitsFigures(own) && mayGiveWay(own);
    const isSelected = needsFigures || model.needsSelecting;
    if (isSelected) model.select(start, end);
    // Otherwise the first attempt moves the model.
    const attempt = (tool: Solver): Solution =>
      tool.mandate === solver.mandate && !isSelected
        ? tool.solveWindow(model, start, end, riskFree)
        : tool.solve(model, riskFree, false);
    const solution: Fitted = solver.run(attempt, () => model, riskFree);
    solution.missed =
      needsFigures && !isFailure(solution.status) ? missedOf(own, solution).missed : undefined;
    solution.meetsLimits = solver.stages.length === 0;
    return solution;
  }

  /** Spends it. @param next - The first window of the fitter that follows, in rows of the whole table. */
  handOver(next: Span): Handover {
    const { firstRow, columns } = this.#rows;
    const window = { start: next.start - firstRow, end: next.end - firstRow };
    const moments = this.#isPlain ? this.#model?.handOver(window, this.#handover?.moments) : undefined;
    return { columns, moments };
  }

  /** How many solvers it has made. */
  get forms(): number {
    return this.#solvers.size;
  }

  /** Of some weights, on the rows of the last fit. With a benchmark series they may have one more entry, for that. */
  varianceOf(weights: Float64Array): number {
    return (this.#model as Model).varianceOf(weights);
  }

  #withCash(problem: Problem, start: number, end: number): Problem {
    const { whole, firstRow, columns } = this.#rows;
    const window = { start: firstRow + start, end: firstRow + end };
    const cash = heldIdle(problem, (place) => isIdleIn(whole, columns[place], window));
    this.#model?.nameCash(cash);
    return withIdleCash(problem, cash, this.#rule.kind);
  }

  #modelFor(problem: Problem): Model {
    const [job, estimator, { columns }] = [this.#job, this.#estimator, this.#rows];
    const weighsVariance = !("risk" in this.#rule) || problem.maxTrackingError < Infinity;
    const keepsMatrix =
      weighsVariance && slidesMatrix(job, columns.length, this.#expected, estimator.decay !== 1);
    const series = seriesOf(problem);
    const data = this.#store.load(this.#rows, series);
    const model = Model.sliding(job, data, columns.length, estimator, keepsMatrix, series);
    const earlier = this.#handover;
    this.#isPlain = !series && !estimator.factors;
    if (earlier?.moments && this.#isPlain)
      model.inherit(earlier.moments, earlier.columns.length, placesAmong(earlier.columns, columns));
    return model;
  }
}
