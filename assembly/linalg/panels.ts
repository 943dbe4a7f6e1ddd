/**
 * XᵀX at the limit of 128-bit SIMD. Columns are packed into panels, `TILE` wide and contiguous, and
 * two panels multiply into a tile that stays in registers. Covariance and Cholesky both run on it.
 */
import { Doubles, doubles, Ints, NONE } from "./arrays";
import { Matrix, padded, TILE } from "./matrix";
import { addPair, copy, multiplyAdd } from "./vector";

/** Rows multiplied in one go: two panels of this depth fit the first-level cache. */
export const DEPTH: i32 = 256;
/** Rows packed in one go, so that each cache line of the input is fetched once. */
const PACKED_TOGETHER: i32 = 32;

/** The doubles at two byte offsets from `base`. */
function twoDoubles(base: usize, first: usize, second: usize): v128 {
  return v128.load64_lane(base + second, v128.load64_zero(base + first), 1);
}

/** The part of a tile that is wanted. Where assets are few, most tiles lie on the diagonal or on the right edge. */
export enum Part {
  Whole,
  /** Without the lower left quarter. */
  Upper,
  LeftHalf,
}

/** out += factor · leftᵀright for one tile. Inline it, with a constant `part`. */
export function addTile(
  out: Doubles,
  stride: i32,
  factor: f64,
  left: Doubles,
  right: Doubles,
  depth: i32,
  part: Part,
): void {
  let low0 = f64x2.splat(0);
  let low1 = low0;
  let low2 = low0;
  let low3 = low0;
  let high0 = low0;
  let high1 = low0;
  let high2 = low0;
  let high3 = low0;
  let a = changetype<usize>(left);
  let b = changetype<usize>(right);
  const end = changetype<usize>(left.from(depth * TILE));
  do {
    const low = v128.load(b);
    const high = v128.load(b, 16);
    let entry = v128.load64_splat(a);
    low0 = multiplyAdd(low0, entry, low);
    high0 = multiplyAdd(high0, entry, high);
    entry = v128.load64_splat(a, 8);
    low1 = multiplyAdd(low1, entry, low);
    high1 = multiplyAdd(high1, entry, high);
    entry = v128.load64_splat(a, 16);
    low2 = multiplyAdd(low2, entry, low);
    high2 = multiplyAdd(high2, entry, high);
    entry = v128.load64_splat(a, 24);
    low3 = multiplyAdd(low3, entry, low);
    high3 = multiplyAdd(high3, entry, high);
    a += 32;
    b += 32;
  } while (a < end);
  const factors = f64x2.splat(factor);
  addPair(out, 0, factors, low0);
  addPair(out, stride, factors, low1);
  if (part !== Part.Upper) {
    addPair(out, 2 * stride, factors, low2);
    addPair(out, 3 * stride, factors, low3);
  }
  if (part === Part.LeftHalf) return;
  addPair(out, 2, factors, high0);
  addPair(out, stride + 2, factors, high1);
  addPair(out, 2 * stride + 2, factors, high2);
  addPair(out, 3 * stride + 2, factors, high3);
}

@final
export class Panels {
  /** Rows in each panel. */
  depth: i32 = 0;
  private values: Doubles = NONE;
  private capacity: i32 = 0;

  /** Sets the depth and makes room for `columns`. What was packed before is lost. */
  shape(depth: i32, columns: i32): Panels {
    this.depth = depth;
    const needed = depth * padded(columns);
    if (needed > this.capacity) {
      this.capacity = max(needed, this.capacity + (this.capacity >> 1));
      this.values = doubles(this.capacity);
    }
    return this;
  }

  /** Makes room for `columns` of at most `most`, and keeps the first `kept`. Room grows as a `Matrix`'s does. */
  widen(columns: i32, kept: i32, most: i32): void {
    if (this.depth * padded(columns) <= this.capacity) return;
    const packed = this.values;
    this.shape(this.depth, 8 * columns > most ? most : 2 * columns);
    copy(this.values, packed, kept * this.depth);
  }

