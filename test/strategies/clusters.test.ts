import { afterEach, describe, expect, test } from "vitest";
import { Random } from "../../bindings/data/random.ts";
import { allocate, backtest, factorModel, moments } from "../../bindings/index.ts";
import * as reference from "../../bindings/reference/index.ts";
import { LINKAGES } from "../../bindings/wasm/solver.ts";
import golden from "../golden/priors.json" with { type: "json" };
import { expectClose, expectError } from "../support/expect.ts";
import { steer } from "../support/paths.ts";
import { dot, plainRisks } from "../support/problems.ts";

const { rows } = golden.data;
const weightsOf = (input, strategy) => allocate(input, { strategy }).weights;

/** A market, and sectors of unlike sizes and strengths. */
function sectorRows(count, n, seed) {
  const random = new Random(seed);
  const assets = Array.from({ length: n }, () => ({ sector: random.below(7), size: 0.5 + random.uniform() }));
  return Array.from({ length: count }, () => {
    const [market, ...sectors] = Array.from({ length: 8 }, () => random.normal());
    return assets.map(
      ({ sector, size }) => (size * (market + sectors[sector] * size + random.normal())) / 100,
    );
  });
}

test.each(golden.strategies)("$strategy matches SciPy and Clarabel", ({ strategy, weights }) => {
  expectClose(weightsOf(rows, strategy), weights, 1e-8);
  expectClose(weightsOf(moments(rows), strategy), weights, 1e-8);
  const { returns } = reference.backtest([...rows, rows[0]], { strategy, periods: 1 });
  expectClose(returns, [dot(weights, rows[0])], 1e-9);
});

describe.each(["hrp", "herc", "nco"])("%s", (kind) => {
  test.each(LINKAGES.flatMap((linkage) => [1, 2, 9, 71].map((n) => [linkage, n])))(
    "with %s linkage on %i assets rolls as the reference does",
    (linkage, n) => {
      // The last of three or more is suspended.
      const market = sectorRows(260, n, n).map((row) => (n > 2 ? row.with(-1, 0.001) : row));
      const options = {
        strategy: { kind, linkage, bounds: [0, 2.5 / n] },
        periods: 60,
        window: 150,
        rebalanceEvery: 20,
      };
      expectClose(backtest(market, options).returns, reference.backtest(market, options).returns, 1e-11);
    },
  );

  test("takes a factor model as it would its covariance", () => {
    const market = sectorRows(200, 120, 3);
    const model = factorModel(
      market,
      market.map((row) => [row[0] + row[1], row[2], row[3]]),
    );
    const loadingsOf = (i) => model.loadings.subarray(3 * i, 3 * i + 3);
    const covariance = market[0].map((_, i) => {
      const own = [0, 1, 2].map((k) => dot(model.factorCovariance.subarray(3 * k, 3 * k + 3), loadingsOf(i)));
      return market[0].map((_, j) => dot(own, loadingsOf(j)) + (i === j ? model.specificVariance[i] : 0));
    });
    expectClose(weightsOf(model, kind), weightsOf({ mean: model.mean, covariance }, kind), 1e-9);
  });

  test("weighs twins, mirror images and more assets than rows", () => {
    const market = sectorRows(12, 30, 5).map((row) => [...row, row[0], -row[1]]);
    for (const linkage of LINKAGES) {
      const weights = weightsOf(market, { kind, linkage });
      expect(Math.min(...weights)).toBeGreaterThanOrEqual(0);
      expect(weights.reduce((total, weight) => total + weight)).toBeCloseTo(1, 12);
    }
  });
});

describe("single linkage without the covariance matrix", () => {
  afterEach(() => void steer());

  test.each([
    ["hrp", 3, "sample"],
    ["hrp", 32, "sample"],
    ["hrp", 101, "exponential"],
    ["hrp", 150, "oas"],
    ["herc", 67, "sample"],
  ])("gives %s the same weights on %i assets, with the %s estimator", (kind, n, estimator) => {
    const market = sectorRows(n > 100 ? 90 : 300, n, n).map((row) => row.with(1, 0.001));
    const strategy = { kind, estimator, linkage: "single" };
    const expected = weightsOf(market, strategy);
    steer([], ["Matrix"]);
    expectClose(weightsOf(market, strategy), expected, 1e-13);
    expect(steer()).not.toContain("Matrix");
  });
});

test("at either end of the cut, nco is the least variance, and herc the inverse variances", () => {
  const inverses = plainRisks(rows).map((risk) => risk ** -2);
  const total = inverses.reduce((sum, inverse) => sum + inverse);
  for (const clusters of [1, 14])
    expectClose(weightsOf(rows, { kind: "nco", clusters }), weightsOf(rows, "min-variance"), 1e-10);
  const shares = inverses.map((inverse) => inverse / total);
  expectClose(weightsOf(rows, { kind: "herc", clusters: 1 }), shares, 1e-14);
});

test.each(["herc", "nco"])(
  "%s defaults to Ward's linkage and the root of half the assets, rounded up",
  (kind) => expect(weightsOf(rows, kind)).toEqual(weightsOf(rows, { kind, linkage: "ward", clusters: 3 })),
);

test("max-diversification reports its ratio and shadow prices, which verify proves", () => {
  const ratioUnder = (cap) => {
    const strategy = { kind: "max-diversification", bounds: [0, rows[0].map((_, i) => (i ? 1 : cap))] };
    const portfolio = allocate(rows, { strategy, riskFree: 1e-4 });
    expect(reference.verify(portfolio, rows, { ...strategy, riskFree: 1e-4 }).isProved).toBe(true);
    expect(reference.verify(portfolio, rows, { kind: strategy.kind }).isProved).toBe(false);
    return portfolio;
  };
  const { weights, volatility, objective, binding } = ratioUnder(0.1);
  expect(objective).toBeCloseTo(dot(weights, plainRisks(rows)) / volatility, 12);
  const slope = (ratioUnder(0.1001).objective - ratioUnder(0.0999).objective) / 0.0002;
  expect(binding).toMatchObject([{ name: "#0", shadowPrice: expect.closeTo(slope, 5) }]);
});

test.each([
  [{ kind: "herc", clusters: 15 }, /clusters must be at most the number of assets, 14, got 15/],
  [{ kind: "nco", clusters: 0 }, /clusters must be/],
  [{ kind: "nco", clusters: 2.5 }, /clusters must be/],
  [{ kind: "hrp", clusters: 3 }, /hrp has no option "clusters"/],
  [{ kind: "hrp", linkage: "centroid" }, /linkage must be one of single, average, complete, ward/],
  [{ kind: "max-diversification", borrowCost: 1e-4 }, /no meaning without the option minMean/],
  [{ kind: "max-diversification", meanUncertainty: 1e-4 }, /max-diversification does not weigh/],
  [{ kind: "max-diversification", maxLeverage: 1, soft: { maxLeverage: 1 } }, /comes off the mean/],
])("%j is refused", (strategy, message) => {
  expectError(() => weightsOf(rows, strategy), "option", message);
  expectError(() => backtest(rows, { strategy, periods: 5 }), "option", message);
});
