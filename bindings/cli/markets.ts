/** Turns the files of a command into returns, and says what was read. */
import { stemOf } from "../csv/columns.ts";
import { join } from "../csv/join.ts";
import { isTicker } from "../csv/labels.ts";
import { readTable } from "../csv/read.ts";
import { toReturns } from "../csv/returns.ts";
import { summarize } from "../csv/summary.ts";
import type { CsvTable, ReadOptions } from "../csv/types.ts";
import { CrossfolioError, listNames } from "../data/errors.ts";
import { phrase } from "../data/message.ts";
import { rowCount, sliceRows, type Table } from "../data/table.ts";
import { checkPeriodsPerYear } from "../portfolios/inputs.ts";
import { checkDatasets } from "../transfer/datasets.ts";
import { checkPaths, labelOf, readFile, STANDARD_INPUT } from "./files.ts";
import { type Flags, flagName } from "./flags.ts";
import { about, type Log, usageError } from "./terminal.ts";

export interface Markets {
  target: CsvTable;
  /** With their columns in the target's order. */
  sources: Table[];
  /** The target's numbers on the date of its last return: its last prices, if it holds prices. */
  lastRow: Float64Array;
  periodsPerYear: number | undefined;
}

interface Market {
  returns: CsvTable;
  lastRow: Float64Array;
  /** Before any were dropped for their gaps. */
  listed: readonly string[];
}

/** Files of several vendors call their prices by several names, so each takes the first `--column` that it has. */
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

/** A word that heads the only column of several files is a field, such as Kurs, and the files name the assets. */
function nameByFile(tables: readonly CsvTable[], paths: readonly string[]): CsvTable[] {
  const words = tables.map(({ assets }) => (assets.length === 1 && !isTicker(assets[0]) ? assets[0] : ""));
  return tables.map((table, at) => {
    const isField = words[at] !== "" && words.indexOf(words[at]) !== words.lastIndexOf(words[at]);
    return isField ? { ...table, assets: [stemOf(paths[at])], column: table.column ?? words[at] } : table;
  });
}

async function readMarket(
  role: string,
  paths: readonly string[],
  { column = [], dateOrder, decimal, from, to, input, missing }: Flags,
  log: Log,
): Promise<Market> {
  const tables: CsvTable[] = [];
  for (const path of paths) {
    const name = path === STANDARD_INPUT ? undefined : path;
    const table = await readFile(path, (text) =>
      readFirstColumn(text, column, { dateOrder, decimal, from, to, name }),
    );
    log.warn(table.warnings, labelOf(path));
    tables.push({ ...table, warnings: [] });
  }
  const label = listNames(paths.map(labelOf));
  const table = tables.length === 1 ? tables[0] : about(label, () => join(nameByFile(tables, paths)));
  const returns = about(label, () => toReturns(table, { input, missing }));
  // The summary's second line would repeat the warnings.
  log.note(`${role} ${label}: ${summarize({ ...returns, lostRows: 0, droppedAssets: [] })}`);
  log.warn(returns.warnings, label);
  return { returns, lastRow: lastCompleteRow(table, returns.assets), listed: table.assets };
}

function lastCompleteRow(table: Table, assets: readonly string[]): Float64Array {
  const kept = new Set(assets);
  for (let row = rowCount(table); ; row--) {
    const values = sliceRows(table, row - 1, row).values.filter((_, column) =>
      kept.has(table.assets[column]),
    );
    if (!values.some(Number.isNaN)) return values;
  }
}

/** If each file lost other columns to gaps, those that are left would pair up wrongly. */
function checkDrops(target: Market, source: Market, name: string): void {
  const isByName = target.listed.every((asset) => source.listed.includes(asset));
  const [own, other] = [target, source].map(({ returns: { droppedAssets = [] }, listed }) =>
    droppedAssets.map((asset) => (isByName ? target.listed : listed).indexOf(asset)).sort(),
  );
  if (String(own) === String(other)) return;
  const fix = "use --missing drop-rows, or take those columns out of every file";
  throw new CrossfolioError("source-columns", `the target and ${name} lost different assets to gaps: ${fix}`);
}

function describePairing({ assets: own }: Table, { assets }: Table): string {
  if (assets.every((asset, column) => asset === own[column])) return "by name";
  return `by position: ${listNames(own.map((asset, column) => `${asset} with ${assets[column]}`))}`;
}

/** @param role - What the summary calls the target. */
export async function readMarkets(
  files: readonly string[],
  flags: Flags,
  log: Log,
  role = "Target",
): Promise<Markets> {
  checkPaths(files, flags);
  const market = await readMarket(role, files, flags, log);
  const { returns: target, lastRow } = market;
  const periodsPerYear = checkPeriodsPerYear(flags.periodsPerYear, target.dates);
  const given: Table[] = [];
  for (const path of flags.source ?? []) {
    const source = await readMarket(`Source ${given.length + 1}`, [path], flags, log);
    checkDrops(market, source, labelOf(path));
    given.push(source.returns);
  }
  if (given.length === 0) return { target, sources: [], lastRow, periodsPerYear };
  const { sources, warnings } = checkDatasets(target, given);
  for (const [index, source] of sources.entries()) {
    log.note(`Source ${index + 1} is paired with the target ${describePairing(target, source)}`);
  }
  log.warn(warnings);
  return { target, sources, lastRow, periodsPerYear };
}

/** The periods a year, for a flag that is quoted by the year. */
export function yearLength({ periodsPerYear }: Markets, key: keyof Flags): number {
  if (periodsPerYear !== undefined) return periodsPerYear;
  const fix = "add --periods-per-year, such as 252 for trading days or 12 for months";
  throw usageError(`${flagName(key)} is yearly, but the rows have no dates: ${fix}`);
}

/** `--risk-free`, per period. */
export const riskFreeOf = ({ riskFree }: Flags, markets: Markets): number =>
  riskFree ? riskFree / yearLength(markets, "riskFree") : 0;
