/** Tells one asset's open, high, low and close from several assets, whatever the language of the header. */
import { isHighLabel, isLowLabel, isQuoteLabel, isTicker, isVolumeLabel } from "./labels.ts";
import { holdsForMost } from "./sheet.ts";

/** Vendors list no more fields than this; a wider file is a universe. */
const MOST_FIELDS = 16;
const LEAST_ROWS = 3;
/** Real bars break the order now and then, by rounding or by a late close. */
const SHARE_IN_ORDER = 0.9;
/** A day's range is a few times its move, or else small and steady; separate assets drift apart. */
const RANGE_IN_MOVES = 4;
const RANGE_IN_PRICE = 0.1;
/** A volume is a large whole number that jumps from row to row, beside a price that does not. */
const LEAST_VOLUME = 1000;
const JUMP = { volume: 0.12, price: 0.03 };

/** @param columnsOf - Gives the first values of each labelled column. */
export function listsFields(labels: readonly string[], columnsOf: () => number[][]): boolean {
  if (labels.length < 2 || labels.length > MOST_FIELDS) return false;
  if (/^OHLCV?$/i.test(labels.join("")) || labels.some(isVolumeLabel)) return true;
  if (labels.every(isTicker)) return labels.includes("HIGH") && labels.includes("LOW");
  if (labels.some((label) => /^price$/i.test(label) || isQuoteLabel(label))) return true;
  if (labels.some(isHighLabel) && labels.some(isLowLabel)) return true;
  // "Fund 1" and "Fund 2" are no fields, and nor are series rebased to one starting value.
  if (new Set(labels.map((label) => label.replace(/(?<!\d)\d+$|[ _-].$/, ""))).size === 1) return false;
  const columns = columnsOf();
  if (columns.every(([first]) => first === columns[0][0])) return false;
  if (columns.some(isVolume) && columns.some((values) => !mostlyJumps(values, JUMP.price))) return true;
  return columns.slice(1).some((next, at) => {
    const others = columns.filter((_, other) => other !== at && other !== at + 1);
    return isRange(columns[at], next, others) || isRange(next, columns[at], others);
  });
}

const mostlyJumps = (values: number[], size: number): boolean =>
  holdsForMost(
    values.slice(1).map((value, row) => Math.abs(Math.log(value / values[row]))),
    (move) => move > size,
  );

const isVolume = (values: number[]): boolean =>
  !values.some((value) => value % 1 > 0) &&
  holdsForMost(values, (value) => value >= LEAST_VOLUME) &&
  mostlyJumps(values, JUMP.volume);

/** Whether two columns form a narrow band that holds two others, row after row. */
function isRange(high: number[], low: number[], others: number[][]): boolean {
  const rows = high.map((_, row) => row).filter((row) => high[row] > low[row] && low[row] > 0);
  if (rows.length < Math.max(LEAST_ROWS, high.length / 2)) return false;
  const isInside = (values: number[]): boolean =>
    rows.filter((row) => values[row] <= high[row] && values[row] >= low[row]).length >=
    SHARE_IN_ORDER * rows.length;
  if (others.filter(isInside).length < 2) return false;
  const total = (term: (row: number, before: number) => number): number =>
    rows.reduce((sum, row, index) => sum + Math.abs(term(row, rows[index - 1] ?? row)), 0);
  const range = total((row) => high[row] - low[row]);
  const moves = total((row, before) => low[row] - low[before]);
  const widening = total((row, before) => high[row] - low[row] - (high[before] - low[before]));
  return (
    range <= RANGE_IN_MOVES * moves ||
    (range <= RANGE_IN_PRICE * total((row) => low[row]) && 4 * widening <= moves)
  );
}
