import { expect, test } from "vitest";
import { selectColumns } from "../../bindings/data/table.ts";
import { cscv, rasCscv } from "../../bindings/study/index.ts";
import { expectRefusal } from "./expect.ts";
import { market } from "./market.ts";

const universe = market(8, 900);
const study = (limits, options) =>
  rasCscv(universe, {
    sizes: [4],
    portfolios: 8,
    workers: 0,
    strategies: [{ kind: "min-variance", ...limits }],
    ...options,
  });
const scores = ({ results }, portfolio) =>
  results[1].points.filter((point) => point.portfolio === portfolio).map(({ outOfSample }) => outOfSample);

test("an asset capped at 0 by name is as good as absent from each portfolio that draws it", async () => {
  const result = await study({ bounds: [0, { S0: 0 }] });
  expect(result.portfolios.some(({ assets }) => assets.includes("S0"))).toBe(true);
  for (const [portfolio, { assets }] of result.portfolios.entries()) {
    const rest = assets.map((asset) => universe.assets.indexOf(asset)).filter((column) => column > 0);
    const alone = await cscv(selectColumns(universe, rest), { strategies: ["min-variance"], workers: 0 });
    expect(scores(result, portfolio)).toEqual(scores(alone, 0).map((score) => expect.closeTo(score, 8)));
  }
});

test("lists and column numbers refer to the universe", async () => {
  const byName = await study({ bounds: [0, { S5: 0.1 }], groups: [{ assets: ["S0", "S1"], max: 0.3 }] });
  const byColumn = await study({
    bounds: [0, [1, 1, 1, 1, 1, 0.1, 1, 1]],
    groups: [{ assets: [0, 1], max: 0.3 }],
  });
  expect(byColumn).toEqual(byName);
  expect(byName.results[1].points).not.toEqual((await study({})).results[1].points);
});

test("a portfolio that cannot meet the limits is drawn again", async () => {
  const { portfolios, warnings } = await study({ groups: [{ name: "banks", assets: ["S6"], min: 0.2 }] });
  expect(portfolios.every(({ assets }) => assets.includes("S6"))).toBe(true);
  expect(warnings).toMatchObject([{ code: "redrawn" }]);
});

test.each([
  { bounds: [0, 0.2], relax: ["bounds"] },
  { kind: "mean-variance", maxVolatility: 1e-4, soft: { maxVolatility: 0.01 } },
])("the months in which limits gave way are counted: %j", async (limits) => {
  const { warnings } = await study(limits, { portfolios: 2 });
  expect(warnings).toMatchObject([
    {
      code: "limit-missed",
      message: expect.stringMatching(/gave way in (\d+) of its portfolios' \1 months: \w+/),
    },
  ]);
});

test("transfer takes limits, candidates and an estimator", async () => {
  const transfer = { kind: "transfer", window: 100, bounds: [0, { S0: 0.1, S7: 0.1 }], estimator: "oas" };
  const { results } = await study(
    { ...transfer, candidates: ["equal", "min-variance"] },
    { portfolios: 2, sourceCount: 1 },
  );
  expect(results[1]).toMatchObject({ runs: 12, diverged: 0 });
});

test("limits that no portfolio can meet, and unknown names, are refused", async () => {
  await expectRefusal(study({ bounds: [0, 0.2] }), "infeasible", /min-variance on 4 assets/);
  await expectRefusal(study({ groups: [{ assets: universe.assets, max: 0.5 }] }), "infeasible");
  await expectRefusal(study({ bounds: [0, { Z: 0.2 }] }), "unknown-asset", /"Z"/);
  await expectRefusal(study({ groups: [{ assets: [8], max: 0.5 }] }), "unknown-asset", /8/);
  await expectRefusal(study({ bounds: [0, [1, 1, 1, 1]] }), "shape", /8 assets/);
});

test("limits may name assets that were left out, here or by the CSV reader", async () => {
  const gapped = { ...universe, values: universe.values.with(0, Number.NaN), droppedAssets: ["LATE"] };
  const strategies = [{ kind: "min-variance", groups: [{ assets: ["LATE", "S0", "S1"], max: 0.1 }] }];
  const result = await rasCscv(gapped, { sizes: [4], portfolios: 2, workers: 0, strategies });
  expect(result).toMatchObject({ assetsUsed: 7, assetsLeftOut: ["LATE", "S0"] });
});

test("bounds in a Map are not dropped", async () => {
  expect(await study({ bounds: [0, new Map([["S0", 0]])] })).toEqual(await study({ bounds: [0, { S0: 0 }] }));
});
