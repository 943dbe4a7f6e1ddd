import { describe, expect, test } from "vitest";
import { selectColumns, sliceRows } from "../../bindings/data/table.ts";
import { cscv, rasCscv } from "../../bindings/study/index.ts";
import golden from "../golden/study.json";
import { expectFigures, expectRefusal } from "./expect.ts";
import { deposit, market } from "./market.ts";

const universe = market(12, 1110);
const small = market(3, 1110);
const few = { sizes: [3, 5], portfolios: 3, workers: 0 };
const NETWORK = { kind: "ff-nn-sc-i", width: 8, epochs: 3 };

describe("rasCscv", () => {
  test("agrees with NumPy on Table 2, the metrics and the probability of overfitting", async () => {
    const result = await rasCscv(universe, { ...few, strategies: ["min-variance", "min-variance-short"] });
    expectFigures(result, golden.study, 8);
    expect(result.splits).toEqual(["AB-CD", "AC-BD", "AD-BC", "BC-AD", "BD-AC", "CD-AB"]);
    expect(result.results[1].points).toHaveLength(36);
  });

  test("studies the six classical strategies by default, and returns plain data", async () => {
    const result = await rasCscv(universe, few);
    expect(result.results.map(({ strategy }) => strategy).join(" ")).toBe(
      "equal random min-variance min-variance-short mean-variance mean-variance-short",
    );
    expect(JSON.parse(JSON.stringify(result))).toEqual(result);
    const { winRate, outOfSampleSharpe } = result.results[2];
    expect(result.conclusions[2]).toContain(
      `min-variance beat 1/N out of sample in ${Math.round(100 * winRate)}% of 36 runs; ` +
        `its mean Sharpe ratio was ${outOfSampleSharpe.toFixed(2)}`,
    );
  });

  test("draws the same portfolios whatever else is studied, and others from another seed", async () => {
    const drawn = async (options) =>
      (await rasCscv(universe, { ...few, strategies: [], ...options })).portfolios;
    const portfolios = await drawn();
    const withTransfer = await drawn({ strategies: [{ kind: "pool", window: 60 }] });
    expect(withTransfer).toEqual(portfolios);
    expect((await drawn({ sizes: [5], portfolios: 4 })).slice(0, 3)).toEqual(
      [1, 3, 5].map((i) => portfolios[i]),
    );
    expect(await drawn({ seed: 2 })).not.toEqual(portfolios);
  });

  test("draws each asset equally often, and none twice", async () => {
    const options = { sizes: [4], portfolios: 600, strategies: [], workers: 0 };
    const { portfolios } = await rasCscv(universe, options);
    expect(portfolios.every(({ assets }) => new Set(assets).size === 4)).toBe(true);
    for (const asset of universe.assets) {
      // Binomial: 200, with a standard deviation of 11.5.
      expect(Math.abs(portfolios.filter(({ assets }) => assets.includes(asset)).length - 200)).toBeLessThan(
        45,
      );
    }
  });

  test("with drop-assets leaves out and counts assets with a gap, and does not modify its input", async () => {
    const gapped = { ...universe, values: universe.values.with(12 * 500 + 4, Number.NaN) };
    const before = structuredClone(gapped);
    const result = await rasCscv(gapped, { ...few, missing: "drop-assets", sizes: [11], strategies: [] });
    expect(result).toMatchObject({
      assetsUsed: 11,
      assetsLeftOut: ["S4"],
      warnings: [{ code: "incomplete-assets" }],
    });
    expect(result.results).toEqual(
      (
        await rasCscv(selectColumns(universe, [0, 1, 2, 3, 5, 6, 7, 8, 9, 10, 11]), {
          ...few,
          sizes: [11],
          strategies: [],
        })
      ).results,
    );
    expect(gapped).toEqual(before);
  });

  test("gives the transfer family two years of history, and drops the months that lack it for all", async () => {
    const strategies = ["transfer", "transfer-equal", "transfer-penalty", "pool"];
    const result = await rasCscv(market(8, 2610), {
      sizes: [4],
      portfolios: 1,
      sourceCount: 2,
      strategies,
      workers: 0,
    });
    expect(result.blocks.map(({ months }) => months)).toEqual([7, 27, 27, 27]);
    expect(result.results.map(({ diverged }) => diverged)).toEqual([0, 0, 0, 0, 0]);
    expect(new Set(result.results.map(({ outOfSampleSharpe }) => outOfSampleSharpe)).size).toBe(5);
  });

  test.each([
    [{ sizes: [13] }, "too-few-assets", /13 assets.*only 12/],
    [{ sizes: [7], strategies: [{ kind: "transfer", window: 100 }] }, "too-few-assets", /needs 14/],
    [{ sizes: [3, 3] }, "option", /sizes/],
    [{ sizes: [1] }, "option", /sizes/],
    [{ portfolios: 1e6 }, "too-large", /runs/],
    [{ blocks: 5 }, "option", /even/],
    [{ blocks: 16 }, "too-short", /longer history/],
    [{ strategies: ["transfer"] }, "too-short", /504/],
    [{ strategies: ["min-varience"] }, "option", /min-varience/],
    [{ strategies: ["lstm-nn-sc-xx"] }, "option", /lstm-nn-sc-i to -xii/],
    [{ strategies: ["random", "random"] }, "option", /two strategies/],
    [{ strategies: [{ kind: "mean-variance", riskAversion: -1 }] }, "option", /riskAversion/],
    [{ strategies: "equal" }, "option", /list/],
    [{ size: 5 }, "option", /no option "size"/],
  ])("refuses %j before work starts", async (options, code, message) => {
    const seen = [];
    await expectRefusal(
      rasCscv(universe, { ...few, ...options, onProgress: (step) => seen.push(step) }),
      code,
      message,
    );
    expect(seen).toEqual([]);
  });
});

