/** What a reader needs in order to draw the right conclusion. Expected figures are worked out by hand. */
import { expect, test } from "vitest";
import { pathShortener } from "../../bindings/cli/report.ts";
import { Random } from "../../bindings/data/random.ts";
import { analyze, backtest, minVariance } from "../../bindings/index.ts";
import { rasCscv } from "../../bindings/study/index.ts";
import { analysisView } from "../../bindings/views/analysis.ts";
import { backtestView } from "../../bindings/views/backtest.ts";
import { money, signedMoney } from "../../bindings/views/format.ts";
import { portfolioView } from "../../bindings/views/portfolio.ts";
import { studyView } from "../../bindings/views/study.ts";
import { warningsByStrategy } from "../../bindings/views/warnings.ts";
import { market } from "../study/market.ts";
import { expectClose } from "../support/expect.ts";

const sectionOf = (view, title) => view.sections.find((section) => section.title === title);
const diagonal = (...variances) => ({
  assets: variances.map((_, i) => "ABCD"[i] ?? `S${i}`),
  mean: variances.map(() => 0.01),
  covariance: variances.map((variance, i) => variances.map((_, j) => (i === j ? variance : 0))),
});
const MODEL = diagonal(0.04, 0.01, 0.09, 0.01);
const { assets } = MODEL;

test("an analysis draws risk, sorts its groups by it, drops empty ones and shows the rest", () => {
  const groups = Object.entries({ calm: "B", empty: "D", wild: "C" }).map(([name, asset]) => ({
    name,
    assets: [asset],
  }));
  // The variances are 0.0016, 0.0025 and 0.0081, so the largest weight is not the largest risk.
  const analysis = analyze([0.2, 0.5, 0.3, 0], MODEL, { groups });
  const view = analysisView({ assets, analysis });
  const { bars } = sectionOf(view, "Holdings");
  expect(bars.label).toBe("Share of risk");
  expectClose(bars.shares, [81 / 122, 25 / 122, 16 / 122], 1e-12);
  const { grid, notes } = sectionOf(view, "Groups");
  expect(grid.slice(1)).toEqual([
    ["wild", "30.00%", "66.39%"],
    ["calm", "50.00%", "20.49%"],
    ["In no group", "20.00%", "13.11%"],
  ]);
  expect(notes).toContain("Nothing is held in 1 other group.");
});

test("active risk is split among assets and groups, held or not", () => {
  const options = { benchmark: [0.2, 0.3, 0.5, 0], groups: [{ name: "wild", assets: ["C"] }] };
  // Active weights of 0.3, 0.2 and -0.5 give variances of 0.0036, 0.0004 and 0.0225.
  const view = analysisView({ assets, analysis: analyze([0.5, 0.5, 0, 0], MODEL, options) });
  expect(sectionOf(view, "Active risk").grid.slice(1)).toEqual([
    ["C", "-50.00%", "84.91%"],
    ["A", "+30.00%", "13.58%"],
    ["B", "+20.00%", "1.51%"],
  ]);
  expect(sectionOf(view, "Groups").grid.map((row) => row.at(-1))).toEqual([
    "Share of active risk",
    "84.91%",
    "15.09%",
  ]);
});

test("against a series, each holding and the cash have their share of the active risk", () => {
  // A less the series is 0.02 x (1, -1, 1, -1), and the series is 0.01 x (1, 1, -1, -1). Half in each: 4 to 1.
  const returns = [[0.03], [-0.01], [0.01], [-0.03]];
  const analysis = analyze([0.5], returns, { benchmark: { returns: [0.01, 0.01, -0.01, -0.01] } });
  expectClose(analysis.activeRiskContributions, [0.8], 1e-12);
  expect(sectionOf(analysisView({ assets: ["A"], analysis }), "Active risk").notes).toContain(
    "That of cash is 20.00%.",
  );
});

const viewOf = (model, options) =>
  portfolioView({
    strategy: "min-variance",
    assets: model.assets,
    portfolio: minVariance(model, options),
    options,
  });

test("a count of assets and a least position are among the limits that bind", () => {
  const rowsOf = (options) => sectionOf(viewOf(MODEL, options), "Limits that bind")?.grid.slice(1);
  expect(rowsOf({ maxAssets: 2 })).toEqual([["Assets held", "most 2", "-"]]);
  expect(rowsOf({ maxAssets: 4 })).toBeUndefined();
  // Left alone, C would have 4.7%.
  expect(rowsOf({ minPosition: 0.06 })).toEqual([["Position in C", "least 6.00%", "-"]]);
});

test("an empty group stays in the table if a limit keeps it so", () => {
  const groups = [
    { name: "banned", assets: ["B"], max: 0 },
    { name: "calm", assets: ["D"], max: 0.5 },
  ];
  const { grid } = sectionOf(viewOf(MODEL, { groups }), "Groups");
  expect(grid.slice(1).map(([name, weight]) => `${name} ${weight}`)).toEqual([
    "calm 50.00%",
    "banned 0.00%",
    "In no group 50.00%",
  ]);
});

