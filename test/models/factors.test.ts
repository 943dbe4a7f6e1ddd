import { describe, expect, test } from "vitest";
import {
  allocate,
  analyze,
  blackLitterman,
  checkMoments,
  efficientFrontier,
  factorModel,
  maxSharpe,
  meanVariance,
  minTrackingError,
  minVariance,
  moments,
} from "../../bindings/index.ts";
import * as reference from "../../bindings/reference/index.ts";
import { core } from "../../bindings/wasm/core.ts";
import { datesEvery, monthEnds, weekdays } from "../support/dates.ts";
import { expectClose, expectError } from "../support/expect.ts";
import { drawFactorCase, formed, indexWeights, meritOf, simulateFactors } from "../support/factors.ts";
import { tableOf } from "../support/problems.ts";
import { expectNear, factorRows, golden, TWINS } from "./support.ts";

const PARTS = ["loadings", "factorCovariance", "specificVariance"];

describe.each(TWINS)("factorModel of %s", (_, { factorModel }) => {
  const dates = weekdays(60);
  const returns = tableOf(golden.rows, dates);
  const factorsOn = (days, rows = golden.factors) => tableOf(rows, days, ["Market", "Size"]);

  test("agrees with NumPy", () => {
    const model = factorModel(golden.rows, golden.factors);
    for (const part of PARTS) expectNear(model[part], golden.factorModel[part]);
    expectNear(model.mean, moments(golden.rows).mean);
    expect(Object.keys(model)).not.toContain("assets");
  });

  test("fits on the dates that both have, and keeps the names", () => {
    const isShared = (_, row) => row > 4 && row % 20 !== 0;
    const model = factorModel(returns, factorsOn(dates.filter(isShared), golden.factors.filter(isShared)));
    const expected = factorModel(golden.rows.filter(isShared), golden.factors.filter(isShared));
    expect(model).toEqual({ ...expected, assets: returns.assets, factors: ["Market", "Size"] });
  });

  test("matches a month's last trading day with its last day", () => {
    const ends = monthEnds(60);
    const traded = ends.map((date) => `${date.slice(0, 8)}27`);
    expectNear(
      factorModel(tableOf(golden.rows, traded), factorsOn(ends)).loadings,
      golden.factorModel.loadings,
    );
    const middles = ends.map((date) => `${date.slice(0, 8)}15`);
    expectError(
      () => factorModel(tableOf(golden.rows, middles), factorsOn(ends)),
      "calendar",
      /another calendar/,
    );
  });

  test("finds no specific risk in a mix of the factors, or in cash", () => {
    const model = factorModel(
      golden.factors.map(([a, b]) => [0.001 + 2 * a - b, 1e-4]),
      golden.factors,
    );
    expectClose(model.loadings, [2, -1, 0, 0]);
    expectClose(model.specificVariance, [0, 0], 1e-30);
  });

  test("names the cause of each refusal", () => {
    const widened = (extra) =>
      tableOf(
        golden.factors.map(([a, b]) => [a, b, extra(a, b)]),
        dates,
        ["A", "B", "C"],
      );
    const withGap = (rows) => rows.map((row, at) => (at === 3 ? [Number.NaN, ...row.slice(1)] : row));
    expectError(
      () =>
        factorModel(
          returns,
          widened((a, b) => a - 2 * b + 0.01),
        ),
      "collinear-factors",
      /C is a mix of A, B/,
    );
    expectError(
      () =>
        factorModel(
          returns,
          widened(() => 0.001),
        ),
      "collinear-factors",
      /C is constant/,
    );
    expectError(
      () => factorModel(returns, factorsOn(monthEnds(60))),
      "frequency",
      /daily but the factors are monthly/,
    );
    expectError(() => factorModel(returns, factorsOn(weekdays(200).slice(140))), "calendar", /share no date/);
    expectError(() => factorModel(returns, factorsOn(datesEvery(1, 60))), "calendar", /another calendar/);
    expectError(
      () => factorModel(golden.rows, golden.factors.slice(1)),
      "shape",
      /60 rows but factorReturns has 59/,
    );
    expectError(
      () => factorModel(golden.rows.slice(0, 3), golden.factors.slice(0, 3)),
      "too-short",
      /at least 4 rows/,
    );
    expectError(
      () => factorModel(tableOf(withGap(golden.rows), dates), golden.factors),
      "not-finite",
      /returns has NaN for asset A0/,
    );
    expectError(
      () => factorModel(returns, factorsOn(dates, withGap(golden.factors))),
      "not-finite",
      /factorReturns has NaN/,
    );
  });
});

