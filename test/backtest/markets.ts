import { Random } from "../../bindings/data/random.ts";
import { weekdays } from "../support/dates.ts";

/** A table on weekdays, or on every `step`th of them. */
export function tableOf(assets, rows, entry, step = 1) {
  const dates = weekdays(rows).filter((_, row) => row % step === 0);
  const width = assets.length;
  const values = Float64Array.from({ length: dates.length * width }, (_, at) =>
    entry(step * Math.floor(at / width), at % width),
  );
  return { values, assets, dates };
}

/** Stocks that load on two factors. */
export function factorMarket(count, rows, seed = 1) {
  const random = new Random(seed);
  const factors = tableOf(["market", "size"], rows, () => 0.01 * random.normal());
  const assets = Array.from({ length: count }, (_, i) => `S${i}`);
  const returns = tableOf(
    assets,
    rows,
    (row, i) =>
      0.0005 +
      (0.6 + i / count) * factors.values[2 * row] +
      ((i % 3) - 1) * 0.4 * factors.values[2 * row + 1] +
      0.012 * random.normal(),
  );
  return { returns, factors, assets, random };
}

export const rowOf = ({ values, assets }, row) =>
  values.subarray(row * assets.length, (row + 1) * assets.length);
