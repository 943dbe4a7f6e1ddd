import { expect, test } from "vitest";
import { sharpeGap } from "../../bindings/backtest/metrics.ts";
import { studentQuantile } from "../../bindings/backtest/sampling-error.ts";
import { Random } from "../../bindings/data/random.ts";
import { backtest } from "../../bindings/index.ts";

const RUNS = 4000;

/** How often the true gap of 0 is covered, for two series of one distribution with a correlation of 0.8. */
function coverage(rows, persistence) {
  const random = new Random(rows);
  const covered = { twoErrors: 0, margin: 0 };
  const [own, other] = [new Float64Array(rows), new Float64Array(rows)];
  let [x, y] = [0, 0];
  for (let run = 0; run < RUNS; run++) {
    for (let t = -10; t < rows; t++) {
      const shock = random.normal();
      x = persistence * x + shock;
      y = persistence * y + 0.8 * shock + 0.6 * random.normal();
      if (t < 0) continue;
      own[t] = 0.05 + x;
      other[t] = 0.05 + y;
    }
    const { sharpe, standardError, margin } = sharpeGap(own, other);
    covered.twoErrors += Number(Math.abs(sharpe) <= 2 * standardError) / RUNS;
    covered.margin += Number(Math.abs(sharpe) <= margin) / RUNS;
  }
  return covered;
}

test.each([0, 0.2, 0.4])("at an autocorrelation of %d, intervals cover the true gap", (persistence) => {
  for (const rows of [3, 5, 10, 20, 60, 250, 1000]) {
    const { twoErrors, margin } = coverage(rows, persistence);
    expect(margin, `${rows} rows`).toBeGreaterThan(0.92);
    if (rows < 250) continue;
    expect(twoErrors).toBeGreaterThan(0.93);
    expect(margin).toBeLessThan(0.965);
  }
});

test("Student's quantiles are SciPy's", () => {
  const quantiles = { 1: 12.7062, 4: 2.7764, 5: 2.5706, 10: 2.2281, 30: 2.0423, 1000: 1.9623 };
  for (const [freedom, quantile] of Object.entries(quantiles))
    expect(studentQuantile(Number(freedom))).toBeCloseTo(quantile, 3);
});

test("equal series have no error, and two periods have an unknown one", () => {
  const series = Float64Array.of(0.01, -0.02, 0.03, 0);
  expect(sharpeGap(series, series)).toEqual({ sharpe: 0, standardError: 0, margin: 0 });
  expect(sharpeGap(series.slice(0, 2), series.slice(2))).toMatchObject({ standardError: NaN, margin: NaN });
});

test("the rounding in the returns of a price that accrues is no risk", () => {
  const rows = Array.from({ length: 60 }, (_, t) => [1.0002 ** (t + 1) / 1.0002 ** t - 1, Math.sin(t) / 50]);
  const { metrics, gap } = backtest(rows, { strategy: "min-variance", periods: 40 });
  expect(metrics).toMatchObject({ volatility: 0, sharpe: Infinity });
  expect(gap.standardError).toBeLessThan(1);
});
