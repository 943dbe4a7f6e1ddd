import fc from "fast-check";
import { expect, test } from "vitest";
import {
  allocate,
  CrossfolioError,
  efficientFrontier,
  maxSharpe,
  meanVariance,
  minVariance,
} from "../../bindings/index.ts";
import { expectClose } from "../support/expect.ts";
import { bestExchange, cook, dot, infeasibility, plainMoments, recipes } from "../support/problems.ts";

/** For a long run: `SOLVER_CASES=250000 SOLVER_SEED=2 npx vitest run test/portfolios/properties`. */
const runs = {
  numRuns: Number(process.env.SOLVER_CASES ?? 1000),
  seed: Number(process.env.SOLVER_SEED ?? 1),
};
const NO_TIME_LIMIT = 0;

/** The result, or `undefined` after an error that the problem has earned. */
function attempt(solve, mayBeUnbounded) {
  try {
    return solve();
  } catch (error) {
    const isEarned = error.code === "all-constant" || (error.code === "unbounded" && mayBeUnbounded);
    if (!(error instanceof CrossfolioError && isEarned)) throw error;
  }
}

function expectOptimal(
  { weights, mean, volatility, sharpe, residual = 0, warnings },
  moments,
  appetite,
  limits,
) {
  expect(
    [...weights, mean, volatility, sharpe].some((value) => Number.isNaN(value) || Object.is(value, -0)),
  ).toBe(false);
  if (!warnings.some(({ code }) => code === "local-search")) expect(residual).toBeLessThan(1e-10);
  expect(infeasibility(weights, limits)).toBeLessThan(1e-11);
  if (appetite !== undefined) expect(bestExchange(weights, moments, appetite, limits)).toBeLessThan(1e-9);
}

const isWellPosed = ({ trouble, rowsPerAsset, bounds }) =>
  ["none", "allHeld"].includes(trouble) && rowsPerAsset > 1 && bounds !== "free";

test(
  "max Sharpe is a proved optimum or a coded error",
  () => {
    const property = fc.property(recipes, fc.boolean(), (recipe, fromMoments) => {
      const { rows, limits } = cook(recipe);
      const moments = plainMoments(rows);
      const result = attempt(() => maxSharpe(fromMoments ? moments : rows, limits), !isWellPosed(recipe));
      if (!result) return;
      const isVertex = result.warnings.some(({ code }) => code === "no-positive-mean");
      expectOptimal(result, moments, isVertex ? undefined : result.volatility ** 2 / result.mean, limits);
      if (isVertex) expect(result.mean).toBeLessThan(1e-12);
    });
    fc.assert(property, runs);
  },
  NO_TIME_LIMIT,
);

test(
  "minimum variance is a proved optimum",
  () => {
    const property = fc.property(recipes, (recipe) => {
      const { rows, limits } = cook(recipe);
      const result = attempt(
        () => minVariance(rows, limits),
        recipe.bounds === "free" && recipe.trouble === "nearTwins",
      );
      if (result) expectOptimal(result, plainMoments(rows), 0, limits);
    });
    fc.assert(property, runs);
  },
  NO_TIME_LIMIT,
);

test(
  "mean-variance is a proved optimum",
  () => {
    const property = fc.property(recipes, fc.constantFrom(0.01, 10, 1e4), (recipe, riskAversion) => {
      const { rows, limits } = cook(recipe);
      const result = attempt(() => meanVariance(rows, { ...limits, riskAversion }), recipe.bounds === "free");
      if (result) expectOptimal(result, plainMoments(rows), 1 / riskAversion, limits);
    });
    fc.assert(property, runs);
  },
  NO_TIME_LIMIT,
);

test(
  "the frontier passes through the mean-variance optimum",
  () => {
    const property = fc.property(recipes, fc.constantFrom(0.1, 10, 1e3), (recipe, riskAversion) => {
      const { rows, limits } = cook(recipe);
      const optimum = attempt(() => meanVariance(rows, { ...limits, riskAversion }), true);
      const isFree = recipe.bounds === "free";
      const traced =
        optimum && attempt(() => efficientFrontier(rows, { ...limits, means: [optimum.mean] }), isFree);
      if (!traced) return;
      const moments = plainMoments(rows);
      expectOptimal(traced[0], moments, undefined, limits);
      const utility = (weights) =>
        dot(weights, moments.mean) -
        (riskAversion / 2) *
          dot(
            weights,
            moments.covariance.map((row) => dot(row, weights)),
          );
      const grossRisk = dot(
        optimum.weights.map(Math.abs),
        moments.covariance.map((row, i) => Math.sqrt(row[i])),
      );
      const size =
        riskAversion * grossRisk ** 2 + dot(optimum.weights.map(Math.abs), moments.mean.map(Math.abs));
      expect(utility(optimum.weights) - utility(traced[0].weights)).toBeLessThanOrEqual(1e-8 * size);
      if (!isFree)
        for (const corner of efficientFrontier(rows, limits))
          expectOptimal(corner, moments, undefined, limits);
    });
    fc.assert(property, runs);
  },
  NO_TIME_LIMIT,
);

test(
  "the other strategies meet their limits",
  () => {
    const kinds = fc.constantFrom("equal", "random", "risk-parity", "hrp", "transfer-penalty");
    const property = fc.property(recipes, kinds, (recipe, kind) => {
      const { rows, limits } = cook(recipe);
      const sources = [cook({ ...recipe, seed: recipe.seed + 7 }).rows];
      const result = attempt(
        () => allocate(rows, { strategy: { kind, ...limits }, sources }),
        !isWellPosed(recipe),
      );
      if (result) expectOptimal(result, undefined, undefined, limits);
    });
    fc.assert(property, { ...runs, numRuns: Math.ceil(runs.numRuns / 5) });
  },
  NO_TIME_LIMIT,
);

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
  fc.assert(property, { ...runs, numRuns: 200 });
});
