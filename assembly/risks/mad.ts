import { sum } from "../linalg/vector";
import { Measure } from "../scenarios/measure";
import { Method } from "../scenarios/method";
import { Objective } from "../scenarios/objective";
import { Scenarios } from "../scenarios/scenarios";
import { TailMethod } from "../scenarios/tail-method";

/** The mean absolute deviation from the mean (Konno and Yamazaki, 1991). */
@final
class Mad extends Measure {
  weigh(scenarios: Scenarios): f64 {
    const count = scenarios.count;
    const weights = scenarios.weights;
    const mean = sum(scenarios.excess, count) / f64(count);
    let total = 0.0;
    for (let t = 0; t < count; t++) {
      weights[t] = copysign(1.0 / f64(count), mean - scenarios.excess[t]);
      total += abs(mean - scenarios.excess[t]);
    }
    // Each return also moves the mean.
    const shift = sum(weights, count) / f64(count);
    for (let t = 0; t < count; t++) weights[t] -= shift;
    return total / f64(count);
  }

  method(objective: Objective): Method {
    return new TailMethod(objective, 0);
  }
}

export function madMeasure(): Measure {
  return new Mad();
}
