import { Doubles, doubles, NONE, zeros } from "../linalg/arrays";
import { Ranking } from "../linalg/ranking";
import { addScaled, copy, countNonzero, dot, fill, multiplyAdd, smaller } from "../linalg/vector";
import { Model } from "../moments/model";
import { vertexSearchKeepsColumns } from "../plan";
import { Limits, SHORTFALL } from "../problem/limits";
import { Status } from "../problem/status";
import { Greedy } from "./greedy";
import { LinearProgram } from "./linear-program";
import { Problem } from "./problem";

/** Searches that begin by filling one promising weight first, beside the one from the highest gain. */
const PROMISING_STARTS: i32 = 12;
/** Searches from scattered vertices: up to this many, and fewer as weights make each one dearer. */
const SCATTERED_STARTS: i32 = 48;
/** An exchange must gain this share of the ratio, so that rounding cannot send the search in circles. */
const GAIN: f64 = 1e-12;
/** Weight this near a bound is on it. */
const DUST: f64 = 1e-14;

/**
 * Where no gain is positive the ratio is quasi-convex, so its maximum lies at a vertex and there
 * may be many local ones. This search moves an amount between pairs of weights, as far as the limits allow.
 */
@final
export class VertexSearch {
  private readonly x: Doubles;
  private readonly product: Doubles;
  private readonly totals: Doubles;
  /** How far each weight can rise before a kink or its bound, and the slope of the gain on the way. */
  private readonly ceilings: Doubles;
  private readonly slopes: Doubles;
  /** How much each weight can take from the one that gives. */
  private readonly amounts: Doubles;
  private readonly scores: Doubles;
  private readonly ranking: Ranking;
  /** Set while the model keeps columns of S in place of all of it: the weights to keep them for. */
  private priorities: Doubles = NONE;
  /** Zero between uses, and S times it. */
  private readonly unit: Doubles;
  private readonly column: Doubles;
  private readonly program: LinearProgram;

  constructor(
    private readonly problem: Problem,
    private readonly greedy: Greedy,
  ) {
    const n = problem.limits.n;
    this.x = doubles(n);
    this.product = doubles(n);
    this.totals = doubles(problem.limits.rows);
    this.ceilings = doubles(n);
    this.slopes = doubles(n);
    this.amounts = doubles(n);
    this.scores = doubles(n);
    this.unit = zeros(n);
    this.column = doubles(n);
    this.ranking = new Ranking(n);
    this.program = new LinearProgram(problem.limits);
  }

  /** Replaces the feasible `weights` with the best vertex found. `ratios` holds each weight's own ratio. */
  search(weights: Doubles, model: Model, ratios: Doubles): void {
    const limits = this.problem.limits;
    const n = limits.n;
    const direction = this.program.gain.coefficients;
    const keepsColumns = vertexSearchKeepsColumns(n) && model.expectManySolves(countNonzero(weights, n));
    this.priorities = keepsColumns ? ratios : NONE;
    let best = this.climb(weights, model);
    const ranking = this.ranking.rank(ratios, n, -Infinity);
    const promising = min(PROMISING_STARTS, ranking.remaining);
    let state: u32 = 1;
    for (let restart = 0; restart < promising + min(SCATTERED_STARTS, 1000 / n); restart++) {
      if (restart < promising) {
        copy(this.scores, ratios, n);
        this.scores[ranking.next()] = Infinity;
        fill(this.x, 0, n);
        this.greedy.fill(this.x, limits, this.scores);
        if (!this.repair(this.x)) continue;
      } else {
        for (let i = 0; i < n; i++) {
          state = nextRandom(state);
          direction[i] = f64(state);
        }
        // Under row 0 alone the greedy fill is that vertex already.
        if (limits.rows === 1) {
          copy(this.x, limits.low, n);
          this.greedy.fill(this.x, limits, direction);
        }
        if (this.program.maximize(this.x, limits) !== Status.Solved) continue;
      }
      const ratio = this.climb(this.x, model);
      if (!(ratio > best + GAIN * abs(ratio))) continue;
      best = ratio;
      copy(weights, this.x, n);
    }
    // Exchanges between large weights leave rounding errors in the totals.
    this.repair(weights);
  }

  private repair(x: Doubles): bool {
    const limits = this.problem.limits;
    fill(this.program.gain.coefficients, 0, limits.n);
    return limits.violation(x) <= SHORTFALL || this.program.maximize(x, limits) === Status.Solved;
  }

  private climb(x: Doubles, model: Model): f64 {
    const limits = this.problem.limits;
    const n = limits.n;
    if (!this.keepsColumns(x, model)) model.expectManyProducts();
    model.multiply(this.product, x);
    for (let i = 0; i < n; i++) this.lookAbove(i, x);
    for (let sweep = 0, isMoving = true; isMoving && sweep < 100; sweep++) {
      isMoving = false;
      for (let i = 0; i < n; i++) if (x[i] > limits.low[i] && this.give(i, x, model)) isMoving = true;
    }
    return ratioOf(this.problem.gain.total(x, n), dot(x, this.product, n));
  }

