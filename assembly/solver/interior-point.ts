import { Doubles, doubles, Ints, ints, range, zeros } from "../linalg/arrays";
import { Cholesky } from "../linalg/cholesky";
import { Panels } from "../linalg/panels";
import { Sparse } from "../linalg/sparse";
import { addScaled, clamp, dot, fill, larger, largestMagnitude, scale, smaller, sum } from "../linalg/vector";
import { UNBOUNDED } from "../problem/limits";
import { Curvature } from "./curvature";
import { GAIN, Problem, RISK_NEUTRAL, TANGENCY } from "./problem";
import { Sides } from "./sides";

const MOST_STEPS: i32 = 40;
/** The share of its first value to which complementarity falls before the face is read off. */
const CONVERGED: f64 = 1e-11;
/** The share of the way to the boundary that a step may go. */
const STEP_SHARE: f64 = 0.99;
/** A weight or a scaled total that ends this near a limit or a kink is taken to be on it. */
export const NEAR_LIMIT: f64 = 1e-7;

/**
 * Finds the optimal face where hundreds of rows bind, which one pivot at a time takes tens of thousands of steps to
 * reach. It is Mehrotra's predictor-corrector method, and proves nothing: the active-set method finishes.
 *
 * Its variables are the weights, the scaled totals, and for each curve a height, which must lie above all its pieces.
 * Heights are eliminated from Newton's system, which so has one line for each weight.
 */
