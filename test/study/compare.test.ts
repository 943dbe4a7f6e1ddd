import { expect, test } from "vitest";
import { Random } from "../../bindings/data/random.ts";
import { backtest } from "../../bindings/index.ts";
import { networkStrategy } from "../../bindings/network/index.ts";
import { compare, cscv, deflatedSharpe, pbo } from "../../bindings/study/index.ts";
import { backtestView } from "../../bindings/views/backtest.ts";
import { expectRefusal } from "./expect.ts";
import { market } from "./market.ts";

const returns = market(6, 500);
const grid = { window: [60, 250], estimator: ["sample", "ledoit-wolf"] };
const options = {
  strategies: ["min-variance", "max-sharpe", "random"],
  grid,
  periods: 200,
  cost: 0.001,
  workers: 0,
};
const comparison = await compare(returns, options);
const seriesOf = ({ results }, pick) => Object.fromEntries(results.map((own) => [own.strategy, pick(own)]));

test("a grid crosses each strategy with the options that it takes, and ranks the backtests", () => {
  const { results } = comparison;
  const { weights: _, ...alone } = backtest(returns, {
    strategy: { kind: "min-variance", estimator: "ledoit-wolf" },
    window: 60,
    periods: 200,
    cost: 0.001,
  });
  expect(results).toHaveLength(9);
  expect(results).toContainEqual({ ...alone, strategy: "min-variance estimator=ledoit-wolf window=60" });
  const sharpes = results.map(({ metrics }) => metrics.sharpe);
  expect(sharpes).toEqual(sharpes.toSorted((a, b) => b - a));
});

test("it judges the leads over 1/N, or over the benchmark, as the view does", async () => {
  const leadOver = (pick) => (own) => own.returns.map((value, t) => value - pick(own).returns[t]);
  const expectLead = (found, pick) => {
    const expected = deflatedSharpe(seriesOf(found, leadOver(pick)));
    expect(found.deflatedSharpe.best).toBe(expected.best);
    expect(found.deflatedSharpe.probability).toBeCloseTo(expected.probability, 12);
  };
  expectLead(comparison, (own) => own.benchmark);
  expect(comparison.pbo).toBe((await pbo(seriesOf(comparison, (own) => own.excessReturns))).pbo);
  const [conclusion, , ...evidence] = backtestView({ results: comparison.results, options }).verdict;
  expect([...evidence, conclusion].join(" ")).toBe(comparison.verdict);

  const against = await compare(returns, { ...options, benchmark: { S0: 1 } });
  expectLead(against, (own) => own.tracking.benchmark);
  expect(against.verdict).toMatch(/the benchmark/);
});

test("workers change no bit, take networks and sources, and leave functions on the calling thread", async () => {
  const network = { kind: "ff-nn-sc-iv", width: 4, epochs: 2 };
  const first = () => [1, 0, 0, 0, 0, 0];
  const mixed = {
    strategies: ["hrp", "transfer", { ...network, retrainEvery: 30 }, first],
    grid: { folds: [3, [3, 5]], rebalanceEvery: [5, "month"] },
    sources: [market(6, 500, 2)],
    periods: 40,
    keepWeights: true,
  };
  const seen = [];
  const threaded = await compare(returns, {
    ...mixed,
    workers: 2,
    onProgress: ({ done, total }) => seen.push([done, total]),
  });
  expect(threaded).toEqual(await compare(returns, { ...mixed, workers: 0 }));
  expect([seen[0], seen.at(-1)]).toEqual([
    [0, 10],
    [10, 10],
  ]);
  const named = (name) => threaded.results.find(({ strategy }) => strategy === name);
  expect(named("first rebalanceEvery=5").weights.values[0]).toBe(1);
  expect(named("transfer folds=[3,5] rebalanceEvery=month")).toBeDefined();
  const strategy = networkStrategy(network, { retrainEvery: 30 });
  expect(named("ff-nn-sc-iv rebalanceEvery=5").returns).toEqual(
    backtest(returns, { strategy, periods: 40, rebalanceEvery: 5 }).returns,
  );
});

test.each([0, 2])("a signal stops it, on %i workers", async (workers) => {
  const controller = new AbortController();
  const onProgress = ({ done }) => done === 2 && controller.abort("enough");
  await expect(compare(returns, { ...options, workers, onProgress, signal: controller.signal })).rejects.toBe(
    "enough",
  );
});

