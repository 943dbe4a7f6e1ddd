/** A benchmark from a file: its weights, or its own history. */

import { fieldNamed } from "../csv/dated.ts";
import { isDate } from "../csv/dates.ts";
import { isNumber } from "../csv/numbers.ts";
import { fills } from "../csv/placement.ts";
import { readTable } from "../csv/read.ts";
import { toReturns } from "../csv/returns.ts";
import { readLabel } from "../csv/roles.ts";
import { countFilled, openSheet } from "../csv/sheet.ts";
import { summarize } from "../csv/summary.ts";
import { readBenchmark as readBenchmarkWeights } from "../csv/weights.ts";
import { countBefore, frequencyOf } from "../data/calendar.ts";
import { CrossfolioError, listNames } from "../data/errors.ts";
import { control, phrase } from "../data/message.ts";
import { rowCount, type Table } from "../data/table.ts";
import type { Benchmark } from "../problem/terms.ts";
import { type Reading, recordOptions } from "./by-asset.ts";
import { datedIn, fieldOf } from "./dated.ts";
import { labelOf, readFile, type TextFile } from "./files.ts";
import { usageError } from "./terminal.ts";

/** Weights stand under a label of theirs or beside names. A history has dates, or is one bare column. */
function holdsWeights({ text, map }: TextFile, { markets }: Reading): boolean {
  const rows = openSheet(text).head.map(({ cells }) => cells);
  const isHeader = (cells: string[]): boolean =>
    !cells.some(isNumber) && cells.some((cell) => fills(readLabel(cell), "weight", {}));
  if (map || rows.some(isHeader)) return true;
  const known = new Set(markets.target.assets);
  const named = rows.slice(1).filter((cells) => cells.some((cell) => known.has(cell)));
  if (named.some((cells) => known.has(cells[0]) || (!isDate(cells[0]) && !isDate(cells[1])))) return true;
  return !(rows.some((cells) => cells.some(isDate)) || rows.every((cells) => countFilled(cells) < 2));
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
  return readFile(path, flags, (file): Benchmark => {
    const { text, dateOrder, decimal, column: [column, ...others] = [] } = file;
    if (others.length > 0) throw usageError("a benchmark is one column: give --column once for it");
    // One asset's column, or prices, are a history.
    const dated = column === undefined ? datedIn(file, reading) : undefined;
    if (dated && (dated.fields ? fieldNamed(dated.fields, "weight") >= 0 : dated.read().assets.length > 1))
      return fieldOf(file, dated, "weight", "zero", reading) as Benchmark;
    if (holdsWeights(file, reading)) {
      const map = column === undefined ? file.map : { ...file.map, weight: column };
      const { weights, warnings } = readBenchmarkWeights(text, recordOptions({ ...file, map }, markets));
      log.warn(warnings, labelOf(path));
      return { ...weights };
    }
    const { input, to, frequency } = flags;
    const table = readTable(text, { input, column, dateOrder, decimal, to, name: path });
    const series = toReturns(markets.exchange?.convert(table, input) ?? table, { input, frequency });
    if (series.assets.length > 1)
      throw new CrossfolioError(
        "ambiguous-column",
        phrase`a benchmark is one series, but this has ${listNames(series.assets)}: choose with ${control("column")}`,
      );
    log.note(`Benchmark ${labelOf(path)}: ${summarize(series)}`);
    log.warn(series.warnings, labelOf(path));
    return { returns: onRowsOf(markets.target, series) };
  });
}
