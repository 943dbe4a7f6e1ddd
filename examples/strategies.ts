/** Do clusters, steadier estimates or other risks beat 1/N and plain minimum variance, out of sample? */
import { backtest, metrics, type StrategySpec } from "crossfolio";
import { DATE_OPTIONS, loadReturns } from "./shared/files.ts";
import { runScript } from "./shared/script.ts";
import { fixed, mean, standardError } from "./shared/statistics.ts";

const TAIL = 0.05;
const SHRUNK = { estimator: "ledoit-wolf" } as const;
const STEIN = { ...SHRUNK, meanEstimator: "bayes-stein" } as const;
const components = (factors: number) => ({ estimator: { kind: "pca", factors } }) as const;

/** @param cap - A limit on each weight that risk parity would pass. */
const familiesWith = (cap: number): Record<string, Record<string, StrategySpec>> => ({
  clusters: {
    "max-diversification": { kind: "max-diversification" },
    "hrp, single": { kind: "hrp" },
    "hrp, average": { kind: "hrp", linkage: "average" },
    "hrp, complete": { kind: "hrp", linkage: "complete" },
    "hrp, ward": { kind: "hrp", linkage: "ward" },
    herc: { kind: "herc" },
    nco: { kind: "nco" },
  },
  estimators: {
    "min-variance, pca 5": { kind: "min-variance", ...components(5) },
    "min-variance, pca 20": { kind: "min-variance", ...components(20) },
    "min-variance-short, ledoit-wolf": { kind: "min-variance-short", ...SHRUNK },
    "min-variance-short, pca 5": { kind: "min-variance-short", ...components(5) },
    "min-variance-short, pca 20": { kind: "min-variance-short", ...components(20) },
    "max-sharpe, sample means": { kind: "max-sharpe", ...SHRUNK },
    "max-sharpe, bayes-stein": { kind: "max-sharpe", ...STEIN },
    "mean-variance, sample means": { kind: "mean-variance", ...SHRUNK },
    "mean-variance, bayes-stein": { kind: "mean-variance", ...STEIN },
  },
  risks: {
    "min-risk, cvar": { kind: "min-risk", risk: "cvar" },
    "min-risk, evar": { kind: "min-risk", risk: "evar" },
    "min-risk, worst": { kind: "min-risk", risk: "worst" },
    "min-risk, max-drawdown": { kind: "min-risk", risk: "max-drawdown" },
  },
  parity: {
    "risk-parity": { kind: "risk-parity" },
    "risk-parity, capped": { kind: "risk-parity", bounds: [0, cap] },
    "risk-parity, cvar": { kind: "risk-parity", risk: "cvar" },
  },
});

/**
 * Each figure as one number for each period between two fits: its value plus the mean influence of that period's rows.
 * Their mean is the figure, and their spread gives its standard error by the delta method.
 */
function figuresOf(returns: Float64Array, refit: number, year: number) {
  const { mean: average, volatility, sharpe } = metrics(returns);
  const edge = returns.toSorted()[Math.floor(TAIL * returns.length)];
  const byFit = (figure: (value: number, score: number) => number): number[] =>
    Array.from({ length: returns.length / refit }, (_, at) =>
      mean(
        Array.from(returns.subarray(at * refit, (at + 1) * refit), (value) =>
          figure(value, (value - average) / volatility),
        ),
      ),
    );
  const root = Math.sqrt(year);
  return {
    volatility: byFit((_, z) => (100 * root * volatility * (1 + z * z)) / 2),
    cvar: byFit((value) => 100 * (Math.max(0, edge - value) / TAIL - edge)),
    sharpe: byFit((_, z) => root * (z + (sharpe * (3 - z * z)) / 2)),
  };
}

function gapOf(own: readonly number[], base: readonly number[]): string {
  if (own === base) return "";
  const gaps = own.map((value, at) => value - base[at]);
  return `${mean(gaps) > 0 ? "+" : ""}${fixed(mean(gaps), 2)} (${fixed(standardError(gaps), 2)})`;
}

await runScript({
  title: "Strategies and estimators out of sample",
  files: ["PRICES"],
  options: {
    ...DATE_OPTIONS,
    window: ["504", "the rows of each fit"],
    refit: ["42", "rows from one fit to the next"],
    families: ["all", `all, or some of ${Object.keys(familiesWith(1)).join(", ")}`],
  },
  *run(input) {
    const returns = loadReturns(input, input.files[0], { missing: "keep" });
    const [window, refit] = [input.integer("window", 20), input.integer("refit", 2)];
    const rows = returns.values.length / returns.assets.length;
    const periods = refit * Math.max(2, Math.floor((rows - window) / refit));
    const run = (name: string, strategy: StrategySpec) => {
      const result = backtest(returns, { strategy, periods, window, rebalanceEvery: refit });
      const { volatility, yearly = result.metrics } = result.metrics;
      const year = (yearly.volatility / volatility) ** 2;
      return { name, result, turnover: year * result.turnover, ...figuresOf(result.returns, refit, year) };
    };
    const equal = run("equal", { kind: "equal" });
    const least = run("min-variance, ledoit-wolf", { kind: "min-variance", ...SHRUNK });
    const held = equal.result.weights.values.filter(Boolean).sort();
    const families = familiesWith(1.25 * held[held.length >> 1]);

    for (const family of input.choices("families", Object.keys(families))) {
      const runs = [equal, least, ...Object.entries(families[family]).map((entry) => run(...entry))];
      const steadier = runs.flatMap(({ name, sharpe }, at) =>
        name.endsWith("bayes-stein")
          ? ` The Sharpe ratio of ${name} less that on sample means is ${gapOf(sharpe, runs[at - 1].sharpe)}.`
          : [],
      );
      yield {
        title: `The ${family} over ${periods} periods`,
        caption: `Volatility and the 95% CVaR are in percent, and all but the CVaR is yearly. Gaps have their standard errors. Trades are free.${steadier.join("")}`,
        xLabel: "Volatility between two fits, less that of minimum variance",
        boxes: runs.map(({ name, volatility }) => ({
          name,
          samples: volatility.map((value, at) => value - least.volatility[at]),
        })),
        table: {
          columns: [
            "Strategy",
            ...["Volatility", "CVaR", "Sharpe"].flatMap((figure) => [figure, "vs min-variance", "vs 1/N"]),
            "Drawdown",
            "Turnover",
          ],
          rows: runs.map((own) => [
            own.name,
            ...(["volatility", "cvar", "sharpe"] as const).flatMap((figure) => [
              fixed(mean(own[figure]), 2),
              gapOf(own[figure], least[figure]),
              gapOf(own[figure], equal[figure]),
            ]),
            `${fixed(100 * own.result.metrics.maxDrawdown, 0)}%`,
            `${fixed(100 * own.turnover, 0)}%`,
          ]),
        },
      };
    }
  },
});
