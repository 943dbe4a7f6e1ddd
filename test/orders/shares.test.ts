import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { wholeShares } from "../../bindings/index.ts";
import { expectError } from "../support/expect.ts";

const sum = (values) => Array.from(values).reduce((total, value) => total + value, 0);
const assets = ["X", "Y", "Z"];

test("weights that divide exactly", () => {
  expect(wholeShares([0.5, 0.5], [50, 25], 100)).toMatchObject({
    shares: Float64Array.of(1, 2),
    cash: 0,
    warnings: [],
  });
  expect([...wholeShares([0.29, 0.71], [1, 1], 100).shares]).toEqual([29, 71]);
});

test("what is left goes where it brings a weight nearest", () => {
  expect([...wholeShares([0.09, 0.455, 0.455], [19, 8, 8], 100).shares]).toEqual([0, 6, 6]);
  const { shares, cash } = wholeShares([0.58, 0.42, 0], [10, 10, 1], 105);
  expect([...shares, cash]).toEqual([6, 4, 0, 5]);
});

describe("holdings", () => {
  test("count towards the sum, by position or by name", () => {
    for (const holdings of [[4, 0, 0], { X: 4 }, new Map([["X", 4]])])
      expect([...wholeShares([0.5, 0.5, 0], [50, 25, 1], 0, { holdings, assets }).trades]).toEqual([
        -2, 4, 0,
      ]);
    expectError(
      () => wholeShares([1, 0, 0], [1, 1, 1], 9, { holdings: { W: 1 }, assets }),
      "unknown-asset",
      /W/,
    );
  });

  test("within half a share of their weight are not traded, whole or not", () => {
    const { trades } = wholeShares([0.5, 0.5], [10, 10], 0, { holdings: [100.5, 100] });
    expect([...trades]).toEqual([0, 0]);
  });

  test("without a price are listed and left alone", () => {
    const orders = wholeShares([0.5, 0.5, 0], [50, 25, Number.NaN], 100, { holdings: { Z: 7 }, assets });
    expect([...orders.shares, ...orders.trades, ...orders.weights]).toEqual([1, 2, 7, 1, 2, 0, 0.5, 0.5, 0]);
    expect(orders.warnings).toMatchObject([{ code: "unpriced", message: expect.stringContaining("Z (7)") }]);
    expectError(
      () => wholeShares([0.5, 0, 0.5], [50, 25, Number.NaN], 100, { assets }),
      "option",
      /price of Z/,
    );
    expectError(() => wholeShares([0.5, 0.5, 0], [50, 0, 1], 100, { assets }), "option", /price of Y/);
  });
});

describe("limits", () => {
  test("a dear share is not bought past its cap, or its group's", () => {
    const order = (limits) => [...wholeShares([0.3, 0.35, 0.35], [45, 20, 20], 100, limits).shares];
    expect(order({})).toEqual([1, 1, 1]);
    expect(order({ bounds: [0, 0.4] })).toEqual([0, 2, 2]);
    expect(order({ groups: [{ assets: [0, 1], max: 0.6 }] })).toEqual([0, 2, 2]);
  });

  test("a lower bound is served first, and named if it is missed", () => {
    const order = (cash) =>
      wholeShares([0.15, 0.85, 0], [18, 30, 1], cash, { bounds: [{ X: 0.1 }, 1], assets });
    expect([...order(160).shares]).toEqual([2, 4, 0]);
    expect(order(17).warnings).toMatchObject([
      { code: "limit-missed", message: expect.stringContaining("X (0, under 0.1)") },
    ]);
  });

  test("only a budget allows borrowing", () => {
    expectError(() => wholeShares([1, 0.5], [10, 10], 100), "weights", /total 1.5/);
    expect(wholeShares([1, 0.5], [10, 10], 100, { budget: 1.5 }).cash).toBe(-50);
  });
});

