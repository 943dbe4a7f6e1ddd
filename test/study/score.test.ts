import fc from "fast-check";
import { expect, test } from "vitest";
import { log1p } from "../../bindings/data/elementary.ts";
import { metricsOf, tallyBlocks } from "../../bindings/study/score.ts";
import { expectFigures } from "./expect.ts";

const blockOf = (start, end) => ({ start, end, months: [{ start, end }] });

function metrics(returns) {
  const table = { values: Float64Array.from(returns), assets: ["A"] };
  const monthly = {
    weights: Float64Array.of(1, 1),
    eligible: [[0], [0]],
    account: { traded: [0, 0], paid: [0, 0], carry: [0, 0] },
  };
  const tallies = tallyBlocks(table, [blockOf(0, 3), blockOf(3, 5)], monthly);
  return tallies && metricsOf(tallies, [0, 1], 252);
}

test("metrics pool the log returns of all days", () => {
  const expected = {
    mean: 0.730197,
    volatility: 0.24866,
    sharpe: 2.936529,
    downsideDeviation: 0.170509,
    sortino: 4.282451,
    certaintyEquivalent: 0.699281,
  };
  expectFigures(metrics([0.01, -0.02, 0.02, -0.005, 0.01]), expected, 5);
});

test("a ratio without a denominator is missing, and ruin has no metrics", () => {
  expect(metrics(Array(5).fill(0.013))).toMatchObject({ volatility: 0, sharpe: null, sortino: null });
  expect(metrics([0.01, -0.02, 0.02, 0, 0.01])).toMatchObject({ downsideDeviation: null, sortino: null });
  expect(metrics([0.01, -0.02, 0.02, -1, 0.01])).toBeNull();
});

test("log1p is within a few units in the last place of the engine's", () => {
  const range = (min, max) => fc.double({ min, max, noNaN: true });
  const everyday = fc.integer({ min: -999_999, max: 3e6 }).map((millionths) => millionths / 1e6);
  const isClose = (x) => Math.abs(log1p(x) - Math.log1p(x)) <= 6e-16 * Math.abs(Math.log1p(x));
  fc.assert(fc.property(fc.oneof(everyday, range(1e-300, 1e300), range(-1 + 2e-16, -1e-300)), isClose), {
    seed: 1,
    numRuns: 20_000,
  });
});
