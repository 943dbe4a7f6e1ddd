import { describe, expect, test } from "vitest";
import { rebalance } from "../../bindings/account/index.ts";
import { minRisk } from "../../bindings/index.ts";
import { findOrders } from "../../bindings/orders/search.ts";
import { RISK_NAMES } from "../../bindings/problem/risk.ts";
import { verify } from "../../bindings/reference/index.ts";
import { daysAgo, lot, simulate, TAX, TREES } from "../account/accounts.ts";
import { market as returnsOf } from "../study/market.ts";
import { expectError } from "../support/expect.ts";
import { accountOf, everyTrade, judge, posed, sum } from "./accounts.ts";

const seeds = (first, count) => Array.from({ length: count }, (_, k) => first + k);

/** The orders, or else the error's code. Terms that plainly conflict are refused before any search. */
function outcomeOf(account, maxNodes?) {
  try {
    const [risk, order] = posed(account);
    return findOrders(risk, { ...order, problem: { ...order.problem, maxNodes } });
  } catch (error) {
    if (!error.code) throw error;
    return error.code;
  }
}

function expectValid(account, found) {
  expect(found, `seed ${account.seed}`).toBeTypeOf("object");
  const { loss, misses } = judge(account, [...found.trades]);
  expect(Math.max(0, ...Object.values(misses)), `seed ${account.seed}`).toBeLessThan(2e-9);
  expect(Math.abs(found.loss - loss), `seed ${account.seed}`).toBeLessThan(1e-8 * account.worth);
}

const leastLossOf = (account) =>
  [...everyTrade(account, account.terms.bounds)]
    .map((trades) => judge(account, trades))
    .reduce(
      (least, { loss, misses }) => (Object.keys(misses).length > 0 ? least : Math.min(least, loss)),
      Infinity,
    );

describe("against an enumeration, under any mix of terms", () => {
  test.each([
    [3, 3, seeds(0, 240)],
    [4, 2, seeds(1000, 30)],
  ])("%i assets get the optimum, and at no effort a gap that is too small", (count, shares, own) => {
    let cutShort = 0;
    for (const seed of own) {
      const account = accountOf(seed, count, shares);
      const [least, slack] = [leastLossOf(account), 1e-8 * account.worth];
      const found = outcomeOf(account);
      if (least === Infinity) {
        expect(found, `seed ${seed}`).toBe("infeasible");
        continue;
      }
      expectValid(account, found);
      expect(found.gap, `seed ${seed}`).toBeLessThanOrEqual(1e-6 * account.worth);
      for (const early of [found, outcomeOf(account, 1), outcomeOf(account, 3)]) {
        if (early === "no-convergence") continue;
        expectValid(account, early);
        expect(early.loss - early.gap, `seed ${seed}`).toBeLessThanOrEqual(least + slack);
        cutShort += Number(early.gap > slack);
      }
    }
    expect(cutShort).toBeGreaterThan(own.length / 10);
  });

  test.each(seeds(0, 12))("and with wash sales, identical assets and a limit on gains (%i)", (seed) => {
    const { market, policy: plain, random } = simulate(3, seed);
    const { prices } = market;
    const lots = prices.flatMap((price, i) =>
      [400, 10 + 40 * random.below(2)].map((age) =>
        lot(`S${i}`, 1 + random.below(2), price * (0.6 + random.uniform()), daysAgo(age)),
      ),
    );
    const account = {
      cash: 150,
      lots,
      trades: [{ asset: `S${seed % 3}`, date: daysAgo(25 + seed), shares: -1, gain: -5 }],
    };
    const held = prices.map((_, i) => lots[2 * i].shares + lots[2 * i + 1].shares);
    const worth = 150 + sum(held.map((shares, i) => shares * prices[i]));
    const policy = {
      ...{
        ...plain,
        riskAversion: 5,
        ticketFee: seed % 2,
        maxTrades: 2 + (seed % 2),
        identical: [["S0", "S1"]],
      },
      tax: { ...TAX, maxGain: seed % 4 ? Infinity : 0, lotOrder: seed % 3 ? "least-tax" : "fifo" },
      bounds: [0, prices.map((price) => (6.5 * price) / worth)],
    };
    const lossOf = (trades) => {
      const { isValid, loss } = verify({ trades }, market, { kind: "rebalance", account, ...policy });
      return isValid ? loss : Infinity;
    };
    const [a, b, c] = held.map((shares) => seeds(-shares, 7));
    const least = Math.min(...a.flatMap((x) => b.flatMap((y) => c.map((z) => lossOf([x, y, z])))));
    expect(lossOf(rebalance(account, market, policy).trades)).toBeLessThanOrEqual(least + 1e-6 * worth);
    const early = rebalance(account, market, { ...policy, maxNodes: 2 });
    expect(early.loss - early.gap).toBeLessThanOrEqual(least + 1e-8 * worth);
  });
});

