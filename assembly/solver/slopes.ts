import { Doubles, doubles } from "../linalg/arrays";
import { addAbsolute, addScaled, fill, larger, multiplyAdd, smaller } from "../linalg/vector";
import { Row } from "../problem/row";
import { Solution } from "../problem/solution";
import { Problem } from "./problem";
import { Tableau } from "./tableau";

/** Slopes are judged against the size of the terms that they add up. Under this share they are rounding. */
export const OPTIMALITY: f64 = 2e-13;
/** Where rounding keeps the solver from `OPTIMALITY`, it settles for this, which still keeps the public promise. */
export const ACCEPTABLE: f64 = 5e-11;

/** The weights of a problem's Lagrangian: risk·(xᵀSx/2 - θ·(Sb)ᵀx) - t·gain(x) - Σ multiplier·total(x). */
@final
export class Lagrangian {
  /** False in the phases that are linear programs. */
  hasRisk: bool = false;
  riskTolerance: f64 = 0;
  trackingWeight: f64 = 0;
  /** Σ|x|·risk: the volatility if nothing diversified. */
  grossRisk: f64 = 0;
  /** For each row, how fast the optimum rises with its limit, and the size of the terms of that. */
  readonly multipliers: Doubles;
  readonly multiplierSizes: Doubles;

  constructor(rows: i32) {
    this.multipliers = doubles(rows);
    this.multiplierSizes = doubles(rows);
  }

  /** With exactly 0 for those that are only rounding. */
  writeMultipliers(out: Doubles, rows: i32): void {
    for (let r = 0; r < rows; r++)
      out[r] = abs(this.multipliers[r]) > OPTIMALITY * this.multiplierSizes[r] ? this.multipliers[r] : 0;
  }
}

/** The slope of a Lagrangian along each weight. The optimality conditions hold where no move lowers it. */
@final
export class Slopes {
  /** On a kink, the mean of the slopes on its two sides. */
  readonly values: Doubles;
  /** What a kink adds to the slope of any move away from it. Set only for a problem that has kinks. */
  readonly resistances: Doubles;
  /** The size of the terms of each value. */
  readonly sizes: Doubles;
  /** Of the last pricing. */
  residual: f64 = NaN;
  private hasKinks: bool = false;
  private readonly changes: Doubles;
  private readonly changeSizes: Doubles;

  constructor(
    private readonly problem: Problem,
    capacity: i32,
    rows: i32,
  ) {
    this.values = doubles(capacity + rows);
    this.resistances = doubles(capacity);
    this.sizes = doubles(capacity + rows);
    this.changes = doubles(rows);
    this.changeSizes = doubles(rows);
  }

  /** Takes the slopes from Sx, for weights in the segments from `low` to `high`. */
  measure(lagrangian: Lagrangian, product: Doubles, low: Doubles, high: Doubles): void {
    const problem = this.problem;
    const limits = problem.limits;
    const n = limits.n;
    const tracking = lagrangian.trackingWeight;
    this.hasKinks = problem.hasKinks;
    if (this.hasKinks) fill(this.resistances, 0, n);
    if (lagrangian.hasRisk) this.measureObjective(lagrangian, product);
    else {
      fill(this.values, 0, n);
      fill(this.sizes, 0, n);
      this.subtractLinear(problem.gain, lagrangian.riskTolerance, lagrangian.riskTolerance);
    }
    if (tracking !== 0 && lagrangian.hasRisk)
      addScaled(this.values, this.values, -tracking, problem.benchmarkProduct, n);
    if (problem.gain.hasKinks)
      this.subtractKinks(problem.gain, lagrangian.riskTolerance, lagrangian.riskTolerance, low, high);
    for (let r = 0; r < limits.rows; r++)
      this.subtract(limits.row(r), lagrangian.multipliers[r], lagrangian.multiplierSizes[r], low, high);
  }

  /** Gives the active rows the multipliers that leave the basic weights no slope, and appends the totals' slopes. */
  balance(lagrangian: Lagrangian, tableau: Tableau): void {
    this.cancelBasicSlopes(lagrangian, tableau, false);
    for (let p = 0; p < tableau.rows; p++) {
      const j = tableau.basic[p];
      if (abs(this.values[j]) <= 0.1 * OPTIMALITY * this.sizes[j]) continue;
      // Many pivots have worn the inverse, which one step of iterative refinement makes up for.
      this.cancelBasicSlopes(lagrangian, tableau, true);
      return;
    }
  }

  private cancelBasicSlopes(lagrangian: Lagrangian, tableau: Tableau, isRefinement: bool): void {
    const n = tableau.n;
    const rows = tableau.rows;
    fill(this.changes, 0, rows);
    fill(this.changeSizes, 0, rows);
    for (let p = 0; p < rows; p++) {
      const j = tableau.basic[p];
      if (j >= n) continue;
      addScaled(this.changes, this.changes, this.values[j], tableau.inverse(p), rows);
      if (!isRefinement) addAbsolute(this.changeSizes, this.sizes[j], tableau.inverse(p), rows);
    }
    for (let r = 0; r < rows; r++) {
      this.values[n + r] = this.sizes[n + r] = 0;
      if (!tableau.isActive(r)) continue;
      const row = this.problem.limits.row(r);
      const change = row.scale * this.changes[r];
      const size = row.scale * this.changeSizes[r];
      this.subtract(row, change, size, tableau.low, tableau.high);
      lagrangian.multipliers[r] += change;
      lagrangian.multiplierSizes[r] += size;
      this.values[n + r] = lagrangian.multipliers[r] / row.scale;
      this.sizes[n + r] = lagrangian.multiplierSizes[r] / row.scale;
    }
  }