  /** Moves some of weight i to the one that gains most by it. Returns whether any does. */
  private give(i: i32, x: Doubles, model: Model): bool {
    const problem = this.problem;
    const limits = problem.limits;
    const n = limits.n;
    const covariances = this.columnOf(i, model);
    const product = this.product;
    const gain = problem.gain.total(x, n);
    const variance = dot(x, product, n);
    const floor = problem.nextKink(i, x[i], limits.low[i]);
    const loss = problem.gain.slope(i, floor);
    for (let r = 1; r < limits.rows; r++) this.totals[r] = limits.row(r).total(x, n);
    let best = ratioOf(gain, variance) * (1.0 - GAIN);
    let taker = -1;
    const ceilings = this.ceilings;
    const slopes = this.slopes;
    const risk = model.risk;
    const amounts = this.amounts;
    const available = f64x2.splat(x[i] - floor);
    for (let j = 0; j < n; j += 2)
      amounts.setPair(j, f64x2.pmin(available, f64x2.sub(ceilings.pair(j), x.pair(j))));
    amounts[i] = 0;
    for (let j = 0; j < n && limits.rows > 1; j++)
      if (amounts[j] > DUST) amounts[j] = smaller(amounts[j], this.room(i, floor, j, x));
    const ownVariance = f64x2.splat(covariances[i]);
    const ownProduct = f64x2.splat(product[i]);
    const two = f64x2.splat(2);
    for (let j = 0; j < n; j += 2) {
      const amount = amounts.pair(j);
      const curvature = multiplyAdd(
        f64x2.sub(ownVariance, f64x2.mul(two, covariances.pair(j))),
        risk.pair(j),
        risk.pair(j),
      );
      const rise = multiplyAdd(f64x2.mul(two, f64x2.sub(product.pair(j), ownProduct)), amount, curvature);
      const gains = multiplyAdd(f64x2.splat(gain), amount, f64x2.sub(slopes.pair(j), f64x2.splat(loss)));
      const pair = ratiosOf(gains, multiplyAdd(f64x2.splat(variance), amount, rise));
      if (!v128.any_true(f64x2.gt(pair, f64x2.splat(best)))) continue;
      for (let k = j; k < min(j + 2, n); k++) {
        const ratio = k === j ? f64x2.extract_lane(pair, 0) : f64x2.extract_lane(pair, 1);
        if (!(ratio > best && amounts[k] > DUST)) continue;
        best = ratio;
        taker = k;
      }
    }
    if (taker < 0) return false;
    const moved = amounts[taker];
    const ceiling = ceilings[taker];
    x[i] = x[i] - moved - floor <= DUST ? floor : x[i] - moved;
    x[taker] = ceiling - x[taker] - moved <= DUST ? ceiling : x[taker] + moved;
    this.lookAbove(i, x);
    this.lookAbove(taker, x);
    addScaled(product, product, moved, this.columnOf(taker, model), n);
    addScaled(product, product, -moved, this.columnOf(i, model), n);
    return true;
  }

  private keepsColumns(x: Doubles, model: Model): bool {
    return this.priorities !== NONE && model.keepColumns(x, this.priorities);
  }

  /** The next call may overwrite it. */
  private columnOf(i: i32, model: Model): Doubles {
    this.unit[i] = 1;
    const isKept = this.keepsColumns(this.unit, model);
    if (isKept) model.multiply(this.column, this.unit);
    this.unit[i] = 0;
    return isKept ? this.column : model.row(i);
  }

  private lookAbove(i: i32, x: Doubles): void {
    this.ceilings[i] = this.problem.nextKink(i, x[i], this.problem.limits.high[i]);
    this.slopes[i] = this.problem.gain.slope(i, x[i]);
  }

  /** The most that can move before a row meets its limit. */
  private room(giver: i32, floor: f64, taker: i32, x: Doubles): f64 {
    const limits = this.problem.limits;
    let room = Infinity;
    for (let r = 1; r < limits.rows; r++) {
      const row = limits.row(r);
      const change = row.slope(taker, x[taker]) - row.slope(giver, floor);
      if (change !== 0) room = smaller(room, ((change > 0 ? row.max : row.min) - this.totals[r]) / change);
    }
    return room;
  }
}

/** A linear congruential step. The sequence is the same in every call, and so is the answer. */
function nextRandom(state: u32): u32 {
  return state * 1664525 + 1013904223;
}

/** A gain that rounding has lifted above zero counts as zero. */
function ratiosOf(gains: v128, variances: v128): v128 {
  const zero = f64x2.splat(0);
  const ratios = f64x2.div(f64x2.pmin(zero, gains), f64x2.sqrt(variances));
  return v128.bitselect(ratios, f64x2.splat(-Infinity), f64x2.gt(variances, zero));
}

function ratioOf(gain: f64, variance: f64): f64 {
  return f64x2.extract_lane(ratiosOf(f64x2.splat(gain), f64x2.splat(variance)), 0);
}

/** Where the limits are the plain simplex, writes its best vertex, a single weight, and returns true. */
export function pickBestWeight(weights: Doubles, limits: Limits, ratios: Doubles): bool {
  if (limits.rows > 1 || limits.row(0).min !== 1 || limits.row(0).max !== 1) return false;
  let best = -1;
  for (let i = 0; i < limits.n; i++) {
    if (limits.low[i] !== 0 || (limits.high[i] > 0 && limits.high[i] < 1)) return false;
    if (limits.high[i] > 0 && (best < 0 || ratios[i] > ratios[best])) best = i;
  }
  fill(weights, 0, limits.n);
  weights[best] = 1;
  return true;
}
