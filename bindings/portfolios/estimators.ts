import { checkChoice, checkInteger, checkOptions, checkPositive, invalidOption } from "../data/checks.ts";
import { expm1 } from "../data/elementary.ts";
import { CrossfolioError } from "../data/errors.ts";
import { control, phrase } from "../data/message.ts";
import { type CheckedEstimator, ESTIMATOR_NAMES } from "../wasm/estimators.ts";
import { MAX_FACTORS } from "./factors.ts";
import type { Estimator, MeanEstimator } from "./types.ts";

export { type CheckedEstimator, ESTIMATOR_NAMES };

const DEFAULT_HALF_LIFE = 60;
const SAMPLE: CheckedEstimator = { kind: "sample", decay: 1 };

export const MEAN_ESTIMATOR_NAMES = ["sample", "bayes-stein"] as const;

export function checkEstimator(estimator: Estimator | undefined, mean?: MeanEstimator): CheckedEstimator {
  if (mean !== undefined && checkChoice("meanEstimator", mean, MEAN_ESTIMATOR_NAMES) !== "sample")
    return { ...checkEstimator(estimator), shrinksMeans: true };
  if (estimator === undefined) return SAMPLE;
  const spec: { kind: string; halfLife?: number; factors?: number } =
    typeof estimator === "string" ? { kind: estimator } : estimator;
  const kind = checkChoice("estimator", spec?.kind, ESTIMATOR_NAMES);
  checkOptions(
    `the estimator ${kind}`,
    spec,
    kind === "sample" ? ["kind"] : ["kind", kind === "pca" ? "factors" : "halfLife"],
  );
  if (kind === "pca")
    return { kind, decay: 1, factors: checkInteger("the factors of pca", spec.factors, 1, MAX_FACTORS) };
  if (kind !== "exponential" && spec.halfLife === undefined) return { kind, decay: 1 };
  const halfLife = checkPositive("halfLife", spec.halfLife ?? DEFAULT_HALF_LIFE);
  if (halfLife < 1) throw invalidOption("halfLife", "at least 1 period", halfLife);
  return { kind, decay: 1 / (1 + expm1(Math.LN2 / halfLife)) };
}

/** Forecasts and models bring their own means. */
export function checkMeansAreOpen(meanEstimator: unknown, rival: false | string): void {
  if (meanEstimator !== undefined && rival)
    throw new CrossfolioError(
      "option",
      phrase`${control(rival)} stands in place of ${control("meanEstimator")}: give one`,
    );
}
