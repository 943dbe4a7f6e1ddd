/** The square-root law: a trade moves the price by the volatility times the root of its share of a period's volume. */
import { checkOptions, checkPositive } from "../data/checks.ts";
import { CrossfolioError, listNames } from "../data/errors.ts";
import { listed } from "../data/json.ts";
import { assetName, asTable, type Returns, type Table } from "../data/table.ts";
import { type ByAsset, openTo, resolveByAsset } from "../problem/by-asset.ts";

export interface ImpactOptions {
  /** The value of each asset that trades in one period, in the money of `capital`. */
  volumes: ByAsset;
  /** What the portfolio is worth. */
  capital: number;
}

/** Each column's sample standard deviation over the returns that it has. It is NaN where they are fewer than two. */
export function volatilitiesOf({ values, assets: { length: n } }: Table): Float64Array {
  const [counts, means, squares] = [0, 0, 0].map(() => new Float64Array(n));
  for (let at = 0; at < values.length; at++) {
    if (Number.isNaN(values[at])) continue;
    const i = at % n;
    const change = values[at] - means[i];
    means[i] += change / ++counts[i];
    squares[i] += change * (values[at] - means[i]);
  }
  return squares.map((total, i) => (counts[i] > 1 ? Math.sqrt(total / (counts[i] - 1)) : Number.NaN));
}

/** volatility · √(capital / volume) for each asset. */
export function impactOf(
  volatilities: Float64Array,
  assets: readonly string[] | undefined,
  options: ImpactOptions,
): Float64Array {
  const capital = checkPositive("capital", options.capital);
  const universe = openTo({ count: volatilities.length, assets });
  const volumes = resolveByAsset("volumes", options.volumes, universe, Number.NaN, checkPositive);
  const lacking = (figures: Float64Array): string =>
    listNames(
      [...figures.keys()].filter((i) => !Number.isFinite(figures[i])).map((i) => assetName(assets, i)),
    );
  if (volumes.includes(Number.NaN))
    throw new CrossfolioError("option", `volumes lacks ${lacking(volumes)}: give one for every asset`);
  if (!volatilities.every(Number.isFinite))
    throw new CrossfolioError(
      "too-short",
      `the volatility of ${lacking(volatilities)} takes two finite returns or more`,
    );
  return volatilities.map((volatility, i) => volatility * Math.sqrt(capital / volumes[i]));
}

/**
 * The option `impact` for a portfolio of some size: each asset's volatility · √(capital / volume).
 * @param returns - Simple returns per period. A missing one is passed over. Not modified.
 * @returns One number an asset, in their order.
 * @throws CrossfolioError if an asset has no positive volume, or fewer than two returns.
 * @example marketImpact([[0.01], [0.03], [0.02]], { volumes: [4e8], capital: 1e6 }); // [0.0005]
 */
export function marketImpact(returns: Returns, options: ImpactOptions): Float64Array {
  checkOptions("marketImpact", options, ["volumes", "capital"]);
  const table = asTable(returns);
  return listed(impactOf(volatilitiesOf(table), Array.isArray(returns) ? undefined : table.assets, options));
}
