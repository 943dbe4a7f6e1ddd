import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { readReturns } from "../../bindings/csv/index.ts";
import { allocate } from "../../bindings/index.ts";
import { STRATEGY_NAMES, usesSources } from "../../bindings/strategies/table.ts";
import { expectClose } from "../support/expect.ts";
import { csv, MARKETS, priceRows, scratch } from "./command.ts";

/** Means (0.10, 0.05) and covariance diag(0.04, 0.01), whose optima are known in closed form. */
const TEXTBOOK = "X,Y\n0.3,0.15\n0.3,-0.05\n-0.1,0.15\n-0.1,-0.05\n0.1,0.05\n";
const { succeeds, json, fails, read, write } = scratch({
  ...MARKETS,
  "textbook.csv": TEXTBOOK,
  "mix.csv": "asset,weight\nA,60%\nB,40%\n",
});
const textbook = "optimize textbook.csv --input returns";

test.each([
  ["", [1 / 3, 2 / 3]],
  ["--risk-free 8% --periods-per-year 4", [0.4, 0.6]],
  ["--strategy min-variance --max-weight 60%", [0.4, 0.6]],
  ["--strategy mean-variance --risk-aversion 5", [0.4, 0.6]],
  ["--target-mean 0.32 --periods-per-year 4", [0.6, 0.4]],
  ["--target-volatility 0.4 --periods-per-year 4", [1, 0]],
])("the textbook problem with %j", (flags, weights) => {
  expectClose(json(`${textbook} ${flags}`).weights, weights, 1e-7);
});

test("a yearly rate on undated rows asks for the periods a year", () => {
  fails(`${textbook} --risk-free 0.02`, 2, /--periods-per-year/);
});

test("the frontier runs from the least variance to the highest mean", () => {
  const { frontier } = json(`${textbook} --frontier 3`);
  expectClose(
    frontier.map(({ weights }) => weights[0]),
    [0.2, 0.6, 1],
  );
  expect(succeeds(`${textbook} --frontier 3 --format csv`).stdout).toMatch(
    /^mean,volatility,sharpe,X,Y(\n.+){3}\n$/,
  );
});

test("with a source it transfers, and matches the golden values", () => {
  const [golden] = JSON.parse(readFileSync("test/golden/transfer.json", "utf8"));
  const files = [golden.target, ...golden.sources].map((rows, index) => {
    // A Sharpe ratio does not depend on the scale, and the reader refuses losses beyond 100%.
    write(
      `${index}.csv`,
      csv([rows[0].map((_, i) => `S${i}`), ...rows.map((row) => row.map((value) => value / 128))]),
    );
    return `${index}.csv`;
  });
  const result = json(`optimize ${files.join(" --source ")} --input returns --block ${golden.block}`);
  expect(result.objective).toBeCloseTo(golden.objective, 8);
  expectClose(result.datasetWeights, golden.datasetWeights, 1e-5);
  expectClose(result.weights, golden.transfer, 1e-5);
});

test("flags reach the library as its options", () => {
  const flags =
    "--window 300 --block 50 --half-life 40 --candidate equal,mean-variance --risk-aversion 3 --min-weight 5% --risk-free 2.52%";
  const strategy = {
    kind: "transfer",
    window: 300,
    block: 50,
    estimator: { kind: "exponential", halfLife: 40 },
    candidates: ["equal", { kind: "mean-variance", riskAversion: 3 }],
    bounds: [0.05, 1],
  };
  const [target, source] = ["target.csv", "source.csv"].map((name) => readReturns(MARKETS[name]));
  const expected = allocate(target, { strategy, sources: [source], riskFree: 0.0001 });
  const result = json(`optimize target.csv --source source.csv ${flags}`);
  expectClose([...result.weights, result.objective], [...expected.weights, expected.objective], 1e-9);
  expect(result).toMatchObject({
    periods: 300,
    datasets: ["target", "source 1 (source.csv)", "equal", "mean-variance"],
  });
});

test.each(STRATEGY_NAMES)("%s prints a table", (name) => {
  const needed = {
    fixed: "--weights mix.csv",
    "min-tracking-error": "--benchmark mix.csv",
    "target-mean": "--target-mean 0.15",
    "target-volatility": "--target-volatility 0.15",
  };
  const flags = usesSources(name) ? "--source source.csv" : (needed[name] ?? "");
  expect(succeeds(`optimize target.csv --strategy ${name} ${flags}`).stdout).toMatch(/\nA +-?\d+\.\d\d%\n/);
});

test("a cap leaves a short strategy its short sales", () => {
  const { weights } = json(
    "optimize target.csv --strategy mean-variance-short --risk-aversion 0.1 --max-weight 0.6",
  );
  expect(Math.min(...weights)).toBeLessThan(0);
  expect(Math.max(...weights)).toBe(0.6);
});

