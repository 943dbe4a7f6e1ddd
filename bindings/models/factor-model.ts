import { type Returns, rowCount } from "../data/table.ts";
import { notFiniteError } from "../portfolios/inputs.ts";
import type { FittedFactorModel } from "../portfolios/types.ts";
import { regress } from "../wasm/model.ts";
import { collinearError, fittedModel, pairWithFactors } from "./factor-rows.ts";

/**
 * Fits S = BFBᵀ + diag(D) by least squares with an intercept, on the dates that both tables have. B holds the slopes,
 * F is the factors' sample covariance, and D each asset's residual sum of squares over rows - factors - 1.
 * @param factorReturns - One column a factor. Without dates on both, its rows must be those of `returns`.
 * @returns A model for any optimizer. `mean` is the assets' plain average over the same rows.
 * @throws CrossfolioError `collinear-factors`, or `frequency` or `calendar` for factors on other dates.
 * @example factorModel([[0.02], [0.04], [0]], [[0.01], [0.02], [0]]).loadings; // [2]
 */
export function factorModel(returns: Returns, factorReturns: Returns): FittedFactorModel {
  const [own, factors] = pairWithFactors(returns, factorReturns);
  const fit = regress(own, factors);
  if (typeof fit === "number") throw collinearError(factors, fit);
  const columns = own.assets.length;
  if (!fit.every(Number.isFinite)) throw notFiniteError(own.values, { ...own, rows: rowCount(own), columns });
  return fittedModel(fit, returns, factorReturns, columns, factors.assets.length);
}
