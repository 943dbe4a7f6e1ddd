import { describe, expect, test } from "vitest";
import {
  allocate,
  efficientFrontier,
  maxSharpe,
  minVariance,
  moments,
  RunningMoments,
} from "../../bindings/index.ts";
import { core } from "../../bindings/wasm/core.ts";
import expected from "../golden/estimators.json" with { type: "json" };
import { expectClose, expectError } from "../support/expect.ts";
import { dot, plainMoments, randomRows, tableOf, weekdays } from "../support/problems.ts";

const B = { mean: [0.1, 0.05], covariance: [0.04, 0, 0, 0.01] };

describe("against scikit-learn, pandas and SciPy", () => {
  test.each(["ledoit-wolf", "oas"])("%s", (estimator) => {
    const { covariance, shrinkage } = moments(expected.returns, { estimator });
    expect(shrinkage).toBeCloseTo(expected[estimator].shrinkage, 12);
    expectClose(covariance, expected[estimator].covariance, 1e-17);
  });

  // The optimum that Clarabel finds on scikit-learn's covariance of these rows.
  test.each([
    ["ledoit-wolf", 1.685186436882296, 0.001996658561841893],
    ["oas", 1.6782697347859974, 0.0020187156134008673],
  ])("%s of few rows, whose matrix is never formed", (estimator, sharpe, volatility) => {
    const best = maxSharpe(randomRows(31, 301, 8), { bounds: [0.001, 0.05], estimator });
    expect(best.sharpe).toBeCloseTo(sharpe, 9);
    expect(best.volatility).toBeCloseTo(volatility, 10);
    expect(best.weights.filter((weight) => weight > 0.001)).toHaveLength(55);
  });

  test("exponential", () => {
    expectClose(
      moments(expected.returns, { estimator: { kind: "exponential", halfLife: 10 } }).covariance,
      expected.exponential,
      1e-17,
    );
  });

  test.each(["risk-parity", "hrp"])("%s", (strategy) => {
    expectClose(allocate(expected.returns, { strategy }).weights, expected[strategy], 1e-10);
  });
});

describe("RunningMoments", () => {
  const rows = randomRows(700, 7, 1);
  const whole = plainMoments(rows);

  test("rows, batches and merges give the moments of all rows", () => {
    const running = new RunningMoments(7);
    for (const row of rows.slice(0, 150)) running.add([row]);
    running
      .add(rows.slice(150, 600))
      .merge(new RunningMoments(7).add(rows.slice(600)))
      .merge(new RunningMoments(7));
    expect(running.count).toBe(700);
    expectClose(running.moments().mean, whole.mean, 1e-16);
    expectClose(running.moments().covariance, whole.covariance.flat(), 1e-17);
  });

  test("tables are matched by name, and a refused batch adds nothing", () => {
    const running = new RunningMoments(["X", "Y"])
      .add([[1, 10]])
      .add(tableOf([[30, 3]], undefined, ["Y", "X"]));
    expectError(
      () =>
        running.add([
          [5, 5],
          [1, Number.NaN],
        ]),
      "not-finite",
      /Y at row 1/,
    );
    expectError(() => running.add([[1, 2, 3]]), "shape");
    expectClose([...running.moments().mean, ...running.moments().covariance], [2, 20, 2, 20, 20, 200]);
    expectError(() => new RunningMoments(2).moments(), "too-short");
  });
});

describe("groups", () => {
  const alike = {
    mean: [1, 1, 1, 1],
    covariance: [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1],
    assets: ["A", "B", "C", "D"],
  };

  test("a cap and a floor bind", () => {
    const groups = [
      { assets: ["A", "B"], max: 0.2 },
      { assets: [3], min: 0.5 },
    ];
    expectClose(minVariance(alike, { groups }).weights, [0.1, 0.1, 0.3, 0.5]);
    expectClose(
      allocate(randomRows(9, 4, 1), { strategy: { kind: "equal", groups: [{ assets: [0], max: 0.1 }] } })
        .weights,
      [0.1, 0.3, 0.3, 0.3],
    );
  });

  test("a conflict names the groups in it, and no others", () => {
    const groups = [
      { name: "Tech", assets: ["A", "B"], max: 0.4 },
      { name: "Loose", assets: ["A", "C"], max: 0.99 },
      { name: "Banks", assets: ["C", "D"], max: 0.4 },
    ];
    expectError(
      () => minVariance(alike, { groups }),
      "infeasible",
      /Tech \(at most 0.4\), Banks \(at most 0.4\)/,
    );
    const starved = { groups: [{ name: "Tech", assets: ["A"], min: 0.5 }], bounds: [0, 0.3] };
    expectError(() => minVariance(alike, starved), "infeasible", /Tech.*total 0.3/);
  });
});

