/** What the portfolio is expected to earn. */
import { checkFinite } from "../../data/checks.ts";
import { CrossfolioError, listNames } from "../../data/errors.ts";
import { type ByAsset, isByAsset, resolveByAsset } from "../by-asset.ts";
import type { Definitions } from "../definition.ts";

export interface MeanOptions {
  /** Per period, for every asset, in place of the sample mean. The risk estimate does not change. */
  expectedReturns?: ByAsset;
  /** The least mean per period, with the interest on cash and net of trading costs. */
  minMean?: number;
}

export const MEAN: Definitions<MeanOptions> = {
  expectedReturns: {
    flag: {
      kind: "yearly-means",
      help: "yearly forecasts in place of past means: a CSV file with asset,return",
    },
    resolve(given, problem) {
      const means = resolveByAsset("expectedReturns", given, problem, Number.NaN);
      if (means.includes(Number.NaN)) {
        const missing = problem.assets?.filter((_, i) => Number.isNaN(means[i]));
        const fault = `expectedReturns lacks ${missing ? listNames(missing) : "some assets"}`;
        throw new CrossfolioError("option", `${fault}: give a forecast for every asset`);
      }
      problem.expectedReturns = means;
    },
    mapAssets: (means, { values }) => (isByAsset(means) ? values(means) : means),
  },

  minMean: {
    flag: { kind: "yearly-mean", help: "the least yearly return, net of trading costs" },
    resolve(least, problem) {
      problem.minMean = least === -Infinity ? least : checkFinite("minMean", least);
    },
  },
};
