/** Wide markets take paths of their own. Each must give what the plain path gives on the whole covariance. */
import { describe, expect, test } from "vitest";
import { Random } from "../../bindings/data/random.ts";
import {
  backtest,
  efficientFrontier,
  maxSharpe,
  meanVariance,
  minVariance,
  moments,
} from "../../bindings/index.ts";
import { expectClose } from "../support/expect.ts";
import { randomRows } from "../support/problems.ts";

const changed = (rows, change) => rows.map((row, t) => row.map((value, i) => change(value, i, t, row)));

const MARKETS = {
  "a plain market": (rows) => rows,
  "near twins": (rows, random) =>
    changed(rows, (value, i, _, row) => (i % 9 === 1 ? row[i - 1] + 1e-4 * random.normal() : value)),
  "an outlier that leaves the window": (rows) =>
    changed(rows, (value, i, t) => (i % 7 === 0 && t === 12 ? 1e4 : value)),
  "an asset that stops moving": (rows) => changed(rows, (value, i, t) => (i === 3 && t > 15 ? 1e-4 : value)),
  "volatilities 1e4 apart": (rows) => changed(rows, (value, i) => value * 10 ** ((i % 5) - 4)),
};
const marketOf = (name, rows, assets) => MARKETS[name](randomRows(rows, assets, 1, 0), new Random(2));

describe.each(Object.keys(MARKETS))("%s", (name) => {
  // With this few rows an asset, a backtest keeps columns rather than the whole matrix.
  const [PERIODS, WINDOW, ASSETS] = [30, 170, 803];
  const rows = marketOf(name, WINDOW + PERIODS, ASSETS);
  const weightsOf = (result, period) => result.weights.values.slice(period * ASSETS, (period + 1) * ASSETS);

  test.each([
    [undefined, [0, 1]],
    [WINDOW, [0, 1]],
    [WINDOW, [0, 0.03]],
  ])("daily refits equal fits of their own (window %s, bounds %j)", (window, bounds) => {
    const result = backtest(rows, { strategy: { kind: "max-sharpe", bounds }, periods: PERIODS, window });
    for (let period = 5; period < PERIODS; period += 4) {
      const alone = maxSharpe(rows.slice(window ? period : 0, WINDOW + period), { bounds });
      expectClose(weightsOf(result, period), alone.weights, 1e-8);
    }
  });

  test.each(
    ["ledoit-wolf", "exponential"].flatMap((estimator) => [
      [estimator, undefined],
      [estimator, WINDOW],
    ]),
  )("refits under %s equal fits of their own (window %s)", (estimator, window) => {
    const result = backtest(rows, { strategy: { kind: "max-sharpe", estimator }, periods: PERIODS, window });
    for (const period of [0, 12, 13, 16, 29]) {
      const alone = maxSharpe(rows.slice(window ? period : 0, WINDOW + period), { estimator });
      expectClose(weightsOf(result, period), alone.weights, 1e-8);
    }
  });

  test("later rows change no bit of a refit", () => {
    const later = changed(rows, (value, _, t) => (t >= WINDOW + 20 ? -value : value));
    const [one, other] = [rows, later].map((own) =>
      backtest(own, { strategy: "max-sharpe", periods: PERIODS }),
    );
    expect(weightsOf(other, 20)).toEqual(weightsOf(one, 20));
    expect(weightsOf(other, 22)).not.toEqual(weightsOf(one, 22));
  });

  test.each([{}, { bounds: [0, 0.1] }, { groups: [{ assets: [0, 1, 2, 3, 4], min: 0.2 }] }])(
    "a few points that are solved lie on the traced frontier (%j)",
    (limits) => {
      const own = marketOf(name, 200, 601);
      const traced = efficientFrontier(moments(own), { ...limits, points: 4 });
      const volatilities = [traced[1].volatility];
      const solved = [{ points: 4 }, { volatilities }].flatMap((targets) =>
        efficientFrontier(own, { ...limits, ...targets }),
      );
      for (const [k, point] of [...traced, traced[1]].entries())
        expectClose(solved[k].weights, point.weights, 1e-7);
    },
  );
});

test("refits that are solved for a target lie on the traced frontier", () => {
  const [periods, assets] = [10, 803];
  const rows = randomRows(110, assets, 8).map((row) => row.map((value) => value + row[0]));
  const { weights } = backtest(rows, { strategy: { kind: "target-volatility", volatility: 0.016 }, periods });
  for (const period of [0, 4, 9]) {
    const [traced] = efficientFrontier(moments(rows.slice(0, 100 + period)), { volatilities: [0.016] });
    expectClose(weights.values.slice(period * assets, (period + 1) * assets), traced.weights, 1e-7);
  }
});

test("a backtest that runs out of room for columns starts them afresh", () => {
  const [window, periods, assets] = [60, 700, 1500];
  const rows = randomRows(window + periods, assets, 3, 0).map((row) =>
    row.map((value) => value + 0.01 * row[0]),
  );
  const { weights } = backtest(rows, {
    strategy: { kind: "mean-variance", riskAversion: 5 },
    window,
    periods,
  });
  for (let period = 50; period < periods; period += 59) {
    const alone = meanVariance(rows.slice(period, period + window), { riskAversion: 5 });
    expectClose(weights.values.slice(period * assets, (period + 1) * assets), alone.weights, 1e-8);
  }
});

test.each([40, 150])(
  "a frontier with short sales, on %i rows of 90 assets, is efficient from its bottom",
  (count) => {
    const rows = randomRows(count, 90, 4);
    const bounds = [-0.1, 0.1];
    const [bottom, ...corners] = efficientFrontier(rows, { bounds });
    expect(bottom.volatility).toBeCloseTo(minVariance(rows, { bounds }).volatility, 8);
    expect(minVariance(rows, { bounds, minMean: bottom.mean + 1e-4 }).volatility).toBeGreaterThan(
      bottom.volatility + 1e-7,
    );
    for (const { mean, weights } of corners.slice(0, -1).filter((_, k) => k % 9 === 8))
      expectClose(weights, minVariance(rows, { bounds, minMean: mean }).weights, 1e-7);
  },
);

test("a frontier with many weights between their bounds is efficient from end to end", () => {
  const rows = randomRows(300, 201, 5);
  const bounds = [-0.03, 0.03];
  for (const { mean, weights } of efficientFrontier(rows, { bounds, points: 9 }).slice(0, -1))
    expectClose(weights, minVariance(rows, { bounds, minMean: mean }).weights, 1e-7);
});

test.each(["sample", "ledoit-wolf"])(
  "solves that share kept columns equal those on the matrix (%s)",
  (estimator) => {
    const rows = randomRows(90, 2403, 6, 0).map((row) => row.map((value) => value + row[0]));
    const matrix = moments(rows, { estimator });
    const trusted = { assumeValid: true };
    const traced = efficientFrontier(matrix, { ...trusted, points: 75 });
    for (const [k, { volatility }] of efficientFrontier(rows, { estimator, points: 75 }).entries())
      expect(volatility).toBeCloseTo(traced[k].volatility, 10);
    const few = { maxAssets: 3, maxNodes: 50 };
    expectClose(
      maxSharpe(rows, { ...few, estimator }).weights,
      maxSharpe(matrix, { ...few, ...trusted }).weights,
      1e-8,
    );
  },
);
