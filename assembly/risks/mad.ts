import { copy } from "../linalg/vector";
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
    copy(weights, scenarios.excess, count);
    const mean = scenarios.expect(weights);
    let total = 0.0;
    for (let t = 0; t < count; t++) {
      weights[t] = copysign(scenarios.chance(t) / f64(count), mean - scenarios.excess[t]);
      total += scenarios.chance(t) * abs(mean - scenarios.excess[t]);
    }
    scenarios.centreWeights();
    return total / f64(count);
  }

  term(objective: Objective): Term | null {
    return new TailTerm(objective, 0);
  }
}

export function madMeasure(): Measure {
  return new Mad();
}
