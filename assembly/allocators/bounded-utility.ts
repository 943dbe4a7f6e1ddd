import { Doubles, doubles, zeros } from "../linalg/arrays";
import { Model } from "../moments/model";
import { Gain } from "../problem/mandate";
import { Solution } from "../problem/solution";
import { newMandate, setBounds } from "../problem/statements";
import { Status } from "../problem/status";
import { MeanVariance } from "./mean-variance";

/** Mean-variance weights that sum to 1 within bounds, for rules and estimators that need some on their way. */
@final
export class BoundedUtility extends MeanVariance {
  readonly solution: Solution;

  /** Every bound starts as 0. */
  constructor(n: i32) {
    super(newMandate(n, 0, zeros(n), zeros(n), 1, 1, 0, Gain.Mean), 0);
    this.solution = changetype<Solution>(doubles(offsetof<Solution>() / 8 + 2 * n));
  }

  get low(): Doubles {
    return this.mandate.limits.low;
  }

  get high(): Doubles {
    return this.mandate.limits.high;
  }

  /** Within the bounds as they now are. A risk tolerance of 0 gives the least variance. */
  solveAt(model: Model, riskTolerance: f64, startsAfresh: bool): Status {
    this.goal = riskTolerance;
    if (startsAfresh) {
      setBounds(this.mandate, 1, 1);
      this.isWarm = false;
    }
    return this.allocate(this.solution, model, 0);
  }
}
