import { Doubles, doubles, Ints, ints } from "../linalg/arrays";
import { copy, dot, sum } from "../linalg/vector";
import { Row } from "../problem/row";
import { GAIN, Problem } from "./problem";

/** A row with kinks, as the straight line that it is while each weight stays on its segment. */
@final
export class Tangent {
  /** On a kink, the mean of the slopes on its two sides. */
  readonly slopes: Doubles;
  /** On a kink, half the change of slope from below to above. Else 0. */
  readonly jumps: Doubles;
  /** What the size of a slope's terms exceeds the slope by. */
  readonly cancelled: Doubles;
  readonly intercepts: Doubles;

  constructor(capacity: i32) {
    this.slopes = doubles(capacity);
    this.jumps = doubles(capacity);
    this.cancelled = doubles(capacity);
    this.intercepts = doubles(capacity);
  }

  /** Follows weights from `first` up to `end` to their segments. */
  touch(row: Row, low: Doubles, high: Doubles, first: i32, end: i32): void {
    const sign = row.sign;
    for (let i = first; i < end; i++) {
      const curve = row.curves[i];
      const above = curve.above(low[i]);
      const below = curve.below(high[i]);
      const mean = 0.5 * (above.slope + below.slope);
      const slope = row.coefficients[i] + sign * mean;
      const jump = above.slope - mean;
      this.slopes[i] = slope;
      this.jumps[i] = sign * jump;
      this.cancelled[i] = abs(row.coefficients[i]) + abs(mean) + jump - abs(slope);
      this.intercepts[i] = sign * (above.value - above.slope * above.anchor + jump * low[i]);
    }
  }
}

/**
 * The range in which each variable may move without passing a bound or a kink. That of a fixed one is a point.
 * Within them the gain and all rows are linear, so the methods that step read no curve.
 */
@final
export class Segments {
  /** Of the weights, and then of any further variables, which their owner sets. */
  readonly low: Doubles;
  readonly high: Doubles;
  hasKinks: bool = false;
  /** Of the gain and then each row, once it has kinks. */
  private tangents: Ints = changetype<Ints>(0);

  constructor(
    private readonly problem: Problem,
    private readonly capacity: i32,
  ) {
    this.low = doubles(capacity);
    this.high = doubles(capacity);
  }

  /** Holds every weight where it is, in a problem that may have changed. */
  fixAll(x: Doubles): void {
    const problem = this.problem;
    const n = problem.limits.n;
    copy(this.low, x, n);
    copy(this.high, x, n);
    this.hasKinks = problem.hasKinks;
    if (!this.hasKinks) return;
    this.reserveTangents();
    this.touch(0, n);
  }

  fix(i: i32, weight: f64): void {
    this.low[i] = this.high[i] = weight;
    if (this.hasKinks) this.touch(i, i + 1);
  }

  /** Lets weight i move as far towards `low` and `high` as there is no kink. */
  widen(i: i32, weight: f64, low: f64, high: f64): void {
    this.low[i] = this.hasKinks ? this.problem.nextKink(i, weight, low) : low;
    this.high[i] = this.hasKinks ? this.problem.nextKink(i, weight, high) : high;
    if (this.hasKinks) this.touch(i, i + 1);
  }

  /** Of a row that has kinks, or of such a `GAIN`. */
  tangent(r: i32): Tangent {
    return changetype<Tangent>(this.tangents[r - GAIN]);
  }

  slopes(r: i32): Doubles {
    const row = this.problem.row(r);
    return row.hasKinks ? this.tangent(r).slopes : row.coefficients;
  }

  /** Of weight i in row r. On a kink, `side` is 1 above it and -1 below. */
  slopeBeside(r: i32, i: i32, side: f64): f64 {
    const slope = this.slopes(r)[i];
    return this.problem.row(r).hasKinks ? slope + side * this.tangent(r).jumps[i] : slope;
  }

  /** For weights that are on their segments. */
  total(r: i32, x: Doubles): f64 {
    const n = this.problem.limits.n;
    const linear = dot(this.slopes(r), x, n);
    return this.problem.row(r).hasKinks ? linear + sum(this.tangent(r).intercepts, n) : linear;
  }

  private touch(first: i32, end: i32): void {
    const problem = this.problem;
    for (let r = GAIN, rows = problem.limits.hasKinks ? problem.limits.rows : 0; r < rows; r++)
      if (problem.row(r).hasKinks) this.tangent(r).touch(problem.row(r), this.low, this.high, first, end);
  }

  private reserveTangents(): void {
    const rows = this.problem.limits.rows;
    if (changetype<usize>(this.tangents) === 0) {
      this.tangents = ints(rows - GAIN);
      for (let r = GAIN; r < rows; r++) this.tangents[r - GAIN] = 0;
    }
    for (let r = GAIN; r < rows; r++) {
      if (this.problem.row(r).hasKinks && this.tangents[r - GAIN] === 0)
        this.tangents[r - GAIN] = changetype<i32>(new Tangent(this.capacity));
    }
  }
}
