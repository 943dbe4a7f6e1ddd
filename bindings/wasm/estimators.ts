import type { CoreJob, EstimatorHandle } from "./core.ts";

export type EstimatorName = "sample" | "ledoit-wolf" | "oas" | "nonlinear" | "exponential";

export interface CheckedEstimator {
  kind: EstimatorName;
  /** What each row weighs beside the next newer one: 1 without a half-life. */
  decay: number;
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

export const loadEstimator = (job: CoreJob, { kind, decay }: CheckedEstimator): EstimatorHandle =>
  ESTIMATORS[kind](job.kernels, decay);
