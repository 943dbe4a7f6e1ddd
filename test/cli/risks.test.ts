import { expect, test } from "vitest";
import { readReturns } from "../../bindings/csv/index.ts";
import { allocate, analyze, entropyPooling, minRisk } from "../../bindings/index.ts";
import { ASSETS, csv, MARKETS, priceRows, scratch, UNIVERSE } from "./command.ts";

const prices = priceRows(ASSETS, 400, 1);
const { json, succeeds, fails, read } = scratch({
  ...MARKETS,
  "late.csv": csv(prices.map((row, at) => (at > 0 && at < 100 ? row.with(2, "") : row))),
  "mine.csv": "asset,weight\nA,50%\nB,20%\nD,20%\n",
  "early.csv": "asset,weight\nA,50%\nD,50%\n",
  "held.csv": "asset,shares\nA,10\nC,30\nMONEY,5\n",
  "betas.csv": "asset,beta\nA,1.2\nB,0.5\nC,1\nD,1\nE,2\n",
  "index.csv": csv(prices.map((row) => [row[0], row[5]])).replace("E", "Index"),
  "views.csv": "view,return,min,max\nA - B,20%,,\nC,,,-10%\n",
  "unsure.csv": "view,return,confidence\nA,20%,50%\n",
  "universe.csv": csv(UNIVERSE),
  "budgets.csv": "asset,budget\nA,40%\nB,30%\nC,20%\nD,10%\nE,0\n",
});
const returns = readReturns(MARKETS["target.csv"]);

test("--risk chooses the least risk, in tables, JSON, CSV and the report", () => {
  const line = "optimize target.csv --risk cdar --level 90% --max-weight 30% --frontier 3";
  const { weights, risk } = minRisk(returns, { risk: { kind: "cdar", level: 0.9 }, bounds: [0, 0.3] });
  const result = json(line);
  expect(result).toMatchObject({ strategy: "min-risk", weights: [...weights], risk });
  expect(result.frontier[0].risk).toBeCloseTo(risk, 12);
  const { stdout } = succeeds(`${line} --report page.html`);
  for (const text of [stdout, read("page.html")]) expect(text).toContain(`${(100 * risk).toFixed(4)}%`);
  expect(stdout).toMatch(/CDaR at 90%/);
  expect(read("page.html")).toContain("The highest mean at each risk");
  expect(succeeds(`${line} --format csv`).stdout).toMatch(/^mean,volatility,sharpe,risk,ratio,A/);
});

test("check verifies their certificates", () => {
  const { checks } = json(
    "check target.csv --strategy min-risk,max-ratio --risk semivariance --max-weight 30%",
  );
  const certificates = checks.filter(({ quantity }) => quantity.includes("certificate"));
  expect(certificates.map(({ verdict }) => verdict)).toEqual(Array(4).fill("proved"));
});

test("a backtest gives each flag to the strategies that take it", () => {
  const line =
    "backtest target.csv --periods 40 --strategy max-ratio,risk-parity --risk mad --risk-budgets budgets.csv";
  expect(succeeds(line).stdout).toMatch(
    /For max-ratio: Mean absolute deviation as the risk.*For risk-parity: given risk budgets/s,
  );
});

test("--risk-budgets chooses risk parity with those shares", () => {
  const { weights } = allocate(returns, {
    strategy: { kind: "risk-parity", riskBudgets: [0.4, 0.3, 0.2, 0.1, 0] },
  });
  expect(json("optimize target.csv --risk-budgets budgets.csv").weights).toEqual([...weights]);
});

