import { Doubles, doubles, Ints, ints } from "../linalg/arrays";
import { addScaled, dot, fill, larger, scale, smaller, sum } from "../linalg/vector";
import { covarianceIn } from "./objective";

/** A candidate is a mix of those that are held if they leave less than this share of its variance. */
const DEPENDENT: f64 = 1e-13;
/** A slope under this share of a candidate's own mean is rounding. */
const FLAT: f64 = 1e-13;
/** A candidate that repeats the risk of others, and gains this share of its volatility more, may make a riskless gain. */
const UNEXPLAINED: f64 = 1e-10;

/**
 * The mix of a few candidates with the highest ratio of mean to risk in one block, by Lawson and Hanson's method on
 * min ½wᵀΣw - μᵀw, w ≥ 0. A backtest may need millions, which the portfolio solver's setting up would make slow.
 */
@final
export class BestMix {
  /** [Σ | μ], swept on the candidates that are held. The last column has their weights, and the others' slopes. */
  private readonly tableau: Doubles;
  private readonly variances: Doubles;
  private readonly means: Doubles;
  private readonly isHeld: Ints;

  constructor(private readonly n: i32) {
    this.tableau = doubles(n * (n + 1));
    this.variances = doubles(n);
    this.means = doubles(n);
    this.isHeld = ints(n);
  }

  /** Returns the highest Sharpe ratio, or 0 if no mean is positive, or Infinity if it may have no limit. Overwrites w. */
  highestRatio(w: Doubles, lane: Doubles): f64 {
    const n = this.n;
    for (let c = 0; c < n; c++) this.means[c] = lane[2 * c];
    this.load(lane, 0);
    this.solve(w);
    for (let c = 0; c < n; c++)
      if (!this.isHeld[c] && this.row(c)[n] > UNEXPLAINED * sqrt(this.variances[c])) return Infinity;
    return sqrt(dot(w, this.means, n));
  }

  /** Equal means make it the least variance. A constant on all of Σ moves no optimum, and keeps a riskless mix finite. */
  leastVariance(w: Doubles, lane: Doubles): void {
    const n = this.n;
    let level = Infinity;
    for (let c = 0; c < n; c++) {
      const variance = covarianceIn(lane, c, c, n);
      if (variance > 0) level = smaller(level, variance);
    }
    fill(this.means, 1, n);
    this.load(lane, level < Infinity ? level : 1);
    this.solve(w);
    const total = sum(w, n);
    for (let c = 0; c < n; c++) w[c] /= total;
  }

  private row(c: i32): Doubles {
    return this.tableau.from(c * (this.n + 1));
  }

  private load(lane: Doubles, level: f64): void {
    const n = this.n;
    for (let c = 0; c < n; c++) {
      const row = this.row(c);
      for (let k = 0; k < n; k++) row[k] = covarianceIn(lane, c, k, n) + level;
      row[n] = this.means[c];
      this.variances[c] = row[c];
      this.isHeld[c] = 0;
    }
  }

  private solve(w: Doubles): void {
    const n = this.n;
    fill(w, 0, n);
    // Each round gains, so only rounding could use up this many.
    for (let round = 0; round < 8 * n; round++) {
      const entering = this.price();
      if (entering < 0) break;
      this.sweep(entering);
      for (let leaving = this.advance(w); leaving >= 0; leaving = this.advance(w)) this.sweep(leaving);
    }
  }

  /** The candidate that would gain most, the earliest of equals, or -1. */
  private price(): i32 {
    const n = this.n;
    let entering = -1;
    let most = 0.0;
    for (let c = 0; c < n; c++) {
      const row = this.row(c);
      if (this.isHeld[c] || row[n] <= FLAT * abs(this.means[c])) continue;
      if (row[c] <= DEPENDENT * this.variances[c]) continue;
      const gain = (row[n] * row[n]) / row[c];
      if (gain <= most) continue;
      most = gain;
      entering = c;
    }
    return entering;
  }

  /** Moves w towards the optimum of those that are held. Returns the first whose weight reaches 0 on the way, or -1. */
  private advance(w: Doubles): i32 {
    const n = this.n;
    let leaving = -1;
    let length = 1.0;
    for (let c = 0; c < n; c++) {
      const goal = this.row(c)[n];
      if (!this.isHeld[c] || goal >= 0 || w[c] > length * (w[c] - goal)) continue;
      length = w[c] / (w[c] - goal);
      leaving = c;
    }
    for (let c = 0; c < n; c++)
      w[c] = this.isHeld[c] && c !== leaving ? larger(0, w[c] + length * (this.row(c)[n] - w[c])) : 0;
    return leaving;
  }

  /** Takes a candidate in, or out: the sweep is its own inverse. */
  private sweep(c: i32): void {
    const n = this.n;
    const pivotRow = this.row(c);
    const inverse = 1.0 / pivotRow[c];
    pivotRow[c] = 1;
    scale(pivotRow, inverse, pivotRow, n + 1);
    for (let k = 0; k < n; k++) {
      if (k === c) continue;
      const row = this.row(k);
      const factor = -row[c];
      row[c] = 0;
      addScaled(row, row, factor, pivotRow, n + 1);
    }
    this.isHeld[c] ^= 1;
  }
}
