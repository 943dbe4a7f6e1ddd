/** From 160 assets on, an optimizer may work on returns rounded to 16 bits. Its answers must not show it. */
import { describe, expect, test } from "vitest";
import { Random } from "../../bindings/data/random.ts";
import { allocate, maxSharpe, meanVariance, minVariance, moments } from "../../bindings/index.ts";
import * as reference from "../../bindings/reference/index.ts";
import { expectClose, expectError } from "../support/expect.ts";
import { dot, plainMoments, randomRows } from "../support/problems.ts";
import { checkMandate } from "../support/proofs.ts";

const FREE = { bounds: [-Infinity, Infinity] };
const changed = (rows, change) => rows.map((row, t) => row.map((value, i) => change(value, i, t, row)));

function nearTwins(distance) {
  return (rows, random) =>
    changed(rows, (value, i, _, row) =>
      i % 40 === 1 ? row[i - 1] + distance * 0.015 * random.normal() : value,
    );
}

const MARKETS = {
  "a plain market": (rows) => rows,
  "twins 1e-2 apart": nearTwins(1e-2),
  "twins 1e-3 apart": nearTwins(1e-3),
  "twins 1e-4 apart": nearTwins(1e-4),
  "outliers of 10,000 deviations": (rows) =>
    changed(rows, (value, i, t) => (i % 7 === 0 && t === 3 * i ? 150 : value)),
  "a crash in all assets": (rows) => changed(rows, (value, _, t) => (t === 100 ? 20 * value - 0.6 : value)),
  "volatilities 1e8 apart": (rows) => changed(rows, (value, i) => value * 10 ** ((i % 9) - 6)),
  "returns of two values": (rows) => changed(rows, (value) => (value > 0 ? 0.011 : -0.01)),
  "returns of a million and a bit": (rows) => changed(rows, (value) => 1e6 + 1e3 * value),
};

// Neither size is a multiple of a tile, and the rows fill two batches.
const [ROWS, ASSETS] = [701, 163];

describe.each(Object.keys(MARKETS))("%s", (name) => {
  const rows = MARKETS[name](randomRows(ROWS, ASSETS, 1, 0.004), new Random(2));
  const plain = plainMoments(rows);

  test.each([
    ["min-variance", minVariance, FREE],
    ["min-variance", minVariance, { bounds: [-0.02, 0.03] }],
    ["max-sharpe", maxSharpe, { bounds: [-0.005, 0.01] }],
    ["mean-variance", meanVariance, { bounds: [0, 0.01], riskAversion: 500 }],
  ])("%s has the optimum of the exact covariance (case %#)", (kind, optimize, options) => {
    const portfolio = optimize(rows, options);
    const exact = optimize(plain, options);
    expect(portfolio.residual).toBeLessThan(1e-12);
    expect(reference.verify(portfolio, rows, { ...options, kind })).toMatchObject({ isProved: true });
    expect(portfolio.volatility / exact.volatility).toBeCloseTo(1, 7);
  });

  test.each(["ledoit-wolf", "oas"])("%s has its intensity to 1e-5, and the optimum for it", (estimator) => {
    const { shrinkage } = reference.moments(rows, { estimator });
    const portfolio = minVariance(rows, { ...FREE, estimator });
    expect(Math.abs(portfolio.shrinkage / shrinkage - 1)).toBeLessThan(1e-5);
    expect(reference.verify(portfolio, rows, { ...FREE, estimator, kind: "min-variance" }).isProved).toBe(
      true,
    );
    expect(moments(rows, { estimator }).shrinkage / shrinkage).toBeCloseTo(1, 9);
  });

  test("risk parity has equal contributions", () => expectParity(rows));
});

function expectParity(rows) {
  const { weights, volatility } = allocate(rows, { strategy: "risk-parity" });
  const { covariance } = plainMoments(rows);
  const shares = weights.map(
    (weight, i) => (weights.length * weight * dot(covariance[i], weights)) / volatility ** 2,
  );
  expectClose(
    shares,
    weights.map(() => 1),
    1e-9,
  );
}

test("risk parity is exact where it takes many products, with fewer rows than assets too", () => {
  const random = new Random(3);
  expectParity(changed(randomRows(250, 170, 3), () => 0.01 * random.normal()));
  expectParity(randomRows(120, 170, 4));
});

test("weights agree with the exact covariance's to rounding, where the factor is rounded too", () => {
  const rows = randomRows(800, 531, 5);
  expectClose(minVariance(rows, FREE).weights, minVariance(moments(rows), FREE).weights, 1e-10);
});

test("the intensity comes from rounded returns, and verify takes no other that is further off", () => {
  const rows = randomRows(ROWS, ASSETS, 6);
  const options = { ...FREE, estimator: "ledoit-wolf" };
  const portfolio = minVariance(rows, options);
  const exact = moments(rows, { estimator: "ledoit-wolf" }).shrinkage;
  expect(Math.abs(portfolio.shrinkage / exact - 1)).toBeGreaterThan(1e-10);
  const unshrunk = { ...minVariance(rows, FREE), shrinkage: 0 };
  expect(reference.verify(unshrunk, rows, { ...options, kind: "min-variance" }).isProved).toBe(false);
});

test("exact twins and hedges get the verdict of the exact covariance", () => {
  const rows = randomRows(ROWS, ASSETS, 7);
  const twins = changed(rows, (value, i, _, row) => (i === 9 ? row[8] : value));
  expect(minVariance(twins, FREE).volatility).toBeCloseTo(
    minVariance(plainMoments(twins), FREE).volatility,
    14,
  );
  const hedged = changed(rows, (value, i, _, row) => (i === 9 ? 0.01 - row[8] : value));
  expect(minVariance(hedged, FREE).volatility).toBe(0);
  expectError(() => maxSharpe(hedged, FREE), "unbounded");
});

test("a value that is not finite is refused", () => {
  const rows = changed(randomRows(ROWS, ASSETS, 8), (value, i, t) =>
    i === 162 && t === 700 ? Infinity : value,
  );
  expectError(() => minVariance(rows, { estimator: "ledoit-wolf" }), "not-finite");
});

test("a portfolio that is all cash holds exactly nothing else", () => {
  const market = {
    seed: 1457995948,
    assets: 171,
    rowsPerAsset: 1.5,
    trouble: "someConstant",
    bounds: "cap",
    groups: "overlapping",
  };
  checkMandate({ market, kind: "min-variance", budget: "range", terms: ["costs", "minMean"] });
});
