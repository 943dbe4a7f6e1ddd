import { expect, test } from "vitest";
import { rebalanceStrategy } from "../../bindings/account/index.ts";
import { readReturns } from "../../bindings/csv/index.ts";
import { backtest } from "../../bindings/index.ts";
import { ASSETS, csv, MARKETS, priceRows, scratch, weekday } from "./command.ts";

const DAYS = [0, 320, 360];
const entry = (day, i) => ((day / 40 + 3 * i) % 7) / 100;
const wide = (value) =>
  csv([["Date", ...ASSETS], ...DAYS.map((day) => [weekday(day), ...ASSETS.map((_, i) => value(day, i))])]);
const long = (label, value) =>
  csv([
    ["Date", "Ticker", label],
    ...DAYS.flatMap((day) => ASSETS.map((asset, i) => [weekday(day), asset, value(day, i)])),
  ]);
const table = (value) => ({
  values: DAYS.flatMap((day) => ASSETS.map((_, i) => value(day, i))),
  assets: ASSETS,
  dates: DAYS.map(weekday),
});
const isMember = (day, i) => Number(i !== day % 3);
const share = (day, i) => [0.1, 0.15, 0.2, 0.25, 0.3][(i + day / 40) % 5];

const { json, succeeds, fails, read } = scratch({
  ...MARKETS,
  "wide.csv": wide(entry),
  "long.csv": long("Return (%)", (day, i) => Math.round(100 * entry(day, i))),
  "members.csv": csv([
    ["date", "asset"],
    ...DAYS.flatMap((day) => ASSETS.filter((_, i) => isMember(day, i)).map((asset) => [weekday(day), asset])),
  ]),
  "index.csv": wide(share),
  "caps.csv": long("max", (day, i) => 0.2 + share(day, i)),
  "flows.csv": `date,amount\n${weekday(330)},500\n${weekday(330)},500\n${weekday(370)},"-1,200.50"\n`,
  "factors.csv": csv(priceRows(["Market"], 400, 9)),
  "lower.csv": wide(entry).toLowerCase(),
  "remarks.csv": wide(entry).replace(/(?<=.)$/gm, ",checked"),
  "broken.csv": `date,amount\n${weekday(330)},#N/A\n${weekday(331)},5\n`,
  "respelt.csv": wide(entry).replace(",A,", ",a,"),
});
const target = readReturns(MARKETS["target.csv"]);
const BACKTEST = "backtest target.csv --periods 100 --window 120 --rebalance week";
const timing = { periods: 100, window: 120, rebalanceEvery: "week" };
const expectSame = (line, options) => {
  const [own] = json(`${BACKTEST} ${line}`).results;
  const theirs = backtest(target, { ...timing, ...options });
  own.returns.forEach((value, t) => {
    expect(value).toBeCloseTo(theirs.returns[t], 11);
  });
  return [own, theirs];
};
const yearly = table((day, i) => entry(day, i) / 252);

test.each(["wide.csv", "long.csv", "remarks.csv"])("forecasts by date, from %s", (file) => {
  expectSame(`--strategy mean-variance --expected-returns ${file}`, {
    strategy: { kind: "mean-variance", expectedReturns: yearly },
  });
});

test("a universe, a benchmark, bounds and loadings by date", () => {
  const flags =
    "--universe members.csv --benchmark index.csv --bounds caps.csv --exposures wide.csv --exposure-max 0.035";
  const [own, theirs] = expectSame(`--strategy min-tracking-error ${flags}`, {
    strategy: {
      kind: "min-tracking-error",
      bounds: [0, table((day, i) => 0.2 + share(day, i))],
      exposures: [{ loadings: table(entry), max: 0.035 }],
    },
    universe: table(isMember),
    benchmark: table(share),
  });
  expect(own.tracking.attribution.cash).toBe(theirs.tracking.attribution.cash);
});

test("costs are weighed by the strategies that can, and charged to all", () => {
  const cost = { tradingCost: 0.001, impact: 0.01, borrowCost: yearly };
  const flags = "--cost 10bp --impact 1% --borrow-cost wide.csv";
  expectSame(`--strategy mean-variance-short ${flags}`, {
    strategy: { kind: "mean-variance-short", impact: 0.01, borrowCost: yearly },
    cost,
  });
  expectSame(`--strategy min-variance-short ${flags}`, { strategy: "min-variance-short", cost });
  fails(`${BACKTEST} --strategy mean-variance --impact 1%,2%`, 2, /--impact is charged to every setting/);
});

test("a band, money and factors, in the table, the JSON and the report", () => {
  const line =
    "--strategy min-variance --band 2% --capital 10000 --flows flows.csv --factors factors.csv --factor-input prices --cost 5bp";
  const flows = [
    { date: weekday(330), amount: 1000 },
    { date: weekday(370), amount: -1200.5 },
  ];
  const factors = readReturns(read("factors.csv"));
  const [own, theirs] = expectSame(line, {
    strategy: "min-variance",
    band: 0.02,
    capital: 10000,
    flows,
    factors,
    cost: 0.0005,
  });
  expect(own.values.at(-1)).toBeCloseTo(theirs.values.at(-1), 6);
  const { stdout } = succeeds(`${BACKTEST} ${line} --benchmark index.csv --report page.html`);
  for (const heading of [
    "Costs, yearly",
    "Money-weighted return",
    "Forecast tracking",
    "Active return of min-variance",
  ]) {
    expect(stdout).toContain(heading);
    expect(read("page.html")).toContain(heading);
  }
});

test("optimize takes a dated file's last row, and a study refuses one", () => {
  const { weights } = json("optimize target.csv --strategy max-mean --expected-returns wide.csv");
  expect(Object.values(weights)).toEqual(
    ASSETS.map((_, i) => Number(entry(360, i) === Math.max(...ASSETS.map((_, k) => entry(360, k))))),
  );
  fails(
    "study target.csv --sizes 3 --strategy mean-variance --expected-returns wide.csv",
    2,
    /cannot be dated in a study/,
  );
});

test.each([
  ["--universe sectors.csv", /sectors.csv: no row has a date and an asset/],
  ["--capital 5 --flows sectors.csv", /sectors.csv: no row has a date and an amount/],
  ["--expected-returns respelt.csv", /a is not an asset, but A is/],
  ["--expected-returns lower.csv", /a is not an asset, but A is/],
  ["--capital 5 --flows broken.csv", /line 2 is "#N.A"/],
  ["--bounds wide.csv", /date,asset and min or max/],
])("refuses %s", (flags, message) => fails(`${BACKTEST} ${flags}`, 1, message));

test("the flags of a policy choose the strategy rebalance, and its tax is shown by year", () => {
  const flags = "--benchmark index.csv --capital 50000 --short-rate 40% --long-rate 20% --ticket-fee 1";
  const strategy = rebalanceStrategy({ tax: { shortRate: 0.4, longRate: 0.2 }, ticketFee: 1 });
  const [own, theirs] = expectSame(flags, { strategy, benchmark: table(share), capital: 50_000 });
  expect(own.afterTax.sold).toBeCloseTo(theirs.afterTax.sold, 6);
  const { stdout } = succeeds(`${BACKTEST} ${flags} --weigh-tax yes,no --workers 0`);
  expect(stdout).toMatch(/Ticket fees.*After tax, sold.*Gains and tax of rebalance weigh-tax=no/s);
  fails(`${BACKTEST} --strategy hrp --min-trade 5`, 2, /--min-trade has no meaning for hrp/);
});
