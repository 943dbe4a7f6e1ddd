import { expect, test } from "vitest";
import { meanVariance, minVariance } from "../../bindings/index.ts";
import problems from "../golden/holdings.json" with { type: "json" };
import { readData } from "../support/data.ts";
import { parseOrLibrary } from "../support/or-library.ts";

test.each(problems)(
  "$problem at a risk aversion of $riskAversion: the best known ten holdings, proved",
  ({ problem, riskAversion, objective }) => {
    const market = parseOrLibrary(readData(`orlib/${problem}.txt`));
    const few = { maxAssets: 10, minPosition: 0.01 };
    const { weights, mean, volatility, optimalityGap } = riskAversion
      ? meanVariance(market, { ...few, riskAversion })
      : minVariance(market, few);
    const held = weights.filter((weight) => weight !== 0);
    expect(held.length).toBeLessThanOrEqual(10);
    expect(Math.min(...held)).toBeGreaterThanOrEqual(0.01);
    expect(riskAversion ? mean - (riskAversion / 2) * volatility ** 2 : volatility).toBeCloseTo(
      objective,
      11,
    );
    expect(optimalityGap).toBe(0);
  },
);
