/** Checks a target and its sources, and pairs their columns. */
import { countBefore, frequencyOf } from "../data/calendar.ts";
import { checkSize, invalidOption } from "../data/checks.ts";
import { CrossfolioError, type Warning } from "../data/errors.ts";
import { asTable, type Returns, selectColumns, shapeOf, type Table } from "../data/table.ts";
import { checkPairs, pairColumns } from "./pairing.ts";
import type { PairingOptions } from "./types.ts";

export const MAX_SOURCES = 50;
/** A source that misses more of the target's last rows than this is more than a long holiday behind. */
const STALE_ROWS = 10;

export interface Datasets {
  target: Table;
  /** With their columns in the target's order, under their own names. */
  sources: Table[];
  warnings: Warning[];
}

interface DatasetOptions extends PairingOptions {
  leastRows?: number;
  /** The target's assets before any were left out. */
  listed?: readonly string[];
}

/** Without a copy, if they are all of the table's, in its order. */
export const withColumns = (table: Table, columns: readonly number[]): Table =>
  columns.length === table.assets.length && columns.every((column, at) => column === at)
    ? table
    : selectColumns(table, columns);

export const datasetName = (index: number): string => (index === 0 ? "target" : `source ${index}`);

/** Leaves the values to `Liveness`, which refuses infinite ones. */
export function checkDatasets(
  targetReturns: Returns,
  sourceReturns: readonly Returns[],
  { pairs, leastRows = 2, listed }: DatasetOptions = {},
): Datasets {
  if (!Array.isArray(sourceReturns)) throw invalidOption("sources", "a list of datasets", sourceReturns);
  if (sourceReturns.length > MAX_SOURCES) {
    throw new CrossfolioError(
      "too-large",
      `${sourceReturns.length} sources exceed the limit of ${MAX_SOURCES}: use fewer`,
    );
  }
  const all = [targetReturns, ...sourceReturns];
  const shapes = all.map((returns, index) => shapeOf(returns, datasetName(index), leastRows));
  checkSize(
    0,
    shapes.reduce((values, { rows, columns }) => values + rows * columns, 0),
  );
  const [target, ...given] = all.map((returns, index) => asTable(returns, datasetName(index), leastRows));
  const warnings: Warning[] = [];
  const records = checkPairs(pairs, given.length);
  const names = { assets: target.assets, listed: listed ?? target.assets };
  const sources = given.map((source, index) => {
    const name = datasetName(index + 1);
    warnings.push(...compareCalendars(target, source, name));
    return withColumns(source, pairColumns(names, source.assets, records[index], name));
  });
  return { target, sources, warnings };
}

function compareCalendars({ dates: own }: Table, { dates }: Table, name: string): Warning[] {
  if (!own && !dates) return [];
  if (!own || !dates) {
    const [dated, undated] = own ? ["the target", name] : [name, "the target"];
    throw new CrossfolioError(
      "source-dates",
      `${dated} has dates but ${undated} has none, so their rows cannot be lined up: date both or neither`,
    );
  }
  const [ours, theirs] = [own, dates].map((calendar) => frequencyOf(calendar)?.name);
  if (ours !== theirs) {
    throw new CrossfolioError(
      "source-frequency",
      `${name} is ${theirs} but the target is ${ours}: give both the same frequency`,
    );
  }
  const last = dates[dates.length - 1];
  const missed = own.length - countBefore(own, last, true);
  if (missed <= STALE_ROWS) return [];
  return [
    { code: "stale-source", message: `${name} ends on ${last}, ${missed} rows before the target does` },
  ];
}
