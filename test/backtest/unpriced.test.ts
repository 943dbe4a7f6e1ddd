/** An asset without a price does not trade. */
import { describe, expect, test } from "vitest";
import { allocate, backtest } from "../../bindings/index.ts";
import { networkStrategy } from "../../bindings/network/index.ts";
import * as reference from "../../bindings/reference/index.ts";
import golden from "../golden/unpriced.json";
import { expectClose, expectError } from "../support/expect.ts";
import { blanked, randomRows } from "../support/problems.ts";

const sumOf = (values) => values.reduce((total, value) => total + value, 0);
const codesOf = ({ warnings }) => warnings.map(({ code }) => code);
const heldOn = ({ weights: { values, assets }, returns }, row, rows = 200) => {
  const period = row - rows + returns.length;
  return Array.from(values.subarray(period * assets.length, (period + 1) * assets.length));
};

/** #1 has no price from row 160 to 165, and reopens 30% up. #3 has none when the first decision is made. */
const halted = blanked(randomRows(200, 5, 1), [1, 160, 166], [3, 148, 152]);
halted[166][1] = 0.3;
const source = randomRows(200, 5, 2);
const timing = { periods: 50, window: 120 };

/** What an asset's weight before `row` has drifted to, in a backtest without costs. */
const driftedTo = (result, rows, row, column) =>
  (heldOn(result, row - 1)[column] * (1 + (rows[row - 1][column] || 0))) / (1 + result.returns[row - 151]);

test.each(golden.cases)("NumPy's loop agrees on $options", ({ options, sharpe, totalReturn }) => {
  const rows = golden.returns.map((row) => row.map((value) => value ?? Number.NaN));
  for (const run of [backtest, reference.backtest]) {
    const { metrics } = run(rows, options);
    expectClose([metrics.sharpe, metrics.totalReturn], [sharpe, totalReturn], 1e-7);
  }
});

const bounds = [0.05, 0.4];
const groups = [{ name: "pair", assets: [0, 1], max: 0.45 }];
const SOLVED_BY_BOTH = [
  ...["equal", "random", "max-sharpe", "min-variance", "mean-variance", "risk-parity", "hrp"],
  ...["transfer", "transfer-equal", "transfer-penalty", "pool"],
].flatMap((kind) => [{ kind }, { kind, bounds, groups }]);

test.each([
  ...SOLVED_BY_BOTH,
  { kind: "fixed", weights: [0.6, 0.5, -0.3, 0.1, 0.1] },
  { kind: "min-variance-short", maxLeverage: 1.4 },
  { kind: "min-tracking-error", benchmark: [0.2, 0.3, 0.1, 0.2, 0.2] },
  { kind: "mean-variance", tradingCost: 0.001, maxTurnover: 0.3 },
  { kind: "min-variance", maxAssets: 3 },
  { kind: "target-volatility", volatility: 0.012 },
  { kind: "min-risk" },
  { kind: "max-ratio" },
  { kind: "risk-parity", minMean: -0.01 },
  { kind: "transfer", candidates: ["hrp", "equal", { kind: "fixed", weights: [0.2, 0.5, 0, 0.1, 0.2] }] },
  ({ assets }) => assets.map((_, i) => (i + 1) / 15),
  networkStrategy({ kind: "ff-nn-sc-i", width: 4, window: 5 }),
])("%j neither buys nor sells without a price, and stays fully invested", (strategy) => {
  const result = backtest(halted, { strategy, sources: [source], ...timing });
  for (const row of [150, 151, 152]) expect(heldOn(result, row)[3]).toBe(0);
  for (let row = 161; row <= 166; row++)
    expect(heldOn(result, row)[1]).toBeCloseTo(driftedTo(result, halted, row, 1), 14);
  for (let row = 150; row < 200; row++) expect(sumOf(heldOn(result, row))).toBeCloseTo(1, 6);
});

test.each(SOLVED_BY_BOTH)("the reference agrees on %j", (strategy) => {
  const options = { strategy, sources: [source], ...timing, rebalanceEvery: 4 };
  expectClose(
    backtest(halted, options).weights.values,
    reference.backtest(halted, options).weights.values,
    1e-5,
  );
});

