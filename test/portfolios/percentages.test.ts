import { expect, test } from "vitest";
import {
  allocate,
  analyze,
  backtest,
  efficientFrontier,
  minTrackingError,
  minVariance,
  wholeShares,
} from "../../bindings/index.ts";
import { verify } from "../../bindings/reference/index.ts";
import { factorRows } from "../models/support.ts";
import { expectClose, expectError } from "../support/expect.ts";

const rows = factorRows(60, 3);
const FREE = { bounds: [-Infinity, Infinity] };

test.each([[[60, 30, 10]], [[12, 5, 0]], [[130, -30, 0]], [[50, -50, 0]], [[-60, -40, 0]]])(
  "%j are percentages",
  (weights) => {
    const calls = [
      () => minTrackingError(rows, { benchmark: weights }),
      () => minVariance(rows, { current: weights, bounds: [-1, 2], maxLeverage: 3 }),
      () => efficientFrontier(rows, { current: new Map(weights.entries()) }),
      () => allocate(rows, { strategy: { kind: "equal", current: weights, maxTurnover: 0.5 } }),
      () => backtest(rows, { strategy: { kind: "min-tracking-error", benchmark: weights }, periods: 5 }),
      () => backtest(rows, { strategy: "equal", benchmark: weights, periods: 5 }),
      () => analyze([1, 0, 0], rows, { benchmark: weights }),
      () => verify({ weights: [1, 0, 0] }, rows, { kind: "min-variance", current: weights }),
    ];
    for (const call of calls) expectError(call, "option", /look like percentages/);
  },
);

test("they are so without bounds too, and as the weights to analyze", () => {
  expectError(
    () => minVariance(rows, { ...FREE, budget: [0, Infinity], current: [60, 30, 10] }),
    "option",
    /sum to 100/,
  );
  expectError(() => analyze([60, 30, 10], rows), "option", /look like percentages/);
});

test.each([
  [[1.3, -0.3, 0], {}],
  [[3, 4, 2], {}],
  [[6, -6, 0], {}],
  [[30, -29, 0], {}],
  [[40, -40, 0], { ...FREE, budget: 0 }],
  [[12, 6, 2], { bounds: [0, 20], budget: 20 }],
  [[12, 6, 2], { ...FREE, budget: [0, Infinity], maxLeverage: 15 }],
])("%j is a leveraged book under %j", (current, terms) => {
  expect(minVariance(rows, { ...terms, current, benchmark: current }).residual).toBeLessThan(1e-10);
  const strategy = { kind: "equal", ...terms, current, maxTurnover: 1000 };
  expect(allocate(rows, { strategy }).turnover).toBeGreaterThan(0);
  expectClose(analyze(current, rows).weights, current);
});

test("shares on margin are never percentages", () => {
  expectClose(wholeShares([1], [10], -990, { holdings: [100] }).trades, [-99]);
});
