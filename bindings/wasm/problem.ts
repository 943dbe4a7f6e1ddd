/** A problem inside a job. */
import type { Culprit } from "../problem/conflict.ts";
import { type Limit, limitsOf } from "../problem/limits.ts";
import type { Problem } from "../problem/problem.ts";
import { withSeriesColumn } from "../problem/series.ts";
import { tradingFreely, weighsTrades } from "../problem/trades.ts";
import { advance, type Doubles, NONE } from "./boundary.ts";
import type { CoreJob, MandateHandle } from "./core.ts";
import { checkApplied } from "./unapplied.ts";

/** The limits after the budget. Most problems have none, and are spared listing them. */
const rowsOf = (problem: Problem): Limit[] =>
  problem.rows.length === 0 && problem.maxLeverage === Infinity && problem.maxTurnover === Infinity
    ? []
    : limitsOf(problem).slice(1);

/** With a column for a benchmark series, and room for the holdings that each decision of a run brings. */
function onKernelAssets(stated: Problem): Problem {
  checkApplied(stated);
  const problem = withSeriesColumn(stated);
  return weighsTrades(problem) && !problem.current
    ? { ...problem, current: new Float64Array(problem.count) }
    : problem;
}

/**
 * Whether a mandate that was made for one problem can take the other. Their numbers may differ, but not their rows, nor
 * what an allocator reads only when it is made.
 */
export const isSameForm = (a: Problem, b: Problem): boolean =>
  a.rows.length === b.rows.length &&
  a.maxLeverage < Infinity === b.maxLeverage < Infinity &&
  a.maxTurnover < Infinity === b.maxTurnover < Infinity &&
  a.maxTrackingError < Infinity === b.maxTrackingError < Infinity &&
  a.minMean > -Infinity === b.minMean > -Infinity &&
  !a.costs?.buy === !b.costs?.buy &&
  !a.tradeBounds === !b.tradeBounds &&
  !a.expectedReturns === !b.expectedReturns &&
  !a.benchmark === !b.benchmark &&
  a.maxAssets === b.maxAssets &&
  a.minPosition === b.minPosition;

export class Mandate {
  readonly handle: MandateHandle;
  /** The rows of `limitsOf`. After them the kernel may have one for the mean. */
  readonly rows: number;
  /** The kernel's assets: a benchmark series is one more. */
  readonly width: number;
  /** As it was last stated. */
  stated: Problem;
  readonly #job: CoreJob;
  readonly #bounds: Doubles;
  /** The arrays that `#load` has put, in its order. The next call fills the same ones. */
  readonly #arrays: Doubles[] = [];
  #nextArray = 0;
  /** The stated problem on the kernel's assets. */
  #problem: Problem;
  #current: Doubles = NONE;
  #costs: Doubles = NONE;
  #expectedReturns: Doubles = NONE;

