import { expect, test } from "vitest";
import { sliceRows } from "../../bindings/data/table.ts";
import { cscv, rasCscv } from "../../bindings/study/index.ts";
import { datesEvery, monthEnds } from "../support/dates.ts";
import { expectRefusal } from "./expect.ts";
import { market } from "./market.ts";

const daily = market(8, 1100);
const few = { strategies: ["min-variance", "max-sharpe"], sizes: [4], portfolios: 4, workers: 0 };

test("each month pays for the way back from its drifted weights", async () => {
  // Months of one row, in which A gains 10% and B loses 10%: 1/N drifts to 55% and 45%, and trades 10% to return.
  const rows = Array.from({ length: 24 }, (_, t) => (t % 2 ? [0.1, -0.1] : [-0.1, 0.1]));
  const swap = { name: "swap", fit: () => (past) => (past.values.at(-1) > 0 ? [1, 0] : [0, 1]) };
  const { results } = await cscv(rows, {
    strategies: [swap],
    window: 2,
    blocks: 2,
    periodsPerYear: 12,
    cost: 0.01,
  });
  // Each of the two blocks scores ten months, and the first purchase of all is free.
  const paying = 19 / 20;
  expect(results[0].turnover).toBeCloseTo(12 * 0.1 * paying, 12);
  expect(results[0].metrics.mean).toBeCloseTo(12 * paying * Math.log(0.999), 12);
  expect(results[1].turnover).toBeCloseTo(12 * 2 * paying, 12);
  expect(results[1].metrics.mean).toBeCloseTo(12 * (Math.log(1.1) + paying * Math.log(0.98)), 12);
});

test("a cost lowers each mean by about the turnover times its rate, and the conclusions say which it was", async () => {
  const [free, charged] = [
    await rasCscv(daily, few),
    await rasCscv(daily, { ...few, cost: 0.003, workers: 2 }),
  ];
  free.results.forEach(({ turnover, metrics }, at) => {
    expect(charged.results[at].turnover).toBe(turnover);
    expect((metrics.mean - charged.results[at].metrics.mean) / (0.003 * turnover)).toBeCloseTo(1, 1);
  });
  expect(free.conclusions.at(-1)).toMatch(/^No trading cost was charged.*max-sharpe: \d+%/);
  expect(charged.conclusions.at(-1)).toMatch(/cost of 30 basis points/);
  await expectRefusal(rasCscv(daily, { ...few, cost: 30 }), "option", /basis points/);
});

test.each([
  ["weekly", datesEvery(7, 600), 52],
  ["monthly", monthEnds(300), 12],
])("%s rows are studied by the month, dated or not", async (_, dates, periodsPerYear) => {
  const { values, assets } = sliceRows(daily, 0, dates.length);
  const options = { ...few, strategies: ["min-variance", "transfer"], sourceCount: 2, blocks: 2 };
  const dated = await rasCscv({ values, assets, dates }, options);
  const undated = await rasCscv({ values, assets }, { ...options, periodsPerYear });
  expect(dated.periodsPerYear).toBe(periodsPerYear);
  for (const { results } of [dated, undated]) {
    expect(results.map(({ diverged }) => diverged)).toEqual([0, 0, 0]);
    // These rows have a deviation of about 0.8% in a portfolio of four.
    expect(results[0].outOfSampleVolatility / Math.sqrt(periodsPerYear)).toBeCloseTo(0.008, 2);
  }
  if (periodsPerYear === 12) expect(undated.results).toEqual(dated.results);
  await expectRefusal(cscv({ values, assets, dates }, { strategies: ["ff-nn-i"] }), "frequency", /daily/);
});
