/** A built-in strategy at work on one set of assets. Its terms may change from one decision to the next. */
import type { Span } from "../data/table.ts";
import { TermCutter } from "../decisions/cut-terms.ts";
import { Excerpt } from "../decisions/excerpt.ts";
import { isSameList } from "../decisions/market.ts";
import type { Forecast, Run } from "../decisions/protocol.ts";
import type { Allocation, Allocator, Workspace } from "../decisions/workspace.ts";
import { checkSetting } from "../portfolios/inputs.ts";
import { checkRule, checkUnpriced } from "../portfolios/rules.ts";
import { resolveByAsset } from "../problem/by-asset.ts";
import { benchmarkWeights, type Problem } from "../problem/problem.ts";
import { isSeries } from "../problem/terms/tracking.ts";
import { type Benchmark, resolveProblem } from "../problem/terms.ts";
import type { Source } from "../transfer/sources.ts";
import { type Context, naiveAllocator, ruleAllocator } from "./allocators.ts";
import { borrowingAllocator } from "./borrowing.ts";
import type { Engine, Solvers } from "./engine.ts";
import { hasModel, modelOn, type RiskModel } from "./risk-model.ts";
import { isSameStrategy, mandateOf } from "./spec.ts";
import { definitionOf, fitsNothing, type Spec, usesSources } from "./table.ts";

/** What a run of decisions works with. */
export interface Tools {
  run: Run;
  sources: readonly Source[];
  engine: Engine;
  solversFor(workspace: Workspace): Solvers;
  /** In place of the strategy's own. */
  allocatorOf?(context: Context): Allocator;
}

/** What the workspaces of a run hand on to each other. */
export type Shared = Pick<Workspace, "rateOver" | "logOf">;

/** What one decision asks for. */
export interface Request {
  spec: Spec;
  index: number;
  columns: readonly number[];
  /** Whether the run's `relax` stands in where the strategy names none. */
  givesWay: boolean;
}

function allocatorOf(context: Context): Allocator {
  const { kind } = context.spec;
  if (fitsNothing(kind)) return naiveAllocator(context);
  return usesSources(kind) ? borrowingAllocator(context) : ruleAllocator(context);
}

export class OpenWorkspace {
  /** The number of its first decision. */
  readonly first: number;
  readonly allocator: Allocator;
  /** That of the last request. */
  problem!: Problem;
  readonly #tools: Tools;
  readonly #columns: readonly number[];
  readonly #windows: readonly Span[];
  readonly #target: Excerpt;
  readonly #cutter: TermCutter;
  readonly #solvers: Solvers;
  readonly #held: Float64Array;
  #request!: Request;
  #model: RiskModel | undefined;
  /** Whether the run's `relax` concerns any term of the last request. */
  #mayRelax = false;

  /** @param last - The workspace that it follows, unless it starts cold. */
  constructor(tools: Tools, { rateOver, logOf }: Shared, request: Request, last?: OpenWorkspace) {
    const { run, sources, engine } = tools;
    const { spec, index: first, columns } = request;
    // It plans for twice the length of the last. Its true length is not known yet, and must not show in its bits.
    const planned = last ? 2 * (first - last.first) : Infinity;
    const windows = run.windows.slice(first, first + planned);
    const rows = { start: windows[0].start, end: windows[windows.length - 1].end };
    const target = new Excerpt(run.target.table, rows, columns);
    this.first = first;
    this.#tools = tools;
    this.#columns = columns;
    this.#windows = windows;
    this.#target = target;
    this.#cutter = new TermCutter(run.target.table, columns, rows);
    this.#held = new Float64Array(columns.length < run.target.table.assets.length ? columns.length : 0);
    this.#state(request);
    const { problem } = this;
    const workspace = { run, columns, windows, first, startsCold: !last, target, problem, rateOver, logOf };
    this.#solvers = tools.solversFor(workspace);
    const context: Context = { spec, workspace, sources, engine, solvers: this.#solvers };
    if (this.#model)
      context.modelOn = (window, own) =>
        own === columns ? (this.#model as RiskModel) : modelOn(this.#request.spec, run, engine, window, own);
    this.allocator = (tools.allocatorOf ?? allocatorOf)(context);
  }

  /** Gets ready for a later decision, unless that needs another workspace. */
  takes(request: Request): boolean {
    const { spec, index, columns, givesWay } = request;
    const last = this.#request;
    if (index >= this.first + this.#windows.length || this.#solvers.isFull?.()) return false;
    if (!isSameList(columns, this.#columns) || !isSameStrategy(spec, last.spec)) return false;
    const startsToRelax = givesWay !== last.givesWay && this.#mayRelax;
    if (spec !== last.spec || startsToRelax || this.#model) this.#state(request);
    return true;
  }

  /** Its own part of the weights of all assets. The next call may overwrite it. */
  narrow(weights: Float64Array): Float64Array {
    const [held, columns] = [this.#held, this.#columns];
    for (let i = 0; i < held.length; i++) held[i] = weights[columns[i]];
    return held.length > 0 ? held : weights;
  }

  /** What the strategy's own model expects of its weights, if it has one. */
  forecast(choice: Allocation, benchmark: Benchmark | undefined): Forecast | undefined {
    const { weights, varianceOf, variance: known = Number.NaN } = choice;
    if (!varianceOf) return undefined;
    const variance = Number.isNaN(known) ? varianceOf(weights) : known;
    const active = benchmark && this.#activeWeights(weights, benchmark);
    return { variance, trackingVariance: active ? varianceOf(active) : Number.NaN };
  }

  /** A series is one more asset, and only in the model of a strategy that follows it. */
  #activeWeights(weights: Float64Array, benchmark: Benchmark): Float64Array | undefined {
    const isFollowed = benchmark === this.#request.spec.benchmark;
    if (isSeries(benchmark)) return isFollowed ? Float64Array.of(...weights, -1) : undefined;
    const assets = { count: weights.length, assets: this.#target.assets };
    const theirs =
      (isFollowed && benchmarkWeights(this.problem)) ||
      resolveByAsset("benchmark", this.#cutter.cut({ benchmark }).benchmark, assets);
    return weights.map((weight, i) => weight - theirs[i]);
  }

  #state(request: Request): void {
    const { run, engine } = this.#tools;
    const { spec, index, givesWay } = request;
    const { assets, firstRow } = this.#target;
    this.#request = request;
    this.#model = hasModel(spec, run)
      ? modelOn(spec, run, engine, run.windows[index], this.#columns)
      : undefined;
    const shape = this.#model
      ? checkSetting("allocate", this.#model, {}).shape
      : { rows: this.#windows[this.#windows.length - 1].end - firstRow, columns: assets.length };
    const terms = this.#cutter.cut(mandateOf(spec));
    this.#mayRelax =
      spec.relax === undefined && Boolean(run.relax?.some((term) => terms[term] !== undefined));
    const relaxes = givesWay && this.#mayRelax;
    const problem = resolveProblem(
      relaxes ? { ...terms, relax: run.relax } : terms,
      { ...shape, assets },
      run.interval,
    );
    problem.periodsPerYear = run.periodsPerYear;
    if (relaxes) problem.terms = Object.keys(terms);
    const rule = definitionOf(spec.kind).rule?.(spec);
    if (rule) checkRule(rule, problem, run.interval === undefined);
    else if (fitsNothing(spec.kind) || spec.kind === "transfer-penalty") checkUnpriced(spec.kind, problem);
    this.problem = problem;
  }
}
