import { describe, expect, test } from "vitest";
import * as product from "../../bindings/index.ts";
import * as reference from "../../bindings/reference/index.ts";
import golden from "../golden/priors.json" with { type: "json" };
import { expectClose, expectError } from "../support/expect.ts";
import { randomRows } from "../support/problems.ts";

const { allocate, backtest, efficientFrontier, maxRatio, maxSharpe, meanVariance, minVariance, moments } =
  product;
const { rows } = golden.data;
const pca = (factors) => ({ estimator: { kind: "pca", factors } });
const STEIN = { meanEstimator: "bayes-stein" };

describe.each([
  ["the core", product],
  ["the reference", reference],
])("%s", (_, engine) => {
  test("gives NumPy's Bayes-Stein means, and leaves the covariance", () => {
    const { mean, covariance } = engine.moments(rows, STEIN);
    expectClose(mean, golden.bayesStein, 1e-15);
    expectClose(covariance, engine.moments(rows).covariance, 1e-18);
  });

  test("gives NumPy's covariance of three components", () =>
    expectClose(engine.moments(rows, pca(3)).covariance, golden.pca3, 1e-16));

  test("gives the sample's covariance from all components, whether assets or rows are fewer", () => {
    expectClose(engine.moments(rows, pca(14)).covariance, engine.moments(rows).covariance, 1e-16);
    const few = rows.slice(0, 6);
    expectClose(engine.moments(few, pca(6)).covariance, engine.moments(few).covariance, 1e-16);
  });

  test("leaves a constant asset out of the shrinkage, and counts a twin's distance once", () => {
    const { mean } = engine.moments(
      rows.map((row) => [...row, 1e-4]),
      STEIN,
    );
    expectClose(mean, [...golden.bayesStein, 1e-4], 1e-15);
    const twins = engine.moments(
      rows.map((row) => [...row, row[0]]),
      STEIN,
    ).mean;
    // The spread that is left, over the share that is taken, is N·dᵀS⁻¹d / (n + 2).
    const plain = engine.moments(rows).mean;
    const oddsOf = ([first, second]) => 1 / ((plain[0] - plain[1]) / (first - second) - 1);
    expect(17 * oddsOf(twins)).toBeCloseTo(16 * oddsOf(golden.bayesStein), 8);
  });

  test.each([
    [rows.slice(0, 5), pca(6), "option", /factors of pca must be at most the 5 rows/],
    [rows, pca(0), "option", /factors of pca must be/],
    [rows, { estimator: "pca" }, "option", /factors of pca must be/],
    [rows, { estimator: { kind: "pca", factors: 2, halfLife: 9 } }, "option", /no option "halfLife"/],
    [rows, { estimator: { kind: "oas", factors: 2 } }, "option", /no option "factors"/],
    [rows, { meanEstimator: "james-stein" }, "option", /meanEstimator must be one of sample, bayes-stein/],
    [rows.slice(0, 10), STEIN, "unbounded", /bayes-stein inverts the covariance/],
    [rows.with(3, rows[3].with(2, Number.NaN)), { ...STEIN, ...pca(2) }, "not-finite", /#2/],
  ])("refuses what cannot be estimated (%#)", (data, options, code, message) =>
    expectError(() => engine.moments(data, options), code, message),
  );
});

test.each([
  [300, 40, 7],
  [30, 70, 12],
  [60, 210, 2],
  [200, 190, 1],
])("on %i rows of %i assets, %i components agree with Jacobi's method", (count, n, factors) => {
  const market = randomRows(count, n, n).map((row) => row.with(1, 0.001).with(2, row[3]));
  const options = { ...pca(factors), ...STEIN };
  const [own, expected] = [product, reference].map((engine) => engine.moments(market, options));
  expectClose(own.covariance, expected.covariance, 1e-14);
  expectClose(own.mean, expected.mean, 1e-12);
});

test("equal eigenvalues are all found", () => {
  // Columns of a Hadamard matrix, of which three have twice the others' size.
  const signOf = (bits) => (bits.toString(2).replaceAll("0", "").length % 2 ? -1 : 1);
  const market = Array.from({ length: 64 }, (_, t) => {
    const own = Array.from({ length: 30 }, (_, i) => (signOf(t & (i + 1)) * (i < 3 ? 2 : 1)) / 100);
    return own.flatMap((value) => [value, value]);
  });
  const { covariance } = moments(market, pca(3));
  const twins = [0, 1, 2, 3].map((pair) => covariance[2 * pair * 61 + 1] / covariance[2 * pair * 61]);
  expectClose(twins, [1, 1, 1, 0], 1e-12);
});

describe.each([
  ["bayes-stein", STEIN],
  ["pca", pca(3)],
  ["both", { ...STEIN, ...pca(3) }],
  ["bayes-stein on ledoit-wolf", { ...STEIN, estimator: "ledoit-wolf" }],
])("%s", (_, estimators) => {
  test.each([12, 130, 400])("on %i assets, optimizers solve what `moments` gives", (n) => {
    const market = randomRows(n > 300 && estimators.estimator ? 40 : 2 * n, n, n);
    const given = moments(market, estimators);
    const terms = {
      bounds: [-1 / n, 4 / n],
      current: market[0].map(() => 1 / n),
      tradingCost: 1e-3,
      horizon: 9,
    };
    for (const [kind, call, own] of [
      ["max-sharpe", maxSharpe, {}],
      ["mean-variance", meanVariance, { ...terms, riskAversion: 8, ridge: 1e-5 }],
    ]) {
      const answer = call(market, { ...own, ...estimators });
      const expected = call(given, own);
      expectClose(answer.weights, expected.weights, 1e-6);
      expect(answer.mean).toBeCloseTo(expected.mean, 8);
      if (n < 300)
        expect(reference.verify(answer, market, { kind, ...own, ...estimators }).isProved).toBe(true);
    }
    const frontierOf = (input, options) => efficientFrontier(input, { ...options, points: 3 })[1].weights;
    expectClose(frontierOf(market, estimators), frontierOf(given), 1e-5);
  });

  test("serves risks of scenarios, on the rows themselves", () => {
    const options = { ...estimators, riskFree: -0.002, maxVolatility: 0.009 };
    const verdict = reference.verify(maxRatio(rows, options), rows, { ...options, kind: "max-ratio" });
    expect(verdict.isProved).toBe(true);
  });

  test("takes the rows' probabilities", () => {
    const options = { ...estimators, riskFree: -0.002, probabilities: rows.map((_, t) => 1 + (t % 7)) };
    const verdict = reference.verify(maxSharpe(rows, options), rows, { ...options, kind: "max-sharpe" });
    expect(verdict.isProved).toBe(true);
  });

  test.each(["max-sharpe", "mean-variance", "transfer"])("%s rolls as the reference does", (kind) => {
    const [target, source] = [1, 2].map((seed) => randomRows(260, 9, seed));
    const sources = kind === "transfer" ? [source] : undefined;
    const options = {
      strategy: { kind, ...estimators },
      sources,
      periods: 30,
      window: 200,
      rebalanceEvery: 5,
    };
    expectClose(backtest(target, options).returns, reference.backtest(target, options).returns, 1e-7);
  });

  test.each([3, 60])("a backtest of 120 assets, every %i rows, decides as single calls do", (every) => {
    const market = randomRows(420, 120, 4);
    const strategy = { kind: "mean-variance", ...estimators, bounds: [-0.05, 0.05] };
    const alone = (past) => allocate(past, { strategy }).weights;
    const [rolled, expected] = [strategy, alone].map(
      (own) =>
        backtest(market, { strategy: own, periods: 3 * every, window: 240, rebalanceEvery: every }).returns,
    );
    expectClose(rolled, expected, 1e-9);
  });
});

test.each(["sample", "oas"])(
  "a benchmark series keeps its own mean under bayes-stein and %s",
  (estimator) => {
    const benchmark = { returns: rows.map((row, t) => (row[0] + row[1]) / 2 + Math.sin(t) / 500) };
    const options = { ...STEIN, estimator, benchmark, active: true, riskAversion: 9 };
    const answer = meanVariance(rows, options);
    const { meanEstimator: _, ...plain } = options;
    const expectedReturns = moments(rows, { ...STEIN, estimator }).mean;
    expectClose(answer.weights, meanVariance(rows, { ...plain, expectedReturns }).weights, 1e-10);
    expect(reference.verify(answer, rows, { ...options, kind: "mean-variance" }).isProved).toBe(true);
  },
);

test.each([
  [() => maxSharpe(moments(rows), STEIN), /an estimator needs returns/],
  [
    () => allocate(moments(rows), { strategy: { kind: "max-sharpe", ...STEIN } }),
    /an estimator needs returns/,
  ],
  [
    () => maxSharpe(rows, { ...STEIN, expectedReturns: rows[0] }),
    /expectedReturns stands in place of the option meanEstimator/,
  ],
  [
    () => allocate(rows, { strategy: { kind: "max-sharpe", ...STEIN, model: moments(rows) } }),
    /model stands in place/,
  ],
  [
    () => backtest(rows, { strategy: { kind: "min-variance", ...STEIN }, periods: 5 }),
    /min-variance does not weigh the mean/,
  ],
  [
    () => backtest(rows, { strategy: { kind: "hrp", ...pca(9) }, periods: 5, window: 8 }),
    /at most the 8 rows/,
  ],
  [
    () => minVariance(rows, { ...pca(2), benchmark: { returns: rows.map(([own]) => own) } }),
    /must be weights/,
  ],
])("an estimator that cannot apply is refused (%#)", (call, message) => expectError(call, "option", message));
