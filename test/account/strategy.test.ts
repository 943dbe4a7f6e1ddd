/** A policy in a backtest, against the same account kept in shares and money. */
import { describe, expect, test } from "vitest";
import { rebalance, rebalanceStrategy } from "../../bindings/account/index.ts";
import { TaxYears } from "../../bindings/account/tax-years.ts";
import { sliceRows } from "../../bindings/data/table.ts";
import { allocate, backtest, factorModel } from "../../bindings/index.ts";
import { compare, cscv } from "../../bindings/study/index.ts";
import { factorMarket, rowOf, tableOf } from "../backtest/markets.ts";
import { expectClose, expectError } from "../support/expect.ts";

const [ROWS, WINDOW, FIRST, STEP] = [700, 60, 80, 25];
const { returns, factors, assets } = factorMarket(5, ROWS);
const benchmark = [0.3, 0.3, 0.2, 0.1, 0.1];
const tax = { shortRate: 0.4, longRate: 0.2 };
const timing = { periods: ROWS - FIRST, window: WINDOW, rebalanceEvery: STEP, capital: 50_000 };
const run = (policy, options, target = returns) =>
  backtest(target, { strategy: rebalanceStrategy({ benchmark, ...policy }), ...timing, ...options });
const sum = (values) => values.reduce((total, value) => total + value, 0);
const withGap = (column, from, to) =>
  tableOf(assets, ROWS, (row, i) =>
    i === column && row >= from && row < to ? Number.NaN : rowOf(returns, row)[i],
  );

/** The loop that a user would write around `rebalance`. With one rate for both terms, the tax of a year is the sum of its days'. */
function byHand(policy, { riskFree = 0, flows = [], modelOf = (rows) => rows } = {}) {
  const prices = assets.map(() => 100);
  const [values, dues] = [[], new Map()];
  let [account, unpaid] = [{ cash: timing.capital, lots: [] }, []];
  const priceOf = ({ asset }) => prices[assets.indexOf(asset)];
  for (let row = FIRST; row < ROWS; row++) {
    if ((row - FIRST) % STEP === 0) {
      const date = returns.dates[row - 1];
      const year = Number(date.slice(0, 4));
      account.cash -= sum(unpaid.filter((own) => own.year < year).map(({ due }) => due));
      const model = modelOf(sliceRows(returns, row - WINDOW, row));
      const result = rebalance(
        account,
        { date, prices, model },
        { benchmark, periodsPerYear: 252, ...policy },
      );
      account = result.account;
      unpaid = [...unpaid.filter((own) => own.year === year), { year, due: result.tax.due }];
      dues.set(year, (dues.get(year) ?? 0) + result.tax.due);
    }
    for (const i of prices.keys()) prices[i] *= 1 + rowOf(returns, row)[i];
    account.cash = account.cash * (1 + riskFree) + (flows[row] ?? 0);
    values.push(account.cash + sum(account.lots.map((lot) => lot.shares * priceOf(lot))));
  }
  const onSale = account.lots.map(
    (lot) => lot.shares * (priceOf(lot) - lot.cost) * (policy.tax?.longRate ?? 0),
  );
  const held = values.at(-1) - sum(unpaid.map(({ due }) => due));
  return { values, dues, afterTax: [held, held - sum(onSale)] };
}

