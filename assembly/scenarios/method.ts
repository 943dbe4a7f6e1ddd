import { Doubles } from "../linalg/arrays";
import { Solution } from "../problem/solution";
import { Status } from "../problem/status";

/** A way to minimise an `Objective`. */
export abstract class Method {
  /** Takes new scenarios or bounds, and weights that meet the bounds and rows. */
  abstract begin(weights: Doubles): void;

  /** Takes in new slopes of the rows, which the weights may now miss, and a new matrix. */
  abstract restate(): Status;

  /**
   * Improves the weights that `begin` or the last call left, until they are optimal, and sets their dual residual.
   * Where the objective `seeksRatio`, it may stop at any with a clearly higher ratio.
   */
  abstract minimize(solution: Solution): Status;

  /** Of the bounds and rows, at the last optimum. */
  abstract writeMultipliers(solution: Solution): void;

  /** The size of the terms of a slope at the last optimum, x, for each unit of a weight's risk. */
  abstract sizeOfSlopes(x: Doubles): f64;

  /** As a `Program` does, for a gradient by weight. `NONE` stands for the gain's. */
  abstract writeResponse(out: Doubles, gradient: Doubles): void;

  abstract inner(a: Doubles, b: Doubles): f64;
}
