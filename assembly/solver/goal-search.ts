import { Doubles } from "../linalg/arrays";
import { dot } from "../linalg/vector";
import { Status } from "../problem/status";
import { ActiveSet, SURELY_POSITIVE } from "./active-set";
import { Goal } from "./goal";
import { RISK_NEUTRAL, TANGENCY } from "./problem";
import { Root } from "./root";
import { ACCEPTABLE } from "./slopes";

/** A limit on a variance counts as met within this share of the terms of its slope: the solver moves no finer. */
const TOLERANCE: f64 = 1e-12;
/** The rounding of a variance, as a share of its terms. */
const ROUNDING: f64 = 4e-15;
/** A tangency further off than this was not found, however much of the variance is rounding. */
const LOOSEST_TANGENCY: f64 = 1e-5;
/** At this 1 - θ, the gain only chooses among portfolios that track equally well. */
const TIE_BREAK: f64 = 1e-6;
/** At this multiple of a typical risk tolerance, risk no longer counts beside the gain. */
const WIDEST: f64 = 1e12;
/** At this (1 - θ)², nothing counts beside the tracking error, even at that risk tolerance. */
const LEAST_SHARE: f64 = 1e-60;

/**
 * Meets the two limits that are quadratic, on the variance and on the tracking error. Each has one multiplier,
 * which only shifts the risk tolerance and the tracking weight, so the solver resumes on the face that it has.
 */
@final
export class GoalSearch {
  /** How far the last search left its condition unmet, as a share of its terms. */
  residual: f64 = 0;
  /** The highest gain that the rows allow, less its rounding. Infinite until it is needed. */
  private topGain: f64 = Infinity;
  private tolerances: Root | null = null;
  private shares: Root | null = null;
  /** The last (1 - θ)·t that met the tracking limit, as a guess at the next. */
  private keptTolerance: f64 = 0;

  constructor(readonly solver: ActiveSet) {}

  /** Optimises `weights` in place. They must meet their bounds. */
  solve(weights: Doubles, goal: Goal): Status {
    const solver = this.solver;
    solver.startWarm(weights);
    this.residual = 0;
    this.topGain = Infinity;
    const status = this.search(goal);
    solver.writeWeights(weights);
    return status;
  }

  /** Whether the last search ended for having reached the highest gain, and not at a risk tolerance that proves it. */
  get isAtTop(): bool {
    return this.solver.gain >= this.topGain;
  }

  private search(goal: Goal): Status {
    const solver = this.solver;
    const hasTrackingLimit = solver.problem.maxTrackingVariance < Infinity;
    if (goal.maxVariance < Infinity) return this.reachVariance(goal.maxVariance);
    if (!hasTrackingLimit) return solver.resume(goal.riskTolerance, goal.trackingWeight);
    if (goal.trackingWeight === 1) return this.trackClosest();
    return goal.riskTolerance === TANGENCY
      ? this.reachTangency()
      : this.solveWithinTracking(goal.riskTolerance);
  }

  /** On a face the variance is linear in t². */
  private reachVariance(target: f64): Status {
    const risk = this.solver.risk;
    let status = this.solveWithinTracking(0);
    if (status !== Status.Solved) return status;
    const lowest = missOf(risk.variance, target, risk.gross);
    if (lowest >= -TOLERANCE) return lowest > TOLERANCE ? Status.BelowFrontier : status;
    const guess = this.solver.problem.typicalTolerance();
    const root = this.beginTolerances(guess * guess, WIDEST * WIDEST);
    let miss = 0.0;
    do {
      status = this.solveNextTolerance(sqrt(root.at));
      if (status !== Status.Solved) return status;
      miss = missOf(risk.variance, target, risk.gross);
    } while (abs(miss) > TOLERANCE && !(miss < 0 && this.isAtTop) && root.next(risk.variance - target));
    return miss < -TOLERANCE && root.isAboveAll ? Status.AboveFrontier : this.conclude(miss);
  }

