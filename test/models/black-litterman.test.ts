import { describe, expect, test } from "vitest";
import { allocate, maxSharpe, moments } from "../../bindings/index.ts";
import { expectClose, expectError } from "../support/expect.ts";
import { expectNear, golden, TWINS } from "./support.ts";

const table = { values: Float64Array.from(golden.rows.flat()), assets: [..."ABCDEFGHI"] };
const marketWeights = Object.fromEntries(table.assets.map((asset, i) => [asset, 1e9 * (i + 1)]));
const certain = (weights, mean) => ({ weights, mean, confidence: 1 });

describe.each(TWINS)("%s", (_, { blackLitterman }) => {
  const blend = (views, options) => blackLitterman(table, { marketWeights, views, ...options });

  test("gives PyPortfolioOpt's posterior, from returns or from moments", () => {
    const { options, mean, covariance } = golden.blackLitterman;
    for (const input of [golden.rows, moments(golden.rows)]) {
      const posterior = blackLitterman(input, options);
      expectNear(posterior.mean, mean);
      expectNear(posterior.covariance, covariance);
    }
  });

  test.each(["sample", "nonlinear"])(
    "without views, the best portfolio is the market's (%s)",
    (estimator) => {
      const riskFree = 0.0002;
      const posterior = blend(undefined, { riskFree, estimator });
      expect(posterior.assets).toEqual(table.assets);
      expectClose(
        maxSharpe(posterior, { riskFree }).weights,
        table.assets.map((_, i) => (i + 1) / 45),
        1e-10,
      );
    },
  );

  test.each([0.01, 0.5, 1])("a lone view moves its mix by its confidence of %d", (confidence) => {
    const options = { riskFree: 0.0002, tau: 0.3 };
    const prior = blend([], options).mean;
    const absolute = blend([{ weights: { B: 1 }, mean: 0.01, confidence }], options).mean;
    const relative = blend(
      [
        {
          weights: new Map([
            ["B", 1],
            ["C", -1],
          ]),
          mean: 0.01,
          confidence,
        },
      ],
      options,
    ).mean;
    const moved = (from) => from + confidence * (0.01 - from);
    expectClose([absolute[1], relative[1] - relative[2]], [moved(prior[1]), moved(prior[1] - prior[2])]);
  });

  test("views of full confidence may repeat each other, but not contradict", () => {
    const views = [certain({ A: 1 }, 0.003), { weights: { A: 1 }, mean: 0.5 }, certain({ B: 1 }, 0.001)];
    const repeated = blend([...views, certain({ A: 1, B: -1 }, 0.002)]);
    expectClose(repeated.mean.slice(0, 2), [0.003, 0.001]);
    expectNear(repeated.covariance, blend(views).covariance);
    const clash = () => blend([...views, certain({ A: 1, B: -1 }, 0.0021)]);
    expectError(clash, "contradictory-views", /view on A.*B \(number 4\) contradicts/);
  });

  test("a view on a mix without variance is refused", () => {
    const rows = golden.rows.map(([a, b]) => [a, a, b]);
    const views = [{ weights: [1, -1, 0], mean: 0.001 }];
    expectError(
      () => blackLitterman(rows, { marketWeights: [1, 1, 1], views }),
      "contradictory-views",
      /no variance/,
    );
  });

  const view = { weights: { A: 1 }, mean: 0 };
  test.each([
    [{ views: [view, { ...view, weights: { Z: 1 } }] }, "unknown-asset", /"Z" in views\[1\]/],
    [{ marketWeights: { Z: 1 } }, "unknown-asset", /"Z" in marketWeights/],
    [{ marketWeights: undefined }, "option", /marketWeights/],
    [{ marketWeights: { A: 2, B: -1 } }, "option", /marketWeights of B/],
    [{ marketWeights: {} }, "option", /sum of marketWeights/],
    [{ views: view }, "option", /views must be a list/],
    [{ views: [null] }, "option", /views\[0\]/],
    [{ views: [{ ...view, weights: { A: 0 } }] }, "option", /weights/],
    [{ views: [{ ...view, mean: undefined }] }, "option", /mean/],
    [{ views: [{ ...view, confidence: 0 }] }, "option", /confidence/],
    [{ views: [{ ...view, confidence: 80 }] }, "option", /confidence/],
    [{ views: [{ ...view, confidense: 1 }] }, "option", /confidense/],
    [{ views: [{ weights: { A: 0.01 }, mean: 1e308 }] }, "not-finite", /overflows/],
    [{ tau: 0 }, "option", /tau/],
    [{ riskAversion: -1 }, "option", /riskAversion/],
    [{ bounds: [0, 1] }, "option", /bounds/],
  ])("%j is refused", (options, code, message) => expectError(() => blend([], options), code, message));
});

test("`allocate` takes moments for a strategy that needs nothing else", () => {
  const given = moments(table);
  for (const strategy of ["max-sharpe", "hrp", { kind: "risk-parity", bounds: [0, 0.12] }])
    expectClose(allocate(given, { strategy }).weights, allocate(table, { strategy }).weights, 1e-9);
  expectError(() => allocate(given, { strategy: "transfer" }), "option", /transfer needs returns/);
  expectError(() => allocate(given, { strategy: { kind: "hrp", window: 9 } }), "option", /window/);
  expectError(() => allocate(given, { strategy: { kind: "hrp", estimator: "oas" } }), "option", /estimator/);
});
