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
  /** It also holds Σ diagonalᵢ·xᵢ², unless that is `NONE`. */
  diagonal: Doubles = NONE;
  limit: f64 = Infinity;
  /** What the gain loses for each unit by which its root passes that of the limit. Infinite where it must not. */
  price: f64 = Infinity;
  /** The weight of half of it in the Lagrangian. It is kept from one solve to the next, as a guess. */
  multiplier: f64 = 0;
  /** At the last answer. */
  value: f64 = 0;

  setLimit(limit: f64): void {
    this.limit = limit;
    if (limit === Infinity) this.multiplier = 0;
  }

  limitRoot(most: f64, price: f64): void {
    this.setLimit(most * most);
    this.price = price;
  }

  get isSoft(): bool {
    return this.price < Infinity;
  }

  valueAt(x: Doubles, variance: f64, n: i32): f64 {
    const value = variance + weighSquares(this.diagonal, x, NONE, n);
    return this.pull === NONE ? value : value - 2.0 * dot(x, this.pull, n) + this.constant;
  }

  /** Of half of it along weight i, from that weight and its entry of Sx. */
  slopeAt(i: i32, weight: f64, product: f64): f64 {
    return product - (this.pull === NONE ? 0 : this.pull[i]) + this.curvatureAt(i, 0) * weight;
  }

  /** Likewise, from the weight's variance. */
  curvatureAt(i: i32, variance: f64): f64 {
    return this.diagonal === NONE ? variance : variance + this.diagonal[i];
  }
}

/** Σ diagonalᵢ·(xᵢ - centreᵢ)², where `NONE` stands for 0 in both. */
export function weighSquares(diagonal: Doubles, x: Doubles, centre: Doubles, n: i32): f64 {
  let total = 0.0;
  for (let i = 0; i < n && diagonal !== NONE; i++) {
    const offset = centre === NONE ? x[i] : x[i] - centre[i];
    total += diagonal[i] * offset * offset;
  }
  return total;
}
