/** Forces each path and each fallback of `assembly/plan.ts` on small problems, and judges every answer by `verify`. */
import fc from "fast-check";
import { afterEach, expect, test } from "vitest";
import * as product from "../../bindings/index.ts";
import { verify } from "../../bindings/reference/index.ts";
import { PATHS, steer } from "../support/paths.ts";
import { randomRows, tableOf } from "../support/problems.ts";
import { cookMandate } from "../support/terms.ts";

afterEach(() => void steer());

const CALLS = {
  "max-sharpe": product.maxSharpe,
  "mean-variance": product.meanVariance,
  "min-variance": product.minVariance,
  "min-tracking-error": product.minTrackingError,
  "min-risk": product.minRisk,
  "max-ratio": product.maxRatio,
};
const TERMS = ["costs", "turnover", "leverage", "exposures", "forecasts", "tracking", "minMean"];
const VARIANCE_KINDS = Object.keys(CALLS).slice(0, 4);

function expectProved(answer, input, options) {
  const isUnprovable = answer.warnings.some(({ code }) => code === "no-positive-mean");
  const verdict = verify(answer, input, options);
  expect(verdict.infeasibility).toBeLessThan(1e-9);
  if (!isUnprovable) expect(verdict).toMatchObject({ isProved: true });
}

const optimum =
  (more = {}, inputOf = (rows) => rows) =>
  (rows, options) => {
    const [input, { kind, ...terms }] = [inputOf(rows), { ...options, ...more }];
    expectProved(CALLS[kind](input, terms), input, { kind, ...terms });
  };

const factorsOf = (rows) =>
  product.factorModel(
    rows,
    rows.map((row) => [row[0] + row[1], row[2] - row[3]]),
  );
const shrunk = optimum({ estimator: "ledoit-wolf" });
const onFactors = optimum({}, factorsOf);

const smooth = (rows, options) =>
  optimum({
    current: rows[0].map(() => 1 / rows[0].length),
    ...options,
    impact: 0.02,
    horizon: 5,
    ridge: 1e-5,
  })(rows, options);

/** A search that starts over with the stronger bound must prove the same answer. */
const fewHoldings = (inputOf) => (rows, options) => {
  const { kind, ...terms } = { ...options, maxAssets: 4, bounds: [0, 0.5], groups: undefined };
  const input = inputOf(rows);
  const answer = CALLS[kind](input, terms);
  expectProved(answer, input, { kind, ...terms });
  const taken = steer([], ["PerspectiveBound"]);
  expect(answer.optimalityGap).toBe(0);
  expect(answer.volatility).toBeCloseTo(CALLS[kind](input, terms).volatility, 10);
  return taken;
};

/** Each point has the least variance of its mean, which a solve on the usual paths proves. */
function frontier(rows, { kind, riskAversion, ...terms }) {
  const points = product.efficientFrontier(rows, { ...terms, points: 5 });
  const taken = steer();
  for (const { mean, volatility } of points.slice(1, -1)) {
    const options = { ...terms, minMean: mean };
    const answer = product.minVariance(rows, options);
    expectProved(answer, rows, { kind: "min-variance", ...options });
    expect(Math.abs(volatility - answer.volatility)).toBeLessThan(1e-9);
  }
  return taken;
}

/** The last decision is the optimum of its own window. */
function backtest(rows, { riskFree, ...strategy }) {
  const [periods, n] = [8, rows[0].length];
  const window = rows.length - periods;
  const { weights } = product.backtest(tableOf(rows), { strategy, periods, window, riskFree });
  const taken = steer();
  const [{ kind, ...terms }, last] = [strategy, rows.slice(periods - 1, -1)];
  const answer = CALLS[kind](last, { ...terms, riskFree });
  expectProved(answer, last, { ...strategy, riskFree });
  for (const [i, weight] of weights.values.slice(-n).entries())
    expect(weight).toBeCloseTo(answer.weights[i], 9);
  return taken;
}

const SMOOTH = { terms: ["exposures", "forecasts", "tracking", "minMean"] };
const UNTRACKED = { terms: TERMS.filter((term) => term !== "tracking") };
const WITHOUT_FLOOR = TERMS.filter((term) => term !== "minMean");
const TRACED = { ...UNTRACKED, kinds: ["mean-variance"] };
const FEW = { terms: ["forecasts"], kinds: ["min-variance", "min-tracking-error"] };
const TAILS = { kinds: ["min-risk", "max-ratio"], terms: TERMS.filter((term) => term !== "costs") };
const tails = (risk) => optimum({ risk });

