import { Doubles, doubles, NONE } from "../linalg/arrays";

/** A limit on a risk of scenarios, and its part in the proof of the last answer. */
@final
export class ScenarioLimit {
  max: f64 = Infinity;
  /** What each unit over `max` takes off the gain. A limit that cannot give way has no finite price. */
  price: f64 = Infinity;
  /** Its risk, and the weight of that in the Lagrangian. */
  value: f64 = NaN;
  multiplier: f64 = NaN;
  /** Where it has a multiplier: how fast the risk falls as each scenario's return rises. */
  weights: Doubles = NONE;
  scenarios: i32 = 0;
  private room: i32 = 0;

  /** @param measure - The address of the risk, which only the solvers for scenarios read. */
  constructor(readonly measure: usize) {}

  reserveWeights(count: i32): Doubles {
    this.scenarios = count;
    if (count <= this.room) return this.weights;
    this.room = max(count, 2 * this.room);
    this.weights = doubles(this.room);
    return this.weights;
  }
}