describe("lots and the smallest trade", () => {
  test("fractions", () => {
    const { shares, trades } = wholeShares([0.5, 0.5], [30, 70], 88, { holdings: [0.4, 0], lotSize: 0.1 });
    expect([...shares, ...trades]).toEqual([1.7, 0.7, 1.3, 0.7]);
  });

  test("an odd lot trades in round lots, or closes", () => {
    const order = (weights) => [
      ...wholeShares(weights, [1, 1], 850, { holdings: [150, 0], lotSize: 100 }).trades,
    ];
    expect(order([0.5, 0.5])).toEqual([300, 500]);
    expect(order([0, 1])).toEqual([-150, 1000]);
  });

  test("a small sale is skipped, and the other trades share the shortfall", () => {
    const { trades, cash } = wholeShares([0.48, 0.2, 0.32], [1, 1, 1], 0, {
      holdings: [500, 500, 0],
      minTrade: 50,
    });
    expect([...trades, cash]).toEqual([0, -310, 310, 0]);
  });

  test("a cap forces a sale of at least the smallest trade", () => {
    const { trades } = wholeShares([0.5, 0.5], [1, 1], 0, {
      holdings: [510, 490],
      minTrade: 50,
      bounds: [0, 0.5],
    });
    expect([...trades]).toEqual([-50, 0]);
  });
});

test("any account's orders are affordable, in lots, large enough and within every upper limit", () => {
  const position = fc.record({
    score: fc.oneof(fc.constant(0), fc.integer({ min: 1, max: 100 })),
    price: fc.integer({ min: 1, max: 90_000 }).map((cents) => cents / 100),
    held: fc.oneof(
      fc.constant(0),
      fc.integer({ min: 1, max: 4000 }).map((tenths) => tenths / 10),
    ),
    lot: fc.constantFrom(1, 1, 100, 0.001, 1e-8),
    isShort: fc.boolean(),
  });
  const account = fc.record({
    positions: fc
      .array(position, { minLength: 2, maxLength: 12 })
      .filter((all) => all.some(({ score }) => score)),
    cash: fc.integer({ min: 100, max: 1e6 }),
    minTrade: fc.constantFrom(0, 0, 200, 5000),
    allowsShorts: fc.boolean(),
  });
  const check = ({ positions, cash, minTrade, allowsShorts }) => {
    const [prices, holdings, lotSize] = ["price", "held", "lot"].map((key) =>
      positions.map((own) => own[key]),
    );
    const total = sum(positions.map(({ score }) => score));
    const weights = positions.map(
      ({ score, isShort }) => ((isShort && allowsShorts ? -1 : 1) * score) / total + 0,
    );
    const worth = cash + sum(holdings.map((held, i) => held * prices[i]));
    const turnoverOf = (own) =>
      sum(own.map((weight, i) => Math.abs(weight - (holdings[i] * prices[i]) / worth)));
    // Every limit binds.
    const cap = Math.max(0, ...weights);
    const groups = [0, 1].map((rest) => {
      const members = [...weights.keys()].filter((i) => i % (2 + rest) === rest);
      return { assets: members, max: sum(members.map((i) => weights[i])) };
    });
    const limits = { bounds: [-Infinity, cap], groups, maxTurnover: turnoverOf(weights) };
    const orders = wholeShares(weights, prices, cash, { holdings, lotSize, minTrade, ...limits });

    expect(orders.cash).toBeGreaterThanOrEqual(0);
    expect(orders.cash + sum(orders.trades.map((trade, i) => trade * prices[i]))).toBeCloseTo(cash, 4);
    expect(Math.max(...orders.weights)).toBeLessThanOrEqual(cap + 1e-12);
    for (const { assets: members, max } of groups)
      expect(sum(members.map((i) => orders.weights[i]))).toBeLessThanOrEqual(max + 1e-11);
    if (turnoverOf(orders.weights) > limits.maxTurnover + 1e-9)
      expect(orders.warnings[0].message).toMatch(/maxTurnover/);
    orders.trades.forEach((trade, i) => {
      if (weights[i] >= 0) expect(orders.shares[i]).toBeGreaterThanOrEqual(0);
      if (trade === 0 || orders.shares[i] === 0) return;
      expect(Math.abs(trade) * prices[i]).toBeGreaterThanOrEqual(minTrade - 1e-6);
      expect(Math.abs(trade - lotSize[i] * Math.round(trade / lotSize[i]))).toBeLessThan(1e-6);
    });
  };
  fc.assert(fc.property(account, check), { seed: 1, numRuns: 200 });
});

