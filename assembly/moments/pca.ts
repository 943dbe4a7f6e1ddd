import { Doubles, doubles, zeros } from "../linalg/arrays";
import { Lanczos } from "../linalg/lanczos";
import { LowRank } from "../linalg/low-rank";
import { Matrix, padded, TILE } from "../linalg/matrix";
import { dot, fill } from "../linalg/vector";
import { componentsFormProducts } from "../plan";
import { Estimator } from "./estimator";
import { FactorModel } from "./factor-model";
import { Model } from "./model";
import { ReturnsModel } from "./returns-model";

/** Under this share of an asset's variance, what the components leave is their rounding. */
const EXPLAINED: f64 = 1e-12;

/** The largest principal components of a window's covariance as factors, with the rest of each variance as specific. */
@final
class PcaModel extends FactorModel {
  private readonly lanczos: Lanczos<PcaModel>;
  /** Where rows are few, their products with each other, which have the same eigenvalues. */
  private gram: Matrix | null = null;
  private readonly vectors: Doubles;

  constructor(
    private readonly source: ReturnsModel,
    factors: LowRank,
  ) {
    super(source.mean, source.n, factors);
    this.lanczos = new Lanczos<PcaModel>(source.n);
    this.vectors = doubles(2 * source.n);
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
    if (trace > 0 && trace < Infinity) this.findLoadings(trace);
    for (let i = 0; i < this.n; i++) {
      const loadings = factors.loadings.row(i);
      const variance = source.risk[i] * source.risk[i];
      if (source.isConstant[i]) fill(loadings, 0, rank);
      const rest = variance - dot(loadings, loadings, rank);
      factors.diagonal[i] = rest <= EXPLAINED * variance ? 0 : rest;
    }
    this.measure();
  }

  /** The operator whose eigenvectors are wanted. */
  apply(out: Doubles, x: Doubles): void {
    const source = this.source;
    if (this.gram) (this.gram as Matrix).multiply(out, this.held.gather(x, source.count), source.count);
    else source.multiply(out, x);
  }

  private findLoadings(trace: f64): void {
    const n = this.n;
    const source = this.source;
    const rank = this.factors.rank;
    const vector = this.vectors;
    const loadings = vector.from(n);
    const gram = !source.isFormed && source.count < n && componentsFormProducts(source.count, rank);
    this.gram = gram ? source.rowProducts() : null;
    this.lanczos.find(rank, this, gram ? source.count : n, gram ? trace * source.divisor : trace);
    for (let k = 0; k < rank; k++) {
      const share = this.lanczos.takeNext(vector);
      // The rows' eigenvector u gives the loadings Xcᵀu / √divisor.
      if (gram) source.mixRows(loadings, vector);
      const unit = sqrt(gram ? 1.0 / source.divisor : share * trace);
      for (let i = 0; i < n; i++) this.factors.loadings.row(i)[k] = unit * (gram ? loadings[i] : vector[i]);
    }
  }
}

/** A model that `select` must give its window. Only the cheaper way is chosen by `rows`. */
export function pcaModel(
  data: Doubles,
  rows: i32,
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
    prefersMatrix || (n <= rows && componentsFormProducts(n, rank)),
    slides,
  );
  return new PcaModel(source, new LowRank(loadings, rank, zeros(n)));
}