test("factorModel agrees with the reference across blocks of assets and rows", () => {
  const [returns, factors] = [factorRows(300, 261, 1), factorRows(300, 7, 2)];
  const [fitted, expected] = [factorModel(returns, factors), reference.factorModel(returns, factors)];
  for (const part of PARTS) expectNear(fitted[part], expected[part]);
});

describe("a factor model as an input", () => {
  const model = simulateFactors(150, 5);

  test("gives what its covariance gives, under any mix of terms", () => {
    const attempt = (input, strategy) => {
      try {
        return allocate(input, { strategy });
      } catch (error) {
        return error;
      }
    };
    let solved = 0;
    for (let seed = 0; seed < 300; seed++) {
      const { model, strategy } = drawFactorCase(seed);
      const [own, dense] = [attempt(model, strategy), attempt(formed(model), strategy)];
      expect(own.code, `seed ${seed}`).toBe(dense.code);
      if (own.code || own.residual === Infinity) continue;
      const best = meritOf(strategy, dense);
      expect(best - meritOf(strategy, own), `seed ${seed}`).toBeLessThan(1e-8 * Math.abs(best) + 1e-15);
      solved++;
    }
    expect(solved).toBeGreaterThan(200);
  });

  test("serves the strategies that look at no data", () => {
    const rows = factorRows(40, 5);
    const fitted = factorModel(rows, rows);
    const weights = [0.5, 0, 0.2, 0, 0.1];
    for (const strategy of [
      "equal",
      { kind: "equal", groups: [{ assets: [0, 1], max: 0.1 }] },
      { kind: "fixed", weights, budget: 0.8 },
    ]) {
      const [own, expected] = [fitted, rows].map((input) => allocate(input, { strategy, riskFree: 1e-4 }));
      expectClose(
        [...own.weights, own.mean, own.volatility],
        [...expected.weights, expected.mean, expected.volatility],
      );
    }
    const draw = (seed) => allocate(fitted, { strategy: { kind: "random", seed } }).weights;
    expect(draw(1)).not.toEqual(draw(2));
  });

  test.each(["risk-parity", "hrp"])("serves %s", (kind) => {
    const strategy = { kind, bounds: [0, 0.01] };
    expectClose(allocate(model, { strategy }).weights, allocate(formed(model), { strategy }).weights);
  });

  test.each([
    {},
    { points: 7 },
    { points: 60 },
    { volatilities: [0.009, 0.012] },
    { means: [0.0008], bounds: [-0.1, 0.1] },
  ])("has the frontier of its covariance, for %o", (options) => {
    const [own, dense] = [efficientFrontier(model, options), efficientFrontier(formed(model), options)];
    expect(own.length).toBe(dense.length);
    for (const [at, { weights }] of own.entries()) expectClose(weights, dense[at].weights, 1e-9);
  });

  test("finds the top of its frontier in an asset that does not pay at any usual risk tolerance", () => {
    const { model } = drawFactorCase(3021);
    expect(efficientFrontier(model, { points: 2 })[1].mean).toBeCloseTo(Math.max(...model.mean), 15);
  });

  test("starts its frontier at the best of the portfolios that share the least variance", () => {
    const twins = simulateFactors(40, 1);
    twins.loadings.fill(0.1, 0, 2);
    twins.specificVariance.fill(0, 0, 2);
    twins.mean.set([0.0001, 0.0002]);
    const [own, dense] = [twins, formed(twins)].map((input) => efficientFrontier(input, { points: 2 })[0]);
    expect(own.weights[0]).toBe(0);
    expectClose(own.weights, dense.weights, 1e-9);
  });

  test("proves few holdings in as few nodes as its covariance takes", () => {
    const [own, dense] = [(m) => m, formed].map((as) =>
      minVariance(as(simulateFactors(24, 3)), { maxAssets: 6, maxNodes: 5000 }),
    );
    expect([own.optimalityGap, dense.optimalityGap]).toEqual([0, 0]);
    expectClose(own.weights, dense.weights, 1e-9);
  });

  test("serves Black-Litterman, the reference, and many solves after one check", () => {
    const beliefs = {
      marketWeights: indexWeights(150, 1),
      views: [{ weights: indexWeights(150, 2, 0.1), mean: 0.001 }],
    };
    const checked = checkMoments(model);
    const [own, dense] = [blackLitterman(checked, beliefs), blackLitterman(formed(model), beliefs)];
    expectNear(own.mean, dense.mean);
    expectNear(own.covariance, dense.covariance);
    checked.mean.fill(0);
    expect(maxSharpe(checked)).toEqual(maxSharpe(model));
    expectClose(reference.maxSharpe(model).weights, maxSharpe(model).weights, 1e-9);
  });

  test("is analyzed as its covariance is", () => {
    const [weights, benchmark] = [indexWeights(150, 1), indexWeights(150, 2)];
    const [own, dense] = [model, formed(model)].map((input) => analyze(weights, input, { benchmark }));
    expectClose(
      [...own.riskContributions, own.beta, own.trackingError],
      [...dense.riskContributions, dense.beta, dense.trackingError],
    );
  });

  test("takes nested rows, and no factors at all", () => {
    const nested = {
      mean: [0.1, 0.05],
      loadings: [[1], [0]],
      factorCovariance: [[0.03]],
      specificVariance: [0.01, 0.01],
    };
    expectClose(minVariance(nested).weights, [0.2, 0.8]);
    const plain = { ...nested, loadings: [[], []], factorCovariance: [], specificVariance: [0.04, 0.01] };
    expectClose(efficientFrontier(plain)[0].weights, [0.2, 0.8]);
  });

  test("lets a factor's name stand for its loadings", () => {
    const loadings = model.loadings.filter((_, at) => at % 5 === 2);
    const named = minVariance(model, { exposures: [{ loadings: "F2", min: 0.5 }] });
    expect(named).toEqual(minVariance(model, { exposures: [{ name: "F2", loadings, min: 0.5 }] }));
    const exposures = [{ loadings: "Value", min: 0 }];
    expectError(
      () => minVariance(model, { exposures }),
      "unknown-factor",
      /Value, but the factors are F0, F1/,
    );
    expectError(() => minVariance(golden.rows, { exposures }), "unknown-factor", /only a factor model/);
  });

  test.each(TWINS)("is refused by %s with the cause", (_, { minVariance }) => {
    const small = {
      mean: [0.1, 0.05],
      loadings: [1, 0, 0, 1],
      factorCovariance: [0.04, 0, 0, 0.01],
      specificVariance: [0, 0.01],
    };
    const refuses = (change, code, message) =>
      expectError(
        () => minVariance({ ...small, assets: ["A", "B"], factors: ["X", "Y"], ...change }),
        code,
        message,
      );
    refuses(
      { specificVariance: [0, -1e-9] },
      "not-positive-semidefinite",
      /B has a negative specific variance/,
    );
    refuses(
      { factorCovariance: [1, 2, 2, 1] },
      "not-positive-semidefinite",
      /^factorCovariance .* X and Y have a correlation of 2/,
    );
    refuses({ factorCovariance: [1, 0.1, 0.2, 1] }, "not-symmetric", /^factorCovariance/);
    refuses({ loadings: [1, 0, Number.NaN, 1] }, "not-finite", /the loading of B on X is NaN/);
    refuses({ loadings: [1, 0, 1e200, 1] }, "not-finite", /overflow/);
    refuses({ loadings: [1, 0, 0] }, "shape", /loadings must be 2 x 2/);
    refuses({ specificVariance: undefined }, "shape", /specificVariance must be 2 numbers/);
    refuses({ factors: ["X"] }, "shape", /factors must be 2 names/);
  });
});

