import { describe, expect, test, vi } from "vitest";
import { explain, rebalance } from "../../bindings/account/index.ts";
import { checkMoments, moments } from "../../bindings/index.ts";
import { verify } from "../../bindings/reference/index.ts";
import { core } from "../../bindings/wasm/core.ts";
import { market as returnsOf } from "../study/market.ts";
import { expectError } from "../support/expect.ts";
import { daysAgo, lot, simulate, TAX, TODAY, TREES } from "./accounts.ts";

const HALVES = { benchmark: { OAK: 0.5, ELM: 0.5 }, horizon: 1 };
const verdictOn = (answer, account, market, policy) =>
  verify(answer, market, { kind: "rebalance", account, ...policy });

function checked(account, market, policy) {
  const result = rebalance(account, market, policy);
  expect(verdictOn(result, account, market, policy).faults).toEqual([]);
  expect(JSON.parse(JSON.stringify(result))).toStrictEqual(result);
  return result;
}

const codesOf = ({ warnings }) => warnings.map(({ code }) => code);

test("the result has the orders, their lots, and the account that is left", () => {
  const lots = [lot("OAK", 60, 30, "2022-03-01", { id: 7 }), lot("OAK", 40, 44, "2024-01-15")];
  const trades = [{ asset: "ELM", date: daysAgo(31), shares: -10, gain: -40 }];
  const account = { id: "Ann", cash: 10, lots, trades };
  const given = structuredClone(account);
  const result = checked(account, TREES, { ...HALVES, bounds: [0, { "OAK.B": 0 }], ticketFee: 5, tax: TAX });
  expect(result.orders).toEqual([
    {
      ...{ asset: "OAK", shares: -50, price: 40, value: -2000, cost: 5 },
      lots: [
        { shares: 40, cost: 44, date: "2024-01-15", gain: -160, term: "short" },
        { shares: 10, cost: 30, date: "2022-03-01", gain: 100, term: "long", id: 7 },
      ],
    },
    { asset: "ELM", shares: 80, price: 25, value: 2000, cost: 5 },
  ]);
  expect(result.account).toEqual({
    id: "Ann",
    cash: 0,
    lots: [{ ...lots[0], shares: 50 }, lot("ELM", 80, 25, TODAY)],
    trades: [
      { asset: "OAK", date: TODAY, shares: -50, gain: -60 },
      { asset: "ELM", date: TODAY, shares: 80 },
    ],
  });
  expect(result).toMatchObject({ trades: [-50, 0, 80], worth: 4010, costs: 10, missed: [], warnings: [] });
  expect(result.tax.due).toBeCloseTo(0.238 * 100 - 0.408 * 160, 12);
  expect(account).toEqual(given);
});

describe("the reference finds no fault", () => {
  const POLICIES = {
    "fees and least trades": { ticketFee: 2, minTrade: 200, minCash: 150, maxTrades: 6 },
    "lot sizes by asset": { lotSize: { S0: 10, S1: 0, S2: 0.25 }, tax: { ...TAX, lotOrder: "fifo" } },
    "a budget of gains": { lotSize: 0, tax: { ...TAX, maxGain: 0, lossValue: 0.5 } },
    "no tax": { tax: undefined, maxAssets: 5, minPosition: 0.05, budget: [0.9, 0.95] },
    "costs and forecasts": {
      buyCost: 0.001,
      impact: 0.01,
      expectedReturns: [1, 2, 3, 4, 0, 0, -1, -2].map((bp) => bp / 1e4),
    },
    "limits on weights": {
      groups: [{ assets: [0, 1, 2], max: 0.3 }],
      activeBounds: [-0.2, 0.2],
      maxTurnover: 1.2,
    },
    "limits on risk": { riskAversion: 1, maxTrackingError: 0.003, lotSize: 0 },
    "doubts and prices": {
      ridge: 1e-5,
      varianceUncertainty: 0.02,
      meanUncertainty: 1e-5,
      maxTurnover: 0.1,
      soft: { maxTurnover: 1e-4 },
    },
    shorts: {
      tax: undefined,
      benchmark: [0.6, 0.6, 0.3, -0.3, -0.2, 0, 0, 0],
      bounds: [-0.25, 1],
      borrowCost: 1e-4,
    },
    "identical assets": {
      riskAversion: 5,
      identical: [
        ["S0", "S1"],
        ["S2", "S3", "S4"],
      ],
    },
  };
  test.each(Object.keys(POLICIES))("under %s, nor when the account is fed back", (name) => {
    for (let seed = 0; seed < 5; seed++) {
      const { market, policy, account } = simulate(8, seed);
      const own = { ...policy, ...POLICIES[name] };
      checked(checked(account(24), market, own).account, { ...market, date: daysAgo(-40) }, own);
    }
  });
});

