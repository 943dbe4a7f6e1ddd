import { Doubles, NONE } from "../linalg/arrays";
import { clamp } from "../linalg/vector";

/** What an estimator may know of a window, beside the products P = XcᵀXc of its centred rows. */
@final
export class Sample {
  count: i32 = 0;
  /** As many rows of equal weight would tell as much: (Σw)² / Σw². */
  effectiveCount: f64 = 0;
  /** The weighted mean of ‖row - centre‖⁴, where `rows` are tapered and no longer tell it. Otherwise NaN. */
  fourthMoment: f64 = NaN;
  /** The columns that are estimated. Any others hold zeros. */
  assets: i32;
  /** The rows' weights less their bias, Σw - Σw² / Σw. For equal weights that is N - 1. */
  freedom: f64 = 0;
  /** Of P. The norm is set only for an estimator that `shrinks`. */
  trace: f64 = 0;
  squaredNorm: f64 = 0;

  constructor(
    public rows: Doubles,
    readonly n: i32,
    /** What the rows are taken about: their mean, unless they come centred. */
    public centre: Doubles,
  ) {
    this.assets = n;
  }
}

/** Every linear estimate is factor·P + ridge·I, which the solver can use without forming it. This base is the unbiased one. */
export class Estimator {
  factor: f64 = 0;
  ridge: f64 = 0;
  shrinkage: f64 = NaN;
  /** Whether the weights of `taper` are the rows' probabilities, and so count in every mean and risk too. */
  hasProbabilities: bool = false;
  /** Those of all rows, in place of that rate, or `NONE`. */
  probabilities: Doubles = NONE;

  /**
   * @param decay - With each new row, the weight of every older one is multiplied by this.
   * @param taper - The same, for a formula that knows no weights and is given `TaperedRows` in their place.
   */
  constructor(
    readonly decay: f64,
    readonly shrinks: bool,
    public taper: f64,
  ) {}

  fit(sample: Sample): void {
    this.factor = 1.0 / sample.freedom;
  }
}

/** (1 - s)·S + s·(trace(S) / n)·I, where S is the covariance with divisor N. */
export abstract class Shrinkage extends Estimator {
  constructor(taper: f64) {
    super(1.0, true, taper);
  }

  /** The shrinkage s, from the mean variance and the sum of the squares of all entries of S. */
  abstract intensity(meanVariance: f64, squaredNorm: f64, sample: Sample): f64;

  fit(sample: Sample): void {
    const count = f64(sample.count);
    const meanVariance = sample.trace / count / f64(sample.assets);
    this.shrinkage = clamp(this.intensity(meanVariance, sample.squaredNorm / (count * count), sample), 0, 1);
    this.factor = (1.0 - this.shrinkage) / count;
    this.ridge = this.shrinkage * meanVariance;
  }
}

/** Gives the rows of an estimator that weighs all alike these probabilities or, for `NONE`, those that decay at this rate. */
export function weighRows(estimator: Estimator, probabilities: Doubles, rate: f64): void {
  estimator.hasProbabilities = true;
  estimator.probabilities = probabilities;
  estimator.taper = probabilities === NONE ? rate : 0;
}

export function weightedEstimator(decay: f64): Estimator {
  return new Estimator(decay, false, 1.0);
}
