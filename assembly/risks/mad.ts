import { sum } from "../linalg/vector";
import { Measure } from "../scenarios/measure";
import { Objective } from "../scenarios/objective";
import { Scenarios } from "../scenarios/scenarios";
import { TailTerm } from "../scenarios/tail-term";
import { Term } from "../scenarios/term";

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

  term(objective: Objective): Term | null {
    return new TailTerm(objective, 0);
  }
}

export function madMeasure(): Measure {
  return new Mad();
}
