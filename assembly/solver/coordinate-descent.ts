import { powerAnswer, powerAt, powerCurvature } from "../curves/power";
import { Doubles, doubles, Ints, ints, NONE } from "../linalg/arrays";
import { Matrix } from "../linalg/matrix";
import { scramble } from "../linalg/select";
import { absoluteSum, addScaled, copy, dot, fill, larger, smaller, sum } from "../linalg/vector";
import { Model } from "../moments/model";
import { mostSweeps } from "../plan";
import { PowerTerm } from "../problem/power-term";
import { Row } from "../problem/row";
import { GAIN, Problem, RISK_NEUTRAL, TANGENCY } from "./problem";
import { weighSquares } from "./quadratic";
import { countWork, WEIGHT_WORK } from "./work";

/** The penalty on a miss adds this share of a typical curvature to each weight that moves the total. */
const PENALTY_SHARE: f64 = 0.1;
/** A sweep that moves the weights by less than this share of their size is the last. */
const STILL: f64 = 1e-8;
/** Multipliers change after each sweep, and weights that stood still in the first few may yet move. */
const FEWEST_SWEEPS: i32 = 4;

/**
 * Finds the optimal face under curves of any kind, and the multipliers of the limits on risk. Each weight in turn moves to
 * its own best value, in an order that is shuffled, since a fixed one crawls where a market moves all. Rows and limits enter by the
 * method of multipliers (Hestenes, 1969). It proves nothing: the active-set method finishes.
 */
@final
export class CoordinateDescent {
  /** The weight of the gain at which it ended. */
  riskTolerance: f64 = 0;
  /** That of the objective's own risk. */
  private ownWeight: f64 = 1;
  private readonly product: Doubles;
  private readonly order: Ints;
  /** For each row and then each limit on risk: its total, or half its value; its multiplier; its penalty; and the price that those come to. */
  private readonly totals: Doubles;
  private readonly multipliers: Doubles;
  private readonly penalties: Doubles;
  private readonly prices: Doubles;
  private draws: i32 = 0;

  constructor(private readonly problem: Problem) {
    const count = problem.limits.rows + problem.riskLimits;
    this.product = doubles(problem.limits.n);
    this.order = ints(problem.limits.n);
    this.totals = doubles(count);
    this.multipliers = doubles(count);
    this.penalties = doubles(count);
    this.prices = doubles(count);
  }

  /** Moves x, and sets the multipliers. For `RISK_NEUTRAL` they are those without the objective's risk. A power's tangents must be flat. */
  approach(x: Doubles, model: Model, goal: f64): void {
    const problem = this.problem;
    const n = problem.limits.n;
    const rows = problem.limits.rows;
    const covariance = model.matrix();
    this.ownWeight = f64(goal !== RISK_NEUTRAL);
    this.riskTolerance = goal === TANGENCY || goal === RISK_NEUTRAL ? problem.typicalTolerance() : goal;
    this.draws = 0;
    model.multiply(this.product, x);
    for (let i = 0; i < n; i++) this.order[i] = i;
    fill(this.multipliers, 0, rows);
    fill(this.multipliers.from(rows), 1.0 - this.ownWeight, problem.riskLimits);
    for (let sweep = 0, isDone = false; !isDone; sweep++) {
      this.measure(x, goal === TANGENCY);
      this.shuffle();
      let moved = 0.0;
      let movers = 0;
      for (let k = 0; k < n; k++) {
        const move = this.descend(x, this.order[k], covariance);
        moved += abs(move);
        movers += i32(move !== 0);
      }
      copy(this.multipliers, this.prices, rows + problem.riskLimits);
      countWork(f64(n) * (8.0 * WEIGHT_WORK + f64(movers)));
      isDone = sweep >= FEWEST_SWEEPS && !(moved > STILL * absoluteSum(x, n) && sweep < mostSweeps(movers));
    }
    for (let k = 0; k < problem.riskLimits; k++) problem.riskLimit(k).multiplier = this.multipliers[rows + k];
  }

  /** Takes the totals afresh, and sizes the penalties. A ratio's risk tolerance follows the weights. */
  private measure(x: Doubles, seeksRatio: bool): void {
    const problem = this.problem;
    const limits = problem.limits;
    const n = limits.n;
    const power = problem.power;
    const variance = dot(x, this.product, n);
    const smooth = power ? power.valueAt(x) : 0;
    const typicalVariance = dot(problem.risk, problem.risk, n) / f64(n);
    let curvature = this.ownWeight;
    for (let k = 0; k < problem.riskLimits; k++) {
      problem.riskLimit(k).value = problem.riskLimit(k).valueAt(x, variance, n);
      curvature += this.multipliers[limits.rows + k];
    }
    if (seeksRatio) {
      const gain = problem.gain.total(x, n) - smooth - problem.penalty;
      const own = (variance + weighSquares(problem.diagonal, x, NONE, n)) / gain;
      this.riskTolerance = own > 0 ? smaller(own, 2.0 * this.riskTolerance) : 2.0 * this.riskTolerance;
    }
    const bend = power
      ? powerCurvature((this.riskTolerance * sum(power.rates, power.n)) / f64(n), 1.0 / f64(n))
      : 0;
    const penalty = PENALTY_SHARE * (larger(curvature, 1e-3) * typicalVariance + bend);
    for (let r = 0; r < limits.rows; r++) {
      const row = limits.row(r);
      this.totals[r] = row.total(x, n) - (power !== null && power.isPartOf(row) ? smooth : 0);
      this.penalties[r] = penalty * row.scale * row.scale;
      this.priceRow(r);
    }
    for (let k = 0; k < problem.riskLimits; k++) {
      const risk = problem.riskLimit(k);
      this.totals[limits.rows + k] = 0.5 * risk.value;
      this.penalties[limits.rows + k] =
        penalty / (typicalVariance * larger(risk.value, smaller(risk.limit, typicalVariance)));
      this.priceRisk(k);
    }
  }

