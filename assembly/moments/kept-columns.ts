import { Doubles, doubles, Ints, ints } from "../linalg/arrays";
import { Matrix, padded } from "../linalg/matrix";
import { Panels } from "../linalg/panels";
import { Ranking } from "../linalg/ranking";
import { Sparse } from "../linalg/sparse";
import { fill } from "../linalg/vector";
import { addCentredRows } from "./rows";
import { RunningSums } from "./running-sums";

/** The most columns that are kept. */
export const KEPT_COLUMNS: i32 = 768;
/** A pass over the rows costs as much as about this many columns, so that many more are taken along. */
const TAKEN_ALONG: i32 = 8;
/** Rows of all assets that are packed in one go, and stay in the cache. */
const BATCH_ROWS: i32 = 32;

/**
 * Some columns of Σ(x - c)(x - c)ᵀ, for the window and the centre c of a `RunningSums`. A new column takes a
 * pass over the window. From then on it takes only the rows that entered or left since it was last asked for.
 */
@final
export class KeptColumns {
  /** One column in each row. */
  private readonly products: Matrix;
  private size: i32 = 0;
  /** By asset: its place in `products`, or -1, and the window for which that holds. */
  private readonly places: Ints;
  private readonly starts: Ints;
  private readonly ends: Ints;
  /** The assets whose columns are to be computed, and then all assets. */
  private readonly packed: Ints;
  private readonly factors: Doubles = doubles(BATCH_ROWS);
  private readonly mix: Sparse = new Sparse(KEPT_COLUMNS);
  private readonly panels: Panels = new Panels();
  private readonly ranking: Ranking;

  constructor(private readonly window: RunningSums) {
    const n = window.n;
    this.products = Matrix.over(doubles(KEPT_COLUMNS * padded(n)), padded(n));
    this.places = ints(n);
    this.starts = ints(n);
    this.ends = ints(n);
    this.packed = ints(KEPT_COLUMNS + n);
    this.ranking = new Ranking(n);
    this.clear();
  }

  clear(): void {
    this.size = 0;
    for (let i = 0; i < this.window.n; i++) this.places[i] = -1;
  }

  has(i: i32): bool {
    return this.places[i] >= 0 && this.window.isNear(this.starts[i], this.ends[i]);
  }

  /** Column i, which it must have, brought up to date. */
  column(i: i32): Doubles {
    const window = this.window;
    const column = this.products.row(this.places[i]);
    this.addRows(column, i, this.ends[i], window.end, 1);
    this.addRows(column, i, this.starts[i], window.start, -1);
    this.starts[i] = window.start;
    this.ends[i] = window.end;
    return column;
  }

  /** Writes the sum of the columns, each times its weight, and returns true. If it lacks one, it returns false. */
  combine(out: Doubles, weights: Sparse): bool {
    const mix = this.mix;
    mix.count = 0;
    for (let k = 0; k < weights.count; k++) {
      const i = weights.indices[k];
      if (!this.has(i)) return false;
      this.column(i);
      mix.push(this.places[i], weights.values[k]);
    }
    this.products.multiply(out, mix, this.window.n);
    return true;
  }

  /** Makes sure that it has these assets, at most half of `KEPT_COLUMNS`. Those of the highest priority may come along. */
  fetch(assets: Ints, count: i32, priorities: Doubles): void {
    let missing = 0;
    for (let k = 0; k < count; k++) missing += i32(!this.has(assets[k]));
    if (missing === 0) return;
    if (this.size + padded(missing + TAKEN_ALONG) > KEPT_COLUMNS) this.clear();
    const first = this.size;
    for (let k = 0; k < count; k++) this.place(assets[k], first);
    const end = padded(this.size + TAKEN_ALONG);
    const ranking = this.ranking.rank(priorities, this.window.n, -Infinity);
    while (this.size < end && ranking.remaining > 0) this.place(ranking.next(), first);
    while (this.size < padded(this.size)) this.packed[this.size++ - first] = assets[0];
    this.compute(first);
  }

  private place(i: i32, first: i32): void {
    if (this.has(i)) return;
    this.packed[this.size - first] = i;
    this.places[i] = this.size++;
    this.starts[i] = this.window.start;
    this.ends[i] = this.window.end;
  }

  private compute(first: i32): void {
    const window = this.window;
    const n = window.n;
    const count = this.size - first;
    const stride = this.products.stride;
    const out = this.products.row(first);
    fill(out, 0, count * stride);
    for (let i = 0; i < n; i++) this.packed[count + i] = i;
    for (let top = window.start; top < window.end; top += BATCH_ROWS) {
      const panels = this.panels.shape(min(BATCH_ROWS, window.end - top), count + n);
      panels.pack(window.data.from(top * n), n, this.packed, 0, count + n, window.centre);
      panels.addProducts(out.from(-count), stride, 1.0, count, count, count + n);
    }
  }

  private addRows(column: Doubles, i: i32, start: i32, end: i32, sign: f64): void {
    const n = this.window.n;
    const centre = this.window.centre;
    for (let top = start; top < end; top += BATCH_ROWS) {
      const rows = this.window.data.from(top * n);
      const count = min(BATCH_ROWS, end - top);
      for (let t = 0; t < count; t++) this.factors[t] = sign * (rows[t * n + i] - centre[i]);
      addCentredRows(column, this.factors, rows, count, n, centre);
    }
  }
}
