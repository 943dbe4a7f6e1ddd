import { Doubles, doubles, Ints, ints } from "../linalg/arrays";
import { Matrix } from "../linalg/matrix";
import { Sparse } from "../linalg/sparse";

/**
 * Each asset's losses in chosen rows, side by side, so that a portfolio's losses are a few contiguous passes.
 * A column is filled only once it is asked for, and most never are.
 */
@final
export class LossColumns {
  private readonly columns: Matrix = new Matrix();
  /** The length of each column so far. */
  private readonly filled: Ints;
  private room: i32 = 0;

  constructor(mostColumns: i32) {
    this.filled = ints(mostColumns);
  }

  /** Forgets all columns, and makes room for this many of them. */
  clear(rows: i32, columns: i32): void {
    for (let i = 0; i < columns; i++) this.filled[i] = 0;
    this.columns.stride = rows;
    if (rows * columns <= this.room) return;
    this.room = rows * columns;
    this.columns.values = doubles(this.room);
  }

  has(i: i32): bool {
    return this.filled[i] > 0;
  }

  /** outₜ += Σᵢ mixᵢ·(centreᵢ - rows[indicesₜ][i]). Rows may be added between calls, but not changed. */
  add(out: Doubles, mix: Sparse, rows: Matrix, centre: Doubles, indices: Ints, count: i32): void {
    const stride = rows.stride;
    for (let k = 0; k < mix.count; k++) {
      const i = mix.indices[k];
      const column = this.columns.row(i);
      const returns = rows.values.from(i);
      const middle = centre[i];
      for (let t = this.filled[i]; t < count; t++) column[t] = middle - returns[indices[t] * stride];
      this.filled[i] = count;
    }
    this.columns.addRows(out, mix, count);
  }
}
