import { Doubles, doubles } from "../linalg/arrays";
import { LowRank } from "../linalg/low-rank";
import { Sparse } from "../linalg/sparse";
import { addScaled, dot, fill, larger } from "../linalg/vector";
import { Capacitance } from "./capacitance";
import { Curvature } from "./curvature";
import { DualNewton } from "./dual-newton";
import { Problem } from "./problem";
import { Tableau } from "./tableau";

/**
 * Woodbury's identity divides by each specific variance, so one under this share of its weight's variance is raised
 * to it. A pass then keeps about seven digits, and each further one takes back rounding and the bias alike.
 */
const SPECIFIC_FLOOR: f64 = 1e-9;
const MOST_PASSES: i32 = 6;
/** A pass that changes the step by less than this share is the last. */
const SETTLED: f64 = 1e-9;

/**
 * A diagonal plus a low rank. A Newton step takes time linear in the weights, and no memory for their pairs.
 * There is no R: `forward` applies all of the inverse Hessian, and so `inner` applies the Hessian.
 */
@final
export class LowRankCurvature extends Curvature {
  private tableau: Tableau | null = null;
  private finder: DualNewton | null = null;
  private stepsLeft: i32 = i32.MAX_VALUE;
  private readonly capacitance: Capacitance;
  /** By weight: the step, what it was a pass ago, and the pull of a pass on it. */
  private readonly step: Doubles;
  private readonly previous: Doubles;
  private readonly pull: Doubles;
  private readonly moving: Sparse;
  /** What the step's exposures should be, and a pass's change in those and in the rows' multipliers. */
  private readonly exposures: Doubles;
  private readonly change: Doubles;

  constructor(
    private readonly problem: Problem,
    readonly covariance: LowRank,
  ) {
    super();
    const n = problem.limits.n;
    this.capacitance = new Capacitance(problem, covariance);
    this.step = doubles(n);
    this.previous = doubles(n);
    this.pull = doubles(n);
    this.moving = new Sparse(n);
    this.exposures = doubles(covariance.rank);
    this.change = doubles(covariance.rank + problem.limits.rows);
    this.findsFaces = true;
  }

  /** It fails after this many more solves with the Hessian. */
  allowSteps(steps: i32): void {
    this.stepsLeft = steps;
    this.hasFailed = false;
  }

  addProduct(out: Doubles, x: Sparse, n: i32): void {
    this.covariance.addProduct(out, x, n);
  }

  factorize(tableau: Tableau): void {
    this.tableau = tableau;
    this.capacitance.forget();
    this.capacitance.floor(SPECIFIC_FLOOR);
  }

  findFace(x: Doubles, riskTolerance: f64): bool {
    if (!this.finder) this.finder = new DualNewton(this.problem, this.covariance, this.capacitance);
    this.capacitance.forget();
    const isFound = (this.finder as DualNewton).approach(x, riskTolerance);
    this.capacitance.floor(SPECIFIC_FLOOR);
    return isFound;
  }

  forward(b: Doubles): void {
    const tableau = this.tableau as Tableau;
    const capacitance = this.capacitance;
    const n = tableau.n;
    this.hasFailed = --this.stepsLeft < 0;
    fill(this.pull, 0, n);
    for (let r = 0; r < tableau.rows; r++) capacitance.isHeld[r] = i32(tableau.isActive(r));
    for (let k = 0; k < tableau.size; k++) {
      const j = tableau.free[k];
      if (j < n) this.pull[j] += b[k];
      else {
        // A free total holds nothing back, and its slope is one on the weights that it adds up.
        capacitance.isHeld[j - n] = 0;
        this.addSlopes(j - n, b[k]);
      }
    }
    capacitance.update(tableau.low, tableau.high);
    capacitance.factorize(0);
    this.solve();
    for (let k = 0; k < tableau.size; k++) {
      const j = tableau.free[k];
      b[k] = j < n ? this.step[j] : this.rateOf(j - n);
    }
  }

  inner(a: Doubles, b: Doubles, _size: i32): f64 {
    const n = this.problem.limits.n;
    fill(this.pull, 0, n);
    this.covariance.addProduct(this.pull, this.moving.gather(this.spread(a), n), n);
    return dot(this.pull, this.spread(b), n);
  }

  /** Finds the step of the moving weights that minimises stepᵀS·step/2 - pullᵀstep, and changes no held row. */
  private solve(): void {
    const tableau = this.tableau as Tableau;
    const n = tableau.n;
    const inverses = this.capacitance.inverses;
    const step = this.step;
    for (let i = 0; i < n; i++) step[i] = tableau.low[i] < tableau.high[i] ? inverses[i] * this.pull[i] : 0;
    fill(this.previous, 0, n);
    fill(this.exposures, 0, this.covariance.rank);
    for (let pass = 1; this.balance() && pass < MOST_PASSES; pass++) {
      for (let i = 0; i < n; i++) {
        const moved = step[i] - this.previous[i];
        this.previous[i] = step[i];
        step[i] += (1.0 - this.covariance.diagonal[i] * inverses[i]) * moved;
      }
    }
  }

  /** One pass: brings the step in line with `exposures` and the held rows. Returns whether it is still changing. */
  private balance(): bool {
    const tableau = this.tableau as Tableau;
    const limits = this.problem.limits;
    const covariance = this.covariance;
    const capacitance = this.capacitance;
    const rank = covariance.rank;
    const change = this.change;
    const step = this.step;
    covariance.expose(change, this.moving.gather(step, limits.n));
    addScaled(change, change, -1.0, this.exposures, rank);
    for (let r = 0; r < limits.rows; r++) if (capacitance.isHeld[r]) change[rank + r] = this.rateOf(r);
    capacitance.solve(change, change);
    addScaled(this.exposures, this.exposures, 1.0, change, rank);
    fill(this.pull, 0, limits.n);
    for (let r = 0; r < limits.rows; r++) if (capacitance.isHeld[r]) this.addSlopes(r, change[rank + r]);
    let largest = 0.0;
    let moved = 0.0;
    for (let i = 0; i < limits.n; i++) {
      if (tableau.low[i] === tableau.high[i]) continue;
      step[i] -= capacitance.inverses[i] * (this.pull[i] + dot(covariance.loadings.row(i), change, rank));
      largest = larger(largest, abs(step[i]));
      moved = larger(moved, abs(step[i] - this.previous[i]));
    }
    return moved > SETTLED * largest;
  }

  /** pull += factor · the slopes of a scaled row. */
  private addSlopes(r: i32, factor: f64): void {
    const tableau = this.tableau as Tableau;
    addScaled(
      this.pull,
      this.pull,
      factor * this.problem.row(r).scale,
      tableau.segments.slopes(r),
      tableau.n,
    );
  }

  /** How far the step moves a scaled row. */
  private rateOf(r: i32): f64 {
    const tableau = this.tableau as Tableau;
    return this.problem.row(r).scale * dot(tableau.segments.slopes(r), this.step, tableau.n);
  }

  /** The change in all weights as the free variables move. */
  private spread(moves: Doubles): Doubles {
    const tableau = this.tableau as Tableau;
    const step = tableau.step;
    tableau.setStep(moves);
    fill(this.step, 0, tableau.n);
    for (let k = 0; k < step.count; k++)
      if (step.indices[k] < tableau.n) this.step[step.indices[k]] = step.values[k];
    return this.step;
  }
}
