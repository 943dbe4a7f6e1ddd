/** Studies of a universe that changes, and with a mandate's terms. */
import { expect, test } from "vitest";
import { rollingWeights, scoredMonths } from "../../bindings/study/compute.ts";
import { cscv, rasCscv } from "../../bindings/study/index.ts";
import { drawnMarket } from "../../bindings/study/markets.ts";
import { studyFolder } from "../../bindings/study/node/index.ts";
import { runLocally } from "../../bindings/study/pool.ts";
import { expectRefusal } from "./expect.ts";
import { market } from "./market.ts";
import { scratchFolder } from "./node/processes.ts";

const complete = market(8, 900);
const changed = (table, change) => ({
  ...table,
  values: table.values.map((value, at) => change(value, at >> 3, at % 8)),
});
/** S0 ends at row 400, S1 is suspended, and S7 lists at row 300. */
const universe = changed(complete, (value, row, column) =>
  (column === 0 && row >= 400) || (column === 1 && row >= 500 && row < 530) || (column === 7 && row < 300)
    ? Number.NaN
    : value,
);
const few = { sizes: [3], portfolios: 8, workers: 0, strategies: ["min-variance"] };

/** The study as its jobs get it. */
async function studyOf(run) {
  let seen: unknown;
  await run((assignment) => {
    seen = assignment.study;
    return runLocally(assignment);
  });
  return seen;
}

function monthlyWeights(study, strategy, portfolio = 0) {
  const draw = study.portfolios[portfolio];
  return rollingWeights(
    study,
    study.strategies[strategy],
    draw,
    drawnMarket(study, draw.assets),
    scoredMonths(study),
  ).weights;
}

test("portfolios are drawn from the assets that are live at the start, whatever becomes of them", async () => {
  const result = await rasCscv(universe, few);
  expect(result).toMatchObject({
    assetsUsed: 7,
    assetsLeftOut: ["S7"],
    census: { joined: 1, left: 2, neverHeld: 1 },
  });
  expect(result.portfolios.flatMap(({ assets }) => assets)).toContain("S0");
  expect(result.results.map(({ diverged }) => diverged)).toEqual([0, 0]);
  expect(result.results[0].metrics.distanceFromEqual).toBe(0);
  expect(result.conclusions.join()).not.toMatch(/biased/);
  expect(await rasCscv(universe, { ...few, workers: 2 })).toEqual(result);
});

test("each month holds the eligible assets", async () => {
  const study = await studyOf((runner) => cscv(universe, { strategies: [], workers: 0, runner }));
  const weights = monthlyWeights(study, 0);
  scoredMonths(study).forEach(({ start }, month) => {
    const isHeld = [start < 410, start < 510 || start > 580, true, true, true, true, true];
    const count = isHeld.filter(Boolean).length;
    expect([...weights.subarray(7 * month, 7 * month + 7)]).toEqual(isHeld.map((is) => (is ? 1 / count : 0)));
  });
});

test("a month's weights ignore later rows", async () => {
  const strategies = [
    "max-sharpe",
    { kind: "transfer", window: 60 },
    { kind: "min-variance", maxTurnover: 0.1 },
  ];
  const studyOn = (data) => studyOf((runner) => rasCscv(data, { ...few, portfolios: 3, strategies, runner }));
  const before = await studyOn(universe);
  for (const month of [3, 14]) {
    const { start } = scoredMonths(before)[month];
    const after = await studyOn(
      changed(universe, (value, row, column) =>
        row < start ? value : column % 3 === 0 ? Number.NaN : -value,
      ),
    );
    expect(after.portfolios).toEqual(before.portfolios);
    for (const [strategy, portfolio] of [0, 1, 2, 3].flatMap((one) =>
      [0, 1, 2].map((other) => [one, other]),
    )) {
      const [ours, theirs] = [before, after].map((study) => monthlyWeights(study, strategy, portfolio));
      expect(theirs.subarray(0, 3 * (month + 1))).toEqual(ours.subarray(0, 3 * (month + 1)));
    }
  }
});

test("for a network or a fit function, an asset that has ended earns 0", async () => {
  const strategies = [
    { kind: "ff-nn-sc-i", width: 4, epochs: 2 },
    { name: "first", fit: () => [0.5, 0, 0.5, 0, 0, 0, 0, 0] },
  ];
  const [ended, idle] = await Promise.all(
    [Number.NaN, 0].map((gap) =>
      cscv(
        changed(complete, (value, row, column) => (column === 0 && row >= 400 ? gap : value)),
        { strategies, workers: 0 },
      ),
    ),
  );
  for (const at of [1, 2]) expect(ended.results[at].points).toEqual(idle.results[at].points);
  expect(ended.results[1].diverged).toBe(0);
});

