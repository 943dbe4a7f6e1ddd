import { Doubles } from "../linalg/arrays";
import { addLanes, multiplyAdd } from "../linalg/vector";
import { Estimator, Sample, Shrinkage } from "./estimator";

function addSquaredGap(total: v128, x: v128, y: v128): v128 {
  const gap = f64x2.sub(x, y);
  return multiplyAdd(total, gap, gap);
}

/** Σₜ ‖rowₜ - mean‖⁴. Two rows go together, so that neither sum waits on itself. */
function sumFourthPowers(rows: Doubles, count: i32, n: i32, mean: Doubles): f64 {
  let total = 0.0;
  for (let t = 0; t < count; t += 2) {
    const a = rows.from(t * n);
    // Past the end, the mean stands in: it adds nothing.
    const b = t + 1 < count ? a.from(n) : mean;
    let lanesA = f64x2.splat(0);
    let lanesB = lanesA;
    let i = 0;
    for (; i + 2 <= n; i += 2) {
      const middle = mean.pair(i);
      lanesA = addSquaredGap(lanesA, a.pair(i), middle);
      lanesB = addSquaredGap(lanesB, b.pair(i), middle);
    }
    const lastA = i < n ? a[i] - mean[i] : 0;
    const lastB = i < n ? b[i] - mean[i] : 0;
    const squaredA = addLanes(lanesA) + lastA * lastA;
    const squaredB = addLanes(lanesB) + lastB * lastB;
    total += squaredA * squaredA + squaredB * squaredB;
  }
  return total;
}

/** Ledoit and Wolf (2004): the sampling error of S, over its distance from the scaled identity. */
class LedoitWolf extends Shrinkage {
  intensity(meanVariance: f64, squaredNorm: f64, sample: Sample): f64 {
    const n = sample.assets;
    const fourthMoment = Number.isNaN(sample.fourthMoment)
      ? sumFourthPowers(sample.rows, sample.count, sample.n, sample.centre) / f64(sample.count)
      : sample.fourthMoment;
    const distance = squaredNorm - f64(n) * meanVariance * meanVariance;
    return n > 1 && distance > 0 ? (fourthMoment - squaredNorm) / sample.effectiveCount / distance : 0;
  }
}

export function ledoitWolfEstimator(taper: f64): Estimator {
  return new LedoitWolf(taper);
}
