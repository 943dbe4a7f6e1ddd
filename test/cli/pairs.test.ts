import { expect, test } from "vitest";
import { ASSETS, csv, MARKETS, priceRows, scratch } from "./command.ts";

const [header, ...days] = priceRows([..."VWXYZ"], 400, 2);
const sparse = (row, day) => [row[0], day % 2 ? "" : "7", ...row.slice(1).toReversed()];
const widened = (names) => csv([["Date", "Sparse", ...names.toReversed()], ...days.map(sparse)]);
const cli = scratch({
  ...MARKETS,
  "named.csv": widened(ASSETS),
  "wide.csv": widened(header.slice(1)),
  "shifted.csv": widened([..."BCDEA"]),
  "pairs.csv": "Ours,Theirs\nE,Z\nA,V\nB,W\nC,X\nD,Y\n",
  "shift.csv": "A,B\nB,C\nC,D\nD,E\nE,A\n",
});
const expected = cli.json("optimize target.csv --source source.csv").allocations;

test.each([
  "--source named.csv",
  "--source named.csv --missing drop-rows",
  "--source wide.csv --pairs pairs.csv --missing drop-assets",
  "--source shifted.csv --pairs shift.csv",
])("%s takes the paired columns, and the others cost nothing", (flags) => {
  expect(cli.json(`optimize target.csv ${flags}`).allocations).toEqual(expected);
});

test("the pairing is shown, in backtests and checks too", () => {
  const flags =
    "target.csv --source wide.csv --pairs pairs.csv --source shifted.csv --pairs shift.csv --folds 3,5";
  expect(cli.json(`backtest ${flags} --periods 3`).pairing).toEqual([[..."VWXYZ"], [..."BCDEA"]]);
  expect(cli.succeeds(`check ${flags} --objective variance`).stderr).toMatch(/as given: A with V/);
  expect(cli.succeeds(`optimize ${flags}`).stdout).toMatch(/mean over 3, 5 folds.*that\sis\sproved/s);
});

test("pairs that do not fit are refused", () => {
  cli.fails("optimize target.csv --source wide.csv", 1, /wide.csv: .*lacks A.*--pairs/s);
  cli.fails("optimize target.csv --source wide.csv --source wide.csv --pairs pairs.csv", 2, /1 source\(s\)/);
  cli.fails("optimize target.csv --source source.csv --folds 3 --block 20", 2, /cannot be used with/);
});
