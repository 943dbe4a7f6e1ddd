/** Which returns of a table are 0 or NaN. */
import { notFinite, rowCount, type Span, type Table } from "./table.ts";

/** The rows whose bits share a word. */
const BLOCK = 32;

function countBits(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

const lowestBit = (word: number): number => 31 - Math.clz32(word & -word);

/** Sets the bits of the zeros and of the NaN in one block. @returns Whether no value is infinite. */
function markBlock(values: Float64Array, width: number, zeros: Int32Array, missing: Int32Array): boolean {
  const rows = (values.length / width) | 0;
  for (let top = 0; top < rows; top += 4) {
    const count = Math.min(4, rows - top);
    for (let column = 0, at = top * width; column < width; column++, at++) {
      if (count === 4) {
        const a = values[at];
        const b = values[at + width];
        const c = values[at + 2 * width];
        const d = values[at + 3 * width];
        // Four values in one test, as their product is 0 or not finite if any of them is.
        const size = Math.abs(a * b * (c * d));
        if (size > 0 && size < Infinity) continue;
        if (Number.isNaN(a) && Number.isNaN(b) && Number.isNaN(c) && Number.isNaN(d)) {
          missing[column] |= 15 << top;
          continue;
        }
      }
      for (let row = 0; row < count; row++) {
        const size = Math.abs(values[at + row * width]);
        if (size === Infinity) return false;
        if (size === 0) zeros[column] |= 1 << (top + row);
        else if (Number.isNaN(size)) missing[column] |= 1 << (top + row);
      }
    }
  }
  return true;
}

export class IdleRows {
  /** Each asset's runs of NaN. */
  readonly gaps: (Span[] | undefined)[];
  /** Blocks of rows x assets: a bit for each idle return, their number in earlier blocks, and a bit for each NaN. */
  readonly #bits: Int32Array;
  readonly #before: Int32Array;
  readonly #missing: Int32Array;

  /** @throws CrossfolioError `not-finite` for an infinite value. */
  constructor(table: Table, name: string) {
    const { values } = table;
    const width = table.assets.length;
    const length = (Math.floor(rowCount(table) / BLOCK) + 1) * width;
    const [bits, before, missing] = [0, 1, 2].map(() => new Int32Array(length));
    for (let at = 0; at < length; at += width) {
      const block = values.subarray(BLOCK * at, BLOCK * (at + width));
      if (markBlock(block, width, bits.subarray(at), missing.subarray(at))) continue;
      const cell = values.findIndex((value) => Math.abs(value) === Infinity);
      throw notFinite(name, table, Math.floor(cell / width), cell % width, values[cell]);
    }
    for (let at = 0; at < length; at++) {
      bits[at] |= missing[at];
      if (at >= width) before[at] = before[at - width] + countBits(bits[at - width]);
    }
    this.#bits = bits;
    this.#before = before;
    this.#missing = missing;
    this.gaps = table.assets.map((_, column) => gapsOf(missing, width, column));
  }

  upTo(column: number, row: number): number {
    const at = (row >> 5) * this.gaps.length + column;
    return this.#before[at] + countBits(this.#bits[at] & ~(-1 << (row & 31)));
  }

  /** Writes 0 wherever the table has NaN. */
  zeroGaps(values: Float64Array): void {
    const [missing, width] = [this.#missing, this.gaps.length];
    for (let first = 0; first < missing.length; first += width)
      for (let column = 0; column < width; column++)
        for (let word = missing[first + column]; word !== 0; word &= word - 1)
          values[BLOCK * first + lowestBit(word) * width + column] = 0;
  }
}

/** A run starts or ends wherever a bit differs from the one before. The last bit of all is past the rows, and so 0. */
function gapsOf(missing: Int32Array, width: number, column: number): Span[] | undefined {
  let gaps: Span[] | undefined;
  let start = -1;
  for (let at = column, top = 0; at < missing.length; at += width, top += BLOCK) {
    const word = missing[at];
    for (let edges = word ^ ((word << 1) | (start < 0 ? 0 : 1)); edges !== 0; edges &= edges - 1) {
      const row = top + lowestBit(edges);
      if (start >= 0) {
        gaps ??= [];
        gaps.push({ start, end: row });
      }
      start = start < 0 ? row : -1;
    }
  }
  return gaps;
}