  private panel(column: i32, row: i32): Doubles {
    return this.values.from(column * this.depth + row * TILE);
  }

  /**
   * Packs `columns[first..end)` of `rows` into the same places, less `centre`.
   * `first` is a multiple of `TILE`; the last panel repeats its last column.
   */
  pack(rows: Doubles, stride: i32, columns: Ints, first: i32, end: i32, centre: Doubles): void {
    inline.always(this.packRows(rows, stride, false, columns, columns, first, end, centre));
  }

  /** The same, for the rows that are `chosen`. */
  packChosen(rows: Matrix, chosen: Ints, columns: Ints, first: i32, end: i32, centre: Doubles): void {
    const values = rows.values;
    const stride = rows.stride;
    inline.always(this.packRows(values, stride, true, chosen, columns, first, end, centre));
  }

  private packRows(
    rows: Doubles,
    stride: i32,
    isChosen: bool,
    chosen: Ints,
    columns: Ints,
    first: i32,
    end: i32,
    centre: Doubles,
  ): void {
    const rowBytes = usize(stride) << 3;
    for (let top = 0; top < this.depth; top += PACKED_TOGETHER) {
      const bottom = min(top + PACKED_TOGETHER, this.depth);
      for (let k = first; k < end; k += TILE) {
        const a = usize(columns[k]) << 3;
        const b = usize(columns[min(k + 1, end - 1)]) << 3;
        const c = usize(columns[min(k + 2, end - 1)]) << 3;
        const d = usize(columns[min(k + 3, end - 1)]) << 3;
        const centres = changetype<usize>(centre);
        const lowCentre = twoDoubles(centres, a, b);
        const highCentre = twoDoubles(centres, c, d);
        let from = changetype<usize>(rows.from(top * stride));
        let to = changetype<usize>(this.panel(k, top));
        for (let row = top; row < bottom; row++, from += rowBytes, to += 32) {
          if (isChosen) from = changetype<usize>(rows.from(chosen[row] * stride));
          const low = f64x2.sub(twoDoubles(from, a, b), lowCentre);
          const high = f64x2.sub(twoDoubles(from, c, d), highCentre);

          v128.store(to, low);
          v128.store(to, high, 16);
        }
      }
    }
  }

  /** Multiplies each packed row by its factor. */
  scaleRows(factors: Doubles, columns: i32): void {
    for (let k = 0; k < columns; k += TILE) {
      for (let row = 0, entries = this.panel(k, 0); row < this.depth; row++, entries = entries.from(TILE)) {
        const factor = f64x2.splat(factors[row]);
        entries.setPair(0, f64x2.mul(factor, entries.pair(0)));
        entries.setPair(2, f64x2.mul(factor, entries.pair(2)));
      }
    }
  }

  /**
   * out += factor · XᵀX, in the upper triangle's first `rows` rows and its columns from `first` to
   * `end`. Whole tiles may be written, so `out` must be padded.
   */
  addProducts(out: Doubles, stride: i32, factor: f64, rows: i32, first: i32, end: i32): void {
    for (let top = 0; top < this.depth; top += DEPTH) {
      const depth = min(DEPTH, this.depth - top);
      for (let i = 0; i < rows; i += TILE) {
        for (let j = max(i, first); j < end; j += TILE) {
          const left = this.panel(i, top);
          const right = this.panel(j, top);
          const tile = out.from(i * stride + j);
          // Inlined, the tile runs a fifth faster in V8, and the sums that it does not store are left out.
          if (j + 2 >= end) inline.always(addTile(tile, stride, factor, left, right, depth, Part.LeftHalf));
          else if (i === j) inline.always(addTile(tile, stride, factor, left, right, depth, Part.Upper));
          else inline.always(addTile(tile, stride, factor, left, right, depth, Part.Whole));
        }
      }
    }
  }
}