test("a sale under the smallest trade is made if the holding is one too many, or too small", () => {
  const order = (limits) =>
    wholeShares([1, 0, 0], [1, 1, 1], 0, { assets, holdings: [85, 10, 5], minTrade: 20, ...limits });
  expect([...order({}).shares]).toEqual([85, 10, 5]);
  expect([...order({ maxAssets: 2 }).shares].filter(Boolean)).toEqual([85, expect.any(Number)]);
  expect([...order({ maxAssets: 1 }).shares]).toEqual([85, 0, 0]);
  expect([...order({ minPosition: 0.08 }).shares]).toEqual([85, 10, 0]);
});

test("no position is left under minPosition", () => {
  const { shares, warnings } = wholeShares([0.8, 0.2, 0], [1, 15, 1], 100, { assets, minPosition: 0.2 });
  expect([...shares, ...warnings]).toEqual([70, 2, 0]);
});

describe("limits that rounding alone would miss", () => {
  test("a budget's lower end is met by trades of the least size", () => {
    const each = (make) => Array.from({ length: 250 }, (_, i) => make(i));
    const prices = each((i) => 10 + ((37 * i) % 400));
    const holdings = each((i) => (i < 25 ? 200 / prices[i] : 0));
    const options = { holdings, minTrade: 25, lotSize: 0.001, budget: [0.99, 1] };
    const { cash, warnings } = wholeShares(
      each(() => 1 / 250),
      prices,
      0,
      options,
    );
    expect(cash).toBeLessThanOrEqual(50);
    expect(warnings).toEqual([]);
  });

  test("floors are rounded up to", () => {
    const { shares, warnings } = wholeShares([0.01, 0.01, 0.98], [298, 249, 57.83], 1e6, {
      bounds: [0.01, 1],
    });
    expect([...shares, ...warnings]).toEqual([34, 41, 16_940]);
  });

  test("costs are paid from the cash", () => {
    const orders = wholeShares([0.5, 0.5], [10, 10], 40_001, { tradingCost: 0.005 });
    expect([...orders.shares, orders.cost]).toEqual([1990, 1990, expect.closeTo(199, 9)]);
    expect(orders.cash).toBeCloseTo(2, 8);
  });

  test("bounds on trades count from the holdings", () => {
    const options = { holdings: [60, 40], bounds: [0.3, 1], tradeBounds: [-0.05, 0.05] };
    expect([...wholeShares([0.5, 0.5], [1, 1], 0, options).trades]).toEqual([-5, 5]);
  });

  test("a limit with a price is passed no further than the weights pass it", () => {
    const groups = [{ assets: [0], max: 0.2, price: 0.01 }];
    expect([...wholeShares([0.38, 0.62], [10, 1], 100, { groups }).shares]).toEqual([3, 66]);
  });

  test("an exact exposure is approached by the nearest orders", () => {
    const exposures = [{ loadings: [1, -1], min: 0, max: 0 }];
    const { shares, warnings } = wholeShares([0.5, 0.5], [7.01, 13.03], 1000, { exposures });
    expect([...shares, warnings[0].code]).toEqual([72, 38, "limit-missed"]);
  });
});

test("no whole shares within the limits come nearer to the weights", () => {
  const position = fc.record({
    score: fc.integer({ min: 1, max: 9 }),
    price: fc.integer({ min: 40, max: 300 }),
  });
  const check = (positions, floor) => {
    const total = sum(positions.map(({ score }) => score));
    const [weights, prices] = [
      positions.map(({ score }) => score / total),
      positions.map(({ price }) => price),
    ];
    const distanceOf = (shares) => {
      const own = shares.map((count, i) => (count * prices[i]) / 1000);
      if (sum(own) > 1 + 1e-12 || Math.min(...own) < floor) return Infinity;
      return sum(own.map((weight, i) => (weight - weights[i]) ** 2)) + (1 - sum(own)) ** 2;
    };
    const counts = [...Array(26).keys()];
    const least = Math.min(
      ...counts.flatMap((a) => counts.map((b) => Math.min(...counts.map((c) => distanceOf([a, b, c]))))),
    );
    const { shares, warnings } = wholeShares(weights, prices, 1000, { bounds: [floor, 1] });
    if (least < Infinity) expect(distanceOf([...shares])).toBeCloseTo(least, 8);
    else expect(warnings[0].message).toMatch(/no whole lots meet every limit/);
  };
  const positions = fc.array(position, { minLength: 3, maxLength: 3 });
  fc.assert(fc.property(positions, fc.constantFrom(0, 0.1, 0.3), check), { seed: 2, numRuns: 60 });
});
