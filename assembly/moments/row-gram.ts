import { Doubles, doubles, Ints, NONE, range, zeros } from "../linalg/arrays";
import { Matrix } from "../linalg/matrix";
import { DEPTH, Panels } from "../linalg/panels";
import { addScaled, copy, dot, sum } from "../linalg/vector";
import { CANCELLED } from "./running-sums";

/** A row that enters alone costs about this many times its share of all products. */
const COST_ALONE: i32 = 10;

/** The products of a window's rows with each other. Centred, they have the norm of XcᵀXc, and are far fewer where rows are few. */
@final
export class RowGram {
  /** About `centre`, from the row numbered `base`. Those of the rows from `start` to `end` are known. */
  private readonly products: Matrix = new Matrix();
  private readonly centre: Doubles;
  private base: i32 = 0;
  private start: i32 = 0;
  private end: i32 = 0;
  private capacity: i32 = 0;
  private transposed: Doubles = NONE;
  private origin: Doubles = NONE;
  private rowMeans: Doubles = NONE;
  private columns: Ints = changetype<Ints>(0);
  private readonly centred: Doubles;
  private readonly panels: Panels = new Panels();

  /** One that `slides` keeps the products of rows that stay, so a row's number must always mean the same row. */
  constructor(
    private readonly n: i32,
    private readonly slides: bool,
  ) {
    this.centre = doubles(n);
    this.centred = doubles(n);
  }

  /** ‖XcᵀXc‖², the sum of the squares of its entries. The first of `rows` has the number `start`. */
  squaredNorm(rows: Doubles, start: i32, count: i32, mean: Doubles): f64 {
    const entering = start + count - this.end;
    const isNear = start >= this.start && entering >= 0 && COST_ALONE * entering < count;
    if (this.slides && isNear && start + count <= this.base + this.capacity) {
      this.admit(rows, start, count);
      const norm = this.centredNorm();
      if (!Number.isNaN(norm)) return norm;
    }
    this.restart(rows, start, count, mean);
    return this.products.squaredNorm(count);
  }

  /** All the products of the centred rows. */
  whole(rows: Doubles, count: i32, mean: Doubles): Matrix {
    this.restart(rows, 0, count, mean);
    this.products.mirror(0, count);
    return this.products;
  }

  private restart(rows: Doubles, start: i32, count: i32, mean: Doubles): void {
    const n = this.n;
    const products = this.products;
    // The arena cannot free, so only a first window that stands still gets no room to spare.
    if (count + (this.slides ? count >> 2 : 0) > this.capacity)
      this.reserve(this.slides || this.capacity > 0 ? 2 * count : count);
    this.base = this.start = start;
    this.end = start + count;
    copy(this.centre, mean, n);
    products.clearColumns(0, count);
    for (let first = 0; first < n; first += DEPTH) {
      const depth = min(DEPTH, n - first);
      for (let t = 0; t < count; t++) {
        for (let i = 0; i < depth; i++)
          this.transposed[i * count + t] = rows[t * n + first + i] - mean[first + i];
      }
      this.panels.shape(depth, count).pack(this.transposed, count, this.columns, 0, count, this.origin);
      this.panels.addProducts(products.values, products.stride, 1.0, count, 0, count);
    }
    if (this.slides) products.mirror(0, count);
  }

  private reserve(capacity: i32): void {
    this.capacity = capacity;
    this.products.grow(capacity, 0, capacity);
    this.transposed = doubles(DEPTH * capacity);
    this.origin = zeros(capacity);
    this.rowMeans = doubles(capacity);
    this.columns = range(capacity);
  }

  private admit(rows: Doubles, start: i32, count: i32): void {
    const n = this.n;
    const offset = start - this.base;
    for (let t = this.end - start; t < count; t++) {
      addScaled(this.centred, rows.from(t * n), -1.0, this.centre, n);
      const shift = dot(this.centred, this.centre, n);
      for (let s = 0; s <= t; s++) {
        const product = dot(this.centred, rows.from(s * n), n) - shift;
        this.products.row(offset + s)[offset + t] = this.products.row(offset + t)[offset + s] = product;
      }
    }
    this.start = start;
    this.end = start + count;
  }

  /** About the window's own mean. NaN where that, or the centre, is so large that too many digits would cancel. */
  private centredNorm(): f64 {
    const offset = this.start - this.base;
    const count = this.end - this.start;
    const rowMeans = this.rowMeans;
    let trace = 0.0;
    for (let t = 0; t < count; t++) {
      const row = this.products.row(offset + t).from(offset);
      rowMeans[t] = sum(row, count) / f64(count);
      trace += row[t];
    }
    const mean = sum(rowMeans, count) / f64(count);
    const terms = trace + f64(count) * dot(this.centre, this.centre, this.n);
    if (!(trace - f64(count) * mean > CANCELLED * terms)) return NaN;
    let norm = 0.0;
    for (let t = 0; t < count; t++) {
      const row = this.products.row(offset + t).from(offset);
      for (let s = t; s < count; s++) {
        const product = row[s] - rowMeans[s] - (rowMeans[t] - mean);
        norm += (s === t ? 1.0 : 2.0) * product * product;
      }
    }
    return norm;
  }
}
