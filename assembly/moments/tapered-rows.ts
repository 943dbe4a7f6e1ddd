import { Doubles, doubles, NONE } from "../linalg/arrays";
import { addScaled, copy, dot, scale, sum } from "../linalg/vector";
import { Decay } from "./decay";
import { Estimator } from "./estimator";
import { columnMeans } from "./rows";

/** Rows that count for less with age, as a copy for code that takes all rows alike. */
@final
export class TaperedRows {
  /** Of the last `taper`, with weights p that sum to 1: 1 / Σp², and Σp·‖row - weighted mean‖⁴. */
  effectiveCount: f64 = 0;
  fourthMoment: f64 = 0;
  /** Each p times the number of rows, where those are probabilities. */
  chances: Doubles = NONE;
  private values: Doubles = NONE;
  private capacity: i32 = 0;
  private readonly decay: Decay;
  private readonly mean: Doubles;
  private readonly offset: Doubles;

  constructor(
    private readonly n: i32,
    private readonly estimator: Estimator,
  ) {
    this.decay = new Decay(estimator.taper, n, estimator.probabilities);
    this.mean = doubles(n);
    this.offset = doubles(n);
  }

  /** Returns rows whose mean product about their mean is the weighted one. That mean is the plain one, unless the weights are probabilities. */
  taper(rows: Doubles, count: i32): Doubles {
    const n = this.n;
    const decay = this.decay;
    if (count > this.capacity) {
      this.capacity = max(count, 2 * this.capacity);
      this.values = doubles(this.capacity * n);
      if (this.estimator.hasProbabilities) this.chances = doubles(this.capacity);
    }
    const centre = this.offset;
    columnMeans(this.mean, rows, count, n);
    decay.weigh(centre, this.mean, rows, count);
    const unit = sqrt(f64(count) / decay.total);
    if (this.chances !== NONE) {
      copy(this.mean, centre, n);
      for (let t = 0; t < count; t++) this.chances[t] = unit * decay.roots[t] * (unit * decay.roots[t]);
    }
    let fourthPowers = 0.0;
    for (let t = 0; t < count; t++) {
      const row = this.values.from(t * n);
      addScaled(row, rows.from(t * n), -1.0, centre, n);
      const weighted = decay.roots[t] * dot(row, row, n);
      fourthPowers += weighted * weighted;
      scale(row, unit * decay.roots[t], row, n);
    }
    this.effectiveCount = (decay.total * decay.total) / decay.squaredTotal;
    this.fourthMoment = fourthPowers / decay.total;
    this.recentre(count, unit);
    return this.values;
  }

  /**
   * Each column is orthogonal to the weights' roots. The reflection that turns those into a constant gives it a mean
   * of 0 and keeps all products. Subtracting its mean would change them, by more or less as old rows come and go.
   */
  private recentre(count: i32, unit: f64): void {
    const n = this.n;
    const roots = this.decay.roots;
    const meanRoot = (unit * sum(roots, count)) / f64(count);
    columnMeans(this.offset, this.values, count, n);
    for (let t = 0; t < count; t++) {
      const row = this.values.from(t * n);
      addScaled(row, row, -(1.0 + unit * roots[t]) / (1.0 + meanRoot), this.offset, n);
      addScaled(row, row, 1.0, this.mean, n);
    }
  }
}
