/** A problem inside a job. */
import { type Culprit, culpritOf } from "../problem/conflict.ts";
import { type AnyLimit, allLimitsOf, isOnWeights } from "../problem/limits.ts";
import { benchmarkWeights, entryOf, type Problem } from "../problem/problem.ts";
import { weighsTrades } from "../problem/trades.ts";
import { advance, type Doubles, NONE } from "./boundary.ts";
import type { CoreJob, MandateHandle } from "./core.ts";
import { gainOf, onKernelAssets, WITHOUT_MEAN } from "./forms.ts";
import { RiskLimits } from "./risks.ts";
import { type KernelRow, type Statement, statementOf } from "./slacks.ts";
import type { Solution } from "./solution.ts";

const NO_DOUBTS = { plain: false, active: false };

/** The variances that `varianceUncertainty` adds to. The kernel gives each a row and a slack of its own. */
const doubtedVariances = (
  { varianceUncertainty, maxVolatility }: Problem,
  isActive: boolean,
): typeof NO_DOUBTS =>
  varianceUncertainty > 0 ? { plain: !isActive || maxVolatility < Infinity, active: isActive } : NO_DOUBTS;

export class Mandate {
  readonly handle: MandateHandle;
  /** The budget's, those of the `statement`, and those of doubts. After them the kernel may have one for the mean. */
  readonly rows: number;
  /** The kernel's variables: a benchmark series is one more asset, and slacks follow. */
  readonly width: number;
  /** As it was last stated. */
  stated: Problem;
  statement: Statement;
  readonly #job: CoreJob;
  readonly #doubted: typeof NO_DOUBTS;
  readonly #bounds: Doubles;
  /** The arrays that `#load` has put, in its order. The next call fills the same ones. */
  readonly #arrays: Doubles[] = [];
  #nextArray = 0;
  /** The stated problem on the kernel's assets. */
  #problem: Problem;
  #current: Doubles = NONE;
  /** Tells the kernel again of all that is measured from `#current`. */
  #measureTrades: (() => void)[] = [];
  #expectedReturns: Doubles = NONE;
  #riskLimits: RiskLimits | undefined;

