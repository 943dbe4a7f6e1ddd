/** Rows that are not all as likely. */
import { checkNonNegative, invalidOption } from "../data/checks.ts";
import { CrossfolioError } from "../data/errors.ts";
import { isList } from "../problem/by-asset.ts";
import type { Problem } from "../problem/problem.ts";
import { type CheckedRisk, isDrawdown } from "../problem/risk.ts";
import type { CheckedEstimator } from "./estimators.ts";

/** A covariance divides by 1 - Σp², which must keep some digits. */
const LEAST_SPREAD = 1e-9;

/** The estimator on rows with these probabilities, in any unit. */
export function withProbabilities(
  estimator: CheckedEstimator,
  given: unknown,
  rows: number,
): CheckedEstimator {
  if (given === undefined) return estimator;
  if (rows === 0)
    throw new CrossfolioError("option", "probabilities need returns: a mean and a covariance have no rows");
  if (estimator.decay !== 1)
    throw new CrossfolioError(
      "option",
      "probabilities and the estimator's halfLife both weigh the rows: give one",
    );
  if (!isList(given) || given.length !== rows)
    throw invalidOption("probabilities", `one number for each of the ${rows} rows`, given);
  const values = Float64Array.from(given, (value, t) =>
    value >= 0 && Number.isFinite(value) ? value : checkNonNegative(`probabilities[${t}]`, value),
  );
  const most = values.reduce((top, value) => Math.max(top, value));
  const total = values.reduce((sum, value) => sum + value / most, 0);
  if (!(total > 1 + LEAST_SPREAD))
    throw new CrossfolioError("option", "probabilities must give weight to at least 2 rows");
  return { ...estimator, probabilities: values.map((value) => value / most / total) };
}

/** Refuses a drawdown, as the objective's own risk or among the limits, on rows that have probabilities. */
export function checkUnordered(
  { probabilities }: CheckedEstimator,
  { maxRisk }: Problem,
  own?: CheckedRisk,
): void {
  const risk =
    probabilities && [own, ...maxRisk.map(({ risk }) => risk)].find((one) => one && isDrawdown(one.kind));
  if (risk)
    throw new CrossfolioError(
      "option",
      `the risk ${risk.kind} follows the rows in their order, so they can have no probabilities or halfLife`,
    );
}
