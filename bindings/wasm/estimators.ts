import { NONE } from "./boundary.ts";
import type { CoreJob, EstimatorHandle } from "./core.ts";

export type EstimatorName = "sample" | "ledoit-wolf" | "oas" | "nonlinear" | "exponential";

export interface CheckedEstimator {
  kind: EstimatorName;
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
};

export const ESTIMATOR_NAMES = Object.keys(ESTIMATORS) as readonly EstimatorName[];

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
