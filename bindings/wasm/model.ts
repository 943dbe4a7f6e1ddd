/** Means and covariances inside a job. */
import { copyValues, type Returns, type Shape, type Span, type Table } from "../data/table.ts";
import { appendSeries } from "../problem/series.ts";
import { advance, type Doubles, NONE } from "./boundary.ts";
import { type CoreJob, core, type ModelHandle } from "./core.ts";
import {
  type CheckedEstimator,
  checkComponents,
  loadEstimator,
  shrinks,
  singularError,
} from "./estimators.ts";
import { isFailure } from "./status.ts";

/** What Black and Litterman add to a covariance. */
export interface Beliefs {
  /** The market's weights times its risk aversion. */
  market: Float64Array;
  views: readonly { weights: Float64Array; mean: number; confidence: number }[];
  tau: number;
  riskFree: number;
}

function putReturns(
  job: CoreJob,
  returns: Returns,
  { rows, columns }: Shape,
  series: Float64Array | undefined,
): Doubles {
  const count = rows * (columns + (series ? 1 : 0));
  const data = job.reserve(Float64Array, count);
  const values = job.view(Float64Array, data, count);
  copyValues(returns, columns, values);
  if (series) appendSeries(values, columns, series);
  return data;
}

/** Of what `Scatter.pack` gives. */
const packedLength = (n: number): number => 1 + 2 * n + (n * (n + 1)) / 2;

export class Model {
  readonly handle: ModelHandle;
  readonly #job: CoreJob;
  readonly #n: number;
  #spare: Doubles = NONE;
  #estimate: ((start: number, end: number) => void) | undefined;

  private constructor(job: CoreJob, handle: ModelHandle, n: number) {
    this.handle = handle;
    this.#job = job;
    this.#n = n;
  }

  /**
   * @param needsMatrix - Whether all of the covariance will be asked for. If not, it may never be formed.
   * @param series - A benchmark's returns, which become one more column.
   */
  static ofReturns(
    job: CoreJob,
    returns: Returns,
    shape: Shape,
    estimator: CheckedEstimator,
    needsMatrix: boolean,
    series?: Float64Array,
  ): Model {
    const data = putReturns(job, returns, shape, series);
    return Model.#ofRows(job, data, shape, estimator, needsMatrix, series !== undefined, false);
  }

  /** Of all the rows of a table, which the job shares. */
  static ofTable(
    job: CoreJob,
    { values, assets: { length: columns } }: Table,
    estimator: CheckedEstimator,
  ): Model {
    const shape = { rows: values.length / columns, columns };
    return Model.#ofRows(job, job.share(values), shape, estimator, false, false, false);
  }

