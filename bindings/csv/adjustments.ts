/** What the other columns of a file know of splits and delistings, which its column of prices or returns does not. */
import { CrossfolioError } from "../data/errors.ts";
import { control, phrase } from "../data/message.ts";
import { rowName } from "../data/table.ts";
import type { Selection } from "./columns.ts";
import type { Frame } from "./frame.ts";
import { findLabel, isAdjustedClose, isRawPriceLabel, isReturnLabel, isSplitFactorLabel } from "./labels.ts";
import { isNumber } from "./numbers.ts";
import { compound } from "./periods.ts";
import type { CsvTable, Input } from "./types.ts";

/** A second column, which corrects the one that is read on the rows where it has a number. */
export interface Adjustment {
  column: number;
  apply(value: number, own: number): number;
}

/** The smallest usual split, 11 for 10, moves a price by 9%. */
const LEAST_SPLIT = 0.08;
/** A dividend parts a return from the change of the price by less than this. */
const MOST_DIVIDEND = 0.06;

const hasReturns = ({ labels, sample }: Frame): boolean =>
  labels.some((label, at) => isReturnLabel(label) && sample.some((cells) => isNumber(cells[at] ?? "")));

/** `PRC` leaves out splits, dividends and delistings, and `RET` beside it has them. */
export const prefersReturns = (frame: Frame): boolean =>
  frame.labels.some((label) => /prc/i.test(label) && isRawPriceLabel(label)) &&
  hasReturns(frame) &&
  !frame.labels.some(isAdjustedClose);

export function findAdjustment(
  { labels }: Frame,
  { columns, column = "" }: Selection,
  input: Input,
): Adjustment | undefined {
  if (columns.length > 1) return undefined;
  if (input === "prices") {
    const factor = isRawPriceLabel(column) ? labels.findIndex(isSplitFactorLabel) : -1;
    return factor < 0
      ? undefined
      : { column: factor, apply: (price, own) => (own > 0 ? price / own : price) };
  }
  // DLRET beside RET is what the shares came to after their last price.
  const delisting = /^retx?$/i.test(column) && input !== "gross" ? findLabel(labels, `DL${column}`) : -1;
  const scale = input === "percent" ? 100 : 1;
  const apply = (value: number, own: number): number => scale * compound(value / scale, own / scale);
  return delisting < 0 ? undefined : { column: delisting, apply };
}

/** Refuses prices with a jump that the file's own returns do not have, in any unit. Those are read only if there is one. */
export function checkAgainstReturns(prices: CsvTable, frame: Frame, readReturns: () => CsvTable): void {
  const { values, assets, dates, column } = prices;
  if (column === undefined || isReturnLabel(column) || isAdjustedClose(column) || !hasReturns(frame)) return;
  let returns: CsvTable | undefined;
  for (let at = assets.length; at < values.length; at++) {
    const move = values[at] / values[at - assets.length] - 1;
    if (!(Math.abs(move) > LEAST_SPLIT)) continue;
    returns ??= readReturns();
    const stated = returns.values.length === values.length ? returns.values[at] : Number.NaN;
    const readings = [stated, stated / 100].flatMap((own) => [own, Math.expm1(own), own - 1]);
    if (!readings.every((own) => Math.abs(own - move) > MOST_DIVIDEND)) continue;
    const place = `${assets[at % assets.length]} moves by ${Math.round(100 * move)}% at ${rowName(dates, Math.floor(at / assets.length))}`;
    throw new CrossfolioError(
      "ambiguous-column",
      phrase`in ${column}, ${place}, but ${returns.column ?? ""} is ${stated} there, as after a split: read that with ${control("input", "returns", "percent")}, or keep to the prices with ${control("column", column)}`,
    );
  }
}
