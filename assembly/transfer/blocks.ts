import { Doubles, doubles, Ints, zeros } from "../linalg/arrays";
import { Sparse } from "../linalg/sparse";
import { fill, sum } from "../linalg/vector";
import { CONSTANT_VARIANCE } from "../moments/model";
import { portfolioReturns } from "../moments/rows";
import { Scatter } from "../moments/scatter";
import { laneOf, pairLength } from "./objective";

/** Weights that sum to within this of 1 leave no cash but their rounding. */
const FULLY_INVESTED: f64 = 1e-9;

/** Reduces validation blocks to the moments of the candidates' returns, so that (8) never sees an n x n matrix. */
@final
export class Blocks {
  private readonly held: Sparse;
  private readonly origin: Doubles;
  private readonly returns: Doubles;
  private readonly scatter: Scatter;

  /** `allocations` holds every fitted allocation, n weights each. Blocks have at most `longest` rows. */
  constructor(
    private readonly target: Doubles,
    readonly n: i32,
    private readonly allocations: Doubles,
    readonly candidates: i32,
    longest: i32,
  ) {
    this.held = new Sparse(n);
    this.origin = zeros(n);
    this.returns = doubles(longest * candidates);
    this.scatter = new Scatter(candidates, 1.0);
  }

  allocation(index: i32): Doubles {
    return this.allocations.from(index * this.n);
  }

  /**
   * Writes the moments of `count` blocks of `length` rows that end at row `end`, as `evaluateBlocks` reads
   * them. `fits` names each candidate's allocation for each block, and `riskFree` gives each block's rate.
   */
  measure(moments: Doubles, end: i32, length: i32, count: i32, fits: Ints, riskFree: Doubles): void {
    const candidates = this.candidates;
    fill(moments, 0, ((count + 1) >> 1) * pairLength(candidates));
    for (let block = 0; block < count; block++) {
      const own = fits.from(block * candidates);
      const lane = laneOf(moments, block, candidates);
      this.scatter.clear();
      this.addBlock(end - (count - block) * length, length, own);
      this.writeCovariance(lane);
      for (let c = 0; c < candidates; c++) {
        const interest = riskFree[block] === 0 ? 0 : this.invested(own[c]) * riskFree[block];
        const excess = this.scatter.mean[c] - interest;
        // A suspended stock is not a risk-free one: a gain without variance would make (8) unbounded.
        lane[2 * c] = this.varies(c) ? excess : min(excess, 0);
      }
    }
  }

  /** Writes the covariance over all those rows together, as one block whose means are 0. */
  measureTogether(moments: Doubles, end: i32, length: i32, count: i32, fits: Ints): void {
    fill(moments, 0, pairLength(this.candidates));
    this.scatter.clear();
    for (let block = 0; block < count; block++)
      this.addBlock(end - (count - block) * length, length, fits.from(block * this.candidates));
    this.writeCovariance(moments);
  }

  private addBlock(start: i32, length: i32, fits: Ints): void {
    const rows = this.target.from(start * this.n);
    for (let c = 0; c < this.candidates; c++) {
      const weights = this.held.gather(this.allocation(fits[c]), this.n);
      portfolioReturns(this.returns.from(c), this.candidates, weights, rows, length, this.n, this.origin);
    }
    this.scatter.add(this.returns, length);
  }

  private writeCovariance(lane: Doubles): void {
    const candidates = this.candidates;
    const scatter = this.scatter;
    for (let c = 0; c < candidates; c++) {
      for (let k = c; k < candidates; k++) {
        const covariance =
          this.varies(c) && this.varies(k) ? scatter.products.row(c)[k] / f64(scatter.count - 1) : 0;
        lane[2 * (candidates * (c + 1) + k)] = lane[2 * (candidates * (k + 1) + c)] = covariance;
      }
    }
  }

  /** The rest of an allocation is cash, which earns the risk-free rate. */
  private invested(index: i32): f64 {
    const total = sum(this.allocation(index), this.n);
    return abs(total - 1.0) < FULLY_INVESTED ? 1.0 : total;
  }

  private varies(c: i32): bool {
    const scatter = this.scatter;
    return (
      scatter.products.row(c)[c] > CONSTANT_VARIANCE * scatter.weight * scatter.mean[c] * scatter.mean[c]
    );
  }
}