describe("cscv", () => {
  test("scores 63 months of each block of 66 over 22 years", async () => {
    const { blocks } = await cscv(market(2, 5739), { strategies: [], workers: 0 });
    expect(blocks.map(({ months }) => months)).toEqual([63, 63, 63, 63]);
    expect([blocks[0].from, blocks[1].from, blocks[3].to]).toEqual([
      "2015-01-01",
      "2020-07-01",
      "2036-12-30",
    ]);
  });

  test("takes undated rows in months of 21, and has no PBO for 1/N alone", async () => {
    const rows = Array.from({ length: 850 }, (_, row) => [...sliceRows(small, row, row + 1).values]);
    const { blocks, pbo, results } = await cscv(rows, { strategies: [], workers: 0 });
    expect(blocks[1]).toEqual({ from: "row 210", to: "row 419", months: 7 });
    expect(pbo).toBeNull();
    expect(results[0].meanSlope).toBeCloseTo(-1, 1);
  });

  test("shows a fit function its training blocks and each month's window, and nothing else", async () => {
    const seen = [];
    const fit = (training, { blocks }) => {
      seen.push(blocks.map(({ dates }) => [dates[0], dates.at(-1)]));
      expect(training.dates).toEqual(blocks.flatMap(({ dates }) => dates));
      expect(training.values.buffer.byteLength).toBe(8 * 3 * training.dates.length);
      training.values.fill(0);
      return (window) => {
        expect(window.values.buffer.byteLength).toBe(8 * 3 * 50);
        const next = small.dates[small.dates.indexOf(window.dates.at(-1)) + 1];
        expect(next.slice(0, 7)).not.toBe(window.dates.at(-1).slice(0, 7));
        return [1 / 3, 1 / 3, 1 / 3];
      };
    };
    const { results, blocks } = await cscv(small, { strategies: [{ name: "mine", fit }] });
    expect(seen[3]).toEqual([1, 2].map((block) => [blocks[block].from, blocks[block].to]));
    expect(results[1]).toMatchObject({ strategy: "mine", points: results[0].points, winRate: 0 });
  });

  test("exposes a function that picks the best of many worthless assets", async () => {
    const chase = async ({ values, assets }) => {
      const totals = assets.map((_, i) =>
        values.reduce((sum, x, at) => (at % assets.length === i ? sum + x : sum), 0),
      );
      return totals.map((total) => +(total === Math.max(...totals)));
    };
    const { results, conclusions } = await cscv(market(60, 1110), { strategies: [chase], workers: 0 });
    expect(results[1].inSampleSharpe).toBeGreaterThan(results[1].outOfSampleSharpe + 0.8);
    expect(conclusions[1]).toMatch(/^chase beat 1\/N .* In sample it had shown/);
  });

  test("counts ruin as a Sharpe ratio of -1, and in no other figure", async () => {
    const reckless = ({ dates }) => (dates[0] < "2016" ? [500, -499, 0] : [1, 0, 0]);
    const { results, warnings } = await cscv(small, {
      strategies: [reckless, { name: "sober", fit: () => [1, 0, 0] }],
    });
    const sober = results[2].points.slice(3).map(({ outOfSample }) => outOfSample);
    expect(results[1].points.map(({ outOfSample }) => outOfSample)).toEqual([-1, -1, -1, ...sober]);
    expect(results[1].diverged).toBe(3);
    expect(results[1].outOfSampleSharpe).toBeCloseTo((sober[0] + sober[1] + sober[2] - 3) / 6, 12);
    expect(results[1].outOfSampleVolatility).toBeCloseTo(results[2].outOfSampleVolatility, 2);
    expect(warnings).toMatchObject([{ code: "diverged" }]);
  });

  test("counts a window without a solution as diverged", async () => {
    const halted = { ...small, values: small.values.slice().fill(0, 3 * 400, 3 * 520) };
    const { results } = await cscv(halted, {
      missing: "drop-assets",
      strategies: ["max-sharpe"],
      workers: 0,
    });
    expect(results[1]).toMatchObject({
      diverged: 6,
      outOfSampleSharpe: -1,
      outOfSampleVolatility: null,
      line: null,
    });
  });

  test("has no Sharpe ratio for a holding that never moves", async () => {
    const withCash = { ...small, values: small.values.map((x, at) => (at % 3 === 0 ? 0 : x)) };
    const { results, conclusions } = await cscv(withCash, {
      strategies: [{ name: "cash", fit: () => [1, 0, 0] }],
    });
    expect(results[1]).toMatchObject({
      outOfSampleSharpe: null,
      outOfSampleVolatility: 0,
      diverged: 0,
      winRate: 0,
    });
    expect(conclusions[1]).toMatch(/cannot be compared/);
  });

  test("takes the user's sources, of which a month sees only the days before its decision", async () => {
    const source = market(3, 1110, 2);
    const run = (table) =>
      cscv(small, { strategies: [{ kind: "transfer", window: 50 }], sources: [table], workers: 0 });
    const { results } = await run(source);
    const changedFrom = (date) => ({
      ...source,
      values: source.values.map((x, at) => (at >= 3 * source.dates.indexOf(date) ? x + 0.02 * (at % 3) : x)),
    });
    // The last month is decided at the close of 2019-03-29.
    expect((await run(changedFrom("2019-03-29"))).results).toEqual(results);
    expect((await run(changedFrom("2018-09-03"))).results).not.toEqual(results);
    await expectRefusal(cscv(small, { sources: [source] }), "sources", /none of the strategies/);
    await expectRefusal(cscv(small, { strategies: [{ kind: "transfer", window: 50 }] }), "sources");
  });

  test("trains a network without its test blocks, unless told to leak", async () => {
    const strategies = [NETWORK, { ...NETWORK, name: "leaky", stopOn: "test" }];
    const first = await cscv(small, { strategies, workers: 0 });
    const lastHalf = 3 * small.dates.indexOf(first.blocks[2].from);
    const changed = { ...small, values: small.values.map((x, at) => (at >= lastHalf ? -x : x)) };
    const second = await cscv(changed, { strategies, workers: 0 });
    expect(second.results[1].points[0].inSample).toBe(first.results[1].points[0].inSample);
    expect(second.results[1].points[0].outOfSample).not.toBe(first.results[1].points[0].outOfSample);
    expect(first.results.map(({ leaking }) => leaking)).toEqual([false, false, true]);
    expect(first.warnings).toMatchObject([{ code: "leaking" }]);
  });

  test("keeps a network's longer window inside each block", async () => {
    const { blocks } = await cscv(small, { strategies: [{ ...NETWORK, window: 100 }], workers: 0 });
    expect(blocks.map(({ months }) => months)).toEqual([8, 8, 8, 8]);
  });

  test("refuses bad data and bad weights", async () => {
    await expectRefusal(
      cscv({ ...small, values: small.values.with(4, Infinity) }),
      "not-finite",
      /S1 at 2015-01-02/,
    );
    await expectRefusal(cscv(sliceRows(small, 0, 30)), "too-short");
    await expectRefusal(cscv(small, { strategies: [() => [1]], workers: 0 }), "weights", /3 numbers/);
  });
});