test("changes from the current weights are shown, and in a long list they come first", () => {
  const few = viewOf(diagonal(0.04, 0.01), { current: { A: 1 } });
  expect(few.sections[0].grid.slice(1)).toEqual([
    ["B", "0.00%", "80.00%", "+80.00%"],
    ["A", "100.00%", "20.00%", "-80.00%"],
  ]);
  const model = diagonal(0.04, 0.01, 0.9, ...Array(47).fill(0.04));
  const [trades, kept] = viewOf(model, { current: Array(50).fill(0.02), maxTurnover: 0.02 }).sections;
  expect(trades.grid.slice(1)).toEqual([
    ["C", "2.00%", "1.00%", "-1.00%"],
    ["B", "2.00%", "3.00%", "+1.00%"],
  ]);
  expect([kept.grid[0], kept.grid.length]).toEqual([["Not traded", "Weight"], 49]);
});

test("sums have thousands separators", () => {
  expect([999.994, 999.996, -1234567.891, -0.001, undefined].map(money)).toEqual([
    "999.99",
    "1,000.00",
    "-1,234,567.89",
    "0.00",
    "-",
  ]);
  expect([1000, 0].map(signedMoney)).toEqual(["+1,000.00", "0.00"]);
});

test("a page names a file by as little of its path as tells it apart", () => {
  const shorten = pathShortener(["/home/ann/us/p.csv", "uk/p.csv", "C:\\funds (old)\\b.csv", "p.csv.gz"]);
  expect(shorten("/home/ann/us/p.csv, uk/p.csv: C:\\funds (old)\\b.csv p.csv.gz 1/N")).toBe(
    "us/p.csv, uk/p.csv: b.csv p.csv.gz 1/N",
  );
});

test("warnings that differ only in a count are said once, and those that name other assets are not", () => {
  const results = Array.from({ length: 30 }, (_, k) => ({
    strategy: `max-sharpe window=${20 + k}`,
    warnings: [
      { code: "no-positive-mean", message: `nothing gains (in ${k + 2} of 50 fits)` },
      ...(k < 2 ? [{ code: "constant-asset", message: `000${k}.HK is constant` }] : []),
    ],
  }));
  expect(warningsByStrategy(results).map(({ subject, warning }) => `${subject}: ${warning.message}`)).toEqual(
    [
      "30 settings, such as max-sharpe window=20: nothing gains (in 2 to 31 of 50 fits)",
      "max-sharpe window=20: 0000.HK is constant",
      "max-sharpe window=21: 0001.HK is constant",
    ],
  );
});

/** The first assets gain on the others every day, and the last has no risk of the market. */
function verdictOn(weights) {
  const random = new Random(3);
  const rows = Array.from({ length: 400 }, () => {
    const common = 0.02 * random.normal();
    const own = () => 0.001 * random.normal();
    return [0.003 + common + own(), 0.003 + common + own(), common + own(), 0.001 + own()];
  });
  const results = Object.entries(weights).map(([name, own]) =>
    backtest(rows, { strategy: { kind: "fixed", name, weights: own }, periods: 390 }),
  );
  return backtestView({ results }).verdict;
}

test("a verdict comes first, and says why its winner is not first in the ranking", () => {
  const [conclusion, , lead] = verdictOn({ steady: [0.75, 0, 0, 0.25], calm: [0, 0, 0, 1] });
  expect(conclusion).toMatch(/^Verdict: steady beat 1\/N/);
  expect(lead).toMatch(/By its own Sharpe ratio it is number 2 of 2/);
});

test("it says how a winner fits with a high probability of overfitting", () => {
  const twins = verdictOn({ one: [0.75, 0, 0, 0.25], other: [0, 0.75, 0, 0.25] });
  expect(twins.join(" ")).toMatch(/beat 1\/N.*do not tell which setting is best/);
  expect(verdictOn({ steady: [0.75, 0, 0, 0.25], calm: [0, 0, 0, 1] }).join(" ")).not.toMatch(
    /which setting/,
  );
});

test("a study's verdict opens with the overfitted strategies, whose column is next to the names", async () => {
  const study = await rasCscv(market(8, 900), {
    sizes: [3],
    portfolios: 2,
    strategies: ["hrp", "max-sharpe"],
    workers: 0,
  });
  Object.assign(study.results[1], { sharpeGap: 0.2, winRate: 0.9 });
  Object.assign(study.results[2], {
    inSampleSharpe: 2,
    outOfSampleSharpe: 0.1,
    sharpeGap: -0.3,
    winRate: 0.2,
  });
  const { verdict, sections } = studyView({ study });
  expect(verdict[0]).toMatch(/^Overfitted.*: max-sharpe\. Mostly ahead of 1\/N: hrp\.$/);
  expect(sections[0].grid.map((row) => row[1])).toEqual(["Verdict", "", "mostly ahead", "overfitted"]);
});
