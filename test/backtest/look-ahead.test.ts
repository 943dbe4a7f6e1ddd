/** From file text to decisions: what happens to later cells never changes an earlier decision. */
import fc from "fast-check";
import { expect, test } from "vitest";
import { readReturns, readTable } from "../../bindings/csv/index.ts";
import { Random } from "../../bindings/data/random.ts";
import { backtest } from "../../bindings/index.ts";
import { csv, priceRows, weekday } from "../cli/command.ts";
import { expectClose } from "../support/expect.ts";

const [ROWS, FIRST_SCORED] = [200, 130];
const ASSETS = [..."ABCDEFG"];

const gap = fc.record({
  column: fc.integer({ min: 1, max: 3 }),
  from: fc.nat(ROWS),
  length: fc.constantFrom(1, 4, 12, ROWS),
});
const cases = fc.record({
  seed: fc.nat(),
  strategy: fc.constantFrom("equal", "max-sharpe", "hrp", "transfer", "pool", {
    kind: "mean-variance",
    tradingCost: 0.001,
  }),
  window: fc.constantFrom(undefined, 60),
  rebalanceEvery: fc.constantFrom(1, "week"),
  /** Gaps that both versions have, and gaps that only the second has, after the cut. */
  shared: fc.array(gap, { maxLength: 2 }),
  later: fc.array(gap, { maxLength: 3 }),
  cut: fc.integer({ min: FIRST_SCORED + 1, max: ROWS - 2 }),
  appended: fc.constantFrom(0, 15),
});

const blank = (rows, gaps, earliest) =>
  rows.map((row, at) =>
    row.map((cell, column) =>
      at > earliest &&
      gaps.some((own) => own.column === column && at > own.from && at <= own.from + own.length)
        ? ""
        : cell,
    ),
  );

test("blanking, changing or appending later cells, in a target, a source or a file of rates", () => {
  let compared = 0;
  const property = fc.property(cases, ({ seed, shared, later, cut, appended, ...options }) => {
    const run = (isAltered) => {
      const count = ROWS + (isAltered ? appended : 0);
      const random = new Random(seed);
      const alter = (rows, firstUnknown) =>
        blank(rows, isAltered ? later : [], firstUnknown).map((row, at) =>
          isAltered && at > firstUnknown
            ? row.map((cell, i) => (i > 0 && cell ? cell * (1 + 0.05 * random.uniform()) : cell))
            : row,
        );
      const read = (index, firstUnknown) =>
        readReturns(csv(alter(blank(priceRows(ASSETS, count, seed + index), shared, 0), firstUnknown)), {
          missing: "keep",
        });
      const rates = [
        ["Date", "Rate"],
        ...Array.from({ length: count }, (_, day) => [weekday(day), 1e-5 * (1 + (day % 7))]),
      ];
      const { values, assets, dates } = readTable(
        csv(rates.map((row, at) => (isAltered && at > cut ? [row[0], 2e-4] : row))),
      );
      const target = read(0, cut);
      // A source may close after the target, so its row of the last known day is unknown too.
      const { weights } = backtest(target, {
        ...options,
        sources: [read(1, cut - 1)],
        riskFree: { values, assets, dates },
        periods: target.dates.filter((date) => date >= weekday(FIRST_SCORED)).length,
      });
      return weights.values.subarray(0, ASSETS.length * (cut - FIRST_SCORED + 1));
    };
    let before: Float64Array;
    try {
      before = run(false);
    } catch (error) {
      // Gaps may leave too few rows before the first decision.
      return fc.pre(error.code !== "too-short") ?? expect.fail(error.message);
    }
    // More decisions share other running sums, which moves the last digits and, through a search, a few more.
    expectClose(run(true), before, appended ? 1e-7 : 0);
    compared++;
  });
  fc.assert(property, { seed: 1, numRuns: 150 });
  expect(compared).toBe(150);
});
