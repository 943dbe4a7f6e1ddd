import { Doubles, doubles, NONE } from "../linalg/arrays";
import {
  absoluteDot,
  absoluteSum,
  addScaled,
  copy,
  countNonzero,
  dot,
  fill,
  largestMagnitude,
} from "../linalg/vector";
import { Model } from "../moments/model";
import { SHORTFALL } from "../problem/limits";
import { Status } from "../problem/status";
import { Expansion } from "../solver/expansion";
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
  /** The Hessian of its quadratic part is this times the matrix that `entry` gives. */
  curvature: f64 = 0;
  /** Of the problem's smooth terms, if it has any. */
  readonly expansion: Expansion | null;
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
    this.expansion = problem.needsExpansion ? new Expansion(problem) : null;
    this.gradient = doubles(n);
    this.moved = doubles(n);
    this.product = doubles(n);
  }

  get isCurved(): bool {
    return this.problem.limitsRisk || this.expansion !== null;
  }

  /** For this risk tolerance, and the multipliers that the limits on risk have. An expansion changes every `entry`. */
  pose(riskTolerance: f64): void {
    const expansion = this.expansion;
    this.riskTolerance = riskTolerance;
    this.curvature = this.problem.addedCurvature;
    if (!expansion) return;
    expansion.pose(riskTolerance);
    this.curvature = f64(this.curvature > 0 || largestMagnitude(expansion.diagonal, this.scenarios.n) > 0);
  }

  entry(i: i32, j: i32): f64 {
    const expansion = this.expansion;
    const covariance = this.problem.limitsRisk ? this.model.matrix().row(i)[j] : 0;
    return expansion
      ? this.problem.addedCurvature * covariance + (i === j ? expansion.diagonal[i] : 0)
      : covariance;
  }

  /** out += row i of the Hessian. */
  addHessianRow(out: Doubles, i: i32): void {
    const added = this.problem.addedCurvature;
    if (added > 0) addScaled(out, out, added, this.model.matrix().row(i), this.scenarios.n);
    if (this.expansion) out[i] += (this.expansion as Expansion).diagonal[i];
  }

  /** Writes minus the quadratic part's gradient at 0. Returns its size, for each unit of the root of the Hessian's diagonal. */
  writePull(out: Doubles): f64 {
    if (this.expansion) copy(out, (this.expansion as Expansion).pull, this.scenarios.n);
    else fill(out, 0, this.scenarios.n);
    const size = this.problem.addLimitPulls(out, 1);
    return size > 0 ? size / sqrt(this.problem.addedCurvature) : 0;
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
    for (let i = 0; i < n && risk.diagonal !== NONE; i++) this.product[i] += risk.diagonal[i] * x[i];
    risk.value = dot(moved, this.product, n);
    return this.product;
  }

  /** Returns the quadratic part, and sets its `gradient`. */
  measure(x: Doubles): f64 {
    const n = this.scenarios.n;
    let total = 0.0;
    fill(this.gradient, 0, n);
    this.gradientSize = this.problem.addedCurvature * absoluteDot(x, this.model.risk, n);
    for (let k = 0; k < this.problem.riskLimits; k++) {
      const risk = this.problem.riskLimit(k);
      if (risk.multiplier === 0) continue;
      addScaled(this.gradient, this.gradient, risk.multiplier, this.evaluate(risk, x), n);
      this.gradientSize += risk.multiplier * risk.pullSize;
      total += 0.5 * risk.multiplier * risk.value;
    }
    return this.expansion ? total + (this.expansion as Expansion).addPower(this.gradient, x) : total;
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
