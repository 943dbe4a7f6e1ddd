import { Doubles, doubles, Ints, ints, NONE } from "../linalg/arrays";
import { Matrix } from "../linalg/matrix";
import { absoluteDot, copy, dot, largestMagnitude } from "../linalg/vector";
import { Model } from "../moments/model";
import { Limits } from "../problem/limits";
import { Row } from "../problem/row";
import { Problem } from "./problem";

/** A problem on some of its assets, the members. All others stay where they are, as one fixed asset after them. */
@final
export class Subproblem {
  size: i32 = 0;
  readonly members: Ints;
  readonly isMember: Ints;
  readonly problem: Problem;
  readonly covariance: Matrix = new Matrix();
  readonly weights: Doubles;
  /** The outsiders' weights, with 0 for each member. */
  private readonly outside: Doubles;
  /** The members whose covariances are known. */
  private known: i32 = 0;

  constructor(
    private readonly whole: Problem,
    readonly mostMembers: i32,
  ) {
    const n = whole.limits.n;
    const limits = new Limits(0, doubles(n + 1), doubles(n + 1), whole.limits.rows);
    for (let r = 0; r < whole.limits.rows; r++) limits.add(rowLike(whole.limits.row(r), n + 1));
    const problem = new Problem(limits, rowLike(whole.gain, n + 1), doubles(n + 1));
    if (whole.benchmarkProduct !== NONE) problem.benchmarkProduct = doubles(n + 1);
    this.problem = problem;
    this.members = ints(n);
    this.isMember = ints(n);
    this.weights = doubles(n + 1);
    this.outside = doubles(n);
  }

  clear(): void {
    this.size = this.known = 0;
    for (let i = 0; i < this.whole.limits.n; i++) this.isMember[i] = 0;
  }

  admit(i: i32): void {
    this.members[this.size++] = i;
    this.isMember[i] = 1;
  }

  /** Takes the members' data at these weights. Returns whether any outsider is held: then `couple` must follow. */
  describe(weights: Doubles, model: Model): bool {
    const whole = this.whole;
    const part = this.problem;
    const n = whole.limits.n;
    const size = this.size;
    this.covariance.grow(size + 1, this.known, this.mostMembers + 1);
    if (this.known < size) model.extendBlock(this.covariance, this.members, this.known, size);
    this.known = size;
    copy(this.outside, weights, n);
    for (let k = 0; k < size; k++) this.outside[this.members[k]] = 0;
    const holdsOutsiders = largestMagnitude(this.outside, n) > 0;
    part.limits.n = size + i32(holdsOutsiders || whole.hasKinks);
    this.gather(this.weights, weights, 1);
    this.gather(part.limits.low, whole.limits.low, 1);
    this.gather(part.limits.high, whole.limits.high, 1);
    this.gather(part.risk, whole.risk, holdsOutsiders ? absoluteDot(this.outside, whole.risk, n) : 0);
    this.restrict(part.gain, whole.gain);
    for (let r = 0; r < whole.limits.rows; r++) this.restrict(part.limits.row(r), whole.limits.row(r));
    for (let k = 0; k <= size; k++) this.covariance.row(k)[size] = this.covariance.row(size)[k] = 0;
    if (whole.benchmarkProduct === NONE) return holdsOutsiders;
    this.gather(part.benchmarkProduct, whole.benchmarkProduct, dot(this.outside, whole.benchmarkProduct, n));
    part.benchmarkVariance = whole.benchmarkVariance;
    part.benchmarkRisk = whole.benchmarkRisk;
    part.maxTrackingVariance = whole.maxTrackingVariance;
    return holdsOutsiders;
  }

  /** Finds the outsiders' covariance with each member from Sx, where x is any point with their weights. */
  couple(x: Doubles, product: Doubles, spare: Doubles): void {
    const size = this.size;
    const last = this.covariance.row(size);
    this.gather(spare, x, 0);
    for (let k = 0; k < size; k++) {
      const row = this.covariance.row(k);
      last[k] = row[size] = product[this.members[k]] - dot(row, spare, size);
    }
    last[size] = dot(this.outside, product, this.whole.limits.n) - dot(last, spare, size);
  }

  /** Writes the members' values back to their places among all assets. */
  scatter(out: Doubles, values: Doubles): void {
    for (let k = 0; k < this.size; k++) out[this.members[k]] = values[k];
  }

  private gather(out: Doubles, values: Doubles, outsiders: f64): void {
    for (let k = 0; k < this.size; k++) out[k] = values[this.members[k]];
    out[this.size] = outsiders;
  }

  private restrict(part: Row, row: Row): void {
    const n = this.whole.limits.n;
    let outsiders = this.problem.limits.n > this.size ? dot(row.coefficients, this.outside, n) : 0;
    part.min = row.min;
    part.max = row.max;
    part.scale = row.scale;
    if (row.hasKinks) {
      for (let i = 0; i < n; i++)
        outsiders += f64(1 - this.isMember[i]) * row.rates[i] * abs(this.outside[i] - row.kinks[i]);
      this.gather(part.rates, row.rates, 0);
      this.gather(part.kinks, row.kinks, 0);
    }
    this.gather(part.coefficients, row.coefficients, outsiders);
  }
}

function rowLike(row: Row, capacity: i32): Row {
  return row.hasKinks
    ? new Row(doubles(capacity), doubles(capacity), doubles(capacity))
    : new Row(doubles(capacity));
}
