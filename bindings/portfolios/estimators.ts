import { checkChoice, checkOptions, checkPositive, invalidOption } from "../data/checks.ts";
import { expm1 } from "../data/elementary.ts";
import { type CheckedEstimator, ESTIMATOR_NAMES } from "../wasm/estimators.ts";
import type { Estimator } from "./types.ts";

export { type CheckedEstimator, ESTIMATOR_NAMES };

const DEFAULT_HALF_LIFE = 60;
const SAMPLE: CheckedEstimator = { kind: "sample", decay: 1 };

export function checkEstimator(estimator: Estimator | undefined): CheckedEstimator {
  if (estimator === undefined) return SAMPLE;
  const spec = typeof estimator === "string" ? { kind: estimator } : estimator;
  const kind = checkChoice("estimator", spec?.kind, ESTIMATOR_NAMES);
  checkOptions(`the estimator ${kind}`, spec, kind === "sample" ? ["kind"] : ["kind", "halfLife"]);
  if (kind !== "exponential" && spec.halfLife === undefined) return { kind, decay: 1 };
  const halfLife = checkPositive("halfLife", spec.halfLife ?? DEFAULT_HALF_LIFE);
  if (halfLife < 1) throw invalidOption("halfLife", "at least 1 period", halfLife);
  return { kind, decay: 1 / (1 + expm1(Math.LN2 / halfLife)) };
}
