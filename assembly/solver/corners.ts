import { Doubles, doubles } from "../linalg/arrays";
import { absoluteDot, absoluteSum, dot, larger, largestMagnitude, smaller } from "../linalg/vector";
import { isEndless, SHORTFALL } from "../problem/limits";
import { Status } from "../problem/status";
import { ActiveSet } from "./active-set";
import { CriticalLine } from "./critical-line";
import { FINEST } from "./tolerances";

/** Among weights of equal least variance, a risk tolerance this small (relative to the data) picks the efficient one. */
export const TIE_BREAK: f64 = 1e-9;
/** A gain that differs by only this share is rounding, and worth no variance at all. */
const SAME_GAIN: f64 = 1e-12;
/** A change of this share is more than `TIE_BREAK` makes on one face. */
const TURNED_GAIN: f64 = 1e-7;
/** The least share by which each step changes the risk tolerance. It grows while rounding or ties hold the path at one corner. */
const LEAST_CHANGE: f64 = 1e-13;

/** A point at which a weight or a row reaches or leaves a limit. Between two, weights are linear in the gain. */
@final
export class Corner {
  gain: f64 = 0;
  variance: f64 = 0;
  riskTolerance: f64 = 0;
  dualResidual: f64 = 0;
  /** The next higher corner, and the covariance with it. */
  next: Corner | null = null;
  covarianceWithNext: f64 = 0;
  /** The corner that was reserved after this one. The arena cannot free them, so each trace reuses the last one's. */
  reserved: Corner | null = null;

  constructor(readonly weights: Doubles) {}
}

/** The corners of the optimum's path over all risk tolerances, traced up and down from a start, only as far as they are asked for. */
@final
export class Corners {
  lowest: Corner;
  highest: Corner;
  status: Status = Status.Solved;
  private readonly line: CriticalLine;
  private readonly firstReserved: Corner;
  private lastUsed: Corner;
  private hasBottom: bool = false;
  private hasTop: bool = false;
  /** The end of the corners at which the solver stands. */
  private isRising: bool = false;
  private stepsLeft: i32 = 0;
  private leastTolerance: f64 = 0;
  private change: f64 = 0;

  constructor(private readonly solver: ActiveSet) {
    const n = solver.problem.limits.n;
    const first = new Corner(doubles(n));
    this.line = new CriticalLine(solver, n);
    this.lowest = first;
    this.highest = first;
    this.firstReserved = first;
    this.lastUsed = first;
  }

  /** Starts afresh, from weights that are optimal at this risk tolerance. */
  begin(weights: Doubles, riskTolerance: f64): void {
    const solver = this.solver;
    const problem = solver.problem;
    const n = problem.limits.n;
    const grossRisk = larger(absoluteDot(weights, problem.risk, n), problem.leastRisk());
    // It must show in the slopes, whose terms grow with the weights, but not with their square.
    const slopeSize = grossRisk * smaller(grossRisk, largestMagnitude(problem.risk, n));
    const tolerance = (TIE_BREAK * slopeSize) / largestMagnitude(problem.gain.coefficients, n);
    this.leastTolerance = Number.isFinite(tolerance) ? tolerance : 0;
    this.hasBottom = !(riskTolerance > this.leastTolerance);
    this.hasTop = this.isRising = false;
    this.change = LEAST_CHANGE;
    this.stepsLeft = 200 + 40 * (n + problem.limits.rows);
    this.status = solver.solve(weights, larger(riskTolerance, this.leastTolerance));
    if (this.hasBottom && this.status === Status.Solved) this.status = solver.resume(0);
    this.lowest = this.highest = this.record(this.firstReserved);
    // A start above the bottom lies between two corners.
    this.descend();
    this.highest = this.lowest;
    this.highest.next = null;
  }

  /** Finds the next higher corner. Returns false at the top, or on failure. */
  ascend(): bool {
    const solver = this.solver;
    if (!this.hasTop) this.turn(true);
    while (!this.hasTop && this.status === Status.Solved) {
      const least = larger(solver.lagrangian.riskTolerance * (1.0 + this.change), this.leastTolerance);
      const riskTolerance = larger(this.line.advance(Infinity), least);
      this.hasTop = riskTolerance === Infinity;
      if (this.hasTop) break;
      this.prove(riskTolerance, riskTolerance === least);
      if (!this.isApart(solver.gain - this.highest.gain, this.sameGain)) continue;
      this.highest.covarianceWithNext = this.covarianceWith(this.highest);
      this.highest.next = this.record(this.reserve());
      this.highest = this.lastUsed;
      return true;
    }
    return false;
  }