test("fractions meet every term, and their bound is under the loss of whole shares", () => {
  for (const seed of seeds(0, 80)) {
    const account = accountOf(seed, 8, 20);
    const divisible = { ...account, order: { ...account.order, lotSize: 0 } };
    const [whole, fractions] = [outcomeOf(account, 20), outcomeOf(divisible)];
    if (typeof fractions !== "string") expectValid(divisible, fractions);
    if (typeof whole === "string") continue;
    expectValid(account, whole);
    expect(fractions.loss - fractions.gap, `seed ${seed}`).toBeLessThanOrEqual(
      whole.loss + 1e-8 * account.worth,
    );
  }
});

describe("limits", () => {
  const account = { cash: 0, lots: [{ asset: "OAK", shares: 100 }] };
  const policy = { benchmark: { OAK: 0.5, ELM: 0.5 }, horizon: 1, bounds: [0, { "OAK.B": 0 }] };
  const elms = (min, max = 1) => [{ name: "Elms", assets: ["ELM"], min, max }];
  const under = (terms) => rebalance(account, TREES, { ...policy, ...terms });

  test("in conflict are named, and no others", () => {
    const terms = { groups: elms(0.3), maxTurnover: 0.2, maxAssets: 2, maxLeverage: 1 };
    expectError(
      () => under(terms),
      "infeasible",
      /^no orders meet the limits of Elms \(0.3 to 1\), the option maxTurnover \(at most 0.2\): relax one/,
    );
  });

  test("that only fractions meet are said to be such", () => {
    expectError(
      () => under({ groups: elms(0.301, 0.302) }),
      "infeasible",
      /no whole shares meet .*Elms.*though fractions would/,
    );
    expect(under({ groups: elms(0.301, 0.302), lotSize: 0 }).weights[2]).toBeCloseTo(0.302, 9);
  });

  test("on trades count from the holdings", () => {
    expect(under({ tradeBounds: [-0.1, 0.1], bounds: [{ OAK: 0.5 }, { "OAK.B": 0 }] }).trades).toEqual([
      -10, 0, 16,
    ]);
  });

  test.each([
    [["maxTurnover", "groups"], [-30, 0, 48], "maxTurnover"],
    [["groups", "maxTurnover"], [-10, 0, 16], "Elms"],
  ])("give way in the order %j, by the least", (relax, trades, name) => {
    const result = under({ groups: elms(0.3), maxTurnover: 0.2, relax });
    expect(result).toMatchObject({ trades, missed: [{ name }], warnings: [{ code: "limit-missed" }] });
  });
});

test("fractions that are fed back are left alone", () => {
  const { market, policy: plain, account } = simulate(30, 3);
  const policy = { ...plain, tax: undefined, lotSize: 0 };
  expect(rebalance(rebalance(account(60), market, policy).account, market, policy).orders).toEqual([]);
});

test.each(RISK_NAMES)("orders reach a limit on %s, and do not pass it", (risk) => {
  const model = returnsOf(5, 200);
  const benchmark = [0.6, 0.1, 0.1, 0.1, 0.1];
  const riskOf = (weights) => minRisk(model, { risk, bounds: [weights, weights], budget: [0, 1.01] }).risk;
  const max = 0.9 * riskOf(benchmark);
  const policy = { benchmark, lotSize: 0, maxRisk: [{ risk, max }] };
  const { weights, gap } = rebalance(
    { cash: 1e4, lots: [] },
    { model, prices: [10, 20, 30, 40, 50] },
    policy,
  );
  expect(riskOf(weights)).toBeCloseTo(max, 8);
  expect(gap).toBeLessThan(0.01);
});
