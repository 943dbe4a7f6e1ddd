import { Doubles, doubles } from "../linalg/arrays";
import { addPair, addScaled, copy, fill, larger, multiplyAdd, smaller } from "../linalg/vector";
import { Solution } from "../problem/solution";
import { Lagrangian } from "./lagrangian";
import { GAIN, Problem } from "./problem";
import { Segments, Tangent } from "./segments";
import { Tableau } from "./tableau";
import { OPTIMALITY } from "./tolerances";

/** The rounding of a basic weight's slope may drown that of a weight with this many times less risk. */
const DROWNING: f64 = 1e3;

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
  /** The `sizes` before the rows had their part. */
  private readonly ownSizes: Doubles;
  private readonly follows: Doubles;
  /** Of the multipliers. Zero between uses. */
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
    this.ownSizes = doubles(rows > 1 ? capacity : 0);
    this.follows = doubles(rows);
    const changes = doubles(2 * (rows + 1));
    fill(changes, 0, 2 * (rows + 1));
    this.changes = changes;
    this.changeSizes = changes.from(rows + 1);
  }

  /** Takes the slopes from Sx, for weights on these segments. */
  measure(lagrangian: Lagrangian, product: Doubles, segments: Segments): void {
    const problem = this.problem;
    const limits = problem.limits;
    const n = limits.n;
    const t = lagrangian.riskTolerance;
    this.hasKinks = problem.hasKinks;
    if (this.hasKinks) fill(this.resistances, 0, n);
    if (lagrangian.hasRisk) this.measureObjective(lagrangian, product, segments.slopes(GAIN));
    else {
      fill(this.values, 0, n);
      fill(this.sizes, 0, n);
      this.subtractLinear(segments.slopes(GAIN), t, t);
    }
    if (problem.gain.hasKinks) this.subtractKinks(segments.tangent(GAIN), t, abs(t));
    for (let r = 0; r < limits.rows; r++) {
      const size = lagrangian.multiplierSizes[r];
      const multiplier = lagrangian.multipliers[r];
      if (multiplier !== 0 || size !== 0) this.subtract(r, multiplier, size, segments);
    }
  }

  /**
   * Gives the active rows the multipliers that leave the basic weights no slope, and appends the totals' slopes.
   * With the `leastRisk` of a weight, it takes care of those that have far less than a basic one.
   */
  balance(lagrangian: Lagrangian, tableau: Tableau, leastRisk: f64 = Infinity): void {
    const drowned = tableau.rows > 1 && lagrangian.hasRisk ? tableau.largestBasicRisk() / DROWNING : 0;
    const mayInflate = drowned > leastRisk;
    if (mayInflate) copy(this.ownSizes, this.sizes, tableau.n);
    this.cancelBasicSlopes(lagrangian, tableau, false);
    if (mayInflate) this.deflateSizes(lagrangian, tableau, drowned);
    for (let p = 0; p < tableau.rows; p++) {
      const j = tableau.basic[p];
      if (abs(this.values[j]) <= 0.1 * OPTIMALITY * this.sizes[j]) continue;
      this.refine(lagrangian, tableau);
      return;
    }
  }

  /** One step of iterative refinement makes up for an inverse that pivots have worn, or whose entries cancel. */
  refine(lagrangian: Lagrangian, tableau: Tableau): void {
    this.cancelBasicSlopes(lagrangian, tableau, true);
  }

  /**
   * Each multiplier brings the rounding of the basic weights' slopes with it. Where that cancels between rows, as for
   * two weights that share theirs, it would hide a slope that is known well.
   */
  private deflateSizes(lagrangian: Lagrangian, tableau: Tableau, drowned: f64): void {
    const sizes = this.sizes;
    const ownSizes = this.ownSizes;
    const follows = this.follows;
    for (let j = 0; j < tableau.n; j++) {
      if (tableau.riskOf(j) >= drowned || !(sizes[j] > DROWNING * ownSizes[j]) || ownSizes[j] === 0) continue;
      tableau.writeDependence(follows, j, this.values[j] < 0 ? 1 : -1);
      let size = this.pricedSize(j, lagrangian, tableau);
      for (let p = 0; p < tableau.rows; p++)
        if (follows[p] !== 0 && tableau.basic[p] < tableau.n)
          size += abs(follows[p]) * this.pricedSize(tableau.basic[p], lagrangian, tableau);
      sizes[j] = smaller(sizes[j], size);
    }
  }

  /** The size of the terms of weight j's slope, if the multipliers were exact. */
  private pricedSize(j: i32, lagrangian: Lagrangian, tableau: Tableau): f64 {
    let size = this.ownSizes[j];
    for (let r = 0; r < tableau.rows; r++) {
      const cancelled = this.problem.row(r).hasKinks ? tableau.segments.tangent(r).cancelled[j] : 0;
      size += abs(lagrangian.multipliers[r]) * (abs(tableau.segments.slopes(r)[j]) + cancelled);
    }
    return size;
  }

  private cancelBasicSlopes(lagrangian: Lagrangian, tableau: Tableau, isRefinement: bool): void {
    const n = tableau.n;
    const rows = tableau.rows;
    const changes = this.changes;
    const changeSizes = this.changeSizes;
    // In pairs, with room for an odd one: nearly always there is one row, and a loop costs more than its work.
    for (let p = 0; p < rows; p++) {
      const j = tableau.basic[p];
      if (j >= n) continue;
      const inverse = tableau.inverse(p);
      const slope = f64x2.splat(this.values[j]);
      const size = f64x2.splat(isRefinement ? 0 : this.sizes[j]);
      for (let r = 0; r < rows; r += 2) {
        addPair(changes, r, slope, inverse.pair(r));
        addPair(changeSizes, r, size, f64x2.abs(inverse.pair(r)));
      }
    }
    for (let r = 0; r < rows; r++) {
      const row = this.problem.limits.row(r);
      const change = row.scale * changes[r];
      const size = row.scale * changeSizes[r];
      changes[r] = changeSizes[r] = this.values[n + r] = this.sizes[n + r] = 0;
      if (!tableau.isActive(r)) continue;
      this.subtract(r, change, size, tableau.segments);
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
    lagrangian.writeMultipliers(multipliers.from(limits.n), limits.rows, solution.dualResidual);
  }

  resistance(j: i32): f64 {
    return this.hasKinks && j < this.problem.limits.n ? this.resistances[j] : 0;
  }

  /** How fast the Lagrangian falls, if variable j moves from x the way that its bounds allow. */
  descentRate(j: i32, x: f64, low: f64, high: f64): f64 {
    const rates = descentRates(
      f64x2.splat(this.values[j]),
      f64x2.splat(x),
      f64x2.splat(low),
      f64x2.splat(high),
    );
    return f64x2.extract_lane(rates, 0) - this.resistance(j);
  }

  /** Writes each weight's descent rate as a share of its terms. */
  writeViolations(out: Doubles, x: Doubles): void {
    const limits = this.problem.limits;
    const low = limits.low;
    const high = limits.high;
    const values = this.values;
    const sizes = this.sizes;
    for (let i = 0, n = limits.n; i < n; i += 2) {
      let rates = descentRates(values.pair(i), x.pair(i), low.pair(i), high.pair(i));
      if (this.hasKinks) rates = f64x2.sub(rates, this.resistances.pair(i));
      out.setPair(i, v128.and(f64x2.div(rates, sizes.pair(i)), f64x2.gt(sizes.pair(i), f64x2.splat(0))));
    }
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
    const low = this.problem.limits.low;
    const high = this.problem.limits.high;
    let worst = -1;
    let residual = 0.0;
    for (let i = 0; i < n && residual <= enough; i += 2) {
      let rates = descentRates(values.pair(i), x.pair(i), low.pair(i), high.pair(i));
      if (this.hasKinks) rates = f64x2.sub(rates, this.resistances.pair(i));
      if (!v128.any_true(f64x2.gt(rates, f64x2.mul(f64x2.splat(residual), sizes.pair(i))))) continue;
      const shares = f64x2.div(rates, sizes.pair(i));
      if (f64x2.extract_lane(shares, 0) > residual) {
        residual = f64x2.extract_lane(shares, 0);
        worst = i;
      }
      if (f64x2.extract_lane(shares, 1) > residual && i + 1 < n && residual <= enough) {
        residual = f64x2.extract_lane(shares, 1);
        worst = i + 1;
      }
    }
    for (let j = n, width = n + tableau.rows; j < width && residual <= enough; j++) {
      if (tableau.low[j] === tableau.high[j]) continue;
      const rate = this.descentRate(j, x[j], tableau.low[j], tableau.high[j]);
      if (!(rate > residual * sizes[j])) continue;
      residual = rate / sizes[j];
      worst = j;
    }
    this.residual = residual;
    return worst;
  }

  private subtract(r: i32, factor: f64, size: f64, segments: Segments): void {
    inline.always(this.subtractLinear(segments.slopes(r), factor, size));
    if (this.problem.limits.row(r).hasKinks) this.subtractKinks(segments.tangent(r), factor, size);
  }

  /** Sx - t·gain in one pass, and then the pull. */
  private measureObjective(lagrangian: Lagrangian, product: Doubles, gains: Doubles): void {
    const problem = this.problem;
    const n = problem.limits.n;
    const hasPull = lagrangian.hasPull && problem.hasPull;
    const t = f64x2.splat(lagrangian.riskTolerance);
    if (hasPull) copy(this.values, product, n);
    const gross = f64x2.splat(lagrangian.grossRisk + (hasPull ? problem.subtractPull(this.values) : 0));
    const risks = hasPull ? this.values : product;
    const values = this.values;
    const sizes = this.sizes;
    let i = 0;
    for (; i + 2 <= n; i += 2) {
      const reward = f64x2.mul(t, gains.pair(i));
      values.setPair(i, f64x2.sub(risks.pair(i), reward));
      sizes.setPair(i, multiplyAdd(f64x2.abs(reward), gross, problem.risk.pair(i)));
    }
    if (i === n) return;
    const reward = lagrangian.riskTolerance * gains[i];
    values[i] = risks[i] - reward;
    sizes[i] = abs(reward) + f64x2.extract_lane(gross, 0) * problem.risk[i];
  }

  private subtractLinear(coefficients: Doubles, factor: f64, size: f64): void {
    const n = this.problem.limits.n;
    const values = this.values;
    const sizes = this.sizes;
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

  private subtractKinks(tangent: Tangent, factor: f64, size: f64): void {
    const n = this.problem.limits.n;
    addScaled(this.resistances, this.resistances, -factor, tangent.jumps, n);
    addScaled(this.sizes, this.sizes, size, tangent.cancelled, n);
  }
}

/** For two weights, without a branch: the signs of slopes are a coin toss. Past an odd last one, the lane means nothing. */
function descentRates(slopes: v128, x: v128, low: v128, high: v128): v128 {
  const barred = f64x2.splat(-Infinity);
  const falling = v128.bitselect(slopes, barred, f64x2.gt(x, low));
  return f64x2.pmax(falling, v128.bitselect(f64x2.neg(slopes), barred, f64x2.lt(x, high)));
}
