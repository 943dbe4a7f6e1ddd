/** Expected values come from accounting.py. */
import { describe, expect, test } from "vitest";
import { backtest } from "../../bindings/index.ts";
import golden from "../golden/accounting.json";
import { weekdays } from "../support/dates.ts";
import { expectClose, expectError } from "../support/expect.ts";
import { factorMarket, rowOf, tableOf } from "./markets.ts";

describe("against a loop in NumPy", () => {
  const { returns, weights, borrowCost, cost, flows, ...timing } = golden.given;
  const [assets, dates] = [[..."ABCD"], weekdays(returns.length)];
  const dated = (rows) => ({
    values: Object.values(rows).flat(),
    assets,
    dates: Object.keys(rows).map((row) => dates[row]),
  });
  const run = (given) =>
    backtest(
      { values: returns.flat(), assets, dates },
      {
        ...timing,
        strategy: { kind: "fixed", weights: dated(weights), budget: 1.3 },
        cost: { ...cost, borrowCost: dated(borrowCost) },
        flows: given,
      },
    );
  const listed = Object.entries(flows).map(([row, amount]) => ({ date: dates[row], amount }));

  test("each cost, short weights, borrowed cash, flows and a delisting", () => {
    const result = run(listed);
    expectClose(result.weights.values, golden.weights, 1e-14);
    expectClose(result.returns, golden.returns, 1e-14);
    expectClose(result.values, golden.values, 1e-10);
    for (const [name, paid] of Object.entries(golden.costs)) {
      expect(paid).toBeGreaterThan(0);
      expect(result.costs[name]).toBeCloseTo(paid, 15);
      expect(result.costs.yearly[name]).toBeCloseTo(252 * paid, 12);
    }
    expect(result.moneyWeighted.return).toBeCloseTo(golden.moneyWeighted, 14);
    expect(result.warnings).toEqual([]);
  });

  test("flows may be a table, or an amount for each row", () => {
    const table = { values: Object.values(flows), assets: ["amount"], dates: listed.map(({ date }) => date) };
    for (const given of [table, dates.map((_, row) => flows[row] ?? 0)])
      expectClose(run(given).values, golden.values, 1e-10);
  });
});

const { returns, assets } = factorMarket(5, 120);
const timing = { periods: 60, window: 50 };

describe("money", () => {
  const run = (options) =>
    backtest(returns, { strategy: "equal", ...timing, rebalanceEvery: 10, ...options });

  test("without flows, the money-weighted return is the time-weighted one", () => {
    const { values, moneyWeighted, metrics } = run({ capital: 100 });
    expect(values.at(-1)).toBeCloseTo(100 * (1 + metrics.totalReturn), 10);
    expect(moneyWeighted.yearly.return).toBeCloseTo(metrics.yearly.growth, 10);
  });

  test("a flow on a Saturday arrives at Monday's close, and is cash until the next decision", () => {
    const { weights, dates } = run({ capital: 100, flows: [{ date: "2018-03-31", amount: 100 }] });
    const invested = dates.map((_, t) => rowOf(weights, t).reduce((sum, weight) => sum + weight));
    expect(dates.filter((_, t) => invested[t] < 0.9)).toEqual([
      "2018-04-03",
      "2018-04-04",
      "2018-04-05",
      "2018-04-06",
    ]);
  });

  test("a withdrawal takes no more than there is, and a flow outside the periods is named", () => {
    const flows = [
      { date: "2018-04-04", amount: -500 },
      { date: "2017-01-02", amount: 5 },
    ];
    const { values, warnings, returns: own } = run({ capital: 100, flows });
    expect(values.at(-1)).toBe(0);
    expect(own).toEqual(run().returns);
    expect(warnings).toMatchObject([{ code: "left-out" }, { code: "ruin", message: /2018-04-04/ }]);
  });

  test.each([
    [{ flows: [] }, "option", /capital/],
    [{ capital: 0 }, "option", /capital/],
    [{ capital: 1, flows: [1, 2] }, "option", /120 rows/],
    [{ capital: 1, flows: [{ date: "4/4/18", amount: 1 }] }, "option", /date/],
    [{ capital: 1, flows: [{ date: "2018-04-04" }] }, "option", /amount/],
    [{ cost: { spread: 0.001 } }, "option", /spread/],
    [{ cost: { tradingCost: 10 } }, "option", /basis points/],
    [{ band: -1 }, "option", /band/],
  ])("refuses %j", (options, code, message) => expectError(() => run(options), code, message));
});

test("short weights without a fee are said to be free", () => {
  const codes = (cost) =>
    backtest(returns, {
      strategy: { kind: "fixed", weights: [1.5, -0.5, 0, 0, 0] },
      ...timing,
      cost,
    }).warnings.map(({ code }) => code);
  expect([codes(0.001), codes({ borrowCost: 0 })]).toEqual([["no-borrow-cost"], []]);
});

describe("a band", () => {
  test("is the function that keeps its holdings until one is that far off", () => {
    const byHand = (_, { holdings }) =>
      holdings.some((weight) => Math.abs(weight - 0.2) > 0.01) ? assets.map(() => 0.2) : holdings;
    const [own, theirs] = [{ strategy: "equal", band: 0.01 }, { strategy: byHand }].map((options) =>
      backtest(returns, { ...timing, cost: 0.001, ...options }),
    );
    expect(own.returns).toEqual(theirs.returns);
    expect(own.turnover).toBeGreaterThan(0);
    expect(own.turnover).toBeLessThan(theirs.benchmark.turnover / 2);
  });

  test("skips neither the first purchase nor the sale of what has left the universe", () => {
    const universe = tableOf(assets, 120, (row, i) => Number(i > 0 || row < 80));
    const { weights } = backtest(returns, { strategy: "equal", ...timing, band: 0.9, universe });
    expect([rowOf(weights, 0)[0], rowOf(weights, 21)[0]]).toEqual([0.2, 0]);
  });
});

test("the active return by asset, by group, on cash and in costs sums to the whole", () => {
  const benchmark = [0.4, 0.3, 0.1, 0.1, 0.1];
  const groups = [
    { name: "early", assets: [0, 1], max: 0.5 },
    { name: "late", assets: ["S1", "S2"], max: 0.6 },
  ];
  const options = { ...timing, benchmark, riskFree: 0.0001, cost: 0.002 };
  const { tracking, weights } = backtest(returns, {
    strategy: { kind: "max-sharpe", groups, budget: 0.9 },
    ...options,
  });
  const { assets: byAsset, groups: byGroup, cash, costs } = tracking.attribution;
  const meanOver = (figure) =>
    Array.from({ length: 60 }, (_, t) => figure(t)).reduce((sum, own) => sum + own) / 60;
  const expected = benchmark.map((theirs, i) =>
    meanOver((t) => (rowOf(weights, t)[i] - theirs) * rowOf(returns, 60 + t)[i]),
  );
  expectClose(byAsset, expected, 1e-16);
  expect(byGroup.map(({ name }) => name)).toEqual(["early", "late", "other"]);
  expectClose(
    byGroup.map(({ activeReturn }) => activeReturn),
    [expected[0] + expected[1], expected[2], expected[3] + expected[4]],
    1e-16,
  );
  expect(cash).toBeCloseTo(0.00001, 15);
  const free = backtest(returns, {
    strategy: { kind: "max-sharpe", groups, budget: 0.9 },
    ...options,
    cost: 0,
  });
  expect(costs).toBeCloseTo(tracking.activeReturn - free.tracking.activeReturn, 15);
});
