/** Which covariance estimator gives the least volatile minimum-variance portfolio, out of sample? */
import { backtest, type Estimator, metrics } from "crossfolio";
import { DATE_OPTIONS, loadReturns } from "./shared/files.ts";
import { runScript } from "./shared/script.ts";
import { fixed, mean, standardError } from "./shared/statistics.ts";

const BOUNDS = { "Long only": [0, 1], "With short sales": [-Infinity, Infinity] } as const;

const CHANGE = new Intl.NumberFormat("en", {
  style: "percent",
  minimumFractionDigits: 1,
  signDisplay: "exceptZero",
});

/** The variance of each interval from one refit to the next. */
const variancesOf = (returns: Float64Array, length: number): number[] =>
  Array.from(
    { length: returns.length / length },
    (_, at) => metrics(returns.subarray(at * length, (at + 1) * length)).volatility ** 2,
  );

/** The change in volatility, with its standard error by the delta method over paired intervals. */
function changeOf(variances: readonly number[], base: readonly number[]): string {
  const [own, other] = [mean(variances), mean(base)];
  const ratio = Math.sqrt(own / other);
  const error =
    (ratio / 2) * standardError(variances.map((variance, at) => variance / own - base[at] / other));
  return `${CHANGE.format(ratio - 1)} (${fixed(100 * error, 1)})`;
}

await runScript({
  title: "Covariance estimators out of sample",
  files: ["PRICES"],
  options: {
    ...DATE_OPTIONS,
    window: ["504", "the rows of each fit"],
    refit: ["42", "rows from one fit to the next"],
    "half-life": ["252", "in rows, for the estimators that have one"],
  },
  *run(input) {
    const returns = loadReturns(input, input.files[0], { missing: "keep" });
    const [window, refit] = [input.integer("window", 2), input.integer("refit", 2)];
    const halfLife = input.integer("half-life", 1);
    const rows = returns.values.length / returns.assets.length;
    const periods = refit * Math.max(2, Math.floor((rows - window) / refit));
    const estimators: Record<string, Estimator> = {
      "ledoit-wolf": "ledoit-wolf",
      sample: "sample",
      oas: "oas",
      [`ledoit-wolf, half-life ${halfLife}`]: { kind: "ledoit-wolf", halfLife },
      nonlinear: "nonlinear",
      [`nonlinear, half-life ${halfLife}`]: { kind: "nonlinear", halfLife },
    };

    for (const [title, bounds] of Object.entries(BOUNDS)) {
      const runs = Object.entries(estimators).map(([name, estimator]) => {
        const strategy = { kind: "min-variance", estimator, bounds } as const;
        const result = backtest(returns, { strategy, periods, window, rebalanceEvery: refit });
        return {
          name,
          volatility: (result.metrics.yearly ?? result.metrics).volatility,
          variances: variancesOf(result.returns, refit),
        };
      });
      const [base, ...others] = runs;
      yield {
        title: `${title}: the volatility of minimum variance over ${periods} periods`,
        caption:
          "The change is against ledoit-wolf, with its standard error. Weights drift between fits, and trades are free.",
        xLabel: "Volatility between two fits, over that of ledoit-wolf",
        boxes: others.map(({ name, variances }) => ({
          name,
          samples: variances.map((variance, at) => Math.sqrt(variance / base.variances[at])),
        })),
        table: {
          columns: ["Estimator", "Volatility", "Change"],
          rows: runs.map((run) => [
            run.name,
            `${fixed(100 * run.volatility, 2)}%`,
            run === base ? "" : changeOf(run.variances, base.variances),
          ]),
        },
      };
    }
  },
});
