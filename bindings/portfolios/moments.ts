import { checkInteger, checkSize, invalidOption } from "../data/checks.ts";
import { CrossfolioError } from "../data/errors.ts";
import { listed, withJson } from "../data/json.ts";
import {
  asTable,
  checkNames,
  checkValues,
  columnsByName,
  copyValues,
  type Returns,
  selectColumns,
  shapeOf,
} from "../data/table.ts";
import { core } from "../wasm/core.ts";
import { extendSummary, type Summary } from "../wasm/model.ts";
import { seal } from "./checked.ts";
import { partsOf } from "./factors.ts";
import { checkSetting, isMoments } from "./inputs.ts";
import { loadModel } from "./load.ts";
import type { EstimatedMoments, FactorModel, FittedFactorModel, Moments, PortfolioOptions } from "./types.ts";

/**
 * The mean and covariance of returns, per period. `sample` and `nonlinear` divide by N - 1, and
 * `ledoit-wolf` and `oas` by N, as scikit-learn's do.
 * @returns `covariance` is assets x assets, row-major.
 * @example moments([[0.01, 0.02], [0.03, 0]]).mean; // [0.02, 0.01]
 */
export function moments(
  returns: Returns,
  options: Pick<PortfolioOptions, "estimator" | "meanEstimator"> = {},
): EstimatedMoments {
  const setting = checkSetting("moments", returns, options, ["estimator", "meanEstimator"]);
  const { assets } = setting.shape;
  const { mean, covariance, shrinkage } = core.run((job) => loadModel(job, returns, setting, true).extract());
  const estimate: EstimatedMoments = { mean: listed(mean), covariance: listed(covariance) };
  if (assets) estimate.assets = assets;
  if (!Number.isNaN(shrinkage)) estimate.shrinkage = shrinkage;
  return estimate;
}

/**
 * Checks and copies moments or a factor model once, for many solves, such as one for each account. Any optimizer takes the result,
 * and in calls that follow one another neither checks nor copies it again. Later changes to `given`, or to the arrays that it shows, do not reach it.
 * @throws CrossfolioError unless the covariance is finite, symmetric and positive semidefinite.
 * @example
 * const market = checkMoments({ mean: [0.1, 0.05], covariance: [[0.04, 0], [0, 0.01]] });
 * [0.6, 0.7].map((cap) => minVariance(market, { bounds: [0, cap] }).weights[1]); // [0.6, 0.7]
 */
export function checkMoments(given: Moments): EstimatedMoments;
export function checkMoments(given: FactorModel): FittedFactorModel;
export function checkMoments(given: Moments | FactorModel): EstimatedMoments | FittedFactorModel {
  if (!isMoments(given)) throw invalidOption("moments", "{ mean, covariance }", given);
  const setting = checkSetting("checkMoments", given, {});
  const n = setting.shape.columns;
  const assets = setting.shape.assets && Object.freeze([...setting.shape.assets]);
  const { factors } = setting.shape;
  if (factors) {
    core.run((job) => loadModel(job, given, setting, false));
    const checked = { shape: { ...setting.shape, assets }, values: setting.checked as Float64Array };
    return seal(checked, partsOf(checked.values, n, factors.count), {
      assets,
      factors: Object.freeze(factors.names),
    });
  }
  const { mean, covariance } = core.run((job) => loadModel(job, given, setting, true).extract());
  const values = new Float64Array(n + n * n);
  values.set(mean);
  values.set(covariance, n);
  const parts = { mean: values.subarray(0, n), covariance: values.subarray(n) };
  return seal({ shape: { rows: 0, columns: n, assets }, values }, parts, { assets });
}

/** Rows wait until there are this many, as a batch costs far less than its rows would one by one. */
const BATCH_ROWS = 128;

/**
 * The sample mean and covariance of rows that arrive over time or in parts, in memory that does not
 * grow with them. The result equals `moments` of all the rows, up to rounding.
 * @example new RunningMoments(2).add([[0.01, 0.02]]).add([[0.03, 0]]).moments().mean; // [0.02, 0.01]
 */