describe("the account is the one that `rebalance` keeps", () => {
  test("with tax, fees, costs, interest and flows", () => {
    const flows = Array.from({ length: ROWS }, (_, row) => ({ 130: 9000, 333: -20_000 })[row] ?? 0);
    const [policy, cost] = [
      { tax: { shortRate: 0.3, longRate: 0.3 }, ticketFee: 2, minTrade: 200 },
      { tradingCost: 0.001, impact: 0.002 },
    ];
    const result = run(policy, { cost, flows, riskFree: 0.0001 });
    const expected = byHand({ ...policy, ...cost }, { flows, riskFree: 0.0001 });
    expectClose(result.values, expected.values, 1e-6);
    expect(result.taxes.map(({ year }) => year)).toEqual([...expected.dues.keys()]);
    expectClose(
      result.taxes.map(({ due }) => due),
      [...expected.dues.values()],
      1e-6,
    );
    expectClose([result.afterTax.held, result.afterTax.sold], expected.afterTax, 1e-6);
    expect(result.costs.ticketFee).toBeGreaterThan(0);
    expect(result.risk.trackingError.forecast).toBeGreaterThan(0);
  });

  test("on factors, without tax", () => {
    const result = run({ lotSize: 10 }, { factors });
    const expected = byHand({ lotSize: 10 }, { modelOf: (rows) => factorModel(rows, factors) });
    expectClose(result.values, expected.values, 1e-6);
    expect([result.taxes, result.afterTax]).toEqual([undefined, undefined]);
  });
});

test("all gains are taxed in the end, whether or not the orders weigh the tax", () => {
  const flat = { shortRate: 0.3, longRate: 0.3 };
  const [aware, blind] = [true, false].map((weighsTax) => run({ tax: flat, weighsTax }));
  for (const { values, taxes, afterTax } of [aware, blind]) {
    const paid = sum(taxes.slice(0, -1).map(({ due }) => due));
    const gain = values.at(-1) + paid - timing.capital;
    expect(afterTax.sold).toBeCloseTo(timing.capital + 0.7 * gain, 6);
  }
  const dueOf = ({ taxes }) => sum(taxes.map(({ due }) => due));
  expect(dueOf(aware)).toBeLessThan(dueOf(blind));
});

test("a credit that lossValue holds back is set against later tax", () => {
  const [fall, rise] = [(row) => row > 90 && row < 110, (row) => row > 400 && row < 440];
  const market = tableOf(
    assets,
    ROWS,
    (row, i) => rowOf(returns, row)[i] + (fall(row) ? -0.02 : rise(row) ? 0.04 : 0),
  );
  const flows = Array.from({ length: ROWS }, (_, row) => ({ 140: -15_000, 600: -40_000 })[row] ?? 0);
  const { taxes } = run({ tax: { shortRate: 0.3, longRate: 0.3, lossValue: 0 } }, { flows }, market);
  const gains = taxes.map(({ shortGain, longGain }) => shortGain + longGain);
  expect([gains[0] < 0, taxes[0].due]).toEqual([true, 0]);
  expect(sum(taxes.map(({ due }) => due))).toBeCloseTo(0.3 * sum(gains), 6);
});

test.each([
  [1, [[-1000, 1000]], [0]],
  [1, [[-1000, 1500]], [100]],
  [1, [[-1500, 1000]], [-200]],
  [1, [[1000, -500]], [200]],
  [0.5, [[500, -1000]], [-50]],
  [
    0,
    [
      [-1000, 0],
      [0, 400],
      [0, 1600],
    ],
    [0, 0, 200],
  ],
  [
    0,
    [
      [0, -1000],
      [1000, 1000],
    ],
    [0, 400],
  ],
])("with lossValue %d, short and long gains of %j are netted before the rates", (lossValue, years, dues) => {
  const taxes = new TaxYears({ ...tax, lossValue });
  for (const [at, [shortGain, longGain]] of years.entries()) {
    taxes.reach(`${2020 + at}-06-01`);
    taxes.record({ shortGain, longGain, disallowed: 0 });
  }
  expect(taxes.years.map(({ due }) => due)).toEqual(dues);
});

test("a lower bound gives way while a wash sale bars the purchase that it needs", () => {
  const falling = tableOf(assets, ROWS, (row, i) => rowOf(returns, row)[i] - (i === 0 ? 0.01 : 0));
  const policy = { tax, bounds: [0.05, 1], riskAversion: 1, lotSize: 0 };
  const options = { rebalanceEvery: 16, periods: 100 };
  const { missed, warnings, weights } = run(policy, options, falling);
  const { period, level, ...first } = missed.find(({ name }) => name === assets[0]);
  expect(first).toMatchObject({ kind: "bound", limit: 0.05 });
  expect(level).toBeLessThan(0.05);
  expect(rowOf(weights, period)[0]).toBeCloseTo(level, 9);
  expect(warnings.map(({ code }) => code)).toContain("limit-missed");
  expectError(() => run({ ...policy, relax: [] }, options, falling), "infeasible", /wash sale/);
});

