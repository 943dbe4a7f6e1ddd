/** Listings, delistings, suspensions and calendars. */
import { describe, expect, test } from "vitest";
import { allocate, backtest, maxSharpe, metrics, transfer } from "../../bindings/index.ts";
import { networkStrategy } from "../../bindings/network/index.ts";
import * as reference from "../../bindings/reference/index.ts";
import { expectClose, expectError } from "../support/expect.ts";
import { blanked, randomRows, tableOf, weekdays } from "../support/problems.ts";

const heldAt = ({ weights: { values, assets } }, period) =>
  Array.from(values.subarray(period * assets.length, (period + 1) * assets.length));
const codesOf = ({ warnings }) => warnings.map(({ code }) => code);

/** A1 lists at row 70, A2 ends at row 130, and A3 is suspended from row 100 to 120. */
const changing = blanked(randomRows(220, 5, 1), [1, 0, 70], [2, 130, 220], [3, 100, 120]);
const daily = { periods: 160, window: 40 };

describe("rule 4", () => {
  test("1/N holds an asset from when it has a whole window until its tenth missing row", () => {
    const result = backtest(changing, { strategy: "equal", ...daily });
    const holders = (row) => heldAt(result, row - 60).flatMap((weight, i) => (weight > 0 ? [i] : []));
    expect([109, 110, 139, 140, 160, 161].map(holders)).toEqual([
      [0, 2, 3, 4],
      [0, 1, 2, 4],
      [0, 1, 2, 4],
      [0, 1, 4],
      [0, 1, 4],
      [0, 1, 3, 4],
    ]);
    expect(result.returns[125 - 60]).toBeCloseTo(
      [0, 1, 2, 4].reduce((sum, i) => sum + changing[125][i], 0) / 4,
      15,
    );
    expect(result.census).toEqual({ joined: 2, left: 2, neverHeld: 0 });
    expect(result.benchmark.returns).toEqual(result.returns);
  });

  test.each(["max-sharpe", "min-variance", "hrp", "risk-parity"])(
    "%s decides as it would on a table of the eligible assets alone",
    (kind) => {
      const strategy = { kind, estimator: "ledoit-wolf" };
      const result = backtest(changing, {
        strategy: { ...strategy, bounds: [0, [0.4, 0.5, 0.5, 0.5, 0.45]] },
        ...daily,
      });
      for (const [row, columns] of [
        [99, [0, 2, 3, 4]],
        [125, [0, 1, 2, 4]],
        [150, [0, 1, 4]],
        [219, [0, 1, 3, 4]],
      ]) {
        const rows = changing.slice(row - 40, row).map((values) => columns.map((i) => values[i] || 0));
        const caps = columns.map((i) => [0.4, 0.5, 0.5, 0.5, 0.45][i]);
        const { weights } = allocate(rows, { strategy: { ...strategy, bounds: [0, caps] } });
        expectClose(
          heldAt(result, row - 60),
          [0, 1, 2, 3, 4].map((i) => weights[columns.indexOf(i)] ?? 0),
          1e-9,
        );
      }
    },
  );

  test("what was held of an asset that leaves is sold, and the sale costs", () => {
    const rows = blanked(
      Array.from({ length: 40 }, () => [0.01, 0.01]),
      [1, 20, 40],
    );
    const { returns } = backtest(rows, {
      strategy: "equal",
      periods: 20,
      window: 10,
      rebalanceEvery: 10,
      cost: 0.01,
    });
    const stranded = 1 / (1 + 1.01 ** 10);
    expect(returns[10]).toBeCloseTo(1.01 * (1 - 0.01 * 2 * stranded) - 1, 14);
  });

  test("a stale price gets no weight, and the warning names budget", () => {
    const rows = randomRows(50, 3, 2).map((row, t) => (t < 38 ? row.with(1, 0) : row));
    const { weights, warnings } = allocate(rows, { strategy: "min-variance" });
    expect(weights[1]).toBe(0);
    expect(warnings).toMatchObject([
      { code: "constant-asset", message: expect.stringMatching(/#1.*budget/) },
    ]);
  });

  test("with nothing to hold, a backtest holds cash and a single decision is refused", () => {
    const rows = blanked(randomRows(80, 1, 3), [0, 50, 80]);
    const result = backtest(rows, { strategy: "min-variance", periods: 50, window: 20, riskFree: 1e-4 });
    expect(result.returns.at(-1)).toBe(1e-4);
    expect(codesOf(result)).toContain("ineligible");
    expectError(() => allocate(rows, { strategy: "equal" }), "empty");
  });

  test("limits that the remaining assets cannot meet name the decision", () => {
    const strategy = { kind: "min-variance", bounds: [0, 0.3] };
    expectError(
      () => backtest(changing, { strategy, ...daily }),
      "infeasible",
      /row 139, when 3 of 5 assets are eligible/,
    );
  });

  test("optimizers still refuse gaps, and nothing takes an infinite return", () => {
    expectError(() => maxSharpe(changing), "not-finite");
    expectError(
      () => allocate(changing.with(3, [0, 0, Infinity, 0, 0]), { strategy: "equal" }),
      "not-finite",
      /#2 at row 3/,
    );
  });
});

describe("rule 5", () => {
  test("without a window, fits start at the latest listing, and later ones never join", () => {
    const rows = blanked(randomRows(200, 3, 4), [1, 0, 30], [2, 0, 160]);
    const result = backtest(rows, { strategy: "min-variance", periods: 50 });
    const common = backtest(
      rows.slice(30).map((row) => row.slice(0, 2)),
      { strategy: "min-variance", periods: 50 },
    );
    expectClose(result.returns, common.returns);
    expect(result.census.neverHeld).toBe(1);
    expect(result.warnings).toMatchObject([{ code: "late-start", message: expect.stringMatching(/window/) }]);
  });

  test("a listing that never joins is named, also where fits start at the first row", () => {
    const { warnings } = backtest(blanked(randomRows(200, 3, 4), [2, 0, 160]), {
      strategy: "hrp",
      periods: 50,
    });
    expect(warnings).toMatchObject([{ code: "late-start", message: expect.stringMatching(/#2.*window/) }]);
  });

  test("under a tenth of the rows is refused", () => {
    expectError(
      () => allocate(blanked(randomRows(200, 3, 4), [1, 0, 190]), { strategy: "hrp" }),
      "too-short",
      /#1.*window/,
    );
  });
});

describe("other strategies", () => {
  test("a function sees the drifted holdings and the eligible assets, and no NaN", () => {
    const seen = [];
    const strategy = ({ values }, { holdings, eligible }) => {
      seen.push({ holdings: [...holdings], eligible, isFinite: values.every(Number.isFinite) });
      return Array.from(holdings.fill(9), (_, i) => (eligible.includes(i) ? 1 / eligible.length : 0));
    };
    const result = backtest(changing, { strategy, ...daily });
    expect(result.returns).toEqual(result.benchmark.returns);
    expect(seen[0]).toEqual({ holdings: [0, 0, 0, 0, 0], eligible: [0, 2, 3, 4], isFinite: true });
    expectClose(
      seen[1].holdings,
      changing[60].map((value) => (0.25 * (1 + value)) / (1 + result.returns[0]) || 0),
    );
  });

  test("weight that a function puts on an asset that has ended stays in cash", () => {
    const result = backtest(changing, { strategy: () => [0.5, 0, 0.5, 0, 0], ...daily });
    expect(heldAt(result, 159)).toEqual([0.5, 0, 0, 0, 0]);
    expect(result.warnings).toMatchObject([{ code: "ineligible", message: expect.stringMatching(/#2/) }]);
  });

  test("a network drops an asset at once, and takes a new one at its next training", () => {
    const rows = blanked(randomRows(400, 3, 5), [1, 0, 120], [2, 340, 400]);
    const strategy = networkStrategy({ kind: "ff-nn-sc-i", width: 4, window: 5 }, { retrainEvery: 80 });
    const result = backtest(rows, { strategy, periods: 100, window: 200 });
    const held = [30, 50, 80].map((period) => heldAt(result, period).map((weight) => weight > 0));
    expect(held).toEqual([
      [true, false, true],
      [true, false, false],
      [true, true, false],
    ]);
    expect(heldAt(result, 50)[0]).toBe(1);
  });

  const source = blanked(randomRows(220, 5, 6), [4, 180, 220]);

  test("transfer holds what is eligible in the target and in every source", () => {
    const complete = randomRows(220, 5, 7);
    const result = transfer(complete, [source]);
    const four = transfer(
      complete.map((row) => row.slice(0, 4)),
      [source.map((row) => row.slice(0, 4))],
    );
    expect([...result.weights]).toEqual([...four.weights, 0]);
    expect([...result.allocations[1]]).toEqual([...four.allocations[1], 0]);
    expect(codesOf(result)).toEqual(["ineligible"]);
  });

  test.each(["min-variance", "transfer", "transfer-equal", "transfer-penalty", "pool"])(
    "the reference agrees on %s",
    (strategy) => {
      for (const timing of [{ periods: 120, window: 60 }, { periods: 60 }]) {
        const options = { strategy, sources: [source], rebalanceEvery: 7, ...timing };
        expectClose(
          backtest(changing, options).weights.values,
          reference.backtest(changing, options).weights.values,
          1e-5,
        );
      }
    },
  );
});

describe("calendars", () => {
  test("rebalancing by the quarter and the year", () => {
    const table = tableOf(randomRows(600, 2, 8), weekdays(600));
    const decisions = (rebalanceEvery) => {
      const days = [];
      backtest(table, {
        periods: 400,
        rebalanceEvery,
        strategy: ({ dates }) => days.push(dates.at(-1)) && [1, 0],
      });
      return days.slice(1);
    };
    expect(decisions("year")).toEqual(["2020-12-31", "2021-12-31"]);
    expect(decisions("quarter").slice(0, 3)).toEqual(["2020-12-31", "2021-03-31", "2021-06-30"]);
  });

  test.each(["transfer", "pool", "transfer-penalty"])(
    "%s cannot know a monthly source row before the next begins",
    (strategy) => {
      const months = (day) =>
        Array.from({ length: 60 }, (_, k) => new Date(Date.UTC(2016, k, day)).toISOString().slice(0, 10));
      const target = tableOf(randomRows(60, 3, 9, 0.01), months(4));
      const rows = randomRows(60, 3, 10, 0.01);
      const lastDecision = (changed) => {
        const source = tableOf(rows.with(changed, [0.05, -0.04, 0]), months(1));
        return heldAt(backtest(target, { strategy, sources: [source], periods: 1 }), 0);
      };
      // The last decision is made on November 4. The row dated November 1 may hold that month's close.
      expect(lastDecision(58)).toEqual(lastDecision(59));
      if (strategy === "pool") expect(lastDecision(57)).not.toEqual(lastDecision(59));
    },
  );

  test("a yearly rate is refused wherever the length of a year is known", () => {
    const rows = randomRows(30, 2, 11);
    const table = tableOf(rows, weekdays(30));
    for (const call of [
      () => backtest(table, { strategy: "equal", periods: 9, riskFree: 0.04 }),
      () => backtest(table, { strategy: "equal", periods: 9, riskFree: new Array(30).fill(0.04) }),
      () => allocate(rows, { strategy: "hrp", riskFree: 0.04, periodsPerYear: 252 }),
      () => maxSharpe(table, { riskFree: 0.04 }),
      () => metrics([0.01, 0.02], { riskFree: 0.04, periodsPerYear: 252 }),
    ]) {
      expectError(call, "risk-free", /per period.*1008% a year.*252/);
    }
    expect(backtest(rows, { strategy: "equal", periods: 9, riskFree: 0.04 }).metrics.sharpe).toBeLessThan(0);
  });
});