test.each([0, 1, 2, 3, 4, 5, 6, 7])("identical assets get the best orders of an enumeration (%i)", (seed) => {
  const { market, policy: plain, random } = simulate(4, seed);
  const policy = {
    ...plain,
    riskAversion: 3,
    identical: [
      ["S0", "S1"],
      ["S2", "S3"],
    ],
  };
  const { prices } = market;
  const lots = prices.map((price, i) => lot(`S${i}`, 2, price * (0.8 + random.uniform()), daysAgo(200)));
  const account = { cash: 100, lots };
  const counts = [-2, -1, 0, 1, 2, 3];
  // The enumeration is complete within these limits.
  const worth = 100 + 2 * prices.reduce((sum, price) => sum + price);
  policy.bounds = [0, prices.map((price) => (5.5 * price) / worth)];
  const all = counts.flatMap((a) =>
    counts.flatMap((b) => counts.flatMap((c) => counts.map((d) => [a, b, c, d]))),
  );
  const valid = all
    .map((trades) => verdictOn({ trades }, account, market, policy))
    .filter(({ isValid }) => isValid);
  const { loss, gap, tax } = checked(account, market, policy);
  expect(loss).toBeCloseTo(Math.min(...valid.map((own) => own.loss)), 3);
  expect([gap <= 1e-6 * worth, tax.disallowed]).toEqual([true, 0]);
});

test("a loss is harvested into a twin, unless the twin is identical", () => {
  const account = { cash: 0, lots: [lot("OAK", 100, 60, daysAgo(100))] };
  const policy = { benchmark: { OAK: 1 }, horizon: 1, tax: TAX };
  expect(checked(account, TREES, policy).trades).toEqual([-100, 200, 0]);
  const identical = [["OAK", "OAK.B"]];
  expect(checked(account, TREES, { ...policy, identical }).trades[1]).toBe(0);
  const forced = { ...policy, identical, bounds: [{ "OAK.B": 0.5 }, 1] };
  expectError(() => rebalance(account, TREES, forced), "infeasible", /wash sale of OAK/);
});

test("many sets of identical assets end with orders, and with a gap that covers what was not searched", () => {
  const { market, policy, account: accountOf } = simulate(40, 1);
  const identical = Array.from({ length: 20 }, (_, k) => [`S${2 * k}`, `S${2 * k + 1}`]);
  const account = accountOf(60);
  const own = { ...policy, lotSize: 0, riskAversion: 10 };
  const result = checked(account, market, { ...own, identical });
  expect(result.loss - result.gap).toBeGreaterThanOrEqual(
    rebalance(account, market, own).loss - 1e-6 * result.worth,
  );
});

test("minBenefit leaves alone only an account that is within its limits", () => {
  const account = {
    cash: 0,
    lots: [lot("OAK", 55), lot("ELM", 72)].map(({ asset, shares }) => ({ asset, shares })),
  };
  const traded = checked(account, TREES, HALVES);
  const benefit = traded.asHeld.loss - traded.loss;
  expect(checked(account, TREES, { ...HALVES, minBenefit: 0.99 * benefit }).trades).toEqual(traded.trades);
  const policy = { ...HALVES, minBenefit: 1.01 * benefit };
  expect(checked(account, TREES, policy)).toMatchObject({
    orders: [],
    loss: traded.asHeld.loss,
    gap: expect.closeTo(benefit, 2),
    warnings: [],
  });
  expect(checked(account, TREES, { ...policy, minCash: 1 }).orders).not.toEqual([]);
});

test("a holding that the model lacks is left alone, named, and no part of the worth", () => {
  const stranger = { asset: "GOLD", shares: 3 };
  const result = checked(
    { cash: 4000, lots: [stranger] },
    { ...TREES, prices: { ...TREES.prices, GOLD: 2000 } },
    { ...HALVES, tax: TAX },
  );
  expect(result).toMatchObject({ worth: 4000, trades: [50, 0, 80] });
  expect(result.account.lots[0]).toEqual(stranger);
  expect(result.warnings).toEqual([{ code: "left-alone", message: expect.stringContaining("GOLD (3)") }]);
});

test("a short position is covered, or turned long, lot by lot", () => {
  const account = { cash: 5000, lots: [lot("ELM", -40, 30, daysAgo(900))] };
  const { orders, account: after, tax } = checked(account, TREES, HALVES);
  expect(orders[1]).toMatchObject({ shares: 120, lots: [{ shares: 40, gain: 200, term: "short" }] });
  expect([after.lots[1], tax.due]).toEqual([lot("ELM", 80, 25, TODAY), 0]);
  const hedged = { benchmark: { OAK: 1.5, ELM: -0.5 }, bounds: [{ ELM: -1 }, 2], horizon: 1 };
  expect(checked(account, TREES, hedged).account.lots.map(({ shares }) => shares)).toEqual([-40, 150, -40]);
});

