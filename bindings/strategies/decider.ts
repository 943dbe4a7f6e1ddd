/** Makes the decisions of built-in strategies, in one workspace for as long as the assets and the strategy stay the same. */
import { CrossfolioError, type Warning } from "../data/errors.ts";
import type { Span } from "../data/table.ts";
import { TermCutter } from "../decisions/cut-terms.ts";
import { isKnown, Timeline } from "../decisions/dated.ts";
import { FitLog } from "../decisions/fit-log.ts";
import { isSameList, restricted, widen } from "../decisions/market.ts";
import { type Choice, type Decision, type Forecast, meanRates, type Run } from "../decisions/protocol.ts";
import { isConflict, placedError, solveTask } from "../decisions/solve.ts";
import { withFixedWeights } from "../decisions/unpriced.ts";
import { type Allocation, type Allocator, Excerpt, type Workspace } from "../decisions/workspace.ts";
import { checkSetting } from "../portfolios/inputs.ts";
import { checkRule, checkUnpriced } from "../portfolios/rules.ts";
import { resolveByAsset } from "../problem/by-asset.ts";
import { benchmarkWeights, type Problem } from "../problem/problem.ts";
import { isSeries } from "../problem/terms/tracking.ts";
import { resolveProblem, type Terms } from "../problem/terms.ts";
import type { Source } from "../transfer/sources.ts";
import { type Context, naiveAllocator, ruleAllocator } from "./allocators.ts";
import { borrowingAllocator } from "./borrowing.ts";
import type { Engine, Solvers } from "./engine.ts";
import { hasModel, modelOn, type RiskModel } from "./risk-model.ts";
import { forecastsWithGaps, type Scope, scopeOf } from "./scope.ts";
import { definitionOf, fitsNothing, isSameStrategy, mandateOf, type Spec, usesSources } from "./table.ts";

const allocatorOf = (context: Context): Allocator => {
  const { kind } = context.spec;
  return (fitsNothing(kind) ? naiveAllocator : usesSources(kind) ? borrowingAllocator : ruleAllocator)(
    context,
  );
};

/** What a run of decisions works with. */
export interface Tools {
  run: Run;
  sources: readonly Source[];
  engine: Engine;
  solversFor(workspace: Workspace): Solvers;
  /** In place of the strategy's own. */
  allocatorOf?(context: Context): Allocator;
}

/** The open workspace, and its last decision. */
interface State {
  workspace: Workspace;
  cutter: TermCutter;
  solvers: Solvers;
  allocator: Allocator;
  /** Room for the holdings of its columns. */
  held: Float64Array;
  spec: Spec;
  problem: Problem;
  /** The terms that gave way in `problem`, where the strategy named none. */
  relax: Run["relax"];
}

export class Decider {
  readonly #tools: Tools;
  readonly #rateOver: Workspace["rateOver"];
  readonly #logs = new Map<string, FitLog>();
  readonly #weights: Float64Array;
  readonly #timeline: Timeline;
  readonly #benchmark: Terms;
  #state: State | undefined;
  /** Of the last decision that this made. */
  #scope: Scope | undefined;
  #given: Spec | undefined;
  #spec!: Spec;
  #model: RiskModel | undefined;
  #hasDecided = false;
  /** Whether the decisions so far had different options, or each its own model. */
  #hasVaried = false;
  /** One workspace's rows follow another's in the same memory: fresh memory costs more than filling it. */
  #room = new Float64Array(0);

  constructor(tools: Tools) {
    this.#tools = tools;
    this.#timeline = new Timeline(tools.run.target.table);
    this.#benchmark = { benchmark: tools.run.benchmark };
    this.#rateOver = meanRates(tools.run.riskFree);
    this.#weights = new Float64Array(tools.run.target.table.assets.length);
  }

