/** A problem inside a job. */
import { CrossfolioError } from "../data/errors.ts";
import { conflictError } from "../problem/conflict.ts";
import { type Limit, limitsOf } from "../problem/limits.ts";
import { entryOf, type Problem } from "../problem/problem.ts";
import { advance, type Doubles, NONE } from "./boundary.ts";
import type { CoreJob, MandateHandle } from "./core.ts";
import { MAX_LEVERAGE } from "./status.ts";

function refuseUnsolved({ benchmark, maxAssets, minPosition }: Problem): void {
  if ((benchmark && "returns" in benchmark) || maxAssets < Infinity || minPosition > 0)
    throw new CrossfolioError("option", "the solver takes no benchmark series and no limit on holdings");
}

const isPlainBudget = ({ rows, maxLeverage, maxTurnover }: Problem): boolean =>
  rows.length === 0 && maxLeverage === Infinity && maxTurnover === Infinity;

export class Mandate {
  readonly handle: MandateHandle;
  /** The kernel's rows: those of `limitsOf`, and then one for `minMean`. */
  readonly rows: number;
  readonly #job: CoreJob;
  readonly #problem: Problem;
  readonly #current: Doubles = NONE;

  constructor(job: CoreJob, given: Problem) {
    refuseUnsolved(given);
    const { kernels } = job;
    const { count: n, budget, costs, expectedReturns, minMean, benchmark } = given;
    const trades = costs !== undefined || given.maxTurnover < Infinity;
    const problem = trades && !given.current ? { ...given, current: new Float64Array(n) } : given;
    const limits = isPlainBudget(problem) ? [] : limitsOf(problem).slice(1);
    this.#job = job;
    this.#problem = problem;
    this.rows = 1 + limits.length + Number(minMean > -Infinity);
    const bounds = this.#putBounds();
    this.handle = kernels.newMandate(n, bounds, advance(bounds, n), budget.min, budget.max, limits.length);
    if (trades) {
      this.#current = this.#put(problem.current);
      kernels.setTrading(this.handle, this.#current, this.#put(costs));
    }
    for (const limit of limits) this.#addRow(limit);
    if (expectedReturns || minMean > -Infinity)
      kernels.setReturns(this.handle, this.#put(expectedReturns), minMean);
    if (benchmark && "weights" in benchmark)
      kernels.setBenchmark(this.handle, this.#put(benchmark.weights), problem.maxTrackingError);
  }

  /** Changes the weights that costs and turnover are measured from. */
  hold(current: Float64Array): void {
    if (this.#current !== NONE) this.#job.write(this.#current, current);
  }

  /** After a solve has ended as infeasible: phase one's multiplier for each row. None if the tracking limit is at fault. */
  findConflict(): Float64Array | undefined {
    const multipliers = this.#job.reserve(Float64Array, this.rows + 1);
    const isFound = this.#job.kernels.findConflict(multipliers, this.handle);
    return isFound ? this.#job.take(multipliers, this.rows) : undefined;
  }

  /** The highest total that a row can reach under all other rows, or for a `sign` of -1 the lowest. NaN if those conflict too. */
  reach(row: number, sign: 1 | -1): number {
    return this.#job.kernels.reachOfRow(this.handle, row, sign);
  }

  conflictError(): CrossfolioError {
    const multipliers = this.findConflict();
    const rows = this.#problem.rows.filter((_, index) => multipliers?.[index + 1]);
    return conflictError(this.#problem, rows);
  }

  #put(values: Float64Array | undefined): Doubles {
    return values ? this.#job.put(Float64Array, values) : NONE;
  }

  #putBounds(): Doubles {
    const { count: n, low, high } = this.#problem;
    const address = this.#job.reserve(Float64Array, 2 * n);
    const bounds = this.#job.view(Float64Array, address, 2 * n);
    for (let i = 0; i < n; i++) {
      bounds[i] = Math.max(entryOf(low, i), -MAX_LEVERAGE);
      bounds[n + i] = Math.min(entryOf(high, i), MAX_LEVERAGE);
    }
    return address;
  }

  #addRow({ coefficients, kinks, min, max }: Limit): void {
    const { count: n, current } = this.#problem;
    this.#job.kernels.addRow(
      this.handle,
      this.#put(coefficients ?? new Float64Array(n)),
      this.#put(kinks && new Float64Array(n).fill(1)),
      kinks && kinks === current ? this.#current : this.#put(kinks),
      min,
      max,
    );
  }
}
