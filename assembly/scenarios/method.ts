import { Doubles } from "../linalg/arrays";
import { Solution } from "../problem/solution";
import { Status } from "../problem/status";

/** A way to minimise an `Objective`, for one kind of risk. */
export abstract class Method {
  /** Whether the objective holds half the square of the risk, in place of the risk. */
  isSquared: bool = false;
  /** The most variables that it adds to the weights. */
  mostSlacks: i32 = 0;

  /** Takes new scenarios or bounds, and weights that meet the limits. */
  abstract begin(weights: Doubles): void;

  /** Takes in new slopes of the rows, and a new Hessian. */
  restate(): Status {
    return Status.Solved;
  }

  /**
   * Improves the weights that `begin` or the last call left, until they are optimal, and sets their dual residual.
   * Where the objective `seeksRatio`, it may stop at any with a clearly higher ratio.
   */
  abstract minimize(solution: Solution): Status;

  /** Writes the multipliers of the last optimum: of the bounds and rows, and of the scenarios as their weights. */
  abstract certify(solution: Solution): void;

  /** As a `Program` does, for a gradient by weight. `NONE` stands for the gain's. */
  abstract writeResponse(out: Doubles, gradient: Doubles): void;

  abstract inner(a: Doubles, b: Doubles): f64;
}
