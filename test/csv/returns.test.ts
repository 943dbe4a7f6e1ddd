import { expect, test } from "vitest";
import { readReturns, readTable, summarize, toReturns, writeCsv } from "../../bindings/csv/index.ts";
import { expectClose, expectError } from "../support/expect.ts";

/** A file with a column for each list, on consecutive days from 2024-01-01. */
function fileOf(columns) {
  const lists = Object.values(columns);
  const dayOf = (row) => new Date(Date.UTC(2024, 0, row + 1)).toISOString().slice(0, 10);
  const rows = lists[0].map((_, row) => [dayOf(row), ...lists.map((list) => list[row])]);
  return writeCsv([["Date", ...Object.keys(columns)], ...rows]);
}

const GAPPY = fileOf({ A: [100, 110, 120, 150, 75.9], B: ["", 10, "n/a", 11, 22] });

test("returns run from one complete date to the next", () => {
  const returns = readReturns(GAPPY);
  expectClose(returns.values, [150 / 110 - 1, 0.1, -0.494, 1]);
  expect(returns).toMatchObject({
    dates: ["2024-01-04", "2024-01-05"],
    lostRows: 2,
    lostTo: [{ asset: "B", rows: 2 }],
  });
  expect(summarize(returns)).toBe(
    "2 assets (A, B), 2 daily returns, 2024-01-04 to 2024-01-05, from prices\n2 rows lost to gaps in B",
  );
});

test("toReturns agrees with readReturns and leaves its table alone", () => {
  const table = readTable(GAPPY);
  const before = structuredClone(table);
  expect(toReturns(table)).toEqual(readReturns(GAPPY));
  expect(table).toEqual(before);
});

test("drop-assets names what it drops, after the dates are cut", () => {
  expect(readReturns(GAPPY, { missing: "drop-assets" })).toMatchObject({
    assets: ["A"],
    droppedAssets: ["B"],
    lostRows: 0,
  });
  expect(readReturns(GAPPY, { missing: "drop-assets", from: "2024-01-04" }).assets).toEqual(["A", "B"]);
});

test("a coin's weekends cost no stock its place, and late listings cost no rows", () => {
  const weekend = fileOf({ A: [1, "", 1.1], B: [2, "", 2.2], COIN: [4, 9, 5] });
  expectClose(readReturns(weekend, { missing: "drop-assets" }).values, [0.1, 0.1, 0.25]);
  const late = fileOf({ A: [1, 1.1, 1.2], B: ["", 2, 3], C: ["", 4, 5] });
  expect(readReturns(late, { missing: "drop-assets" }).droppedAssets).toEqual(["B", "C"]);
});

test("an asset without any value is named", () => {
  expectError(() => readReturns(fileOf({ A: [1, 2, 3], B: ["", "", ""] })), "too-short", /in B.*missing: /);
});

test.each([
  [[0.01, -0.02, 0], "prices", /input: "returns"/],
  [[0.01, 0.03, 0.004, 0.02], "prices", /input: "returns"/],
  [[1.5, -2.25, 0.5], "prices", /input: "percent"/],
  [[1.5, -2.25, 0.5], "returns", /input: "percent"/],
  [Array.from({ length: 12 }, (_, row) => (row % 2 ? 0.7 : -0.4)), "returns", /input: "percent"/],
  [[40, 44, 33], "returns", /input: "prices"/],
  [[0.91, 0.92, 0.9], "returns", /input: "prices"/],
  [[40, 44, 33], "percent", /input: "prices"/],
  [["1%", "-2%", "3%"], "prices", /input: "returns"/],
])("%j are no %s", (A, input, message) =>
  expectError(() => readReturns(fileOf({ A }), { input }), "input", message),
);

test("one bad price is named", () => {
  expectError(() => readReturns(fileOf({ A: [40, 0, 44] })), "price", /A is 0 at 2024-01-02/);
  expectError(
    () => toReturns({ values: Float64Array.of(1, Infinity), assets: ["A"] }),
    "not-finite",
    /A at row 1/,
  );
});

test("percent is divided by 100 once", () => {
  expectClose(readReturns(fileOf({ A: [1.5, -2] }), { input: "percent" }).values, [0.015, -0.02]);
  for (const input of [undefined, "returns", "percent"]) {
    expectClose(readReturns(fileOf({ A: ["1.5%", "(2%)"] }), { input }).values, [0.015, -0.02]);
  }
});

test("a split and a stale price are named, and a crash is not", () => {
  const rowsOf = (priceAt) => Array.from({ length: 30 }, (_, row) => priceAt(row));
  const { warnings } = readReturns(
    fileOf({
      SPLIT: rowsOf((row) => (400 + row) / (row < 9 ? 1 : 4)),
      STALE: rowsOf((row) => 50 + Math.min(row, 5)),
      CRASH: rowsOf((row) => (100 + row) * (row < 9 ? 1 : 0.6)),
    }),
  );
  expect(warnings).toEqual([
    { code: "suspect-split", message: expect.stringContaining("in SPLIT (-75% at 2024-01-10):") },
    { code: "stale-price", message: expect.stringContaining("in STALE (24 rows up to 2024-01-30):") },
  ]);
});
