import { expect, test } from "vitest";
import { csv, priceRows, scratch } from "./command.ts";

const [header, ...rows] = priceRows(["X", "Y", "Z", "GONE"], 120, 4);
const LAST_PRICES = [50, 25, 10];
const history = rows.map(([date, ...prices], at) => [
  date,
  ...LAST_PRICES.map((last, i) => (prices[i] * last) / rows.at(-1)[i + 1]),
  at < 100 ? prices[3] : "",
]);

const { json, succeeds, fails, write } = scratch({
  "prices.csv": csv([header, ...history]),
  "held.csv": "Symbol,Quantity\nX,30\nGONE,7\nSPAXX,1200.5\n",
  "lots.csv": "ticker,lot\nX,0.01\nY,10\n",
  "sectors.csv": "ticker,sector\nX,Dear\nY,Dear\nZ,Cheap\n",
});
const equal = "optimize prices.csv --missing drop-assets --strategy equal";

test("a holding without a live price is listed and left alone", () => {
  const { orders, warnings } = json(`${equal} --holdings held.csv`);
  expect(orders).toMatchObject({ trades: [-20, 20, 50], leftAlone: { GONE: 7, SPAXX: 1200.5 } });
  expect(warnings).toContainEqual({
    code: "unpriced",
    message: expect.stringContaining("GONE (7), SPAXX (1200.5)"),
  });
});

test.each(["x", "NYSE:X", "X US Equity"])("a holding spelt %s is refused, lest X be bought twice", (name) => {
  write("misspelt.csv", `Symbol,Quantity\n${name},30\nY,1\n`);
  fails(`${equal} --holdings misspelt.csv`, 1, /but has X/);
});

test("holdings that share no name with the data are refused", () => {
  write("foreign.csv", "Symbol,Quantity\nIBM,30\n");
  fails(`${equal} --holdings foreign.csv`, 1, /the data has no IBM/);
});

test("orders stay within the caps, and the achieved weights are shown", () => {
  expect(json(`${equal} --cash 110`).orders.shares).toEqual([1, 1, 3]);
  expect(json(`${equal} --cash 110 --max-weight 40%`).orders.shares).toEqual([0, 1, 4]);
  const capped = `${equal} --cash 110 --groups sectors.csv --group-max Dear=67%`;
  expect(json(capped).groups).toMatchObject([{ name: "Dear", achieved: expect.closeTo(50 / 110, 9) }]);
  expect(succeeds(capped).stdout).toMatch(/Weight +Achieved[\s\S]*Dear +66\.67% +45\.45%/);
  expect(succeeds(`${capped} --format csv`).stdout).toMatch(/^asset,weight,price,shares,trade,achieved\n/);
});

test("lots and a smallest trade", () => {
  expect(json(`${equal} --cash 1000 --lot-size lots.csv`).orders.shares).toEqual([6.67, 10, 34]);
  expect(json(`${equal} --cash 3000 --lot-size 10`).orders.shares).toEqual([20, 40, 100]);
  write("near.csv", "Symbol,Quantity\nX,21\nY,38\nZ,100\n");
  expect(json(`${equal} --holdings near.csv`).orders.trades).toEqual([-1, 2, 0]);
  expect(json(`${equal} --holdings near.csv --min-trade 100`).orders.trades).toEqual([0, 0, 0]);
  fails(`${equal} --min-trade 100`, 2, /add --cash or --holdings/);
});
