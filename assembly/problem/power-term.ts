import { powerAt, powerSlope } from "../curves/power";
import { Doubles, doubles, NONE } from "../linalg/arrays";
import { addScaled } from "../linalg/vector";
import { Row } from "./row";

/**
 * Σ rateᵢ·|xᵢ - centreᵢ|^1.5, as a part of some rows. Their curves hold its tangent, so every method sees straight
 * pieces, and a relaxation that is exact where the tangent touches.
 */
@final
export class PowerTerm {
  rates: Doubles = NONE;
  centres: Doubles = NONE;
  /** Where each tangent touches, from its centre. */
  readonly offsets: Doubles;

  /** The two rows may be the same. Their `straight` curves are those without this term. */
  constructor(
    readonly n: i32,
    private readonly first: Row,
    private readonly second: Row,
  ) {
    this.offsets = doubles(n);
  }

  isPartOf(row: Row): bool {
    return row.curves === this.first.curves || row.curves === this.second.curves;
  }

  valueAt(x: Doubles): f64 {
    let total = 0.0;
    for (let i = 0; i < this.n; i++) total += powerAt(this.rates[i], x[i] - this.centres[i]);
    return total;
  }

  /** By how much it lies above the tangents that `offsets` give. */
  excessAt(x: Doubles): f64 {
    let total = 0.0;
    for (let i = 0; i < this.n; i++) {
      const offset = x[i] - this.centres[i];
      const at = this.offsets[i];
      const rate = this.rates[i];
      total += powerAt(rate, offset) - powerAt(rate, at) - powerSlope(rate, at) * (offset - at);
    }
    return total;
  }

  /** Makes the rows exact at these weights. */
  touch(x: Doubles): void {
    addScaled(this.offsets, x, -1.0, this.centres, this.n);
    this.writeTangents();
  }

  /** Call it when `offsets` have changed. */
  writeTangents(): void {
    for (let i = 0; i < this.n; i++) {
      const offset = this.offsets[i];
      const at = this.centres[i] + offset;
      const value = powerAt(this.rates[i], offset);
      const slope = powerSlope(this.rates[i], offset);
      this.first.curves[i].setSum(this.first.straight[i], at, value, slope);
      if (this.second !== this.first) this.second.curves[i].setSum(this.second.straight[i], at, value, slope);
    }
  }
}
