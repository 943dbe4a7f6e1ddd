/** Seeded mandates: an objective, and terms that are mixed at random. */
import { Random } from "../bindings/data/random.ts";
import type { PortfolioOptions } from "../dist/index.js";
import { indexWeights } from "./markets.ts";

const OBJECTIVES = [
  "max-sharpe",
  "mean-variance",
  "max-mean",
  "min-variance",
  "min-tracking-error",
  "cvar",
  "mad",
  "semivariance",
] as const;
const SECTORS = 10;

export interface Mandate {
  objective: (typeof OBJECTIVES)[number];
  terms: PortfolioOptions;
}

export function drawMandate(assets: readonly string[], seed: number): Mandate {
  const random = new Random(seed);
  const n = assets.length;
  const objective = OBJECTIVES[seed % OBJECTIVES.length];
  const weighsMean = OBJECTIVES.indexOf(objective) < 3;
  const cap = Math.min(1, [3, 10, 100][random.below(3)] / n);
  const isShort = random.uniform() < 0.4;
  const benchmark = Array.from(indexWeights(n, seed), (weight) => (weight + 3 / n) / 4);
  const trading = { current: assets.map(() => 1 / n), horizon: 21 };
  const groups = Array.from({ length: SECTORS }, (_, sector) => ({
    assets: assets.filter((_, i) => i % SECTORS === sector),
    min: 0.05,
    max: 0.13,
  }));
  const exposures = [0, 1, 2].map(() => ({
    loadings: assets.map(() => random.uniform() - 0.5),
    min: -0.03,
    max: 0.03,
  }));
  const choices: [chance: number, terms: PortfolioOptions][] = [
    [isShort ? 0.7 : 0, { maxLeverage: 1.6 }],
    [0.4, { groups }],
    [0.25, { exposures }],
    [0.3, { current: trading.current, maxTurnover: 0.5 }],
    [weighsMean ? 0.4 : 0, { ...trading, tradingCost: 0.001 }],
    // The peer's form of a ratio has no room for a power.
    [weighsMean && objective !== "max-sharpe" ? 0.3 : 0, { ...trading, impact: 0.01 }],
    [weighsMean && isShort ? 0.3 : 0, { borrowCost: 2e-5 }],
    [weighsMean ? 0.15 : 0, { meanUncertainty: 1e-4 }],
    objective === "min-tracking-error" ? [1, { benchmark }] : [0.25, { benchmark, maxTrackingError: 0.003 }],
    [0.1, { maxRisk: [{ risk: "cvar", max: 0.035 }] }],
    [objective === "max-mean" ? 0.7 : 0.1, { maxVolatility: 0.015 }],
  ];
  const chosen = choices.filter(([chance]) => random.uniform() < chance).map(([, terms]) => terms);
  return { objective, terms: Object.assign({ bounds: [isShort ? -cap : 0, cap] }, ...chosen) };
}
