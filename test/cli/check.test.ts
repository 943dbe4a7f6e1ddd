import { expect, test } from "vitest";
import { compareImplementations } from "../../bindings/cli/comparison.ts";
import { readReturns } from "../../bindings/csv/index.ts";
import * as reference from "../../bindings/reference/index.ts";
import { ASSETS, csv, MARKETS, priceRows, scratch } from "./command.ts";

const { succeeds, json, write } = scratch(MARKETS);
const twins = csv(
  priceRows(ASSETS, 400, 1).map((row, at) => [
    ...row,
    ...row.slice(1).map((cell) => (at ? cell : `${cell}2`)),
  ]),
);

test("the core and the reference agree", () => {
  const { stdout } = succeeds("check target.csv --source source.csv --risk-free 1%");
  expect(stdout).toMatch(/covariance[\s\S]*transfer: objective[\s\S]*backtest[\s\S]*reference agree\.\n$/);
});

test("they agree on twin assets, and on more assets than rows", () => {
  write("twins.csv", twins);
  write("short.csv", csv(priceRows([..."ABCDEFGHIJKLMNOPQRST"], 6, 6)));
  write("ten.csv", csv(priceRows([..."QRSTUVWXYZ"], 400, 7)));
  expect(json("check twins.csv").agree).toBe(true);
  expect(json("check ten.csv --source twins.csv").agree).toBe(true);
  expect(json("check short.csv --periods 2").checks).toContainEqual({
    quantity: "max-sharpe",
    verdict: "both unbounded",
  });
});

function verdictsWith(change) {
  const altered = { ...reference, minVariance: (returns) => change(reference.minVariance(returns)) };
  const problem = { target: readReturns(twins), sources: [], riskFree: 0, periods: 2 };
  const checks = compareImplementations([altered, reference], problem);
  return checks.filter(({ quantity }) => quantity.startsWith("min-variance")).map(({ verdict }) => verdict);
}

test("other weights pass only with an equal objective", () => {
  const swap = ({ weights }) =>
    weights.map((weight, i) => (i < 5 ? 0.3 * (weight + weights[i + 5]) : 0.7 * (weight + weights[i - 5])));
  expect(verdictsWith((found) => ({ ...found, weights: swap(found) }))).toEqual(["agree", "not unique"]);
  expect(verdictsWith((found) => ({ weights: swap(found), volatility: 1.001 * found.volatility }))).toEqual([
    "differ",
    "differ",
  ]);
  expect(verdictsWith((found) => ({ ...found, weights: found.weights.fill(Number.NaN) }))).toEqual([
    "agree",
    "differ",
  ]);
});

test("a file too short for the usual backtest is checked without it", () => {
  write("tiny.csv", csv(priceRows(["A", "B"], 3, 1)));
  expect(json("check tiny.csv").checks[0]).toMatchObject({ quantity: "moments: mean", verdict: "agree" });
});

test("answers of a local search may differ", () => {
  const warnings = [{ code: "local-search", message: "the best that a local search found" }];
  const elsewhere = ({ weights }) => ({ weights: weights.map(() => 0.1), volatility: 1, warnings });
  expect(verdictsWith(elsewhere)).toEqual(["local search", "local search"]);
});

test("transfer's proof is tried against a grid, at the effort that is given", () => {
  const verdictOf = (flags) =>
    json(`check target.csv --source source.csv ${flags}`).checks.find(({ quantity }) =>
      /grid/.test(quantity),
    );
  expect(verdictOf("--block 4")).toMatchObject({ gap: 0, verdict: "proved" });
  expect(verdictOf("--block 4 --max-nodes 1").verdict).toBe("not proved");
});
