import { expect, test } from "vitest";
import { readPairs } from "../../bindings/csv/index.ts";
import { allocate, backtest, transfer } from "../../bindings/index.ts";
import { cscv } from "../../bindings/study/index.ts";
import { expectError } from "../support/expect.ts";
import { randomRows, tableOf, weekdays } from "../support/problems.ts";

const dates = weekdays(400);
const [rows, wideRows] = [randomRows(400, 3, 1), randomRows(400, 5, 2)];
const target = tableOf(rows, dates, ["A", "B", "C"]);
const wide = (assets) => tableOf(wideRows, dates, assets);
const chosen = tableOf(
  wideRows.map((row) => [row[4], row[0], row[2]]),
  dates,
  target.assets,
);
const expected = transfer(target, [chosen]).allocations;
const pairs = [{ A: "Z", B: "V", C: "X" }];

test("a wider source is matched by name, whatever its other columns hold", () => {
  const source = wide(["B", "late", "C", "other", "A"]);
  source.values[1] = Number.NaN;
  expect(transfer(target, [source])).toMatchObject({ allocations: expected, pairing: [["A", "B", "C"]] });
  expectError(() => transfer(target, [wide([..."ABXYZ"])]), "source-columns", /lacks C.*pairs/);
});

test("pairs name each stand-in, and outrank names", () => {
  expect(transfer(target, [wide([..."VWXYZ"])], { pairs })).toMatchObject({
    allocations: expected,
    pairing: [["Z", "V", "X"]],
  });
  const swapped = transfer(target, [wide([..."AWCYB"]), chosen], { pairs: [{ A: "B", B: "A" }, undefined] });
  expect(swapped.pairing).toEqual([
    ["B", "A", "C"],
    ["A", "B", "C"],
  ]);
  expect(swapped.allocations[1]).toEqual(expected[1]);
});

test.each([
  [[{ A: "Z", B: "V" }], "source-columns", /no pair for C/],
  [[{ ...pairs[0], C: "Q" }], "source-columns", /pairs C with Q.*no column/],
  [[{ ...pairs[0], D: "W" }], "source-columns", /names D, which the target does not have/],
  [[{ ...pairs[0], C: "Z" }], "source-columns", /both A and C/],
  [[{ ...pairs[0], C: 2 }], "option", /the pair of C/],
  [[new Map([[Object.create(null), "Z"]])], "option", /each key of pairs/],
  [pairs[0], "option", /one record for each/],
  [[...pairs, ...pairs], "option", /one record for each/],
])("pairs of %j are refused", (given, code, message) => {
  expectError(() => transfer(target, [wide([..."VWXYZ"])], { pairs: given }), code, message);
});

test("every entrance that takes sources takes pairs", async () => {
  const [paired, plain] = [{ sources: [wide([..."VWXYZ"])], pairs }, { sources: [chosen] }];
  const outcomesOf = async (given) => [
    allocate(target, { strategy: "pool", ...given }).weights,
    backtest(target, { strategy: "transfer", periods: 3, ...given }).returns,
    (await cscv(target, { strategies: [{ kind: "transfer", window: 40 }], window: 20, workers: 0, ...given }))
      .results,
  ];
  expect(await outcomesOf(paired)).toEqual(await outcomesOf(plain));
});

test("a study pairs by position before it leaves out a late listing", async () => {
  const late = tableOf(
    rows.map(([a, b, c], t) => [a, t < 200 ? Number.NaN : b, c]),
    dates,
    target.assets,
  );
  const study = (source) =>
    cscv(late, { strategies: [{ kind: "pool", window: 40 }], window: 20, workers: 0, sources: [source] });
  expect((await study({ ...chosen, assets: [..."XYZ"] })).results).toEqual((await study(chosen)).results);
});

test("a file of pairs has a column for each source, with or without a header", () => {
  const both = [
    { A: "X", 7203: "Y" },
    { A: "A", 7203: "6758" },
  ];
  expect(readPairs("Ours,Theirs,Others\nA,X,\n7203,Y,6758\n", ["A", "7203"])).toEqual(both);
  expect(readPairs("7203;Y;6758\r\nA;X;\r\n", ["A", "7203"])).toEqual(both);
  expect(readPairs("A;X;\r\n7203;Y;6758\r\n", ["A", "7203"])).toEqual(both);
  expectError(() => readPairs("A,X\nA,Y", ["A"]), "duplicate-asset", /line 2/);
});
