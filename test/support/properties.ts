/** Each property of the solver: what to draw, its check, and its share of a run. */
import fc from "fast-check";
import { SHAPES } from "../risks/problems.ts";
import { checkRole, roleRecipes } from "../risks/proofs.ts";
import { diversifiedRecipes, mixRecipes, smallMixRecipes } from "../terms/mixes.ts";
import { checkMix, checkMixedFrontier, checkMixedHoldings } from "../terms/proofs.ts";
import { recipes } from "./problems.ts";
import {
  checkFewHoldings,
  checkFrontier,
  checkMandate,
  checkOptimum,
  checkProjection,
  checkScenarios,
  LOSSES,
  looksStale,
} from "./proofs.ts";
import { mandateRecipes } from "./terms.ts";

const plainRecipes = fc.record({
  market: recipes,
  kind: fc.constantFrom("max-sharpe", "min-variance", "mean-variance"),
  riskAversion: fc.constantFrom(0.01, 10, 1e4),
  fromMoments: fc.boolean(),
});

const frontierRecipes = fc
  .tuple(mandateRecipes, fc.boolean())
  .map(([{ market, budget, terms }, isPlain]) =>
    isPlain ? { market, budget: "full", terms: [] } : { market, budget, terms },
  );

/** The two large shapes take a hundred times as long as the rest. */
const scenarioRecipes = fc.record({
  seed: fc.noBias(fc.nat()),
  shape: fc.oneof(
    ...Object.keys(SHAPES).map((shape) => ({
      weight: shape.startsWith("more") ? 1 : 20,
      arbitrary: fc.constant(shape),
    })),
  ),
});

const projectedRecipes = fc.record({
  market: recipes.filter((market) => !looksStale(market)),
  kind: fc.constantFrom("equal", "random", "risk-parity", "hrp", "herc", "nco", "transfer-penalty"),
});

const smallRecipes = fc
  .tuple(
    mandateRecipes,
    fc.record({
      assets: fc.integer({ min: 2, max: 7 }),
      trouble: fc.constantFrom("none", "allHeld", "equalMeans"),
    }),
    fc.record({
      kind: fc.constantFrom(...Object.keys(LOSSES)),
      maxAssets: fc.integer({ min: 1, max: 4 }),
      minPosition: fc.constantFrom(0, 0, 0.1, 0.3),
    }),
  )
  .map(([recipe, size, few]) => {
    const bounds = recipe.market.bounds === "free" ? "short" : recipe.market.bounds;
    return { ...recipe, ...few, market: { ...recipe.market, ...size, rowsPerAsset: 4, bounds } };
  });

export const PROPERTIES = [
  ["an optimum under bounds and groups is proved, or a coded error", plainRecipes, checkOptimum, 0.2],
  ["an optimum under any mix of terms is proved, or a coded error", mandateRecipes, checkMandate, 0.4],
  ["an optimum of many scenarios is proved, or a coded error", scenarioRecipes, checkScenarios, 0.05],
  ["the frontier passes through the mean-variance optimum", frontierRecipes, checkFrontier, 0.1],
  ["the strategies that know no limits meet them", projectedRecipes, checkProjection, 0.03],
  ["few holdings are the best of all selections", smallRecipes, checkFewHoldings, 0.02],
  [
    "an optimum with costs, doubts and limits that give way is proved, or a coded error",
    mixRecipes,
    checkMix,
    0.17,
  ],
  ["so is the most diversified portfolio", diversifiedRecipes, checkMix, 0.04],
  ["the frontier under those terms passes through the optimum", mixRecipes, checkMixedFrontier, 0.025],
  [
    "few holdings under those terms are the best of all selections",
    smallMixRecipes,
    checkMixedHoldings,
    0.005,
  ],
  [
    "every risk as an objective, a limit or in risk parity is proved, or a coded error",
    roleRecipes,
    checkRole,
    0.08,
  ],
];
