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
  "two.csv": csv([["date", "OAK", "ELM"], ...history.map(([date, x, y]) => [date, x / 2.5, 60 * y])]),
  "view.csv": "asset,return\nOAK,60%\nELM,-60%\n",
  "index.csv": "asset,weight\nX,0.3\nY,0.3\nZ,0.4\n",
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
  expect(json(`${equal} --cash 1000 --lot-size lots.csv`).orders.shares).toEqual([7.23, 10, 36]);
  expect(json(`${equal} --cash 3000 --lot-size 10`).orders.shares).toEqual([20, 40, 100]);
  write("near.csv", "Symbol,Quantity\nX,21\nY,38\nZ,100\n");
  expect(json(`${equal} --holdings near.csv`).orders.trades).toEqual([-1, 2, 0]);
  expect(json(`${equal} --holdings near.csv --min-trade 100`).orders.trades).toEqual([0, 0, 0]);
  fails(`${equal} --min-trade 100`, 2, /add --cash or --holdings/);
});

test("a dear short sale stays within its bound", () => {
  const view = "optimize two.csv --strategy mean-variance --risk-aversion 1 --expected-returns view.csv";
  const { orders } = json(`${view} --budget 0 --min-weight -50% --max-weight 50% --cash 10000`);
  expect(orders.shares).toEqual([225, -3]);
});

const PRICES = "optimize prices.csv --missing drop-assets";

test("orders pay their costs, and the figures shown are theirs", () => {
  write("heavy.csv", "Symbol,Quantity\nX,700\nZ,500\n");
  const command = `${PRICES} --strategy mean-variance --risk-aversion 200 --holdings heavy.csv --trading-cost 50bp --horizon 252 --lot-size 100`;
  const { orders } = json(command);
  const values = orders.trades.map((trade, i) => trade * LAST_PRICES[i]);
  const traded = values.reduce((total, value) => total + Math.abs(value), 0);
  expect(orders.cash).toBeGreaterThanOrEqual(0);
  expect(orders.cash + 0.005 * traded + values.reduce((total, value) => total + value)).toBeCloseTo(0, 6);
  expect(succeeds(command).stdout).toMatch(new RegExp(`Turnover +${(traded / 400).toFixed(2)}%`));
  const few = `${equal} --cash 60 --max-weight 50%`;
  const volatilityOf = (own) => succeeds(own).stdout.match(/Volatility +(\S+)/)[1];
  expect(volatilityOf(few)).not.toBe(volatilityOf(equal));
});

test("orders keep a limit on the tracking error that the nearest shares would pass", () => {
  const command = `${PRICES} --strategy max-mean --benchmark index.csv --max-tracking-error 3%`;
  for (const cash of [1000, 1500, 2000, 2500]) {
    const { orders } = json(`${command} --cash ${cash}`);
    expect(orders.warnings).toEqual([]);
    expect(orders.trackingError * Math.sqrt(252)).toBeLessThanOrEqual(0.03 + 1e-9);
  }
});

test("orders keep a least mean", () => {
  const { mean } = json(`${PRICES} --strategy max-mean --max-weight 60%`).inSample;
  const least = Math.floor(1e4 * 252 * mean) / 100 - 0.5;
  const { stdout } = succeeds(`${PRICES} --strategy min-variance --min-mean ${least}% --cash 900`);
  expect(Number.parseFloat(stdout.match(/Mean return +\S+ +(\S+)/)[1])).toBeGreaterThanOrEqual(least - 0.005);
});