  /** Finds the next lower corner. Returns false at the bottom, or on failure. */
  descend(): bool {
    const solver = this.solver;
    const end = this.leastTolerance;
    if (!this.hasBottom) this.turn(false);
    while (!this.hasBottom && this.status === Status.Solved) {
      const most = solver.lagrangian.riskTolerance * (1.0 - this.change);
      const riskTolerance = larger(smaller(this.line.advance(end), most), end);
      this.prove(riskTolerance, riskTolerance === most);
      this.hasBottom = riskTolerance === end && this.status === Status.Solved && this.reachBottom();
      if (!this.isApart(this.lowest.gain - solver.gain)) continue;
      const corner = this.record(this.reserve());
      corner.covarianceWithNext = this.covarianceWith(this.lowest);
      corner.next = this.lowest;
      this.lowest = corner;
      return true;
    }
    return false;
  }

  /**
   * Goes on from the least risk tolerance to 0. Weights with next to no risk may still change places on that way:
   * then it goes back, as its start is a corner, and returns false.
   */
  private reachBottom(): bool {
    const solver = this.solver;
    const gain = solver.gain;
    const iterations = solver.iterations;
    this.status = solver.resume(0);
    const hasTurned = solver.iterations > iterations + 1 && this.isApart(gain - solver.gain, TURNED_GAIN);
    if (this.status !== Status.Solved || !hasTurned || !this.isApart(this.lowest.gain - gain)) return true;
    this.status = solver.resume(this.leastTolerance);
    return !this.isApart(this.lowest.gain - solver.gain);
  }

  /** Takes the solver to the other end of the corners, unless it stands at this one. */
  private turn(rises: bool): void {
    if (rises === this.isRising || this.status !== Status.Solved) return;
    const corner = rises ? this.highest : this.lowest;
    this.isRising = rises;
    this.change = LEAST_CHANGE;
    if (this.lowest === this.highest) return;
    this.solver.start(corner.weights);
    this.status = this.solver.resume(larger(corner.riskTolerance, this.leastTolerance));
  }

  /** Solving again proves each corner optimal, and costs one check where it already is. */
  private prove(riskTolerance: f64, hasStalled: bool): void {
    const tableau = this.solver.tableau;
    // Out of the origin, the first weights may be so small that each is taken for the rounding of a zero.
    if (absoluteSum(tableau.x, tableau.n) < SHORTFALL) this.change = smaller(2.0 * this.change, 1);
    else this.change = hasStalled ? smaller(2.0 * this.change, 1e-6) : LEAST_CHANGE;
    this.status = this.stepsLeft-- > 0 ? this.solver.resume(riskTolerance) : Status.NoConvergence;
  }

  /** The path to endless weights is worth a corner for any gain that is sure, as the points on the way have far less rounding. */
  private get sameGain(): f64 {
    return isEndless(this.solver.tableau.x, this.solver.tableau.n) ? FINEST : SAME_GAIN;
  }

  private isApart(gainChange: f64, share: f64 = SAME_GAIN): bool {
    const tableau = this.solver.tableau;
    return gainChange > share * tableau.problem.gain.size(tableau.x, tableau.n);
  }

  private covarianceWith(corner: Corner): f64 {
    return dot(corner.weights, this.solver.risk.product, this.solver.tableau.n);
  }

  private reserve(): Corner {
    const last = this.lastUsed;
    if (!last.reserved) last.reserved = new Corner(doubles(this.solver.tableau.n));
    return last.reserved as Corner;
  }

  private record(corner: Corner): Corner {
    const solver = this.solver;
    solver.writeWeights(corner.weights);
    corner.gain = solver.problem.gain.total(corner.weights, solver.tableau.n);
    corner.variance = larger(0, solver.risk.variance);
    corner.riskTolerance = solver.lagrangian.riskTolerance;
    corner.dualResidual = solver.dualResidual;
    corner.next = null;
    this.lastUsed = corner;
    return corner;
  }
}