describe("efficientFrontier", () => {
  test("corners, points, means and volatilities", () => {
    const firstWeights = (options) => efficientFrontier(B, options).map(({ weights }) => weights[0]);
    expectClose(firstWeights({}), [0.2, 1]);
    expectClose(firstWeights({ points: 5 }), [0.2, 0.4, 0.6, 0.8, 1]);
    expectClose(firstWeights({ means: [0.09, 0.07] }), [0.8, 0.4]);
    expectClose(firstWeights({ volatilities: [0.1, 0.2] }), [0.4, 1]);
    expectClose(firstWeights({ means: [0.15], bounds: [-Infinity, Infinity] }), [2], 1e-9);
    expect(efficientFrontier(B, { means: [0.07], riskFree: 0.02 })[0].sharpe).toBeCloseTo(0.5, 12);
  });

  test("a frontier that starts from a portfolio without variance", () => {
    for (let seed = 0; seed < 300; seed++) {
      const rows = randomRows(6, 7, seed).map(([first, ...rest]) => [1e-4 + first / 1e5, ...rest]);
      const { weights } = efficientFrontier(rows, { bounds: [-1, 1] }).at(-1);
      expect([...weights].sort((a, b) => a - b)).toEqual([-1, -1, -1, 1, 1, 1, 1]);
    }
  });

  test("too many points are refused at once", () => {
    expectError(() => efficientFrontier(B, { points: 3e7 }), "too-large", /30000000 points/);
    expectError(() => efficientFrontier(B, { means: { length: 3e7 } }), "too-large", /30000000 points/);
  });

  test("targets off the frontier", () => {
    expectError(() => efficientFrontier(B, { means: [0.11] }), "unreachable", /highest mean is 0.1 /);
    expectError(() => efficientFrontier(B, { volatilities: [0.05] }), "unreachable", /least volatility/);
    expectError(() => efficientFrontier(B, { points: 3, bounds: [-Infinity, Infinity] }), "unbounded");
    expect(efficientFrontier(B, { means: [0.055] })[0].warnings[0].code).toBe("below-frontier");
  });
});

test("yearly figures come from the dates", () => {
  const rows = randomRows(60, 3, 4);
  const { mean, yearly } = maxSharpe(tableOf(rows, weekdays(60)));
  expect(yearly.mean).toBeCloseTo(252 * mean, 14);
  expect(maxSharpe(rows).yearly).toBeUndefined();
  expectError(() => maxSharpe(tableOf(rows, weekdays(60).reverse())), "date", /oldest row first/);
});

test("risk parity equalises the contributions of many assets", () => {
  const rows = randomRows(200, 67, 5);
  const { weights } = allocate(rows, { strategy: "risk-parity" });
  const contributions = plainMoments(rows).covariance.map((row, i) => weights[i] * dot(row, weights));
  expect(Math.max(...contributions) / Math.min(...contributions)).toBeCloseTo(1, 10);
});

test("memory stays within twice the input and three matrices, and flat over 100,000 calls", () => {
  const bytesInUse = () => core.run((job) => job.byteLength);
  core.init();
  const [rows, n] = [600, 300];
  maxSharpe(randomRows(rows, n, 6), { bounds: [0, 2 / n] });
  minVariance(randomRows(rows, n, 7), { bounds: [-1, 1] });
  const settled = bytesInUse();
  expect(settled).toBeLessThan(8 * (2 * rows * n + 3 * n * n));
  for (let call = 0; call < 100_000; call++) maxSharpe(B);
  expect(bytesInUse()).toBe(settled);
});
