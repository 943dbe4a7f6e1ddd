import { larger } from "../linalg/vector";
import { CuttingPlanes } from "../scenarios/cutting-planes";
import { Measure } from "../scenarios/measure";
import { Method } from "../scenarios/method";
import { Objective } from "../scenarios/objective";
import { Scenarios } from "../scenarios/scenarios";
import { weighTail } from "../scenarios/tail";

/** Conditional drawdown at risk: the mean of the worst `share` of the drawdowns (Chekhlov, Uryasev and Zabarankin, 2005). */
@final
class Cdar extends Measure {
  constructor(private readonly share: f64) {
    super();
  }

  weigh(scenarios: Scenarios): f64 {
    const weights = scenarios.weights;
    const drawdowns = scenarios.excess;
    let drawdown = 0.0;
    for (let t = 0; t < scenarios.count; t++) {
      drawdown = larger(0, drawdown - (scenarios.excess[t] + scenarios.riskFree));
      weights[t] = drawdowns[t] = drawdown;
    }
    const risk = weighTail(weights, scenarios.count, this.share, scenarios.spare);
    // A return counts in every drawdown that follows it, up to the next peak.
    let later = 0.0;
    for (let t = scenarios.count - 1; t >= 0; t--)
      weights[t] = later = drawdowns[t] > 0 ? later + weights[t] : 0;
    return risk;
  }

  method(objective: Objective): Method {
    return new CuttingPlanes(objective, this);
  }
}

export function cdarMeasure(level: f64): Measure {
  return new Cdar(1.0 - level);
}
