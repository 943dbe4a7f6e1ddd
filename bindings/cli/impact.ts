/** The impact that `--volumes` and the portfolio's worth come to. */
import { isTable, rowCount, sliceRows } from "../data/table.ts";
import { impactOf, volatilitiesOf } from "../portfolios/impact.ts";
import { money } from "../views/format.ts";
import type { Reading } from "./by-asset.ts";
import { mapValues, type Values, valuesForAll } from "./dated.ts";
import { labelOf, readFile } from "./files.ts";
import { about, usageError } from "./terminal.ts";

export async function readImpact(reading: Reading): Promise<Values> {
  const { flags, markets, log } = reading;
  const { volumes: path, capital, periods = 0, lag = 0, window = Infinity } = flags;
  if (path === undefined) throw usageError("--capital has no meaning without --volumes");
  if (capital === undefined) throw usageError("--volumes needs the portfolio's worth: add --capital");
  const volumes = valuesForAll(await readFile(path, flags, (file) => file), "volume", reading);
  // A backtest may know only the rows before its first decision.
  const { assets } = markets.target;
  const end = Math.max(0, rowCount(markets.target) - periods - lag);
  const known = volatilitiesOf(sliceRows(markets.target, Math.max(0, end - window), end));
  const ranked = known.filter(Number.isFinite).sort();
  const volatilities = known.map((own) => (Number.isNaN(own) ? ranked[ranked.length >> 1] : own));
  const impact = about(labelOf(path), () =>
    impactOf(volatilities, assets, { volumes: isTable(volumes) ? assets.map(() => 1) : volumes, capital }),
  );
  log.note(
    `Volumes ${labelOf(path)}: taken as money traded a period, for a portfolio worth ${money(capital)}`,
  );
  const byName = Object.fromEntries(assets.map((asset, i) => [asset, impact[i]]));
  // A date without trades says nothing of the impact, so the last one stands.
  return isTable(volumes)
    ? mapValues(volumes, (volume, asset) => (volume > 0 ? byName[asset] / Math.sqrt(volume) : Number.NaN))
    : byName;
}