  /** The Sharpe ratio rises with t for as long as t·gain is under the variance. */
  private reachTangency(): Status {
    const solver = this.solver;
    const root = this.beginTolerances(solver.problem.typicalTolerance(), WIDEST);
    let miss = 0.0;
    let hasGain = false;
    do {
      const status = this.solveNextTolerance(root.at);
      if (status !== Status.Solved) return status;
      hasGain = solver.gain > SURELY_POSITIVE * solver.problem.gain.size(solver.tableau.x, solver.tableau.n);
      if (hasGain && solver.risk.isZero()) return Status.Riskless;
      if (!hasGain && this.isAtTop) break;
      // Under a tight tracking limit, t enters the slopes only as (1 - θ)·t.
      const kept = solver.lagrangian.riskTolerance / root.at;
      miss = hasGain ? kept * (1.0 - solver.risk.variance / (root.at * solver.gain)) : -1;
    } while (abs(miss) > TOLERANCE && root.next(root.at * solver.gain - solver.risk.variance));
    if (!hasGain) return Status.NoPositiveMean;
    // What is left is the rounding of a variance that cancels. It counts as its share of the terms of a slope.
    const gross = solver.risk.gross;
    if (abs(miss) > LOOSEST_TANGENCY || gross < ACCEPTABLE * solver.problem.benchmarkRisk)
      return Status.NoConvergence;
    return this.conclude((miss * solver.risk.variance) / (gross * gross));
  }

  /**
   * Once the gain stops rising, a linear program finds `topGain`. Where means tie, a yet higher risk
   * tolerance would only drown the risk that breaks the tie.
   */
  private solveNextTolerance(riskTolerance: f64): Status {
    const solver = this.solver;
    const before = solver.gain;
    const status = this.solveWithinTracking(riskTolerance);
    const noise = SURELY_POSITIVE * solver.problem.gain.size(solver.tableau.x, solver.tableau.n);
    if (status !== Status.Solved || this.topGain < Infinity || abs(solver.gain - before) > noise)
      return status;
    this.topGain = solver.resume(RISK_NEUTRAL, 0) === Status.Solved ? solver.gain - noise : f64.MAX_VALUE;
    return this.solveWithinTracking(riskTolerance);
  }

  /** With the tracking weight θ and the risk tolerance (1 - θ)·t, the tracking variance on a face is linear in (1 - θ)². */
  private solveWithinTracking(riskTolerance: f64): Status {
    const solver = this.solver;
    const limit = solver.problem.maxTrackingVariance;
    if (limit === Infinity) return solver.resume(riskTolerance, 0);
    if (limit === 0) return this.trackExactly(riskTolerance);
    if (!this.shares) this.shares = new Root();
    const root = this.shares as Root;
    const guess = this.keptTolerance / riskTolerance;
    root.begin(guess > 0 ? guess * guess : 1, LEAST_SHARE, 1);
    let miss = 0.0;
    do {
      const kept = sqrt(root.at);
      const status = solver.resume(kept * riskTolerance, 1.0 - kept);
      if (status !== Status.Solved) return status;
      miss = this.trackingMiss();
      if (kept === 1 && miss < 0) miss = 0;
    } while (abs(miss) > TOLERANCE && root.next(this.trackingVariance() - limit));
    if (miss > ACCEPTABLE && this.trackClosest() === Status.Infeasible) return Status.Infeasible;
    this.keptTolerance = solver.lagrangian.riskTolerance;
    return this.conclude(miss);
  }

  /** With twins or few rows, many portfolios have no tracking error, and the gain must choose among them. */
  private trackExactly(riskTolerance: f64): Status {
    let status = this.trackClosest();
    if (status === Status.Solved) status = this.solver.resume(TIE_BREAK * riskTolerance, 1.0 - TIE_BREAK);
    return status === Status.Solved ? this.trackClosest() : status;
  }

  private trackClosest(): Status {
    const status = this.solver.resume(0, 1);
    return status === Status.Solved && this.trackingMiss() > TOLERANCE ? Status.Infeasible : status;
  }

  private trackingVariance(): f64 {
    const solver = this.solver;
    const problem = solver.problem;
    const covariance = dot(solver.tableau.x, problem.benchmarkProduct, solver.tableau.n);
    return solver.risk.variance - 2.0 * covariance + problem.benchmarkVariance;
  }

  private trackingMiss(): f64 {
    const problem = this.solver.problem;
    const gross = this.solver.risk.gross + problem.benchmarkRisk;
    return missOf(this.trackingVariance(), problem.maxTrackingVariance, gross);
  }

  private beginTolerances(guess: f64, reach: f64): Root {
    if (!this.tolerances) this.tolerances = new Root();
    const root = this.tolerances as Root;
    root.begin(guess, guess / (reach * reach), guess * reach);
    return root;
  }

  private conclude(miss: f64): Status {
    this.residual = abs(miss);
    return abs(miss) > ACCEPTABLE ? Status.NoConvergence : Status.Solved;
  }
}

/** By how much a variance exceeds its limit: about the excess in volatility, as a share of the gross risk. */
export function missOf(variance: f64, limit: f64, gross: f64): f64 {
  return variance === limit
    ? 0
    : (variance - limit) / (gross * (sqrt(limit) + (ROUNDING / TOLERANCE) * gross));
}