  /**
   * Assets that are not eligible get no weight, and their sale is free of the terms on trading. Those without a price
   * keep theirs.
   * @param spec - With no tables among its options. While it is the same object, its terms are resolved once.
   * @param mayLackForecasts - Whether an `expectedReturns` of NaN makes an asset ineligible, and is no error.
   */
  decide(spec: Spec, decision: Decision, mayLackForecasts = false): Choice {
    const { target, factors } = this.#tools.run;
    this.#hasVaried ||= factors !== undefined || (this.#given !== undefined && spec !== this.#given);
    this.#given = spec;
    try {
      const means = mayLackForecasts ? forecastsWithGaps(spec, target) : undefined;
      if (!means) return this.#choose(spec, decision, scopeOf(spec, target, decision));
      const filled = { ...spec, expectedReturns: means.map((mean) => mean || 0) };
      const narrowed = {
        ...decision,
        eligible: decision.eligible.filter((column) => isKnown(means[column])),
      };
      return this.#choose(
        filled,
        narrowed,
        scopeOf(
          filled,
          restricted(target, () => means, isKnown),
          narrowed,
        ),
      );
    } catch (cause) {
      // A caller that goes on gets a fresh workspace, as this one may be half open.
      this.#state = this.#scope = undefined;
      throw cause instanceof CrossfolioError ? this.#placed(cause, decision) : cause;
    }
  }

  warnings(): Warning[] {
    return [...this.#logs.values()].flatMap((log) => log.warnings());
  }

  #choose(spec: Spec, { index, window, holdings }: Decision, scope: Scope): Choice {
    const { run } = this.#tools;
    const { columns, frozen, barred } = scope;
    const last = this.#scope;
    this.#scope = scope;
    if (columns.length === 0) return { weights: this.#weights.fill(0) };
    const state = this.#stateFor(spec, index, columns);
    const problem =
      barred.length > 0 ? withFixedWeights(state.problem, new Map(barred.map((i) => [i, 0]))) : state.problem;
    let held = holdings ?? problem.current;
    if (holdings && columns.length < holdings.length) {
      held = state.held;
      for (let i = 0; i < held.length; i++) held[i] = holdings[columns[i]];
    }
    // A halt may have left cash to reinvest, as a forced sale does.
    let mayHaveCash = !last || last.frozen.size > 0 || !isSameList(columns, last.columns);
    if (held && barred.some((i) => held?.[i] !== 0)) {
      held = held.map((weight, i) => (barred.includes(i) ? 0 : weight));
      mayHaveCash = true;
    }
    const task = { index, window, problem, frozen, holdings: held };
    const choice =
      spec.kind === "fixed"
        ? state.allocator(task)
        : solveTask(run, state.allocator, task, mayHaveCash && holdings !== undefined);
    this.#hasDecided = true;
    if (run.wantsForecasts && choice.varianceOf) choice.forecast = this.#forecast(choice, state, window);
    if (columns.length === this.#weights.length) return choice;
    return { ...choice, weights: widen(choice.weights, columns, this.#weights) };
  }

  #stateFor(spec: Spec, index: number, columns: readonly number[]): State {
    const { run, engine } = this.#tools;
    const state = this.#state;
    this.#spec = spec;
    this.#model = hasModel(spec, run) ? modelOn(spec, run, engine, run.windows[index], columns) : undefined;
    const givesWay =
      this.#hasDecided && spec.relax === undefined && run.relax?.some((term) => spec[term] !== undefined);
    const relax = givesWay ? run.relax : undefined;
    const serves =
      state &&
      index < state.workspace.first + state.workspace.windows.length &&
      !state.solvers.isFull?.() &&
      isSameList(columns, state.workspace.columns) &&
      isSameStrategy(spec, state.spec);
    if (!serves) return this.#open(spec, index, columns, relax);
    if (spec === state.spec && !this.#model && relax === state.relax) return state;
    const problem = this.#resolve(spec, state.cutter, state.workspace, relax);
    return Object.assign(state, { spec, problem, relax });
  }

  #open(spec: Spec, first: number, columns: readonly number[], relax: Run["relax"]): State {
    const { run, sources, engine, solversFor } = this.#tools;
    // It plans for twice the length of the last. Its true length is not known yet, and must not show in its bits.
    const windows = run.windows.slice(
      first,
      this.#state && first + 2 * (first - this.#state.workspace.first),
    );
    const rows = { start: windows[0].start, end: windows[windows.length - 1].end };
    const target = new Excerpt(run.target.table, rows, columns, (length) => this.#roomFor(length));
    const cutter = new TermCutter(run.target.table, columns, rows);
    const problem = this.#resolve(spec, cutter, { columns, windows, target }, relax);
    const logOf = (dataset: string): FitLog => {
      const log = this.#logs.get(dataset) ?? new FitLog(dataset);
      this.#logs.set(dataset, log);
      return log;
    };
    const workspace = { run, columns, windows, first, target, problem, rateOver: this.#rateOver, logOf };
    const context: Context = { spec, workspace, sources, engine, solvers: solversFor(workspace) };
    if (this.#model)
      context.modelOn = (window, own) =>
        own === columns ? (this.#model as RiskModel) : modelOn(this.#spec, run, engine, window, own);
    const allocator = (this.#tools.allocatorOf ?? allocatorOf)(context);
    const held = new Float64Array(columns.length < this.#weights.length ? columns.length : 0);
    this.#state = { workspace, cutter, solvers: context.solvers, allocator, held, spec, problem, relax };
    return this.#state;
  }

  #resolve(
    spec: Spec,
    cutter: TermCutter,
    { columns, windows, target }: Pick<Workspace, "columns" | "windows" | "target">,
    relax: Run["relax"],
  ): Problem {
    const { interval, periodsPerYear } = this.#tools.run;
    const terms = cutter.cut(mandateOf(spec));
    const rows = windows[windows.length - 1].end - target.firstRow;
    const own = this.#model
      ? checkSetting("allocate", this.#model, {}).shape
      : { rows, columns: columns.length };
    const problem = resolveProblem(
      relax ? { ...terms, relax } : terms,
      { ...own, assets: target.assets },
      interval,
    );
    problem.periodsPerYear = periodsPerYear;
    if (relax) problem.terms = Object.keys(terms);
    const rule = definitionOf(spec.kind).rule?.(spec);
    if (rule) checkRule(rule, problem, interval === undefined);
    else if (fitsNothing(spec.kind) || spec.kind === "transfer-penalty") checkUnpriced(spec.kind, problem);
    return problem;
  }

  /** What the strategy's own model expects of its weights. */
  #forecast(choice: Allocation, { cutter, problem, spec, workspace }: State, window: Span): Forecast {
    const { weights, variance = Number.NaN } = choice;
    const varianceOf = choice.varianceOf as (weights: Float64Array) => number;
    const forecast = {
      variance: Number.isNaN(variance) ? varianceOf(weights) : variance,
      trackingVariance: Number.NaN,
    };
    const { benchmark } = this.#timeline.at(this.#benchmark, window.end);
    if (benchmark && !isSeries(benchmark)) {
      const theirs =
        (benchmark === spec.benchmark && benchmarkWeights(problem)) ||
        resolveByAsset("benchmark", cutter.cut({ benchmark }).benchmark, {
          count: weights.length,
          assets: workspace.target.assets,
        });
      forecast.trackingVariance = varianceOf(weights.map((weight, i) => weight - theirs[i]));
    } else if (benchmark && benchmark === spec.benchmark)
      forecast.trackingVariance = varianceOf(Float64Array.of(...weights, -1));
    return forecast;
  }

  #roomFor(length: number): Float64Array {
    if (this.#room.length < length) this.#room = new Float64Array(length);
    return this.#room;
  }

  /** Limits may conflict at only some decisions, as holdings drift, assets leave and inputs change. */
  #placed(cause: CrossfolioError, decision: Decision): CrossfolioError {
    const { target, interval } = this.#tools.run;
    const { index, window, eligible } = decision;
    const isAsGiven =
      index === 0 && eligible.length === this.#weights.length && target.unpriced(window).length === 0;
    const needsNoPlace = isConflict(cause) ? isAsGiven : !this.#hasVaried || interval === undefined;
    return needsNoPlace ? cause : placedError(cause, target, decision);
  }
}