test("1/N and a benchmark's weights follow the same rule", () => {
  const weights = [0.1, 0.4, 0.1, 0.3, 0.1];
  const own = (strategy) => backtest(halted, { strategy, ...timing, cost: 0.001, benchmark: weights });
  const { benchmark, tracking } = own("min-variance");
  expect(benchmark.returns).toEqual(own("equal").returns);
  expect(tracking.benchmark.returns).toEqual(own({ kind: "fixed", weights }).returns);
});

test("a function is told which assets cannot trade, and does not earn their jump", () => {
  const strategy = (_, { unpriced }) => (unpriced.includes(1) ? [0, 1, 0, 0, 0] : [1, 0, 0, 0, 0]);
  const { returns } = backtest(halted, { strategy, ...timing });
  expect([...returns.subarray(11, 18)]).toEqual([0, 0, 0, 0, 0, 0, halted[167][0]]);
});

test("a holding that a halt makes stale is not sold before it breaks", () => {
  const rows = blanked(randomRows(200, 3, 3), [0, 160, 200]);
  for (const strategy of ["equal", "risk-parity", { kind: "min-variance", bounds: [0.1, 1] }]) {
    const result = backtest(rows, { strategy, periods: 50, window: 8 });
    expect(heldOn(result, 169)[0]).toBeCloseTo(driftedTo(result, rows, 169, 0), 14);
    expect([heldOn(result, 169)[0] > 0, heldOn(result, 170)[0]]).toEqual([true, 0]);
  }
});

test("a row without any price changes nothing", () => {
  const rows = randomRows(200, 3, 4).with(170, new Array(3).fill(Number.NaN));
  const result = backtest(rows, { strategy: "max-sharpe", ...timing });
  expect(heldOn(result, 171)).toEqual(heldOn(result, 170));
  expect(codesOf(result)).not.toContain("limit-missed");
});

describe("limits that a frozen weight puts out of reach", () => {
  const falling = blanked(
    randomRows(200, 4, 5).map((row, t) => (t === 160 ? [0, -0.2, -0.2, -0.2] : row)),
    [0, 160, 165],
  );

  test("its own cap and its group's give way, and the others hold", () => {
    const limits = { bounds: [0, 0.4], groups: [{ assets: [0, 1], max: 0.35, min: 0.35 }] };
    const strategy = { kind: "min-variance", ...limits, bounds: [[0.35, 0, 0, 0], 0.4] };
    const result = backtest(falling, { strategy, ...timing });
    const [frozen, sibling, ...others] = heldOn(result, 161);
    expectClose([frozen, sibling, sumOf(others)], [0.35 / 0.87, 0, 0.52 / 0.87]);
    expect(Math.max(...others)).toBeLessThanOrEqual(0.4);
    expect(codesOf(result)).toEqual(["limit-missed"]);
  });

  test("what the caps leave over is cash", () => {
    const options = { strategy: { kind: "min-variance", bounds: [0, 0.3] }, periods: 38, window: 120 };
    for (const run of [backtest, reference.backtest]) {
      const result = run(falling, options);
      expect(heldOn(result, 162)).toEqual([0, 0.3, 0.3, 0.3]);
      expect(sumOf(heldOn(result, 166))).toBeCloseTo(1, 12);
      expect(result.warnings).toMatchObject([
        { message: expect.stringMatching(/not met at 4 of 38 decisions/) },
      ]);
    }
  });

  test("failing that, nothing is rebalanced if no limit may give way", () => {
    const groups = [
      { assets: [0, 1], max: 0.5 },
      { assets: [2, 3], min: 0.5 },
      { assets: [1], min: 0.25 },
    ];
    for (const run of [backtest, reference.backtest]) {
      const result = run(falling, { strategy: { kind: "equal", groups, relax: [] }, ...timing });
      expectClose(heldOn(result, 161), [0.25 / 0.85, 0.2 / 0.85, 0.2 / 0.85, 0.2 / 0.85]);
      expect(codesOf(result)).toContain("limit-missed");
    }
  });
});

