/** Puts a file's rows into a table of dates x assets. */
import { checkSize } from "../data/checks.ts";
import { CrossfolioError } from "../data/errors.ts";
import type { Table } from "../data/table.ts";
import type { Body } from "./body.ts";
import type { Selection } from "./columns.ts";
import { toIsoDates } from "./dates.ts";
import type { Frame } from "./frame.ts";
import type { DateOrder } from "./types.ts";
import { quoted } from "./wording.ts";

/** Sorts rows by date. Rows of one date are merged, as long as they agree wherever both have a value. */
export function arrangeByDate(body: Body, selection: Selection, frame: Frame, order?: DateOrder): Table {
  const written = toIsoDates([...body.dates.distinct.keys()], order);
  const isLong = selection.keyColumn !== undefined;
  const width = selection.columns.length;
  const rows = body.values.length / width;
  if (
    !isLong &&
    written.length === rows &&
    written.every((date, row) => row === 0 || written[row - 1] < date)
  ) {
    return { values: body.values, assets: selection.assets, dates: written };
  }

  const assets = isLong ? [...body.names.distinct.keys()] : selection.assets;
  const dates = [...new Set(written)].sort();
  const nameless = body.names.distinct.get("");
  if (nameless !== undefined) {
    throw new CrossfolioError(
      "header",
      `line ${body.names.lines[nameless]} names no asset: fill in the name`,
    );
  }
  checkSize(assets.length, dates.length * assets.length);
  const rowOfDate = new Map(dates.map((date, row) => [date, row]));
  const targets = written.map((date) => rowOfDate.get(date) as number);
  const values = new Float64Array(dates.length * assets.length).fill(Number.NaN);
  for (let row = 0; row < rows; row++) {
    const target = targets[body.dates.ofRow[row]];
    for (let at = 0; at < width; at++) {
      const value = body.values[row * width + at];
      const asset = isLong ? body.names.ofRow[row] : at;
      const known = values[target * assets.length + asset];
      if (Number.isNaN(known)) values[target * assets.length + asset] = value;
      else if (known !== value && !Number.isNaN(value)) {
        const hasTimes = frame.timeColumn >= 0 || written.length > dates.length;
        throw twoValues(`${assets[asset]} has both ${known} and ${value} on ${dates[target]}`, hasTimes);
      }
    }
  }
  if (isLong) checkSpellings({ values, assets }, body.names.lines);
  return { values, assets, dates };
}

function twoValues(clash: string, hasTimes: boolean): CrossfolioError {
  return hasTimes
    ? new CrossfolioError(
        "intraday",
        `${clash}, at different times, but intraday data is not read: keep each day's last row`,
      )
    : new CrossfolioError(
        "duplicate-date",
        `${clash}: keep one row a date, with the whole date in one column`,
      );
}

/** Refuses two spellings of a name, such as ALDER and Alder, that take turns. If they share a date, they are two assets. */
function checkSpellings({ values, assets }: Table, lines: readonly number[]): void {
  const firstOfSpelling = new Map<string, number>();
  const rowsOf = (asset: number): number[] =>
    [...Array(values.length / assets.length).keys()].filter(
      (row) => !Number.isNaN(values[row * assets.length + asset]),
    );
  assets.forEach((name, asset) => {
    const spelling = name
      .normalize("NFKD")
      .replace(/[^\p{L}\p{N}]/gu, "")
      .toLowerCase();
    const twin = firstOfSpelling.get(spelling);
    if (twin === undefined) {
      firstOfSpelling.set(spelling, asset);
      return;
    }
    const [own, other] = [rowsOf(asset), rowsOf(twin)];
    if (new Set([...own, ...other]).size < own.length + other.length) return;
    const [rare, usual] = own.length <= other.length ? [asset, twin] : [twin, asset];
    throw new CrossfolioError(
      "duplicate-asset",
      `line ${lines[rare]} names ${quoted(assets[rare])}, but other lines ${quoted(assets[usual])}: spell the name in one way`,
    );
  });
}
