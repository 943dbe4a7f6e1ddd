/** Files whose values by asset change with time, and the flags of a backtest that take one. */
import type { Flows } from "../backtest/money.ts";
import { type DatedFile, openDated, readFlows } from "../csv/dated.ts";
import { counted } from "../csv/wording.ts";
import { CrossfolioError, listNames } from "../data/errors.ts";
import { findRespelling } from "../data/spellings.ts";
import { isTable, rowCount, type Table } from "../data/table.ts";
import { DatedInput, type Gaps } from "../decisions/dated.ts";
import { spanOf } from "../views/settings.ts";
import { type ByName, forAssets, listedAssets, parseWeights, type Reading } from "./by-asset.ts";
import { labelOf, readFile, type TextFile } from "./files.ts";
import { about } from "./terminal.ts";

export type Values = ByName | Table;

/** The numbers among values of either kind. */
export const numbersOf = (values: Values): number[] =>
  isTable(values) ? Array.from(values.values).filter((value) => !Number.isNaN(value)) : Object.values(values);

export function mapValues(values: Values, map: (value: number, asset: string) => number): Values {
  if (!isTable(values))
    return Object.fromEntries(Object.entries(values).map(([asset, value]) => [asset, map(value, asset)]));
  const { assets } = values;
  return { ...values, values: values.values.map((value, at) => map(value, assets[at % assets.length])) };
}

export const datedIn = (
  { text, decimal, dateOrder }: TextFile,
  { markets }: Reading,
  mayBePlain = true,
): DatedFile | undefined => openDated(text, markets.target.assets, { decimal, dateOrder, mayBePlain });

/** One field of a dated file: the whole table for a backtest, and for any other command what holds after the last row. */
export function fieldOf(
  file: TextFile,
  dated: DatedFile,
  field: string,
  gaps: Gaps,
  reading: Reading,
): Values {
  const { target } = reading.markets;
  const label = labelOf(file.path);
  return about(label, () => {
    const table = dated.read(file.column?.[0] ?? field);
    const [name, asset] = findRespelling(table.assets, target.assets) ?? [];
    if (asset !== undefined)
      throw new CrossfolioError(
        "unknown-asset",
        `${name} is not an asset, but ${asset} is: spell them alike`,
      );
    const count = new Set(table.assets);
    const covered = target.assets.filter((own) => count.has(own)).length;
    reading.log.note(
      `${label}: ${counted(rowCount(table), "date")}${spanOf(table.dates)}, for ${covered} of ${counted(target.assets.length, "asset")}`,
    );
    if (reading.isRunning) return table;
    const today = new DatedInput("it", table, gaps, target).at(rowCount(target));
    return Object.fromEntries(
      target.assets.flatMap((own, i) => (Number.isNaN(today[i]) ? [] : [[own, today[i]]])),
    );
  });
}

/** As `listedAssets`, from a file that may be dated. */
export function listedValues(file: TextFile, field: string, gaps: Gaps, reading: Reading): Values {
  const dated = datedIn(file, reading);
  return dated ? fieldOf(file, dated, field, gaps, reading) : listedAssets(file, field, reading);
}

/** As `forAssets`, likewise. */
export function valuesForAll(file: TextFile, field: string, reading: Reading): Values {
  const dated = about(labelOf(file.path), () => datedIn(file, reading));
  if (!dated) return forAssets(file, field, reading);
  const values = fieldOf(file, dated, field, "carried", reading);
  const listed = new Set(isTable(values) ? values.assets : Object.keys(values));
  const missing = reading.markets.target.assets.filter((asset) => !listed.has(asset));
  if (missing.length === 0) return values;
  throw new CrossfolioError(
    "unknown-asset",
    `${labelOf(file.path)}: ${field} is missing for ${listNames(missing)}: give each a number, if only 0`,
  );
}

/** As `parseWeights`, likewise. */
export function weightsIn(file: TextFile, reading: Reading): Values {
  const dated = datedIn(file, reading);
  return dated ? fieldOf(file, dated, "weight", "zero", reading) : parseWeights(file, reading);
}

export async function readUniverse(reading: Reading): Promise<Table | undefined> {
  const { flags } = reading;
  if (flags.universe === undefined) return undefined;
  const [file, dated] = await readFile(flags.universe, flags, (own) => {
    const opened = datedIn(own, reading, false);
    if (opened) return [own, opened] as const;
    const forms = "date,asset with a row for each member, or a column of 0 and 1 for each asset";
    throw new CrossfolioError("header", `no row has a date and an asset of the data: give ${forms}`);
  });
  return fieldOf(file, dated, "weight", "zero", { ...reading, isRunning: true }) as Table;
}

export const readFlowsFile = async ({ flags }: Reading): Promise<Flows | undefined> =>
  flags.flows === undefined
    ? undefined
    : readFile(flags.flows, flags, ({ text, decimal, dateOrder, column }) =>
        readFlows(text, { decimal, dateOrder, column: column?.[0] }),
      );
