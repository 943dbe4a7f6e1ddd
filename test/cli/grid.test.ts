import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { readReturns } from "../../bindings/csv/index.ts";
import { compare } from "../../bindings/study/index.ts";
import { csv, MARKETS, priceRows, scratch } from "./command.ts";

const WIDE = Array.from({ length: 400 }, (_, i) => `A${i}`);
const cli = scratch({ ...MARKETS, "wide.csv": csv(priceRows(WIDE, 1500, 4)) });
const namesIn = (flags) =>
  cli.json(`backtest target.csv --periods 20 ${flags}`).results.map(({ strategy }) => strategy);

test("lists make the library's grid, and the output ends with its verdict", async () => {
  const line =
    "backtest target.csv --periods 100 --strategy min-variance --window 60,250 --estimator sample,nonlinear";
  const { pbo, deflatedSharpe, verdict } = await compare(readReturns(MARKETS["target.csv"]), {
    strategies: ["min-variance"],
    grid: { window: [60, 250], estimator: ["sample", "nonlinear"] },
    periods: 100,
    workers: 0,
  });
  const found = cli.json(line);
  expect(found).toMatchObject({
    pbo,
    winner: null,
    deflatedLead: { probability: deflatedSharpe.probability },
  });
  expect(found.results[1].strategy).toBe("min-variance window=60 estimator=nonlinear");
  expect(found.verdict.split("Verdict")[1]).toBe(verdict.split("Verdict")[1]);
  expect(cli.succeeds(line).stdout.trim().replace(/\s+/g, " ").endsWith(found.verdict)).toBe(true);
});

test.each([
  [
    "--strategy hrp,mean-variance --risk-aversion 1,5",
    ["hrp", "mean-variance risk-aversion=1", "mean-variance risk-aversion=5"],
  ],
  ["--max-weight 30%,0.5 --budget 0.9,1", ["max-sharpe max-weight=30%", "max-sharpe max-weight=0.5"]],
  ["--trading-cost 1bp,2bp", ["max-sharpe trading-cost=1bp", "max-sharpe trading-cost=2bp"]],
  ["--strategy min-risk --risk cvar,mad --level 0.9", ["min-risk risk=cvar", "min-risk risk=mad"]],
  ["--rebalance week,5", ["max-sharpe rebalance=week", "max-sharpe rebalance=5"]],
  [
    "--groups sectors.csv --group-max Oil=10%,20% --group-max Banks=1",
    ["max-sharpe group-max=Oil=10%", "max-sharpe group-max=Oil=20%"],
  ],
  [
    "--estimator sample,oas --half-life 9,30",
    [
      "max-sharpe estimator=sample",
      "max-sharpe estimator=oas half-life=9",
      "max-sharpe estimator=oas half-life=30",
    ],
  ],
  [
    "--source source.csv --strategy transfer --folds 3,5 --objective sharpe,variance",
    ["transfer objective=sharpe", "transfer objective=variance"],
  ],
])("%s", (flags, names) => {
  expect(namesIn(flags)).toEqual([...names, "equal"]);
});

test("lists that are slips, or out of place, are refused", () => {
  cli.fails("backtest target.csv --periods 20 --penalty 0,05", 2, /with a point/);
  cli.fails("backtest target.csv --periods 20 --estimator sample,best", 2, /choices/);
  cli.fails("backtest target.csv --periods 20 --window 60,70 --window 80", 2, /give it once/);
  cli.fails("backtest target.csv --periods 20 --strategy hrp --risk-aversion 1,2", 2, /no meaning for hrp/);
  cli.fails(
    "backtest target.csv --periods 20 --strategy min-risk --risk mad,semivariance --level 0.9",
    2,
    /--level/,
  );
  cli.fails("optimize target.csv --window 60,250", 2, /whole number/);
});

test("weights are written as they come, in a heap that could not hold their text", () => {
  const line =
    "backtest wide.csv --periods 1400 --rebalance 700 --strategy random,hrp --seed 1,2,3 --save-weights all.csv";
  cli.succeeds(line, { env: { ...process.env, NODE_OPTIONS: "--max-old-space-size=48" } });
  const text = cli.read("all.csv");
  const lines = text.trimEnd().split("\n");
  expect(text.length).toBeGreaterThan(50e6);
  expect(lines).toHaveLength(1 + 5 * 1400);
  expect(
    lines
      .at(-1)
      .split(",")
      .slice(2)
      .reduce((total, cell) => total + Number(cell), 0),
  ).toBeCloseTo(1, 12);
});

test("a failure or an interruption leaves the old file of weights, and nothing else", async () => {
  cli.write("kept.csv", "old");
  const before = readdirSync(cli.cwd);
  cli.fails("backtest target.csv --periods 100 --window 60,350 --save-weights kept.csv", 1, /window=350/);
  const { child, until, ended } = cli.start(
    "backtest wide.csv --periods 1000 --strategy hrp --window 90,99 --save-weights kept.csv",
  );
  await until(/jobs/);
  child.kill("SIGINT");
  expect(await ended).toMatchObject({ status: 130, stdout: "" });
  expect([cli.read("kept.csv"), readdirSync(cli.cwd)]).toEqual(["old", before]);
});
