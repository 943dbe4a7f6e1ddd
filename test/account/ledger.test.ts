/** The figures of the wash sales are those of the examples in IRS Publication 550. */
import { describe, expect, test } from "vitest";
import { rebalance } from "../../bindings/account/index.ts";
import { settle } from "../../bindings/account/ledger.ts";
import { checkMarket } from "../../bindings/account/market.ts";
import { caseOf } from "../../bindings/account/problem.ts";
import { verify } from "../../bindings/reference/index.ts";
import { expectError } from "../support/expect.ts";
import { daysAgo, lot, simulate, TAX, TODAY, TREES } from "./accounts.ts";

const POLICY = {
  benchmark: { OAK: 0.5, ELM: 0.5 },
  horizon: 1,
  lotSize: 0,
  tax: { ...TAX, lotOrder: "fifo" },
};

/** Books a sale of OAK, and has the reference check the books. */
function sell(shares, price, account, { date = TODAY, ...changes } = {}) {
  const market = { ...TREES, date, prices: [price, 20, 25] };
  const [whole, policy, trades] = [{ cash: 0, ...account }, { ...POLICY, ...changes }, [-shares, 0, 0]];
  const settled = settle(caseOf(whole, checkMarket(market).quoted, policy).book, {
    trades,
    costs: [0, 0, 0],
    cash: whole.cash + shares * price,
  });
  expect(
    verify({ ...settled, trades }, market, { kind: "rebalance", account: whole, ...policy }).faults,
  ).toEqual([]);
  return settled;
}

const basesOf = ({ account }) => account.lots.map(({ shares, cost }) => shares * cost);

describe("the examples of the IRS", () => {
  test("75 shares that were bought in the window disallow the loss on 75 of 100", () => {
    const lots = [
      lot("OAK", 100, 50, "2024-09-20"),
      lot("OAK", 50, 55, "2024-12-13"),
      lot("OAK", 25, 45, "2024-12-20"),
    ];
    const settled = sell(100, 40, { lots }, { date: "2025-01-03" });
    expect(settled.tax).toEqual({ shortGain: -250, longGain: 0, disallowed: 750, due: -250 * 0.408 });
    expect(basesOf(settled)).toEqual([3250, 1375]);
    // The shares that were sold had been held for 105 days.
    expect(settled.account.lots).toMatchObject([
      { date: "2024-08-30", purchased: "2024-12-13" },
      { date: "2024-09-06", purchased: "2024-12-20" },
    ]);
  });

  // The publication has these purchases follow the sale, which orders never do. The rule is the same either way.
  test("a loss of 250 takes the cost of the new shares from 800 to 1,050", () => {
    const settled = sell(100, 7.5, {
      lots: [lot("OAK", 100, 10, daysAgo(90)), lot("OAK", 100, 8, daysAgo(10))],
    });
    expect([settled.tax.disallowed, settled.tax.due, ...basesOf(settled)]).toEqual([250, 0, 1050]);
  });

  test("of four purchases of 50, the first two replace 100 shares", () => {
    const purchases = [3, 5, 4, 6].map((days) => lot("OAK", 50, 40, daysAgo(days)));
    const settled = sell(100, 40, { lots: [lot("OAK", 100, 50, daysAgo(140)), ...purchases] });
    expect([settled.tax.disallowed, ...basesOf(settled)]).toEqual([1000, 2000, 2500, 2000, 2500]);
  });

  test("a purchase after the sale is not made", () => {
    const trades = [{ asset: "OAK", date: daysAgo(30), shares: -100, gain: -250 }];
    const buys = (date) =>
      rebalance({ cash: 750, lots: [], trades }, { ...TREES, date }, POLICY).trades[0] > 0;
    expect([buys(TODAY), buys(daysAgo(-1))]).toEqual([false, true]);
  });

  test("a spouse's purchase disallows the loss, and raises no cost in this account", () => {
    const trades = [{ asset: "OAK", date: daysAgo(5), shares: 75 }];
    const settled = sell(100, 33, { lots: [lot("OAK", 150, 40, daysAgo(500))], trades });
    expect([settled.tax.disallowed, settled.tax.longGain, ...basesOf(settled)]).toEqual([525, -175, 2000]);
  });

  test.each([
    ["2024-01-31", "2025-01-31", "short"],
    ["2024-01-31", "2025-02-01", "long"],
    ["2024-02-29", "2025-02-28", "short"],
    ["2024-02-29", "2025-03-01", "long"],
  ])("shares of %s that are sold on %s are %s-term", (bought, date, term) => {
    expect(sell(1, 50, { lots: [lot("OAK", 1, 40, bought)] }, { date }).orders[0].lots[0].term).toBe(term);
  });

  test("first in, first out takes 100 shares at 10 and then 30 at 11", () => {
    const lots = [lot("OAK", 200, 11, "2021-01-04"), lot("OAK", 100, 10, "2020-07-01")];
    expect(sell(130, 12, { lots }).tax.longGain).toBe(130 * 12 - 1330);
  });
});

