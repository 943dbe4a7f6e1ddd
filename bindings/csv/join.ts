import { calendarOf, frequencyOf } from "../data/calendar.ts";
import { checkChoice, checkOptions, checkSize, invalidOption } from "../data/checks.ts";
import { weekOfDay } from "../data/dates.ts";
import { CrossfolioError, listNames } from "../data/errors.ts";
import { listed } from "../data/json.ts";
import { control, type Message, phrase } from "../data/message.ts";
import { columnsByName, layoutOf, rowCount, type Table, typedTable } from "../data/table.ts";
import { filledRows } from "./survey.ts";
import { type CsvTable, PERIODS, type Period } from "./types.ts";

/** Checks a table that may have gaps, or have come back from JSON. */
export function checkTable<Own extends Table>(table: Own, name: string): Own {
  if (Array.isArray(table)) throw invalidOption(name, "a table { values, assets, dates }", table);
  layoutOf(table, name, 1);
  return typedTable(table, name);
}

/**
 * Puts tables side by side, on every date that any of them has. Join prices first and call
 * `toReturns` after, so that each return spans the same days for all assets.
 * @param given - Of one frequency. Undated tables must have the same number of rows.
 * @param options.frequency - The one that `toReturns` will be given. With it, the tables may differ in frequency.
 * @returns NaN where an asset has no value for a date.
 * @example join([readTable("Date,A\n2024-01-02,10"), readTable("Date,B\n2024-01-03,20")]).values; // [10, NaN, NaN, 20]
 */
export function join(
  given: readonly (Table & Partial<CsvTable>)[],
  options: { frequency?: Period } = {},
): CsvTable {
  if (!Array.isArray(given) || given.length === 0)
    throw invalidOption("tables", "a list of one or more", given);
  const tables: typeof given = Array.from(given, (table, index) => checkTable(table, `table ${index}`));
  checkOptions("join", options, ["frequency"]);
  if (options.frequency === undefined) checkFrequencies(tables);
  else if (checkChoice("frequency", options.frequency, PERIODS) === "weekly") checkWeeks(tables);
  checkAlike(
    tables,
    "shape",
    (table) => (table.dates ? "dated" : `undated with ${rowCount(table)} rows`),
    "give all dates, or all the same rows",
  );
  checkUnits(tables);
  checkAlike(
    tables,
    "input",
    (table: Partial<CsvTable>) => (table.holdsReturns ? "of returns" : "of prices"),
    phrase`say which to read with ${control("input", "prices", "returns")}`,
  );
  const assets = tables.flatMap((table) => table.assets);
  columnsByName(assets, "the joined table");
  const dates: string[] | undefined =
    tables[0].dates && [...new Set(tables.flatMap((table) => table.dates ?? []))].sort();
  const rows = dates?.length ?? rowCount(tables[0]);
  checkSize(assets.length, rows * assets.length);

  const values = new Float64Array(rows * assets.length).fill(Number.NaN);
  let firstColumn = 0;
  for (const table of tables) {
    const width = table.assets.length;
    for (let row = 0, from = 0; from < table.values.length; row++) {
      if (dates && dates[row] !== table.dates?.[from / width]) continue;
      for (let at = 0; at < width; at++)
        values[row * assets.length + firstColumn + at] = table.values[from++];
    }
    firstColumn += width;
  }
  const currencies = tables.flatMap((table) => table.currencies ?? []);
  return {
    values: listed(values),
    assets,
    ...(dates && { dates }),
    warnings: tables.flatMap((table) => table.warnings ?? []),
    column: [...new Set(tables.flatMap((table) => table.column ?? []))].join(", ") || undefined,
    hasPercentSigns: tables[0].hasPercentSigns,
    ...(tables[0].holdsReturns && { holdsReturns: true }),
    ...(currencies.length > 0 && { currencies }),
    isAsRead: tables.some((table) => table.isAsRead),
  };
}

/** Cells with percent signs are fractions already, so one `input` cannot be trusted to fit the others too. */
function checkUnits(tables: readonly (Table & Partial<CsvTable>)[]): void {
  const signed = tables.find((table) => table.hasPercentSigns);
  const bare = tables.find((table) => !table.hasPercentSigns);
  if (!signed || !bare) return;
  throw new CrossfolioError(
    "input",
    `the table of ${listNames(signed.assets)} has percent signs, but that of ${listNames(bare.assets)} has none: write all in one way`,
  );
}

/** A month's return beside a day's would be a wrong answer that no later check could see. */
function checkFrequencies(tables: readonly Table[]): void {
  const frequencyName = (table: Table): string | undefined => {
    const dates = table.dates && filledRows(table).map((row) => table.dates?.[row] as string);
    // One or two gaps may be holidays, and say little about the frequency.
    return dates && dates.length > 3 ? frequencyOf(dates)?.name : undefined;
  };
  checkAlike(
    tables,
    "frequency",
    frequencyName,
    phrase`resample them with ${control("frequency", "weekly", "monthly")}`,
  );
}

/** A week that is dated by a Sunday may start there or end there, which matters only beside other rows. */
function checkWeeks(tables: readonly Table[]): void {
  const isSunday = (day: number): boolean => weekOfDay(day + 1) > weekOfDay(day);
  const kindOf = ({ dates }: Table): string | undefined =>
    dates && (calendarOf(dates).days.every(isSunday) ? "dated by Sundays" : "dated by other days");
  checkAlike(
    tables,
    "frequency",
    kindOf,
    "a Sunday may start its week or end it, so date each week by its last trading day",
  );
}

function checkAlike(
  tables: readonly Table[],
  code: "shape" | "frequency" | "input",
  kindOf: (table: Table) => string | undefined,
  fix: string | Message,
): void {
  const [first, ...others] = tables.flatMap((table) => {
    const kind = kindOf(table);
    return kind === undefined ? [] : { names: listNames(table.assets), kind };
  });
  const odd = others.find(({ kind }) => kind !== first.kind);
  if (!odd) return;
  throw new CrossfolioError(
    code,
    phrase`the table of ${first.names} is ${first.kind}, but that of ${odd.names} is ${odd.kind}: ${fix}`,
  );
}
