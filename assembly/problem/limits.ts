import { Doubles, doubles, Ints, ints } from "../linalg/arrays";
import { absoluteSum, clamp, fill, larger, largestLane, largestMagnitude, smaller } from "../linalg/vector";
import { Row } from "./row";

/** Infinite bounds become this, so that every ray ends. An answer that reaches it has no finite optimum. */
export const UNBOUNDED: f64 = 1e6;
/** A weight this large hedges a near twin, or a mix without variance, along which the optimum is known only roughly. */
export const DOUBTFUL_WEIGHT: f64 = 1e3;
/** A scaled row may miss its limit by this much, so that three caps of 1/3 still total 1. */
export const SHORTFALL: f64 = 1e-12;
/** Above this Σ|x|, the rounding of a total outgrows `SHORTFALL`, and misses are judged relative to it. */
const LARGE_WEIGHTS: f64 = 100;

/** Whether a weight is so large that only the stand-in for an infinite bound can have held it. */
export function isEndless(x: Doubles, n: i32): bool {
  return largestMagnitude(x, n) >= 0.5 * UNBOUNDED;
}

/** The unit in which a scaled row's miss is judged at these weights. */
export function missUnit(x: Doubles, n: i32): f64 {
  return larger(1, absoluteSum(x, n) / LARGE_WEIGHTS);
}

/** A convex set of weights: low ≤ x ≤ high, and each row within its limits. Row 0 is their sum. */
@final
export class Limits {
  hasKinks: bool = false;
  /** The last variables are no weights, but the amounts by which rows may be passed. Row 0 leaves them out. */
  slacks: i32 = 0;
  private readonly addresses: Ints;

  constructor(
    public n: i32,
    readonly low: Doubles,
    readonly high: Doubles,
    public rows: i32,
    spareRows: i32 = 0,
  ) {
    this.addresses = ints(rows + spareRows);
    for (let r = 0; r < rows; r++) this.addresses[r] = 0;
  }

  row(index: i32): Row {
    return changetype<Row>(this.addresses[index]);
  }

  has(index: i32): bool {
    return this.addresses[index] !== 0;
  }

  set(index: i32, row: Row): void {
    this.addresses[index] = changetype<i32>(row);
    this.hasKinks = this.hasKinks || row.hasKinks;
  }

  /** The sum that weights take where they are free to choose: the nearest to 1. */
  get usualSum(): f64 {
    return clamp(1, this.row(0).min, this.row(0).max);
  }

  /** Moves each weight to the nearest that its bounds allow. */
  clamp(out: Doubles, x: Doubles): void {
    const n = this.n;
    const low = this.low;
    const high = this.high;
    let i = 0;
    for (; i + 2 <= n; i += 2) out.setPair(i, f64x2.pmin(high.pair(i), f64x2.pmax(low.pair(i), x.pair(i))));
    if (i < n) out[i] = clamp(x[i], low[i], high[i]);
  }

  /** The most by which the weights miss a bound or a scaled row. Up to `SHORTFALL`, they meet the limits. */
  violation(x: Doubles): f64 {
    const n = this.n;
    const low = this.low;
    const high = this.high;
    let misses = f64x2.splat(0);
    let i = 0;
    for (; i + 2 <= n; i += 2)
      misses = f64x2.pmax(
        misses,
        f64x2.pmax(f64x2.sub(low.pair(i), x.pair(i)), f64x2.sub(x.pair(i), high.pair(i))),
      );
    let miss = largestLane(misses);
    if (i < n) miss = larger(miss, larger(low[i] - x[i], x[i] - high[i]));
    for (let r = 0; r < this.rows; r++) miss = larger(miss, this.row(r).miss(x, n));
    return miss > 0 ? miss / missUnit(x, n) : 0;
  }

  /** Makes each slack the least that its row needs, which is the first to hold it. No other row or gain is the worse for that. */
  tighten(x: Doubles): void {
    const n = this.n;
    fill(x.from(n - this.slacks), 0, this.slacks);
    for (let j = n - this.slacks; j < n; j++) {
      let r = 0;
      while (this.row(r).coefficients[j] === 0) r++;
      const row = this.row(r);
      const rate = row.coefficients[j];
      const need = ((rate < 0 ? row.max : row.min) - row.total(x, n)) / rate;
      x[j] = need > 0.1 * SHORTFALL ? smaller(need, UNBOUNDED) : 0;
    }
  }

  /** The same rows, with room for other bounds. */
  withOwnBounds(): Limits {
    const limits = new Limits(this.n, doubles(this.n), doubles(this.n), this.rows);
    limits.slacks = this.slacks;
    for (let r = 0; r < this.rows; r++) limits.set(r, this.row(r));
    return limits;
  }
}
