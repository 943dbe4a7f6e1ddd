/** Small inputs that break other optimizers, with answers worked out by hand. */
import { describe, expect, test } from "vitest";
import * as product from "../../bindings/index.ts";
import * as reference from "../../bindings/reference/index.ts";
import { expectClose, expectError } from "../support/expect.ts";
import { randomRows, tableOf, weekdays } from "../support/problems.ts";

const B = {
  mean: [0.1, 0.05],
  covariance: [
    [0.04, 0],
    [0, 0.01],
  ],
};
const withCovariance = (...covariance) => ({ ...B, covariance });
const codesOf = ({ warnings }) => warnings.map(({ code }) => code);

describe.each([
  ["WebAssembly", product],
  ["the reference", reference],
])("%s", (_, { maxSharpe, meanVariance, minVariance, moments }) => {
  test("two independent assets", () => {
    expectClose(minVariance(B).weights, [0.2, 0.8]);
    expectClose(maxSharpe(B).weights, [1 / 3, 2 / 3]);
    expectClose(meanVariance(B, { riskAversion: 10 }).weights, [0.3, 0.7]);
    expectClose(maxSharpe({ ...B, mean: [0.08, 0.08] }).weights, [0.2, 0.8]);
    expectClose(minVariance(B, { bounds: [0, 0.6] }).weights, [0.4, 0.6]);
  });

  test("the optimum of the transfer paper's Example 1", () => {
    const mean = [1.5, 1.9, 2.8, 1.7, -0.9];
    const { weights, sharpe } = maxSharpe({
      mean,
      covariance: mean.map((_, i) => mean.map((_, j) => 0.5 ** Math.abs(i - j))),
    });
    expectClose(weights, [22 / 111, 9 / 111, 68 / 111, 12 / 111, 0]);
    expect(sharpe).toBeCloseTo(2.9490111337, 10);
  });

  test("a risk-free rate", () => {
    const below = maxSharpe(B, { riskFree: 0.02 });
    expectClose([...below.weights, below.sharpe], [0.4, 0.6, 0.5]);
    const above = maxSharpe(B, { riskFree: 0.12 });
    expectClose([...above.weights, above.sharpe], [1, 0, -0.1]);
    expect(codesOf(above)).toEqual(["no-positive-mean"]);
  });

  test("under bounds, a negative optimum says that it comes from a search", () => {
    const { weights, warnings } = maxSharpe(B, { riskFree: 0.12, bounds: [0, 0.7] });
    expectClose(weights, [0.7, 0.3]);
    expect(codesOf({ warnings })).toEqual(["no-positive-mean", "local-search"]);
  });

  test.each([1 / 252, 1e-8, 1e4])("moments times %d", (factor) => {
    const scaled = {
      mean: B.mean.map((value) => value * factor),
      covariance: B.covariance.flat().map((value) => value * factor),
    };
    expectClose(maxSharpe(scaled).weights, [1 / 3, 2 / 3]);
    expectClose(minVariance(scaled).weights, [0.2, 0.8]);
  });

  test("twin assets", () => {
    const twins = {
      mean: [0.1, 0.1, 0.05],
      covariance: [
        [0.04, 0.04, 0],
        [0.04, 0.04, 0],
        [0, 0, 0.01],
      ],
    };
    const { weights } = minVariance(twins);
    expect(weights[0] + weights[1]).toBeCloseTo(0.2, 12);
    expect(minVariance(twins).weights).toEqual(weights);
  });

  test("a corner is exact", () => {
    expect([...minVariance(withCovariance([0.01, 0.018], [0.018, 0.04])).weights]).toEqual([1, 0]);
  });

  test("a perfect hedge", () => {
    const hedged = withCovariance([0.04, -0.02], [-0.02, 0.01]);
    expectClose(minVariance(hedged).weights, [1 / 3, 2 / 3]);
    expect(minVariance(hedged).volatility).toBe(0);
    expectError(() => maxSharpe(hedged), "unbounded", /#0, #1.*shrinkage/);
  });

  test("matrices that are no covariance", () => {
    expectError(
      () => minVariance({ ...withCovariance([0.04, 0.03], [0.03, 0.01]), assets: ["X", "Y"] }),
      "not-positive-semidefinite",
      /X and Y/,
    );
    expectError(() => minVariance(withCovariance([0.04, 0.01], [0, 0.01])), "not-symmetric");
    expectError(
      () => minVariance(withCovariance([-0.04, 0], [0, 0.01])),
      "not-positive-semidefinite",
      /negative variance/,
    );
    expectError(
      () => minVariance(withCovariance([0.04, Number.NaN], [Number.NaN, 0.01])),
      "not-finite",
      /#0 and #1/,
    );
    expectError(() => minVariance({ ...B, mean: [0.1, Infinity] }), "not-finite", /mean of #1/);
    expectError(() => minVariance(withCovariance([0.04, 0])), "shape");
    const pairwise = {
      mean: [1, 1, 1],
      covariance: [
        [1, 0.9, -0.9],
        [0.9, 1, 0.9],
        [-0.9, 0.9, 1],
      ],
    };
    expectError(() => minVariance(pairwise), "not-positive-semidefinite", /#2/);
  });

  test("a large mean does not cancel the variance", () => {
    const noise = randomRows(300, 60, 1).map((row) => row.map((value) => value / 100));
    const shifted = noise.map((row) => row.map((value) => value + 1e4));
    expectClose(moments(shifted).covariance, moments(noise).covariance, 1e-6 * 2e-8);
    expectClose(minVariance(shifted).weights, minVariance(noise).weights, 1e-6);
  });

  const withFlatAsset = (rate) => {
    const prices = Array.from({ length: 41 }, (_, t) => (1 + rate) ** t);
    const rows = randomRows(40, 2, 2).map((row, t) => [...row, prices[t + 1] / prices[t] - 1]);
    return tableOf(rows, undefined, ["X", "Y", "FLAT"]);
  };

  test("a price that never moves gets nothing, and is named", () => {
    const table = withFlatAsset(0);
    for (const result of [
      maxSharpe(table),
      maxSharpe(withFlatAsset(1e-4)),
      minVariance(table),
      minVariance(table, { estimator: "ledoit-wolf" }),
    ]) {
      expect(result.weights[2]).toBe(0);
      expect(result.warnings).toContainEqual({
        code: "constant-asset",
        message: expect.stringContaining("FLAT"),
      });
    }
    expect(minVariance(table, { bounds: [0.1, 1] }).weights[2]).toBe(0.1);
    expectClose(minVariance(table, { bounds: [0, 0.4] }).weights, [0.4, 0.4, 0.2]);
    expectError(() => minVariance([[0], [0], [0]]), "all-constant");
  });

  test("a constant return other than 0 is cash, in rows or in moments", () => {
    for (const estimator of ["sample", "ledoit-wolf"]) {
      const { weights, volatility, warnings } = minVariance(withFlatAsset(1e-4), { estimator });
      expectClose([...weights, volatility], [0, 0, 1, 0]);
      expect(warnings.map(({ code }) => code)).not.toContain("constant-asset");
    }
    // Merton's share of the risky asset: its excess mean over riskAversion times its variance.
    const market = { mean: [0.07, 0.01], covariance: [0.04, 0, 0, 0] };
    expectClose(meanVariance(market, { riskAversion: 5 }).weights, [0.3, 0.7]);
  });

  test("bad returns are named, and the next call works", () => {
    const dated = (value) =>
      tableOf(
        [
          [0.01, 0.02],
          [0.03, value],
          [0, 0.01],
        ],
        weekdays(3),
        ["X", "Y"],
      );
    expectError(() => maxSharpe(dated(Number.NaN)), "not-finite", /Y at 2020-01-07/);
    expectError(() => maxSharpe(dated(Infinity)), "not-finite", /Y at 2020-01-07/);
    expectError(() => maxSharpe(dated(1e200)), "not-finite", /overflow/);
    expectError(
      () =>
        maxSharpe([
          [0.01, null],
          [0, 0.01],
        ]),
      "not-finite",
      /null for asset #1 at row 0/,
    );
    expectError(() => maxSharpe([[0.01, 0.02], [0.01]]), "shape", /row 1/);
    expectError(() => maxSharpe([[0.01, 0.02]]), "too-short");
    expectError(() => maxSharpe([[], []]), "empty");
    expectError(() => maxSharpe([]), "empty");
    expectError(() => maxSharpe(null), "shape");
    expectError(() => maxSharpe(B, { bound: [0, 1] }), "option", /"bound"/);
    expectClose(minVariance(B).weights, [0.2, 0.8]);
  });

  test("sizes past the limits are refused without reading them", () => {
    expectError(() => maxSharpe([{ length: 10_001 }, {}]), "too-large", /10000/);
    expectError(() => maxSharpe(new Array(6_001).fill({ length: 10_000 })), "too-large", /60000000/);
  });

  test("bounds that cannot be met", () => {
    const rows = randomRows(20, 3, 3);
    expectError(() => maxSharpe(rows, { bounds: [0.4, 1] }), "infeasible", /total 1\.2,/);
    expectError(() => maxSharpe(rows, { bounds: [0, 0.3] }), "infeasible", /total 0\.9,/);
    expectClose(maxSharpe(rows, { bounds: [0, 1 / 3] }).weights, [1 / 3, 1 / 3, 1 / 3]);
  });

  test("bounds by name", () => {
    const named = { ...B, assets: ["X", "__proto__"] };
    expectClose(
      minVariance(named, { bounds: [0, JSON.parse('{"__proto__": 0.6, "X": 1}')] }).weights,
      [0.4, 0.6],
    );
    expectClose(minVariance(named, { bounds: [0, new Map([["__proto__", 0.6]])] }).weights, [0.4, 0.6]);
    expectError(() => minVariance(named, { bounds: [0, { Z: 0.5 }] }), "unknown-asset", /"Z"/);
  });

  test("infinite bounds", () => {
    const bounds = [-Infinity, Infinity];
    expectClose(minVariance(withCovariance([0.01, 0.018], [0.018, 0.04]), { bounds }).weights, [
      11 / 7,
      -4 / 7,
    ]);
    expectError(() => maxSharpe(B, { bounds, riskFree: 0.07 }), "unbounded", /finite bounds/);
  });
});
