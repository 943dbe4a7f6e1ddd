import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { readReturns } from "../../bindings/csv/index.ts";
import { backtest } from "../../bindings/index.ts";
import { csv, MARKETS, scratch, weekday } from "./command.ts";

const { succeeds, json, fails, read, write } = scratch(MARKETS);
const names = ({ results }) => results.map(({ strategy }) => strategy);

test("with sources it compares transfer, its baselines and 1/N", () => {
  const line = "backtest target.csv --periods 20 --source source.csv";
  expect(names(json(line))).toEqual([
    "transfer",
    "transfer-equal",
    "transfer-penalty",
    "pool",
    "max-sharpe",
    "equal",
  ]);
  const { stdout } = succeeds(`${line} --source target.csv --report page.html`);
  expect(stdout).toMatch(
    /SSR +Gap to 1\/N +Std. error.*growth +Drawdown +Turnover[\s\S]*Mean weight[\s\S]*deflated/,
  );
  expect(stdout).not.toContain("transfer-penalty");
  expect(read("page.html")).toContain("<svg");
});

test("flags reach the library as its options", () => {
  const flags =
    "--periods 60 --window 200 --rebalance weekly --cost 10bp --lag 2 --same-day-sources --risk-free 2.52%";
  const [result, equal] = json(
    `backtest target.csv --source source.csv --strategy pool --max-weight 0.3 ${flags}`,
  ).results;
  const [target, source] = ["target.csv", "source.csv"].map((name) => readReturns(MARKETS[name]));
  const terms = {
    periods: 60,
    window: 200,
    rebalanceEvery: "week",
    cost: 0.001,
    lag: 2,
    sameDaySources: true,
    riskFree: 0.0001,
  };
  const expected = backtest(target, {
    strategy: { kind: "pool", bounds: [0, 0.3] },
    sources: [source],
    ...terms,
  });
  expect(result.ssr).toBeCloseTo(expected.metrics.sharpe, 10);
  expect(equal.ssr).toBeCloseTo(expected.benchmark.metrics.sharpe, 10);
});

test("weights drift between rebalances, and returns and weights go to CSV", () => {
  write("swing.csv", "X,Y\n10,10\n20,10\n10,10\n");
  const line = "backtest swing.csv --strategy equal --periods 2";
  expect(json(line).results[0].metrics.totalReturn).toBe(0.125);
  const { stdout } = succeeds(`${line} --rebalance 2 --format csv --save-weights held.csv`);
  expect(stdout).toMatch(/^period,equal\n1,0.5\n2,-0.33333/);
  expect(read("held.csv")).toMatch(/^period,strategy,X,Y\n1,equal,0.5,0.5\n2,equal,0.66666/);
});

test("a file of rates needs its unit, and carries over a holiday", () => {
  const rates = (rate) =>
    csv([
      ["DATE", "DTB3"],
      ...Array.from({ length: 400 }, (_, day) => [weekday(day), day === 390 ? "." : rate]),
    ]);
  write("yearly.csv", rates(5.04));
  write("daily.csv", rates(0.0002));
  const line = "backtest target.csv --periods 30";
  const [{ ssr }] = json(`${line} --risk-free 5.04%`).results;
  for (const file of ["yearly.csv --risk-free-unit yearly-percent", "daily.csv --risk-free-unit period"]) {
    expect(json(`${line} --risk-free-file ${file}`).results[0].ssr).toBeCloseTo(ssr, 10);
  }
  fails(`${line} --risk-free-file yearly.csv`, 2, /--risk-free-unit/);
  fails(`${line} --risk-free-file yearly.csv --risk-free-unit yearly`, 1, /504% a year/);
});

test("a network runs beside other strategies, and a flag that only some take is said so", () => {
  const line =
    "backtest target.csv --periods 20 --strategy hrp --strategy ff-nn-sc-i --width 4 --epochs 1 --max-weight 0.3";
  const { stdout, stderr } = succeeds(`${line} --json`);
  expect(names(JSON.parse(stdout))).toEqual(["hrp", "ff-nn-sc-i", "equal"]);
  expect(stderr).toContain("--max-weight applies only to hrp");
  fails(`${line} --stop-on test`, 2, /only in a study/);
});

test("a backtest of a few periods passes no verdict", () => {
  expect(succeeds("backtest target.csv --periods 2").stdout).toMatch(/too few to tell/);
});

test("a benchmark stands beside 1/N, for any strategy", () => {
  write("mix.csv", "asset,weight\nA,60%\nB,40%\n");
  const line =
    "backtest target.csv --periods 100 --strategy hrp,fixed,min-tracking-error --weights mix.csv --benchmark mix.csv";
  const { results, benchmark } = json(line);
  expect(results[1].returns).toEqual(benchmark.returns);
  expect(results.map(({ tracking }) => tracking.trackingError < 1e-9)).toEqual([false, true, true, false]);
  expect(succeeds(`${line} --report page.html`).stdout).toMatch(
    /\nbenchmark +[\s\S]*Tracking error +Information ratio/,
  );
  expect(read("page.html")).toContain("Against the benchmark");
});

test("fixed weights take a late listing without a window, and 1/N has the assets of the strategy beside it", () => {
  write("late.csv", readFileSync(new URL("late-listing.csv", import.meta.url)));
  write("mix.csv", "asset,weight\nOAK,40%\nELM,30%\nFIR,30%");
  const lastWeights = (flags) => {
    const { stderr } = succeeds(`backtest late.csv --periods 25 --save-weights held.csv ${flags}`);
    return { stderr, lines: read("held.csv").match(/(?<=2024-06-28,).*/g) };
  };
  const { stderr, lines } = lastWeights("--weights mix.csv");
  expect(lines).toEqual(["fixed,0.4,0.3,0.3", `equal,${1 / 3},${1 / 3},${1 / 3}`]);
  expect(stderr).not.toMatch(/window/);
  expect(lastWeights("--strategy hrp").lines[1]).toBe("equal,0.5,0.5,0");
});

test("forecasts for all dates name no winner, alone or in a grid", () => {
  write("means.csv", "asset,return\nA,5%\nB,6%\nC,7%\nD,8%\nE,30%");
  for (const flags of ["", "--window 60,120"]) {
    const found = json(`backtest target.csv --periods 100 --expected-returns means.csv ${flags}`);
    expect(found).toMatchObject({
      winner: null,
      verdict: expect.stringMatching(/not tested for look-ahead/),
    });
  }
});
