import { invalidOption } from "../data/checks.ts";
import { CrossfolioError } from "../data/errors.ts";
import { NONE } from "./boundary.ts";
import type { CoreJob, EstimatorHandle } from "./core.ts";

export type EstimatorName = "sample" | "ledoit-wolf" | "oas" | "nonlinear" | "exponential" | "pca";

export interface CheckedEstimator {
  kind: EstimatorName;
  /** The components of `pca`. */
  factors?: number;
  /** Whether the means are Bayes-Stein's. */
  shrinksMeans?: boolean;
  /** What each row weighs beside the next newer one: 1 without a half-life. */
  decay: number;
  /** Weights of the rows that count in every mean and risk too: these, which sum to 1, or those of `decay`. */
  probabilities?: Float64Array | "decayed";
}

const ESTIMATORS: Record<EstimatorName, (kernels: CoreJob["kernels"], decay: number) => EstimatorHandle> = {
  sample: (kernels) => kernels.weightedEstimator(1),
  "ledoit-wolf": (kernels, decay) => kernels.ledoitWolfEstimator(decay),
  oas: (kernels, decay) => kernels.oasEstimator(decay),
  nonlinear: (kernels, decay) => kernels.nonlinearEstimator(decay),
  exponential: (kernels, decay) => kernels.weightedEstimator(decay),
  pca: (kernels) => kernels.weightedEstimator(1),
};

export const ESTIMATOR_NAMES = Object.keys(ESTIMATORS) as readonly EstimatorName[];

/** `pca` is a factor model, of a window with at least a row for each factor. */
export function checkComponents({ factors = 0 }: CheckedEstimator, rows: number, hasSeries = false): void {
  if (factors > rows)
    throw invalidOption("the factors of pca", `at most the ${rows} rows that are fitted`, factors);
  if (factors && hasSeries)
    throw new CrossfolioError(
      "option",
      "pca gives a factor model, whose benchmark must be weights and not returns",
    );
}

export const singularError = (): CrossfolioError =>
  new CrossfolioError(
    "unbounded",
    "bayes-stein inverts the covariance, but a mix of the assets has no variance: use more rows, or a shrinkage estimator such as ledoit-wolf",
  );

export const shrinks = ({ kind }: CheckedEstimator): boolean => kind !== "sample" && kind !== "exponential";

export function loadEstimator(
  job: CoreJob,
  { kind, decay, probabilities }: CheckedEstimator,
): EstimatorHandle {
  const handle = ESTIMATORS[kind](job.kernels, probabilities ? 1 : decay);
  if (probabilities)
    job.kernels.weighRows(
      handle,
      probabilities === "decayed" ? NONE : job.put(Float64Array, probabilities),
      decay,
    );
  return handle;
}
