/** The eigenproblem of diag(poles) + ρzzᵀ, whose eigenvalues are the roots of f(λ) = 1/ρ + Σ zⱼ² / (poleⱼ - λ). */
import { Doubles, doubles, Ints } from "./arrays";
import { Matrix } from "./matrix";
import { addLanes, dot, fill, multiplyAdd } from "./vector";

/** Most roots take four steps. Halving alone would reach the nearest that deflation leaves in fewer than this. */
const MOST_STEPS: i32 = 200;

/** The terms of f from the poles on one side of a root, and their derivative. */
@final
class Branch {
  value: f64 = 0;
  slope: f64 = 0;

  /** At λ = origin + shift. The origin is the nearest pole, which keeps each pole's distance exact. */
  evaluate(poles: Doubles, z: Doubles, count: i32, origin: f64, shift: f64): void {
    const origins = f64x2.splat(origin);
    const shifts = f64x2.splat(shift);
    let values = f64x2.splat(0);
    let slopes = values;
    let j = 0;
    for (; j + 2 <= count; j += 2) {
      const ratio = f64x2.div(z.pair(j), f64x2.sub(f64x2.sub(poles.pair(j), origins), shifts));
      values = multiplyAdd(values, ratio, z.pair(j));
      slopes = multiplyAdd(slopes, ratio, ratio);
    }
    const last = j < count ? z[j] / (poles[j] - origin - shift) : 0;
    this.value = addLanes(values) + (j < count ? last * z[j] : 0);
    this.slope = addLanes(slopes) + last * last;
  }
}

@final
export class SecularEquation {
  count: i32 = 0;
  /** Strictly ascending. */
  readonly poles: Doubles;
  /** None is 0, and their squares sum to at most 1. */
  readonly z: Doubles;
  private readonly spare: Doubles;
  private readonly below: Branch = new Branch();
  private readonly above: Branch = new Branch();

  constructor(most: i32) {
    this.poles = doubles(most);
    this.z = doubles(most);
    this.spare = doubles(most);
  }

  /** Writes the ascending eigenvalues, and the eigenvectors as rows with entry j at `places[j]`. Spends z. */
  solve(values: Doubles, vectors: Matrix, places: Ints, rho: f64): void {
    const count = this.count;
    const z = this.z;
    const spare = this.spare;
    for (let k = 0; k < count; k++) values[k] = this.findRoot(k, rho, vectors.row(k));
    this.refitZ(vectors);
    for (let k = 0; k < count; k++) {
      const row = vectors.row(k);
      for (let j = 0; j < count; j++) spare[j] = z[j] / row[j];
      const unit = 1.0 / sqrt(dot(spare, spare, count));
      for (let j = 0; j < count; j++) row[places[j]] = unit * spare[j];
    }
  }

  /** Returns the root above pole k, and writes each pole less that root. */
  private findRoot(k: i32, rho: f64, distances: Doubles): f64 {
    const poles = this.poles;
    const isLast = k + 1 === this.count;
    let origin = poles[k];
    let low = 0.0;
    let high = isLast ? 2.0 * rho : poles[k + 1] - origin;
    let shift = 0.5 * high;
    for (let step = 0; step < MOST_STEPS; step++) {
      this.below.evaluate(poles, this.z, k + 1, origin, shift);
      this.above.evaluate(poles.from(k + 1), this.z.from(k + 1), this.count - k - 1, origin, shift);
      const f = 1.0 / rho + this.below.value + this.above.value;
      if (step === 0 && f < 0 && !isLast) {
        origin = poles[k + 1];
        shift = -shift;
        high = 0;
      }
      if (abs(f) <= 4.0 * f64.EPSILON * (1.0 / rho - this.below.value + this.above.value)) break;
      if (f < 0) low = shift;
      else high = shift;
      let next =
        shift + this.stepToRoot(f, poles[k] - origin - shift, isLast ? 0 : poles[k + 1] - origin - shift);
      if (next === shift) break;
      if (!(next > low && next < high)) next = 0.5 * (low + high);
      shift = next;
    }
    for (let j = 0, count = this.count; j < count; j++) distances[j] = poles[j] - origin - shift;
    return origin + shift;
  }

  /** Li's middle way: each branch is replaced by its nearest pole and a constant. `upper` is 0 if there is none. */
  private stepToRoot(f: f64, lower: f64, upper: f64): f64 {
    const c = f - lower * this.below.slope - upper * this.above.slope;
    if (upper === 0) return (lower * f) / c;
    const a = (lower + upper) * f - lower * upper * (this.below.slope + this.above.slope);
    const b = lower * upper * f;
    const root = sqrt(abs(a * a - 4.0 * b * c));
    return a > 0 ? (2.0 * b) / (a + root) : (a - root) / (2.0 * c);
  }

  /** Takes the z for which the computed roots are exact: only then are the vectors orthogonal (Gu and Eisenstat). */
  private refitZ(distances: Matrix): void {
    const count = this.count;
    const poles = this.poles;
    const squares = this.spare;
    fill(squares, 1.0, count);
    for (let k = 0; k < count; k++) {
      const row = distances.row(k);
      const pole = poles[k];
      for (let j = 0; j < count; j++) squares[j] *= j === k ? row[j] : row[j] / (poles[j] - pole);
    }
    for (let j = 0; j < count; j++) this.z[j] = copysign(sqrt(abs(squares[j])), this.z[j]);
  }
}