  private priceRow(r: i32): void {
    const row = this.problem.limits.row(r);
    const over = this.multipliers[r] + this.penalties[r] * (this.totals[r] - row.max);
    const under = this.multipliers[r] + this.penalties[r] * (this.totals[r] - row.min);
    this.prices[r] = larger(0, over) + smaller(0, under);
  }

  private priceRisk(k: i32): void {
    const risk = this.problem.riskLimit(k);
    const at = this.problem.limits.rows + k;
    const price = larger(0, this.multipliers[at] + this.penalties[at] * (this.totals[at] - 0.5 * risk.limit));
    this.prices[at] = risk.isSoft
      ? smaller(
          price,
          (this.riskTolerance * risk.price) / sqrt(larger(f64.MIN_NORMAL_VALUE, 2.0 * this.totals[at])),
        )
      : price;
  }

  private shuffle(): void {
    const order = this.order;
    for (let k = this.problem.limits.n - 1; k > 0; k--) {
      const other = i32(scramble(++this.draws) * f64(k + 1));
      const i = order[k];
      order[k] = order[other];
      order[other] = i;
    }
  }

  /** Moves weight i, and returns by how much. */
  private descend(x: Doubles, i: i32, covariance: Matrix): f64 {
    const problem = this.problem;
    const limits = problem.limits;
    const rows = limits.rows;
    const start = x[i];
    const variance = covariance.row(i)[i];
    const own = problem.diagonal === NONE ? 0 : problem.diagonal[i];
    let slope = this.product[i] - (problem.pull === NONE ? 0 : problem.pull[i]);
    slope = this.ownWeight * (slope + own * (problem.centre === NONE ? start : start - problem.centre[i]));
    let curvature = this.ownWeight * (variance + own);
    for (let k = 0; k < problem.riskLimits; k++) {
      const rate = problem.riskLimit(k).slopeAt(i, start, this.product[i]);
      slope += this.prices[rows + k] * rate;
      curvature +=
        this.prices[rows + k] * problem.riskLimit(k).curvatureAt(i, variance) +
        this.penalties[rows + k] * rate * rate;
    }
    let end = this.walk(i, start, limits.high[i], slope, curvature);
    if (end === start) end = this.walk(i, start, limits.low[i], slope, curvature);
    if (end === start) return 0;
    const move = end - start;
    for (let r = 0; r < rows; r++) {
      this.totals[r] += this.changeOf(limits.row(r), i, start, end);
      this.priceRow(r);
    }
    for (let k = 0; k < problem.riskLimits; k++) {
      const risk = problem.riskLimit(k);
      this.totals[rows + k] +=
        move * (risk.slopeAt(i, start, this.product[i]) + 0.5 * move * risk.curvatureAt(i, variance));
      this.priceRisk(k);
    }
    addScaled(this.product, this.product, move, covariance.row(i), limits.n);
    x[i] = end;
    return move;
  }

  /** Goes from `start` towards `bound`, a segment at a time, for as long as the loss falls. The risks give it this slope and curvature. */
  private walk(i: i32, start: f64, bound: f64, riskSlope: f64, riskCurvature: f64): f64 {
    const problem = this.problem;
    const power = problem.power;
    const isCurved = power !== null && i < power.n;
    const centre = isCurved ? (power as PowerTerm).centres[i] : 0;
    let at = start;
    while (at !== bound) {
      const end = problem.nextKink(i, at, bound);
      const low = smaller(at, end);
      let slope = riskSlope;
      let curvature = riskCurvature;
      let weight = 0.0;
      for (let r = GAIN; r < problem.limits.rows; r++) {
        const row = problem.row(r);
        const rate = row.slope(i, low);
        const price = r === GAIN ? -this.riskTolerance : this.prices[r];
        slope += price * rate;
        if (r !== GAIN) curvature += this.penalties[r] * rate * rate;
        if (isCurved && (power as PowerTerm).isPartOf(row)) weight -= price;
      }
      const rate = isCurved ? weight * (power as PowerTerm).rates[i] : 0;
      const best = centre + powerAnswer(rate, curvature, curvature * (start - centre) - slope);
      if (!((best - at) * (end - at) > 0)) break;
      if ((end - best) * (end - at) > 0) return best;
      at = end;
    }
    return at;
  }

  private changeOf(row: Row, i: i32, start: f64, end: f64): f64 {
    const power = this.problem.power;
    let change = row.coefficients[i] * (end - start);
    if (!row.hasKinks) return change;
    change += row.sign * (row.curves[i].above(end).valueAt(end) - row.curves[i].above(start).valueAt(start));
    if (!power || i >= power.n || !power.isPartOf(row)) return change;
    return (
      change -
      powerAt(power.rates[i], end - power.centres[i]) +
      powerAt(power.rates[i], start - power.centres[i])
    );
  }
}
