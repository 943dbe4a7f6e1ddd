/** `--views` with a risk of scenarios: probabilities for the rows, under which the views hold. */
import { rowCount } from "../data/table.ts";
import { entropyPooling } from "../models/entropy-pooling.ts";
import type { FittedRows } from "../strategies/fitted-rows.ts";
import type { PooledViews } from "../views/outlook.ts";
import type { Reading } from "./by-asset.ts";
import { readFile } from "./files.ts";
import { parseScenarioViews } from "./forecasts.ts";

export function readPooling(
  fitted: FittedRows,
  reading: Reading,
): Promise<{ probabilities: Float64Array; pooled: PooledViews }> {
  const table = fitted.eligibleRows();
  const [{ values, assets }, rows] = [table, rowCount(table)];
  return readFile(reading.flags.views as string, reading.flags, (file) => {
    const stated = parseScenarioViews(file, assets, reading);
    const { probabilities, effectiveRows } = entropyPooling(table, {
      views: stated.map(({ name: _, ...view }) => view),
    });
    const views = stated.map(({ weights, ...view }) => {
      const columns = Object.entries(weights).map(([asset, weight]) => [assets.indexOf(asset), weight]);
      const at = (t: number): number =>
        columns.reduce((total, [i, weight]) => total + weight * values[t * assets.length + i], 0);
      const meanOf = (shares: Float64Array): number =>
        shares.reduce((total, share, t) => total + share * at(t), 0);
      return { ...view, before: meanOf(probabilities.map(() => 1 / rows)), after: meanOf(probabilities) };
    });
    return { probabilities, pooled: { rows, effectiveRows, views } };
  });
}
