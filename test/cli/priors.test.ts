/** The flags of clusters, principal components and steadier means. */
import { expect, test } from "vitest";
import { readReturns } from "../../bindings/csv/index.ts";
import { allocate, backtest } from "../../bindings/index.ts";
import { expectClose } from "../support/expect.ts";
import { csv, MARKETS, scratch, UNIVERSE } from "./command.ts";

const { json, succeeds, fails, read } = scratch({ ...MARKETS, "universe.csv": csv(UNIVERSE) });
const universe = readReturns(csv(UNIVERSE));
const PRIORS = { estimator: { kind: "pca", factors: 2 }, meanEstimator: "bayes-stein" };

test.each([
  [
    "--strategy herc --linkage average --clusters 4",
    { kind: "herc", linkage: "average", clusters: 4 },
    /average linkage, 4 clusters/i,
  ],
  [
    "--strategy max-diversification --max-weight 10%",
    { kind: "max-diversification", bounds: [0, 0.1] },
    /diversification ratio would rise/,
  ],
  [
    "--components 2 --mean-estimator bayes-stein --frontier 3",
    { kind: "max-sharpe", ...PRIORS },
    /pca estimator with 2 components, bayes-stein means/i,
  ],
])("optimize %s gives what the library gives, and says so on its page", (flags, strategy, words) => {
  const { weights } = json(`optimize universe.csv ${flags} --report page.html`);
  expectClose(weights, allocate(universe, { strategy }).weights, 1e-12);
  expect(read("page.html")).toMatch(words);
});

test("check proves them", () => {
  const flags = "--strategy max-sharpe,max-diversification --components 2 --mean-estimator bayes-stein";
  expect(succeeds(`check target.csv ${flags}`).stdout.match(/optimality.* {2}proved/g)).toHaveLength(2);
});

test("in a backtest's lists, each flag goes to the strategies and estimators that it changes", () => {
  const flags =
    "--strategy nco,max-sharpe --estimator oas,pca --components 2 --mean-estimator bayes-stein --clusters 2,3";
  const { results } = json(`backtest universe.csv --periods 40 --rebalance 20 ${flags}`);
  const meanOf = (strategy) => backtest(universe, { strategy, periods: 40, rebalanceEvery: 20 }).metrics.mean;
  const means = Object.fromEntries(results.map(({ strategy, metrics }) => [strategy, metrics.mean]));
  expect(results).toHaveLength(7);
  expect(means["nco estimator=oas clusters=3"]).toBeCloseTo(
    meanOf({ kind: "nco", estimator: "oas", clusters: 3 }),
    14,
  );
  expect(means["max-sharpe estimator=pca"]).toBeCloseTo(meanOf({ kind: "max-sharpe", ...PRIORS }), 14);
});

test("a study takes them", () => {
  const flags =
    "--strategy herc,nco,max-diversification,max-sharpe --components 2 --mean-estimator bayes-stein";
  const { results } = json(`study universe.csv --sizes 5 --portfolios 2 --workers 0 ${flags}`);
  expect(results.map(({ runs, diverged }) => [runs, diverged])).toEqual(Array(5).fill([12, 0]));
});

test.each([
  ["optimize target.csv --estimator pca", /pca needs --components/],
  ["optimize target.csv --estimator oas --components 2", /--components has no meaning for oas/],
  ["optimize target.csv --components 2 --half-life 9", /--half-life has no meaning for pca/],
  ["optimize target.csv --components 30 --window 20", /at most the 20 rows/],
  ["optimize target.csv --strategy hrp --clusters 2", /--clusters has no meaning for hrp/],
  ["optimize target.csv --strategy nco --clusters 6", /at most the number of assets, 5/],
  ["study universe.csv --sizes 4 --strategy herc --clusters 5", /at most the number of assets, 4/],
  [
    "backtest target.csv --periods 9 --strategy hrp --mean-estimator bayes-stein",
    /hrp does not weigh the mean/,
  ],
])("%s is refused", (line, message) => void fails(line, expect.any(Number), message));
