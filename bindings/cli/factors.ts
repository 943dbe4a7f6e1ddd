/** `--factors`: risk by a factor model, in place of the sample's covariance. */
import { join } from "../csv/join.ts";
import { isPercentLabel } from "../csv/labels.ts";
import { checkSheetUsed, type Reading, readMarketFile } from "../csv/prepare.ts";
import { toReturns } from "../csv/returns.ts";
import { summarize } from "../csv/summary.ts";
import type { CsvTable, Input } from "../csv/types.ts";
import { listNames } from "../data/errors.ts";
import { rowCount, type Table } from "../data/table.ts";
import { factorModel } from "../models/factor-model.ts";
import { pairWithFactors } from "../models/factor-rows.ts";
import type { FittedFactorModel } from "../portfolios/types.ts";
import { spanOf } from "../views/settings.ts";
import { blameFile, flagsOfFile, labelOf, readBytes, STANDARD_INPUT } from "./files.ts";
import type { Flags } from "./flags.ts";
import { about, calling, type Log, usageError } from "./terminal.ts";

/** Columns of Kenneth French's factor files, which hold percent and do not say so. */
const FRENCH_FACTOR = /^(mkt.?rf|smb|hml|rmw|cma|mom|wml|[sl]t_rev)$/i;

/** As fractions, which is how people save those files again, no factor has ever come near 1. */
const inputOf = ({ assets, values }: CsvTable): Input =>
  assets.some(isPercentLabel) ||
  (assets.some((name) => FRENCH_FACTOR.test(name)) && values.some((value) => Math.abs(value) >= 1))
    ? "percent"
    : "returns";

/** @param column - Of the one factor to read, if not all. */
async function readFactorFile(
  path: string,
  column: string | undefined,
  flags: Flags,
  log: Log,
): Promise<CsvTable> {
  const { frequency, factorInput } = flags;
  const own = flagsOfFile(path, flags);
  // The unit is settled below, once the labels are known.
  const reading: Reading = {
    ...own,
    column: column === undefined ? [] : [column],
    input: factorInput ?? "percent",
  };
  const name = path === STANDARD_INPUT ? undefined : path;
  const file = await readMarketFile(await readBytes(path), name, reading).catch(blameFile(path));
  about(labelOf(path), () => checkSheetUsed([file], own));
  const { table } = file;
  const input = factorInput ?? inputOf(table);
  const factors = about(labelOf(path), () =>
    calling("input", "factorInput", () => toReturns(table, { input, missing: "keep", frequency })),
  );
  log.note(`Factors ${labelOf(path)}: ${summarize(factors).replace(" asset", " factor")}`);
  // A rate and a yearly table beside the factors are what such a file is expected to hold.
  log.warn(
    factors.warnings.filter(({ code }) => code !== "risk-free-column" && code !== "first-table"),
    labelOf(path),
  );
  return factors;
}

/** The factors of all files, on the dates on which each has a return. */
export async function readFactors(flags: Flags, log: Log): Promise<Table | undefined> {
  const { factors: paths, factorInput } = flags;
  if (!paths && factorInput) throw usageError("--factor-input has no meaning without --factors");
  if (!paths) return undefined;
  const tables: CsvTable[] = [];
  for (const path of paths) {
    for (const column of flagsOfFile(path, flags).column ?? [undefined])
      tables.push(await readFactorFile(path, column, flags, log));
  }
  const { values, assets, dates } = tables.length === 1 ? tables[0] : about("--factors", () => join(tables));
  if (!dates) return { values, assets };
  const isWhole = dates.map(
    (_, row) => !values.subarray(row * assets.length, (row + 1) * assets.length).some(Number.isNaN),
  );
  return {
    values: values.filter((_, at) => isWhole[Math.floor(at / assets.length)]),
    assets,
    dates: dates.filter((_, row) => isWhole[row]),
  };
}

/** Says which rows the fit could use, as files of factors often end some weeks before today. */
export function fitFactors(rows: Table, factors: Table, flags: Flags, log: Log): FittedFactorModel {
  return about(listNames((flags.factors ?? []).map(labelOf)), () => {
    const [shared, theirs] = pairWithFactors(rows, factors);
    if (rowCount(shared) < rowCount(rows))
      log.note(
        `The model is fitted on the ${rowCount(shared)} of ${rowCount(rows)} rows that have factors${spanOf(shared.dates)}`,
      );
    return factorModel(shared, theirs);
  });
}
