/** Risks of scenarios inside a job. */
import { type CheckedRisk, RISK_NAMES, type RiskName } from "../problem/risk.ts";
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
  level: number,
): Partial<Record<RiskName | "valueAtRisk", number>> {
  const { kernels } = job;
  const [scenarios, held] = [kernels.scenariosOf(model.handle, riskFree), job.put(Float64Array, weights)];
  const risks = RISK_NAMES.map((kind) => [
    kind,
    kernels.riskOf(scenarios, loadMeasure(job, { kind, level }), held),
  ]);
  return { valueAtRisk: kernels.valueAtRisk(scenarios, level, held), ...Object.fromEntries(risks) };
}
