/** Estimates may be wrong, so the objective takes the worst case (Boyd et al., "Markowitz Portfolio Construction at Seventy", 2024). */
import { checkNonNegative } from "../../data/checks.ts";
import { type ByAsset, resolveRates } from "../by-asset.ts";
import type { Definitions } from "../definition.ts";
import { mapRates } from "./costs.ts";

/** Below, x is the weights, less the benchmark's where the objective is active. A result's `mean` and `volatility` stay the model's. */
export interface DoubtOptions {
  /** How far each mean may be off, per period: one number ρ, or by asset (others are sure). The objective's mean loses Σ ρᵢ·|wᵢ|. */
  meanUncertainty?: number | ByAsset;
  /** How far each correlation may be off, such as 0.02. The variance of the objective and of `maxVolatility` gains this · (Σ σᵢ·|xᵢ|)². */
  varianceUncertainty?: number;
  /** The objective's variance gains this · Σ xᵢ², which spreads the weights. It is a variance per period. */
  ridge?: number;
}

export const DOUBTS: Definitions<DoubtOptions> = {
  meanUncertainty: {
    flag: {
      kind: "yearly-uncertainties",
      help: "how far a yearly mean may be off: a rate, or a CSV file with asset,uncertainty",
    },
    resolve(given, problem) {
      problem.meanUncertainty = resolveRates("meanUncertainty", given, problem);
    },
    isOpen: true,
    mapAssets: mapRates,
  },

  varianceUncertainty: {
    flag: { kind: "share", help: "how far a correlation may be off, such as 0.02" },
    resolve(share, problem) {
      problem.varianceUncertainty = checkNonNegative("varianceUncertainty", share);
    },
  },

  ridge: {
    flag: { kind: "yearly-mean", help: "a yearly variance that the objective adds to each asset's" },
    resolve(variance, problem) {
      problem.ridge = checkNonNegative("ridge", variance);
    },
  },
};
