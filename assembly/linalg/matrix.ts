import { Doubles, doubles, NONE, zeros } from "./arrays";
import { Sparse } from "./sparse";
import { addFour, addPair, addScaled, copy, dot, fill } from "./vector";

/** Products are computed in square tiles of this side, so matrices are padded to a multiple of it. */
export const TILE: i32 = 4;

/** Rows that are transposed together, so that the lines that they fill stay in the cache. */
const BAND: i32 = 16;

export function padded(size: i32): i32 {
  return (size + TILE - 1) & -TILE;
}

/** A row-major square matrix. Its owner knows how much of it is in use. */
@final
export class Matrix {
  values: Doubles = NONE;
  stride: i32 = 0;
  private capacity: i32 = 0;

  /** Wraps size x size values that lie in memory already. */
  static over(values: Doubles, size: i32): Matrix {
    const matrix = new Matrix();
    matrix.values = values;
    matrix.stride = size;
    return matrix;
  }

  /** Zeros, with room for a tile that starts at any entry. */
  static withMargin(size: i32): Matrix {
    // An odd number of tiles, so that rows do not compete for the same few cache sets.
    const side = (padded(size) + TILE) | TILE;
    return Matrix.over(zeros(side * side), side);
  }

  clearWithMargin(size: i32): void {
    this.clearColumns(0, size + TILE);
  }

  row(index: i32): Doubles {
    return this.values.from(index * this.stride);
  }

  /**
   * Makes room for `size` rows and columns and keeps the leading `kept`. The arena cannot free, so
   * room doubles, and leaps to `most` from a quarter of it: that bounds the waste at a twelfth.
   */
  grow(size: i32, kept: i32, most: i32): Matrix {
    if (size <= this.capacity) return this;
    const wanted = max(max(size, 2 * this.capacity), 64);
    this.capacity = padded(4 * wanted > most ? most : wanted);
    // Rows a multiple of 512 bytes apart would compete for the same few cache sets.
    const stride = this.capacity % 64 === 0 ? this.capacity + TILE : this.capacity;
    const values = doubles(this.capacity * stride);
    for (let i = 0; i < kept; i++) copy(values.from(i * stride), this.row(i), kept);
    this.values = values;
    this.stride = stride;
    return this;
  }

  /** Zeroes the columns from `first` on, padding included: stale bytes there could be slow denormals. */
  clearColumns(first: i32, size: i32): void {
    const end = padded(size);
    for (let i = 0; i < end; i++) fill(this.row(i).from(first), 0, end - first);
  }

  /** Copies the upper triangle into the lower, for the rows from `first` on, which is even. */
  mirror(first: i32, size: i32): void {
    this.writeSymmetric(this, 1, first, size);
  }

  /** Writes factor times the upper triangle of `from`, from an even column on, into both triangles. Two by two, in bands that fit the cache. */
  writeSymmetric(from: Matrix, factor: f64, first: i32, size: i32): void {
    const factors = f64x2.splat(factor);
    const stride = this.stride;
    const fromStride = from.stride;
    for (let top = 0; top < size - 2; top += BAND) {
      for (let j = max(first, top + 2); j + 2 <= size; j += 2) {
        const lower = this.row(j);
        let source = from.row(top).from(j);
        let upper = this.row(top).from(j);
        for (let i = top, bottom = min(top + BAND, j); i < bottom; i += 2) {
          const a = f64x2.mul(factors, source.pair(0));
          const b = f64x2.mul(factors, source.pair(fromStride));
          upper.setPair(0, a);
          upper.setPair(stride, b);
          lower.setPair(i, v128.shuffle<f64>(a, b, 0, 2));
          lower.setPair(stride + i, v128.shuffle<f64>(a, b, 1, 3));
          source = source.from(2 * fromStride);
          upper = upper.from(2 * stride);
        }
      }
    }
    for (let j = first; j + 2 <= size; j += 2) {
      const source = from.row(j).from(j);
      const block = this.row(j).from(j);
      block[0] = factor * source[0];
      block[1] = block[stride] = factor * source[1];
      block[stride + 1] = factor * source[fromStride + 1];
    }
    if ((size & 1) === 0) return;
    const last = this.row(size - 1);
    for (let i = 0; i < size; i++) last[i] = this.row(i)[size - 1] = factor * from.row(i)[size - 1];
  }

  /** Adds factor·xxᵀ to the upper triangle. Whole tiles are written, so the matrix and x must be padded. */
  addOuterProduct(factor: f64, x: Doubles, size: i32): void {
    const stride = this.stride;
    for (let i = 0; i < size; i += TILE) {
      const a = f64x2.splat(factor * x[i]);
      const b = f64x2.splat(factor * x[i + 1]);
      const c = f64x2.splat(factor * x[i + 2]);
      const d = f64x2.splat(factor * x[i + 3]);
      const rows = this.row(i);
      for (let j = i; j < size; j += 2) {
        const pair = x.pair(j);
        addPair(rows, j, a, pair);
        addPair(rows, stride + j, b, pair);
        addPair(rows, 2 * stride + j, c, pair);
        addPair(rows, 3 * stride + j, d, pair);
      }
    }
  }

  /** The sum of the squares of all entries of a symmetric matrix, from its upper triangle. */
  squaredNorm(size: i32): f64 {
    let total = 0.0;
    for (let i = 0; i < size; i++) {
      const row = this.row(i).from(i);
      total += 2.0 * dot(row, row, size - i) - row[0] * row[0];
    }
    return total;
  }

  /** out += Σ valueᵢ · rowᵢ over n columns. */
  addRows(out: Doubles, mix: Sparse, n: i32): void {
    const indices = mix.indices;
    const values = mix.values;
    const last = mix.count - 1;
    let k = 0;
    for (; k < last; k += 4) {
      // Past the end, the last row stands in with a weight of 0.
      const a = this.row(indices[k]);
      const b = this.row(indices[k + 1]);
      const c = this.row(indices[min(k + 2, last)]);
      const d = this.row(indices[min(k + 3, last)]);
      const wc = k + 2 <= last ? values[k + 2] : 0;
      const wd = k + 3 <= last ? values[k + 3] : 0;
      inline.always(addFour(out, values[k], a, values[k + 1], b, wc, c, wd, d, 0, n));
    }
    if (k === last) addScaled(out, out, values[k], this.row(indices[k]), n);
  }

  /** out = Σ valueᵢ · rowᵢ over n columns. */
  multiply(out: Doubles, x: Sparse, n: i32): void {
    fill(out, 0, n);
    this.addRows(out, x, n);
  }
}
