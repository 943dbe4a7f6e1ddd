import { expect, test } from "vitest";
import { join, readReturns, readTable, toReturns, writeCsv } from "../../bindings/csv/index.ts";
import { minVariance } from "../../bindings/index.ts";

const TEXT = "Date,A,B\n2024-01-02,$10,$20\n2024-01-03,$11,\n2024-01-04,$12,$21\n2024-01-05,$11,$23";
const throughJson = (value) => JSON.parse(JSON.stringify(value));

test("tables come back from JSON", () => {
  const [prices, returns] = [readTable(TEXT), readReturns(TEXT)];
  for (const table of [prices, returns, toReturns(prices), join([prices])])
    expect(throughJson(table).values).toEqual(
      Array.from(table.values, (value) => (Number.isNaN(value) ? null : value)),
    );
  expect(toReturns(join([throughJson(prices)])).values).toEqual(returns.values);
  expect(writeCsv(throughJson(prices))).toBe(writeCsv(prices));
  expect(minVariance(throughJson(returns))).toEqual(minVariance(returns));
});