@final
export class InteriorPoint {
  private sides: Sides = new Sides(0);
  /** The rows that have heights, which may include the `GAIN`, and the factor on their curves. */
  private readonly curved: Ints;
  private readonly units: Doubles;
  private curvedCount: i32 = 0;
  /** By variable: its value, a step in it, the force on it, and the curvature that its sides give it. */
  private readonly point: Doubles;
  private readonly step: Doubles;
  private readonly forces: Doubles;
  private readonly stiffness: Doubles;
  /** By height: the slope at which it follows its weight. By total: how far its heights give way to a force. */
  private readonly following: Doubles;
  private readonly gradient: Doubles;
  /** What a unit of each of the gain's heights costs. */
  private heightCost: f64 = 0;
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
    const rows = problem.limits.rows;
    let curved = 1;
    for (let r = 0; r < rows; r++) curved += i32(problem.row(r).hasKinks);
    const width = capacity * (1 + curved) + rows;
    this.curved = ints(curved);
    this.units = doubles(curved);
    this.point = doubles(width);
    this.step = doubles(width);
    this.forces = doubles(width);
    this.stiffness = doubles(width);
    this.following = doubles(width);
    this.gradient = doubles(capacity);
    this.sparse = new Sparse(capacity);
    this.weighted = doubles(capacity * rows);
    this.columns = range(capacity);
    this.origin = zeros(capacity);
    this.cholesky = new Cholesky(capacity);
  }

  /** Writes weights near the optimum or, if the limits conflict, near the least miss. Returns false on a breakdown. */
  approach(x: Doubles, riskTolerance: f64): bool {
    const limits = this.problem.limits;
    const n = limits.n;
    fill(this.point, limits.usualSum / f64(n), n);
    limits.clamp(this.point, this.point);
    this.listCurves(riskTolerance);
    let t = this.measureGradient(riskTolerance, NaN);
    this.listSides(larger(largestMagnitude(this.gradient, n), f64.MIN_NORMAL_VALUE));
    const sides = this.sides;
    const first = sides.complementarity(0);
    for (let iteration = 0; iteration < MOST_STEPS; iteration++) {
      const mean = sides.complementarity(0);
      if (!(mean > CONVERGED * first && mean * CONVERGED < first) || !this.factorize(riskTolerance)) break;
      const predicted = sides.complementarity(this.solveNewton(0)) / mean;
      const length = STEP_SHARE * this.solveNewton(mean * smaller(1, predicted * predicted * predicted));
      addScaled(this.point, this.point, length, this.step, this.heightsOf(this.curvedCount));
      sides.move(length);
      t = this.measureGradient(riskTolerance, t);
    }
    for (let i = 0; i < n; i++) x[i] = this.snap(i, clamp(this.point[i], limits.low[i], limits.high[i]));
    return Number.isFinite(dot(this.point, this.point, n));
  }

  private snap(i: i32, weight: f64): f64 {
    const low = this.problem.nextKink(i, weight, this.problem.limits.low[i]);
    const high = this.problem.nextKink(i, weight, this.problem.limits.high[i]);
    if (!this.problem.isInterior(i, weight)) return weight;
    return weight - low < NEAR_LIMIT ? low : high - weight < NEAR_LIMIT ? high : weight;
  }

  /** Where the heights of the c-th row that has any begin among the variables. */
  private heightsOf(c: i32): i32 {
    return this.problem.limits.n * (1 + c) + this.problem.limits.rows;
  }

  /** Curves that nothing presses down are left out. The others start at their values. */
  private listCurves(riskTolerance: f64): void {
    const problem = this.problem;
    const n = problem.limits.n;
    this.curvedCount = 0;
    for (let r = GAIN; r < problem.limits.rows; r++) {
      const row = problem.row(r);
      const isPressed = r === GAIN ? riskTolerance !== 0 : row.min > -Infinity || row.max < Infinity;
      let steepest = 0.0;
      for (let i = 0; i < n && row.hasKinks && isPressed; i++) steepest = larger(steepest, row.steepness(i));
      if (steepest === 0) continue;
      const heights = this.point.from(this.heightsOf(this.curvedCount));
      for (let i = 0; i < n; i++) heights[i] = row.curves[i].valueAt(this.point[i]) / steepest;
      this.units[this.curvedCount] = steepest;
      this.curved[this.curvedCount++] = r;
    }
    this.writeTotals(this.point);
    for (let c = 0; c < this.curvedCount; c++) this.addHeights(this.point, c);
  }

  private listSides(dual: f64): void {
    const limits = this.problem.limits;
    const n = limits.n;
    let count = 2 * (n + limits.rows);
    for (let c = 0; c < this.curvedCount; c++)
      for (let i = 0; i < n; i++) count += this.problem.row(this.curved[c]).curves[i].count;
    if (count > this.sides.capacity) this.sides = new Sides(2 * count);
    this.sides.clear(1.0 / sqrt(f64(n)), dual);
    for (let i = 0; i < n; i++) this.limit(i, limits.low[i], limits.high[i]);
    for (let r = 0; r < limits.rows; r++)
      this.limit(n + r, limits.row(r).scale * limits.row(r).min, limits.row(r).scale * limits.row(r).max);
    for (let c = 0; c < this.curvedCount; c++) {
      for (let i = 0; i < n; i++) {
        const curve = this.problem.row(this.curved[c]).curves[i];
        for (let k = 0; k < curve.count; k++) {
          const piece = curve.piece(k);
          const unit = this.units[c];
          this.sides.add(
            this.point,
            this.heightsOf(c) + i,
            1,
            piece.valueAt(0) / unit,
            i,
            piece.slope / unit,
          );
        }
      }
    }
  }

  private limit(j: i32, low: f64, high: f64): void {
    if (high < UNBOUNDED) this.sides.add(this.point, j, -1, -high);
    if (low > -UNBOUNDED) this.sides.add(this.point, j, 1, low);
  }

  /** Returns the risk tolerance that it used. That of a tangency follows the point, from `last`. */
  private measureGradient(riskTolerance: f64, last: f64): f64 {
    const problem = this.problem;
    const n = problem.limits.n;
    const gain = problem.gain.coefficients;
    let t = riskTolerance === RISK_NEUTRAL ? 1 : riskTolerance;
    fill(this.gradient, 0, n);
    if (riskTolerance !== RISK_NEUTRAL)
      this.curvature.addProduct(this.gradient, this.sparse.gather(this.point, n), n);
    if (t === TANGENCY) {
      const variance = dot(this.point, this.gradient, n);
      const total = problem.gain.total(this.point, n);
      const most = Number.isNaN(last) ? (10.0 * variance) / largestMagnitude(gain, n) : 2.0 * last;
      t = total > 0 ? smaller(variance / total, most) : most;
    }
    addScaled(this.gradient, this.gradient, -t, gain, n);
    if (riskTolerance !== RISK_NEUTRAL) problem.subtractPull(this.gradient);
    this.heightCost = t;
    return t;
  }

  /** What a unit of one of its heights adds to a scaled row. */
  private rateOf(c: i32): f64 {
    const row = this.problem.row(this.curved[c]);
    return row.scale * row.sign * this.units[c];
  }

  /** Gives each variable the curvature of its sides. What a height does not take by following goes to its weight. */
  private measureStiffness(): void {
    const sides = this.sides;
    const stiffness = this.stiffness;
    const following = this.following;
    const n = this.problem.limits.n;
    fill(stiffness, 0, this.heightsOf(this.curvedCount));
    fill(following, 0, this.heightsOf(this.curvedCount));
    for (let k = 0; k < sides.count; k++) {
      stiffness[sides.variables[k]] += sides.stiffness(k);
      following[sides.variables[k]] += sides.stiffness(k) * sides.slopes[k];
    }
    for (let c = 0; c < this.curvedCount; c++) {
      let give = 0.0;
      for (let j = this.heightsOf(c); j < this.heightsOf(c + 1); j++) {
        following[j] /= stiffness[j];
        give += 1.0 / stiffness[j];
      }
      if (this.curved[c] !== GAIN) following[n + this.curved[c]] = give * this.rateOf(c) * this.rateOf(c);
    }
    for (let k = 0; k < sides.count; k++) {
      const left = sides.slopes[k] - following[sides.variables[k]];
      if (sides.variables[k] >= this.heightsOf(0))
        stiffness[sides.weights[k]] += sides.stiffness(k) * left * left;
    }
  }

  /** The share of a force on total r that its heights do not take up. */
  private passedOn(r: i32): f64 {
    const j = this.problem.limits.n + r;
    return 1.0 / (1.0 + this.following[j] * this.stiffness[j]);
  }

  /** Factorizes S + AᵀWA, where A has a line for each weight and each total, and W holds their stiffness. */
  private factorize(riskTolerance: f64): bool {
    const limits = this.problem.limits;
    const n = limits.n;
    const hessian = this.cholesky.begin(n);
    const roots = this.forces;
    this.measureStiffness();
    for (let r = 0; r < limits.rows; r++) {
      roots[r] = sqrt(this.stiffness[n + r] * this.passedOn(r));
      scale(this.weighted.from(r * n), limits.row(r).scale * roots[r], limits.row(r).coefficients, n);
    }
    for (let c = 0; c < this.curvedCount; c++) {
      const r = this.curved[c];
      if (r === GAIN) continue;
      const line = this.weighted.from(r * n);
      addScaled(line, line, this.rateOf(c) * roots[r], this.following.from(this.heightsOf(c)), n);
    }
    hessian.clearColumns(0, n);
    for (let i = 0; i < n; i++) {
      this.sparse.count = 0;
      this.sparse.push(i, 1);
      if (riskTolerance !== RISK_NEUTRAL) this.curvature.addProduct(hessian.row(i), this.sparse, n);
    }
    this.panels.shape(limits.rows, n).pack(this.weighted, n, this.columns, 0, n, this.origin);
    this.panels.addProducts(hessian.values, hessian.stride, 1.0, n, 0, n);
    // The ridge outweighs the rounding of W, whose entries grow without limit.
    for (let i = 0; i < n; i++) hessian.row(i)[i] += this.stiffness[i] + 1e-14 * hessian.row(i)[i];
    return this.cholesky.factorize(this.origin) < 0;
  }

  /** Aims each slack·dual at `target`. Returns the longest length, up to 1. */
  private solveNewton(target: f64): f64 {
    const limits = this.problem.limits;
    const n = limits.n;
    const forces = this.forces;
    const step = this.step;
    fill(forces, 0, this.heightsOf(this.curvedCount));
    this.sides.push(forces, this.point, target);
    addScaled(step, forces, -1.0, this.gradient, n);
    for (let c = 0; c < this.curvedCount; c++) this.eliminateHeights(c);
    for (let r = 0; r < limits.rows; r++)
      addScaled(step, step, limits.row(r).scale * forces[n + r], limits.row(r).coefficients, n);
    this.cholesky.forward(step);
    this.cholesky.backward(step);
    this.writeTotals(step);
    for (let c = 0; c < this.curvedCount; c++) this.recoverHeights(c);
    return this.sides.follow(step);
  }

  /** Passes the forces on a row's heights on to its total and to the weights. */
  private eliminateHeights(c: i32): void {
    const n = this.problem.limits.n;
    const r = this.curved[c];
    const first = this.heightsOf(c);
    const forces = this.forces;
    let moved = 0.0;
    for (let j = first; j < first + n; j++) {
      if (r === GAIN) forces[j] -= this.heightCost * this.units[c];
      moved += forces[j] / this.stiffness[j];
    }
    if (r !== GAIN)
      forces[n + r] = (forces[n + r] - this.stiffness[n + r] * this.rateOf(c) * moved) * this.passedOn(r);
    const shared = r === GAIN ? 0 : this.rateOf(c) * forces[n + r];
    for (let i = 0; i < n; i++) this.step[i] += this.following[first + i] * (forces[first + i] + shared);
  }

  /** Finds their step from that of the weights. */
  private recoverHeights(c: i32): void {
    const n = this.problem.limits.n;
    const r = this.curved[c];
    const first = this.heightsOf(c);
    const step = this.step;
    let shared = 0.0;
    if (r !== GAIN) {
      const moved = step[n + r] + this.rateOf(c) * dot(this.following.from(first), step, n);
      shared = this.rateOf(c) * (this.forces[n + r] - this.stiffness[n + r] * this.passedOn(r) * moved);
    }
    for (let i = 0, j = first; i < n; i++, j++)
      step[j] = this.following[j] * step[i] + (this.forces[j] + shared) / this.stiffness[j];
    this.addHeights(step, c);
  }

  private writeTotals(x: Doubles): void {
    const limits = this.problem.limits;
    for (let r = 0; r < limits.rows; r++)
      x[limits.n + r] = limits.row(r).scale * dot(limits.row(r).coefficients, x, limits.n);
  }

  private addHeights(x: Doubles, c: i32): void {
    const n = this.problem.limits.n;
    if (this.curved[c] !== GAIN) x[n + this.curved[c]] += this.rateOf(c) * sum(x.from(this.heightsOf(c)), n);
  }
}
