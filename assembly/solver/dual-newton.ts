import { Doubles, doubles, zeros } from "../linalg/arrays";
import { LowRank } from "../linalg/low-rank";
import { Sparse } from "../linalg/sparse";
import {
  absoluteDot,
  absoluteSum,
  addScaled,
  copy,
  dot,
  fill,
  larger,
  largestMagnitude,
} from "../linalg/vector";
import { missUnit } from "../problem/limits";
import { Capacitance } from "./capacitance";
import { Problem, TANGENCY } from "./problem";
import { Responses } from "./responses";
import { Root } from "./root";

const MOST_STEPS: i32 = 150;
/** A residual this small is rounding. Under the second, so is one that has stopped falling. */
const EXACT: f64 = 5e-14;
const CLOSE: f64 = 1e-8;
/** Specific variances are raised to this share of their weights' variances at first, and then less in each round. */
const FIRST_FLOOR: f64 = 1e-2;
const FLOOR_RATIO: f64 = 0.03;
const LAST_FLOOR: f64 = 1e-9;
/** Weights that a round moves by less than this share are the optimum under any floor. */
const STILL: f64 = 1e-11;
/** A row that no weight moves gets this share of the curvature that one would give it. */
const RIDGE: f64 = 1e-7;
/** A line search ends where the slope lies between these shares of the first. */
const LEAST_SLOPE: f64 = -0.01;
const MOST_SLOPE: f64 = 0.3;
const MOST_TRIALS: i32 = 40;
/** The search for the tangency's risk tolerance: near enough for the face to be the same. */
const NEAR_TANGENCY: f64 = 1e-7;
const MOST_TOLERANCES: i32 = 20;

/**
 * Finds the optimal face under a diagonal plus a low rank, moving thousands of weights at a step. Given a price on
 * each factor and each row, every weight finds its value alone, with its bounds and kinks. The dual function of
 * those prices is concave and piecewise quadratic, and its Hessian is the capacitance: a semismooth Newton method.
 */
@final
export class DualNewton {
  private readonly responses: Responses;
  /** The factors' prices, which at the optimum are the exposures Gᵀx, and then the scaled rows'. */
  private readonly prices: Doubles;
  private readonly gradient: Doubles;
  private readonly step: Doubles;
  private readonly leg: Doubles;
  /** The scaled limit that each held row is held at. */
  private readonly targets: Doubles;
  private readonly held: Sparse;
  private readonly lengths: Root = new Root();
  private readonly tolerances: Root = new Root();
  private riskTolerance: f64 = 0;
  /** Once a floor has raised nothing, the next tolerance starts there, and keeps the capacitance. */
  private firstFloor: f64 = FIRST_FLOOR;

  constructor(
    private readonly problem: Problem,
    private readonly covariance: LowRank,
    private readonly capacitance: Capacitance,
  ) {
    const width = covariance.rank + problem.limits.rows;
    this.responses = new Responses(problem, capacitance.inverses);
    this.prices = zeros(width);
    this.gradient = doubles(width);
    this.step = zeros(width);
    this.leg = doubles(width);
    this.targets = doubles(problem.limits.rows);
    this.held = new Sparse(problem.limits.n);
  }

  /** Moves x to the optimum, or near it. Returns false, and leaves x, where it finds none. */
  approach(x: Doubles, riskTolerance: f64): bool {
    this.firstFloor = FIRST_FLOOR;
    if (riskTolerance !== TANGENCY) return this.solve(x, riskTolerance);
    const problem = this.problem;
    const n = problem.limits.n;
    const root = this.tolerances;
    const guess = this.covariance.quadratic(this.held.gather(x, n)) / problem.gain.total(x, n);
    root.begin(guess > 0 && guess < Infinity ? guess : problem.typicalTolerance(), 0, f64.MAX_VALUE);
    for (let tried = 0; tried < MOST_TOLERANCES; tried++) {
      if (!this.solve(x, root.at)) return tried > 0;
      const variance = this.covariance.quadratic(this.held.gather(x, n));
      const miss = root.at * problem.gain.total(x, n) - variance;
      if (abs(miss) <= NEAR_TANGENCY * variance || !root.next(miss)) break;
    }
    return true;
  }

  /** What is added to a specific variance pulls only towards the last round's weights (a proximal point method). */
  private solve(x: Doubles, riskTolerance: f64): bool {
    this.riskTolerance = riskTolerance;
    for (let floor = this.firstFloor; floor > LAST_FLOOR; floor *= FLOOR_RATIO) {
      const isRaised = this.capacitance.floor(floor);
      this.pose(x);
      if (!this.climb()) {
        fill(this.prices, 0, this.covariance.rank + this.problem.limits.rows);
        return floor < this.firstFloor;
      }
      const n = this.problem.limits.n;
      addScaled(x, x, -1.0, this.responses.x, n);
      const hasArrived = absoluteSum(x, n) <= STILL * absoluteSum(this.responses.x, n);
      copy(x, this.responses.x, n);
      if (!isRaised) this.firstFloor = floor;
      if (!isRaised || hasArrived) break;
    }
    return true;
  }

  /** Starts from the prices of the last solve, which mostly was for a problem nearby. */
  private pose(centre: Doubles): void {
    const problem = this.problem;
    const n = problem.limits.n;
    const slopes = this.responses.slopes;
    this.writeSlopes(slopes, this.prices);
    addScaled(slopes, slopes, -this.riskTolerance, problem.gain.coefficients, n);
    problem.subtractPull(slopes);
    for (let i = 0; i < n; i++)
      slopes[i] -= (1.0 / this.capacitance.inverses[i] - this.covariance.diagonal[i]) * centre[i];
    fill(this.responses.changes, 0, n);
    fill(this.step, 0, this.covariance.rank + problem.limits.rows);
    this.slopeAt(0);
  }

