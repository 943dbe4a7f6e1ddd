/** A benchmark from a file: its weights, or its own history. */
import { isDate } from "../csv/dates.ts";
import { findLabel } from "../csv/labels.ts";
import { readReturns } from "../csv/returns.ts";
import { countFilled, openSheet } from "../csv/sheet.ts";
import { summarize } from "../csv/summary.ts";
import { countBefore, frequencyOf } from "../data/calendar.ts";
import { CrossfolioError, listNames } from "../data/errors.ts";
import { rowCount, type Table } from "../data/table.ts";
import type { Benchmark } from "../problem/terms.ts";
import { parseWeights, type Reading } from "./by-asset.ts";
import { labelOf, readFile } from "./files.ts";

/** Weights stand under that label or beside names. A history has dates, or is one bare column. */
function holdsWeights(text: string, { markets }: Reading): boolean {
  const rows = openSheet(text).head.map(({ cells }) => cells.map((cell) => cell.trim()));
  if (rows.some((cells) => findLabel(cells, "weight") >= 0)) return true;
  const isNamed = rows.slice(1).some((cells) => markets.target.assets.includes(cells[0]));
  return (
    isNamed || !(rows.some((cells) => cells.some(isDate)) || rows.every((cells) => countFilled(cells) < 2))
  );
}

/** The series on the target's rows. Its rows between two of the target's are compounded into the later one. */
function onRowsOf(target: Table, series: Table): Float64Array {
  const { dates } = target;
  const own = series.dates;
  if (!dates || !own) {
    if (rowCount(series) === rowCount(target)) return series.values;
    const counts = `it has ${rowCount(series)} returns and the target ${rowCount(target)}`;
    throw new CrossfolioError("shape", `${counts}: date both, or give both the same rows`);
  }
  const [ours, theirs] = [dates, own].map((calendar) => frequencyOf(calendar)?.name);
  if (ours !== theirs)
    throw new CrossfolioError(
      "frequency",
      `it is ${theirs} but the target is ${ours}: give both the same frequency`,
    );
  if (own[0] > dates[0] || own[own.length - 1] < dates[dates.length - 1]) {
    const spans = `its returns run from ${own[0]} to ${own.at(-1)}, and the target's from ${dates[0]} to ${dates.at(-1)}`;
    throw new CrossfolioError("too-short", `${spans}: choose shared dates with --from and --to`);
  }
  let next = countBefore(own, dates[0], false);
  return Float64Array.from(dates, (date) => {
    let total = 0;
    for (; own[next] <= date; next++) total += series.values[next] * (1 + total);
    return total;
  });
}

export function readBenchmark(path: string, reading: Reading): Promise<Benchmark> {
  const { flags, markets, log } = reading;
  return readFile(path, reading.flags, (text): Benchmark => {
    if (holdsWeights(text, reading)) return parseWeights(text, reading);
    const { input, dateOrder, decimal, to, frequency } = flags;
    const series = readReturns(text, { input, dateOrder, decimal, to, frequency, name: path });
    if (series.assets.length > 1)
      throw new CrossfolioError(
        "ambiguous-column",
        `a benchmark is one series, but this has ${listNames(series.assets)}`,
      );
    log.note(`Benchmark ${labelOf(path)}: ${summarize(series)}`);
    log.warn(series.warnings, labelOf(path));
    return { returns: onRowsOf(markets.target, series) };
  });
}
