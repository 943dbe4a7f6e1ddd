/** Turns the files of a command into returns, and says what was read. */

import { findLabel } from "../csv/labels.ts";
import {
  checkDrops,
  checkSheetUsed,
  describePairing,
  type Market,
  type MarketFile,
  readMarketFile,
  toMarket,
  yearBefore,
} from "../csv/prepare.ts";
import type { CsvTable } from "../csv/types.ts";
import { listNames, type Warning } from "../data/errors.ts";
import { checkRateUnit } from "../data/rates.ts";
import type { Table } from "../data/table.ts";
import { checkPeriodsPerYear } from "../portfolios/inputs.ts";
import { checkDatasets } from "../transfer/datasets.ts";
import { checkPaths, labelOf, readBytes, STANDARD_INPUT } from "./files.ts";
import { type Flags, flagName } from "./flags.ts";
import { about, blame, type Log, usageError } from "./terminal.ts";

export interface Markets extends Pick<Market, "quotes"> {
  target: CsvTable;
  /** With their columns in the target's order. */
  sources: Table[];
  periodsPerYear: number | undefined;
  /** The same, as it was known at the first decision. */
  knownYear: number | undefined;
}

/** @param read - Gathers the files of all markets. */
async function readMarket(
  role: string,
  paths: readonly string[],
  flags: Flags,
  log: Log,
  read: MarketFile[],
): Promise<Market> {
  for (const path of paths) {
    const name = path === STANDARD_INPUT ? undefined : path;
    const file = await readMarketFile(await readBytes(path), name, flags).catch(blame(labelOf(path)));
    log.warn(file.table.warnings, labelOf(path));
    read.push(file);
  }
  const label = listNames(paths.map(labelOf));
  const market = about(label, () => toMarket(read.slice(-paths.length), flags));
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

/** @param role - What the summary calls the target. */
export async function readMarkets(
  files: readonly string[],
  flags: Flags,
  log: Log,
  role = "Target",
): Promise<Markets> {
  checkPaths(files, flags);
  const read: MarketFile[] = [];
  const market = await readMarket(role, files, flags, log, read);
  const { returns: target, quotes } = market;
  const periodsPerYear = checkPeriodsPerYear(flags.periodsPerYear, target.dates);
  const knownYear = flags.periodsPerYear ?? yearBefore(target.dates, flags.periods);
  const given: Table[] = [];
  for (const path of flags.source ?? []) {
    const source = await readMarket(`Source ${given.length + 1}`, [path], flags, log, read);
    checkDrops(market, source, labelOf(path));
    given.push(source.returns);
  }
  checkSheetUsed(read, flags);
  log.warn(unusedColumns(read, flags));
  if (given.length === 0) return { target, sources: [], quotes, periodsPerYear, knownYear };
  const { sources, warnings } = checkDatasets(target, given);
  for (const [index, source] of sources.entries()) {
    log.note(`Source ${index + 1} is paired with the target ${describePairing(target, source)}`);
  }
  log.warn(warnings);
  return { target, sources, quotes, periodsPerYear, knownYear };
}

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