test.each([
  [{ strategies: [] }, "option", /one or more/],
  [{ grid: { block: [5] } }, "option", /no option "block"/],
  [{ grid: { window: 60 } }, "option", /window of the grid/],
  [{ grid: { estimator: ["best"] } }, "option", /estimator/],
  [{ grid: { window: [60, 400] }, workers: 2 }, "too-short", /^min-variance window=400: /],
  [
    { grid: { window: new Array(200).fill(60), rebalanceEvery: new Array(200).fill(1) } },
    "too-large",
    /10000/,
  ],
  [{ sources: [returns] }, "sources", /none of the strategies/],
  [{ strategy: "hrp" }, "option", /no option "strategy"/],
])("bad options are refused (%#)", (change, code, message) =>
  expectRefusal(compare(returns, { ...options, ...change }), code, message),
);

const noise = (seed, rows, meanOf = (_asset) => 0.0004) => {
  const random = new Random(seed);
  return Array.from({ length: rows }, () => {
    const common = 0.01 * random.normal();
    return [0, 1, 2, 3, 4].map((asset) => meanOf(asset) + common + 0.015 * random.normal());
  });
};

test.each([
  ["one setting", ["max-sharpe"], { window: [20] }],
  ["two that are nearly one", ["max-sharpe"], { window: [40, 41] }],
  [
    "a grid",
    ["max-sharpe", "min-variance"],
    {
      window: [10, 20, 40],
      bounds: [
        [0, 1],
        [0, 0.4],
      ],
    },
  ],
])("on pure noise, %s wins in at most 5% of runs", async (_, strategies, lists) => {
  let wins = 0;
  for (let seed = 0; seed < 150; seed++) {
    const found = await compare(noise(seed, 170), {
      strategies,
      grid: lists,
      periods: 120,
      rebalanceEvery: 5,
      workers: 0,
    });
    expect(found.verdict.includes("no evidence")).toBe(found.winner === null);
    wins += Number(found.winner !== null);
  }
  expect(wins / 150).toBeLessThanOrEqual(0.05);
});

test("real skill wins, and mere leverage or rounding does not", async () => {
  const gifted = noise(1, 900, (asset) => (asset === 0 ? 0.006 : 0));
  const run = (rows, strategies) =>
    compare(rows, { strategies, periods: 600, rebalanceEvery: 20, workers: 0 });
  const skilled = await run(gifted, [{ kind: "max-sharpe", window: 250 }, "max-sharpe"]);
  expect(skilled.winner).toMatch(/^max-sharpe/);
  expect(skilled.verdict).toMatch(/by more than luck explains, with no trading cost charged/);

  const levered = await run(
    noise(2, 900, () => 0.004),
    [{ kind: "fixed", weights: [2, 0, 0, 0, 0], budget: 2 }],
  );
  expect(levered).toMatchObject({ winner: null, verdict: expect.stringMatching(/took more risk/) });
  expect((await run(gifted, [{ kind: "max-sharpe", bounds: [0, 0.2] }])).deflatedSharpe.sharpe).toBe(0);
});

test("whole-sample means as forecasts name no winner, though their lead would pass", async () => {
  const random = new Random(5);
  const noise = Array.from({ length: 300 }, () => Array.from({ length: 40 }, () => 0.01 * random.normal()));
  const expectedReturns = noise[0].map((_, i) => noise.reduce((sum, row) => sum + row[i], 0) / 300);
  const strategies = [{ kind: "max-sharpe", expectedReturns }, "hrp"];
  const found = await compare(noise, { strategies, periods: 240, rebalanceEvery: 20, workers: 0 });
  expect(found.deflatedSharpe.probability).toBeGreaterThan(0.95);
  expect(found.winner).toBeNull();
  expect(found.verdict).toMatch(
    /no winner.*max-sharpe were given for all dates, and were not tested for look-ahead/,
  );
  expect(backtestView({ results: found.results }).verdict.slice(0, 2)).toEqual([
    expect.stringMatching(/no winner/),
    expect.stringMatching(/max-sharpe \(above, on forecasts not tested for look-ahead\)/),
  ]);
  const study = await cscv(market(3, 900), {
    strategies: [{ kind: "max-sharpe", expectedReturns: [1e-3, 0, 0] }],
    workers: 0,
  });
  expect(study.conclusions[1]).toMatch(/not tested for look-ahead/);
});

test.each([
  // 1/N earns 21% and -19% in turn: 1.21 x 0.81 = 0.9801 every two periods.
  [
    "ahead",
    [1, 0],
    /did not have a higher mean return than 1\/N.*compounded return is ahead.*\+0\.00% against -18\.21%/,
  ],
  // 42% and -38%: 1.42 x 0.62 = 0.8804.
  ["behind", [0, 1], /compounded return is behind.*-72\.02% against -18\.21%/],
])("the verdict is on the mean return, and says when the compounded one is %s", async (_, weights, words) => {
  const rows = Array.from({ length: 40 }, (_, t) => (t % 2 ? [1e-9, -0.38] : [2e-9, 0.42]));
  const { verdict } = await compare(rows, { strategies: [() => weights], periods: 20, workers: 0 });
  expect(verdict).toMatch(words);
});
