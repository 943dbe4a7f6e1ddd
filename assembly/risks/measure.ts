import { CuttingPlanes } from "../scenarios/cutting-planes";
import { Objective } from "../scenarios/objective";
import { Program } from "../scenarios/program";
import { Scenarios } from "../scenarios/scenarios";

/** A convex risk of a portfolio's returns. A risk that is linear in pieces needs only `weigh`. */
export abstract class Measure {
  /**
   * Returns the risk of the scenarios' `excess` returns, and writes as their `weights` how fast it falls as each
   * return rises.
   */
  abstract weigh(scenarios: Scenarios): f64;

  /** How to minimise it. */
  program(objective: Objective): Program {
    return new CuttingPlanes(objective, this);
  }
}
