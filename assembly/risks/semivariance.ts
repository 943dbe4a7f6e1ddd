import { scale } from "../linalg/vector";
import { Measure } from "../scenarios/measure";
import { Objective } from "../scenarios/objective";
import { Scenarios } from "../scenarios/scenarios";
import { Term } from "../scenarios/term";

/** The root of the mean squared shortfall under the risk-free rate (Markowitz, 1959). */
@final
class Semivariance extends Measure {
  weigh(scenarios: Scenarios): f64 {
    const count = scenarios.count;
    const weights = scenarios.weights;
    const risk = sqrt(scenarios.weighShortfalls());
    if (risk > 0) scale(weights, 1.0 / (risk * f64(count)), weights, count);
    return risk;
  }

  term(_objective: Objective): Term | null {
    return null;
  }
}

export function semivarianceMeasure(): Measure {
  return new Semivariance();
}
