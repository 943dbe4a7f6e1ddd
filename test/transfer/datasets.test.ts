import { expect, test, vi } from "vitest";
import { backtest, forwardValidation, maxSharpe, transfer } from "../../bindings/index.ts";
import { Job } from "../../bindings/wasm/boundary.ts";
import { expectClose, expectError } from "../support/expect.ts";
import { randomRows, tableOf, weekdays } from "../support/problems.ts";

const [rows, other, third] = [1, 2, 3].map((seed) => randomRows(100, 3, seed));
const named = (values, assets, dates = weekdays(values.length)) => tableOf(values, dates, assets);
const target = named(rows, ["A", "B", "C"]);

test("columns pair by name where the names agree, and otherwise by position", () => {
  const byPosition = transfer(target, [named(other, ["X", "Y", "Z"])]);
  const byName = transfer(target, [
    named(
      other.map((row) => row.toReversed()),
      ["C", "B", "A"],
    ),
  ]);
  expect(byName.allocations).toEqual(byPosition.allocations);
  expect([byPosition.pairing, byName.pairing]).toEqual([[["X", "Y", "Z"]], [["A", "B", "C"]]]);
  expectError(
    () => transfer(target, [named(other, ["B", "Y", "Z"])]),
    "source-columns",
    /B is column 2 of the target but column 1/,
  );
  expectError(() => transfer(rows, [randomRows(100, 4, 1)]), "source-columns");
});

test("calendars that cannot be lined up", () => {
  const mondays = weekdays(500).filter((_, day) => day % 5 === 0);
  expectError(
    () => transfer(target, [named(other, target.assets, mondays)]),
    "source-frequency",
    /weekly.*daily/,
  );
  expectError(() => transfer(target, [other]), "source-dates");
  expect(transfer(target, [named(other.slice(0, 70), target.assets)]).warnings[0].code).toBe("stale-source");
});

test("a source's rows after the target's last day go unused", () => {
  expect(transfer(target, [named([...other, ...third], target.assets)])).toEqual(
    transfer(target, [named(other, target.assets)]),
  );
});

test("blocks", () => {
  expect(transfer(rows, [other.slice(40)]).block).toBe(12);
  expectError(() => transfer(rows, [other], { block: 2 }), "block", /exceed the number of candidates/);
  expectError(() => transfer(rows, [other], { block: 51 }), "block", /half of the 100 rows/);
  expectError(() => transfer(rows.slice(0, 14), [other]), "too-short");
});

test("ties go to the target", () => {
  const sameUntilTheLastBlock = [...rows.slice(0, 80), ...other.slice(80)];
  const { datasetWeights, weights } = transfer(rows, [sameUntilTheLastBlock, rows]);
  expect([...datasetWeights]).toEqual([1, 0, 0]);
  expectClose(weights, maxSharpe(rows).weights);
});

test("a stock that earns a fixed rate in a block does not make the objective unbounded", () => {
  const frozen = rows.map(([, second], t) => [t < 80 ? 0.05 + second : 0.001, rows[t][0]]);
  const source = other.map(([first, second]) => [first - 0.05, second + 0.05]);
  expect(transfer(frozen, [source]).objective).toBeLessThan(10);
});

test("further candidates compete under the same limits", () => {
  const result = transfer(rows, [other], { candidates: ["equal", "min-variance"], bounds: [0, [0.2, 1, 1]] });
  expectClose(result.allocations[2], [0.2, 0.4, 0.4]);
  expect(result.weights[0]).toBeLessThanOrEqual(0.2);
  expect(result.objective).toBeGreaterThanOrEqual(
    transfer(rows, [other], { bounds: [0, [0.2, 1, 1]] }).objective - 1e-12,
  );
  expectError(() => transfer(rows, [other], { candidates: ["pool"] }), "option", /cannot be a candidate/);
});

test("the gradient of (8) matches finite differences", () => {
  const objective = forwardValidation(rows, [other, third], { block: 24, riskFree: 1e-4 });
  const at = [0.5, 0.2, 0.3];
  const shifted = (c, step) => objective(at.with(c, at[c] + step)).value;
  expectClose(
    objective(at).gradient,
    at.map((_, c) => (shifted(c, 1e-6) - shifted(c, -1e-6)) / 2e-6),
    1e-8,
  );
  expectError(() => objective([1, 0]), "shape", /3 numbers/);
});

test("a backtest dates its dataset weights and averages them", () => {
  const { datasetWeights, meanDatasetWeights } = backtest(target, {
    strategy: "transfer",
    sources: [named(other, target.assets)],
    periods: 4,
    rebalanceEvery: 2,
  });
  expect(datasetWeights).toMatchObject({
    assets: ["target", "source 1"],
    dates: [target.dates[96], target.dates[98]],
  });
  expect(meanDatasetWeights[0]).toBeCloseTo((datasetWeights.values[0] + datasetWeights.values[2]) / 2, 14);
});

test("memory is linear in the rows, however many decisions share how many folds", () => {
  const bytesFor = (count) => {
    const [long, source] = [4, 5].map((seed) => randomRows(count, 5, seed));
    const reserve = vi.spyOn(Job.prototype, "reserve");
    backtest(long, { strategy: { kind: "transfer", block: 5 }, sources: [source], periods: count / 2 });
    const bytes = reserve.mock.calls.reduce(
      (total, [type, length]) => total + type.BYTES_PER_ELEMENT * length,
      0,
    );
    reserve.mockRestore();
    return bytes;
  };
  expect(bytesFor(1600) / bytesFor(400)).toBeLessThan(4.1);
});
