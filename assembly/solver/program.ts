import { Doubles } from "../linalg/arrays";
import { Status } from "../problem/status";
import { Problem } from "./problem";
import { Quadratic } from "./quadratic";

/**
 * Minimises a problem's Lagrangian within its bounds and rows: risk(x) - t·gain(x) + Σ multiplier·quadratic(x)/2,
 * at the multipliers that its limits on risk have. Each call goes on from the last answer.
 */
export abstract class Program {
  constructor(
    readonly problem: Problem,
    /** The most weights that the problem will have. */
    readonly capacity: i32,
    /** Whether the objective holds half the square of its risk, in place of the risk. */
    public isSquared: bool,
    /** How often that holds S: 1 or 0. */
    public curvature: f64,
  ) {}

  /** Also sets the `value` of each limit on risk. */
  abstract minimize(riskTolerance: f64): Status;

  /** The last answer. */
  abstract weights(): Doubles;

  /** Its own risk or, where it `isSquared`, the square. Exactly 0 where that is only rounding. */
  abstract risk(): f64;

  /** Moves to the highest gain that the bounds and rows allow, and returns it. A program that cannot, stays. */
  highestGain(): f64 {
    return f64.MAX_VALUE;
  }

  /** The room that `writeResponse` needs. */
  get responseLength(): i32 {
    return 4 * this.capacity + 8;
  }

  /** Writes how the last answer would move on its face for a push along the gradient of half a risk, or else of the gain. */
  abstract writeResponse(out: Doubles, risk: Quadratic | null): void;

  /** aᵀH⁻¹b for the Lagrangian's Hessian H on that face, from the responses to two gradients. */
  abstract inner(a: Doubles, b: Doubles): f64;
}
