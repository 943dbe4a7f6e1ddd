/** A problem inside a job. */
import type { Culprit } from "../problem/conflict.ts";
import { type Limit, limitsOf } from "../problem/limits.ts";
import type { Problem } from "../problem/problem.ts";
import { withSeriesColumn } from "../problem/series.ts";
import { advance, type Doubles, NONE } from "./boundary.ts";
import type { CoreJob, MandateHandle } from "./core.ts";
import { checkApplied } from "./unapplied.ts";

const isPlainBudget = ({ rows, maxLeverage, maxTurnover }: Problem): boolean =>
  rows.length === 0 && maxLeverage === Infinity && maxTurnover === Infinity;

export class Mandate {
  readonly handle: MandateHandle;
  /** The rows of `limitsOf`. After them the kernel may have one for the mean. */
  readonly rows: number;
  /** The kernel's assets: a benchmark series is one more. */
  readonly width: number;
  readonly #job: CoreJob;
  readonly #problem: Problem;
  readonly #current: Doubles = NONE;
  readonly #costs: Doubles = NONE;
  readonly #expectedReturns: Doubles;

  constructor(job: CoreJob, stated: Problem) {
    checkApplied(stated);
    const given = withSeriesColumn(stated);
    const { kernels } = job;
    const { count: n, budget, horizon, expectedReturns, minMean } = given;
    const costs = given.costs?.buy?.map((rate) => rate / horizon);
    const trades = costs !== undefined || given.maxTurnover < Infinity;
    const problem = trades && !given.current ? { ...given, current: new Float64Array(n) } : given;
    const limits = isPlainBudget(problem) ? [] : limitsOf(problem).slice(1);
    this.#job = job;
    this.#problem = problem;
    this.width = n;
    this.rows = 1 + limits.length;
    const bounds = this.#putBounds();
    this.handle = kernels.newMandate(n, bounds, advance(bounds, n), budget.min, budget.max, limits.length);
    if (trades) {
      this.#current = this.#put(problem.current);
      this.#costs = this.#put(costs);
      kernels.setTrading(this.handle, this.#current, this.#costs);
    }
    for (let k = 0; k < limits.length; k++) this.#setRow(k + 1, limits[k]);
    this.#expectedReturns = this.#put(expectedReturns);
    if (expectedReturns || minMean > -Infinity) this.setMinMean(minMean);
    if (this.benchmark)
      kernels.setBenchmark(this.handle, this.#put(this.benchmark), problem.maxTrackingError);
    if (problem.maxAssets < Infinity || problem.minPosition > 0)
      kernels.setHoldings(
        this.handle,
        Math.min(problem.maxAssets, n),
        problem.minPosition,
        problem.maxNodes ?? 0,
      );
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
    return values ? this.#job.put(Float64Array, values) : NONE;
  }

  #putBounds(): Doubles {
    const { count: n, low, high } = this.#problem;
    const address = this.#job.reserve(Float64Array, 2 * n);
    this.#job.fill(address, n, low);
    this.#job.fill(advance(address, n), n, high);
    return address;
  }

  #setRow(row: number, { kind, coefficients, min, max }: Limit): void {
    const { kernels } = this.#job;
    if (kind === "leverage") kernels.setLeverageRow(this.handle, row, max);
    else if (kind === "turnover") kernels.setTurnoverRow(this.handle, row, max);
    else kernels.setLinearRow(this.handle, row, this.#put(coefficients), min, max);
  }
}
