/** Makes the decisions of built-in strategies, in one workspace for as long as the assets and the strategy stay the same. */
import { CrossfolioError, type Warning } from "../data/errors.ts";
import { listed } from "../data/json.ts";
import { Timeline } from "../decisions/dated.ts";
import { FitLog } from "../decisions/fit-log.ts";
import { isSameList, widen } from "../decisions/market.ts";
import { type Choice, type Decision, meanRates } from "../decisions/protocol.ts";
import { isConflict, isStall, placedError, solveTask } from "../decisions/solve.ts";
import { withFixedWeights } from "../decisions/unpriced.ts";
import type { Task } from "../decisions/workspace.ts";
import type { Terms } from "../problem/terms.ts";
import { OpenWorkspace, type Request, type Shared, type Tools } from "./open-workspace.ts";
import { type Scope, scopeOf, withoutUnforecast } from "./scope.ts";
import type { Spec } from "./table.ts";

export class Decider {
  readonly #tools: Tools;
  readonly #shared: Shared;
  readonly #logs = new Map<string, FitLog>();
  /** For all of the target's assets. */
  readonly #weights: Float64Array;
  readonly #timeline: Timeline;
  readonly #benchmark: Terms;
  #workspace: OpenWorkspace | undefined;
  /** Of the last decision. */
  #scope: Scope | undefined;
  #spec: Spec | undefined;
  #hasDecided = false;
  /** Whether the decisions so far had different options, or each its own model. */
  #hasVaried: boolean;

  constructor(tools: Tools) {
    const { target, benchmark, riskFree, factors } = tools.run;
    const logOf = (dataset: string): FitLog => {
      const log = this.#logs.get(dataset) ?? new FitLog(dataset);
      this.#logs.set(dataset, log);
      return log;
    };
    this.#tools = tools;
    this.#shared = { rateOver: meanRates(riskFree), logOf };
    this.#weights = new Float64Array(target.table.assets.length);
    this.#timeline = new Timeline(target.table);
    this.#benchmark = { benchmark };
    this.#hasVaried = factors !== undefined;
  }

  /**
   * Assets that are not eligible get no weight, and their sale is free of the terms on trading. Those without a price
   * keep theirs.
   * @param spec - With no tables among its options. While it is the same object, its terms are resolved once.
   * @param mayLackForecasts - Whether an `expectedReturns` of NaN makes an asset ineligible, and is no error.
   */
  decide(spec: Spec, decision: Decision, mayLackForecasts = false): Choice {
    const { target, relax } = this.#tools.run;
    const isWarm = this.#workspace !== undefined;
    this.#hasVaried ||= this.#spec !== undefined && spec !== this.#spec;
    this.#spec = spec;
    let scope: Scope | undefined;
    try {
      const known = mayLackForecasts ? withoutUnforecast(spec, target, decision) : undefined;
      scope = known?.scope ?? scopeOf(spec, target, decision);
      return this.#choose(known?.spec ?? spec, decision, scope);
    } catch (cause) {
      // A caller that goes on gets a fresh workspace, as this one may be half open.
      this.#workspace = this.#scope = undefined;
      const goesOn = relax !== undefined && spec.relax?.length !== 0;
      if (!isStall(cause) || !goesOn || !decision.holdings || !scope) throw this.#placed(cause, decision);
      return isWarm ? this.decide(spec, decision, mayLackForecasts) : this.#stand(decision.holdings, scope);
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
    const workspace = this.#workspaceFor({ spec, index, columns, givesWay: this.#hasDecided });
    const { problem, allocator } = workspace;
    const task = {
      index,
      window,
      problem,
      frozen,
      holdings: holdings ? workspace.narrow(holdings) : problem.current,
    };
    const hasSold = barred.length > 0 && bar(task, barred);
    // A halt may have left cash to reinvest, as a forced sale does.
    const mayHaveCash = hasSold || !last || last.frozen.size > 0 || !isSameList(columns, last.columns);
    const choice =
      spec.kind === "fixed"
        ? allocator(task)
        : solveTask(run, allocator, task, mayHaveCash && holdings !== undefined);
    this.#hasDecided = true;
    if (run.wantsForecasts)
      choice.forecast = workspace.forecast(
        choice,
        run.benchmark && this.#timeline.at(this.#benchmark, window.end).benchmark,
      );
    if (columns.length === this.#weights.length) return choice;
    for (const miss of choice.leastMisses ?? [])
      miss.weights = listed(widen(miss.weights, columns, new Float64Array(this.#weights.length)));
    return { ...choice, weights: widen(choice.weights, columns, this.#weights) };
  }

  #workspaceFor(request: Request): OpenWorkspace {
    const last = this.#workspace;
    if (last?.takes(request)) return last;
    this.#workspace = new OpenWorkspace(this.#tools, this.#shared, request, last);
    return this.#workspace;
  }

  /** Where even a cold start finds no proved optimum, only the assets that must go are traded. */
  #stand(holdings: Float64Array, { columns, barred }: Scope): Choice {
    const kept = columns.map((column, place) => (barred.includes(place) ? 0 : holdings[column]));
    return { weights: widen(kept, columns, this.#weights), hasStalled: true };
  }

  /** Limits may conflict at only some decisions, as holdings drift, assets leave and inputs change. */
  #placed(cause: unknown, decision: Decision): unknown {
    if (!(cause instanceof CrossfolioError)) return cause;
    const { target, interval } = this.#tools.run;
    const { index, window, eligible } = decision;
    const isAsGiven =
      index === 0 && eligible.length === this.#weights.length && target.unpriced(window).length === 0;
    const needsNoPlace = isConflict(cause) ? isAsGiven : !this.#hasVaried || interval === undefined;
    return needsNoPlace ? cause : placedError(cause, target, decision);
  }
}

/** Holds some assets at 0, and takes them for sold. In place. @returns Whether any was held. */
function bar(task: Task, places: readonly number[]): boolean {
  const { holdings } = task;
  const isHeld = holdings !== undefined && places.some((place) => holdings[place] !== 0);
  task.problem = withFixedWeights(task.problem, new Map(places.map((place) => [place, 0])));
  if (isHeld) task.holdings = holdings.map((weight, place) => (places.includes(place) ? 0 : weight));
  return isHeld;
}