describe("allocate", () => {
  const rows = blanked(randomRows(100, 4, 6), [2, 98, 100]);
  const without = rows.map((row) => row.toSpliced(2, 1));

  test.each(["equal", "min-variance", "max-sharpe", "risk-parity", "hrp"])("%s buys none", (strategy) => {
    const portfolio = allocate(rows, { strategy });
    expectClose(portfolio.weights, [...allocate(without, { strategy }).weights].toSpliced(2, 0, 0), 1e-9);
    expect(portfolio.warnings).toMatchObject([{ code: "unpriced", message: expect.stringMatching(/#2/) }]);
  });

  test("what is held stays", () => {
    const current = [0.3, 0, 0.4, 0.3];
    expectClose(allocate(rows, { strategy: { kind: "equal", current } }).weights, [0.2, 0.2, 0.4, 0.2]);
    const fixed = allocate(rows, { strategy: { kind: "fixed", weights: [0.6, 0.2, 0.2, 0], current } });
    expectClose(fixed.weights, [0.45, 0.15, 0.4, 0]);
    const network = { ...networkStrategy({ kind: "ff-nn-sc-i", width: 4, window: 5 }), current };
    expect(allocate(rows, { strategy: network }).weights[2]).toBe(0.4);
    const budgeted = allocate(rows, { strategy: { kind: "equal", current, budget: 0.7 } });
    expectClose(budgeted.weights, [0.1, 0.1, 0.4, 0.1]);
    const capped = allocate(rows, { strategy: { kind: "min-variance", current, bounds: [0, 0.25] } });
    expectClose([capped.weights[2], sumOf(capped.weights)], [0.4, 1]);
    expect(Math.max(...capped.weights.toSorted().subarray(0, 3))).toBeLessThanOrEqual(0.25);
    expect(capped.binding.map(({ name }) => name)).not.toContain("#2");
    expect(codesOf(capped)).toEqual(["unpriced", "limit-missed"]);
  });

  test.each(["min-variance", "max-sharpe", "min-risk", "hrp"])(
    "%s keeps a holding that is past its group's cap",
    (kind) => {
      const groups = [{ assets: [1, 2], max: 0.3 }];
      const { weights } = allocate(rows, { strategy: { kind, groups, current: [0.3, 0.1, 0.4, 0.2] } });
      expectClose([weights[1], weights[2], sumOf(weights)], [0, 0.4, 1], 1e-10);
    },
  );

  test("limits that the others cannot meet are refused, with the asset's name", () => {
    const strategy = { kind: "min-variance", bounds: [0, 0.3] };
    expectError(() => allocate(rows, { strategy }), "infeasible", /#2 cannot trade without a price/);
  });
});

describe("a rule that fits nothing needs no window", () => {
  const rows = blanked(randomRows(200, 3, 7), [1, 0, 145], [2, 0, 160], [0, 170, 185]);
  const weights = [0.4, 0.3, 0.3];

  test("an asset joins after its first return, and again after a break", () => {
    const result = backtest(rows, { strategy: { kind: "fixed", weights }, periods: 50 });
    expectClose(
      [160, 161, 185, 186].flatMap((row) => heldOn(result, row)),
      [4 / 7, 3 / 7, 0, ...weights, 0, 0.5, 0.5, ...weights],
    );
    expect(result.warnings).toEqual([]);
  });

  test("so it does in a benchmark, beside a strategy that is fitted", () => {
    const late = blanked(randomRows(200, 3, 7), [2, 0, 160]);
    const { tracking } = backtest(late, { strategy: "hrp", periods: 50, benchmark: weights });
    expect(tracking.benchmark.returns).toEqual(
      backtest(late, { strategy: { kind: "fixed", weights }, periods: 50 }).returns,
    );
  });

  test("today's weights are scored on the rows that all assets have", () => {
    const portfolio = allocate(rows, { strategy: "equal" });
    expectClose(portfolio.weights, [1 / 3, 1 / 3, 1 / 3]);
    expect(portfolio.mean).toBeCloseTo(sumOf(rows.slice(186).flat()) / 42, 15);
    expect(codesOf(portfolio)).toEqual(["late-start"]);
  });
});

test("transfer starts afresh after decisions that had nothing to hold", () => {
  const rows = blanked(randomRows(260, 2, 8), [0, 100, 115], [1, 100, 115]);
  const options = { strategy: "transfer", sources: [randomRows(260, 2, 9)], periods: 200, window: 40 };
  expectClose(backtest(rows, options).weights.values, reference.backtest(rows, options).weights.values, 1e-5);
});