  static #ofRows(
    job: CoreJob,
    data: Doubles,
    { rows, columns }: Shape,
    estimator: CheckedEstimator,
    prefersMatrix: boolean,
    hasSeries: boolean,
    slides: boolean,
  ): Model {
    const { kernels } = job;
    const { factors } = estimator;
    const n = columns + Number(hasSeries);
    const loaded = loadEstimator(job, estimator);
    const handle = factors
      ? kernels.pcaModel(data, rows, n, loaded, factors, slides && prefersMatrix, slides)
      : hasSeries && shrinks(estimator)
        ? kernels.seriesModel(data, rows, n, loaded, prefersMatrix, slides)
        : slides
          ? kernels.slidingModel(data, n, loaded, prefersMatrix)
          : kernels.returnsModel(data, rows, n, loaded, prefersMatrix);
    const model = new Model(job, handle, n);
    if (!factors && !estimator.shrinksMeans) return model;
    const means =
      estimator.shrinksMeans && ([job.reserve(Float64Array, n), kernels.boundedUtility(n)] as const);
    model.#estimate = (start, end) => {
      checkComponents(estimator, end - start, hasSeries);
      if (slides || factors) kernels.selectWindow(handle, start, end);
      if (means && isFailure(kernels.shrinkMeans(...means, handle, columns))) throw singularError();
    };
    if (!slides) model.#estimate(0, rows);
    return model;
  }

  /** @param write - Writes the n means, and then the n x n covariance. */
  static ofMoments(job: CoreJob, n: number, write: (out: Float64Array) => void): Model {
    const data = job.reserve(Float64Array, n + n * n);
    write(job.view(Float64Array, data, n + n * n));
    return new Model(job, job.kernels.givenModel(data, advance(data, n), n), n);
  }

  /** The same from doubles that are checked already, which the job shares. */
  static ofShared(job: CoreJob, n: number, values: Float64Array): Model {
    const data = job.share(values);
    return new Model(job, job.kernels.givenModel(data, advance(data, n), n), n);
  }

  /** @param values - The means, the specific variances, the n x k loadings and the factors' covariance. */
  static ofFactors(job: CoreJob, n: number, k: number, values: Float64Array): Model {
    const data = job.share(values);
    // Views overwrite a model's means, and the shared ones must stay.
    const mean = job.put(Float64Array, values.subarray(0, n));
    const [specific, loadings, covariance] = [n, 2 * n, n * (2 + k)].map((at) => advance(data, at));
    return new Model(job, job.kernels.factorModel(mean, specific, loadings, covariance, n, k), n);
  }

  /**
   * A model for `Solver.solveWindow` to move along the rows.
   * @param keepsMatrix - Whether to keep running moments, or else to work from each window's rows.
   * @param series - A benchmark's returns, which `data` has as one more column.
   */
  static sliding(
    job: CoreJob,
    data: Doubles,
    columns: number,
    estimator: CheckedEstimator,
    keepsMatrix: boolean,
    series?: Float64Array,
  ): Model {
    const shape = { rows: series?.length ?? 0, columns };
    return Model.#ofRows(job, data, shape, estimator, keepsMatrix, series !== undefined, true);
  }

  /**
   * Spends a sliding model of returns alone. Copies out its running moments of the rows that the next window keeps.
   * @param room - For the copy, if it is large enough.
   * @returns Nothing, unless it has such moments, and they are worth moving there.
   */
  handOver({ start, end }: Span, room: Float64Array | undefined): Float64Array | undefined {
    const packed = this.#job.kernels.handOverMoments(this.handle, start, end);
    if (packed === NONE) return undefined;
    const length = packedLength(this.#n);
    const copy = room && room.length >= length ? room : new Float64Array(length + (length >> 2));
    copy.set(this.#job.view(Float64Array, packed, length));
    return copy;
  }

  /**
   * Starts a sliding model of returns alone from what a model of `count` assets handed over.
   * @param places - Of each asset among those, ascending, or else -1.
   */
  inherit(moments: Float64Array, count: number, places: Int32Array): void {
    const job = this.#job;
    const packed = job.put(Float64Array, moments.subarray(0, packedLength(count)));
    job.kernels.inheritMoments(this.handle, packed, count, job.put(Int32Array, places));
  }

  /** Whether only `select` can move it, as its estimate takes more than the kernel's own step. */
  get needsSelecting(): boolean {
    return this.#estimate !== undefined;
  }

  /** Moves a sliding model to the rows from `start` to `end`. */
  select(start: number, end: number): void {
    if (this.#estimate) this.#estimate(start, end);
    else this.#job.kernels.selectWindow(this.handle, start, end);
  }

  /** Lets these assets count as cash while their returns are 0. */
  nameCash(columns: readonly number[]): void {
    for (const column of columns) this.#job.kernels.nameCash(this.handle, column);
  }

  /** Whether every mean and variance is. One NaN or infinity among the returns shows up here. */
  isFinite(): boolean {
    return Boolean(this.#job.kernels.isFiniteModel(this.handle));
  }

  /** NaN for an estimator that has none. */
  get shrinkage(): number {
    return this.#job.kernels.shrinkageOf(this.handle);
  }

  /** Two assets whose covariance is not finite, not symmetric, or beyond a correlation of ±1. */
  findFaultyPair(): [number, number] | undefined {
    const at = this.#job.kernels.findFaultyPair(this.handle);
    return at < 0 ? undefined : [Math.floor(at / this.#n), at % this.#n];
  }

  /** The first asset with which the covariance stops being positive semidefinite. */
  findIndefiniteAsset(): number | undefined {
    const asset = this.#job.kernels.findIndefiniteAsset(this.handle);
    return asset < 0 ? undefined : asset;
  }

  assess(weights: Float64Array): { mean: number; variance: number } {
    const job = this.#job;
    const out = job.reserve(Float64Array, 2);
    job.kernels.assess(out, this.handle, job.put(Float64Array, weights));
    return { mean: job.read(out, 0), variance: job.read(out, 1) };
  }

  /** The volatility that weights would have if all assets moved together. */
  summedVolatility(weights: Float64Array): number {
    return this.#job.kernels.summedVolatility(
      this.handle,
      this.#job.put(Float64Array, weights),
      weights.length,
    );
  }

  /** For many calls, as it reserves memory only once. Weights that are left off the end are 0. */
  varianceOf(weights: Float64Array): number {
    const [job, n] = [this.#job, this.#n];
    this.#spare ||= job.reserve(Float64Array, 2 * n + 2);
    const [given, product] = [this.#spare, advance(this.#spare, n + (n & 1))];
    job.fill(advance(given, n - 1), 1, 0);
    job.write(given, weights);
    job.kernels.covariancesWith(product, this.handle, given);
    return Math.max(0, job.dot(given, product, n));
  }

  /** Each asset's covariance with a portfolio. */
  multiply(weights: Float64Array): Float64Array {
    const job = this.#job;
    const out = job.reserve(Float64Array, this.#n);
    job.kernels.covariancesWith(out, this.handle, job.put(Float64Array, weights));
    return job.take(out, this.#n);
  }

  /** Turns the moments into the posterior's, for `extract`. Gives the first view that cannot hold, if one cannot. */
  blend({ market, views, tau, riskFree }: Beliefs): number | undefined {
    const job = this.#job;
    const mixes = job.reserve(Float64Array, views.length * this.#n);
    for (const [k, { weights }] of views.entries()) job.write(advance(mixes, k * this.#n), weights);
    const [means, confidences] = (["mean", "confidence"] as const).map((field) =>
      job.put(
        Float64Array,
        views.map((view) => view[field]),
      ),
    );
    const prior = job.put(Float64Array, market);
    const failed = job.kernels.blendViews(
      this.handle,
      prior,
      mixes,
      means,
      confidences,
      views.length,
      tau,
      riskFree,
    );
    return failed < 0 ? undefined : failed;
  }

  /** Copies the moments out, which spends the model. */
  extract(): { mean: Float64Array; covariance: Float64Array; shrinkage: number } {
    const [job, n] = [this.#job, this.#n];
    const mean = job.reserve(Float64Array, n);
    const covariance = job.kernels.extractMoments(mean, this.handle);
    return { mean: job.take(mean, n), covariance: job.take(covariance, n * n), shrinkage: this.shrinkage };
  }
}

/** Whether running moments pay, by the rows that these windows hold and those that would move in or out. */
export function slidesMatrix(job: CoreJob, n: number, windows: readonly Span[], decays: boolean): boolean {
  let [allRows, movedRows] = [0, 0];
  let last = { start: 0, end: 0 };
  for (const window of windows) {
    const rows = window.end - window.start;
    // Rows that decay cannot be taken out again.
    const startsAfresh = window.end < last.end || (decays && window.start > last.start);
    allRows += rows;
    movedRows += startsAfresh ? rows : Math.min(rows, window.end - last.end + window.start - last.start);
    last = window;
  }
  return Boolean(job.kernels.slidesMatrix(n, windows.length, allRows, movedRows, decays));
}

/** The least-squares fit, in the order of `Model.ofFactors`, or else the first factor that is collinear. */
export function regress(returns: Table, factors: Table): Float64Array | number {
  const [n, k] = [returns.assets.length, factors.assets.length];
  const length = n * (2 + k) + k * k;
  return core.run((job) => {
    const out = job.reserve(Float64Array, length);
    const [own, theirs] = [returns, factors].map(({ values }) => job.put(Float64Array, values));
    const collinear = job.kernels.regress(out, own, theirs, returns.values.length / n, n, k);
    return collinear < 0 ? job.take(out, length) : collinear;
  });
}

/** All that a mean and a covariance need to know of some rows. */
export interface Summary {
  count: number;
  mean: Float64Array;
  /** Assets x assets, about the mean. */
  products: Float64Array;
}

/** The summary with further rows (row-major), or with the rows of another summary. */
export function extendSummary(summary: Summary, added: Float64Array | Summary): Summary {
  const n = summary.mean.length;
  const isRows = added instanceof Float64Array;
  const count = isRows ? added.length / n : added.count;
  return core.run((job) => {
    const mean = job.put(Float64Array, summary.mean);
    const products = job.put(Float64Array, summary.products);
    const rowsOrMean = job.put(Float64Array, isRows ? added : added.mean);
    const addedProducts = isRows ? NONE : job.put(Float64Array, added.products);
    job.kernels.updateSummary(n, summary.count, mean, products, count, rowsOrMean, addedProducts);
    return { count: summary.count + count, mean: job.take(mean, n), products: job.take(products, n * n) };
  });
}
