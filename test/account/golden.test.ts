import { describe, expect, test } from "vitest";
import { rebalance } from "../../bindings/account/index.ts";
import { verify } from "../../bindings/reference/index.ts";
import golden from "../golden/accounts.json" with { type: "json" };

const BASIS_POINT = 1e-4;

describe.each(golden)("$market.prices.length assets", ({ market, cases }) => {
  test.each(cases)("$name", ({ account, policy, trades, loss, isProved }) => {
    const options = { kind: "rebalance", account, ...policy };
    const result = rebalance(account, market, policy);
    const { worth } = result;
    expect(verify(result, market, options).faults).toEqual([]);
    expect(verify({ trades }, market, options).loss).toBeCloseTo(loss, 5);

    const isSmall = market.prices.length <= 10;
    const tolerance = (isSmall ? 0.01 : policy.lotSize === 0 ? 0.05 : 1) * BASIS_POINT * worth;
    expect(result.loss).toBeLessThanOrEqual(loss + tolerance);
    // The golden optimum has the rounding of its own solver.
    expect(result.loss - result.gap).toBeLessThanOrEqual(loss + 1e-8 * worth);
    if (!isProved) return;
    expect(result.loss).toBeGreaterThanOrEqual(loss - tolerance);
    expect(result.gap).toBeLessThanOrEqual(tolerance);
  });
});
