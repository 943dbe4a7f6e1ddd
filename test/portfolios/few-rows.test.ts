/** With far more assets than rows, the rows stand in for the covariance. The reference judges each answer on the matrix. */
import { describe, expect, test } from "vitest";
import * as crossfolio from "../../bindings/index.ts";
import { verify } from "../../bindings/reference/index.ts";
import { expectClose } from "../support/expect.ts";
import { cook, randomRows } from "../support/problems.ts";
import { cookMandate } from "../support/terms.ts";

const { backtest, maxRatio, maxSharpe, meanVariance, minRisk, minTrackingError, minVariance, moments } =
  crossfolio;
const ASSETS = 521;
const benchmark = Array.from({ length: ASSETS }, (_, i) => (i % 2 ? 1.5 : 0.5) / (ASSETS - 0.5));
const bounds = [-0.005, 0.005];
const semivariance = { risk: "semivariance" };
const PROBLEMS = [
  ["min-variance", minVariance, { bounds }],
  ["min-variance", minVariance, { bounds, estimator: "ledoit-wolf" }],
  ["mean-variance", meanVariance, { bounds, riskAversion: 50, groups: [{ assets: [0, 1, 2], max: 0 }] }],
  ["max-sharpe", maxSharpe, { bounds, estimator: "oas" }],
  ["min-variance", minVariance, { bounds: [0, 0.004], estimator: "exponential" }],
  ["max-sharpe", maxSharpe, { benchmark, maxTrackingError: 0.001, bounds: [0, 0.004] }],
  ["min-tracking-error", minTrackingError, { benchmark, bounds: [0, 0.0025], estimator: "ledoit-wolf" }],
  ["min-risk", minRisk, { ...semivariance, bounds: [0, 0.003] }],
];

describe.each(["none", "nearTwins", "badlyScaled", "treasuryBills", "someConstant"])("%s", (trouble) => {
  const recipe = { seed: 3, assets: ASSETS, rowsPerAsset: 0.15, trouble, bounds: "simplex", groups: "none" };
  const { rows } = cook(recipe);
  // A price that never moves is left out, and these limits need every asset.
  const problems = PROBLEMS.filter(([, , terms]) => trouble !== "someConstant" || !terms.benchmark);

  test.each(problems)("%s is proved (%#)", (kind, optimize, options) => {
    const portfolio = optimize(rows, options);
    const { infeasibility, gap } = verify(portfolio, rows, { kind, ...options });
    expect(infeasibility).toBeLessThan(1e-9);
    expect(gap).toBeLessThan(trouble === "none" ? 1e-7 : 1e-4);
    expect(portfolio.residual).toBeLessThan(1e-10);
    expect(portfolio.weights.filter((weight) => Object.is(weight, -0))).toHaveLength(0);
  });
});

test("short sales that hedge all risk are found out", () => {
  const call = () => maxSharpe(randomRows(60, ASSETS, 1), { bounds: [-0.05, 0.05] });
  expect(call).toThrow(expect.objectContaining({ code: "unbounded" }));
});

test("each refit of a window that grows equals the fit of its matrix", () => {
  const rows = randomRows(100, ASSETS, 2);
  const strategy = { kind: "min-variance", bounds, estimator: "ledoit-wolf" };
  const { weights } = backtest(rows, { strategy, periods: 40 });
  for (const period of [0, 1, 17, 39]) {
    const alone = minVariance(moments(rows.slice(0, 60 + period), { estimator: "ledoit-wolf" }), { bounds });
    expectClose(weights.values.slice(period * ASSETS, (period + 1) * ASSETS), alone.weights, 1e-9);
  }
});

test.each([
  ["few held", randomRows(400, 203, 4), {}],
  ["most held", randomRows(700, 203, 4), { bounds: [-0.05, 0.05] }],
])("the semivariance of a wide market is proved: %s", (_, rows, terms) => {
  const options = { ...semivariance, ...terms, riskFree: 1e-4 };
  expect(verify(minRisk(rows, options), rows, { kind: "min-risk", ...options }).isProved).toBe(true);
  expect(verify(maxRatio(rows, options), rows, { kind: "max-ratio", ...options }).isProved).toBe(true);
});

test("a wide market in which no row falls short has no semivariance", () => {
  expect(minRisk(randomRows(20, 203, 4, 0.2), semivariance).risk).toBe(0);
});

test("a short window that slides far gives each refit its own shrinkage", () => {
  const rows = randomRows(130, ASSETS, 7);
  const [window, estimator] = [30, "oas"];
  const { weights } = backtest(rows, { strategy: { kind: "min-variance", estimator }, window, periods: 100 });
  for (const period of [29, 30, 31, 32, 99]) {
    const alone = minVariance(moments(rows.slice(period, period + window), { estimator }));
    expectClose(weights.values.slice(period * ASSETS, (period + 1) * ASSETS), alone.weights, 1e-9);
  }
});

test("a semivariance that can be hedged away within a tracking limit puts no price on that limit", () => {
  const market = {
    seed: 89612807,
    assets: 77,
    rowsPerAsset: 0.2,
    trouble: "none",
    bounds: "mixed",
    groups: "sectors",
  };
  const terms = ["turnover", "exposures", "forecasts", "tracking"];
  const {
    rows,
    options: { kind, ...mandate },
  } = cookMandate({ market, terms, kind: "min-variance", budget: "cash" });
  const portfolio = minRisk(rows, { ...mandate, ...semivariance });
  expect(portfolio.risk).toBe(0);
  expect(portfolio.binding.filter(({ shadowPrice }) => shadowPrice !== 0)).toEqual([]);
  expect(verify(portfolio, rows, { ...mandate, ...semivariance, kind: "min-risk" }).isProved).toBe(true);
});

describe("short sales under groups and exposures", () => {
  const limitsOn = (assets) => ({
    groups: [{ assets: [0, 1, 2, 3, 4], min: 0.2, max: 0.25 }],
    exposures: [{ loadings: Array.from({ length: assets }, (_, i) => Math.sin(i)), min: 0, max: 0 }],
  });

  test("hedge all semivariance where there are more assets than rows", () => {
    const rows = randomRows(400, ASSETS, 5);
    const options = { ...semivariance, ...limitsOn(ASSETS), bounds: [-1, 1] };
    const portfolio = minRisk(rows, options);
    const returns = rows.map((row) =>
      row.reduce((total, value, i) => total + value * portfolio.weights[i], 0),
    );
    expect(Math.min(...returns)).toBeGreaterThan(-1e-12);
    expect(verify(portfolio, rows, { kind: "min-risk", ...options }).isProved).toBe(true);
    expect(() => maxRatio(rows, options)).toThrow(expect.objectContaining({ code: "unbounded" }));
  });

  test("reach the least semivariance where no hedge is whole", () => {
    const rows = randomRows(700, 203, 4);
    const options = { ...semivariance, ...limitsOn(203), bounds: [-0.05, 0.05] };
    expect(verify(minRisk(rows, options), rows, { kind: "min-risk", ...options }).isProved).toBe(true);
    expect(verify(maxRatio(rows, options), rows, { kind: "max-ratio", ...options }).isProved).toBe(true);
  });

  test("meet the limits where no asset has any risk", () => {
    const rows = Array.from({ length: 40 }, () =>
      Array.from({ length: ASSETS }, (_, i) => 2 ** -14 * (1 + (i % 4))),
    );
    const options = { ...semivariance, ...limitsOn(ASSETS), bounds: [-1, 1] };
    expect(verify(minRisk(rows, options), rows, { kind: "min-risk", ...options }).isProved).toBe(true);
  });
});