/** The path that must be taken, its check, the others to force and to bar, and what to draw. */
const CASES = [
  ["Matrix", optimum()],
  ["RowProducts", shrunk, ["WorkingSet"], ["Matrix"]],
  ["DecayedRows", optimum({ estimator: { kind: "exponential", halfLife: 40 } }), ["WorkingSet"]],
  ["RowsAsFactors", optimum(), ["WorkingSet", "AllAssets"]],
  ["RowsAsFactors", shrunk, ["FactorPrices"]],
  ["Rounded", optimum(), [], ["Matrix"]],
  ["KeptColumns", optimum(), ["WorkingSet"], ["Matrix", "AllAssets"]],
  ["KeptColumns", backtest, ["WorkingSet"], ["Matrix", "AllAssets"], { terms: [], kinds: ["min-variance"] }],
  ["WorkingSet", optimum(), [], ["AllAssets"]],
  ["WorkingSet", onFactors],
  ["WorkingSet", tails("semivariance"), [], ["AllAssets"], TAILS],
  ["AllAssets", optimum(), ["WorkingSet"]],
  ["ProjectedGradient", optimum(), [], [], SMOOTH],
  ["InteriorPoint", optimum()],
  ["FactorPrices", onFactors],
  ["CoordinateDescent", smooth, [], [], { kinds: ["max-sharpe", "mean-variance"], terms: WITHOUT_FLOOR }],
  ["SolvedPoints", frontier, [], [], TRACED],
  ["StartAtTop", frontier, [], [], TRACED],
  ["BorderProduct", frontier, [], [], TRACED],
  ["FollowedProduct", frontier, ["BorderProduct"], [], TRACED],
  ["PerspectiveBound", fewHoldings((rows) => rows), [], [], FEW],
  ["PerspectiveBound", fewHoldings(factorsOf), [], [], FEW],
  ["Band", tails("cvar"), [], [], TAILS],
  ["Band", tails("mad"), [], [], TAILS],
  ["PackedScenarios", tails("cdar"), [], [], TAILS],
  ["FewSpans", tails("cdar"), [], ["PackedScenarios"], TAILS],
  ["ManySpans", tails("cdar"), ["FewSpans"], [], TAILS],
  [
    "ShortfallRows",
    tails("semivariance"),
    ["WorkingSet"],
    ["AllAssets"],
    { ...TAILS, terms: ["turnover", "leverage", "minMean"] },
  ],
  ["ShortfallDescent", tails("semivariance"), [], [], { ...TAILS, ...SMOOTH }],
  ["FactorsToMatrix", shrunk, ["RowsAsFactors"]],
  ["RoundedToExact", optimum(), ["Rounded"], ["Matrix"], UNTRACKED],
  ["BlandsRule", optimum()],
  ["RenewedFactor", optimum(), ["ProjectedGradient"]],
  ["RestartOnStall", optimum(), ["ProjectedGradient"]],
  ["RestartOnBasicSlope", optimum()],
  ["RestartOnMiss", optimum()],
  ["ScrambledPricing", tails("cvar"), [], [], TAILS],
  ["ScrambledPricing", tails("cdar"), [], [], TAILS],
  ["RebuiltFace", tails("mad"), [], [], TAILS],
  ["RebuiltFace", tails("cdar"), [], [], TAILS],
];

const recipesOf = ({ terms = TERMS, kinds = VARIANCE_KINDS } = {}) =>
  fc.record({
    market: fc.record({
      seed: fc.noBias(fc.nat()),
      assets: fc.noBias(fc.integer({ min: 6, max: 18 })),
      rowsPerAsset: fc.constant(6),
      trouble: fc.constantFrom("none", "allHeld"),
      bounds: fc.constantFrom("simplex", "cap", "short", "mixed"),
      groups: fc.constantFrom("none", "sectors", "overlapping"),
    }),
    kind: fc.constantFrom(...kinds),
    budget: fc.constant("full"),
    terms: fc.noBias(fc.subarray(terms)),
  });

test("every path has a bit", () => expect(PATHS.length).toBeLessThanOrEqual(64));

test("every path has a case", () => expect(new Set(CASES.map(([path]) => path))).toEqual(new Set(PATHS)));

for (const [path, check, others = [], bar = [], drawn] of CASES) {
  test(`${[path, ...others].join(" with ")} is taken, and gives proved answers`, () => {
    let times = 0;
    for (const recipe of fc.sample(recipesOf(drawn), { seed: 1, numRuns: 40 })) {
      const { rows, options } = cookMandate(recipe);
      // Another estimate can put a limit on the tracking error out of reach.
      if (options.maxTrackingError) options.maxTrackingError *= 1.5;
      steer([path, ...others], bar);
      try {
        times += Number((check(rows, options) ?? steer()).includes(path));
      } catch (cause) {
        if (cause.code !== "unbounded") throw new Error(JSON.stringify(recipe), { cause });
      }
    }
    expect(times).toBeGreaterThan(4);
  });
}

test.each(["sample", "ledoit-wolf"])(
  "the search for a negative ratio ends alike on kept columns, under the %s estimator",
  (estimator) => {
    const [rows, options] = [randomRows(40, 90, 1, -0.02), { bounds: [0, 0.07], estimator }];
    const onMatrix = product.maxSharpe(rows, options);
    steer(["KeptColumns"], ["Matrix"]);
    const onColumns = product.maxSharpe(rows, options);
    expect(steer()).toContain("KeptColumns");
    expect(onColumns.sharpe).toBeLessThan(0);
    expect(onColumns.sharpe).toBeCloseTo(onMatrix.sharpe, 12);
  },
);
