import { Doubles, doubles } from "./arrays";
import { Matrix } from "./matrix";
import { Sparse } from "./sparse";
import { dot, fill } from "./vector";

/** S = GGᵀ + diag(d), where G has `rank` columns. In a factor model they are the loadings on uncorrelated factors of unit variance. */
@final
export class LowRank {
  private readonly exposures: Doubles;

  constructor(
    readonly loadings: Matrix,
    readonly rank: i32,
    readonly diagonal: Doubles,
  ) {
    this.exposures = doubles(rank);
  }

  /** out = Gᵀx. */
  expose(out: Doubles, x: Sparse): void {
    this.loadings.multiply(out, x, this.rank);
  }

  /** out += Gy. */
  addLoadings(out: Doubles, y: Doubles, n: i32): void {
    const rank = this.rank;
    const stride = this.loadings.stride;
    for (let i = 0, row = this.loadings.values; i < n && rank > 0; i++, row = row.from(stride))
      out[i] += inline.always(dot(row, y, rank));
  }

  /** out += Sx. */
  addProduct(out: Doubles, x: Sparse, n: i32): void {
    this.expose(this.exposures, x);
    this.addLoadings(out, this.exposures, n);
    for (let k = 0; k < x.count; k++) out[x.indices[k]] += this.diagonal[x.indices[k]] * x.values[k];
  }

  entry(i: i32, j: i32): f64 {
    return dot(this.loadings.row(i), this.loadings.row(j), this.rank) + (i === j ? this.diagonal[i] : 0);
  }

  /** xᵀSx. */
  quadratic(x: Sparse): f64 {
    this.expose(this.exposures, x);
    let total = dot(this.exposures, this.exposures, this.rank);
    for (let k = 0; k < x.count; k++) total += this.diagonal[x.indices[k]] * x.values[k] * x.values[k];
    return total;
  }
}

export function identity(n: i32): LowRank {
  const ones = doubles(n);
  fill(ones, 1, n);
  return new LowRank(new Matrix(), 0, ones);
}
