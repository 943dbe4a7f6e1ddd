import { expect, test } from "vitest";
import { Random } from "../../bindings/data/random.ts";
import { allocate, efficientFrontier, maxSharpe, meanVariance, minVariance } from "../../bindings/index.ts";
import { verify } from "../../bindings/reference/index.ts";
import { expectClose, expectError } from "../support/expect.ts";
import { dot, infeasibility, randomRows } from "../support/problems.ts";

const pair = { mean: [0.1, 0.05], covariance: [0.04, 0, 0, 0.01] };

function overlappingGroups(n, count, room, shift = 0) {
  const random = new Random(n);
  return Array.from({ length: count }, () => {
    const assets = [...Array(n).keys()].filter(() => random.uniform() < 0.3);
    const share = (assets.length / n) * (1 + shift * random.normal());
    return { assets, min: share * (1 - room), max: share * (1 + room) };
  });
}

test.each([
  [40, 120],
  [150, 150],
  [300, 60],
])("%i assets in %i overlapping groups are proved in few steps", (n, count) => {
  const [rows, groups] = [randomRows(2 * n, n, 1), overlappingGroups(n, count, 0.05)];
  for (const [kind, optimize] of Object.entries({ "max-sharpe": maxSharpe, "min-variance": minVariance })) {
    const portfolio = optimize(rows, { groups });
    expect(verify(portfolio, rows, { kind, groups }).isProved).toBe(true);
    expect(portfolio.iterations).toBeGreaterThan(0);
    expect(portfolio.iterations).toBeLessThan(3 * (n + count));
  }
  const { weights } = allocate(rows, { strategy: { kind: "hrp", groups } });
  expect(infeasibility(weights, { groups })).toBeLessThan(1e-11);
});

test("many groups that conflict are refused", () => {
  const groups = overlappingGroups(60, 100, 0.01, 0.2);
  expectError(() => minVariance(randomRows(120, 60, 1), { groups }), "infeasible", /group \d+/);
});

test.each([1e-9, 1e9, 1e12])("an exposure in units of %d gives the same weights", (unit) => {
  const rows = randomRows(100, 12, 3);
  const random = new Random(4);
  for (let trial = 0; trial < 50; trial++) {
    const loadings = rows[0].map(() => 1 + random.normal());
    const level = dot(loadings, Array(12).fill(1 / 12));
    const within = (scale) => {
      const exposure = {
        loadings: loadings.map((loading) => scale * loading),
        min: scale * level,
        max: scale * level,
      };
      return meanVariance(rows, { riskAversion: 3, exposures: [exposure] }).weights;
    };
    expectClose(within(unit), within(1));
    expectClose([dot(loadings, within(unit))], [level]);
  }
});

test("a covariance that was wrongly vouched for ends in no-convergence, and the next call works", () => {
  const broken = { mean: pair.mean, covariance: [0.04, Number.NaN, Number.NaN, 0.01] };
  for (const optimize of [maxSharpe, minVariance])
    expectError(() => optimize(broken, { assumeValid: true }), "no-convergence");
  expectClose(minVariance(pair).weights, [0.2, 0.8]);
});

test("a target beyond either end of the frontier gets that end, and a warning", () => {
  const [top] = efficientFrontier(pair, { volatilities: [0.5] });
  const [bottom] = efficientFrontier(pair, { means: [0] });
  expectClose([...top.weights, ...bottom.weights], [1, 0, 0.2, 0.8]);
  expect([top, bottom].map(({ warnings }) => warnings.map(({ code }) => code))).toEqual([
    ["above-frontier"],
    ["below-frontier"],
  ]);
  expectError(() => efficientFrontier(pair, { means: [0.2] }), "unreachable", /highest mean is 0.1/);
});

test("where a ratio leaves the scale open, the weights are the largest that the limits allow", () => {
  expectClose(maxSharpe(pair, { budget: [0, 0.9] }).weights, [0.3, 0.6]);
  expectClose(maxSharpe(pair, { budget: [0, 1], bounds: [0, 0.5] }).weights, [0.25, 0.5]);
  const neutral = { budget: 0, bounds: [-Infinity, Infinity] };
  expectClose(maxSharpe(pair, { ...neutral, maxLeverage: 3 }).weights, [1.5, -1.5]);
  expectError(() => maxSharpe(pair, neutral), "unbounded", /leverage/);
});
