import { Curve, Curves, NO_CURVES } from "../curves/curve";
import { Doubles, doubles, Ints, ints, NONE } from "../linalg/arrays";
import { Matrix } from "../linalg/matrix";
import { absoluteDot, copy, dot, largestMagnitude } from "../linalg/vector";
import { Model } from "../moments/model";
import { Limits } from "../problem/limits";
import { Row } from "../problem/row";
import { Problem } from "./problem";
import { Quadratic } from "./quadratic";

/** A problem on some of its weights, the members. All others stay where they are, as one fixed weight after them. */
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
  /** The curve of the outsiders, whose part of each row is a constant. */
  private readonly flat: Curve;
  /** The members whose covariances are known. */
  private known: i32 = 0;

  constructor(
    private readonly whole: Problem,
    readonly mostMembers: i32,
  ) {
    const n = whole.limits.n;
    const limits = new Limits(0, doubles(n + 1), doubles(n + 1), whole.limits.rows);
    for (let r = 0; r < whole.limits.rows; r++) limits.set(r, rowLike(whole.limits.row(r), n + 1));
    const problem = new Problem(limits, rowLike(whole.gain, n + 1), doubles(n + 1));
    problem.isStep = whole.isStep;
    if (whole.pull !== NONE) problem.pull = doubles(n + 1);
    for (let k = 0; k < whole.riskLimits; k++) {
      const pull = whole.riskLimit(k).pull;
      const risk = new Quadratic();
      risk.pull = pull === whole.pull ? problem.pull : pull === NONE ? NONE : doubles(n + 1);
      problem.addRiskLimit(risk);
    }
    this.flat = Curve.withRoom(1).add(-Infinity, Infinity);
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
    this.restrictPull(part.pull, whole.pull);
    part.pullSize = whole.pullSize;
    for (let k = 0; k < whole.riskLimits; k++) this.restrictRisk(part.riskLimit(k), whole.riskLimit(k));
    return holdsOutsiders;
  }

  /** Gives the whole problem the members' answer, and the multipliers and values of its limits on risk. */
  answer(weights: Doubles): void {
    this.scatter(weights, this.weights);
    for (let k = 0; k < this.whole.riskLimits; k++) {
      this.whole.riskLimit(k).multiplier = this.problem.riskLimit(k).multiplier;
      this.whole.riskLimit(k).value = this.problem.riskLimit(k).value;
    }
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

  /** Writes the members' values back to their places among all weights. */
  scatter(out: Doubles, values: Doubles): void {
    for (let k = 0; k < this.size; k++) out[this.members[k]] = values[k];
  }

  gather(out: Doubles, values: Doubles, outsiders: f64): void {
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
        if (!this.isMember[i])
          outsiders += row.sign * row.curves[i].above(this.outside[i]).valueAt(this.outside[i]);
      for (let k = 0; k < this.size; k++) part.curves[k] = row.curves[this.members[k]];
      part.curves[this.size] = this.flat;
    }
    this.gather(part.coefficients, row.coefficients, outsiders);
  }

  private restrictRisk(part: Quadratic, risk: Quadratic): void {
    if (risk.pull !== this.whole.pull) this.restrictPull(part.pull, risk.pull);
    part.constant = risk.constant;
    part.pullSize = risk.pullSize;
    part.limit = risk.limit;
    part.price = risk.price;
    part.multiplier = risk.multiplier;
  }

  private restrictPull(part: Doubles, pull: Doubles): void {
    if (pull !== NONE) this.gather(part, pull, dot(this.outside, pull, this.whole.limits.n));
  }
}

function rowLike(row: Row, capacity: i32): Row {
  return new Row(doubles(capacity), row.hasKinks ? Curves.borrowing(capacity) : NO_CURVES, row.sign);
}