test("a signal stops a study whose fit function never answers", async () => {
  const controller = new AbortController();
  const stuck = () => new Promise(() => controller.abort(new Error("enough")));
  const options = { strategies: [stuck], workers: 0, signal: controller.signal };
  await expect(cscv(market(3, 900), options)).rejects.toThrow("enough");
});

test("returns in percent, which ruin even 1/N, are named as the likely cause", async () => {
  const table = market(3, 900);
  const percent = { ...table, values: table.values.map((value) => 100 * value) };
  const { warnings } = await cscv(percent, { strategies: [], workers: 0 });
  expect(warnings).toEqual([{ code: "diverged", message: expect.stringMatching(/as fractions/) }]);
});

test("a deposit has no Sharpe ratio, though rounding makes its returns vary", async () => {
  const rows = deposit(900).map((rate) => [rate]);
  const { results } = await cscv(rows, { strategies: [], workers: 0 });
  expect(results[0]).toMatchObject({ outOfSampleSharpe: null, outOfSampleVolatility: 0 });
});

test("a faulty fit function is refused before other strategies run", async () => {
  const runner = () => Promise.reject(new Error("the other jobs were started"));
  await expectRefusal(cscv(market(3, 900), { strategies: [() => [1, 1, 1]], runner }), "weights");
});