  constructor(job: CoreJob, stated: Problem) {
    const problem = onKernelAssets(stated);
    const { count: n, budget } = problem;
    const limits = rowsOf(problem);
    this.#job = job;
    this.stated = stated;
    this.#problem = problem;
    this.width = n;
    this.rows = 1 + limits.length;
    this.#bounds = job.reserve(Float64Array, 2 * n);
    this.#writeBounds();
    const highs = advance(this.#bounds, n);
    this.handle = job.kernels.newMandate(n, this.#bounds, highs, budget.min, budget.max, limits.length);
    this.#load(limits);
  }

  /** Changes it to another problem of the same form, and reserves no memory. */
  restate(stated: Problem): void {
    this.stated = stated;
    this.#problem = onKernelAssets(stated);
    this.#writeBounds();
    this.#job.kernels.setBounds(this.handle, stated.budget.min, stated.budget.max);
    this.#load(rowsOf(this.#problem));
  }

  /** All but the bounds and the budget. Problems of one form must put the same arrays. */
  #load(limits: readonly Limit[]): void {
    const { kernels } = this.#job;
    const problem = this.#problem;
    const { costs, expectedReturns, minMean, maxAssets, minPosition } = problem;
    this.#nextArray = 0;
    if (weighsTrades(problem)) {
      this.#current = this.#put(problem.current);
      this.#costs = this.#put(costs?.buy?.map((rate) => rate / problem.horizon));
      kernels.setTrading(this.handle, this.#current, this.#costs);
    }
    for (let k = 0; k < limits.length; k++) this.#setRow(k + 1, limits[k]);
    this.#expectedReturns = this.#put(expectedReturns);
    if (expectedReturns || minMean > -Infinity) this.setMinMean(minMean);
    if (this.benchmark)
      kernels.setBenchmark(this.handle, this.#put(this.benchmark), problem.maxTrackingError);
    if (maxAssets < Infinity || minPosition > 0)
      kernels.setHoldings(this.handle, Math.min(maxAssets, this.width), minPosition, problem.maxNodes ?? 0);
  }

  /** The benchmark's weights among the kernel's assets. */
  get benchmark(): Float64Array | undefined {
    const { benchmark } = this.#problem;
    return benchmark && "weights" in benchmark ? benchmark.weights : undefined;
  }

  /** Changes the weights that costs and turnover are measured from. */
  hold(current: Float64Array): void {
    if (this.#current === NONE) return;
    this.#job.write(this.#current, current);
    this.#job.kernels.setTrading(this.handle, this.#current, this.#costs);
  }

  /** Those weights, where a cost or a limit depends on them. */
  held(): Float64Array | undefined {
    return this.#current === NONE ? undefined : this.#job.take(this.#current, this.width);
  }

  /** Once a solver is made, this can only move a limit that the problem had. */
  setMinMean(minMean: number): void {
    this.#job.kernels.setReturns(this.handle, this.#expectedReturns, minMean);
  }

  /** After a solve has ended as infeasible: the rows that phase one blames. None if the rows alone can be met. */
  findConflict(riskFree: number): Culprit[] | undefined {
    const job = this.#job;
    const multipliers = job.reserve(Float64Array, this.rows + 1);
    if (!job.kernels.findConflict(multipliers, this.handle)) return undefined;
    const mean = { kind: "mean", name: "minMean", min: this.#problem.minMean, max: Infinity } as const;
    return [...limitsOf(this.#problem), mean]
      .slice(0, this.rows + Number(mean.min > -Infinity))
      .flatMap((limit, row) => {
        const sign = Math.sign(job.read(multipliers, row));
        if (sign === 0) return [];
        const side = sign > 0 ? "min" : "max";
        // The kernel's row holds the mean over the risk-free rate.
        const needed = (): number =>
          job.kernels.reachOfRow(this.handle, row, sign) + (limit === mean ? riskFree : 0);
        return { kind: limit.kind, name: limit.name, side, limit: limit[side], needed };
      });
  }

  #put(values: Float64Array | undefined): Doubles {
    if (!values) return NONE;
    this.#arrays[this.#nextArray] ??= this.#job.reserve(Float64Array, values.length);
    const address = this.#arrays[this.#nextArray++];
    this.#job.write(address, values);
    return address;
  }

  #writeBounds(): void {
    const { count: n, low, high } = this.#problem;
    this.#job.fill(this.#bounds, n, low);
    this.#job.fill(advance(this.#bounds, n), n, high);
  }

  #setRow(row: number, { kind, coefficients, min, max }: Limit): void {
    const { kernels } = this.#job;
    if (kind === "leverage") kernels.setLeverageRow(this.handle, row, max);
    else if (kind === "turnover") kernels.setTurnoverRow(this.handle, row, max);
    else kernels.setLinearRow(this.handle, row, this.#put(coefficients), min, max);
  }
}

/** Solvers or projectors for a problem that changes: one for each form that it takes, made when it is first needed. */
export class ByForm<Tool extends { mandate: Mandate }> {
  readonly #make: (problem: Problem) => Tool;
  readonly #tools: Tool[] = [];
  #last: { problem: Problem; isFree: boolean; tool: Tool } | undefined;

  constructor(make: (problem: Problem) => Tool) {
    this.#make = make;
  }

  /** @param holdings - Without them, as for a first purchase, trading is free. */
  for(problem: Problem, holdings: Float64Array | undefined): Tool {
    const isFree = !holdings && weighsTrades(problem);
    if (problem !== this.#last?.problem || isFree !== this.#last.isFree)
      this.#last = { problem, isFree, tool: this.#stating(isFree ? tradingFreely(problem) : problem) };
    if (holdings) this.#last.tool.mandate.hold(holdings);
    return this.#last.tool;
  }

  #stating(problem: Problem): Tool {
    const known = this.#tools.find(({ mandate }) => isSameForm(mandate.stated, problem));
    if (!known) this.#tools.push(this.#make(problem));
    else if (known.mandate.stated !== problem) known.mandate.restate(problem);
    return known ?? this.#tools[this.#tools.length - 1];
  }
}
