/** From users' files to a target and its sources. The commands and the playground both go this way. */

import { evenFrequencyOf } from "../data/calendar.ts";
import { CrossfolioError, listNames } from "../data/errors.ts";
import { Liveness } from "../data/liveness.ts";
import { control, partsOf, phrase } from "../data/message.ts";
import { columnsByName, rowCount, type Table } from "../data/table.ts";
import { withColumns } from "../transfer/datasets.ts";
import { pairColumns } from "../transfer/pairing.ts";
import type { Pairs } from "../transfer/types.ts";
import { stemOf } from "./columns.ts";
import { decodeFile } from "./decode.ts";
import type { Exchange } from "./exchange.ts";
import { join } from "./join.ts";
import { isAdjustedClose, isRawPriceLabel, isTicker } from "./labels.ts";
import { findListings } from "./listings.ts";
import { readQuotes, readTable } from "./read.ts";
import { toReturns } from "./returns.ts";
import { summarize } from "./summary.ts";
import type { CsvTable, DecodeOptions, ReadOptions, ReturnsOptions } from "./types.ts";

/** All that a user can say about how to read files. */
export interface Reading extends Omit<DecodeOptions & ReadOptions & ReturnsOptions, "name" | "column"> {
  /** Files of several vendors call their prices by several names, so each takes the first that it has. */
  column?: string[];
  /** If given, it stands for what the dates would tell, and they may be uneven. */
  periodsPerYear?: number;
}

export interface MarketFile {
  name: string | undefined;
  table: CsvTable;
  isWorkbook: boolean;
  /** Reads the prices as traded, where `table` has adjusted ones or returns. */
  readQuotes?: () => Table;
}

/** Each asset's own last price up to the last open day, and its date. NaN for an asset that is no longer live. */
export interface Quotes {
  prices: Float64Array;
  dates: (string | undefined)[];
}

export interface Market {
  returns: CsvTable;
  /** In the order of `returns`. There are none if the files hold only returns. */
  quotes?: () => Quotes;
  /** The assets, before any were dropped for their gaps. */
  listed: readonly string[];
  /** The assets whose prices were converted, each with its own currency. */
  foreign?: ReadonlyMap<string, string>;
  /** What was read, in a line. The warnings of `returns` tell the rest. */
  summary: string;
}

export async function readMarketFile(
  bytes: Uint8Array,
  name: string | undefined,
  reading: Reading,
): Promise<MarketFile> {
  const { encoding, column = [], dateOrder, decimal, input, from, to } = reading;
  const { text, sheet, warnings } = await decodeFile(bytes, {
    name,
    encoding,
    decimal,
    sheet: reading.sheet,
  });
  try {
    const options = { name, dateOrder, decimal, input, from, to };
    const table = readFirstColumn(text, column, options);
    const isAdjusted = (label: string): boolean => isAdjustedClose(label) || isRawPriceLabel(label);
    const hasQuotes = table.holdsReturns || table.column?.split(", ").some(isAdjusted);
    return {
      name,
      table: { ...table, warnings: [...warnings, ...table.warnings] },
      isWorkbook: sheet !== undefined,
      readQuotes: hasQuotes ? () => readQuotes(text, options) : undefined,
    };
  } catch (error) {
    // A workbook's first sheet may be a cover.
    if (!(error instanceof CrossfolioError) || warnings.length === 0) throw error;
    throw new CrossfolioError(error.code, phrase`${error.parts}; ${partsOf(warnings[0])}`);
  }
}

function readFirstColumn(
  text: string,
  [column, ...others]: readonly string[],
  options: ReadOptions,
): CsvTable {
  try {
    return readTable(text, { ...options, column });
  } catch (error) {
    if (!(error instanceof CrossfolioError) || error.code !== "unknown-column") throw error;
    if (others.length > 0) return readFirstColumn(text, others, options);
    throw new CrossfolioError(error.code, phrase`${error.parts}, repeated for files that differ`);
  }
}

/** Refuses an option that none of the files can use. */
export function checkSheetUsed(files: readonly Pick<MarketFile, "isWorkbook">[], { sheet }: Reading): void {
  if (sheet === undefined || files.some(({ isWorkbook }) => isWorkbook)) return;
  throw new CrossfolioError("option", phrase`${control("sheet")} has no meaning without an .xlsx workbook`);
}

/** A word that heads the only column of several files is a field, such as Kurs, and the files name the assets. */
export function nameByFile(files: readonly MarketFile[]): CsvTable[] {
  const words = files.map(({ table: { assets } }) =>
    assets.length === 1 && !isTicker(assets[0]) ? assets[0] : "",
  );
  return files.map(({ name = "-", table }, at) => {
    const isField = words[at] !== "" && words.indexOf(words[at]) !== words.lastIndexOf(words[at]);
    if (!isField) return table;
    const currencies = table.currencies?.map(([, currency]): [string, string] => [stemOf(name), currency]);
    return { ...table, assets: [stemOf(name)], column: table.column ?? words[at], currencies };
  });
}

