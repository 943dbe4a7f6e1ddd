/** Risks of scenarios inside a job. */

import type { RiskCap } from "../problem/problem.ts";
import type { CheckedRisk, RiskName } from "../problem/risk.ts";
import type { Doubles } from "./boundary.ts";
import type { CoreJob, MandateHandle, MeasureHandle } from "./core.ts";
import type { Model } from "./model.ts";
import type { Solution } from "./solution.ts";

export const loadMeasure = ({ kernels }: CoreJob, { kind, level }: CheckedRisk): MeasureHandle =>
  kernels[`${kind === "max-drawdown" ? "maxDrawdown" : kind}Measure`](level);

/** A mandate's limits on such risks. */
export class RiskLimits {
  readonly #job: CoreJob;
  readonly #mandate: MandateHandle;
  readonly #measures: MeasureHandle[];
  readonly #figures: Doubles;

  constructor(job: CoreJob, mandate: MandateHandle, limits: readonly RiskCap[]) {
    this.#job = job;
    this.#mandate = mandate;
    this.#measures = limits.map(({ risk }) => loadMeasure(job, risk));
    this.#figures = job.reserve(Float64Array, 3);
  }

  /** @param limits - On the same risks as the first. */
  load(limits: readonly RiskCap[]): void {
    for (const [k, { max, price }] of limits.entries())
      this.#job.kernels.setScenarioLimit(this.#mandate, k, this.#measures[k], max, price);
  }

  /** At the last answer. */
  read(): Solution["riskLimits"] {
    const job = this.#job;
    return this.#measures.map((_, k) => {
      const weights = job.kernels.readScenarioLimit(this.#figures, this.#mandate, k);
      const [value, multiplier, rows] = job.take(this.#figures, 3);
      return { value, multiplier, scenarioWeights: multiplier > 0 ? job.take(weights, rows) : undefined };
    });
  }
}

/** The risks of fixed weights on the rows of a model of returns. */
export function measureRisks(
  job: CoreJob,
  model: Model,
  weights: Float64Array,
  riskFree: number,
  level: number,
  kinds: readonly RiskName[],
): Partial<Record<RiskName | "valueAtRisk", number>> {
  const { kernels } = job;
  const [scenarios, held] = [kernels.scenariosOf(model.handle, riskFree), job.put(Float64Array, weights)];
  const risks = kinds.map((kind) => [
    kind,
    kernels.riskOf(scenarios, loadMeasure(job, { kind, level }), held),
  ]);
  return { valueAtRisk: kernels.valueAtRisk(scenarios, level, held), ...Object.fromEntries(risks) };
}
