import { Estimator, Sample, Shrinkage } from "./estimator";

/** Oracle approximating shrinkage (Chen et al., 2010), without the terms in 2/n, as in scikit-learn. */
class Oas extends Shrinkage {
  intensity(meanVariance: f64, squaredNorm: f64, sample: Sample): f64 {
    if (sample.assets === 1) return 0;
    const n = f64(sample.assets);
    const meanSquare = squaredNorm / (n * n);
    const squaredMean = meanVariance * meanVariance;
    const denominator = (sample.effectiveCount + 1.0) * (meanSquare - squaredMean / n);
    return denominator > 0 ? (meanSquare + squaredMean) / denominator : 1;
  }
}

export function oasEstimator(taper: f64): Estimator {
  return new Oas(taper);
}