test("a policy's dated cost must have a value for each asset that may be held", () => {
  const tradingCost = tableOf(assets, ROWS, (row, i) => (i === 1 && row < 200 ? Number.NaN : 0.001));
  expectError(() => run({ tradingCost }), "too-short", /tradingCost has no value for S1/);
});

test("a credit that is carried forward is not paid out in later years", () => {
  const taxes = new TaxYears({ ...tax, lossValue: 0.5 });
  for (const [at, shortGain] of [-1000, 0, -500, 250, 1000].entries()) {
    taxes.reach(`${2020 + at}-06-01`);
    taxes.record({ shortGain, longGain: 0, disallowed: 0 });
  }
  expect(taxes.years.map(({ due }) => due)).toEqual([-200, 0, -100, 0, 200]);
});

describe("assets that come and go", () => {
  test("one that ends is sold at its last price, free of the limits, and its gain counts", () => {
    const policy = { tax, maxTrades: 0, lotSize: 0, minBenefit: 1e3 };
    const { weights, taxes } = run(policy, {}, withGap(0, 190, ROWS));
    const growth = Array.from({ length: 110 }, (_, t) => 1 + rowOf(returns, FIRST + t)[0]).reduce(
      (a, b) => a * b,
    );
    expect(rowOf(weights, 125)[0]).toBe(0);
    expect(taxes[0].shortGain).toBeCloseTo(timing.capital * rowOf(weights, 0)[0] * (growth - 1), 6);
  });

  test("identical ones may all leave, but must be the target's", () => {
    const universe = tableOf(assets, ROWS, (row, i) => Number(i > 1 || row < 200));
    const { weights } = run({ tax, identical: [[0, 1]], benchmark: [0, 0, 0.4, 0.3, 0.3] }, { universe });
    expect(Array.from(rowOf(weights, 125), Math.sign)).toEqual([0, 0, 1, 1, 1]);
    expectError(() => run({ tax, identical: [["this", "that"]] }), "unknown-asset", /in identical/);
    expectError(() => run({ identical: [[0, 1]] }), "option", /tax/);
  });

  test("one without a price is not traded", () => {
    const { weights, values } = run({ lotSize: 0 }, {}, withGap(1, 127, 132));
    const worthAt = (t) => rowOf(weights, t)[1] * values[t - 1];
    expect(worthAt(50)).toBeCloseTo(worthAt(49), 7);
    expect(rowOf(weights, 75)[1]).toBeCloseTo(0.3, 4);
  });

  test("a universe and a dated forecast rule one out, for 1/N too", () => {
    const marks = (mark) => tableOf(assets, ROWS, (row, i) => (i === 2 && row > 200 ? Number.NaN : mark));
    for (const result of [run({}, { universe: marks(1) }), run({ expectedReturns: marks(0) })]) {
      expect([rowOf(result.weights, 100)[2] > 0, rowOf(result.weights, 125)[2]]).toEqual([true, 0]);
      expect(result.census.left).toBe(1);
    }
  });
});

test("a withdrawal makes the limits on gains and trades give way, unless relax says otherwise", () => {
  const flows = [{ date: returns.dates[600], amount: -40_000 }];
  const policy = { tax: { ...tax, maxGain: 0 }, maxTrades: 1 };
  const rising = { ...returns, values: returns.values.map((value) => value + 0.001) };
  const { missed, warnings } = run(policy, { flows }, rising);
  expect(
    missed
      .filter(({ period }) => period === 525)
      .map(({ name }) => name)
      .sort(),
  ).toEqual(["maxGain", "maxTrades"]);
  expect(warnings.map(({ code }) => code)).toContain("limit-missed");
  expectError(() => run({ ...policy, relax: [] }, { flows }, rising), "infeasible", /deciding after 2020-/);
});

