import { ScenarioLimit } from "../problem/scenario-limit";
import { Objective } from "./objective";
import { Scenarios } from "./scenarios";
import { Term } from "./term";

/** A convex risk of a portfolio's returns. */
export abstract class Measure {
  /** For a risk whose weights grow exponentially with the losses: at what rate, in the last `weigh`. */
  tilt: f64 = 0;

  /**
   * Returns the risk of the scenarios' `excess` returns, and writes as their `weights` how fast it falls as each
   * return rises.
   */
  abstract weigh(scenarios: Scenarios): f64;

  /** The risk as hinges, to minimise or to limit. The semivariance has none, as its square is smooth. */
  abstract term(objective: Objective): Term | null;
}

export function measureOf(limit: ScenarioLimit): Measure {
  return changetype<Measure>(limit.measure);
}
