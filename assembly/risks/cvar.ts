import { scale } from "../linalg/vector";
import { Measure } from "../scenarios/measure";
import { Method } from "../scenarios/method";
import { Objective } from "../scenarios/objective";
import { Scenarios } from "../scenarios/scenarios";
import { weighTail } from "../scenarios/tail";
import { TailMethod } from "../scenarios/tail-method";

/** Conditional value at risk: the mean of the worst `share` of the losses (Rockafellar and Uryasev, 2000). */
@final
class Cvar extends Measure {
  constructor(private readonly share: f64) {
    super();
  }

  weigh(scenarios: Scenarios): f64 {
    scale(scenarios.weights, -1.0, scenarios.excess, scenarios.count);
    return weighTail(scenarios.weights, scenarios.count, this.share, scenarios.spare) - scenarios.riskFree;
  }

  method(objective: Objective): Method {
    return new TailMethod(objective, this.share);
  }
}

export function cvarMeasure(level: f64): Measure {
  return new Cvar(1.0 - level);
}