describe("10,000 assets on 50 factors", () => {
  const n = 10_000;
  const model = simulateFactors(n, 50, { exact: 0.002 });
  const [benchmark, current] = [indexWeights(n, 1), indexWeights(n, 2)];
  const megabytes = () => core.run((job) => job.byteLength) / 1e6;

  test.each([
    ["max-sharpe", maxSharpe, { bounds: [-0.001, 0.001] }],
    ["min-tracking-error", minTrackingError, { benchmark, current, maxTurnover: 0.5 }],
    ["mean-variance", meanVariance, { riskAversion: 10, benchmark, maxTrackingError: 0.0002 }],
    ["mean-variance", meanVariance, { riskAversion: 10, current, tradingCost: 0.01, horizon: 20 }],
  ])("%s, with thousands of holdings, is proved in little memory", (kind, optimize, options) => {
    const answer = optimize(model, options);
    expect(answer.weights.filter(Boolean).length).toBeGreaterThan(2000);
    expect(reference.verify(answer, model, { kind, ...options }).isProved).toBe(true);
    expect(megabytes()).toBeLessThan(50);
  });

  test("so are a frontier, risk parity and a projection", () => {
    const [lowest, middle] = efficientFrontier(model, { points: 3 });
    expect(middle.volatility).toBeGreaterThan(lowest.volatility);
    const strategy = { kind: "risk-parity", current, maxTurnover: 0.3 };
    expect(allocate(model, { strategy }).turnover).toBeCloseTo(0.3, 10);
    expect(megabytes()).toBeLessThan(50);
  });
});
