/** `--currencies` and `--fx`: prices in the account's currency. */
import { Exchange, readCurrencies } from "../csv/exchange.ts";
import { readTable } from "../csv/read.ts";
import type { CsvTable } from "../csv/types.ts";
import { listNames } from "../data/errors.ts";
import { labelOf, readFile } from "./files.ts";
import type { Flags } from "./flags.ts";
import { type Log, usageError } from "./terminal.ts";

/** Says what is converted, and at what last rate, so that rates which are upside down show. */
function describeExchange(exchange: Exchange, tables: readonly CsvTable[]): string[] {
  const groups = new Map<string, { assets: string[]; date: string | undefined }>();
  for (const table of tables) {
    for (const [asset, currency] of exchange.foreignIn(table)) {
      const at = table.assets.indexOf(asset);
      const date = table.dates?.findLast((_, row) => table.values[row * table.assets.length + at] > 0);
      const group = groups.get(currency) ?? { assets: [], date };
      groups.set(currency, { assets: [...group.assets, asset], date: group.date });
    }
  }
  return Array.from(groups, ([currency, { assets, date }]) => {
    const rate = Number(exchange.rateOf(currency)(date).toPrecision(5));
    return `${listNames(assets)} from ${currency}, last at ${rate}`;
  });
}

/** @param tables - The target's, as they were read. */
export async function readExchange(
  tables: readonly CsvTable[],
  flags: Flags,
  log: Log,
): Promise<Exchange | undefined> {
  const { currencies, fx, currency } = flags;
  if ((currencies ?? fx ?? currency) === undefined) return undefined;
  const assets = tables.flatMap((table) => table.assets);
  const declared =
    currencies === undefined
      ? new Map<string, string>()
      : await readFile(currencies, flags, ({ text, map }) => readCurrencies(text, { assets, map }));
  const rates =
    fx === undefined
      ? undefined
      : await readFile(fx, flags, ({ text, column, dateOrder, decimal }) =>
          readTable(text, { column: column?.[0], dateOrder, decimal, name: fx }),
        );
  const stated = new Map([...tables.flatMap((table) => table.currencies ?? []), ...declared]);
  const used = assets.flatMap((asset) => stated.get(asset) ?? []);
  // Assets without a currency are in the account's, so one that is stated and has no rate need not be that.
  if (currency === undefined && fx === undefined && used.length < assets.length)
    throw usageError("--currencies leaves out some assets: list them all, or add --fx or --currency");
  const exchange = new Exchange(rates, declared, used, currency);
  const converted = describeExchange(exchange, tables);
  if (converted.length > 0)
    log.note(`Converted to ${exchange.currency ?? "the account's currency"}: ${converted.join("; ")}`);
  else if (fx !== undefined)
    throw usageError(`no asset is in a currency of ${labelOf(fx)}: say which are with --currencies`);
  return exchange;
}