/** Joins files by date, and turns them into returns that keep their gaps, unless `missing` says otherwise. */
export function toMarket(files: readonly MarketFile[], reading: Reading, exchange?: Exchange): Market {
  const { input, missing = "keep", frequency, periodsPerYear } = reading;
  const table = files.length === 1 ? files[0].table : join(nameByFile(files), { frequency });
  const foreign = exchange?.foreignIn(table);
  const converted = <Prices extends Table>(prices: Prices): Prices =>
    exchange?.convert(prices, input, foreign) ?? prices;
  const returns = toReturns({ ...converted(table), warnings: [] }, { input, missing, frequency });
  const { dates, baseDate } = returns;
  if (periodsPerYear === undefined) evenFrequencyOf(dates && baseDate ? [baseDate, ...dates] : dates);
  return {
    returns,
    quotes:
      returns.input === "prices" || table.holdsReturns
        ? () => lastQuotes(converted(asTraded(files, table, frequency)), returns)
        : undefined,
    listed: table.assets,
    foreign,
    summary: summarize({ ...returns, lostRows: 0, droppedAssets: [] }),
  };
}

/** The files' prices as traded, under the names of the joined table. */
function asTraded(files: readonly MarketFile[], joined: Table, frequency: Reading["frequency"]): Table {
  if (!files.some((file) => file.readQuotes)) return joined;
  let next = 0;
  const tables = files.map((file) => {
    const { values, dates, assets } = file.readQuotes?.() ?? file.table;
    const names = joined.assets.slice(next, next + file.table.assets.length);
    next += names.length;
    // CRSP marks the midpoint of a bid and an ask with a minus.
    if (assets.length === names.length) return { values: values.map(Math.abs), dates, assets: names };
    throw new CrossfolioError(
      "ambiguous-column",
      `the closes of ${listNames(names)} do not pair with their adjusted closes: give each asset both`,
    );
  });
  return tables.length === 1 ? tables[0] : join(tables, { frequency });
}

function lastQuotes(table: Table, returns: Table): Quotes {
  const liveness = new Liveness(returns);
  const columns = columnsByName(table.assets);
  const lastOpenRow = findListings(table, [...table.assets.keys()]).openRows.at(-1) ?? 0;
  const quotes: Quotes = { prices: new Float64Array(returns.assets.length).fill(Number.NaN), dates: [] };
  returns.assets.forEach((asset, at) => {
    const priceOn = (row: number): number =>
      table.values[row * table.assets.length + (columns.get(asset) as number)];
    let row = lastOpenRow;
    while (row > 0 && Number.isNaN(priceOn(row))) row--;
    if (liveness.isLive(at, rowCount(returns) - 1)) quotes.prices[at] = priceOn(row);
    quotes.dates.push(Number.isNaN(priceOn(row)) ? undefined : table.dates?.[row]);
  });
  return quotes;
}

/** A source, in the target's order. Its other columns go first, so that their gaps cost it no row and no asset. */
export function toSource(
  file: MarketFile,
  reading: Reading,
  target: Market,
  pairs: Pairs | undefined,
  exchange?: Exchange,
): Market {
  const { listed } = target;
  const columns = pairColumns({ assets: listed, listed }, file.table.assets, pairs, "the source");
  const table = { ...file.table, ...withColumns(file.table, columns) };
  const source = toMarket([{ ...file, table }], reading, exchange);
  const [own, other] = [target, source].map(({ returns: { droppedAssets = [] }, listed: names }) =>
    droppedAssets.map((asset) => names.indexOf(asset)).sort(),
  );
  if (String(own) === String(other)) return source;
  const fix = phrase`set ${control("missing", "keep")}, or take those columns out of every file`;
  throw new CrossfolioError(
    "source-columns",
    phrase`the target and the source lost different assets to gaps: ${fix}`,
  );
}

/** The option `pairs` that keeps the columns of `toSource` as they are. */
export const pairsOf = ({ assets: own }: Table, sources: readonly Table[]): Pairs[] =>
  sources.map(({ assets }) => Object.fromEntries(own.map((asset, column) => [asset, assets[column]])));

/** How the columns of a source, in the target's order, stand for the target's assets. */
export function describePairing({ assets: own }: Table, { assets }: Table, isGiven = false): string {
  if (assets.every((asset, column) => asset === own[column])) return "by name";
  const pairs = listNames(own.map((asset, column) => `${asset} with ${assets[column]}`));
  return `${isGiven ? "as given" : "by position"}: ${pairs}`;
}
