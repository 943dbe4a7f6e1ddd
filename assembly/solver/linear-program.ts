import { NO_CURVES } from "../curves/curve";
import { Doubles, zeros } from "../linalg/arrays";
import { Limits } from "../problem/limits";
import { Row } from "../problem/row";
import { Status } from "../problem/status";
import { ActiveSet } from "./active-set";
import { Curvature } from "./curvature";
import { Problem, RISK_NEUTRAL } from "./problem";

/** The active-set method without a covariance, which is the simplex method. */
@final
export class LinearProgram {
  /** What to maximise. It starts as 0, which asks for any weights that meet the limits. */
  readonly gain: Row;
  readonly solver: ActiveSet;

  constructor(limits: Limits) {
    const gain = new Row(zeros(limits.n), NO_CURVES, -1);
    this.gain = gain;
    this.solver = new ActiveSet(new Problem(limits, gain, zeros(limits.n)), new Curvature(), limits.n);
  }

  /** In place, from any weights. `limits` may have other bounds than the first. */
  maximize(weights: Doubles, limits: Limits): Status {
    this.solver.problem.limits = limits;
    limits.clamp(weights, weights);
    return this.solver.solve(weights, RISK_NEUTRAL);
  }
}
