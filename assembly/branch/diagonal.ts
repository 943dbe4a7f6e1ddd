import { Doubles, doubles } from "../linalg/arrays";
import { Cholesky } from "../linalg/cholesky";
import { Matrix } from "../linalg/matrix";
import { addScaled, copy, fill, larger } from "../linalg/vector";
import { countWork } from "../solver/work";

/** Each sweep lets the diagonal come this much nearer to making S - D singular. */
const SHRINK: f64 = 0.7;
const SWEEPS: i32 = 14;
/** An asset of whose variance the others leave less than this share has none of its own to speak of. */
const SINGULAR: f64 = 1e-9;

/** Splits a covariance S into a diagonal D, as large as may be, and a rest S - D that is positive definite. */
@final
export class DiagonalSplit {
  /** (S - D)⁻¹. */
  private readonly inverse: Doubles;
  private readonly column: Doubles;
  private readonly cholesky: Cholesky;

  constructor(
    private readonly n: i32,
    private readonly diagonal: Doubles,
  ) {
    this.inverse = doubles(n * n);
    this.column = doubles(n);
    this.cholesky = new Cholesky(n);
  }

  /**
   * Raises Σ importance·D by coordinate steps on a log-determinant barrier (Dong, 2016), which keeps the
   * rest positive definite at every step. Returns false if S is singular.
   */
  fit(covariance: Matrix, importance: Doubles): bool {
    const n = this.n;
    const column = this.column;
    if (!this.invert(covariance)) return false;
    fill(this.diagonal, 0, n);
    countWork(f64(SWEEPS) * f64(n) * f64(n) * f64(n));
    let barrier = 0.0;
    for (let i = 0; i < n; i++) barrier = larger(barrier, importance[i] / this.inverse[i * n + i]);
    for (let sweep = 0; sweep < SWEEPS; sweep++) {
      barrier *= SHRINK;
      for (let i = 0; i < n; i++) {
        copy(column, this.inverse.from(i * n), n);
        const change = larger(1.0 / column[i] - barrier / importance[i], -this.diagonal[i]);
        if (change === 0) continue;
        const factor = change / (1.0 - change * column[i]);
        this.diagonal[i] += change;
        for (let j = 0; j < n; j++)
          addScaled(this.inverse.from(j * n), this.inverse.from(j * n), factor * column[j], column, n);
      }
    }
    return true;
  }

  private invert(covariance: Matrix): bool {
    const n = this.n;
    const factor = this.cholesky.begin(n);
    for (let i = 0; i < n; i++) {
      copy(factor.row(i), covariance.row(i), n);
      this.column[i] = SINGULAR * covariance.row(i)[i];
    }
    if (this.cholesky.factorize(this.column) >= 0) return false;
    fill(this.inverse, 0, n * n);
    for (let i = 0; i < n; i++) {
      const row = this.inverse.from(i * n);
      row[i] = 1;
      this.cholesky.forward(row);
      this.cholesky.backward(row);
    }
    return true;
  }
}
