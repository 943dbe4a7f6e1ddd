/** The risks of a series of returns, beside its variance. */

import { checkChoice, checkFinite, checkOptions, invalidOption } from "../data/checks.ts";
import { CrossfolioError } from "../data/errors.ts";
import type { Shape } from "../data/table.ts";

export const RISK_NAMES = ["cvar", "cdar", "mad", "semivariance", "evar", "worst", "max-drawdown"] as const;
export type RiskName = (typeof RISK_NAMES)[number];

/**
 * A risk of the portfolio's N returns r, with cash at the risk-free rate and before costs.
 * - `cvar`: the mean of the worst (1 - level)·N losses, the last of them counted in part. `level` defaults to 0.95.
 * - `cdar`: the same mean of the drawdowns dₜ = max(0, dₜ₋₁ - rₜ), which are not compounded.
 * - `mad`: the mean of |r - mean r|.
 * - `semivariance`: given as its root, the root mean square of max(0, riskFree - r).
 * - `evar`: the least, over s > 0, of s·ln(mean exp(-r / s) / (1 - level)). It lies between CVaR and the worst loss.
 * - `worst`: the largest loss.
 * - `max-drawdown`: the largest of the drawdowns dₜ.
 */
export type Risk = RiskName | { kind: Tail; level?: number } | { kind: RiskName; level?: undefined };

export interface CheckedRisk {
  kind: RiskName;
  level: number;
}

export const DEFAULT_RISK = "cvar";
const DEFAULT_LEVEL = 0.95;

type Tail = "cvar" | "cdar" | "evar";

export const hasLevel = (kind: string): kind is Tail => ["cvar", "cdar", "evar"].includes(kind);

/** These follow the rows in their order, and so can give them no probabilities. */
export const isDrawdown = (kind: RiskName): boolean => kind === "cdar" || kind === "max-drawdown";

/** A loss is negative where even the tail gains. */
export const isLoss = (kind: RiskName): boolean => ["cvar", "evar", "worst"].includes(kind);

export function checkLevel(level: unknown = DEFAULT_LEVEL): number {
  if (checkFinite("level", level) > 0 && (level as number) < 1) return level as number;
  throw invalidOption("level", "between 0 and 1, such as 0.95", level);
}

export function checkRisk(risk: Risk = DEFAULT_RISK): CheckedRisk {
  const given = typeof risk === "object" && risk !== null ? risk : { kind: risk, level: undefined };
  const kind = checkChoice("risk", given.kind, RISK_NAMES);
  checkOptions(`the risk ${kind}`, given, hasLevel(kind) ? ["kind", "level"] : ["kind"]);
  return { kind, level: checkLevel(given.level) };
}

/** Refuses moments, which have no rows. */
export function checkHasRows({ kind }: CheckedRisk, { rows }: Shape): void {
  if (rows === 0)
    throw new CrossfolioError(
      "option",
      `the risk ${kind} needs returns: a mean and a covariance do not tell it`,
    );
}
