import { Doubles, doubles } from "../linalg/arrays";
import { clamp } from "../linalg/vector";
import { ACCEPTABLE, OPTIMALITY } from "./tolerances";

/** The weights of a problem's Lagrangian: xᵀSx/2 - pullᵀx - t·gain(x) - Σ multiplier·total(x). */
@final
export class Lagrangian {
  /** False in the phases that are linear programs. */
  hasRisk: bool = false;
  /** False for a change in it, as the pull does not change. */
  hasPull: bool = true;
  riskTolerance: f64 = 0;
  /** Σ|x|·risk: the root of the variance if nothing in it cancelled. */
  grossRisk: f64 = 0;
  /** For each row, how fast the optimum rises with its limit, and the size of the terms of that. */
  readonly multipliers: Doubles;
  readonly multiplierSizes: Doubles;

  constructor(rows: i32) {
    this.multipliers = doubles(rows);
    this.multiplierSizes = doubles(rows);
  }

  /** With exactly 0 for those that are only rounding: no more than the `residual` that the solver settled for. */
  writeMultipliers(out: Doubles, rows: i32, residual: f64 = 0): void {
    const noise = clamp(2.0 * residual, OPTIMALITY, ACCEPTABLE);
    for (let r = 0; r < rows; r++)
      out[r] = abs(this.multipliers[r]) > noise * this.multiplierSizes[r] ? this.multipliers[r] : 0;
  }

  /** Whether every multiplier is under this share of its terms. */
  hasCancelled(rows: i32, share: f64): bool {
    for (let r = 0; r < rows; r++)
      if (abs(this.multipliers[r]) > share * this.multiplierSizes[r]) return false;
    return true;
  }
}
