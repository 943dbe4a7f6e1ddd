import { powerAnswer, powerCurvature, powerSlope } from "../curves/power";
import { Doubles, doubles, zeros } from "../linalg/arrays";
import { absoluteSum, clamp, fill, larger, smaller } from "../linalg/vector";
import { PowerTerm } from "../problem/power-term";
import { Problem } from "./problem";

/** Nearer its centre than this, a power is given no more curvature. Moving its tangent makes up for the rest. */
const NEAREST: f64 = 1e-13;
/** The move to expect of a weight that stands still, as a share of an equal weight. */
const FIRST_MOVE: f64 = 0.05;
/** The chord from a power's centre has the curvature that the power has at this share of its length. */
const CHORD: f64 = 0.25;

/** The parabola that stands in for each weight's power: the tangent that the rows hold, and a curvature beside it. */
@final
export class Parabolas {
  /** The weight in the Lagrangian that the curvatures were last given. */
  weight: f64 = 0;
  /** The offset at which each curvature is taken, and that curvature. */
  private readonly spans: Doubles;
  private readonly bends: Doubles;
  /** The move to expect of each weight, once it leaves a bound or a kink. */
  private readonly reaches: Doubles;

  constructor(private readonly problem: Problem) {
    this.spans = doubles(problem.limits.n);
    this.bends = zeros(problem.limits.n);
    this.reaches = doubles(problem.limits.n);
  }

  private get power(): PowerTerm {
    return changetype<PowerTerm>(this.problem.power);
  }

  begin(x: Doubles): void {
    const n = this.power.n;
    fill(this.reaches, FIRST_MOVE / f64(n), n);
    this.touch(x, FIRST_MOVE / f64(n));
  }

  /** Puts each at its weight. */
  touch(x: Doubles, leastSpan: f64 = NEAREST): void {
    const power = this.power;
    power.touch(x);
    for (let i = 0; i < power.n; i++) this.spans[i] = larger(abs(power.offsets[i]), leastSpan);
  }

  /** Adds their curvatures to Σ diagonalᵢ·xᵢ²/2 - pullᵀx. */
  addTo(diagonal: Doubles, pull: Doubles, weight: f64): void {
    const power = this.power;
    this.weight = weight;
    for (let i = 0; i < power.n; i++) {
      const bend = powerCurvature(weight * power.rates[i], this.spans[i]);
      this.bends[i] = bend;
      diagonal[i] += bend;
      pull[i] += bend * (power.centres[i] + power.offsets[i]);
    }
  }

  /**
   * The largest error in a slope, as a share of its terms, where the power has this `weight`. Near its centre a power's
   * slope swings widely, so this is judged where each weight would go if it alone met the true curve.
   */
  residual(x: Doubles, weight: f64, curvature: f64, size: f64): f64 {
    const problem = this.problem;
    const power = this.power;
    const leastRisk = problem.leastRisk();
    // Rows pass the rounding of the other weights on to those near 0.
    const usual = absoluteSum(x, power.n) / f64(power.n);
    // Curvature in excess of the true one blurs the multipliers, and must not excuse an error.
    const excess = this.weight > weight ? 1.0 - weight / this.weight : 0;
    let residual = 0.0;
    for (let i = 0; i < power.n; i++) {
      const rate = weight * power.rates[i];
      const slope = this.slopeAt(i, x[i], rate);
      const bent = this.bends[i] * larger(abs(x[i]), usual);
      const error =
        abs(slope - powerSlope(rate, this.answer(i, x[i], rate, curvature))) + f64.EPSILON * excess * bent;
      const others = size * larger(problem.risk[i], leastRisk) + weight * abs(problem.gain.coefficients[i]);
      if (error > 0) residual = max(residual, error / (others + abs(slope) + (1.0 - excess) * bent));
    }
    return residual;
  }

  /** Moves the offsets. At the weights themselves the tangents would cycle, so they too go to where each weight would. */
  follow(x: Doubles, weight: f64, curvature: f64, guardsCycles: bool): void {
    const limits = this.problem.limits;
    const power = this.power;
    for (let i = 0; i < power.n; i++) {
      const rate = weight * power.rates[i];
      const isFree = rate > 0 && this.problem.isInterior(i, x[i]);
      const last = power.offsets[i];
      let next = this.answer(i, x[i], rate, curvature);
      if (guardsCycles && last !== 0 && next * last <= 0) {
        // It swings across its centre where others hedge its risk, and then only the power holds it back.
        const hedged = isFree ? powerAnswer(rate, 0, this.slopeAt(i, x[i], rate)) : next;
        if (abs(hedged) < abs(next)) next = hedged;
        this.reaches[i] = larger(NEAREST, CHORD * smaller(this.reaches[i], abs(last)));
      }
      power.offsets[i] = clamp(next, limits.low[i] - power.centres[i], limits.high[i] - power.centres[i]);
      this.spans[i] = larger(abs(power.offsets[i]), isFree ? NEAREST : this.reaches[i]);
    }
  }

  private slopeAt(i: i32, x: f64, rate: f64): f64 {
    const power = this.power;
    return powerSlope(rate, power.offsets[i]) + this.bends[i] * (x - power.centres[i] - power.offsets[i]);
  }

  /** The offset that a weight would take if it alone met the true curve. */
  private answer(i: i32, x: f64, rate: f64, curvature: f64): f64 {
    const problem = this.problem;
    const offset = x - this.power.centres[i];
    if (!(rate > 0 && problem.isInterior(i, x))) return offset;
    const stiffness = curvature * problem.risk[i] * problem.risk[i] + rate;
    return powerAnswer(rate, stiffness, this.slopeAt(i, x, rate) + stiffness * offset);
  }
}
