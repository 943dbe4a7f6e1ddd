/** Backtests of real histories. The expected values are from NumPy and Clarabel. */
import { expect, test } from "vitest";
import { readReturns } from "../../bindings/csv/index.ts";
import { selectColumns, sliceRows } from "../../bindings/data/table.ts";
import { backtest } from "../../bindings/index.ts";
import { scratch } from "../cli/command.ts";
import mandate from "../golden/mandate-backtest.json";
import { dataPath, readData } from "../support/data.ts";
import { expectClose } from "../support/expect.ts";

const { succeeds } = scratch();
const MEMBERS = "us/sp500_members_prices.csv.gz";
const figuresOf = ({ sharpe, totalReturn }) => [sharpe, totalReturn];

test("mean-variance under costs and a turnover limit", () => {
  const { end, length, columns } = mandate.data;
  const returns = selectColumns(
    sliceRows(readReturns(readData("us/sp500_prices.csv.gz")), end - length, end),
    columns,
  );
  expectClose(figuresOf(backtest(returns, mandate.options).metrics), figuresOf(mandate), 1e-5);
});

test("the command takes all 640 members, and says how they changed", () => {
  const flags = "--strategy min-variance,hrp --window 252 --periods 1000 --rebalance month --cost 10bp";
  const { stdout, stderr } = succeeds(["backtest", dataPath(MEMBERS), ...flags.split(" ")]);
  expect(stderr).toMatch(/640 assets/);
  expect(stdout).toMatch(/\d+ assets joined the eligible ones, \d+ left, and \d+ were never held/);
});
