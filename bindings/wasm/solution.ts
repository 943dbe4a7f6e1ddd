/** The one record in which all allocators answer. Mirrors `assembly/problem/solution.ts`. */
import { advance, type Doubles } from "./boundary.ts";
import type { CoreJob } from "./core.ts";
import { Status } from "./status.ts";

/** How fast a minimum rises with each limit: positive for a lower one that binds, and negative for an upper one. */
export interface Multipliers {
  bounds: number[];
  /** In the order of `limitsOf`, and then those that only the kernel has. */
  rows: number[];
  /** Of `minMean`, or of a target mean. */
  mean: number;
  /** For each term of bounds that may be missed: how fast it falls as their total miss rises. */
  missedBounds?: Partial<Record<string, number>>;
}

/**
 * A figure that the rule does not know is NaN. Within the bounds and rows, an optimum minimises any risk of scenarios,
 * less riskTolerance·(the objective's mean), plus half of each variance times its weight: `varianceWeight` is that of the
 * objective's own or of a target volatility, and the next two are those of `maxVolatility` and `maxTrackingError`.
 */
export interface Solution {
  status: Status;
  /** After a failure, where the solver stopped. */
  weights: Float64Array;
  /** Net of costs, with cash at the risk-free rate. */
  mean: number;
  variance: number;
  trackingVariance: number;
  /** The largest violation of a limit, and of the optimality conditions: free of scale, and infinite without a proof. */
  primalResidual: number;
  dualResidual: number;
  iterations: number;
  riskTolerance: number;
  varianceWeight: number;
  volatilityWeight: number;
  trackingWeight: number;
  /** Under `varianceUncertainty`: Σ volatility·|weight|, and the same for the distance from the benchmark. */
  grossVolatility: number;
  grossTracking: number;
  optimalityGap: number;
  /** The risk of scenarios that the rule weighs, if any. */
  risk: number;
  /** For each of `maxRisk`: its value, how fast that minimum falls as its limit rises, and the weight of each row. */
  riskLimits: readonly { value: number; multiplier: number; scenarioWeights?: Float64Array }[];
  /** Of that minimum. Absent where the rule has none. */
  multipliers: Multipliers | undefined;
  /** The columns that were left out because their returns do not vary. */
  constants: number[];
}

const Field = {
  mean: 0,
  variance: 1,
  trackingVariance: 2,
  primalResidual: 3,
  dualResidual: 4,
  iterations: 5,
  riskTolerance: 6,
  varianceWeight: 7,
  volatilityWeight: 8,
  trackingWeight: 9,
  grossVolatility: 10,
  grossTracking: 11,
  optimalityGap: 12,
  constants: 13,
  risk: 14,
  weights: 15,
} as const;

const NO_RISK_LIMITS: Solution["riskLimits"] = [];

const header = new Float64Array(Field.weights);

/** Room for a kernel's solution, and its last contents. Reading overwrites those. */
export class SolutionBuffer {
  readonly address: Doubles;
  readonly solution: Solution;
  readonly #job: CoreJob;
  readonly #width: number;
  readonly #rows: number;

  /** @param width - The kernel's variables, of which the first `n` are the caller's. */
  constructor(job: CoreJob, n: number, width: number, rows: number) {
    this.#width = width;
    this.#job = job;
    this.#rows = rows;
    // The rows of the two means come last.
    this.address = job.reserve(Float64Array, Field.weights + 3 * width + rows + 2);
    // Every figure starts as a double: a whole number that later became one would make this literal slow.
    this.solution = {
      status: Status.noConvergence,
      weights: new Float64Array(n),
      mean: Number.NaN,
      variance: Number.NaN,
      trackingVariance: Number.NaN,
      primalResidual: Number.NaN,
      dualResidual: Number.NaN,
      iterations: Number.NaN,
      riskTolerance: Number.NaN,
      varianceWeight: Number.NaN,
      volatilityWeight: Number.NaN,
      trackingWeight: Number.NaN,
      grossVolatility: Number.NaN,
      grossTracking: Number.NaN,
      optimalityGap: Number.NaN,
      risk: Number.NaN,
      riskLimits: NO_RISK_LIMITS,
      multipliers: undefined,
      constants: [],
    };
  }

  /** Reads the weights, their variance and the constant assets, which is all that a refit needs. */
  readWeights(status: Status): Solution {
    const { address, solution } = this;
    const { weights, constants } = solution;
    const job = this.#job;
    solution.status = status;
    solution.variance = job.read(address, Field.variance);
    job.readInto(weights, advance(address, Field.weights));
    const columns = advance(address, Field.weights + this.#width);
    let count = job.read(address, Field.constants);
    if (count > 0 && job.read(columns, count - 1) >= weights.length) count--;
    if (constants.length !== count) constants.length = count;
    for (let k = 0; k < count; k++) constants[k] = job.read(columns, k);
    return solution;
  }

  /** Reads all but the multipliers. */
  read(status: Status): Solution {
    const solution = this.readWeights(status);
    this.#job.readInto(header, this.address);
    solution.mean = header[Field.mean];
    solution.trackingVariance = header[Field.trackingVariance];
    solution.primalResidual = header[Field.primalResidual];
    solution.dualResidual = header[Field.dualResidual];
    solution.iterations = header[Field.iterations];
    solution.riskTolerance = header[Field.riskTolerance];
    solution.varianceWeight = header[Field.varianceWeight];
    solution.volatilityWeight = header[Field.volatilityWeight];
    solution.trackingWeight = header[Field.trackingWeight];
    solution.grossVolatility = header[Field.grossVolatility];
    solution.grossTracking = header[Field.grossTracking];
    solution.optimalityGap = header[Field.optimalityGap];
    solution.risk = header[Field.risk];
    return solution;
  }

  readMultipliers(limitsMean: boolean): void {
    const [n, width] = [this.solution.weights.length, this.#width];
    const address = advance(this.address, Field.weights + 2 * width);
    if (Number.isNaN(this.#job.read(address, 0))) {
      this.solution.multipliers = undefined;
      return;
    }
    this.solution.multipliers = {
      bounds: this.#readList(address, n),
      rows: this.#readList(advance(address, width), this.#rows),
      mean: limitsMean ? this.#job.read(address, width + this.#rows) : 0,
    };
  }

  /** A typed array would take a tenth of a small solve to allocate. */
  #readList(address: Doubles, count: number): number[] {
    const list: number[] = new Array(count);
    for (let i = 0; i < count; i++) list[i] = this.#job.read(address, i);
    return list;
  }
}
