import { absoluteSum, larger, largestMagnitude } from "../linalg/vector";
import { Status } from "../problem/status";
import { Lagrangian } from "./lagrangian";
import { GAIN, RISK_NEUTRAL, TANGENCY } from "./problem";
import { Risk } from "./risk";
import { Slopes } from "./slopes";
import { Tableau } from "./tableau";
import { isSureGain } from "./tolerances";

export enum Phase {
  /** Phase one: lowers the total by which rows are missed. */
  Feasibility,
  /** A linear program in the gain. A ratio needs it until the gain is positive. */
  Gain,
  Optimality,
}

/** What the active-set method lowers at a tableau's point. That depends on the phase. */
@final
export class Objective {
  phase: Phase = Phase.Feasibility;
  gain: f64 = 0;

  constructor(
    private readonly tableau: Tableau,
    private readonly lagrangian: Lagrangian,
    private readonly slopes: Slopes,
    private readonly risk: Risk,
  ) {}

  /** Chooses the phase, and finds the slopes of its objective. Returns whether that is finite. */
  measure(riskTolerance: f64): bool {
    const tableau = this.tableau;
    const lagrangian = this.lagrangian;
    this.gain = tableau.segments.total(GAIN, tableau.x);
    // Steps that raise a ratio keep its gain positive, so only the first needs a close look.
    const isProven = this.phase === Phase.Optimality && this.gain > 0;
    const needsGain =
      riskTolerance === RISK_NEUTRAL ||
      (riskTolerance === TANGENCY &&
        !isProven &&
        !isSureGain(
          this.gain,
          tableau.problem.gain.size(tableau.x, tableau.n),
          tableau.x,
          tableau.problem.limits,
        ));
    this.phase = tableau.violations > 0 ? Phase.Feasibility : needsGain ? Phase.Gain : Phase.Optimality;
    lagrangian.hasRisk = this.phase === Phase.Optimality;
    if (lagrangian.hasRisk) {
      this.risk.measure(tableau.x, tableau.size + tableau.rows);
      lagrangian.grossRisk = larger(this.risk.gross, this.risk.floor);
      lagrangian.riskTolerance = riskTolerance === TANGENCY ? this.risk.variance / this.gain : riskTolerance;
    } else {
      lagrangian.grossRisk = 0;
      lagrangian.riskTolerance = this.phase === Phase.Gain ? 1 : 0;
    }
    for (let r = 0; r < tableau.rows; r++) {
      lagrangian.multipliers[r] = -f64(tableau.excess[r]) * this.tableau.problem.limits.row(r).scale;
      lagrangian.multiplierSizes[r] = abs(lagrangian.multipliers[r]);
    }
    this.slopes.measure(lagrangian, this.risk.product, tableau.segments);
    this.slopes.balance(lagrangian, tableau, this.risk.floor);
    return !lagrangian.hasRisk || Number.isFinite(this.risk.variance + lagrangian.riskTolerance);
  }

  /** A linear program goes as far as it can, except that a ratio needs only a gain of the size of one weight's. */
  longestStep(riskTolerance: f64): f64 {
    if (this.phase === Phase.Optimality) return 1;
    if (this.phase === Phase.Feasibility || riskTolerance === RISK_NEUTRAL) return f64.MAX_VALUE;
    const tableau = this.tableau;
    let rate = 0.0;
    for (let k = 0; k < tableau.size; k++)
      rate -= this.slopes.values[tableau.free[k]] * tableau.step.values[k];
    return (largestMagnitude(this.tableau.problem.gain.coefficients, tableau.n) + abs(this.gain)) / rate;
  }

  /** What it means that no variable can be released. */
  verdict(riskTolerance: f64): Status {
    // Pricing passes over a NaN, as a covariance that was vouched for may hold.
    if (!Number.isFinite(absoluteSum(this.slopes.values, this.tableau.n))) return Status.NoConvergence;
    if (this.phase === Phase.Feasibility) return Status.Infeasible;
    return this.phase === Phase.Gain && riskTolerance === TANGENCY ? Status.NoPositiveMean : Status.Solved;
  }
}
