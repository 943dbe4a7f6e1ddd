import { describe, expect, test } from "vitest";
import { backtest, forwardValidation, minVariance, transfer } from "../../bindings/index.ts";
import * as reference from "../../bindings/reference/index.ts";
import cases from "../golden/transfer.json" with { type: "json" };
import { expectClose, expectError } from "../support/expect.ts";
import { randomRows } from "../support/problems.ts";

const [rows, ...others] = [1, 2, 3].map((seed) => randomRows(200, 6, seed));

describe.each([
  ["the core", transfer],
  ["the reference", reference.transfer],
])("%s against SciPy's nnls and SLSQP", (_, solve) => {
  test("folds", () => {
    const result = solve(cases[1].target, cases[1].sources, { folds: [3, 4, 7] });
    expectClose(result.datasetWeights, [0.4118955, 0.3740415, 0.214063], 1e-5);
    expectClose(result.weights, [0.2616324, 0.1709306, 0.256732, 0.1343042, 0.1764009], 1e-5);
    expect(result.isProved).toBe(solve === transfer);
  });

  test("the variance objective", () => {
    const result = solve(cases[0].target, cases[0].sources, { objective: "variance" });
    expectClose(result.datasetWeights, [0.9397378669, 0.0602621331], 1e-9);
    expectClose(result.weights, [0.23322401611, 0.70527107881, 0.06150490508], 1e-9);
    expect(result.objective / 0.00014302797841281076).toBeCloseTo(1, 10);
    expect(result.isProved).toBe(true);
  });
});

test("folds stands for a block, and a list averages", () => {
  expect(transfer(rows, others, { folds: 5 })).toEqual(transfer(rows, others));
  const [four, ten] = [50, 20].map((block) => transfer(rows, others, { block }).datasetWeights);
  const { datasetWeights, objective } = transfer(rows, others, { folds: [4, 10] });
  expectClose(
    datasetWeights,
    four.map((weight, c) => (weight + ten[c]) / 2),
    1e-8,
  );
  expect(forwardValidation(rows, others, { folds: [4, 10] })(datasetWeights).value).toBeCloseTo(
    objective,
    14,
  );
});

test.each([
  [{ folds: 1 }, "option", /folds must be a whole number of at least 2/],
  [{ folds: [] }, "option", /length of folds/],
  [{ folds: [3, 2.5] }, "option", /whole number/],
  [{ folds: 4, block: 20 }, "option", /in place of/],
  [{ folds: [5, 60] }, "too-short", /at least 240 for 60 folds/],
  [{ objective: "mean" }, "option", /sharpe, variance/],
  [{ objective: "variance", block: 1 }, "block", /at least 2/],
])("%j is refused", (options, code, message) => {
  expectError(() => transfer(rows, others, options), code, message);
});

test("the variance objective meets its optimality conditions, within limits and on blocks of any length", () => {
  for (let seed = 0; seed < 40; seed++) {
    const [target, ...sources] = [0, 1, 2, 3, 4, 0].map((k) => randomRows(20, 12, 10 * seed + k));
    const options = { objective: "variance", bounds: [0, 0.4] };
    const { datasetWeights, allocations } = transfer(target, sources, options);
    const { value, gradient } = forwardValidation(target, sources, options)(datasetWeights);
    expect(Math.min(...gradient) / (2 * value)).toBeGreaterThan(1 - 1e-9);
    expect(datasetWeights[5], "the target's twin").toBe(0);
    expectClose(allocations[0], minVariance(target, { bounds: [0, 0.4] }).weights, 1e-9);
  }
});

test.each([
  [{ folds: [3, 5, 8] }, undefined],
  [{ folds: [2, 6], objective: "variance", candidates: ["equal"] }, 90],
  [{ objective: "variance", block: 3, estimator: "ledoit-wolf" }, undefined],
])("a backtest of %j agrees with the reference, which shares no fits", (options, window) => {
  const run = (by) =>
    by(rows, { strategy: { kind: "transfer", ...options }, sources: others, periods: 5, window }).weights
      .values;
  expectClose(run(backtest), run(reference.backtest), 1e-6);
});

test.each([{ folds: [3, 8] }, { objective: "variance" }])(
  "the gradient of %j matches differences",
  (options) => {
    const objective = forwardValidation(rows, others, options);
    const at = [0.5, 0.2, 0.3];
    const shifted = (c, step) => objective(at.with(c, at[c] + step)).value;
    expectClose(
      objective(at).gradient,
      at.map((_, c) => (shifted(c, 1e-6) - shifted(c, -1e-6)) / 2e-6),
      1e-9,
    );
  },
);
