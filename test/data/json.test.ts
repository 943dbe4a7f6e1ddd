import assert from "node:assert";
import { expect, test } from "vitest";
import * as library from "../../bindings/index.ts";
import * as reference from "../../bindings/reference/index.ts";
import { compare, rasCscv } from "../../bindings/study/index.ts";
import { factorRows } from "../models/support.ts";
import { market as datedMarket } from "../study/market.ts";
import { expectError } from "../support/expect.ts";
import { tableOf } from "../support/problems.ts";

const { allocate, analyze, backtest, checkMoments, factorModel, maxSharpe, minRisk, minVariance, moments } =
  library;
const rows = factorRows(120, 3);
const [table, source] = [tableOf(rows), tableOf(factorRows(120, 3, 2))];
const market = rows.map((row) => [row[0] + row[1]]);
const throughJson = (value) => JSON.parse(JSON.stringify(value));

const MODELS = {
  moments: () => moments(table, { estimator: "oas" }),
  "the reference's moments": () => reference.moments(table),
  "running moments": () => new library.RunningMoments(3).add(rows).moments(),
  "checked moments": () => checkMoments(moments(table)),
  "a factor model": () => factorModel(table, market),
  "a checked factor model": () => checkMoments(factorModel(table, market)),
  views: () => library.blackLitterman(table, { marketWeights: [1, 2, 3] }),
};
const RESULTS = {
  ...MODELS,
  "an optimum": () => maxSharpe(table, { bounds: [0, 0.5] }),
  "the reference's optimum": () => reference.minVariance(table),
  "a risk's optimum": () => minRisk(table),
  "a frontier": () => library.efficientFrontier(table, { points: 3 }),
  "an analysis": () => analyze([0.2, 0.3, 0.5], table),
  orders: () => library.wholeShares([0.5, 0.5], [10, 20], 1000),
  "an allocation": () =>
    allocate(
      rows.map((row) => [...row, 0]),
      { strategy: "min-risk" },
    ),
  "an allocation on moments": () => allocate(moments(table), { strategy: "equal" }),
  transfer: () => library.transfer(table, [source]),
  "a backtest": () =>
    backtest(table, { strategy: "transfer", sources: [source], periods: 9, benchmark: [1, 0, 0] }),
  "a comparison on threads": () =>
    compare(table, { strategies: ["hrp", "min-variance"], periods: 20, keepWeights: true, workers: 1 }),
  "a study": () =>
    rasCscv(datedMarket(6, 900), { sizes: [3], portfolios: 2, strategies: ["hrp"], workers: 0 }),
  "transfer's score": () => library.forwardValidation(table, [source])([0.5, 0.5]),
};

test.each(Object.keys(RESULTS))(
  "%s has lists in JSON, even once spread, and is equal to its clone",
  async (name) => {
    const result = await RESULTS[name]();
    const copy = Array.isArray(result) ? result.map((point) => ({ ...point })) : { ...result };
    const clone = structuredClone(result);
    const wanted = JSON.stringify(clone, (_, part) => (part instanceof Float64Array ? [...part] : part));
    expect([JSON.stringify(result), JSON.stringify(copy)]).toEqual([wanted, wanted]);
    expect(clone).toStrictEqual(copy);
    if (!Array.isArray(result)) assert.deepStrictEqual(clone, copy);
  },
);

test.each(Object.keys(MODELS))("%s come back from JSON", (name) => {
  const model = MODELS[name]();
  expect(minVariance(throughJson(model))).toEqual(minVariance(model));
});

test("an answer comes back from JSON to be verified", () => {
  const terms = { groups: [{ assets: [0], max: 0.2 }] };
  const answer = throughJson(minRisk(table, terms));
  expect(reference.verify(answer, table, { kind: "min-risk", ...terms }).isProved).toBe(true);
});

test("a table may hold a list, in which null is a missing return", () => {
  const plain = { ...table, values: [...table.values] };
  for (const call of [maxSharpe, moments, (own) => factorModel(own, market)])
    expect(call(plain)).toEqual(call(table));
  const gapped = { ...table, values: table.values.with(2, Number.NaN) };
  const options = { strategy: "min-variance", periods: 20, window: 50 };
  const listed = { ...table, values: plain.values.with(2, null) };
  expect(backtest(listed, options)).toEqual(backtest(gapped, options));
  expectError(() => maxSharpe(listed), "not-finite");
  expectError(() => maxSharpe({ ...table, values: plain.values.with(2, "0.1") }), "not-finite", /"0.1"/);
});

test("inputs get no toJSON", () => {
  const weights = Float64Array.of(0.2, 0.3, 0.5);
  analyze(weights, table);
  allocate(table, { strategy: () => weights });
  allocate(table, { strategy: { kind: "fixed", weights } });
  expect(["toJSON" in weights, "toJSON" in table.values]).toEqual([false, false]);
});
