import { Doubles, doubles, NONE } from "../linalg/arrays";
import { Matrix } from "../linalg/matrix";
import { addScaled, dot, larger } from "../linalg/vector";
import { Estimator } from "./estimator";
import { ReturnsModel } from "./returns-model";
import { columnMeans } from "./rows";
import { SeriesRegression } from "./series-regression";

/**
 * Shrunk moments whose last column is a benchmark's returns. Shrinking that too would give it a risk of its own, which
 * no portfolio could follow. So the assets are estimated alone, and the series is a mix b of them plus independent
 * noise: its covariances are Sb. Nobody can hold it, so only products and the whole matrix have them, and blocks do not.
 */
@final
export class SeriesModel extends ReturnsModel {
  private readonly series: Doubles;
  private readonly mix: Doubles;
  private readonly expanded: Doubles;
  private regression: SeriesRegression | null = null;
  /** Whether `mix` is that of the present window. */
  private isFitted: bool = false;

  /** Moves the series out of the `count` rows of `data`, and leaves zeros. */
  constructor(data: Doubles, count: i32, n: i32, estimator: Estimator, prefersMatrix: bool, slides: bool) {
    super(data, doubles(n), n, estimator, prefersMatrix, slides);
    this.series = doubles(count);
    this.mix = doubles(n);
    this.expanded = doubles(n);
    this.sample.assets = n - 1;
    for (let t = 0; t < count; t++) {
      this.series[t] = data[t * n + n - 1];
      data[t * n + n - 1] = 0;
    }
  }

  select(start: i32, end: i32): void {
    this.isFitted = false;
    super.select(start, end);
    const count = this.count;
    let regression = this.regression;
    // The arena cannot free, so room for an expanding window doubles.
    if (!regression || count > regression.mostRows)
      regression = new SeriesRegression(regression ? 2 * count : count, this.n, this.estimator);
    this.regression = regression;
    regression.fit(this.mix, this.window, this.series.from(start), count, this.isConstant);
    this.isFitted = true;
    this.describeSeries();
  }

  matrix(): Matrix {
    if (this.isFormed) return this.covariance;
    const covariance = super.matrix();
    if (this.isFitted) this.describeSeries();
    return covariance;
  }

  multiply(out: Doubles, x: Doubles): void {
    const last = this.n - 1;
    const held = x[last];
    addScaled(this.expanded, x, held, this.mix, this.n);
    this.expanded[last] = 0;
    super.multiply(out, this.expanded);
    out[last] = dot(out, this.mix, last) + held * (this.regression as SeriesRegression).residualVariance;
  }

  /** Overwrites what the estimate made of the column of zeros. */
  private describeSeries(): void {
    const last = this.n - 1;
    const covariances = this.expanded;
    super.multiply(covariances, this.mix);
    const variance =
      dot(covariances, this.mix, last) + (this.regression as SeriesRegression).residualVariance;
    const series = this.series.from(this.start);
    if (this.chances === NONE) columnMeans(this.mean.from(last), series, this.count, 1);
    else this.mean[last] = dot(series, this.chances, this.count) / f64(this.count);
    this.risk[last] = sqrt(larger(0, variance));
    this.constants -= this.isConstant[last];
    this.isConstant[last] = 0;
    if (!this.isFormed) return;
    covariances[last] = variance;
    for (let i = 0; i <= last; i++)
      this.covariance.row(i)[last] = this.covariance.row(last)[i] = covariances[i];
  }
}

export function seriesModel(
  data: Doubles,
  count: i32,
  n: i32,
  estimator: Estimator,
  prefersMatrix: bool,
  slides: bool,
): SeriesModel {
  const model = new SeriesModel(data, count, n, estimator, prefersMatrix, slides);
  if (!slides) model.select(0, count);
  return model;
}
