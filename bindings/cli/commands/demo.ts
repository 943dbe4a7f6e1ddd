/** `crossfolio demo`: the selection experiment, in which the truth is known. */
import { IS_INFORMATIVE, SELECTION_MOMENTS, selectionMarkets } from "../../data/selection-markets.ts";
import { maxSharpe } from "../../portfolios/optimize.ts";
import { allocate, transfer } from "../../strategies/allocate.ts";
import { datasetName } from "../../transfer/datasets.ts";
import { fixed, percent } from "../../views/format.ts";
import type { Flags } from "../flags.ts";
import { printerFor } from "../output.ts";

const RIVALS = ["max-sharpe", "pool", "transfer-equal", "equal"] as const;

function trueSharpe(weights: Float64Array): number {
  const { mean, covariance } = SELECTION_MOMENTS;
  const dot = (vector: readonly number[]): number =>
    vector.reduce((sum, value, i) => sum + value * weights[i], 0);
  return dot(mean) / Math.sqrt(dot(covariance.map(dot)));
}

export async function run(flags: Flags): Promise<void> {
  const print = printerFor(flags);
  const { rows = 2000, seed = 1 } = flags;
  const { target, sources } = selectionMarkets(rows, seed);
  const { weights, datasetWeights, objective } = transfer(target, sources);
  const informativeWeight = datasetWeights.reduce(
    (sum, weight, m) => (IS_INFORMATIVE[m] ? sum + weight : sum),
    0,
  );
  const results = [
    { strategy: "true optimum", weights: maxSharpe(SELECTION_MOMENTS).weights },
    { strategy: "transfer", weights },
    ...RIVALS.map((strategy) => ({ strategy, weights: allocate(target, { strategy, sources }).weights })),
  ].map((result) => ({ ...result, trueSharpe: trueSharpe(result.weights) }));
  const { assets } = target;

  await print({
    json: () => ({
      simulated: true,
      periods: rows,
      seed,
      assets,
      weights,
      datasetWeights,
      informative: IS_INFORMATIVE,
      informativeWeight,
      objective,
      results,
    }),
    csv: () => [
      ["strategy", ...assets, "trueSharpe"],
      ...results.map((result) => [result.strategy, ...result.weights, result.trueSharpe]),
    ],
    table: () => [
      `Six simulated markets of five assets, with ${rows} periods each (seed ${seed}). You invest in the target. ` +
        "Two sources have its true mean returns, and three mislead. Transfer learning is not told which: it " +
        "weighs each dataset by how its portfolio would have done on the target's later periods.",
      [
        ["Dataset", "Truth", "Weight"],
        ...IS_INFORMATIVE.map((isInformative, m) => [
          datasetName(m),
          isInformative ? "informative" : "misleading",
          percent(datasetWeights[m], 1),
        ]),
      ],
      `${percent(informativeWeight, 1)} of the weight went to the informative datasets.`,
      [
        ["Portfolio", ...assets, "True Sharpe ratio"],
        ...results.map((result) => [
          result.strategy,
          ...Array.from(result.weights, (weight) => percent(weight, 1)),
          fixed(result.trueSharpe, 4),
        ]),
      ],
      "max-sharpe sees the target alone, pool and transfer-equal trust every source, and equal is 1/N. " +
        "Real markets are less kind than simulated ones, so test on your own:",
      "  crossfolio backtest target.csv --source source.csv --periods 250",
    ],
  });
}
