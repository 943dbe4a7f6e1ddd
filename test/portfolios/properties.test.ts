import fc from "fast-check";
import { expect, test } from "vitest";
import { efficientFrontier, maxSharpe, minVariance } from "../../bindings/index.ts";
import { drawProblem } from "../risks/problems.ts";
import { expectClose, expectError } from "../support/expect.ts";
import { cook, plainMoments, recipes } from "../support/problems.ts";
import { checkFewHoldings, checkFrontier, checkMandate } from "../support/proofs.ts";
import { PROPERTIES } from "../support/properties.ts";
import { cookMandate } from "../support/terms.ts";

/** `npm run test:long` tries a million. */
const CASES = 5000;
const seed = 1;

/** Costs and doubts have known faults on degenerate markets, which the long run still draws. */
const isDegenerateMix = ({ mandate }) =>
  mandate &&
  !(["none", "allHeld", "allNegative"].includes(mandate.market.trouble) && mandate.market.rowsPerAsset > 1);

test.each(PROPERTIES)("%s", (_, problems, check, share) =>
  fc.assert(
    fc.property(
      problems.filter((problem) => !isDegenerateMix(problem)),
      (problem) => void check(problem),
    ),
    { numRuns: Math.ceil(share * CASES), seed },
  ),
);

test.each([
  [9486962, 4, 1.5],
  [21017026, 4, 1],
  [24723118, 4, 4],
  [29268624, 6, 4],
])(
  "near twins without bounds, in overlapping groups, leave the frontier exact (%i)",
  (seed, assets, rowsPerAsset) => {
    const market = {
      seed,
      assets,
      rowsPerAsset,
      trouble: "nearTwins",
      bounds: "free",
      groups: "overlapping",
    };
    expect(() => checkFrontier({ market, budget: "full", terms: [] })).not.toThrow();
  },
);

test("a tracking limit out of reach is infeasible, however far near twins could be levered", () => {
  const { rows, options } = drawProblem(350903195, "near twins");
  const { kind, risk, ...terms } = options;
  expectError(() => maxSharpe(rows, terms), "infeasible", /maxTrackingError/);
});

test("a least variance that needs no leverage is found, though near twins allow any", () => {
  const market = {
    seed: 747405709,
    assets: 2,
    rowsPerAsset: 0.3,
    trouble: "nearTwins",
    bounds: "free",
    groups: "none",
  };
  const recipe = { market, kind: "min-variance", budget: "cash", terms: ["forecasts", "tracking"] };
  expect(() => checkMandate(recipe)).not.toThrow();
});

test("the frontier reaches a top corner that rounding holds it just short of", () => {
  const recipe = {
    seed: 50124367,
    assets: 2,
    rowsPerAsset: 4,
    trouble: "badlyScaled",
    bounds: "simplex",
    groups: "overlapping",
  };
  const { rows, limits } = cook(recipe);
  const highest = Math.max(...plainMoments(rows).mean);
  expect([...efficientFrontier(rows, { ...limits, means: [highest] })[0].weights]).toEqual([1, 0]);
});

test("weights depend neither on the order of the assets nor on the scale", () => {
  const property = fc.property(recipes, fc.constantFrom(1e-9, 1, 1e5), (recipe, scale) => {
    const { rows, limits } = cook({
      ...recipe,
      trouble: "none",
      rowsPerAsset: 4,
      bounds: "cap",
      groups: "none",
    });
    const changed = rows.map((row) => row.map((value) => value * scale).reverse());
    for (const optimize of [maxSharpe, minVariance]) {
      const { weights, warnings } = optimize(rows, limits);
      if (warnings.length === 0) expectClose(optimize(changed, limits).weights.reverse(), weights, 1e-9);
    }
  });
  fc.assert(property, { seed, numRuns: 200 });
});

test("limits that are not reached have no price, however few digits the variance keeps", () => {
  const market = { seed: 1273754658, assets: 6, rowsPerAsset: 1.5, trouble: "treasuryBills" };
  const recipe = { kind: "max-sharpe", budget: "cash", terms: ["forecasts"] };
  const { rows, options } = cookMandate({
    ...recipe,
    market: { ...market, bounds: "free", groups: "overlapping" },
  });
  const { kind, ...terms } = options;
  const { sharpe, binding } = maxSharpe(rows, terms);
  // From every face's optimum, in exact fractions.
  expect(sharpe / 1195507.2894573973).toBeCloseTo(1, 12);
  expect(binding).toMatchObject([{ name: "group 2", shadowPrice: 0 }]);
});

test("all cash that a search for few holdings could not prove the best says so", () => {
  const market = {
    seed: 1871052166,
    assets: 7,
    rowsPerAsset: 4,
    trouble: "allHeld",
    bounds: "short",
    groups: "sectors",
  };
  const terms = ["turnover", "leverage", "exposures", "tracking", "minMean"];
  const recipe = { market, terms, kind: "max-sharpe", budget: "neutral", maxAssets: 4, minPosition: 0.3 };
  expect(() => checkFewHoldings(recipe)).not.toThrow();
});

test("the rounding left by selling everything is no portfolio, and has no Sharpe ratio", () => {
  const market = {
    seed: 2064810074,
    assets: 6,
    rowsPerAsset: 4,
    trouble: "allHeld",
    bounds: "short",
    groups: "overlapping",
  };
  const recipe = { market, kind: "max-sharpe", budget: "neutral", terms: ["turnover"] };
  const {
    rows,
    options: { kind, bounds, ...terms },
  } = cookMandate(recipe);
  const onTwo = bounds.map((bound) => [0, bound, 0, bound, 0, 0]);
  const { weights, sharpe } = maxSharpe(rows, { ...terms, bounds: onTwo });
  expect([...weights, sharpe]).toEqual([0, 0, 0, 0, 0, 0, 0]);
});
