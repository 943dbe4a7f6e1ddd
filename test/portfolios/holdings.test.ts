import { expect, test } from "vitest";
import {
  allocate,
  backtest,
  efficientFrontier,
  meanVariance,
  minTrackingError,
  minVariance,
} from "../../bindings/index.ts";
import { verify } from "../../bindings/reference/index.ts";
import { expectClose, expectError } from "../support/expect.ts";
import { plainMoments, randomRows } from "../support/problems.ts";

const codes = ({ warnings }) => warnings.map(({ code }) => code);
const count = ({ weights }) => weights.filter((weight) => weight !== 0).length;

function* subsets(n, size, from = 0, chosen = []) {
  if (chosen.length === size) return yield chosen;
  for (let i = from; i < n; i++) yield* subsets(n, size, i + 1, [...chosen, i]);
}

/** Assets that are much alike, so that the plain bound is weak and the search needs the perspective one. */
const alike = plainMoments(
  randomRows(400, 21, 5).map((row) => row.map((value, i) => value * (1 - 0.15 * (i % 3)))),
);
const equal = Array(21).fill(1 / 21);

test.each([
  ["minVariance", minVariance, {}, ({ volatility }) => volatility],
  [
    "meanVariance",
    meanVariance,
    { riskAversion: 100 },
    ({ mean, volatility }) => 50 * volatility ** 2 - mean,
  ],
  ["minTrackingError", minTrackingError, { benchmark: equal }, ({ trackingError }) => trackingError],
])("%s: a long search finds the best of all 20,349 choices", (_, optimize, options, lossOf) => {
  let best = Infinity;
  for (const chosen of subsets(21, 5)) {
    const high = equal.map((_, i) => Number(chosen.includes(i)));
    best = Math.min(best, lossOf(optimize(alike, { ...options, bounds: [0, high], assumeValid: true })));
  }
  const found = optimize(alike, { ...options, maxAssets: 5 });
  expect([found.optimalityGap, count(found), codes(found)]).toEqual([0, 5, []]);
  expectClose([lossOf(found)], [best]);

  const brief = optimize(alike, { ...options, maxAssets: 5, maxNodes: 20 });
  expect(codes(brief)).toEqual(["unproved"]);
  expect(brief.residual).toBeGreaterThanOrEqual(brief.optimalityGap);
  expect(lossOf(brief) - brief.optimalityGap * Math.abs(lossOf(brief))).toBeLessThanOrEqual(best);
});

test("of independent assets, the least variance holds the least risky by the inverse of their variances", () => {
  const covariance = [4, 1, 9, 2].map((variance, i) => [0, 1, 2, 3].map((j) => (i === j ? variance : 0)));
  expectClose(minVariance({ mean: [0, 0, 0, 0], covariance }, { maxAssets: 2 }).weights, [
    0,
    2 / 3,
    0,
    1 / 3,
  ]);
});

test("every point of a frontier keeps to the number of holdings", () => {
  const points = efficientFrontier(alike, { maxAssets: 3, points: 5 });
  expect(points.map((point) => count(point) <= 3 && point.optimalityGap)).toEqual([0, 0, 0, 0, 0]);
  expectClose([points[4].mean], [Math.max(...alike.mean)]);
  const [within] = efficientFrontier(alike, { maxAssets: 3, volatilities: [points[2].volatility] });
  expectClose([within.mean], [points[2].mean], 1e-10);
});

test("a backtest counts the decisions that its search did not prove", () => {
  const strategy = { kind: "min-variance", maxAssets: 5, maxNodes: 2 };
  const { warnings, weights } = backtest(randomRows(300, 21, 5), { strategy, periods: 3 });
  expect(warnings).toEqual([
    expect.objectContaining({ code: "unproved", message: expect.stringMatching(/3 of 3/) }),
  ]);
  expect(count({ weights: weights.values })).toBe(15);
});

test("holdings that cannot be so few are refused, with the cause", () => {
  expectError(() => minVariance(alike, { maxAssets: 4, bounds: [0, 0.2] }), "infeasible", /maxAssets is 4/);
  expectError(
    () => minVariance(alike, { minPosition: 0.3, bounds: [0, 0.31] }),
    "infeasible",
    /minPosition at 0.3/,
  );
  // Fourteen of the 21 holdings must be sold, and as much bought.
  const rebalance = { current: equal, maxAssets: 7 };
  expectError(
    () => minVariance(alike, { ...rebalance, maxTurnover: 1 }),
    "infeasible",
    /turnover of at least 133.4%/,
  );
  expect(count(minVariance(alike, { ...rebalance, maxTurnover: 1.334 }))).toBe(7);
});

test("a search that ends without any portfolio says so, and claims no conflict", () => {
  const options = { benchmark: equal, maxTrackingError: 1e-3, maxAssets: 8, maxNodes: 50 };
  expectError(() => minVariance(alike, options), "no-convergence", /nor proved that there is none/);
});

test("a target that few holdings fall short of does not bind, and the answer is proved", () => {
  let unreached = 0;
  for (let seed = 1; seed <= 10; seed++) {
    const rows = randomRows(150, 8, seed);
    for (const terms of [{ maxAssets: 3, bounds: [0, 0.4] }, { minPosition: 0.3 }]) {
      const volatility = 1.15 * minVariance(rows, terms).volatility;
      const strategy = { kind: "target-volatility", volatility, ...terms };
      const answer = allocate(rows, { strategy });
      const isReached = answer.volatility > 0.99999 * volatility;
      if (!isReached) unreached++;

      expect(answer.binding.some(({ kind }) => kind === "volatility")).toBe(isReached);
      expect(verify(answer, rows, strategy).isProved).toBe(true);
    }
  }
  expect(unreached).toBeGreaterThan(0);
});
