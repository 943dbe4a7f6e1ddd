/** What one workspace of a run leaves to the next. */
import { expect, test, vi } from "vitest";
import { Random } from "../../bindings/data/random.ts";
import { Excerpt } from "../../bindings/decisions/excerpt.ts";
import { allocate, backtest } from "../../bindings/index.ts";
import { core } from "../../bindings/wasm/core.ts";
import { Model } from "../../bindings/wasm/model.ts";
import { RowStore } from "../../bindings/wasm/row-store.ts";
import { expectClose } from "../support/expect.ts";
import { blanked, randomRows } from "../support/problems.ts";
import { rowOf, tableOf } from "./markets.ts";

test.each([3, 200])("each excerpt of %i assets has its own rows and columns, whatever came before", (n) => {
  const random = new Random(3);
  const all = [...Array(n).keys()];
  const table = tableOf(all.map(String), 80, (row, i) => 1000 * row + i);
  core.run((job) => {
    const store = new RowStore(job);
    for (let start = 1; start < 70; start += 1 + (start % 4)) {
      const columns = all.filter((i) => i === 1 || start < 3 || random.uniform() > 0.3);
      const rows = Array.from({ length: 1 + Math.floor(9 * random.uniform()) }, (_, k) => start + k);
      const excerpt = new Excerpt(table, { start, end: start + rows.length }, columns);
      store.restart(excerpt, 80);
      for (const series of [undefined, Float64Array.from(rows, (row) => -row), undefined]) {
        const expected = rows.flatMap((row) => [
          ...columns.map((i) => 1000 * row + i),
          ...(series ? [-row] : []),
        ]);
        expect([...job.take(store.load(excerpt, series), expected.length)]).toEqual(expected);
      }
    }
  });
});

const [ROWS, WINDOW, PERIODS, STEP] = [230, 90, 120, 6];
const TIMING = { window: WINDOW, periods: PERIODS, rebalanceEvery: STEP };

/** The first and the last asset list late, ten do so together, and others pause. An outlier leaves the window on the way. */
function changing(n) {
  const rows = randomRows(ROWS, n, n);
  rows[62][4] = 100;
  const together = Array.from({ length: 10 }, (_, k) => [10 + k, 0, 100]);
  const pauses = [5, 6, 7].map((column, k) => [column, 111 + 24 * k, ROWS]);
  return blanked(rows, [0, 0, 30], [n - 1, 0, 43], [2, 0, 44], [3, 0, 66], ...together, ...pauses);
}

test.each([
  [25, { kind: "min-variance" }, true],
  [25, { kind: "max-sharpe", estimator: "ledoit-wolf" }, true],
  [25, { kind: "min-variance", estimator: "nonlinear" }, true],
  [25, { kind: "min-variance", estimator: { kind: "exponential", halfLife: 30 } }, false],
  [70, { kind: "hrp" }, true],
  [70, { kind: "nco", linkage: "ward" }, true],
])("on %i changing assets, each decision of %j is that of a fit on its own", (n, strategy, inherits) => {
  const rows = changing(n);
  const inherit = vi.spyOn(Model.prototype, "inherit");
  const { weights } = backtest(rows, { strategy, ...TIMING });
  expect(inherit.mock.calls.length > 3).toBe(inherits);
  inherit.mockRestore();
  for (let period = STEP; period < PERIODS; period += STEP) {
    const end = ROWS - PERIODS + period;
    // An asset that has just paused keeps its weight.
    if ([0, 24, 48].some((lapse) => period > lapse && period <= lapse + 10)) continue;
    const alone = allocate(rows.slice(0, end), { strategy: { ...strategy, window: WINDOW } });
    expectClose(rowOf(weights, period), alone.weights, 1e-9);
  }
});

test("later listings, gaps and returns change no bit of a decision on inherited moments", () => {
  const [rows, cut] = [changing(70), 170];
  const altered = blanked(
    rows.map((row, t) => (t < cut ? row : row.map((value) => -2 * value))),
    [30, cut, ROWS],
  );
  const [before, after] = [rows, altered].map((own) =>
    backtest(own, { strategy: "hrp", ...TIMING }).weights.values.subarray(0, 70 * (cut - ROWS + PERIODS + 1)),
  );
  expect(after).toEqual(before);
});
