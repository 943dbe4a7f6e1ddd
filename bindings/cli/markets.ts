/** Turns the files of a command into returns, and says what was read. */

import type { Exchange } from "../csv/exchange.ts";
import { readPairs } from "../csv/keyed.ts";
import { findLabel } from "../csv/labels.ts";
import {
  checkSheetUsed,
  describePairing,
  type Market,
  type MarketFile,
  nameByFile,
  pairsOf,
  readMarketFile,
  toMarket,
  toSource,
} from "../csv/prepare.ts";
import type { CsvTable } from "../csv/types.ts";
import { yearBefore } from "../data/calendar.ts";
import { CrossfolioError, listNames, type Warning } from "../data/errors.ts";
import { checkRateUnit } from "../data/rates.ts";
import { rowCount, sliceRows, type Table } from "../data/table.ts";
import { checkPeriodsPerYear } from "../portfolios/inputs.ts";
import { usesSources } from "../strategies/table.ts";
import { checkDatasets } from "../transfer/datasets.ts";
import type { Pairs } from "../transfer/types.ts";
import { readExchange } from "./exchange.ts";
import { readFactors } from "./factors.ts";
import { checkPaths, inputPaths, labelOf, readBytes, readFile, STANDARD_INPUT } from "./files.ts";
import { type Flags, flagName } from "./flags.ts";
import { about, blame, type Log, usageError } from "./terminal.ts";

export interface Markets extends Pick<Market, "quotes" | "foreign"> {
  target: CsvTable;
  /** With their columns in the target's order. */
  sources: Table[];
  /** Keeps that order, where `--pairs` has set it. */
  pairs?: Pairs[];
  /** What converted the prices, if they were. */
  exchange?: Exchange;
  /** The returns of `--factors`. */
  factors: Table | undefined;
  periodsPerYear: number | undefined;
  /** The same, as it was known at the first decision. */
  knownYear: number | undefined;
}

async function readFiles(paths: readonly string[], flags: Flags, log: Log): Promise<MarketFile[]> {
  const read: MarketFile[] = [];
  for (const path of paths) {
    const name = path === STANDARD_INPUT ? undefined : path;
    const own = flags.byFile?.get(path) ?? {};
    const file = await readMarketFile(await readBytes(path), name, { ...flags, ...own }).catch(
      blame(labelOf(path)),
    );
    about(labelOf(path), () => checkSheetUsed([file], own));
    log.warn(file.table.warnings, labelOf(path));
    read.push(file);
  }
  return read;
}

function announce(role: string, paths: readonly string[], log: Log, prepare: () => Market): Market {
  const label = listNames(paths.map(labelOf));
  const market = about(label, prepare);
  log.note(`${role} ${label}: ${market.summary}`);
  log.warn(market.returns.warnings, label);
  return market;
}

/** Each file takes the first `--column` that it has, which may leave one to no file. */
function unusedColumns(files: readonly MarketFile[], { column = [] }: Flags): Warning[] {
  const read = files.flatMap(({ table }) => table.column ?? "*");
  const unused = column.length > 1 ? column.filter((name) => name !== "*" && findLabel(read, name) < 0) : [];
  const message = `no file was read by --column ${listNames(unused)}: each takes only the first that it has`;
  return unused.length > 0 ? [{ code: "unused-column", message }] : [];
}

/** Each column but the first, of each file in turn, belongs to the next source. */
async function readPairsFiles(flags: Flags, { listed }: Market): Promise<Pairs[] | undefined> {
  const { pairs: paths, source = [] } = flags;
  if (!paths) return undefined;
  const pairs: Pairs[] = [];
  for (const path of paths)
    pairs.push(...(await readFile(path, flags, ({ text }) => readPairs(text, listed))));
  if (pairs.length === source.length) return pairs;
  const fix = "give the target's names in the first column, and then a column for each --source";
  throw usageError(`--pairs has names for ${pairs.length} source(s), but there are ${source.length}: ${fix}`);
}

/** @param role - What the summary calls the target. */
export async function readMarkets(
  files: readonly string[],
  flags: Flags,
  log: Log,
  role = "Target",
): Promise<Markets> {
  checkPaths(files, flags);
  log.paths.push(...inputPaths(files, flags));
  const read = await readFiles(files, flags, log);
  const exchange = await readExchange(nameByFile(read), flags, log);
  const market = announce(role, files, log, () => toMarket(read, flags, exchange));
  const { returns: target, quotes, foreign } = market;
  const periodsPerYear = checkPeriodsPerYear(flags.periodsPerYear, target.dates);
  const knownYear = flags.periodsPerYear ?? yearBefore(target.dates, flags.periods);
  const given = await readPairsFiles(flags, market);
  const sources: Table[] = [];
  for (const [index, path] of (flags.source ?? []).entries()) {
    const [file] = await readFiles([path], flags, log);
    read.push(file);
    const prepare = (): Market => toSource(file, flags, market, given?.[index], exchange);
    sources.push(announce(`Source ${index + 1}`, [path], log, prepare).returns);
  }
  checkSheetUsed(read, flags);
  log.warn(unusedColumns(read, flags));
  const factors = await readFactors(flags, log);
  if (sources.length === 0)
    return { target, sources, factors, quotes, foreign, exchange, periodsPerYear, knownYear };
  const pairs = given && pairsOf(target, sources);
  const { warnings } = checkDatasets(target, sources, { pairs });
  for (const [index, source] of sources.entries()) {
    log.note(
      `Source ${index + 1} is paired with the target ${describePairing(target, source, Boolean(given))}`,
    );
  }
  log.warn(warnings);
  return { target, sources, pairs, factors, quotes, foreign, exchange, periodsPerYear, knownYear };
}

/** The options that give a strategy its sources, if it takes any. */
export const sourcesFor = (
  kind: string | undefined,
  { sources, pairs }: Markets,
): Pick<Markets, "sources" | "pairs"> =>
  kind !== undefined && usesSources(kind) ? { sources, pairs } : { sources: [] };

/** The periods a year, for a flag that is quoted by the year. */
export function yearLength({ knownYear }: Markets, key: keyof Flags): number {
  if (knownYear !== undefined) return knownYear;
  const fix = "add --periods-per-year, such as 252 for trading days or 12 for months";
  throw usageError(`${flagName(key)} is yearly, but the rows have no dates: ${fix}`);
}

/** `--risk-free`, per period. */
export function riskFreeOf({ riskFree }: Flags, markets: Markets): number {
  if (!riskFree) return 0;
  const year = yearLength(markets, "riskFree");
  checkRateUnit(riskFree / year, year, (yearly) => `--risk-free is ${yearly}, which no riskless asset pays`);
  return riskFree / year;
}

/** The rows that `--window` asks for. */
export function lastRows(table: Table, window: number | undefined): Table {
  const rows = rowCount(table);
  if (window === undefined) return table;
  if (window <= rows) return sliceRows(table, rows - window, rows);
  throw new CrossfolioError(
    "too-short",
    `--window is ${window}, but the target has ${rows} returns: shorten it`,
  );
}
