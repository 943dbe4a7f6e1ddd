import { scale } from "../linalg/vector";
import { Measure } from "../scenarios/measure";
import { Objective } from "../scenarios/objective";
import { Scenarios } from "../scenarios/scenarios";
import { shareOfTail, weighTail } from "../scenarios/tail";
import { TailTerm } from "../scenarios/tail-term";
import { Term } from "../scenarios/term";

/** Conditional value at risk: the mean of the worst `share` of the losses (Rockafellar and Uryasev, 2000). */
@final
class Cvar extends Measure {
  constructor(private readonly share: f64) {
    super();
  }

  weigh(scenarios: Scenarios): f64 {
    scale(scenarios.weights, -1.0, scenarios.excess, scenarios.count);
    return weighTail(scenarios, this.share) - scenarios.riskFree;
  }

  term(objective: Objective): Term | null {
    return new TailTerm(objective, this.share);
  }
}

export function cvarMeasure(level: f64): Measure {
  return new Cvar(shareOfTail(level));
}