test("an account that is emptied owes its tax, and takes later deposits", () => {
  const flows = [200, 500].map((row, k) => ({ date: returns.dates[row], amount: [-1e9, 10_000][k] }));
  const { values, weights } = run({ tax }, { flows });
  expect([values[300], sum(rowOf(weights, 300))]).toEqual([0, 0]);
  expect(sum(rowOf(weights, 500))).toBeGreaterThan(0.9);
});

test("a band leaves the lots alone", () => {
  const { turnover, taxes } = run({ tax }, { band: 1 });
  expect(turnover).toBeLessThan(1e-15);
  expect(taxes.map(({ due }) => due)).toEqual([0, 0, 0]);
});

test("no later row of the returns or of the benchmark changes an earlier decision", () => {
  const CUT = FIRST + 10 * STEP;
  const index = (later) => tableOf(assets, ROWS, (row, i) => (row >= CUT && later ? 0.2 : benchmark[i]));
  const other = tableOf(assets, ROWS, (row, i) =>
    row < CUT ? rowOf(returns, row)[i] : i ? 0.01 * Math.sin(i * row) : Number.NaN,
  );
  const [first, second] = [
    run({ tax, benchmark: index(false) }),
    run({ tax, benchmark: index(true) }, {}, other),
  ];
  expect(sliceRows(second.weights, 0, CUT - FIRST + 1)).toEqual(sliceRows(first.weights, 0, CUT - FIRST + 1));
  expect(second.values).not.toEqual(first.values);
});

test.each([
  ["a policy", rebalanceStrategy({ benchmark, tax })],
  ["an optimizer", { kind: "mean-variance", tradingCost: 0.005 }],
])("weekends among the last dates change no earlier decision of %s", (_, strategy) => {
  const [days, last] = [[...Array(1000).keys()], ROWS - 50];
  const weekdays = days.filter((day) => day % 7 < 5).slice(0, ROWS);
  const withWeekends = weekdays.map((day, row) => (row < last ? day : weekdays[last] + row - last));
  const [plain, changed] = [weekdays, withWeekends].map((own) => {
    const dates = own.map((day) => new Date(Date.UTC(2018, 0, 1 + day)).toISOString().slice(0, 10));
    const { weights } = backtest({ ...returns, dates }, { strategy, ...timing, rebalanceEvery: "month" });
    return sliceRows(weights, 0, last - FIRST).values;
  });
  expect(changed).toEqual(plain);
});

test("a grid takes it as plain data, on threads", async () => {
  const strategies = [{ kind: "rebalance", tax }];
  const grid = { weighsTax: [true, false] };
  const { results } = await compare(returns, { strategies, grid, benchmark, ...timing, workers: 1 });
  const blind = results.find(({ strategy }) => strategy === "rebalance weighsTax=false");
  expect(blind.afterTax).toEqual(run({ tax, weighsTax: false }).afterTax);
});

test.each([
  [() => run({}, { capital: undefined }), /needs.*capital/],
  [() => run({ benchmark: undefined }), /needs.*benchmark/],
  [() => run({ weighsTax: false }), /weighsTax.*tax/],
  [() => run({ current: benchmark }), /current/],
  [() => run({ prices: 0 }), /prices/],
  [() => run({ estimator: "oas" }, { factors }), /in place of/],
  [() => run({ tax }, {}, { ...returns, dates: undefined }), /dated returns/],
  [() => allocate(returns, { strategy: rebalanceStrategy({ benchmark }) }), /call rebalance/],
  [() => backtest(returns, { strategy: { kind: "rebalance" }, ...timing }), /rebalanceStrategy/],
])("refuses what has no meaning: %#", (call, message) => expectError(call, "option", message));

test("a study has no money, and refuses it", () =>
  expect(cscv(returns, { strategies: [{ kind: "rebalance" }], workers: 0 })).rejects.toThrow(/rebalance/));
