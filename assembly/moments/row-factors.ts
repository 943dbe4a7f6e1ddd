import { doubles, Ints } from "../linalg/arrays";
import { LowRank } from "../linalg/low-rank";
import { Matrix } from "../linalg/matrix";
import { fill } from "../linalg/vector";
import { Estimator, Sample } from "./estimator";

/** Rows that are transposed together, so that the lines that they fill stay in the cache. */
const BAND: i32 = 16;

/** A linear estimate is a factor model: each centred row is a factor, and the ridge is every specific variance. */
@final
export class RowFactors {
  private last: LowRank | null = null;

  /** A constant asset gets no ridge. */
  describe(sample: Sample, estimator: Estimator, isConstant: Ints): LowRank {
    const n = sample.n;
    const count = sample.count;
    const factors = this.reserve(count, n);
    const root = sqrt(estimator.factor);
    for (let top = 0; top < count; top += BAND) {
      for (let i = 0, bottom = min(top + BAND, count); i < n; i++) {
        const loadings = factors.loadings.row(i);
        for (let t = top; t < bottom; t++) loadings[t] = root * (sample.rows[t * n + i] - sample.centre[i]);
      }
    }
    for (let i = 0; i < n; i++) {
      fill(factors.loadings.row(i).from(count), 0, factors.rank - count);
      factors.diagonal[i] = isConstant[i] ? 0 : estimator.ridge;
    }
    return factors;
  }

  /** The arena cannot free, so a window that grows gets a quarter more factors than it needs yet. */
  private reserve(count: i32, n: i32): LowRank {
    const last = this.last;
    if (last && last.rank >= count) return last;
    const rank = last ? count + (count >> 2) : count;
    const factors = new LowRank(Matrix.over(doubles(n * rank), rank), rank, doubles(n));
    this.last = factors;
    return factors;
  }
}
