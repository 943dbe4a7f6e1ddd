import { Doubles, NONE } from "../linalg/arrays";
import { dot } from "../linalg/vector";

/** The risk xᵀSx - 2·pullᵀx + constant. About a centre c, that is (x - c)ᵀS(x - c), with a pull of Sc. */
@final
export class Quadratic {
  /** `NONE` stands for 0 in both. */
  centre: Doubles = NONE;
  pull: Doubles = NONE;
  constant: f64 = 0;
  /** The size of the terms of the pull, for each unit of a weight's risk: Σ|c|·risk. */
  pullSize: f64 = 0;
  limit: f64 = Infinity;
  /** The weight of half of it in the Lagrangian. It is kept from one solve to the next, as a guess. */
  multiplier: f64 = 0;
  /** At the last answer. */
  value: f64 = 0;

  setLimit(limit: f64): void {
    this.limit = limit;
    if (limit === Infinity) this.multiplier = 0;
  }

  valueAt(x: Doubles, variance: f64, n: i32): f64 {
    return this.pull === NONE ? variance : variance - 2.0 * dot(x, this.pull, n) + this.constant;
  }
}