test("bounds from a file outrank those for all assets, and a misspelt name is refused", () => {
  write("bounds.csv", "asset,min,max\nE,30%,\nA,,0.1\n");
  const { weights } = json(
    "optimize target.csv --strategy min-variance --bounds bounds.csv --max-weight 0.3",
  );
  expect([weights[0], weights[4], Math.max(...weights)]).toEqual([0.1, 0.3, 0.3]);
  write("bounds.csv", "asset,max\nAA,0.1\n");
  fails("optimize target.csv --bounds bounds.csv", 1, /bounds.csv: the data has no AA/);
});

test("groups take one cap for all, and their own by name", () => {
  const line = "optimize target.csv --strategy min-variance --groups sectors.csv";
  const { weights, groups } = json(`${line} --group-max banks=0.1 --group-max 50%`);
  expectClose([weights[0] + weights[1], weights[2] + weights[3]], [0.1, 0.5]);
  expect(groups.map(({ name, max }) => [name, max])).toEqual([
    ["Banks", 0.1],
    ["Oil", 0.5],
    ["Food", 0.5],
  ]);
  fails(`${line} --group-max Bank=0.1`, 1, /groups are Banks, Oil, Food/);
});

test("cash and holdings become whole shares and trades at the last complete prices", () => {
  write("shop.csv", "Date,X,Y\n2024-01-02,48,26\n2024-01-03,49,24\n2024-01-04,50,25\n2024-01-05,70,\n");
  write("held.csv", "ticker,quantity\nX,3\n");
  const line = "optimize shop.csv --strategy equal";
  expect(json(`${line} --cash 100`).orders).toMatchObject({ shares: [1, 2], cash: 0, date: "2024-01-04" });
  expect(succeeds(`${line} --cash 50 --holdings held.csv`).stdout).toMatch(/X .* sell 1\nY .* buy 4\n/);
  fails(`${textbook} --cash 100`, 2, /need prices/);
});

test("a long table stays aligned", () => {
  write(
    "wide.csv",
    csv(
      priceRows(
        Array.from({ length: 120 }, (_, i) => "T".repeat(1 + (i >> 5)) + i),
        5,
        5,
      ),
    ),
  );
  const lines = succeeds("optimize wide.csv --strategy equal").stdout.split("\n\n")[1].split("\n");
  expect(lines).toHaveLength(122);
  expect(new Set(lines.map(({ length }) => length)).size).toBe(1);
});

test("a saved network gives the same weights again", () => {
  const trained = json(
    "optimize target.csv --strategy ff-nn-sc-ii --width 8 --network-window 10 --epochs 2 --save-network net.json",
  );
  expect(json("optimize target.csv --load-network net.json")).toEqual(trained);
  fails("optimize target.csv --load-network net.json --epochs 3", 2, /no meaning for a saved network/);
  fails("optimize target.csv --load-network source.csv", 1, /source.csv: .*\[network-file\]/);
  fails("optimize target.csv --strategy ff-nn-i --window 20", 2, /--network-window/);
});

test("the report holds what was read, and a frontier also where that has no top", () => {
  succeeds("optimize target.csv --strategy min-variance-short --report page.html");
  expect(read("page.html")).toMatch(/Efficient frontier[\s\S]*399 daily returns/);
});

test("sources that no strategy uses are named in a warning", () => {
  const { weights, warnings } = json("optimize target.csv --source source.csv --strategy hrp");
  expect(weights).toEqual(json("optimize target.csv --strategy hrp").weights);
  expect(warnings).toMatchObject([{ code: "unused-sources" }]);
});

test("JSON keeps the sample's figures apart from a model's forecast", () => {
  const line = `${textbook} --strategy min-variance --max-weight 50%`;
  const { inSample, forecast, volatility } = json(`${line} --half-life 1`);
  expect(inSample.volatility).toBeCloseTo(Math.sqrt(0.25 * 0.04 + 0.25 * 0.01), 12);
  expect(forecast.volatility).toBe(volatility);
  expect(json(line)).not.toHaveProperty("forecast");
});

test("transfer says whether its mix is proved, and --max-nodes sets the effort of that search alone", () => {
  const command = "optimize target.csv --source source.csv --candidate equal,min-variance";
  expect(succeeds(command).stdout).toMatch(/better\sthan\sthese:\sthat\sis\sproved/);
  const { stdout, stderr } = succeeds(`${command} --max-nodes 1 --frontier 3 --cash 10000`);
  expect(stdout).toMatch(/may\sscore\sup\sto\s[\d.]+%\sbetter/);
  expect(stdout).not.toMatch(/choice of assets/);
  expect(stderr).toMatch(/raise --max-nodes/);
});
