import { expect, test } from "vitest";
import { readReturns } from "../../bindings/csv/index.ts";
import { sliceRows } from "../../bindings/data/table.ts";
import { backtest, marketImpact, maxMean, meanVariance } from "../../bindings/index.ts";
import { expectClose } from "../support/expect.ts";
import { MARKETS, scratch } from "./command.ts";

const { json, succeeds, fails, read } = scratch({
  ...MARKETS,
  "current.csv": "asset,weight\nA,60%\nB,40%\n",
  "held.csv": "Symbol,Quantity\nA,300\nB,50\n",
  "index.csv": "asset,weight\nA,0.2\nB,0.2\nC,0.2\nD,0.2\nE,0.2\n",
  "fees.csv": "ticker,fee\nA,1%\nB,2%\nC,3%\nD,4%\nE,5%\nF,9%\n",
  "trades.csv": "asset,min,max\nA,-30%,\nC,,5%\n",
  "loadings.csv": "ticker,beta\nA,0.8\nB,1.1\nC,0.9\nD,1.4\nE,1.2\n",
  "volumes.csv": "Ticker,Value traded\nA,4000000\nB,1000000\nC,9000000\nD,2000000\nE,500000\nF,1\n",
  "shares.csv": "Ticker,Shares\nA,4000\nB,1000\nC,9000\nD,2000\nE,500\n",
});
const target = readReturns(MARKETS["target.csv"]);
const current = { A: 0.6, B: 0.4 };
const volumes = [4e6, 1e6, 9e6, 2e6, 5e5];
const [YEAR, ROOT] = [252, Math.sqrt(252)];
const SECTORS = { Banks: ["A", "B"], Oil: ["C", "D"], Food: ["E"] };
const sectors = (limits) => Object.entries(SECTORS).map(([name, assets]) => ({ name, assets, ...limits }));

function expectSame(flags, expected) {
  const printed = json(`optimize target.csv ${flags.join(" ")}`);
  expectClose(printed.weights, expected.weights, 1e-10);
  expect(printed.objective).toBeCloseTo(expected.objective, 13);
  return printed;
}

test("costs, doubts and soft limits give what the library gives, from yearly rates", () => {
  const flags = [
    "--strategy max-mean --current current.csv --horizon 21 --buy-cost 5bp --sell-cost 2bp --impact 0.002",
    "--min-weight=-20% --budget 1,150% --borrow-cost fees.csv --margin-rate 1% --trade-bounds trades.csv",
    "--mean-uncertainty 2% --variance-uncertainty 0.02 --max-volatility 8% --max-turnover 30%",
    "--soft max-volatility=0.5 --soft max-turnover=1% --max-risk cvar:99%=1.5% --max-risk mad=2% --risk-price cvar:99%=2",
  ];
  const expected = maxMean(target, {
    current,
    horizon: 21,
    buyCost: 5e-4,
    sellCost: 2e-4,
    impact: 0.002,
    bounds: [-0.2, 1],
    budget: [1, 1.5],
    borrowCost: [0.01, 0.02, 0.03, 0.04, 0.05].map((fee) => fee / YEAR),
    marginRate: 0.01 / YEAR,
    tradeBounds: [{ A: -0.3 }, { C: 0.05 }],
    meanUncertainty: 0.02 / YEAR,
    varianceUncertainty: 0.02,
    maxVolatility: 0.08 / ROOT,
    maxTurnover: 0.3,
    soft: { maxVolatility: 0.5 / ROOT, maxTurnover: 0.01 / YEAR },
    maxRisk: [
      { risk: { kind: "cvar", level: 0.99 }, max: 0.015, price: 2 / YEAR },
      { risk: "mad", max: 0.02 },
    ],
  });
  expect(expectSame(flags, expected).missed.map(({ name }) => name)).toContain("maxVolatility");
  expect(succeeds(`check target.csv ${flags.join(" ")}`).stdout).toMatch(
    /max-mean, certificate: optimality.*proved/,
  );
});

