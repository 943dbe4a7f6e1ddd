import { expect, test } from "vitest";
import { readReturns } from "../../bindings/csv/index.ts";
import { allocate, blackLitterman, efficientFrontier, maxSharpe } from "../../bindings/index.ts";
import { expectClose } from "../support/expect.ts";
import { csv, priceRows, scratch } from "./command.ts";

const ASSETS = ["A", "BRK-B", "3M", "Gold - Spot", "E"];
const prices = priceRows(ASSETS, 400, 1);
const returns = readReturns(csv(prices));
const marketWeights = [5, 4, 3, 2, 1];
const { json, succeeds, fails, write, read } = scratch({
  "prices.csv": csv(prices),
  "delisted.csv": csv(prices.map((row, at) => (at > 300 ? row.with(1, "") : row))),
  "caps.csv": csv([
    ["Ticker", "Market cap"],
    ["Other", 9e9],
    ...ASSETS.map((asset, i) => [asset, 1e9 * marketWeights[i]]),
  ]),
  "views.csv":
    "View,Return,Confidence\nGold - Spot,9%,\nBRK-B - 3M,0.02,80%\n0.5*A\u00a0+\u00a00.5 * 3M - E,-1%,100%\n",
});
const views = [
  { weights: { "Gold - Spot": 1 }, mean: 0.09 / 252 },
  { weights: { "BRK-B": 1, "3M": -1 }, mean: 0.02 / 252, confidence: 0.8 },
  { weights: { A: 0.5, "3M": 0.5, E: -1 }, mean: -0.01 / 252, confidence: 1 },
];
const market = "optimize prices.csv --market-weights caps.csv";

test("without views the portfolio is the market's, among the assets that can be held", () => {
  expectClose(
    json(`${market} --risk-free 3%`).weights,
    marketWeights.map((value) => value / 15),
    1e-9,
  );
  const { weights, warnings } = json("optimize delisted.csv --market-weights caps.csv");
  expectClose(weights, [0, 0.4, 0.3, 0.2, 0.1], 1e-9);
  expect(warnings).toContainEqual(expect.objectContaining({ code: "ineligible" }));
});

test("views reach the portfolio and its frontier, as in the library", () => {
  const flags =
    "--risk-free 2.52% --estimator nonlinear --half-life 100 --tau 0.1 --market-risk-aversion 3 --max-weight 40%";
  const result = json(`${market} --views views.csv ${flags} --frontier 3`);
  const estimator = { kind: "nonlinear", halfLife: 100 };
  const posterior = blackLitterman(returns, {
    marketWeights,
    views,
    estimator,
    riskFree: 1e-4,
    tau: 0.1,
    riskAversion: 3,
  });
  const options = { riskFree: 1e-4, bounds: [0, 0.4] };
  expectClose(result.weights, maxSharpe(posterior, options).weights, 1e-9);
  expectClose(
    result.frontier[1].weights,
    efficientFrontier(posterior, { ...options, points: 3 })[1].weights,
    1e-9,
  );
  expectClose(result.outlook.blended, posterior.mean);
  expect(result.forecast.mean).toBe(result.mean);
  expect(result.inSample.mean).not.toBeCloseTo(result.mean, 5);
});

test("a window and another strategy apply", () => {
  const recent = { assets: ASSETS, values: returns.values.slice(-500) };
  const strategy = { kind: "mean-variance", riskAversion: 4 };
  const { weights } = json(
    `${market} --views views.csv --window 100 --strategy mean-variance --risk-aversion 4`,
  );
  expectClose(
    weights,
    allocate(blackLitterman(recent, { marketWeights, views }), { strategy }).weights,
    1e-9,
  );
});

test("the table and the report show what became of each view", () => {
  const { stdout } = succeeds(`${market} --views views.csv --report views.html`);
  expect(stdout).toMatch(/View, yearly +Market implies +Stated +Confidence +Blended/);
  expect(stdout).toMatch(/3M - E .*-1\.00% +100% +-1\.00%/);
  expect(read("views.html").replaceAll(/<\/?span[^>]*>/g, "")).toMatch(/BRK-B - 3M/);
});

test.each([
  ["Z,5%,", /Z is not among.*\[unknown-asset\]/],
  ["A-E,5%,", /such as A - B/],
  ["A,8,", /view A has a return of 800%/],
  ["A,8%,80", /view A has a confidence of 80/],
  ["A,,80%", /view A has no return/],
  ["A - A,1%,", /holds nothing/],
  ["A,1%,1\nE,2%,1\nA - E,3%,1", /bad\.csv: .*number 3.*\[contradictory-views\]/],
])("the view %j is refused", (rows, message) => {
  write("bad.csv", `view,return,confidence\n${rows}\n`);
  fails(`${market} --views bad.csv`, 1, message);
});

test("an asset without a market weight is refused", () => {
  write("short.csv", "asset,weight\nA,60%\nBERK,40%\n3M,0\nE,0\n");
  fails(
    "optimize prices.csv --market-weights short.csv",
    1,
    /short\.csv: no weight is given for BRK-B.*Gold/,
  );
});

test.each([
  ["optimize prices.csv --views views.csv", /add --market-weights/],
  [`${market} --strategy equal`, /no meaning for equal/],
  [`${market} --source prices.csv`, /no meaning for transfer/],
  [`${market} --expected-returns views.csv`, /cannot be used with/],
])("%s is refused", (line, message) => void fails(line, 2, message));
