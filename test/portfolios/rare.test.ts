/** One case of each kind of fault that the long run has found, as its generator draws it. */
import { expect, test } from "vitest";
import { maxSharpe } from "../../bindings/index.ts";
import { randomRows } from "../support/problems.ts";
import { checkFewHoldings, checkFrontier, checkMandate, checkOptimum } from "../support/proofs.ts";
import { checkMix, checkMixedFrontier } from "../terms/proofs.ts";

const SEVEN_TERMS = ["costs", "turnover", "leverage", "exposures", "forecasts", "tracking", "minMean"];

function marketOf(text) {
  const [seed, assets, rowsPerAsset, trouble, bounds, groups] = text.split(" ");
  return {
    seed: Number(seed),
    assets: Number(assets),
    rowsPerAsset: Number(rowsPerAsset),
    trouble,
    bounds,
    groups,
  };
}

test.each([
  [
    "T-bills that could hedge at any leverage leave a least variance finite",
    checkMandate,
    "1706868121 11 0.3 treasuryBills free overlapping",
    { kind: "min-variance", budget: "full", terms: [] },
  ],
  [
    "a least variance that needs a leverage of millions counts as unbounded",
    checkOptimum,
    "789591579 4 1.5 nearTwins free none",
    { kind: "min-variance", riskAversion: 10, fromMoments: false },
  ],
  [
    "a ratio that ends at the highest mean has its own prices",
    checkMandate,
    "821821112 4 1 allHeld mixed overlapping",
    { kind: "max-sharpe", budget: "full", terms: SEVEN_TERMS },
  ],
  [
    "limits that leave one point do not conflict by its rounding",
    checkMandate,
    "1345976152 10 1.5 allNegative cap overlapping",
    { kind: "min-variance", budget: "neutral", terms: SEVEN_TERMS },
  ],
  [
    "a target mean that only near twins can reach has exact prices",
    checkMandate,
    "397079804 3 4 nearTwins simplex sectors",
    { kind: "target-mean", budget: "full", terms: [] },
  ],
  [
    "a target volatility is met at high leverage in near twins",
    checkMandate,
    "1410300817 5 1.5 nearTwins free none",
    { kind: "target-volatility", budget: "range", terms: ["costs", "exposures", "forecasts", "minMean"] },
  ],
  [
    "a target volatility that leverage drowns in rounding is an error",
    checkMandate,
    "1281390564 39 1.5 nearTwins free none",
    { kind: "target-volatility", budget: "neutral", terms: ["minMean"] },
  ],
  [
    "the rounding of T-bills' weights does not stall the small risky ones",
    checkMandate,
    "242250401 9 4 treasuryBills short overlapping",
    { kind: "min-variance", budget: "cash", terms: [] },
  ],
  [
    "nor does that of highly levered T-bills",
    checkOptimum,
    "281404913 12 1.5 treasuryBills free overlapping",
    { kind: "min-variance", riskAversion: 10000, fromMoments: true },
  ],
  [
    "a frontier with costs goes on past a weight whose slope does not change",
    checkFrontier,
    "449651044 109 1 allHeld free sectors",
    { budget: "full", terms: ["costs", "turnover", "forecasts", "minMean"] },
  ],
  [
    "a budget with room does not hide a T-bill's slope",
    checkMandate,
    "180113046 5 4 treasuryBills cap overlapping",
    { kind: "min-tracking-error", budget: "cash", terms: ["turnover", "forecasts"] },
  ],
  [
    "nor do two limits whose prices cancel",
    checkMandate,
    "54038656 4 1.5 treasuryBills free sectors",
    { kind: "min-tracking-error", budget: "neutral", terms: ["leverage"] },
  ],
  [
    "nor does a kink",
    checkMandate,
    "155280901 6 1.5 badlyScaled short none",
    {
      kind: "min-tracking-error",
      budget: "full",
      terms: ["costs", "turnover", "leverage", "exposures", "tracking", "minMean"],
    },
  ],
  [
    "verify proves a ratio whose variance keeps five digits",
    checkMandate,
    "336343586 4 4 nearTwins short overlapping",
    { kind: "max-sharpe", budget: "neutral", terms: ["costs", "turnover", "forecasts", "minMean"] },
  ],
  [
    "verify corrects prices of which one would turn negative",
    checkMandate,
    "693660449 13 4 nearTwins free none",
    { kind: "max-sharpe", budget: "cash", terms: ["minMean"] },
  ],
  [
    "equal means leave the least variance at the top of a frontier",
    checkFrontier,
    "1474181067 14 4 equalMeans free none",
    { budget: "range", terms: ["turnover", "leverage", "exposures", "tracking"] },
  ],
  [
    "near twins get the least tracking error to its last digits",
    checkMandate,
    "859939569 102 1 nearTwins simplex overlapping",
    {
      kind: "min-tracking-error",
      budget: "neutral",
      terms: ["costs", "leverage", "exposures", "forecasts", "tracking", "minMean"],
    },
  ],
  [
    "the look at the highest mean leaves no false conflict",
    checkMandate,
    "285802780 12 4 nearTwins free none",
    { kind: "target-volatility", budget: "cash", terms: ["tracking", "minMean"] },
  ],
  [
    "nor does a leverage from which no slope leads back",
    checkMandate,
    "1400543227 2 1.5 nearTwins free none",
    { kind: "target-volatility", budget: "neutral", terms: ["costs", "forecasts"] },
  ],
  [
    "a priced tracking limit has no room left where the variance has cancelled",
    checkMandate,
    "994319918 6 0.3 nearTwins free overlapping",
    { kind: "max-sharpe", budget: "full", terms: ["forecasts", "tracking", "minMean"] },
  ],
  [
    "verify proves all cash beside an asset with next to no risk",
    checkMandate,
    "307753331 2 4 badlyScaled free overlapping",
    { kind: "mean-variance", budget: "neutral", terms: ["costs", "turnover", "exposures", "tracking"] },
  ],
  [
    "a frontier reaches its top where the tracking variance keeps five digits",
    checkFrontier,
    "60613286 2 1.5 nearTwins free none",
    { budget: "range", terms: ["forecasts", "tracking"] },
  ],
  [
    "a frontier whose ends differ only by near twins has points between them",
    checkFrontier,
    "481524576 4 1.5 nearTwins floor none",
    { budget: "full", terms: ["tracking"] },
  ],
  [
    "a frontier keeps the corner at which T-bills change places",
    checkFrontier,
    "138181981 85 1.5 treasuryBills short none",
    { budget: "full", terms: [] },
  ],
  [
    "weights that are only rounding have no ratio to scale up",
    checkFewHoldings,
    "289976731 7 4 equalMeans short none",
    { kind: "max-sharpe", budget: "neutral", terms: ["turnover", "exposures"], maxAssets: 2, minPosition: 0 },
  ],
  [
    "a mean at the one point that the limits leave is not missed and met by turns",
    checkMandate,
    "585415491 9 1 someConstant evenCap overlapping",
    { kind: "target-mean", budget: "full", terms: ["costs", "turnover", "exposures", "forecasts"] },
  ],
  [
    "the highest mean is proved where it holds nothing",
    checkMandate,
    "135751421 2 0.3 tied short overlapping",
    {
      kind: "target-volatility",
      budget: "neutral",
      terms: ["turnover", "leverage", "exposures", "tracking", "minMean"],
    },
  ],
  [
    "a risky weight of 1e-13 is kept where the others have next to no risk",
    checkMandate,
    "1160990725 96 4 badlyScaled short none",
    { kind: "min-variance", budget: "neutral", terms: ["turnover", "leverage", "minMean"] },
  ],
])("%s", (_, check, market, recipe) => {
  expect(() => check({ ...recipe, market: marketOf(market) })).not.toThrow();
});

