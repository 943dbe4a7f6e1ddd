import { Doubles, doubles, zeros } from "../linalg/arrays";
import { Lanczos } from "../linalg/lanczos";
import { LowRank } from "../linalg/low-rank";
import { Matrix, padded, TILE } from "../linalg/matrix";
import { dot, fill } from "../linalg/vector";
import { componentsReadMatrix } from "../plan";
import { Estimator } from "./estimator";
import { FactorModel } from "./factor-model";
import { Model } from "./model";
import { ReturnsModel } from "./returns-model";

/** Under this share of an asset's variance, what the components leave is their rounding. */
const EXPLAINED: f64 = 1e-12;

/** The largest principal components of a window's covariance as factors, with the rest of each variance as specific. */
@final
class PcaModel extends FactorModel {
  private readonly lanczos: Lanczos<Model>;

  constructor(
    private readonly source: ReturnsModel,
    factors: LowRank,
  ) {
    super(source.mean, source.n, factors);
    this.lanczos = new Lanczos<Model>(source.n);
  }

  original(): Model {
    return this.source;
  }

  select(start: i32, end: i32): void {
    const source = this.source;
    const factors = this.factors;
    const rank = factors.rank;
    source.select(start, end);
    const trace = dot(source.risk, source.risk, this.n);
    if (trace > 0 && trace < Infinity) this.lanczos.writeRoots(factors.loadings, rank, source, trace);
    for (let i = 0; i < this.n; i++) {
      const loadings = factors.loadings.row(i);
      const variance = source.risk[i] * source.risk[i];
      if (source.isConstant[i]) fill(loadings, 0, rank);
      const rest = variance - dot(loadings, loadings, rank);
      factors.diagonal[i] = rest <= EXPLAINED * variance ? 0 : rest;
    }
    this.measure();
  }
}

/** A model that `select` must give its rows. */
export function pcaModel(
  data: Doubles,
  n: i32,
  estimator: Estimator,
  count: i32,
  prefersMatrix: bool,
  slides: bool,
): Model {
  const rank = min(count, n);
  const loadings = Matrix.over(zeros((n + TILE) * padded(rank)), padded(rank));
  const source = new ReturnsModel(
    data,
    doubles(n),
    n,
    estimator,
    prefersMatrix || componentsReadMatrix(n, rank),
    slides,
  );
  return new PcaModel(source, new LowRank(loadings, rank, zeros(n)));
}
