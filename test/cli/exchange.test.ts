import { expect, test } from "vitest";
import { csv, priceRows, scratch } from "./command.ts";

const [header, ...rows] = priceRows(["OAK", "ELM", "FIR"], 60, 1);
const euro = (row) => 1.1 + 0.02 * Math.sin(row);
/** The pound has no rate on some days, which then take the last. */
const pound = (row) => 1.25 + 0.01 * Math.cos(row - (row % 3 === 1));
const rates = (labels, cellsOf) =>
  csv([["Date", ...labels], ...rows.map(([date], row) => [date, ...cellsOf(row)])]);
const dated = (cellsOf) => csv([header, ...rows.map(([date, ...own], row) => [date, ...cellsOf(own, row)])]);

const { json, fails, succeeds, write } = scratch({
  "local.csv": csv([header, ...rows]),
  "signs.csv": dated(([oak, elm, fir]) => [`$${oak}`, `€${elm}`, `${fir} GBp`]),
  "dollars.csv": dated(([oak, elm, fir], row) => [oak, elm * euro(row), (fir * pound(row)) / 100]),
  "currencies.csv": "asset,currency\nOAK,USD\nELM,eur\nFIR,GBX\n",
  "plain.csv": rates(["EUR", "GBP"], (row) => [euro(row), row % 3 === 1 ? "" : pound(row)]),
  "pairs.csv": rates(["USD/EUR", "GBPUSD=X"], (row) => [1 / euro(row), pound(row)]),
  "long.csv": csv([
    ["date", "currency", "rate"],
    ...rows.flatMap(([date], row) => [
      [date, "EUR", euro(row)],
      [date, "GBP", pound(row)],
    ]),
  ]),
});
const ORDERS = "--strategy min-variance --cash 10000";
const expected = json(`optimize dollars.csv ${ORDERS}`);
const near = (values) => values.map((value) => expect.closeTo(value, 9));

test.each([
  "local.csv --currencies currencies.csv --fx plain.csv",
  "local.csv --currencies currencies.csv --fx pairs.csv",
  "local.csv --currencies currencies.csv --fx long.csv",
  "signs.csv --fx plain.csv",
])("%s gives the weights and orders of prices in dollars", (flags) => {
  const { weights, orders, warnings } = json(`optimize ${flags} ${ORDERS}`);
  expect(weights).toEqual(near(expected.weights));
  expect(orders).toMatchObject({ prices: near(expected.orders.prices), shares: expected.orders.shares });
  expect([orders.currency, warnings]).toEqual(["USD", []]);
});

test("backtests convert too, and a line says what was converted", () => {
  const flags = "--strategy equal --periods 30 --format csv";
  const { stdout, stderr } = succeeds(`backtest signs.csv --fx plain.csv ${flags}`);
  const figures = (text) => text.split(/[,\n]/).map((cell) => Number(cell) || 0);
  expect(figures(stdout)).toEqual(near(figures(succeeds(`backtest dollars.csv ${flags}`).stdout)));
  expect(stderr).toMatch(/Converted to USD: ELM from €, last at 1.1127; FIR from GBp, last at 0.012/);
});

test("pence beside pounds need no rates", () => {
  write("london.csv", "asset,currency\nOAK,GBP\nELM,GBP\nFIR,GBp\n");
  const { prices } = json(`optimize local.csv --currencies london.csv ${ORDERS}`).orders;
  expect(prices[2]).toBeCloseTo(rows.at(-1)[3] / 100, 12);
});

test.each([
  ["a currency without a rate", rates(["CHF"], () => [1.1]), /no rate for USD, EUR, GBP/],
  ["rates that start late", `Date,EUR,GBP\n${rows[58][0]},1.1,1.2`, /no exchange rate for 2018-01-01/],
  ["rates that end early", `Date,EUR,GBP\n${rows[0][0]},1.1,1.2`, /last before it is of 2018-01-01/],
  ["a rate of 0", rates(["EUR", "GBP"], () => [0, 1.2]), /EUR is 0/],
  ["a blank column", rates(["EUR", "GBP"], () => [1.1, ""]), /GBP has no rates/],
  ["a label that is no currency", rates(["Euro", "GBP"], () => [1.1, 1.2]), /"Euro" names no exchange rate/],
  ["rates upside down", rates(["EUR", "GBP", "JPY"], () => [0.9, 0.8, 150]), /label this one USDJPY/],
  ["pairs with nothing in common", rates(["EURUSD", "GBPCHF"], () => [1.1, 1.2]), /--currency/],
])("%s is refused", (_, text, message) => {
  write("fx.csv", text);
  fails("optimize local.csv --currencies currencies.csv --fx fx.csv", 1, message);
});

test("rates that convert nothing, and returns, are refused", () => {
  fails("optimize local.csv --fx plain.csv", 2, /say which are with --currencies/);
  fails("optimize local.csv --currencies currencies.csv --fx plain.csv --input returns", 1, /only prices/);
});