test.each([
  [
    "a weight whose risk others hedge does not swing across its holding",
    checkMix,
    "1370743155 12 1 tied floor overlapping",
    "max-sharpe cash rows soft",
    ["costs"],
    ["impact", "activeBounds", "active", "varianceUncertainty"],
  ],
  [
    "a weight does not hop on and off the kink at its holding",
    checkMixedFrontier,
    "851689953 3 0.3 allHeld floor none",
    "mean-variance full rows soft",
    [],
    ["buyAndSell", "activeRows", "active", "meanUncertainty", "impact"],
  ],
  [
    "tied portfolios of no variance settle on one that meets the mean",
    checkMixedFrontier,
    "559721695 21 0.3 opposites short overlapping",
    "mean-variance full rows soft",
    ["leverage", "forecasts", "minMean"],
    ["impact"],
  ],
  [
    "a mean near the highest is met, though its price swings",
    checkMixedFrontier,
    "1396807412 3 1 allHeld simplex overlapping",
    "mean-variance full moments hard",
    ["turnover"],
    ["impact"],
  ],
  [
    "a mean at the highest is met by shorter steps",
    checkMixedFrontier,
    "1779606053 6 0.3 mixes simplex none",
    "mean-variance range factors soft",
    ["costs", "exposures", "forecasts"],
    ["margin", "active", "impact"],
  ],
  [
    "a mean out of reach is a conflict, without bounds too",
    checkMix,
    "1624374733 14 4 someConstant free none",
    "max-sharpe range moments soft",
    ["costs", "minMean"],
    ["margin", "meanUncertainty", "ridge", "varianceUncertainty", "impact"],
  ],
  [
    "an impact far steeper than the means leaves their limit within rounding",
    checkMix,
    "1731186518 2 1 badlyScaled simplex none",
    "max-mean full rows hard",
    ["minMean"],
    ["impact", "active", "maxVolatility"],
  ],
  [
    "a tiny mean is met as closely as a large one",
    checkMix,
    "1196291472 2 4 badlyScaled simplex overlapping",
    "target-mean range rows soft",
    ["costs", "exposures", "minMean"],
    ["maxVolatility", "impact"],
  ],
  [
    "a tracking limit is met where all means are equal",
    checkMixedFrontier,
    "1689917795 7 4 equalMeans short overlapping",
    "mean-variance full rows soft",
    ["leverage", "tracking", "minMean"],
    ["impact", "margin", "maxVolatility"],
  ],
  [
    "trades of next to nothing settle",
    checkMix,
    "957564510 9 4 equalMeans cap sectors",
    "max-mean full rows soft",
    [],
    ["maxVolatility", "impact"],
  ],
  [
    "a soft limit that starts at no risk has a price",
    checkMix,
    "1758783070 80 1.5 equalMeans simplex overlapping",
    "max-ratio range factors soft",
    SEVEN_TERMS,
    ["impact", "borrow", "tradeBounds", "activeBounds", "ridge", "varianceUncertainty"],
  ],
  [
    "a limit on the volatility is met where each step is tiny",
    checkMixedFrontier,
    "1805660408 12 0.3 allNegative short none",
    "mean-variance full rows hard",
    ["costs", "turnover", "leverage", "exposures", "forecasts", "minMean"],
    ["impact", "activeRows", "active", "meanUncertainty", "ridge", "varianceUncertainty", "maxVolatility"],
  ],
])("under impact, %s", (_, check, market, form, terms, added) => {
  const [kind, budget, input, limits] = form.split(" ");
  const mandate = { market: marketOf(market), kind, budget, terms };
  const recipe = {
    mandate,
    seeksMean: kind === "max-mean",
    added,
    isSoft: limits === "soft",
    relaxes: "no",
    input,
  };
  expect(() => check(recipe)).not.toThrow();
});

