import { expect, test } from "vitest";
import { rebalance, rebalanceAll } from "../../bindings/account/index.ts";
import { expectError } from "../support/expect.ts";
import { daysAgo, lot, TAX, TREES } from "./accounts.ts";

const OAK = lot("OAK", 10, 30, daysAgo(99));
const POLICY = { benchmark: { OAK: 0.5, ELM: 0.5 }, horizon: 1, tax: TAX };
const run = (account, market, policy) => () =>
  rebalance({ cash: 100, lots: [OAK], ...account }, { ...TREES, ...market }, { ...POLICY, ...policy });
const withLot = (changes) => ({ lots: [OAK, { ...OAK, ...changes }] });
const withTrade = (changes) => ({
  trades: [{ asset: "ELM", date: daysAgo(3), shares: -1, gain: 1, ...changes }],
});

test.each([
  [{ cash: "100" }, "option", /cash must be a finite number/],
  [{ lots: undefined }, "option", /lots must be a list/],
  [{ lots: [null] }, "option", /lot 0 must be an object/],
  [{ trade: [] }, "option", /no option "trade"/],
  [withLot({ asset: undefined }), "option", /asset of lot 1/],
  [withLot({ shares: Number.NaN }), "option", /shares of lot 1 \(OAK\)/],
  [withLot({ cost: -1 }), "option", /cost of lot 1 \(OAK\)/],
  [withLot({ cost: undefined }), "lot", /lot 1 \(OAK\), of 10 shares from 2024-03-21, has no cost/],
  [withLot({ date: undefined }), "lot", /lot 1 \(OAK\), of 10 shares, has no date/],
  [withLot({ shares: -1 }), "lot", /lot 1 \(OAK\).* is short/],
  [withLot({ date: "2023-02-29" }), "date", /YYYY-MM-DD/],
  [withLot({ date: daysAgo(-1) }), "date", /2024-06-29, after the market's 2024-06-28/],
  [withTrade({ date: undefined }), "date", /trade 0 \(ELM\)/],
  [withTrade({ date: daysAgo(-1) }), "date", /after the market's/],
  [withTrade({ gain: undefined }), "lot", /sale of ELM.*give its gain/],
  [{ ...withLot({ shares: -1 }), policy: { tax: undefined } }, "lot", /both long and short/],
  [withTrade({ asset: "elm" }), "unknown-asset", /"elm" in the account's trades .* "ELM" is/],
  [withLot({ asset: "oak" }), "unknown-asset", /"oak" in the account's lots .* "OAK" is/],
  [{ policy: { fee: 1 } }, "option", /no option "fee"/],
])("the account %j is refused", (account, code, message) => {
  expectError(run(account), code, message);
});

test.each([
  [{ prices: { OAK: 40, ELM: 25 } }, "price", /no price for OAK.B/],
  [{ prices: [40, Number.NaN, 0] }, "price", /OAK.B \(NaN\), ELM \(0\)/],
  [{ prices: [40, 20] }, "price", /each of the 3 assets/],
  [{ prices: undefined }, "option", /prices must be/],
  [{ model: undefined }, "option", /model must be/],
  [{ date: "28/06/2024" }, "date", /the market is dated/],
  [{ date: undefined }, "option", /tax.*market's date/],
  [{ estimator: "oas" }, "option", /estimator needs returns/],
])("the market %j is refused", (market, code, message) => {
  expectError(run({}, market), code, message);
});

test.each([
  [{ benchmark: undefined }, /needs the option benchmark/],
  [{ benchmark: { returns: [0, 0] } }, /cannot be a series/],
  [{ benchmark: { OAK: 50, ELM: 50 } }, /percentages/],
  [{ horizon: undefined }, /horizon or the option periodsPerYear/],
  [{ current: [1, 0, 0] }, /no option "current"/],
  [{ tax: { shortRate: 40.8, longRate: 0.2 } }, /shortRate must be a fraction/],
  [{ tax: { shortRate: 0.4 } }, /longRate/],
  [{ tax: { ...TAX, lotOrder: "hifo" } }, /least-tax, fifo/],
  [{ tax: undefined, identical: [] }, /identical has no meaning/],
  [{ identical: ["OAK", "OAK.B"] }, /each of identical must be a list/],
  [{ bounds: [-0.1, 1] }, /short sales/],
  [{ lotSize: -1 }, /lotSize/],
  [{ maxTrades: 1.5 }, /maxTrades/],
  [{ maxNodes: 0 }, /maxNodes/],
])("the policy %j is refused", (policy, message) => {
  expectError(run({}, {}, policy), "option", message);
});

test("a misspelt name among identical assets is refused", () => {
  expectError(run({}, {}, { identical: [["OAK", "oak.b"]] }), "unknown-asset", /oak.b/);
});

test("lots and accounts past their limits are refused before any is read", async () => {
  const tooMany = new Array(1_000_001);
  expectError(run({ lots: tooMany }), "too-large", /1000001 lots/);
  expectError(run({ trades: tooMany }), "too-large", /1000001 trades/);
  await expect(rebalanceAll(tooMany, TREES, POLICY)).rejects.toMatchObject({ code: "too-large" });
});

test("limits on trades count from the account's own weights", () => {
  const market = { model: { mean: [0, 0], covariance: [0.04, 0.01, 0.01, 0.09] }, prices: [50, 50] };
  const policy = { benchmark: [0.6, 0.4], horizon: 1, tradeBounds: [-0.02, 0.02], bounds: [0.15, 1] };
  const holding = (...shares) => ({ cash: 0, lots: shares.map((own, asset) => ({ asset, shares: own })) });
  expect(rebalance(holding(100, 100), market, policy).trades).toEqual([4, -4]);
  expectError(() => rebalance(holding(200, 0), market, policy), "infeasible", /bounds/);
});

test("a name that is another asset's, an old trade's or among identical ones is no misspelling", () => {
  const { trades } = run()();
  expect(run(withTrade({ asset: "YEW" }))().trades).toEqual(trades);
  expect(run(withTrade({ asset: "elm", date: daysAgo(40) }))().trades).toEqual(trades);
  const twin = run(withTrade({ asset: "ELM.L", gain: -1 }), {}, { identical: [["ELM", "ELM.L"]] });
  expect([trades[2] > 0, twin().trades[2]]).toEqual([true, 0]);
});

test("an account's own policy survives JSON with its infinite limits", () => {
  const groups = [{ assets: ["OAK"], min: -Infinity, max: Infinity }];
  const policy = { bounds: [0, Infinity], groups, maxTrades: Infinity, tax: { ...TAX, maxGain: Infinity } };
  const result = run({ policy })();
  const stored = JSON.parse(JSON.stringify(result));
  expect(stored).toStrictEqual(result);
  expect(run(stored.account)()).toEqual(run({ ...result.account, policy })());
});
