import { describe, expect, test } from "vitest";
import { rebalance } from "../../bindings/account/index.ts";
import { readReturns, readTable } from "../../bindings/csv/index.ts";
import { ASSETS, csv, MARKETS, priceRows, scratch } from "./command.ts";

const LOTS = [
  { asset: "A", shares: 60, cost: 90, date: "2018-02-15" },
  { asset: "A", shares: 40, cost: 400, date: "2019-03-15" },
  { asset: "B", shares: 50, cost: 500, date: "2018-05-15" },
];
const american = (date) => date.replace(/(.{4})-(..)-(..)/, "$2/$3/$1");

const { json, succeeds, fails, write, read, start } = scratch({
  ...MARKETS,
  "index.csv": "asset,weight\nA,20%\nB,20%\nC,20%\nD,20%\nE,20%\n",
  "lots.csv": csv([Object.keys(LOTS[0]), ...LOTS.map(Object.values)]),
  "broker.csv": csv([
    ["Symbol", "Acquired", "Quantity", "Cost Basis", "Market Value"],
    ...LOTS.map(({ asset, shares, cost, date }) => [asset, american(date), shares, `$${shares * cost}`, ""]),
    ["Cash", "", "", "", "$700.00"],
  ]),
  "trades.csv": "asset,date,shares,gain\nC,2019-07-01,-10,-40\n",
  "clients.csv":
    "Account,Symbol,Quantity,Value\nAnn,A,100,\nAnn,Cash,,500\n=Bo,Cash,,9000\nCy,B,1,\nCy,Cash,,-900\n",
});
const BASE = "rebalance target.csv --benchmark index.csv";
const TAXED = `${BASE} --short-rate 40.8% --long-rate 23.8%`;
const TAX = { shortRate: 0.408, longRate: 0.238 };
const market = {
  model: readReturns(MARKETS["target.csv"]),
  prices: readTable(MARKETS["target.csv"]).values.slice(-5),
};
const inLibrary = (account, policy, own = market) =>
  rebalance({ cash: 0, lots: LOTS, ...account }, own, { benchmark: [0.2, 0.2, 0.2, 0.2, 0.2], ...policy });

test.each([
  ["", {}],
  [
    "--ticket-fee 2 --min-trade 500 --max-trades 4 --min-cash 300",
    { ticketFee: 2, minTrade: 500, maxTrades: 4, minCash: 300 },
  ],
  [
    "--lot-size 0 --risk-aversion 5 --horizon 60 --trading-cost 10bp",
    { lotSize: 0, riskAversion: 5, horizon: 60, tradingCost: 0.001 },
  ],
  [
    "--lot-order fifo --loss-value 50% --max-gain 0",
    { tax: { ...TAX, lotOrder: "fifo", lossValue: 0.5, maxGain: 0 } },
  ],
  [
    "--identical A,C --identical D,E --max-weight 30% --max-nodes 50",
    {
      identical: [
        ["A", "C"],
        ["D", "E"],
      ],
      bounds: [0, 0.3],
      maxNodes: 50,
    },
  ],
  ["--min-benefit 1e6", { minBenefit: 1e6 }],
])("--json is the library's result under %j", (flags, policy) => {
  const { warnings: _, ...expected } = inLibrary({}, { tax: TAX, ...policy });
  expect(json(`${TAXED} --holdings lots.csv ${flags}`)).toMatchObject({
    assets: ASSETS,
    date: "2019-07-12",
    ...expected,
  });
});

test("a broker's totals, its cash, a deposit, recent trades and the estimator all count", () => {
  const trades = [{ asset: "C", date: "2019-07-01", shares: -10, gain: -40 }];
  const expected = inLibrary(
    { cash: 1000, trades },
    { tax: TAX },
    { ...market, date: "2019-07-15", estimator: "oas" },
  );
  const flags = "--holdings broker.csv --cash 300 --trades trades.csv --date 2019-07-15 --estimator oas";
  expect(json(`${TAXED} ${flags}`)).toMatchObject(expected);
  expect(expected.trades[2]).toBe(0);
});