test("a study of survivors says that it is biased, and its folder is opened by drop-assets", async () => {
  const folder = scratchFolder();
  const run = (missing, runner) =>
    rasCscv(universe, { ...few, missing, runner: studyFolder(folder, runner) });
  const stored = await run("drop-assets");
  expect(stored.assetsLeftOut).toEqual(["S0", "S1", "S7"]);
  expect(stored.conclusions.at(-1)).toMatch(/survivors.*biased/);
  await expectRefusal(run("keep"), "folder-mismatch", /missing: "drop-assets"/);
  expect(await run("drop-assets", () => expect.fail("nothing is left to compute"))).toEqual(stored);
});

test("a limit on turnover holds for the trades that the study reports", async () => {
  const { results } = await cscv(complete, {
    strategies: [{ kind: "max-sharpe", maxTurnover: 0.1 }],
    workers: 0,
  });
  expect(results[1].turnover).toBeLessThanOrEqual(12 * 0.1);
  expect(results[1].turnover).toBeGreaterThan(10 * 0.1);
});

test("fixed weights and a benchmark are cut to each portfolio", async () => {
  const sizes = [1, 2, 3, 4, 5, 6, 7, 8].map((size) => size / 36);
  const strategies = [
    { kind: "fixed", weights: sizes },
    { kind: "min-tracking-error", benchmark: sizes },
  ];
  const { results } = await rasCscv(complete, { ...few, strategies });
  expect(results[2].outOfSampleSharpe).toBeCloseTo(results[1].outOfSampleSharpe, 7);
  expect(results[1].metrics.distanceFromEqual).toBeGreaterThan(0.1);
  await expectRefusal(
    rasCscv(complete, { ...few, strategies: [{ kind: "min-variance", benchmark: sizes }] }),
    "option",
    /no meaning/,
  );
});

test("a portfolio that shrinks below what its caps need keeps its holdings, and says so", async () => {
  const ending = changed(complete, (value, row, column) => (column === 0 && row >= 400 ? Number.NaN : value));
  const options = { strategies: [{ kind: "min-variance", bounds: [0, 0.13] }], workers: 0 };
  const study = await studyOf((runner) => cscv(ending, { ...options, runner }));
  const weights = monthlyWeights(study, 1);
  const months = scoredMonths(study);
  const first = months.findIndex(({ start }) => start >= 410);
  const after = weights.subarray(8 * first, 8 * first + 8);
  expect(after[0]).toBe(0);
  for (let i = 1; i < 8; i++) expect(after[i]).toBeCloseTo(weights[8 * (first - 1) + i], 1);

  const runner = studyFolder(scratchFolder());
  const result = await cscv(ending, { ...options, runner });
  expect(result.results[1].diverged).toBe(0);
  const count = `in ${months.length - first} of its portfolios' ${months.length} months`;
  expect(result.warnings).toEqual([{ code: "limit-missed", message: expect.stringContaining(count) }]);
  expect(await cscv(ending, { ...options, runner })).toEqual(result);
});

test("an asset without a price keeps its drifted weight for the month", async () => {
  const [{ start, end }, next] = scoredMonths(
    await studyOf((runner) => cscv(complete, { strategies: [], workers: 0, runner })),
  );
  const halted = changed(complete, (value, row, column) =>
    column === 2 && row >= end - 3 && row < end + 2 ? Number.NaN : value,
  );
  const study = await studyOf((runner) => cscv(halted, { strategies: ["min-variance"], workers: 0, runner }));
  expect(next.start).toBe(end);
  for (const strategy of [0, 1]) {
    const weights = monthlyWeights(study, strategy);
    const grown = weights.slice(0, 8);
    for (let at = 8 * start; at < 8 * end; at++) grown[at % 8] *= 1 + (halted.values[at] || 0);
    expect(weights[8 + 2]).toBeCloseTo(grown[2] / grown.reduce((sum, value) => sum + value), 14);
    expect(weights.subarray(8, 16).reduce((sum, value) => sum + value)).toBeCloseTo(1, 12);
  }
});

test.each([
  ["halt", 3],
  ["break", 15],
])("no strategy buys into a %s, and so none earns the jump that ends it", async (_, length) => {
  const strategies = [
    "max-sharpe",
    { kind: "ff-nn-sc-i", width: 4, epochs: 1, window: 5 },
    { name: "first", fit: () => [0.5, 0, 0.5, 0, 0, 0, 0, 0] },
  ];
  const options = { strategies, workers: 0 };
  const months = scoredMonths(await studyOf((runner) => cscv(complete, { ...options, runner })));
  // Nothing is held at the first month, and a break is sold. The jump falls on a month's last row but one.
  const { start, end } = months[length < 10 ? 0 : 1];
  const reopens = length < 10 ? start + 2 : end - 2;
  const [flat, jumping] = await Promise.all(
    [0.001, 3].map((jump) =>
      cscv(
        changed(complete, (value, row, column) =>
          column !== 0 || row < start - length || row > reopens ? value : row < reopens ? Number.NaN : jump,
        ),
        options,
      ),
    ),
  );
  for (const [at, { metrics }] of jumping.results.entries())
    expect(Math.abs(metrics.volatility - flat.results[at].metrics.volatility)).toBeLessThan(
      at === 1 ? 0.03 : 0.002,
    );
});
