/** Runs a rule on one model, or on many windows. Each window is estimated from its rows and solved afresh. */
import { CrossfolioError, type Warning } from "../data/errors.ts";
import type { Window } from "../data/schedule.ts";
import { rowName, type Table } from "../data/table.ts";
import type { CheckedEstimator } from "../portfolios/estimators.ts";
import { caveatOf, constantWarning, failureOf } from "../portfolios/outcome.ts";
import { isFailure, MAX_LEVERAGE, Status } from "../wasm/status.ts";
import { largest, vector } from "./algebra.ts";
import { estimate, isFiniteModel, type Model, withCash } from "./moments.ts";
import type { Fit, Rule } from "./optimizers.ts";
import type { Region } from "./polytope.ts";
import { pinConstants, project } from "./region.ts";

export interface Fitting {
  region: Region;
  estimator: CheckedEstimator;
}

/** The rows of one fit, and how to fit them. */
export interface Sample {
  rows: Table;
  rule: Rule;
  riskFree: number;
  isFold?: boolean;
  /** The name of the last row, for messages. */
  lastRow: string;
}

/** One allocation for each decision. */
export interface Fits {
  allocations: Float64Array[];
  warnings: Warning[];
}

/** The model as a rule sees it. */
export const modelFor = ({ holdsCash }: Rule, model: Model): Model =>
  holdsCash && model.isConstant.includes(true) ? withCash(model) : model;

export function fitModel(model: Model, rule: Rule, region: Region, riskFree: number): Fit {
  const n = model.mean.length;
  const equal = vector(n, () => 1 / n);
  if (!isFiniteModel(model)) return { weights: equal, status: Status.notFinite };
  if (!model.isConstant.includes(false))
    return { weights: project(region, equal), status: Status.allConstant };
  const excess = model.mean.map((mean) => mean - riskFree);
  const fit = rule({ model, excess, region: pinConstants(region, model.isConstant) });
  const isEndless = fit.status !== Status.riskless && largest(fit.weights) >= MAX_LEVERAGE / 2;
  return isEndless ? { ...fit, status: Status.endlessLeverage } : fit;
}

export function sampleOf(table: Table, window: Window, rule: Rule, riskFree: number): Sample {
  const { values, assets, dates } = table;
  const { start, end, isFold } = window;
  const rows = { values: values.subarray(start * assets.length, end * assets.length), assets };
  return { rows, rule, riskFree, isFold, lastRow: rowName(dates, end - 1) };
}

/** @param dataset - Names the rows in messages. */
export function fitSamples(samples: Iterable<Sample>, { region, estimator }: Fitting, dataset: string): Fits {
  const allocations: Float64Array[] = [];
  const statuses: Status[] = [];
  const constant = new Set<string>();
  for (const { rows, rule, riskFree, isFold, lastRow } of samples) {
    const { values, assets } = rows;
    if (values.length < 2 * assets.length) {
      throw new CrossfolioError(
        "too-short",
        `${dataset} has fewer than 2 rows before a decision: give more history, or score fewer periods`,
      );
    }
    const model = modelFor(rule, estimate(values, assets.length, estimator));
    const { weights, status } = fitModel(model, rule, region, riskFree);
    if (isFailure(status) && !(isFold && status === Status.allConstant)) {
      throw failureOf(status, weights, assets, `fitting ${dataset} up to ${lastRow}`);
    }
    for (const asset of assets.filter((_, i) => model.isConstant[i])) constant.add(asset);
    if (!isFold) statuses.push(status);
    allocations.push(weights);
  }
  const warnings = [...new Set(statuses)].flatMap((status) => {
    const count = statuses.filter((other) => other === status).length;
    return caveatOf(status, `in ${count} of ${statuses.length} fits of ${dataset}`);
  });
  if (constant.size > 0) warnings.push(constantWarning([...constant], `in some fits of ${dataset}`));
  return { allocations, warnings };
}