test("the tables show the orders, the tax and the proof, and the page the lots too", () => {
  const { stdout } = succeeds(`${TAXED} --holdings broker.csv --explain --report orders.html`);
  const { orders, tax } = inLibrary({ cash: 700 }, { tax: TAX });
  for (const { asset, shares } of orders)
    expect(stdout).toMatch(
      new RegExp(`^${asset} .* ${shares > 0 ? "buy" : "sell"} ${Math.abs(shares)}$`, "m"),
    );
  expect(stdout).toMatch(
    new RegExp(
      `Credit +${(-tax.due).toLocaleString("en-US", { minimumFractionDigits: 2, maximumFractionDigits: 2 })}[\\s\\S]*no tax advice[\\s\\S]*Forbidden by[\\s\\S]*It is proved`,
    ),
  );
  expect(stdout).toMatch(/^B +harvests a loss +none left +sell 50$/m);
  expect(stdout).toMatch(/^C +lowers risk +\w+ +buy \d+$/m);
  expect(stdout).not.toContain("Lots closed");
  expect(read("orders.html")).toMatch(/Orders for 2019-07-12.*Lots closed.*2019-03-15/s);
});

test("CSV has a row for each order, or for each lot", () => {
  const rowsOf = (flags) =>
    succeeds(`${TAXED} --holdings lots.csv --format csv ${flags}`)
      .stdout.trim()
      .split(/\r?\n/)
      .map((line) => line.split(","));
  const { orders, trades } = inLibrary({}, { tax: TAX });
  const [header, ...rows] = rowsOf("");
  expect(header).toEqual(["asset", "side", "shares", "price", "value", "cost", "shortGain", "longGain"]);
  expect(rows.map(([asset, , shares]) => [asset, Number(shares)])).toEqual(
    orders.map(({ asset, shares }) => [asset, shares]),
  );
  const ofA = rowsOf("--by-lot").filter(([asset]) => asset === "A");
  expect(ofA.map((row) => [Number(row[2]), row[7], row[10]])).toEqual([
    [-40, "2019-03-15", "short"],
    [trades[0] + 40, "2018-02-15", "long"],
  ]);
});

test("an account that is left alone, or emptied, says so", () => {
  expect(succeeds(`${BASE} --holdings lots.csv --min-benefit 1e6`).stdout).toMatch(
    /no trades[\s\S]*left alone/,
  );
  const all = inLibrary({}, {}).worth.toFixed(2);
  expect(succeeds(`${BASE} --holdings lots.csv --cash -${all} --explain --report all.html`).stdout).toMatch(
    /sell 100[\s\S]*everything is sold/,
  );
});

test("dates that could be read two ways stop only what needs them", () => {
  write("unsure.csv", "asset,shares,cost,date\nA,10,90,01/02/2018\n");
  expect(succeeds(`${BASE} --holdings unsure.csv`).stderr).toMatch(/gains are not shown/);
  fails(`${TAXED} --holdings unsure.csv`, 1, /unsure.csv.*--date-order/);
});

test("a late listing is left alone, and too much of the benchmark is not left out", () => {
  const rows = priceRows(ASSETS, 400, 1).map((row, day) => (day > 0 && day < 200 ? row.with(2, "") : row));
  write("late.csv", csv(rows));
  const line = "rebalance late.csv --holdings lots.csv --benchmark";
  const { assets, warnings, weights } = json(`${line} index.csv --window 300`);
  expect([assets, warnings.map(({ code }) => code)]).toEqual([
    ["A", "C", "D", "E"],
    ["ineligible", "left-out", "left-alone"],
  ]);
  expect(weights).toEqual(weights.map(() => expect.closeTo(0.25, 1)));
  write("heavy.csv", "asset,weight\nA,50%\nB,50%\n");
  fails(`${line} heavy.csv --window 300`, 1, /50.00% of the benchmark.*--window/);
  expect(json(`${line} heavy.csv`).assets).toEqual(ASSETS);
});

test("an asset without a price on the last day counts at its last one, and is not traded", () => {
  const rows = priceRows(ASSETS, 400, 1);
  write("halted.csv", csv(rows.with(-1, rows.at(-1).with(1, ""))));
  const { trades, weights, warnings } = json(
    "rebalance halted.csv --holdings lots.csv --benchmark index.csv",
  );
  expect([trades[0], weights[0] > 0.5, trades[1] < 0, warnings]).toMatchObject([
    0,
    true,
    true,
    [{ code: "unpriced" }],
  ]);
});