export class RunningMoments {
  readonly #n: number;
  readonly #assets: readonly string[] | undefined;
  /** Of all rows but those that wait in `#batch`. */
  #summary: Summary;
  readonly #batch: Float64Array;
  #waiting = 0;

  /** @param assets - Their number, or their names. With names, tables are matched by name. */
  constructor(assets: number | readonly string[]) {
    this.#assets = Array.isArray(assets)
      ? [...columnsByName(checkNames(assets, "RunningMoments"), "assets").keys()]
      : undefined;
    this.#n = checkInteger("the number of assets", this.#assets?.length ?? assets, 1);
    checkSize(this.#n, 0);
    this.#summary = {
      count: 0,
      mean: new Float64Array(this.#n),
      products: new Float64Array(this.#n * this.#n),
    };
    this.#batch = new Float64Array(BATCH_ROWS * this.#n);
  }

  /** The number of rows so far. */
  get count(): number {
    return this.#summary.count + this.#waiting;
  }

  /** Adds one or more rows. If any is refused, none is added. */
  add(rows: Returns): this {
    if (Array.isArray(rows) && rows.length === 0) return this;
    const n = this.#n;
    const { rows: count, columns, assets, dates } = shapeOf(rows, "rows", 0);
    this.#checkWidth("rows", columns);
    const isReordered = assets && this.#assets?.some((asset, i) => asset !== assets[i]);
    const ordered = isReordered ? selectColumns(asTable(rows, "rows", 0), this.#columnsIn(assets)) : rows;
    if (this.#waiting + count > BATCH_ROWS) this.#flush();
    const values =
      count > BATCH_ROWS
        ? new Float64Array(count * n)
        : this.#batch.subarray(this.#waiting * n, (this.#waiting + count) * n);
    copyValues(ordered, n, values, "rows");
    checkValues(values, { rows: count, columns, assets: this.#assets ?? assets, dates }, "rows");
    if (count > BATCH_ROWS) this.#summary = extendSummary(this.#summary, values);
    else this.#waiting += count;
    return this;
  }

  /** Adds the rows that `other` has seen. It must have the same assets in the same order. */
  merge(other: RunningMoments): this {
    if (!(other instanceof RunningMoments)) throw invalidOption("other", "a RunningMoments", other);
    this.#checkWidth("other", other.#n);
    const stranger = other.#assets?.find((asset, i) => this.#assets && this.#assets[i] !== asset);
    if (stranger !== undefined)
      throw new CrossfolioError("unknown-asset", `other has ${stranger} where this has another asset`);
    other.#flush();
    if (other.count > 0) this.#summary = extendSummary(this.#summary, other.#summary);
    return this;
  }

  /** @throws CrossfolioError before the second row. */
  moments(): EstimatedMoments {
    const count = this.count;
    if (count < 2)
      throw new CrossfolioError("too-short", `a covariance needs at least 2 rows, but there are ${count}`);
    this.#flush();
    const covariance = new Float64Array(this.#summary.products);
    for (let i = 0; i < covariance.length; i++) covariance[i] /= count - 1;
    return withJson({
      mean: this.#summary.mean.slice(),
      covariance,
      ...(this.#assets && { assets: this.#assets }),
    });
  }

  #checkWidth(name: string, width: number): void {
    if (width !== this.#n)
      throw new CrossfolioError("shape", `${name} must have ${this.#n} assets, got ${width}`);
  }

  #columnsIn(names: readonly string[]): number[] {
    const columns = columnsByName(names, "rows");
    return (this.#assets ?? []).map((asset) => {
      const column = columns.get(asset);
      if (column === undefined) throw new CrossfolioError("unknown-asset", `rows has no column for ${asset}`);
      return column;
    });
  }

  #flush(): void {
    if (this.#waiting > 0)
      this.#summary = extendSummary(this.#summary, this.#batch.subarray(0, this.#waiting * this.#n));
    this.#waiting = 0;
  }
}
