import { Doubles } from "../linalg/arrays";
import { Sparse } from "../linalg/sparse";
import { dot } from "../linalg/vector";
import { fallsBack, Path } from "../plan";
import { Tableau } from "./tableau";

/** A full step should reach the optimum of its face. After this many that do not, the factor has lost digits. */
const STALLED_STEPS: i32 = 3;

export enum Remedy {
  None,
  Factorize,
  Restart,
  GiveUp,
}

/**
 * What the active-set method knows of S: products with it, and a factor R of the Hessian RᵀR along a tableau's
 * free variables. This base is for linear programs, which have no S and take R = I.
 */
export class Curvature {
  /** The share of a slope's terms by which the products may be off. */
  noise: f64 = 0;
  /** Whether rounding has cost more digits than steps can win back. */
  hasFailed: bool = false;
  /** Whether `findFace` is the quickest way to a distant face. */
  findsFaces: bool = false;

  /** Whether products are cheap enough for the many that a jump takes. */
  allowsJumps(): bool {
    return true;
  }

  /** What to do after this many full steps in a row that missed the optimum of their face. */
  remedyFor(fullSteps: i32): Remedy {
    if (fallsBack(Path.RenewedFactor, fullSteps === STALLED_STEPS)) return Remedy.Factorize;
    return fallsBack(Path.RestartOnStall, fullSteps === 2 * STALLED_STEPS) ? Remedy.Restart : Remedy.None;
  }

  /** out += Sx. */
  addProduct(_out: Doubles, _x: Sparse, _n: i32): void {}

  /** Writes Sx over zeros, for a step along the face. Returns false if it left out the free weights' entries. */
  multiplyStep(out: Doubles, x: Sparse, tableau: Tableau): bool {
    this.addProduct(out, x, tableau.n);
    return true;
  }

  /** Factorizes afresh. It may change the basis. */
  factorize(_tableau: Tableau): void {}

  /** At an optimum: changes a basis whose rounding may hide a slope. Returns whether it did. */
  improveBasis(_tableau: Tableau): bool {
    return false;
  }

  /** Takes in the last free variable. Returns whether that changed the basis, and with it every slope. */
  append(_tableau: Tableau): bool {
    return false;
  }

  /** Leaves out free variable k. */
  remove(_k: i32): void {}

  /** Leaves out free variable k, which from now on moves so as to keep Σ row·move at 0. */
  eliminate(_k: i32, _row: Doubles): void {}

  /** Overwrites b with R⁻ᵀb. */
  forward(_b: Doubles): void {}

  /** Overwrites b with R⁻¹b. */
  backward(_b: Doubles): void {}

  /** aᵀH⁻¹b for the Hessian H, from what `forward` made of a and b. */
  inner(a: Doubles, b: Doubles, size: i32): f64 {
    return dot(a, b, size);
  }

  /** Moves x near the optimum, and returns whether it did. */
  findFace(_x: Doubles, _riskTolerance: f64): bool {
    return false;
  }
}