  private climb(): bool {
    const responses = this.responses;
    const n = this.problem.limits.n;
    const risk = largestMagnitude(this.problem.risk, n);
    let last = Infinity;
    for (let steps = 0; steps < MOST_STEPS; steps++) {
      const residual = this.measure();
      if (residual <= EXACT || (residual <= CLOSE && residual > 0.5 * last)) return true;
      if (!(residual < Infinity)) break;
      last = residual;
      this.capacitance.update(responses.low, responses.high);
      this.capacitance.factorize(RIDGE / (risk * risk));
      this.aim();
      this.advance(this.searchLine());
    }
    return false;
  }

  /** Sets the gradient, and holds each row that has a price or misses a limit. Returns the largest relative miss. */
  private measure(): f64 {
    const limits = this.problem.limits;
    const rank = this.covariance.rank;
    const x = this.responses.x;
    const gradient = this.gradient;
    this.covariance.expose(gradient, this.held.gather(x, limits.n));
    addScaled(gradient, gradient, -1.0, this.prices, rank);
    let miss = 0.0;
    for (let r = 0; r < limits.rows; r++) {
      const row = limits.row(r);
      const total = row.total(x, limits.n);
      const price = this.prices[rank + r];
      const side =
        price !== 0 ? i32(price > 0) - i32(price < 0) : i32(total > row.max) - i32(total < row.min);
      this.capacitance.isHeld[r] = side === 0 && row.min === row.max ? 1 : side;
      this.targets[r] = row.scale * (side === 0 ? total : side > 0 ? row.max : row.min);
      gradient[rank + r] = row.scale * total - this.targets[r];
      miss = max(miss, abs(gradient[rank + r]));
    }
    const exposureMiss = largestMagnitude(gradient, rank);
    const gross = larger(absoluteDot(x, this.problem.risk, limits.n), exposureMiss);
    return max(miss / missUnit(x, limits.n), exposureMiss > 0 ? exposureMiss / gross : 0);
  }

  /** Newton's step, in legs: a row whose price reaches 0 on the way keeps that, and the others go on without it. */
  private aim(): void {
    const limits = this.problem.limits;
    const rank = this.covariance.rank;
    const step = this.step;
    const leg = this.leg;
    fill(step, 0, rank + limits.rows);
    for (let left = 1.0; ; ) {
      this.capacitance.solve(leg, this.gradient);
      let length = left;
      let blocker = -1;
      for (let r = 0, j = rank; r < limits.rows; r++, j++) {
        if (limits.row(r).min === limits.row(r).max || leg[j] * f64(this.capacitance.isHeld[r]) >= 0)
          continue;
        const room = larger(0, -(this.prices[j] + step[j]) / leg[j]);
        if (!(room < length)) continue;
        length = room;
        blocker = r;
      }
      addScaled(step, step, length, leg, rank + limits.rows);
      if (blocker < 0) return;
      step[rank + blocker] = -this.prices[rank + blocker];
      this.capacitance.drop(blocker);
      left -= length;
    }
  }

  /** The share of the step at which the dual function about stops rising. It leaves the responses there. */
  private searchLine(): f64 {
    const root = this.lengths;
    const first = dot(this.gradient, this.step, this.covariance.rank + this.problem.limits.rows);
    this.writeSlopes(this.responses.changes, this.step);
    root.begin(0, 0, f64.MAX_VALUE);
    root.next(-1.0);
    root.at = 1;
    let length = 1.0;
    for (let trials = 0; trials < MOST_TRIALS; trials++) {
      length = root.at;
      const slope = this.slopeAt(length) / first;
      if (slope >= LEAST_SLOPE && (slope <= MOST_SLOPE || length === 1)) break;
      if (!root.next(-slope)) break;
    }
    return length;
  }

  /** The slope of the dual function along the step. */
  private slopeAt(length: f64): f64 {
    const limits = this.problem.limits;
    const rank = this.covariance.rank;
    const responses = this.responses;
    const step = this.step;
    responses.respond(this.riskTolerance, this.prices.from(rank), step.from(rank), length);
    let slope = dot(responses.changes, responses.x, limits.n) - dot(step, this.prices, rank);
    for (let r = 0; r < limits.rows; r++) {
      const row = limits.row(r);
      if (step[rank + r] === 0) continue;
      const kinks = row.hasKinks
        ? row.total(responses.x, limits.n) - dot(row.coefficients, responses.x, limits.n)
        : 0;
      slope += step[rank + r] * (row.scale * kinks - this.targets[r]);
    }
    return slope - length * dot(step, step, rank);
  }

  private advance(length: f64): void {
    const limits = this.problem.limits;
    const responses = this.responses;
    addScaled(this.prices, this.prices, length, this.step, this.covariance.rank + limits.rows);
    addScaled(responses.slopes, responses.slopes, length, responses.changes, limits.n);
  }

  /** What some prices add to each weight's slope, but for kinks. */
  private writeSlopes(out: Doubles, prices: Doubles): void {
    const limits = this.problem.limits;
    fill(out, 0, limits.n);
    this.covariance.addLoadings(out, prices, limits.n);
    for (let r = 0; r < limits.rows; r++) {
      const price = prices[this.covariance.rank + r] * limits.row(r).scale;
      if (price !== 0) addScaled(out, out, price, limits.row(r).coefficients, limits.n);
    }
  }
}
