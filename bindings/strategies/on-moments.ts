/** Today's portfolio from a mean and a covariance, with no rows behind them. */
import { CrossfolioError } from "../data/errors.ts";
import { fitOnce } from "../portfolios/fit.ts";
import { checkSetting } from "../portfolios/inputs.ts";
import type { FactorModel, Moments, OptimalPortfolio, Portfolio } from "../portfolios/types.ts";
import { termsOf } from "../problem/terms.ts";
import { specOf } from "./policies.ts";
import { definitionOf, isBuiltIn, STRATEGY_NAMES, withDefaults } from "./table.ts";
import type { AllocateOptions } from "./today.ts";

/** Whether a strategy is one rule on the target's moments. */
export const takesMoments = (kind: string): boolean =>
  isBuiltIn(kind) && definitionOf(kind).rule !== undefined && !definitionOf(kind).options.includes("risk");

export function decideOnMoments(
  moments: Moments | FactorModel,
  options: AllocateOptions,
): Portfolio & Partial<OptimalPortfolio> {
  const { strategy, sources = [], riskFree, periodsPerYear } = options;
  const given = specOf(strategy);
  const spec = given && withDefaults(given);
  const rule = spec && definitionOf(spec.kind).rule?.(spec);
  if (!rule) {
    const kinds = STRATEGY_NAMES.filter(takesMoments).join(", ");
    throw new CrossfolioError(
      "option",
      `${spec?.kind ?? "this strategy"} needs returns: moments serve ${kinds}`,
    );
  }
  if (sources.length > 0 || spec.window !== undefined)
    throw new CrossfolioError("option", "sources and a window need returns, but allocate was given moments");
  const setting = checkSetting("allocate", moments, {
    ...termsOf(spec),
    estimator: spec.estimator,
    riskFree,
    periodsPerYear,
  });
  const { residual, ...portfolio } = fitOnce(moments, setting, rule);
  return Number.isNaN(residual) ? portfolio : { ...portfolio, residual };
}
