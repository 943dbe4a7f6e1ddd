import { Doubles, doubles, Ints, ints, range, zeros } from "../linalg/arrays";
import { Cholesky } from "../linalg/cholesky";
import { Panels } from "../linalg/panels";
import { Sparse } from "../linalg/sparse";
import { addScaled, dot, fill, larger, largestMagnitude, scale, smaller } from "../linalg/vector";
import { MAX_LEVERAGE } from "../problem/limits";
import { Curvature } from "./curvature";
import { Problem, RISK_NEUTRAL, TANGENCY } from "./problem";

const MOST_STEPS: i32 = 40;
/** The share of its first value to which complementarity falls before the face is read off. */
const CONVERGED: f64 = 1e-11;
/** The share of the way to the boundary that a step may go. */
const STEP_SHARE: f64 = 0.99;
/** A weight or a scaled total that ends this near a limit is taken to be on it. */
export const NEAR_LIMIT: f64 = 1e-7;

/**
 * Finds the optimal face where hundreds of rows bind, which one pivot at a time takes tens of thousands of steps to
 * reach. It is Mehrotra's predictor-corrector method, with each finite limit of a weight or a total as one side
 * sign·value - slack = sign·limit. It ignores kinks, and proves nothing: the active-set method finishes.
 */
@final
export class InteriorPoint {
  private sides: i32 = 0;
  private readonly variables: Ints;
  private readonly signs: Doubles;
  private readonly levels: Doubles;
  private readonly slacks: Doubles;
  private readonly duals: Doubles;
  private readonly slackSteps: Doubles;
  private readonly dualSteps: Doubles;
  /** The weights and then the totals, a step in them, and a value for each. */
  private readonly point: Doubles;
  private readonly step: Doubles;
  private readonly work: Doubles;
  private readonly gradient: Doubles;
  private readonly sparse: Sparse;
  private readonly weighted: Doubles;
  private readonly columns: Ints;
  private readonly origin: Doubles;
  private readonly panels: Panels = new Panels();
  private readonly cholesky: Cholesky;

  constructor(
    private readonly problem: Problem,
    private readonly curvature: Curvature,
    readonly capacity: i32,
  ) {
    const width = capacity + problem.limits.rows;
    this.variables = ints(2 * width);
    this.signs = doubles(2 * width);
    this.levels = doubles(2 * width);
    this.slacks = doubles(2 * width);
    this.duals = doubles(2 * width);
    this.slackSteps = doubles(2 * width);
    this.dualSteps = doubles(2 * width);
    this.point = doubles(width);
    this.step = doubles(width);
    this.work = doubles(width);
    this.gradient = doubles(capacity);
    this.sparse = new Sparse(capacity);
    this.weighted = doubles(capacity * problem.limits.rows);
    this.columns = range(capacity);
    this.origin = zeros(capacity);
    this.cholesky = new Cholesky(capacity);
  }

  /** Writes weights near the optimum or, if the limits conflict, near the least miss. Returns false on a breakdown. */
  approach(x: Doubles, riskTolerance: f64, trackingWeight: f64): bool {
    const limits = this.problem.limits;
    const n = limits.n;
    fill(this.point, limits.investment / f64(n), n);
    limits.clamp(this.point, this.point);
    this.appendTotals(this.point);
    let t = this.measureGradient(riskTolerance, trackingWeight, NaN);
    this.listSides(larger(largestMagnitude(this.gradient, n), f64.MIN_NORMAL_VALUE));
    const first = this.complementarity(0);
    for (let iteration = 0; iteration < MOST_STEPS; iteration++) {
      const mean = this.complementarity(0);
      if (!(mean > CONVERGED * first && mean * CONVERGED < first) || !this.factorize(riskTolerance)) break;
      fill(this.slackSteps, 0, this.sides);
      const predicted = this.complementarity(this.solveNewton(0)) / mean;
      const length = STEP_SHARE * this.solveNewton(mean * smaller(1, predicted * predicted * predicted));
      addScaled(this.point, this.point, length, this.step, n + limits.rows);
      addScaled(this.slacks, this.slacks, length, this.slackSteps, this.sides);
      addScaled(this.duals, this.duals, length, this.dualSteps, this.sides);
      t = this.measureGradient(riskTolerance, trackingWeight, t);
    }
    for (let i = 0; i < n; i++) {
      const weight = this.point[i];
      const isLow = weight - limits.low[i] < NEAR_LIMIT;
      x[i] = isLow ? limits.low[i] : limits.high[i] - weight < NEAR_LIMIT ? limits.high[i] : weight;
    }
    return Number.isFinite(dot(x, x, n));
  }

  private listSides(dual: f64): void {
    const limits = this.problem.limits;
    const n = limits.n;
    this.sides = 0;
    for (let i = 0; i < n; i++) this.addSides(i, limits.low[i], limits.high[i], dual);
    for (let r = 0; r < limits.rows; r++) {
      const row = limits.row(r);
      if (!row.hasKinks) this.addSides(n + r, row.scale * row.min, row.scale * row.max, dual);
    }
  }

