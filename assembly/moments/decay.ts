import { Doubles, doubles, NONE } from "../linalg/arrays";
import { addScaled, fill } from "../linalg/vector";
import { addCentredRows } from "./rows";

/** The weights of some rows, of which the newest has 1 and each older one `rate` times the next. */
@final
export class Decay {
  /** Of the last `weigh`: each weight's root, Σw and Σw², and the weight of the row before the first. */
  roots: Doubles = NONE;
  total: f64 = 0;
  squaredTotal: f64 = 0;
  earlier: f64 = 1;
  private capacity: i32 = 0;
  private readonly offset: Doubles;

  constructor(
    private readonly rate: f64,
    private readonly n: i32,
    /** The weights themselves, where they do not follow the rate. */
    private readonly given: Doubles = NONE,
  ) {
    this.offset = doubles(n);
  }

  /** Writes the rows' weighted mean, from their plain one. `centre` may be `mean`. */
  weigh(centre: Doubles, mean: Doubles, rows: Doubles, count: i32): void {
    if (count > this.capacity) {
      this.capacity = max(count, 2 * this.capacity);
      this.roots = doubles(this.capacity);
    }
    const weights = this.roots;
    let total = 0.0;
    let squaredTotal = 0.0;
    let weight = 1.0;
    for (let t = count - 1; t >= 0; t--, weight *= this.rate) {
      if (this.given !== NONE) weight = this.given[t];
      weights[t] = weight;
      total += weight;
      squaredTotal += weight * weight;
    }
    this.total = total;
    this.squaredTotal = squaredTotal;
    this.earlier = weight;
    fill(this.offset, 0, this.n);
    addCentredRows(this.offset, weights, rows, count, this.n, mean);
    addScaled(centre, mean, 1.0 / total, this.offset, this.n);
    for (let t = 0; t < count; t++) weights[t] = sqrt(weights[t]);
  }
}
