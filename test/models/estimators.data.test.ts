import { expect, test } from "vitest";
import { readReturns } from "../../bindings/csv/index.ts";
import { selectColumns } from "../../bindings/data/table.ts";
import { backtest } from "../../bindings/index.ts";
import { readData } from "../support/data.ts";

const stocks = selectColumns(readReturns(readData("us/sp500_prices.csv.gz")), [...Array(150).keys()]);

test.each(["nonlinear", "oas", "ledoit-wolf"])(
  "under a half-life, %s is no worse on a longer window",
  (kind) => {
    const strategy = { kind: "min-variance-short", estimator: { kind, halfLife: 30 } };
    const [short, long] = [120, 1000].map(
      (window) =>
        backtest(stocks, { strategy, window, periods: 5040, rebalanceEvery: 21 }).metrics.volatility,
    );
    expect(long / short).toBeLessThan(1.03);
  },
);
