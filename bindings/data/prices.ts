/** Tells prices from returns by their numbers alone. */
import { frequencyOf } from "./calendar.ts";

/** From this many values on, a pattern is no longer chance. */
export const MANY_VALUES = 12;
/** No asset gains this much in every period, so numbers that never fall below it are prices. */
const STEADY_GAIN = { many: 0.03, few: 0.25, twoOrFewer: 1 };

/** A column that can only hold prices. */
export interface PriceColumn {
  column: number;
  least: number;
  count: number;
}

/**
 * The columns that gain too much in every period to be returns, and how many columns have values.
 * A column of returns is cleared by its first small value, so this is O(assets) on them.
 */
export function findPriceColumns(
  values: Float64Array,
  width: number,
  dates: readonly string[] | undefined,
): {
  prices: PriceColumn[];
  filled: number;
} {
  const isFine = (frequencyOf(dates)?.periodsPerYear ?? 12) >= 12;
  const prices: PriceColumn[] = [];
  let filled = 0;
  for (let column = 0; column < width; column++) {
    let least = Infinity;
    let count = 0;
    for (let at = column; at < values.length && least > STEADY_GAIN.many; at += width) {
      if (Number.isNaN(values[at])) continue;
      least = Math.min(least, values[at]);
      count++;
    }
    if (count === 0) continue;
    filled++;
    const history = count >= MANY_VALUES && isFine ? "many" : count > 2 ? "few" : "twoOrFewer";
    if (least > STEADY_GAIN[history]) prices.push({ column, least, count });
  }
  return { prices, filled };
}
