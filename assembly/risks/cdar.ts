import { DrawdownTerm } from "../scenarios/drawdown-term";
import { weighDrawdowns } from "../scenarios/drawdowns";
import { Measure } from "../scenarios/measure";
import { Objective } from "../scenarios/objective";
import { Scenarios } from "../scenarios/scenarios";
import { shareOfTail } from "../scenarios/tail";
import { Term } from "../scenarios/term";

/** Conditional drawdown at risk: the mean of the worst `share` of the drawdowns (Chekhlov, Uryasev and Zabarankin, 2005). */
@final
class Cdar extends Measure {
  constructor(private readonly share: f64) {
    super();
  }

  weigh(scenarios: Scenarios): f64 {
    return weighDrawdowns(scenarios, this.share);
  }

  term(objective: Objective): Term | null {
    return new DrawdownTerm(objective, this, this.share);
  }
}

export function cdarMeasure(level: f64): Measure {
  return new Cdar(shareOfTail(level));
}
