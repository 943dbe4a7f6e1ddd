import fc from "fast-check";
import { expect, test } from "vitest";
import { IdleRows } from "../../bindings/data/idle-rows.ts";
import { countChanges, Liveness } from "../../bindings/data/liveness.ts";
import { datesEvery, weekdays } from "../support/dates.ts";
import { expectError } from "../support/expect.ts";

/** A column a string: "x" moves, "0" stands still and "." is missing. */
function tableOf(columns, dates?) {
  const cell = { x: 0.01, 0: 0, ".": Number.NaN };
  const values = [...columns[0]].flatMap((_, row) => columns.map((column) => cell[column[row]]));
  return { values: Float64Array.from(values), assets: columns.map((_, at) => "ABCDEF"[at]), dates };
}
const liveRows = (column, dates?) => {
  const liveness = new Liveness(tableOf([column], dates));
  return [...column].map((_, row) => (liveness.isLive(0, row) ? "L" : "-")).join("");
};

test("an asset is live from its first value to its tenth missing row, and again from its next value", () => {
  expect(liveRows("..x.........x")).toBe("--LLLLLLLLLLL");
  expect(liveRows("x...........xx")).toBe("LLLLLLLLLL--LL");
  expect(liveRows("...")).toBe("---");
});

test("weekends do not count, two weekly rows do, and so do days that the table skips", () => {
  expect(liveRows("x...............", datesEvery(1, 16))).toBe("LLLLLLLLLLLLLL--");
  expect(liveRows("x.x..x", datesEvery(7, 6))).toBe("LLLL-L");
  expect(liveRows("xxxxxx.x", weekdays(17).toSpliced(6, 9))).toBe("LLLLLL-L");
});

test("a history starts at the first return, and after the return that ends a break", () => {
  const liveness = new Liveness(tableOf(["..xxxxxxxxxxxxxx", "x..........xxxxx"]));
  const eligibleFrom = (start) => liveness.eligible({ start, end: 16 });
  expect([1, 2, 11, 12].map(eligibleFrom)).toEqual([[], [0], [0], [0, 1]]);
  expect(eligibleFrom(13)).toBe(eligibleFrom(14));
});

test("eligibility follows its definition on any window, and ignores later rows", () => {
  const run = fc.tuple(fc.constantFrom("x", "x", "0", "."), fc.integer({ min: 1, max: 14 }));
  const column = fc.array(run, { minLength: 20 }).map((runs) =>
    runs
      .map(([cell, length]) => cell.repeat(length))
      .join("")
      .padEnd(100, "x")
      .slice(0, 100),
  );
  const row = fc.integer({ min: 0, max: 99 });
  const property = fc.property(
    fc.array(column, { minLength: 1, maxLength: 4 }),
    row,
    row,
    (columns, a, b) => {
      const window = { start: Math.min(a, b), end: Math.max(a, b) + 1 };
      const expected = columns.flatMap((cells, at) => {
        const past = cells.slice(0, window.end);
        const start = Math.max(
          past.search(/[^.]|$/),
          past.replace(/^\.+/, (gap) => "_".repeat(gap.length)).match(/^.*\.{10}.?/)?.[0].length ?? 0,
        );
        const idle = past.slice(window.start).replaceAll("x", "").length;
        const rows = window.end - window.start;
        return start <= window.start && (2 * idle <= rows || rows < 5) ? [at] : [];
      });
      expect(new Liveness(tableOf(columns)).eligible(window)).toEqual(expected);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("without a window, fits start with the latest live asset, unless that leaves under a tenth", () => {
  const liveness = new Liveness(tableOf(["x".repeat(40), "xx".padStart(21, ".").padEnd(40, "x")]));
  expect(liveness.commonStart(19)).toEqual({ start: 0, warnings: [] });
  expectError(() => liveness.commonStart(21), "too-short", /B .* 2 of 21 rows.*window/);
  expect(liveness.commonStart(30)).toMatchObject({ start: 19, warnings: [{ code: "late-start" }] });
});

test("an infinite value is named", () =>
  expectError(
    () => new Liveness({ values: Float64Array.of(0, -Infinity), assets: ["A"] }),
    "not-finite",
    /A at row 1/,
  ));

test("changes of eligibility count assets, not moves", () =>
  expect(countChanges([[0, 1], [0], [0, 1, 2], [0, 2]], 5)).toEqual({ joined: 2, left: 1, neverHeld: 2 }));

test("gaps and zeros are found wherever they lie among the blocks of rows", () => {
  const runs = fc.array(fc.tuple(fc.constantFrom(..."x0."), fc.integer({ min: 1, max: 40 })), {
    minLength: 1,
  });
  const length = fc.constantFrom(1, 31, 32, 33, 64, 99);
  fc.assert(
    fc.property(fc.array(runs, { minLength: 1, maxLength: 3 }), length, (all, rows) => {
      const columns = all.map((own) => own.map(([cell, count]) => cell.repeat(count)).join(""));
      const table = tableOf(columns.map((column) => column.padEnd(rows, ".").slice(0, rows)));
      const idle = new IdleRows(table, "returns");
      expect(new Liveness(table).filledValues()).toEqual(table.values.map((value) => value || 0));
      columns.forEach((column, i) => {
        const cells = column.padEnd(rows, ".").slice(0, rows);
        const gaps = [...cells.matchAll(/\.+/g)].map(({ 0: run, index }) => ({
          start: index,
          end: index + run.length,
        }));
        expect(idle.gaps[i] ?? []).toEqual(gaps);
        expect(idle.upTo(i, rows)).toBe(cells.replaceAll("x", "").length);
      });
    }),
    { seed: 1 },
  );
});