describe("wash sales", () => {
  const old = lot("OAK", 100, 47, daysAgo(400));

  test.each([
    [30, 525],
    [31, 0],
    [0, 525],
  ])("a purchase %i days ago disallows %i", (days, disallowed) => {
    expect(sell(100, 40, { lots: [old, lot("OAK", 75, 39, daysAgo(days))] }).tax.disallowed).toBe(disallowed);
  });

  test("shares that are sold too replace nothing, nor does the rest of the same lot", () => {
    expect(sell(175, 40, { lots: [old, lot("OAK", 75, 45, daysAgo(9))] }).tax.disallowed).toBe(0);
    expect(sell(30, 40, { lots: [lot("OAK", 75, 45, daysAgo(9))] }).tax.disallowed).toBe(0);
  });

  test("a purchase that is both a lot and a trade counts once", () => {
    const trades = [{ asset: "OAK", date: daysAgo(9), shares: 75 }];
    expect(sell(100, 40, { lots: [old, lot("OAK", 75, 39, daysAgo(9))], trades }).tax.disallowed).toBe(525);
  });

  test("a lot is split where only a part of it replaces, and takes a long term with it", () => {
    const { account } = sell(20, 40, { lots: [old, lot("OAK", 75, 39, daysAgo(9), { id: "b" })] });
    expect(account.lots).toEqual([
      { ...old, shares: 80 },
      lot("OAK", 20, 46, daysAgo(409), { id: "b", purchased: daysAgo(9) }),
      lot("OAK", 55, 39, daysAgo(9), { id: "b" }),
    ]);
  });

  test.each([
    ["this account's", [lot("OAK", 75, 39, daysAgo(9))]],
    ["another account's", []],
  ])("%s shares replace once, over any number of calls", (_, recent) => {
    const trades = [{ asset: "OAK", date: daysAgo(9), shares: 75 }];
    const first = sell(50, 40, { lots: [old, ...recent], trades });
    const second = sell(50, 40, first.account);
    expect([first.tax.disallowed, second.tax.disallowed]).toEqual([350, 175]);
  });

  test("a purchase whose shares were sold is not taken for another account's", () => {
    const trades = [{ asset: "OAK", date: daysAgo(9), shares: 75 }];
    const first = sell(
      75,
      60,
      { lots: [lot("OAK", 100, 47, daysAgo(400)), lot("OAK", 75, 60, daysAgo(9))], trades },
      { tax: TAX },
    );
    expect(sell(100, 40, first.account).tax.disallowed).toBe(0);
  });

  test("identical assets replace each other, through any chain of lists and outside the model", () => {
    const lots = [old, lot("OAK.B", 30, 20, daysAgo(9)), lot("FUND", 45, 10, daysAgo(3))];
    const identical = [
      ["FUND", "OAK.B"],
      ["OAK", "OAK.B"],
    ];
    const settled = sell(100, 40, { lots }, { identical });
    expect([settled.tax.disallowed, ...basesOf(settled)]).toEqual([525, 30 * 27, 45 * 17]);
    expect(sell(100, 40, { lots }).tax.disallowed).toBe(0);
  });

  test("a loss in one lot stops a purchase, though the sale gained in all", () => {
    const { account } = sell(101, 40, {
      lots: [lot("OAK", 100, 10, daysAgo(500)), lot("OAK", 1, 41, daysAgo(99))],
    });
    expect(account.trades).toEqual([{ asset: "OAK", date: TODAY, shares: -101, gain: 2999, hasLoss: true }]);
    expect(rebalance(account, TREES, POLICY).trades[0]).toBe(0);
    expectError(
      () => rebalance(account, TREES, { ...POLICY, bounds: [{ OAK: 0.1 }, 1] }),
      "infeasible",
      /wash sale of OAK/,
    );
  });
});

test("the lots of least tax go first, and a loss earns its credit times lossValue", () => {
  const lots = [
    lot("OAK", 10, 32, daysAgo(99), { id: "short gain" }),
    lot("OAK", 10, 30, daysAgo(999), { id: "long gain" }),
    lot("OAK", 10, 50, daysAgo(999), { id: "long loss" }),
    lot("OAK", 10, 47, daysAgo(99), { id: "short loss" }),
  ];
  const { orders, tax } = sell(35, 40, { lots }, { tax: { ...TAX, lossValue: 0.5 } });
  expect(orders[0].lots.map(({ id, gain }) => [id, gain])).toEqual([
    ["short loss", -70],
    ["long loss", -100],
    ["long gain", 100],
    ["short gain", 40],
  ]);
  expect(tax.due).toBeCloseTo(0.408 * (40 - 35) + 0.238 * (100 - 50), 12);
});

test("decimal shares leave no dust", () => {
  const lots = [0.1, 0.2, 0.7, 0.3].map((shares, at) => lot("OAK", shares, 30, daysAgo(99 - at)));
  expect(sell(0.3, 40, { lots }).account.lots.map(({ shares }) => shares)).toEqual([0.7, 0.3]);
  expect(sell(0.4, 40, { lots }).account.lots.map(({ shares }) => shares)).toEqual([0.6, 0.3]);
});

test("the reference agrees on the books of random sales, day after day", () => {
  for (let seed = 0; seed < 60; seed++) {
    const { market: first, policy: plain, account: accountOf, random } = simulate(4, seed);
    const tax = { ...TAX, lotOrder: seed % 2 ? "fifo" : "least-tax", lossValue: seed % 3 ? 1 : 0.5 };
    const policy = { ...plain, tradingCost: 0, tax, identical: seed % 5 < 2 ? [["S0", "S1"]] : [] };
    let account = accountOf(30);
    for (const days of [0, 2, 9, 35]) {
      const prices = first.prices.map((price) => price * (0.8 + 0.3 * random.uniform()));
      const market = { ...first, prices, date: daysAgo(-days) };
      const { book } = caseOf(account, checkMarket(market).quoted, policy);
      const trades = Array.from(book.held, (shares) => 0 - Math.floor(0.6 * shares * random.uniform()));
      const cash = trades.reduce((left, shares, i) => left - shares * prices[i], account.cash);
      const settled = settle(book, { trades, costs: [0, 0, 0, 0], cash });
      const { faults } = verify({ ...settled, trades }, market, { kind: "rebalance", account, ...policy });
      expect(faults, `seed ${seed}`).toEqual([]);
      account = settled.account;
    }
  }
});