  private addSides(j: i32, low: f64, high: f64, dual: f64): void {
    for (let sign = -1.0; sign <= 1; sign += 2) {
      const level = sign * (sign > 0 ? low : high);
      if (level <= -MAX_LEVERAGE) continue;
      const k = this.sides++;
      const typical = 1.0 / sqrt(f64(this.problem.limits.n));
      this.variables[k] = j;
      this.signs[k] = sign;
      this.levels[k] = level;
      this.slacks[k] = larger(abs(sign * this.point[j] - level), typical);
      this.duals[k] = (dual * typical) / this.slacks[k];
      this.slackSteps[k] = this.dualSteps[k] = 0;
    }
  }

  /** Returns the risk tolerance that it used. That of a tangency follows the point, from `last`. */
  private measureGradient(riskTolerance: f64, trackingWeight: f64, last: f64): f64 {
    const problem = this.problem;
    const n = problem.limits.n;
    const gain = problem.gain.coefficients;
    let t = riskTolerance === RISK_NEUTRAL ? 1 : riskTolerance;
    fill(this.gradient, 0, n);
    if (riskTolerance !== RISK_NEUTRAL)
      this.curvature.addProduct(this.gradient, this.sparse.gather(this.point, n), n);
    if (t === TANGENCY) {
      const variance = dot(this.point, this.gradient, n);
      const mean = dot(this.point, gain, n);
      const most = Number.isNaN(last) ? (10.0 * variance) / largestMagnitude(gain, n) : 2.0 * last;
      t = mean > 0 ? smaller(variance / mean, most) : most;
    }
    addScaled(this.gradient, this.gradient, -t, gain, n);
    if (trackingWeight !== 0)
      addScaled(this.gradient, this.gradient, -trackingWeight, problem.benchmarkProduct, n);
    return t;
  }

  /** The mean of slack·dual, this far along the step. */
  private complementarity(length: f64): f64 {
    let total = 0.0;
    for (let k = 0; k < this.sides; k++)
      total += (this.slacks[k] + length * this.slackSteps[k]) * (this.duals[k] + length * this.dualSteps[k]);
    return total / f64(this.sides);
  }

  /** Factorizes S + AᵀWA, where A has a row for each side, and W = dual / slack. */
  private factorize(riskTolerance: f64): bool {
    const limits = this.problem.limits;
    const n = limits.n;
    const weights = this.work;
    const hessian = this.cholesky.begin(n);
    fill(weights, 0, n + limits.rows);
    for (let k = 0; k < this.sides; k++) weights[this.variables[k]] += this.duals[k] / this.slacks[k];
    for (let r = 0; r < limits.rows; r++)
      scale(
        this.weighted.from(r * n),
        limits.row(r).scale * sqrt(weights[n + r]),
        limits.row(r).coefficients,
        n,
      );
    hessian.clearColumns(0, n);
    for (let i = 0; i < n; i++) {
      this.sparse.count = 0;
      this.sparse.push(i, 1);
      if (riskTolerance !== RISK_NEUTRAL) this.curvature.addProduct(hessian.row(i), this.sparse, n);
    }
    this.panels.shape(limits.rows, n).pack(this.weighted, n, this.columns, 0, n, this.origin);
    this.panels.addProducts(hessian.values, hessian.stride, 1.0, n, 0, n);
    // The ridge outweighs the rounding of W, whose entries grow without limit.
    for (let i = 0; i < n; i++) hessian.row(i)[i] += weights[i] + 1e-14 * hessian.row(i)[i];
    return this.cholesky.factorize(this.origin) < 0;
  }

  /** Aims each slack·dual at `target`, corrected for the last step's curvature. Returns the longest length, up to 1. */
  private solveNewton(target: f64): f64 {
    const limits = this.problem.limits;
    const n = limits.n;
    const forces = this.work;
    fill(forces, 0, n + limits.rows);
    for (let k = 0; k < this.sides; k++) {
      const j = this.variables[k];
      const aim = (target - this.slackSteps[k] * this.dualSteps[k]) / this.slacks[k];
      this.slackSteps[k] = this.signs[k] * this.point[j] - this.levels[k] - this.slacks[k];
      this.dualSteps[k] = aim;
      forces[j] += this.signs[k] * (aim - (this.duals[k] / this.slacks[k]) * this.slackSteps[k]);
    }
    addScaled(this.step, forces, -1.0, this.gradient, n);
    for (let r = 0; r < limits.rows; r++)
      addScaled(this.step, this.step, limits.row(r).scale * forces[n + r], limits.row(r).coefficients, n);
    this.cholesky.forward(this.step);
    this.cholesky.backward(this.step);
    this.appendTotals(this.step);
    let length = 1.0;
    for (let k = 0; k < this.sides; k++) {
      this.slackSteps[k] += this.signs[k] * this.step[this.variables[k]];
      this.dualSteps[k] -= this.duals[k] * (1.0 + this.slackSteps[k] / this.slacks[k]);
      if (this.slackSteps[k] < 0) length = smaller(length, -this.slacks[k] / this.slackSteps[k]);
      if (this.dualSteps[k] < 0) length = smaller(length, -this.duals[k] / this.dualSteps[k]);
    }
    return length;
  }

  private appendTotals(x: Doubles): void {
    const limits = this.problem.limits;
    for (let r = 0; r < limits.rows; r++)
      x[limits.n + r] = limits.row(r).scale * dot(limits.row(r).coefficients, x, limits.n);
  }
}