test("under a ridge, the top of a frontier has the least variance of the means that tie", () => {
  const recipe = {
    mandate: {
      kind: "max-ratio",
      budget: "range",
      terms: ["exposures", "tracking"],
      market: marketOf("1966248865 12 0.3 equalMeans evenCap overlapping"),
    },
    seeksMean: true,
    added: ["meanUncertainty", "ridge"],
    isSoft: true,
    relaxes: "no",
    input: "rows",
  };
  expect(() => checkMixedFrontier(recipe)).not.toThrow();
});

test("a ratio that impact lets rise as the positions shrink is refused, until a mean holds them", () => {
  const rows = randomRows(200, 4, 1, 0.003);
  const options = { current: [0, 0, 0, 0], budget: [0, 1], impact: 0.01, horizon: 21 };
  expect(() => maxSharpe(rows, options)).toThrow(/no maximum.*minMean/);
  expect(maxSharpe(rows, { ...options, minMean: 1e-6 }).mean).toBeCloseTo(1e-6, 14);
});

test("a tracking limit that leverage has drowned is no conflict", () => {
  const market = marketOf("520761012 2 0.3 nearTwins free none");
  const mandate = {
    market,
    kind: "mean-variance",
    budget: "neutral",
    terms: ["turnover", "leverage", "forecasts", "tracking", "minMean"],
  };
  expect(() => checkMix({ mandate, added: [], isSoft: true, relaxes: "no", input: "rows" })).not.toThrow();
});

test("the highest mean is seen to be reached while a soft limit breaks its ties", () => {
  const recipe = {
    mandate: {
      market: marketOf("428917181 11 1 tied simplex sectors"),
      kind: "min-risk",
      budget: "full",
      terms: ["costs", "turnover", "leverage", "tracking", "minMean"],
    },
    seeksMean: true,
    added: [],
    isSoft: true,
    relaxes: "idly",
    input: "rows",
  };
  expect(() => checkMix(recipe)).not.toThrow();
});