test("risk parity takes a risk, limits and a half-life, and check proves it", () => {
  const flags =
    "--strategy risk-parity --risk evar --risk-budgets budgets.csv --max-weight 30% --half-life 90";
  const own = { risk: "evar", riskBudgets: [4, 3, 2, 1, 0], bounds: [0, 0.3], halfLife: 90 };
  const { risk } = allocate(returns, { strategy: { kind: "risk-parity", ...own } });
  expect(json(`optimize target.csv ${flags}`).risk).toBeCloseTo(risk, 12);
  const proofs = json(`check target.csv ${flags}`).checks.filter(({ quantity }) =>
    quantity.includes("certificate"),
  );
  expect(proofs.map(({ verdict }) => verdict)).toEqual(["proved", "proved"]);
  const study = succeeds(
    "study universe.csv --strategy risk-parity --risk evar --half-life 90 --sizes 3 --portfolios 1 --workers 1",
  );
  expect(study.stdout).toContain("EVaR");
});

test("--views with a risk gives the rows probabilities", () => {
  const line = "optimize target.csv --risk cvar --views views.csv --periods-per-year 250";
  const views = [
    { weights: { A: 1, B: -1 }, mean: 0.2 / 250 },
    { weights: { C: 1 }, max: -0.1 / 250 },
  ];
  const { probabilities, effectiveRows } = entropyPooling(returns, { views });
  const result = json(`${line} --frontier 2`);
  expect(result).toMatchObject({ risk: minRisk(returns, { probabilities }).risk, pooled: { effectiveRows } });
  expect(result.frontier[0].risk).toBeCloseTo(result.risk, 12);
  for (const text of [succeeds(`${line} --report views.html`).stdout, read("views.html")])
    expect(text).toContain("at most -10.00%");
  fails("optimize target.csv --risk cvar --views unsure.csv", 1, /holds in full/);
});

test("analyze judges a file of weights", () => {
  const line =
    "analyze target.csv --weights mine.csv --groups sectors.csv --exposures betas.csv --benchmark index.csv --level 99% --window 300";
  const last = readReturns(csv([prices[0], ...prices.slice(-301)]));
  const { cvar, beta, riskContributions } = analyze({ A: 0.5, B: 0.2, D: 0.2 }, last, {
    level: 0.99,
    benchmark: { E: 1 },
  });
  expect(json(line)).toMatchObject({
    periods: 300,
    cvar: expect.closeTo(cvar, 14),
    beta: expect.closeTo(beta, 12),
    groups: [
      {
        name: "Banks",
        weight: 0.7,
        riskContribution: expect.closeTo(riskContributions[0] + riskContributions[1], 12),
      },
      {},
      {},
    ],
    exposures: [{ name: "beta", level: expect.closeTo(0.9, 14) }],
  });
  const { stdout } = succeeds(`${line} --report analysis.html`);
  for (const text of [stdout, read("analysis.html")])
    expect(text).toMatch(/Cash: 10.00%.*Value at risk at 99%.*Information ratio/s);
});

test("analyze values holdings at their last prices, and names what it leaves out", () => {
  const [, a, , c] = prices.at(-1).map(Number);
  const { weights, warnings } = json("analyze target.csv --holdings held.csv --cash 1000");
  expect(weights[2]).toBeCloseTo((30 * c) / (10 * a + 30 * c + 1000), 14);
  expect(warnings).toMatchObject([{ code: "unpriced", message: expect.stringContaining("MONEY") }]);
});

test("analyze starts where all that is held is listed", () => {
  expect(json("analyze late.csv --weights early.csv").periods).toBe(399);
  const { periods, warnings } = json("analyze late.csv --weights mine.csv");
  expect(periods).toBe(300);
  expect(warnings).toContainEqual({ code: "late-start", message: expect.stringContaining("of B") });
});

test.each([
  ["analyze target.csv", /--weights or --holdings/],
  ["analyze target.csv --weights mine.csv --max-weight 10%", /no meaning for analyze/],
  ["optimize target.csv --risk mad --level 90%", /--level has no meaning for mad/],
  ["optimize target.csv --strategy hrp --risk cvar", /--risk has no meaning for hrp/],
  ["optimize target.csv --risk cvar --level 95", /95%/],
])("%s is refused", (line, message) => void fails(line, 2, message));