  /**
   * @param isActive - Whether the objective's variance is that of the distance from the benchmark.
   * @param hasOwnGain - Whether the rule puts something else in place of the objective's mean.
   */
  constructor(job: CoreJob, stated: Problem, isActive = false, hasOwnGain = false) {
    const problem = onKernelAssets(stated);
    const statement = statementOf(problem);
    const doubted = doubtedVariances(problem, isActive);
    const doubts = Number(doubted.plain) + Number(doubted.active);
    const slacks = statement.slacks.length + doubts;
    const width = problem.count + slacks;
    this.#job = job;
    this.stated = stated;
    this.statement = statement;
    this.#problem = problem;
    this.#doubted = doubted;
    this.width = width;
    this.rows = 1 + statement.rows.length + doubts;
    this.#bounds = job.reserve(Float64Array, 2 * width);
    this.#writeBounds();
    const { min, max } = statement.budget;
    const [lows, highs] = [this.#bounds, advance(this.#bounds, width)];
    this.handle = job.kernels.newMandate(
      width,
      slacks,
      lows,
      highs,
      min,
      max,
      this.rows - 1,
      hasOwnGain ? WITHOUT_MEAN : gainOf(problem, statement),
    );
    this.#load();
  }

  /** Changes it to another problem of the same form, and reserves no memory. */
  restate(stated: Problem): void {
    this.stated = stated;
    this.#problem = onKernelAssets(stated);
    this.statement = statementOf(this.#problem);
    this.#writeBounds();
    this.#job.kernels.setBounds(this.handle, this.statement.budget.min, this.statement.budget.max);
    this.#load();
  }

  /** All but the bounds and the budget. Problems of one form must put the same arrays. */
  #load(): void {
    const { kernels } = this.#job;
    const problem = this.#problem;
    const { rows, slacks } = this.statement;
    const {
      expectedReturns,
      minMean,
      maxVolatility,
      ridge,
      varianceUncertainty,
      soft,
      maxAssets,
      minPosition,
    } = problem;
    this.#nextArray = 0;
    if (weighsTrades(problem) || problem.costs || problem.meanUncertainty) this.#loadCosts();
    for (let k = 0; k < rows.length; k++) this.#loadRow(k + 1, rows[k]);
    if (this.width > problem.count) {
      const [costs, prices] = (["cost", "price"] as const).map((rate) =>
        this.#put(slacks.map((slack) => slack[rate])),
      );
      kernels.setSlackRates(this.handle, costs, prices);
    }
    if (ridge > 0 || varianceUncertainty > 0) {
      const { plain, active } = this.#doubted;
      kernels.setVarianceDoubts(
        this.handle,
        ridge,
        varianceUncertainty,
        plain,
        active,
        rows.length + 1,
        problem.count + slacks.length,
      );
    }
    this.#expectedReturns = this.#put(expectedReturns);
    if (expectedReturns || minMean > -Infinity) this.setMinMean(minMean);
    if (this.benchmark)
      kernels.setBenchmark(
        this.handle,
        this.#put(this.benchmark),
        problem.maxTrackingError,
        soft.maxTrackingError,
      );
    if (maxVolatility < Infinity) kernels.setVolatility(this.handle, maxVolatility, soft.maxVolatility);
    if (problem.maxRisk.length > 0) {
      this.#riskLimits ??= new RiskLimits(this.#job, this.handle, problem.maxRisk);
      this.#riskLimits.load(problem.maxRisk);
    }
    if (maxAssets < Infinity || minPosition > 0)
      kernels.setHoldings(
        this.handle,
        Math.min(maxAssets, problem.count),
        minPosition,
        problem.maxNodes ?? 0,
      );
  }

  #loadCosts(): void {
    const problem = this.#problem;
    const { costs, horizon } = problem;
    const spread = (rates: Float64Array | undefined): Doubles =>
      this.#put(rates?.map((rate) => rate / horizon));
    const current = this.#put(weighsTrades(problem) ? problem.current : undefined);
    const [buy, sell, impact] = [spread(costs?.buy), spread(costs?.sell), spread(costs?.impact)];
    const [borrow, doubt] = [this.#put(costs?.borrow), this.#put(problem.meanUncertainty)];
    const charge = (): void =>
      this.#job.kernels.setCosts(this.handle, current, buy, sell, borrow, impact, doubt);
    this.#current = current;
    this.#measureTrades = [charge];
    charge();
  }

  #loadRow(row: number, { coefficients, ranges, slacks, min, max }: KernelRow): void {
    const job = this.#job;
    const address = this.#put(coefficients ?? []);
    for (const { at, coefficient } of slacks)
      job.fill(advance(address, this.#problem.count + at), 1, coefficient);
    if (!ranges) {
      job.kernels.setLinearRow(this.handle, row, address, min, max);
      return;
    }
    const low = row === this.statement.turnoverRow ? this.#current : this.#put(ranges.low);
    const high = ranges.high === ranges.low ? low : this.#put(ranges.high);
    const measure = (): void => job.kernels.setDistanceRow(this.handle, row, address, low, high, max);
    if (low === this.#current) this.#measureTrades.push(measure);
    measure();
  }

  /** Gives the last answer its `riskLimits`, if the problem has any. */
  readRiskLimits(solution: Solution): void {
    if (this.#riskLimits) solution.riskLimits = this.#riskLimits.read();
  }

  /** The benchmark's weights among the kernel's assets. */
  get benchmark(): Float64Array | undefined {
    return benchmarkWeights(this.#problem);
  }

  /** Whether two of the terms that bound a weight leave it no room. The kernel must not be asked then. */
  get hasCrossedBounds(): boolean {
    const { low, high } = this.statement.bounds;
    return (
      this.statement.bounds !== this.#problem &&
      (low as Float64Array).some((least, i) => least > entryOf(high, i))
    );
  }

  /** Changes the weights that costs, turnover and `tradeBounds` are measured from. */
  hold(current: Float64Array): void {
    if (this.#current === NONE) return;
    if (this.stated.tradeBounds) {
      this.restate({ ...this.stated, current });
      return;
    }
    this.#job.write(this.#current, current);
    for (const measure of this.#measureTrades) measure();
  }

  /** The stated problem, with the weights that were last held. */
  get held(): Problem {
    const { stated } = this;
    return this.#current === NONE
      ? stated
      : { ...stated, current: this.#job.take(this.#current, stated.count) };
  }

  /** Once a solver is made, this can only move a limit that the problem had. */
  setMinMean(minMean: number): void {
    this.#job.kernels.setReturns(this.handle, this.#expectedReturns, minMean);
  }

  /**
   * After a solve has ended as infeasible: the rows that phase one blames. None if the rows alone can be met.
   * @param reachOf - In place of a linear program, finds how near a limit the others allow.
   */
  findConflict(riskFree: number, reachOf?: (limit: AnyLimit) => () => number): Culprit[] | undefined {
    const job = this.#job;
    const multipliers = job.reserve(Float64Array, this.rows + 2);
    if (!job.kernels.findConflict(multipliers, this.handle)) return undefined;
    return allLimitsOf(this.#problem).flatMap((limit) => {
      const isMean = limit.kind === "mean";
      const row = isMean ? this.rows : limit.id;
      const sign = isMean || isOnWeights(limit) ? Math.sign(job.read(multipliers, row)) : 0;
      // The kernel's row holds the mean over the risk-free rate.
      const reach = (): number => job.kernels.reachOfRow(this.handle, row, sign) + (isMean ? riskFree : 0);
      return sign === 0 ? [] : culpritOf(limit, sign > 0 ? "min" : "max", reachOf?.(limit) ?? reach);
    });
  }

  /** With 0 for each variable that the values do not reach. */
  #put(values: ArrayLike<number> | undefined): Doubles {
    if (!values) return NONE;
    this.#arrays[this.#nextArray] ??= this.#job.reserve(Float64Array, this.width);
    const address = this.#arrays[this.#nextArray++];
    this.#job.write(address, values);
    this.#job.fill(advance(address, values.length), this.width - values.length, 0);
    return address;
  }

  #writeBounds(): void {
    const { low, high } = this.statement.bounds;
    this.#job.fill(this.#bounds, this.#problem.count, low);
    this.#job.fill(advance(this.#bounds, this.width), this.#problem.count, high);
  }
}
