import { Doubles, doubles, NONE } from "../linalg/arrays";
import { absoluteDot, absoluteSum, addScaled, countNonzero, dot, fill } from "../linalg/vector";
import { Model } from "../moments/model";
import { SHORTFALL } from "../problem/limits";
import { Status } from "../problem/status";
import { LinearProgram } from "../solver/linear-program";
import { Problem } from "../solver/problem";
import { Quadratic } from "../solver/quadratic";
import { countWork } from "../solver/work";
import { Scenarios } from "./scenarios";

/** risk(x) - t·gain(x) + Σ multiplier·quadratic(x)/2 within a problem's limits, for a risk of scenarios and a risk tolerance t. */
@final
export class Objective {
  riskTolerance: f64 = 0;
  /** Whether t is the inverse of the best ratio so far, which any value under 0 beats. */
  seeksRatio: bool = false;
  /** How often it holds S. */
  curvature: f64 = 0;
  model: Model = changetype<Model>(0);
  readonly scenarios: Scenarios;
  /** The gradient of the quadratic part, and the size of its terms for each unit of risk, where `measure` was last asked. */
  readonly gradient: Doubles;
  gradientSize: f64 = 0;
  private readonly moved: Doubles;
  private readonly product: Doubles;
  private phaseOne: LinearProgram | null = null;

  constructor(readonly problem: Problem) {
    const n = problem.limits.n;
    this.scenarios = new Scenarios(n);
    this.gradient = doubles(n);
    this.moved = doubles(n);
    this.product = doubles(n);
  }

  gain(x: Doubles): f64 {
    return this.problem.gain.total(x, this.scenarios.n);
  }

  /** Sets a quadratic risk's value at x, and returns half its gradient there until the next call. */
  evaluate(risk: Quadratic, x: Doubles): Doubles {
    const n = this.scenarios.n;
    const moved = risk.centre === NONE ? x : this.moved;
    if (risk.centre !== NONE) addScaled(moved, x, -1.0, risk.centre, n);
    // Few weights read few rows of S, and are too far from the centre for the difference to cancel.
    const isSparse =
      moved !== x && 3 * countNonzero(x, n) < n && 2.0 * absoluteSum(moved, n) > absoluteSum(x, n);
    this.model.multiply(this.product, isSparse ? x : moved);
    countWork(f64(n) * f64(countNonzero(isSparse ? x : moved, n)));
    if (isSparse) addScaled(this.product, this.product, -1.0, risk.pull, n);
    risk.value = dot(moved, this.product, n);
    return this.product;
  }

  /** Returns the quadratic part, and sets its `gradient`. */
  measure(x: Doubles): f64 {
    const n = this.scenarios.n;
    let total = 0.0;
    fill(this.gradient, 0, n);
    this.gradientSize = this.curvature * absoluteDot(x, this.model.risk, n);
    for (let k = 0; k < this.problem.riskLimits; k++) {
      const risk = this.problem.riskLimit(k);
      if (risk.multiplier === 0) continue;
      addScaled(this.gradient, this.gradient, risk.multiplier, this.evaluate(risk, x), n);
      this.gradientSize += risk.multiplier * risk.pullSize;
      total += 0.5 * risk.multiplier * risk.value;
    }
    return total;
  }

  /** All but the risk. */
  penalty(x: Doubles): f64 {
    return (this.curvature > 0 ? this.measure(x) : 0) - this.riskTolerance * this.gain(x);
  }

  /** Moves weights that miss a bound or a row to some that miss none. */
  meetLimits(x: Doubles): Status {
    const limits = this.problem.limits;
    if (limits.violation(x) <= SHORTFALL) return Status.Solved;
    if (!this.phaseOne) this.phaseOne = new LinearProgram(limits);
    return (this.phaseOne as LinearProgram).maximize(x, limits);
  }
}