test("active terms give what the library gives", () => {
  const flags = [
    "--strategy mean-variance --active --benchmark index.csv --active-bounds 15% --ridge 0.01",
    "--groups sectors.csv --group-active --group-min=-2% --group-max 2% --group-price Oil=1%",
    "--exposures loadings.csv --exposure-active --exposure-max 0",
  ];
  const groups = sectors({ active: true, min: -0.02, max: 0.02 });
  groups[1].price = 0.01 / YEAR;
  const expected = meanVariance(target, {
    riskAversion: 10,
    active: true,
    benchmark: [0.2, 0.2, 0.2, 0.2, 0.2],
    activeBounds: [-0.15, 0.15],
    ridge: 0.01 / YEAR,
    groups,
    exposures: [{ loadings: [0.8, 1.1, 0.9, 1.4, 1.2], active: true, max: 0 }],
  });
  const [banks] = expectSame(flags, expected).groups;
  expect(banks.activeWeight).toBeCloseTo(banks.weight - 0.4, 14);
});

test("what gave way is listed in the terminal and on the page", () => {
  const line =
    "optimize target.csv --current current.csv --max-turnover 10% --groups sectors.csv --group-max 50%";
  const { stdout } = succeeds(`${line} --soft max-turnover=500% --strategy mean-variance --report page.html`);
  expect(stdout).toMatch(/Limit that gave way +Asked +Reached\s[-\s]*Turnover +most 10.00% +100.00%/);
  expect(read("page.html")).toMatch(/Limits that gave way/);
});

test("volumes give an impact for the capital, which is the account's by default", () => {
  const flags = "--strategy mean-variance --horizon 5 --volumes volumes.csv";
  const solve = (held, capital) =>
    meanVariance(target, {
      riskAversion: 10,
      current: held,
      horizon: 5,
      impact: marketImpact(target, { volumes, capital }),
    });
  expectSame([flags, "--current current.csv --capital 1e6"], solve(current, 1e6));
  const [a, b] = MARKETS["target.csv"].trim().split("\n").at(-1).split(",").slice(1).map(Number);
  const worth = 300 * a + 50 * b + 1000;
  expectSame(
    [flags, "--holdings held.csv --cash 1000"],
    solve({ A: (300 * a) / worth, B: (50 * b) / worth }, worth),
  );
});

test("a backtest derives its impact from the rows before its first decision", () => {
  const impact = marketImpact(sliceRows(target, 0, 399 - 50), { volumes, capital: 1e6 });
  const expected = backtest(target, {
    strategy: { kind: "mean-variance", impact },
    cost: { impact },
    periods: 50,
    rebalanceEvery: 10,
  });
  const printed = json(
    "backtest target.csv --strategy mean-variance --periods 50 --rebalance 10 --volumes volumes.csv --capital 1e6",
  );
  expect(printed.results[0].metrics.mean).toBeCloseTo(expected.metrics.mean, 14);
});

test.each([
  [
    "--volumes volumes.csv --current current.csv --horizon 5",
    /--volumes needs the portfolio's worth: add --capital/,
  ],
  ["--capital 1e6", /--capital has no meaning without --volumes/],
  ["--volumes shares.csv --capital 1e6", /Shares/],
  ["--borrow-cost 3", /add a percent sign: 3%/],
  ["--trade-bounds 5 --current current.csv", /add a percent sign: 5%/],
  ["--max-risk var=2%", /--max-risk takes cvar, cdar, mad, semivariance/],
  ["--max-risk cvar=2", /write 2%/],
  ["--max-risk cvar=2% --risk-price mad=1", /--risk-price names mad/],
  ["--soft turnover=1%", /--soft takes one of max-turnover/],
  ["--soft max-leverage=1%", /--soft prices --max-leverage, which is not given/],
  ["--group-price 1%", /--group-price needs a file of groups/],
  ["--active-bounds 2%", /--active-bounds needs --benchmark/],
  ["--active", /--active has no meaning for max-sharpe/],
])(
  "%s is refused",
  (flags, message) => void fails(`optimize target.csv ${flags}`, expect.any(Number), message),
);
