import { describe, expect, test } from "vitest";
import { sliceRows } from "../../bindings/data/table.ts";
import { networkStrategy, trainNetwork } from "../../bindings/network/index.ts";
import { expectError } from "../support/expect.ts";
import { dated, market } from "./markets.ts";

const target = dated(market(3, 400));
const spec = { kind: "lstm-nn-sc-iv", width: 6, window: 10 };
const ends = Array.from({ length: 100 }, (_, decision) => 300 + decision);
function plan(strategy, table, rows = Infinity) {
  const windows = ends.map((end) => ({ start: Math.max(0, end - rows), end }));
  const weights = [];
  const { warnings } = strategy.follow({ target: { table }, windows }, (decide) => {
    for (const window of windows) weights.push(...decide({ window, eligible: [0, 1, 2] }).weights);
  });
  return { weights, warnings };
}

describe.each([
  ["expanding", Infinity],
  ["rolling", 150],
])("with %s windows", (_, rows) => {
  const strategy = networkStrategy(spec, { retrainEvery: 40 });
  const { weights, warnings } = plan(strategy, target, rows);

  test("each decision is that of the network last trained", () => {
    const networks = [300, 340, 380].map((end) =>
      trainNetwork(sliceRows(target, Math.max(0, end - rows), end), spec),
    );
    const expected = ends.flatMap((end, i) => [
      ...networks[Math.floor(i / 40)].allocate(sliceRows(target, 0, end)).weights,
    ]);
    expect([...weights]).toEqual(expected);
    expect(warnings).toEqual([]);
  });

  test.each([300, 317, 340])("rows from %i on cannot change an earlier decision", (row) => {
    const values = target.values.map((value, at) => (at >= 3 * row ? value + 0.05 : value));
    const other = plan(strategy, { ...target, values }, rows).weights;
    const known = 3 * (row - 300 + 1);
    expect(other.slice(0, known)).toEqual(weights.slice(0, known));
    expect(other[known]).not.toBe(weights[known]);
  });
});

test("a diverged training is counted, and holds 1/N until the next", () => {
  const values = target.values.map((value, at) => (at >= 3 * 300 && at % 7 === 0 ? 50 : value));
  const { weights, warnings } = plan(networkStrategy({ ...spec, kind: "ff-nn-i" }), { ...target, values });
  expect(warnings).toEqual([
    { code: "diverged", message: expect.stringMatching(/1 of 2 trainings.*2020-12-28/) },
  ]);
  expect(weights[3 * 62]).not.toBe(1 / 3);
  expect(new Set(weights.slice(3 * 63))).toEqual(new Set([1 / 3]));
});

test("what has no meaning in a backtest is refused", () => {
  expectError(() => networkStrategy({ ...spec, estimator: "oas" }), "option", /estimator/);
  expectError(() => networkStrategy({ ...spec, stopOn: "test" }), "option", /only in a study/);
  expectError(() => networkStrategy(spec, { retrainEvery: 0 }), "option", /retrainEvery/);
  expectError(() => plan(networkStrategy(spec), target, 30), "too-short");
  expectError(() => plan(networkStrategy(spec), dated(target, 7)), "frequency");
});