describe("withdrawals", () => {
  const lots = [lot("OAK", 50.5, 30, daysAgo(900)), lot("ELM", 80, 25, daysAgo(900))];
  const policy = { ...HALVES, tax: TAX, minTrade: 5000, bounds: [0.1, 1] };

  test.each([4020, 4020.004, 4019.996])("%d is everything, and sells everything", (sum) => {
    const result = checked({ cash: -sum, lots }, TREES, policy);
    expect(result).toMatchObject({ trades: [-50.5, 0, -80], weights: [0, 0, 0], gap: 0, warnings: [] });
    expect([result.account.lots, result.tax.longGain]).toEqual([[], 505]);
  });

  test("costs that are then left unpaid are said to be", () => {
    const result = checked({ cash: -4020, lots }, TREES, { ...policy, ticketFee: 5 });
    expect(result).toMatchObject({ cash: -10, missed: [{ name: "minCash", level: -10 }] });
    expect(codesOf(result)).toEqual(["limit-missed"]);
  });

  test.each([4019.9, 4019, 3900, 10])("%d leaves cash of at least 0", (sum) => {
    expect(checked({ cash: -sum, lots }, TREES, { ...HALVES, tax: TAX }).cash).toBeGreaterThanOrEqual(0);
  });

  test.each([
    [4021, {}, /withdraw no more than/],
    [4020, { maxTrades: 1 }, /2 trades.*maxTrades/],
    [4020, { tax: { ...TAX, maxGain: 100 } }, /505.00.*maxGain/],
    [4020, { tradeBounds: [{ ELM: 0 }, 1] }, /tradeBounds/],
  ])("%d under %j is refused", (sum, changes, message) => {
    expectError(
      () => rebalance({ cash: -sum, lots }, TREES, { ...policy, ...changes }),
      "infeasible",
      message,
    );
  });

  test("an empty account has no orders", () => {
    expect(checked({ cash: 0, lots: [] }, TREES, HALVES).orders).toEqual([]);
  });
});

describe("markets", () => {
  const returns = returnsOf(5, 300);
  const market = { prices: [10, 20, 30, 40, 50], model: returns };
  const account = { cash: 1000, lots: [{ asset: 2, shares: 30 }] };
  const policy = { benchmark: [0.2, 0.2, 0.2, 0.2, 0.2] };

  test("dated returns give the day and the year, and are shrunk unless an estimator is named", () => {
    const result = checked(account, market, policy);
    expect(result).toMatchObject({
      periodsPerYear: 252,
      yearly: { trackingError: result.trackingError * Math.sqrt(252) },
    });
    expect(result.account.trades[0].date).toBe(returns.dates.at(-1));
    const lossOn = (estimator) =>
      rebalance(account, { ...market, model: moments(returns, { estimator }) }, { ...policy, horizon: 252 })
        .loss;
    expect(result.loss).toBeCloseTo(lossOn("ledoit-wolf"), 9);
    expect(checked(account, { ...market, estimator: "sample" }, policy).loss).toBeCloseTo(
      lossOn("sample"),
      9,
    );
  });

  test("returns from after the day are named as a look-ahead", () => {
    expect(codesOf(rebalance(account, { ...market, date: returns.dates[99] }, policy))).toEqual(["leaking"]);
  });

  test("a model is derived once, and again if its numbers change", () => {
    for (const model of [
      structuredClone(returns),
      structuredClone(moments(returns)),
      checkMoments(moments(returns)),
    ]) {
      const run = vi.spyOn(core, "run");
      const solve = () => {
        run.mockClear();
        return [
          rebalance(account, { ...market, model }, { ...policy, horizon: 252 }).asHeld.loss,
          run.mock.calls.length,
        ];
      };
      const [first, second] = [solve(), solve()];
      expect([second[0], second[1] < first[1]]).toEqual([first[0], true]);
      if (Object.isFrozen(model)) continue;
      (model.values ?? model.covariance)[0] += 0.1;
      expect(solve()[0]).not.toBe(first[0]);
    }
    vi.restoreAllMocks();
  });

  test("assets without names go by position", () => {
    const model = { ...TREES.model, assets: undefined };
    const own = [
      { prices: [40, 20, 25], model },
      { benchmark: [0.5, 0, 0.5], horizon: 1 },
    ];
    const { account: after } = checked({ cash: 0, lots: [{ asset: 0, shares: 100 }] }, ...own);
    expect(checked(after, ...own).orders).toEqual([]);
    expectError(
      () => rebalance({ cash: 0, lots: [{ asset: "OAK", shares: 1 }] }, ...own),
      "unknown-asset",
      /by position/,
    );
  });
});

