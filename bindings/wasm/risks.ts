/** Risks of scenarios inside a job. */
import type { CheckedRisk } from "../risks/definition.ts";
import type { CoreJob, MeasureHandle } from "./core.ts";
import type { Model } from "./model.ts";

export const loadMeasure = ({ kernels }: CoreJob, { kind, level }: CheckedRisk): MeasureHandle =>
  kernels[`${kind}Measure`](level);

/** The risks of fixed weights on the rows of a model of returns. */
export function measureRisks(
  job: CoreJob,
  model: Model,
  weights: Float64Array,
  riskFree: number,
): { riskOf(risk: CheckedRisk): number; valueAtRisk(level: number): number } {
  const { kernels } = job;
  const [scenarios, held] = [kernels.scenariosOf(model.handle, riskFree), job.put(Float64Array, weights)];
  return {
    riskOf: (risk) => kernels.riskOf(scenarios, loadMeasure(job, risk), held),
    valueAtRisk: (level) => kernels.valueAtRisk(scenarios, level, held),
  };
}
