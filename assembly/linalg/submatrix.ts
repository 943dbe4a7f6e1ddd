import { Doubles, doubles, Ints, ints } from "./arrays";
import { Matrix } from "./matrix";
import { Sparse } from "./sparse";

/** The rows, and the columns, that may join before those that are no longer wanted are cleared out. */
const SPARE: i32 = 64;

/** A compact copy of some rows and columns of a symmetric matrix, which may fit the cache where the whole rows do not. */
@final
export class Submatrix {
  private readonly entries: Matrix;
  private readonly rows: Ints;
  private readonly columns: Ints;
  private height: i32 = 0;
  private width: i32 = 0;
  private mostRows: i32 = 0;
  /** By index in the whole matrix: its place among `rows` or -1, and whether it is among `columns`. */
  private readonly places: Ints;
  private readonly isColumn: Ints;
  private readonly mix: Sparse;
  private readonly product: Doubles;

  /** For a matrix of n lines. The rows and the columns that a product wants total at most `mostLines`. */
  constructor(
    private readonly n: i32,
    mostLines: i32,
  ) {
    const side = (mostLines >> 1) + 1 + SPARE;
    this.entries = Matrix.over(doubles(side * side), 0);
    this.rows = ints(n);
    this.columns = ints(n);
    this.places = ints(n);
    this.isColumn = ints(n);
    this.mix = new Sparse(n);
    this.product = doubles(n);
    this.clear();
  }

  /** Call it when the whole matrix changes. */
  clear(): void {
    this.height = this.width = this.mostRows = 0;
    for (let i = 0; i < this.n; i++) {
      this.places[i] = -1;
      this.isColumn[i] = 0;
    }
  }

  /** Writes the `wanted` entries of Mx, and perhaps some others. Most should be those of the last call. */
  multiply(out: Doubles, whole: Matrix, x: Sparse, wanted: Ints, count: i32): void {
    if (!this.include(whole, x, wanted, count)) {
      this.clear();
      this.entries.stride = count + SPARE;
      this.mostRows = x.count + SPARE;
      this.include(whole, x, wanted, count);
    }
    const mix = this.mix;
    mix.count = 0;
    for (let k = 0; k < x.count; k++) mix.push(this.places[x.indices[k]], x.values[k]);
    this.entries.multiply(this.product, mix, this.width);
    for (let c = 0; c < this.width; c++) out[this.columns[c]] = this.product[c];
  }

  /** Returns false if the room runs out. */
  private include(whole: Matrix, x: Sparse, wanted: Ints, count: i32): bool {
    const columns = this.columns;
    for (let k = 0; k < count; k++) {
      const j = wanted[k];
      if (this.isColumn[j]) continue;
      if (this.width === this.entries.stride) return false;
      for (let r = 0; r < this.height; r++) this.entries.row(r)[this.width] = whole.row(j)[this.rows[r]];
      this.isColumn[j] = 1;
      columns[this.width++] = j;
    }
    for (let k = 0; k < x.count; k++) {
      const i = x.indices[k];
      if (this.places[i] >= 0) continue;
      if (this.height === this.mostRows) return false;
      const from = whole.row(i);
      const to = this.entries.row(this.height);
      for (let c = 0, width = this.width; c < width; c++) to[c] = from[columns[c]];
      this.places[i] = this.height;
      this.rows[this.height++] = i;
    }
    return true;
  }
}
