/** The checked input of a single decision, made on all the rows there are. */
import { checkFinite, checkOptions } from "../data/checks.ts";
import { CrossfolioError, describe, type Warning } from "../data/errors.ts";
import type { Schedule } from "../data/schedule.ts";
import { type Returns, rowCount } from "../data/table.ts";
import { checkPeriodsPerYear } from "../portfolios/inputs.ts";
import type { Portfolio, PortfolioOptions } from "../portfolios/types.ts";
import { LIMIT_NAMES, type LimitOptions } from "../problem/terms.ts";
import { checkDatasets } from "../transfer/datasets.ts";
import { checkStrategy, scheduleFor } from "./table.ts";
import type { AnySpec, ValidationOptions } from "./types.ts";

export type TransferOptions = Pick<PortfolioOptions, "riskFree" | "estimator" | "periodsPerYear"> &
  LimitOptions &
  ValidationOptions;

export interface TransferPortfolio extends Portfolio {
  /** The share of the target, of each source, and of each further candidate. They sum to 1. */
  datasetWeights: Float64Array;
  /** The value of (8) there: the mean Sharpe ratio over the validation blocks, per period. */
  objective: number;
  /** Rows in each validation block. */
  block: number;
  /** The allocations that were mixed, in the order of `datasetWeights`. */
  allocations: Float64Array[];
  /** For each source, the name of the column that stands for each of the target's assets. */
  pairing: (readonly string[])[];
}

/** The objective (8) at some dataset weights, and its gradient there. */
export type ValidationObjective = (datasetWeights: ArrayLike<number>) => {
  value: number;
  gradient: Float64Array;
};

export interface Decision {
  schedule: Schedule;
  riskFree: number;
  periodsPerYear: number | undefined;
  pairing: (readonly string[])[];
  warnings: Warning[];
}

export function checkDecision(
  targetReturns: Returns,
  sourceReturns: readonly Returns[],
  spec: AnySpec | undefined,
  options: Pick<PortfolioOptions, "riskFree" | "periodsPerYear">,
): Decision {
  const { target, sources, warnings } = checkDatasets(targetReturns, sourceReturns);
  const riskFree = checkFinite("riskFree", options.riskFree ?? 0);
  const schedule = {
    target,
    sources,
    windows: [{ start: 0, end: rowCount(target) }],
    riskFree,
    sameDaySources: true,
  };
  return {
    schedule: spec ? scheduleFor(spec, schedule) : schedule,
    riskFree,
    periodsPerYear: checkPeriodsPerYear(options.periodsPerYear, target.dates),
    pairing: sources.map(({ assets }) => assets),
    warnings,
  };
}

export function checkTransfer(
  owner: string,
  target: Returns,
  sources: readonly Returns[],
  options: TransferOptions,
): Decision & { spec: AnySpec } {
  checkOptions(owner, options, [
    "block",
    "candidates",
    "riskFree",
    ...LIMIT_NAMES,
    "estimator",
    "periodsPerYear",
  ]);
  const { riskFree, periodsPerYear, ...own } = options;
  const spec = checkStrategy({ ...own, kind: "transfer" });
  return { ...checkDecision(target, sources, spec, { riskFree, periodsPerYear }), spec };
}

export function checkDatasetWeights(
  weights: ArrayLike<number>,
  { schedule, spec }: Decision & { spec: AnySpec },
): Float64Array {
  const count = 1 + schedule.sources.length + (spec.candidates?.length ?? 0);
  if (weights?.length !== count) {
    throw new CrossfolioError(
      "shape",
      `datasetWeights must be ${count} numbers, the target's first, got ${describe(weights)}`,
    );
  }
  const checked = new Float64Array(count);
  for (let i = 0; i < count; i++) checked[i] = checkFinite("each dataset weight", weights[i]);
  return checked;
}
