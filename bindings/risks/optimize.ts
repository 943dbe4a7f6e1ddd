import type { Returns } from "../data/table.ts";
import { fitOnce } from "../portfolios/fit.ts";
import { checkSetting, PORTFOLIO_OPTIONS } from "../portfolios/inputs.ts";
import type { PortfolioOptions, RiskPortfolio } from "../portfolios/types.ts";
import { checkRisk, type Risk } from "../problem/risk.ts";

export interface RiskOptions extends PortfolioOptions {
  /** Default `"cvar"`. */
  risk?: Risk;
}

function optimize(
  owner: string,
  kind: "min-risk" | "max-ratio",
  returns: Returns,
  options: RiskOptions,
): RiskPortfolio {
  const setting = checkSetting(owner, returns, options, [...PORTFOLIO_OPTIONS, "risk"]);
  return fitOnce(returns, setting, { kind, risk: checkRisk(options.risk) }) as RiskPortfolio;
}

/**
 * The portfolio with the least of a `Risk`, such as CVaR or the largest drawdown.
 * @param returns - Simple returns per period, or simulated scenarios. Not modified.
 * @throws CrossfolioError for bad data, or limits that cannot be met.
 * @example minRisk([[0.02, -0.01], [-0.02, 0.03], [0.01, 0.01]], { risk: "cvar" }).weights; // [0.5, 0.5]
 */
export function minRisk(returns: Returns, options: RiskOptions = {}): RiskPortfolio {
  return optimize("minRisk", "min-risk", returns, options);
}

/**
 * The portfolio with the highest (net mean - riskFree) / risk. For `semivariance` that is Sortino's ratio.
 * If no portfolio beats the risk-free rate, it returns the least bad one, with a warning.
 * @param returns - Simple returns per period, or simulated scenarios. Not modified.
 * @throws CrossfolioError for bad data, limits that cannot be met, or a mix that gains without any of this risk.
 * @example maxRatio([[0.04, -0.01], [-0.01, 0.04], [-0.01, -0.01]], { risk: "cvar" }).ratio; // 2/3
 */
export function maxRatio(returns: Returns, options: RiskOptions = {}): RiskPortfolio {
  return optimize("maxRatio", "max-ratio", returns, options);
}
