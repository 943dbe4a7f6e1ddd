import { Doubles } from "../linalg/arrays";

/**
 * The one record in which every allocator answers, in memory that the caller owns. What a rule does not know is
 * NaN. `bindings/wasm/solution.ts` mirrors the order of these doubles and of the arrays that follow them.
 */
@unmanaged
@final
export class Solution {
  /** Net of costs, with cash at the risk-free rate. */
  mean: f64;
  variance: f64;
  trackingVariance: f64;
  /** The largest violation of a limit, and of the optimality conditions. Infinite where nothing is proved. */
  primalResidual: f64;
  dualResidual: f64;
  iterations: f64;
  /** The weights for which the multipliers hold: of the gain, half the objective's variance, and half of each that is limited. */
  riskTolerance: f64;
  varianceWeight: f64;
  volatilityWeight: f64;
  trackingWeight: f64;
  /** Σ risk·|weight|, and the same for the distance from the benchmark. */
  grossVolatility: f64;
  grossTracking: f64;
  optimalityGap: f64;
  /** The number of assets that were left out because their returns do not vary. */
  constants: f64;
  /** The risk of scenarios that the rule weighs. */
  risk: f64;

  get weights(): Doubles {
    return changetype<Doubles>(changetype<usize>(this) + offsetof<Solution>());
  }

  constantColumns(n: i32): Doubles {
    return this.weights.from(n);
  }

  /** How fast the objective of `Problem` rises with each asset's bound, and then with each row's limit. */
  multipliers(n: i32): Doubles {
    return this.weights.from(2 * n);
  }

  clear(): void {
    this.mean = this.variance = this.trackingVariance = this.primalResidual = this.dualResidual = NaN;
    this.riskTolerance = this.varianceWeight = this.trackingWeight = this.optimalityGap = this.risk = NaN;
    this.volatilityWeight = this.grossVolatility = this.grossTracking = NaN;
    this.iterations = this.constants = 0;
  }
}
