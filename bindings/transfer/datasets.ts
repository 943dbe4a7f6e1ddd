/** Checks a target and its sources, and pairs their columns. */
import { countBefore, frequencyOf } from "../data/calendar.ts";
import { checkSize, invalidOption } from "../data/checks.ts";
import { CrossfolioError, type Warning } from "../data/errors.ts";
import { asTable, columnsByName, type Returns, selectColumns, shapeOf, type Table } from "../data/table.ts";

export const MAX_SOURCES = 50;
/** A source that misses more of the target's last rows than this is more than a long holiday behind. */
const STALE_ROWS = 10;

export interface Datasets {
  target: Table;
  /** With their columns in the target's order, under their own names. */
  sources: Table[];
  warnings: Warning[];
}

export const datasetName = (index: number): string => (index === 0 ? "target" : `source ${index}`);

/** Leaves the values to `Liveness`, which refuses infinite ones. */
export function checkDatasets(
  targetReturns: Returns,
  sourceReturns: readonly Returns[],
  leastRows = 2,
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
  const sources = given.map((source, index) => {
    const name = datasetName(index + 1);
    warnings.push(...compareCalendars(target, source, name));
    return pairColumns(target, source, name);
  });
  return { target, sources, warnings };
}

/** By name where both have the same names, and otherwise by position. */
function pairColumns(target: Table, source: Table, name: string): Table {
  if (source.assets.length !== target.assets.length) {
    const counts = `${name} has ${source.assets.length} assets and the target ${target.assets.length}`;
    throw new CrossfolioError(
      "source-columns",
      `${counts}: each column of a source stands for one of the target`,
    );
  }
  columnsByName(target.assets, "target");
  const byName = columnsByName(source.assets, name);
  const columns = target.assets.map((asset) => byName.get(asset) ?? -1);
  const moved = columns.findIndex((column, i) => column >= 0 && column !== i);
  if (moved < 0) return source;
  if (!columns.includes(-1)) return selectColumns(source, columns);
  const places = `${target.assets[moved]} is column ${moved + 1} of the target but column ${columns[moved] + 1} of ${name}`;
  throw new CrossfolioError(
    "source-columns",
    `${places}: put paired columns in the same order, or give both the same names`,
  );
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
