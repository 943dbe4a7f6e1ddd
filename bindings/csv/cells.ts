/** The hot loop of reading. Nearly every cell of a large file is a short plain number, on which `Number` is three times slower. */
import type { Decimal } from "./types.ts";

const POWERS_OF_TEN = Float64Array.of(1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9);

/**
 * Writes the given columns of a row to `values`, from `offset` on. A blank cell is NaN.
 * @param readOther - Reads a cell that is more than digits, a leading minus and one decimal mark.
 */
export function readCells(
  cells: readonly string[],
  columns: readonly number[],
  decimal: Decimal,
  values: Float64Array,
  offset: number,
  readOther: (cell: string, index: number) => number,
): void {
  // Bundling turns a module's constants into variables, which the loop would load again and again.
  const zero = 48;
  const minus = 45;
  const point = 46;
  const powers = POWERS_OF_TEN;
  const mark = decimal.charCodeAt(0);
  for (let index = 0; index < columns.length; index++) {
    const cell = cells[columns[index]];
    const length = cell.length;
    const first = length > 0 && cell.charCodeAt(0) === minus ? 1 : 0;
    let digits = 0;
    let markAt = -1;
    let at = first;
    for (; at < length; at++) {
      const code = cell.charCodeAt(at);
      if ((code - zero) >>> 0 <= 9) digits = (Math.imul(digits, 10) + code - zero) | 0;
      else if (code === mark && markAt < 0) markAt = at;
      else break;
    }
    const count = markAt < 0 ? length - first : length - first - 1;
    // Nine digits fit 32 bits. They and a power of ten are exact, so their quotient is correctly rounded.
    if (at === length && count > 0 && count <= 9) {
      const size = digits / powers[markAt < 0 ? 0 : length - markAt - 1];
      values[offset + index] = first === 0 ? size : -size;
      // Anything from -44 down may be a code for a missing value.
      if (first === 0 || size < 44) continue;
    } else if (at === length && count > 9 && count < 30 && mark === point) {
      values[offset + index] = Number(cell);
      if (values[offset + index] > -44) continue;
    }
    values[offset + index] = length === 0 ? Number.NaN : readOther(cell, index);
  }
}
