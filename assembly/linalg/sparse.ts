import { Doubles, doubles, Ints, ints, NONE } from "./arrays";
import { fill } from "./vector";

/** The non-zero entries of a vector. Most optimal portfolios hold few of their assets. */
@final
export class Sparse {
  count: i32 = 0;
  readonly indices: Ints;
  readonly values: Doubles;
  private dense: Doubles = NONE;

  constructor(private readonly capacity: i32) {
    this.indices = ints(capacity);
    this.values = doubles(capacity);
  }

  push(index: i32, value: f64): void {
    this.indices[this.count] = index;
    this.values[this.count++] = value;
  }

  /** All n entries, until the next call. */
  spread(n: i32): Doubles {
    if (this.dense === NONE) this.dense = doubles(this.capacity);
    fill(this.dense, 0, n);
    for (let k = 0; k < this.count; k++) this.dense[this.indices[k]] = this.values[k];
    return this.dense;
  }

  /** Takes the non-zero entries of `dense`. Written without a branch, which would be mispredicted. */
  gather(dense: Doubles, n: i32): Sparse {
    const indices = this.indices;
    const values = this.values;
    let count = 0;
    for (let i = 0; i < n; i++) {
      indices[count] = i;
      values[count] = dense[i];
      count += i32(dense[i] !== 0);
    }
    this.count = count;
    return this;
  }
}
