/** A model's covariance as a diagonal D plus GGᵀ. The larger D is, the nearer the search's bounds are to its orders. */
import { Doubles, doubles, zeros } from "../linalg/arrays";
import { Cholesky } from "../linalg/cholesky";
import { Matrix } from "../linalg/matrix";
import { scramble } from "../linalg/select";
import { copy, dot, fill, scale } from "../linalg/vector";
import { writeRoot } from "../moments/factor-model";

/** Variances are raised by this share, so that twins and cash leave a factor. */
const RAISED: f64 = 1e-11;
/** An asset of whose variance the others leave less than this share has none of its own. */
const SINGULAR: f64 = 1e-6;
const POWER_STEPS: i32 = 30;
/** The power method overstates how far D can go, so D is cut by this factor until S - D has a factor. */
const BACK_OFF: f64 = 0.96;
const MOST_BACK_OFFS: i32 = 30;

/**
 * Scales one of two shapes as far as S - D allows: the variance that the other assets leave to each, or equal ones,
 * as shrinkage adds. `DiagonalSplit` takes far longer, and leaves some assets none, which voids the bound.
 */
@final
class Splitter {
  private readonly cholesky: Cholesky;
  private readonly spare: Doubles;

  constructor(
    private readonly covariance: Matrix,
    private readonly n: i32,
  ) {
    this.cholesky = new Cholesky(n);
    this.spare = doubles(n);
  }

  writeDiagonal(out: Doubles): void {
    const n = this.n;
    const equal = doubles(n);
    fill(out, 0, n);
    if (!this.factorize(out, RAISED)) return;
    for (let i = 0; i < n; i++) {
      fill(this.spare, 0, n);
      this.spare[i] = 1;
      this.cholesky.forward(this.spare);
      const left = 1.0 / dot(this.spare, this.spare, n);
      const variance = this.covariance.row(i)[i];
      equal[i] = f64(variance > 0 && left > SINGULAR * variance);
      out[i] = equal[i] * left;
    }
    this.maximise(out);
    this.maximise(equal);
    let lead = 0.0;
    for (let i = 0; i < n; i++) if (out[i] > 0) lead += out[i] / equal[i] - equal[i] / out[i];
    if (lead < 0) copy(out, equal, n);
    for (let tries = 0; tries < MOST_BACK_OFFS; tries++) {
      scale(out, BACK_OFF, out, n);
      if (this.factorize(out, RAISED)) return;
    }
    fill(out, 0, n);
  }

  /** Writes the rows of Gᵀ, and returns their number. */
  writeFactors(out: Doubles, diagonal: Doubles): i32 {
    const n = this.n;
    if (!this.factorize(diagonal, 0)) return writeRoot(out, this.writeRest(doubles(n * n), diagonal), n);
    const factor = this.cholesky.factor;
    for (let i = 0; i < n; i++) copy(out.from(i * n + i), factor.row(i).from(i), n - i);
    return n;
  }

  writeRest(out: Doubles, diagonal: Doubles): Doubles {
    for (let i = 0, n = this.n; i < n; i++) {
      copy(out.from(i * n), this.covariance.row(i), n);
      out[i * n + i] -= diagonal[i];
    }
    return out;
  }

  /** S - D, raised. Unraised, a pivot that is only rounding fails. */
  private factorize(diagonal: Doubles, raised: f64): bool {
    const factor = this.cholesky.begin(this.n);
    for (let i = 0; i < this.n; i++) {
      const variance = this.covariance.row(i)[i];
      copy(factor.row(i), this.covariance.row(i), this.n);
      factor.row(i)[i] += raised * (variance > 0 ? variance : 1.0) - diagonal[i];
      this.spare[i] = raised > 0 ? 0 : RAISED * variance;
    }
    return this.cholesky.factorize(this.spare) < 0;
  }

  /** Divides a diagonal by about the largest eigenvalue of S⁻¹ times it. */
  private maximise(diagonal: Doubles): void {
    const n = this.n;
    const x = this.spare;
    let growth = 1.0;
    for (let i = 0; i < n; i++) x[i] = scramble(i) - 0.5;
    for (let step = 0; step < POWER_STEPS && growth > 0; step++) {
      for (let i = 0; i < n; i++) x[i] *= sqrt(diagonal[i]) / growth;
      this.cholesky.forward(x);
      this.cholesky.backward(x);
      for (let i = 0; i < n; i++) x[i] *= sqrt(diagonal[i]);
      growth = sqrt(dot(x, x, n));
    }
    if (growth > 0) scale(diagonal, 1.0 / growth, diagonal, n);
  }
}

/** Writes D; then G, in rows of its rank, which it returns; and then GGᵀ. `out` needs room for a rank of n. */
export function splitCovariance(out: Doubles, covariance: Doubles, n: i32): i32 {
  const loadings = out.from(n);
  const splitter = new Splitter(Matrix.over(covariance, n), n);
  const root = zeros(n * n);
  splitter.writeDiagonal(out);
  const rank = splitter.writeFactors(root, out);
  for (let i = 0; i < n; i++) for (let j = 0; j < rank; j++) loadings[i * rank + j] = root[j * n + i];
  splitter.writeRest(loadings.from(n * rank), out);
  return rank;
}
