import { describe, expect, test } from "vitest";
import { Random } from "../../bindings/data/random.ts";
import {
  analyze,
  backtest,
  efficientFrontier,
  maxSharpe,
  minRisk,
  minTrackingError,
  minVariance,
} from "../../bindings/index.ts";
import { verify } from "../../bindings/reference/index.ts";
import { expectClose } from "../support/expect.ts";
import { factorRows, golden } from "./support.ts";

const returnsOf = (rows, weights) =>
  rows.map((row) => row.reduce((total, own, i) => total + own * weights[i], 0));
const equal = (n) => Array(n).fill(1 / n);
const uneven = (n) => Array.from({ length: n }, (_, i) => (2 * (i + 1)) / (n * (n + 1)));

function withNoise(series, size) {
  const random = new Random(5);
  return series.map((value) => value + size * random.normal());
}

test("the tracking error is that of scikit-learn's Bayesian ridge and Ledoit-Wolf", () => {
  const { returns, weights, ledoitWolfTrackingError } = golden.series;
  const { trackingError } = analyze(weights, golden.rows, {
    estimator: "ledoit-wolf",
    benchmark: { returns },
  });
  expect(trackingError / ledoitWolfTrackingError).toBeCloseTo(1, 9);
});

test.each([1, 2, 5])("a nearly exact series is proved under a half-life of %i", (halfLife) => {
  for (const noise of [0, 1e-8, 1e-6, 1e-4])
    for (const count of [60, 200]) {
      const rows = factorRows(count, 30);
      const benchmark = { returns: withNoise(returnsOf(rows, uneven(30)), noise) };
      const options = { estimator: { kind: "oas", halfLife }, benchmark };
      const { gap } = verify(minTrackingError(rows, options), rows, {
        kind: "min-tracking-error",
        ...options,
      });
      expect(gap).toBeLessThan(1e-7);
    }
});

const KINDS = ["ledoit-wolf", "oas", "nonlinear"];

describe.each([...KINDS, ...KINDS.map((kind) => ({ kind, halfLife: 40 }))])("with %j", (estimator) => {
  test.each([
    [250, 1],
    [250, 100],
    [60, 100],
    [100, 100],
    [30, 400],
  ])("the mean of the assets is tracked exactly: %i rows of %i", (count, n) => {
    const rows = factorRows(count, n);
    const options = { estimator, benchmark: { returns: returnsOf(rows, equal(n)) } };
    const { weights, trackingError } = minTrackingError(rows, options);
    expect(trackingError).toBeLessThan(1e-9);
    expectClose(weights, equal(n), 1e-9);
    expect(analyze(equal(n), rows, options).beta).toBeCloseTo(1, 9);
    expect(minVariance(rows, { ...options, maxTrackingError: 1e-4 }).trackingError).toBeLessThan(1.0001e-4);
  });

  test("a series gives what the weights behind it give", () => {
    const rows = factorRows(200, 60).map((row) => [...row, 0.0001]);
    const mix = [...uneven(60).with(0, -0.1), 0];
    const limit = { maxTrackingError: 0.003 };
    const solves = [
      (options) => minTrackingError(rows, options),
      (options) => minTrackingError(rows, { ...options, maxAssets: 58 }),
      (options) => maxSharpe(rows, { ...options, ...limit }),
      (options) => minRisk(rows, { ...options, ...limit }),
      (options) => efficientFrontier(rows, { ...options, ...limit, points: 3 })[1],
      (options) => analyze(equal(61), rows, options),
    ];
    for (const solve of solves) {
      const [got, wanted] = [{ returns: returnsOf(rows, mix) }, mix].map((benchmark) =>
        solve({ estimator, benchmark }),
      );
      expectClose(got.weights, wanted.weights, 1e-6);
      expectClose(
        [got.trackingError, got.volatility, got.mean],
        [wanted.trackingError, wanted.volatility, wanted.mean],
        1e-8,
      );
    }
  });

  test.each([
    [200, 30],
    [61, 60],
    [60, 60],
    [30, 70],
  ])("noise is not blown up by twins or a calm asset: %i rows of %i", (count, n) => {
    const rows = factorRows(count, n).map((row) =>
      row.with(0, 1e-3 * row[0]).with(1, row[2] + 1e-4 * row[1]),
    );
    const noise = 0.002;
    const options = { estimator, benchmark: { returns: withNoise(returnsOf(rows, uneven(n)), noise) } };
    expect(analyze(uneven(n), rows, options).trackingError).toBeLessThan(1.5 * noise);
    const closest = minTrackingError(rows, options);
    expect(verify(closest, rows, { kind: "min-tracking-error", ...options }).isProved).toBe(true);
    const limited = { ...options, maxTrackingError: 1.5 * noise };
    expect(verify(minVariance(rows, limited), rows, { kind: "min-variance", ...limited }).isProved).toBe(
      true,
    );
  });

  test.each([
    [8, 40],
    [70, 40],
    [70, undefined],
  ])("a backtest of %i assets on a window of %s fits as single calls do", (n, window) => {
    const rows = factorRows(120, n);
    const returns = withNoise(returnsOf(rows, uneven(n)), 0.001);
    const strategy = { kind: "min-tracking-error", estimator, benchmark: { returns } };
    const { weights } = backtest(rows, { strategy, periods: 70, window });
    for (const period of [0, 1, 69]) {
      const span = [window ? 50 + period - window : 0, 50 + period];
      const alone = minTrackingError(rows.slice(...span), {
        estimator,
        benchmark: { returns: returns.slice(...span) },
      });
      expectClose(weights.values.subarray(period * n, (period + 1) * n), alone.weights, 1e-8);
    }
  });

  test("a constant series leaves the volatility", () => {
    const rows = factorRows(20, 30);
    const result = minVariance(rows, { estimator, benchmark: { returns: Array(20).fill(0.0003) } });
    expect(result.trackingError).toBeCloseTo(minVariance(rows, { estimator }).volatility, 12);
  });

  test("cash in a benchmark adds nothing", () => {
    const rows = factorRows(50, 2).map((row) => [...row, 0.0001]);
    expect(analyze([0.5, 0.3, 0], rows, { estimator, benchmark: [0.5, 0.3, 0.2] }).trackingError).toBe(0);
  });
});