test("a cost in another currency is converted at the rate of its day", () => {
  const dates = readTable(MARKETS["target.csv"]).dates;
  write("fx.csv", csv([["Date", "EUR"], ...dates.map((date) => [date, date < "2019" ? 1.25 : 1.1])]));
  write("currencies.csv", "asset,currency\nA,EUR\nB,USD\n");
  write("euros.csv", "asset,shares,cost,date,currency\nA,100,80,2018-02-15,EUR\n");
  const flags = "--currencies currencies.csv --fx fx.csv --holdings";
  const [sale] = json(`${TAXED} ${flags} euros.csv`).orders;
  expect(sale).toMatchObject({ price: market.prices[0] * 1.1, lots: [{ cost: 100 }] });
  expect(json(`${TAXED} ${flags} lots.csv`).warnings[0].message).toMatch(/costs of A state no currency/);
});

describe("--by-account", () => {
  const LINE = `${BASE} --holdings clients.csv --by-account`;
  const run = (flags) => start(`${LINE} ${flags}`).ended;

  test("each account gets its own orders, and one that fails stops no other", async () => {
    const { status, stdout, stderr } = await run("--json --workers 2");
    expect([status, stderr]).toEqual([
      1,
      expect.stringMatching(/3\/3 accounts[\s\S]*error: Cy: .*\[infeasible\]/),
    ]);
    expect(JSON.parse(stdout).accounts).toMatchObject([
      { name: "Ann", trades: inLibrary({ cash: 500, lots: [{ asset: "A", shares: 100 }] }).trades },
      { name: "=Bo", trades: inLibrary({ cash: 9000, lots: [] }).trades },
      { name: "Cy", error: { code: "infeasible" } },
    ]);
  });

  test("the table, the page and the CSV name the accounts", async () => {
    expect((await run("--report all.html")).stdout).toMatch(
      /^Ann .*^=Bo .*Cy \(infeasible\).*For 2 of 2 accounts/ms,
    );
    expect(read("all.html")).toContain("Orders of 3 accounts");
    expect((await run("--format csv")).stdout).toMatch(/^account,asset,.*^Ann,A,sell,.*^"?'=Bo"?,A,buy,/ms);
  });

  test("each has its own trades, and its own impact", () => {
    write("two.csv", "Account,Symbol,Quantity,Value\nAnn,Cash,,1e5\nBo,Cash,,4e6\n");
    write("own.csv", "account,asset,date,shares,gain\nAnn,C,2019-07-01,-1,-1\n,D,2019-07-01,-1,-1\n");
    write("volumes.csv", csv([["asset", "volume"], ...ASSETS.map((asset) => [asset, 1e7])]));
    const { accounts } = json(`${TAXED} --holdings two.csv --trades own.csv --by-account`);
    expect(accounts.map(({ trades }) => trades.map(Math.sign).join(""))).toEqual(["11001", "11101"]);
    const [small] = json(`${BASE} --holdings two.csv --volumes volumes.csv --by-account`).accounts;
    expect(small.costs).toBeCloseTo(json(`${BASE} --cash 1e5 --volumes volumes.csv`).costs, 6);
  });

  test("without it, the accounts count as one, with a warning", () => {
    expect(json(`${BASE} --holdings clients.csv`).warnings).toMatchObject([{ code: "merged-accounts" }]);
  });
});

test.each([
  ["rebalance target.csv --cash 1", 2, /needs --benchmark/],
  [BASE, 2, /needs --holdings/],
  [`${BASE} --cash 1 --short-rate 40%`, 2, /both --short-rate and --long-rate/],
  [`${BASE} --cash 1 --trades trades.csv`, 2, /--trades is for tax/],
  [`${BASE} --cash 1 --max-weight 5`, 2, /write 5%/],
  ["backtest target.csv --strategy rebalance --capital 9 --periods 9 --max-turnover 5", 2, /write 5%/],
  [`${BASE} --holdings clients.csv --by-account --by-lot`, 2, /add --format csv/],
  [`${BASE} --cash 1 --workers 2`, 2, /add --by-account/],
  [`${BASE} --cash 1 --by-account`, 2, /--cash is for one account/],
  [`${BASE} --holdings lots.csv --by-account`, 2, /needs a column of accounts/],
  [`${BASE} --cash 1 --date 2019-01-01`, 2, /cut them with --to/],
  ["rebalance target.csv --cash 1 --benchmark source.csv --column source.csv:V", 2, /orders track weights/],
  [`${TAXED} --holdings clients.csv`, 1, /has no cost.*\[lot\]/],
  [`${TAXED} --holdings lots.csv --to 2018`, 1, /after the market's 2018-12-31.*\[date\]/],
  [`${BASE} --cash 100 --min-weight 10%`, 1, /\[infeasible\]/],
])("%s is refused", (line, status, message) => {
  fails(line, status, message);
});