describe("explain", () => {
  test("each step changes the loss as the reference has it, and none that is allowed lowers it", () => {
    const { market, policy: plain, account: accountOf } = simulate(8, 3);
    const [account, policy] = [accountOf(24), { ...plain, ticketFee: 1, minTrade: 300, bounds: [0, 0.16] }];
    const result = checked(account, market, policy);
    const steps = explain(account, market, policy, result).flatMap(({ more, less }, i) =>
      [more, less].map((step) => ({ step, trades: result.trades.with(i, result.trades[i] + step.shares) })),
    );
    for (const { step, trades } of steps) {
      const { loss, isValid } = verdictOn({ trades }, account, market, policy);
      expect(step.limit === undefined).toBe(isValid);
      expect(step.risk + step.cost + step.tax).toBeCloseTo(loss - result.loss, 6);
      if (isValid) expect(step.loss).toBeGreaterThanOrEqual(-result.gap - 1e-9);
    }
    expect(new Set(steps.map(({ step }) => step.limit))).toContain("bounds");
  });

  test("so they do under doubts, impact, soft limits and limits on risk", () => {
    const { market, policy: plain, account: accountOf } = simulate(8, 4);
    const doubts = {
      ridge: 1e-5,
      varianceUncertainty: 0.02,
      impact: 0.01,
      maxTurnover: 0.1,
      soft: { maxTurnover: 1e-4 },
    };
    const [account, policy] = [
      accountOf(24),
      { ...plain, ...doubts, riskAversion: 1, maxTrackingError: 0.002, minCash: -1e4 },
    ];
    const result = checked(account, market, policy);
    const steps = explain(account, market, policy, result).map(({ more }) => more);
    steps.forEach((step, i) => {
      const { loss, isValid } = verdictOn(
        { trades: result.trades.with(i, result.trades[i] + 1) },
        account,
        market,
        policy,
      );
      expect([step.loss, step.limit === undefined]).toEqual([expect.closeTo(loss - result.loss, 6), isValid]);
    });
    expect(steps.map(({ limit }) => limit)).toContain("maxTrackingError");
  });

  test("it names a wash sale, also between identical assets", () => {
    const trades = [{ asset: "ELM", date: daysAgo(3), shares: -1, gain: -1 }];
    const account = { cash: 1000, lots: [lot("OAK", 100, 60, daysAgo(100))], trades };
    const policy = { ...HALVES, tax: TAX, identical: [["OAK", "OAK.B"]] };
    const limits = explain(account, TREES, policy, { trades: [-10, 0, 0] }).map(({ more }) => more.limit);
    expect(limits).toEqual([undefined, "wash sale of OAK.B", "wash sale of ELM"]);
  });
});

describe("verify", () => {
  const trades = [{ asset: "OAK.B", date: daysAgo(3), shares: -1, gain: -1 }];
  const account = { cash: 100, lots: [lot("OAK", 100, 30, daysAgo(100))], trades };
  const policy = { ...HALVES, tax: { ...TAX, maxGain: 600 }, minTrade: 50, maxTrades: 2, bounds: [0, 0.99] };

  test.each([
    [[-50, 0, 85], /minCash/],
    [[-50.5, 0, 80], /lotSize/],
    [[-50, 0, 1], /minTrade/],
    [[-61, 0, 80], /maxGain/],
    [[-50, 3, 0], /wash sale of OAK.B/],
    [[-50, 3, 3], /maxTrades/],
    [[2, 0, 0], /bounds/],
  ])("the trades %j break %s", (given, fault) => {
    const { faults, isValid, infeasibility } = verdictOn({ trades: given }, account, TREES, policy);
    expect([faults[0], isValid, infeasibility > 0]).toEqual([expect.stringMatching(fault), false, true]);
  });

  test.each([
    (own) => own.loss--,
    (own) => own.cash++,
    (own) => own.tax.due--,
    (own) => own.orders.pop(),
    (own) => own.orders[0].lots[0].gain--,
    (own) => own.account.lots[0].cost++,
    (own) => own.account.lots.pop(),
    (own) => own.weights.reverse(),
  ])("a result that is changed by %s is not valid", (change) => {
    const result = structuredClone(checked(account, TREES, policy));
    change(result);
    expect(verdictOn(result, account, TREES, policy)).toMatchObject({ isValid: false, infeasibility: 0 });
  });
});
