import { Doubles, doubles, NONE } from "../linalg/arrays";
import { addScaled, scale } from "../linalg/vector";
import { columnMeans } from "./rows";

/** Rows that count for less with age, for an estimator that takes all rows alike. */
@final
export class TaperedRows {
  private values: Doubles = NONE;
  private capacity: i32 = 0;
  private readonly mean: Doubles;
  private readonly offset: Doubles;

  /** @param decay - What each row weighs beside the next newer one. */
  constructor(
    private readonly n: i32,
    private readonly decay: f64,
  ) {
    this.mean = doubles(n);
    this.offset = doubles(n);
  }

  /** Returns a copy with the same mean, in which each row's distance from it is scaled by √(weight / mean weight). */
  taper(rows: Doubles, count: i32): Doubles {
    const n = this.n;
    if (count > this.capacity) {
      this.capacity = max(count, 2 * this.capacity);
      this.values = doubles(this.capacity * n);
    }
    const values = this.values;
    let total = 0.0;
    for (let t = 0; t < count; t++) total = total * this.decay + 1.0;
    columnMeans(this.mean, rows, count, n);
    for (let t = count - 1, weight = f64(count) / total; t >= 0; t--, weight *= this.decay) {
      const row = values.from(t * n);
      addScaled(row, rows.from(t * n), -1.0, this.mean, n);
      scale(row, sqrt(weight), row, n);
    }
    columnMeans(this.offset, values, count, n);
    addScaled(this.offset, this.mean, -1.0, this.offset, n);
    for (let t = 0; t < count; t++) addScaled(values.from(t * n), values.from(t * n), 1.0, this.offset, n);
    return values;
  }
}
