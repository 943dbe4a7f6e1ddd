import { expect, test } from "vitest";
import { allocate, efficientFrontier, factorModel, minVariance, moments } from "../../bindings/index.ts";
import { factorRows } from "../models/support.ts";

const rows = factorRows(120, 12);
const equal = Array(12).fill(1 / 12);
const wide = factorRows(60, 300);
const market = wide.map((row) => [row[0] + row[1]]);

test.each([
  ["corners", rows, {}],
  ["traced points", rows, { points: 7, bounds: [-0.2, 0.4] }],
  ["points in any order", rows, { means: [0.0008, -1, 0.0007], benchmark: equal, maxTrackingError: 0.02 }],
  ["volatilities", moments(rows), { volatilities: [0.012, 1], current: equal, maxTurnover: 0.8 }],
  ["solved points", wide, { points: 3 }],
  ["points of a factor model", factorModel(wide, market), { points: 4 }],
  ["points with few holdings", rows, { points: 4, maxAssets: 3 }],
  ["points of a risk", rows, { points: 4, risk: "cvar" }],
])("%s have a residual", (_, input, options) => {
  for (const { residual } of efficientFrontier(input, options)) expect(residual).toBeLessThan(1e-10);
});

test.each([
  { kind: "target-mean", mean: 0.0015 },
  { kind: "target-mean", mean: 1 },
  { kind: "target-volatility", volatility: 0.012 },
  { kind: "target-volatility", volatility: 1e-6, maxAssets: 4 },
])("%j has a residual", (strategy) => {
  for (const input of [rows, moments(rows)])
    expect(allocate(input, { strategy }).residual).toBeLessThan(1e-10);
});

test("a search that ends before its proof has an infinite one", () => {
  const returns = factorRows(120, 40);
  const terms = { benchmark: Array(40).fill(1 / 40), bounds: [-1, 1], maxAssets: 6, maxNodes: 2 };
  const answers = [
    minVariance(returns, terms),
    efficientFrontier(returns, { ...terms, points: 3 })[0],
    allocate(returns, { strategy: { kind: "target-mean", mean: 0.002, ...terms } }),
  ];
  for (const { optimalityGap, residual } of answers) {
    expect(optimalityGap).toBeGreaterThan(0);
    expect(residual).toBe(Infinity);
  }
});
