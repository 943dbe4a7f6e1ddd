import fc from "fast-check";
import { expect, test } from "vitest";
import { backtest } from "../../bindings/index.ts";
import { STRATEGY_NAMES } from "../../bindings/strategies/table.ts";
import { randomRows, tableOf, weekdays } from "../support/problems.ts";

const [ROWS, PERIODS] = [160, 12];
const NEEDED = {
  "min-tracking-error": { benchmark: { A0: 0.9, A1: 0.1 }, bounds: [0, 0.6] },
  fixed: { weights: { A0: 0.6, A1: 0.4 } },
  "target-mean": { mean: 0.002 },
  "target-volatility": { volatility: 0.012 },
  transfer: { candidates: ["equal", "min-variance"] },
};

const settings = fc.record({
  seed: fc.nat(),
  assets: fc.constantFrom(2, 5, 50),
  isDated: fc.boolean(),
  window: fc.constantFrom(undefined, 140),
  lag: fc.constantFrom(0, 2),
  decision: fc.nat(PERIODS - 1),
});

test.each(STRATEGY_NAMES)("%s: no row that a decision cannot know changes one bit of it", (kind) => {
  const property = fc.property(settings, ({ seed, assets, isDated, window, lag, decision }) => {
    const known = ROWS - PERIODS + decision - lag;
    const heldWith = (futureSeed) => {
      const market = (index, firstUnknown) => {
        const rows = [
          ...randomRows(firstUnknown, assets, seed + index),
          ...randomRows(ROWS - firstUnknown, assets, futureSeed + index),
        ];
        return tableOf(rows, isDated ? weekdays(ROWS) : undefined);
      };
      const riskFree = Array.from({ length: ROWS }, (_, row) => 1e-5 * (row < known ? row % 7 : futureSeed));
      // A dated source may close after the target, so its row of the last known day is unknown too.
      const options = {
        strategy: { kind, ...NEEDED[kind] },
        sources: [market(1, isDated ? known - 1 : known)],
        periods: PERIODS,
      };
      return backtest(market(0, known), { ...options, window, lag, riskFree }).weights.values.subarray(
        0,
        (decision + 1) * assets,
      );
    };
    expect(heldWith(1)).toEqual(heldWith(3));
  });
  fc.assert(property, { seed: 1, numRuns: 12 });
});
