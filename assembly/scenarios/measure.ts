import { Method } from "./method";
import { Objective } from "./objective";
import { Scenarios } from "./scenarios";

/** A convex risk of a portfolio's returns. */
export abstract class Measure {
  /**
   * Returns the risk of the scenarios' `excess` returns, and writes as their `weights` how fast it falls as each
   * return rises.
   */
  abstract weigh(scenarios: Scenarios): f64;

  /** How to minimise it. For a risk that is linear in pieces, `CuttingPlanes` needs only `weigh`. */
  abstract method(objective: Objective): Method;
}
