import { loadModel } from "../portfolios/load.ts";
import type { EstimatedMoments, ReturnsOrModel } from "../portfolios/types.ts";
import { core } from "../wasm/core.ts";
import { type BlackLittermanOptions, checkBeliefs, contradiction, posteriorOf } from "./beliefs.ts";

/**
 * The means that make the market's weights optimal, moved toward the investor's views (Black and Litterman, 1992).
 * In excess returns, with the views' weights as rows of P, their means as q and π = riskAversion·Sw, the mean is
 * π + G(q - Pπ) and the covariance (1 + τ)S - τGPS, where G = τSPᵀ(τPSPᵀ + Ω)⁻¹ and Ωₖₖ = τpᵀSp(1 - c)/c.
 * @returns Moments of total returns, per period, for any optimizer. The input's own mean is not used.
 * @throws CrossfolioError `unknown-asset`, or `contradictory-views` if views of full confidence cannot all hold.
 * @example
 * const market = { assets: ["A", "B"], mean: [0, 0], covariance: [[0.04, 0], [0, 0.01]] };
 * maxSharpe(blackLitterman(market, { marketWeights: { A: 3, B: 1 }, views: [{ weights: { B: 1 }, mean: 0.05 }] }));
 */
export function blackLitterman(input: ReturnsOrModel, options: BlackLittermanOptions): EstimatedMoments {
  const { setting, beliefs } = checkBeliefs(input, options);
  const { shape } = setting;
  const blended = core.run((job) => {
    const model = loadModel(job, input, setting, true);
    const failed = model.blend(beliefs);
    if (failed === undefined) return model.extract();
    throw contradiction(beliefs, failed, shape, model.assess(beliefs.views[failed].weights).variance === 0);
  });
  return posteriorOf(blended, input, setting, beliefs);
}
