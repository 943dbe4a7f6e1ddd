import { Doubles, doubles, NONE, zeros } from "./arrays";
import { Sparse } from "./sparse";
import { addFour, addScaled, copy, dot, fill } from "./vector";

/** Products are computed in square tiles of this side, so matrices are padded to a multiple of it. */
export const TILE: i32 = 4;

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

  /** Copies the upper triangle into the lower, for the rows from `first` on. Works in blocks that fit the cache. */
  mirror(first: i32, size: i32): void {
    const block = 16;
    const stride = this.stride;
    for (let left = 0; left < size; left += block) {
      for (let i = max(first, left + 1); i < size; i++) {
        const row = this.row(i);
        const column = this.values.from(i);
        for (let j = left, right = min(left + block, i); j < right; j++) row[j] = column[j * stride];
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
    let k = 0;
    for (; k + 4 <= mix.count; k += 4) {
      const a = this.row(indices[k]);
      const b = this.row(indices[k + 1]);
      const c = this.row(indices[k + 2]);
      const d = this.row(indices[k + 3]);
      inline.always(addFour(out, values[k], a, values[k + 1], b, values[k + 2], c, values[k + 3], d, 0, n));
    }
    for (; k < mix.count; k++) addScaled(out, out, values[k], this.row(indices[k]), n);
  }

  /** out = Mx, for a symmetric matrix. */
  multiply(out: Doubles, x: Sparse, n: i32): void {
    fill(out, 0, n);
    this.addRows(out, x, n);
  }
}