  /** At an optimum. A kink that would hold a weight anyway takes its share from the bound's multiplier. */
  writeMultipliers(solution: Solution, lagrangian: Lagrangian): void {
    const limits = this.problem.limits;
    const multipliers = solution.multipliers(limits.n);
    for (let i = 0; i < limits.n; i++) {
      const weight = solution.weights[i];
      const onLow = weight === limits.low[i] ? larger(0, this.values[i] - this.resistance(i)) : 0;
      const onHigh = weight === limits.high[i] ? smaller(0, this.values[i] + this.resistance(i)) : 0;
      multipliers[i] = onLow + onHigh;
    }
    lagrangian.writeMultipliers(multipliers.from(limits.n), limits.rows);
  }

  resistance(j: i32): f64 {
    return this.hasKinks && j < this.problem.limits.n ? this.resistances[j] : 0;
  }

  /** How fast the Lagrangian falls, if weight i moves from x the way that its bounds allow. */
  descentRate(i: i32, x: f64, low: f64, high: f64): f64 {
    return descentRate(this.values[i], x, low, high) - this.resistance(i);
  }

  /**
   * Sets `residual` to the largest descent rate as a share of its terms, and returns its variable. It stops at
   * the first that exceeds `enough`.
   */
  price(tableau: Tableau, enough: f64): i32 {
    const n = tableau.n;
    const x = tableau.x;
    const values = this.values;
    const sizes = this.sizes;
    let low = this.problem.limits.low;
    let high = this.problem.limits.high;
    let hasKinks = this.hasKinks;
    let worst = -1;
    let residual = 0.0;
    for (let j = 0, width = n + tableau.rows; j < width; j++) {
      if (j === n) {
        low = tableau.low;
        high = tableau.high;
        hasKinks = false;
      }
      let rate = descentRate(values[j], x[j], low[j], high[j]);
      if (hasKinks) rate -= this.resistances[j];
      if (!(rate > residual * sizes[j])) continue;
      residual = rate / sizes[j];
      worst = j;
      if (residual > enough) break;
    }
    this.residual = residual;
    return worst;
  }

  private subtract(row: Row, factor: f64, size: f64, low: Doubles, high: Doubles): void {
    if (factor === 0 && size === 0) return;
    this.subtractLinear(row, factor, size);
    if (row.hasKinks) this.subtractKinks(row, factor, size, low, high);
  }

  /** Sx - t·mean, in one pass. */
  private measureObjective(lagrangian: Lagrangian, product: Doubles): void {
    const problem = this.problem;
    const n = problem.limits.n;
    const mean = problem.gain.coefficients;
    const t = f64x2.splat(lagrangian.riskTolerance);
    const gross = f64x2.splat(lagrangian.grossRisk + lagrangian.trackingWeight * problem.benchmarkRisk);
    const values = this.values;
    const sizes = this.sizes;
    let i = 0;
    for (; i + 2 <= n; i += 2) {
      const pull = f64x2.mul(t, mean.pair(i));
      values.setPair(i, f64x2.sub(product.pair(i), pull));
      sizes.setPair(i, multiplyAdd(f64x2.abs(pull), gross, problem.risk.pair(i)));
    }
    if (i === n) return;
    const pull = lagrangian.riskTolerance * mean[i];
    values[i] = product[i] - pull;
    sizes[i] = abs(pull) + f64x2.extract_lane(gross, 0) * problem.risk[i];
  }

  private subtractLinear(row: Row, factor: f64, size: f64): void {
    const n = this.problem.limits.n;
    const values = this.values;
    const sizes = this.sizes;
    const coefficients = row.coefficients;
    let i = 0;
    for (; i + 2 <= n; i += 2) {
      const pair = coefficients.pair(i);
      values.setPair(i, multiplyAdd(values.pair(i), f64x2.splat(-factor), pair));
      sizes.setPair(i, multiplyAdd(sizes.pair(i), f64x2.splat(size), f64x2.abs(pair)));
    }
    if (i < n) {
      values[i] -= factor * coefficients[i];
      sizes[i] += size * abs(coefficients[i]);
    }
  }

  private subtractKinks(row: Row, factor: f64, size: f64, low: Doubles, high: Doubles): void {
    const values = this.values;
    const sizes = this.sizes;
    for (let i = 0, n = this.problem.limits.n; i < n; i++) {
      const slope = factor * row.rates[i];
      const side = i32(high[i] > row.kinks[i]) - i32(low[i] < row.kinks[i]);
      values[i] -= slope * f64(side);
      this.resistances[i] -= slope * f64(i32(side === 0));
      sizes[i] += size * abs(row.rates[i]);
    }
  }
}

function descentRate(slope: f64, x: f64, low: f64, high: f64): f64 {
  // In vector lanes this needs no branch, and the signs of slopes are a coin toss.
  const at = f64x2.splat(x);
  const slopes = f64x2.splat(slope);
  const barred = f64x2.splat(-Infinity);
  const falling = v128.bitselect(slopes, barred, f64x2.gt(at, f64x2.splat(low)));
  const rising = v128.bitselect(f64x2.neg(slopes), barred, f64x2.lt(at, f64x2.splat(high)));
  return f64x2.extract_lane(f64x2.pmax(falling, rising), 0);
}
