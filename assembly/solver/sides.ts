import { Doubles, doubles, Ints, ints } from "../linalg/arrays";
import { addScaled, larger, smaller } from "../linalg/vector";

/** The inequalities of an interior point: sign·variable - slope·weight - slack = level, each with its dual. */
@final
export class Sides {
  count: i32 = 0;
  readonly variables: Ints;
  readonly weights: Ints;
  readonly signs: Doubles;
  readonly slopes: Doubles;
  private readonly levels: Doubles;
  private readonly slacks: Doubles;
  private readonly duals: Doubles;
  private readonly slackSteps: Doubles;
  private readonly dualSteps: Doubles;
  /** What a slack starts at, at least, and slack·dual. */
  private firstSlack: f64 = 0;
  private firstProduct: f64 = 0;

  constructor(readonly capacity: i32) {
    this.variables = ints(capacity);
    this.weights = ints(capacity);
    this.signs = doubles(capacity);
    this.slopes = doubles(capacity);
    this.levels = doubles(capacity);
    this.slacks = doubles(capacity);
    this.duals = doubles(capacity);
    this.slackSteps = doubles(capacity);
    this.dualSteps = doubles(capacity);
  }

  clear(slack: f64, dual: f64): void {
    this.count = 0;
    this.firstSlack = slack;
    this.firstProduct = slack * dual;
  }

  add(point: Doubles, variable: i32, sign: f64, level: f64, weight: i32 = 0, slope: f64 = 0): void {
    const k = this.count++;
    this.variables[k] = variable;
    this.weights[k] = weight;
    this.signs[k] = sign;
    this.slopes[k] = slope;
    this.levels[k] = level;
    this.slacks[k] = larger(abs(this.valueAt(k, point) - level), this.firstSlack);
    this.duals[k] = this.firstProduct / this.slacks[k];
    this.slackSteps[k] = this.dualSteps[k] = 0;
  }

  /** The curvature that side k adds along its value. */
  stiffness(k: i32): f64 {
    return this.duals[k] / this.slacks[k];
  }

  /** The mean of slack·dual, this far along the step. */
  complementarity(length: f64): f64 {
    let total = 0.0;
    for (let k = 0; k < this.count; k++)
      total += (this.slacks[k] + length * this.slackSteps[k]) * (this.duals[k] + length * this.dualSteps[k]);
    return total / f64(this.count);
  }

  /** Adds the forces that aim each slack·dual at `target`. One that is not 0 is corrected for the last step's curvature. */
  push(forces: Doubles, point: Doubles, target: f64): void {
    for (let k = 0; k < this.count; k++) {
      const aim = target === 0 ? 0 : (target - this.slackSteps[k] * this.dualSteps[k]) / this.slacks[k];
      this.slackSteps[k] = this.valueAt(k, point) - this.levels[k] - this.slacks[k];
      this.dualSteps[k] = aim;
      const force = aim - this.stiffness(k) * this.slackSteps[k];
      forces[this.variables[k]] += this.signs[k] * force;
      forces[this.weights[k]] -= this.slopes[k] * force;
    }
  }

  /** Follows the step that those forces cause. Returns the longest length, up to 1, that keeps all positive. */
  follow(step: Doubles): f64 {
    let length = 1.0;
    for (let k = 0; k < this.count; k++) {
      this.slackSteps[k] += this.valueAt(k, step);
      this.dualSteps[k] -= this.duals[k] * (1.0 + this.slackSteps[k] / this.slacks[k]);
      if (this.slackSteps[k] < 0) length = smaller(length, -this.slacks[k] / this.slackSteps[k]);
      if (this.dualSteps[k] < 0) length = smaller(length, -this.duals[k] / this.dualSteps[k]);
    }
    return length;
  }

  move(length: f64): void {
    addScaled(this.slacks, this.slacks, length, this.slackSteps, this.count);
    addScaled(this.duals, this.duals, length, this.dualSteps, this.count);
  }

  private valueAt(k: i32, point: Doubles): f64 {
    return this.signs[k] * point[this.variables[k]] - this.slopes[k] * point[this.weights[k]];
  }
}
