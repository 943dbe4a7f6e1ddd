import { Doubles, doubles } from "../linalg/arrays";
import { absoluteDot, addScaled, clamp, copy, larger, largestMagnitude } from "../linalg/vector";
import { DOUBTFUL_WEIGHT } from "../problem/limits";
import { Status } from "../problem/status";
import { Multipliers } from "./multipliers";
import { RISK_NEUTRAL, TANGENCY } from "./problem";
import { Program } from "./program";
import { Root } from "./root";
import { SoftLimits } from "./soft-limits";
import { ACCEPTABLE, isSureGain, LIMIT_MET, RISKLESS, ROUNDED_VARIANCE, SURELY_POSITIVE } from "./tolerances";

const MOST_SOLVES: i32 = 400;
/** After this many solves at one risk tolerance, rounding is what is left of a miss, and an acceptable one will do. */
const PATIENCE: i32 = 16;
/** At this multiple of a typical risk tolerance, risk no longer counts beside the gain. */
export const WIDEST: f64 = 1e12;
/** A risk tolerance far past the one that reaches the top would drown the risk that breaks ties there. */
const LONGEST_STRIDE: f64 = 64;
/** Newton's method moves the risk tolerance and the multipliers together only by this share of them, and this often. */
const JOINT_REACH: f64 = 0.3;
const MOST_JOINT_STEPS: i32 = 10;
/** In place of a status: the search goes on. */
const UNDECIDED: Status = -1;

/**
 * Meets all limits on risk, under any objective. It only chooses the weights of a program's Lagrangian, so each solve
 * resumes on the face that the last one found. Those weights are the multipliers and, for `TANGENCY` and
 * `RISK_NEUTRAL`, the risk tolerance t. The best ratio is where t·gain equals the risk, or its square.
 */
@final
export class Driver {
  /** Of the last solve. */
  riskTolerance: f64 = 0;
  /** How far the last search left its conditions unmet, as a share of their terms. */
  residual: f64 = 0;
  /** Whether it ended for having reached the highest gain, and not at a risk tolerance that proves it. */
  isAtTop: bool = false;
  /** Solves at this risk tolerance that have missed a limit. */
  misses: i32 = 0;
  private readonly multipliers: Multipliers;
  private softLimits: SoftLimits | null = null;
  private readonly tolerances: Root = new Root(LONGEST_STRIDE);
  private gain: f64 = 0;
  private gainSize: f64 = 0;
  /** The gain at the last risk tolerance, and the highest that the rows allow, less its rounding. */
  private lastGain: f64 = NaN;
  private topGain: f64 = Infinity;
  private jointSteps: i32 = 0;
  private mostSolves: i32 = 0;
  /** The last weights that met the limits and had a gain, and their risk. */
  private readonly kept: Doubles;
  private keptGain: f64 = 0;
  private keptRisk: f64 = 0;

  constructor(private readonly program: Program) {
    this.multipliers = new Multipliers(program);
    this.kept = doubles(program.capacity);
  }

  /** Remembers the program's weights, which meet all limits and have a gain. Returns the risk tolerance of their ratio. */
  keep(gain: f64, risk: f64): f64 {
    copy(this.kept, this.program.weights(), this.program.problem.limits.n);
    this.keptGain = gain;
    this.keptRisk = risk;
    return risk / gain;
  }

  /** @param first - Where the goal is no risk tolerance, the one to try first. */
  solve(goal: f64, first: f64): Status {
    const status = this.search(goal, first);
    const hasStalled = status === Status.Infeasible || status === Status.NoConvergence;
    if (status !== Status.Solved && !hasStalled) return status;
    return this.outgrowsLimit(hasStalled) ? Status.Riskless : status;
  }

  /** Whether large weights cancel so well that a limit, or the miss at which a search stalled, is lost in their variance's terms. */
  private outgrowsLimit(hasStalled: bool): bool {
    const problem = this.program.problem;
    if (problem.riskLimits === 0) return false;
    const gross = absoluteDot(this.program.weights(), problem.risk, problem.limits.n);
    if (gross <= DOUBTFUL_WEIGHT * largestMagnitude(problem.risk, problem.limits.n)) return false;
    for (let k = 0; k < problem.riskLimits; k++) {
      const risk = problem.riskLimit(k);
      const noise = (hasStalled ? LIMIT_MET : RISKLESS) * gross * gross;
      if (larger(risk.limit, risk.isSoft ? risk.value : 0) < noise) return true;
      if (hasStalled && risk.value > risk.limit && risk.value - risk.limit < noise) return true;
    }
    return false;
  }

  private search(goal: f64, first: f64): Status {
    const problem = this.program.problem;
    const multipliers = this.multipliers;
    this.begin(goal, first);
    for (let solves = 0; solves < this.mostSolves; solves++) {
      const status = this.program.minimize(this.riskTolerance);
      if (status !== Status.Solved) return status;
      this.gain = problem.gain.total(this.program.weights(), problem.limits.n) - problem.penalty;
      this.gainSize = problem.gain.size(this.program.weights(), problem.limits.n) + problem.penalty;
      multipliers.measure(this.riskTolerance * this.gainSize);
      this.residual = multipliers.miss;
      if (!multipliers.isPassed && multipliers.miss <= (this.misses < PATIENCE ? LIMIT_MET : ACCEPTABLE)) {
        this.misses = 0;
        if (this.softLimits && this.stepSoftly(goal, solves)) continue;
        const verdict =
          goal === TANGENCY ? this.raiseRatio() : goal === RISK_NEUTRAL ? this.raiseGain() : Status.Solved;
        if (verdict !== UNDECIDED) return verdict;
      } else if (multipliers.conflict) return Status.Infeasible;
      else if (!(goal === TANGENCY && this.stepJointly())) {
        multipliers.step();
        this.misses++;
      }
    }
    return Status.NoConvergence;
  }

  private begin(goal: f64, first: f64): void {
    const problem = this.program.problem;
    const typical = this.program.isSquared ? problem.typicalTolerance() : first;
    const isSearch = goal === TANGENCY || goal === RISK_NEUTRAL;
    const most = goal === TANGENCY ? larger(first, typical) * WIDEST : larger(first, typical * WIDEST);
    if (isSearch) this.tolerances.begin(first, typical / (WIDEST * WIDEST), most);
    this.riskTolerance = isSearch ? this.tolerances.at : goal;
    this.topGain = Infinity;
    this.isAtTop = false;
    this.lastGain = NaN;
    this.jointSteps = this.misses = 0;
    if (this.program.isSquared) this.keptGain = 0;
    this.multipliers.forget();
    let softs = 0;
    for (let k = 0; k < problem.riskLimits; k++) softs += i32(problem.riskLimit(k).isSoft);
    // The search for each soft limit starts over at every step of the next one's.
    this.mostSolves = MOST_SOLVES * max(1, softs * softs);
    if (softs > 0 && !this.softLimits) this.softLimits = new SoftLimits(problem, this.multipliers);
    if (this.softLimits) (this.softLimits as SoftLimits).forget(problem.riskLimits);
  }

  /** Returns whether a soft limit took a new multiplier. If none did, the risk tolerance may be about to change. */
  private stepSoftly(goal: f64, solves: i32): bool {
    const softLimits = this.softLimits as SoftLimits;
    const tolerance = 2 * solves < this.mostSolves ? LIMIT_MET : ACCEPTABLE;
    if (softLimits.step(this.riskTolerance, goal === RISK_NEUTRAL, tolerance)) return true;
    this.residual = larger(this.residual, softLimits.miss);
    softLimits.forget(this.program.problem.riskLimits);
    return false;
  }

  private get hasGain(): bool {
    return isSureGain(this.gain, this.gainSize, this.program.weights(), this.program.problem.limits);
  }

  /** Raises the risk tolerance until a limit on the objective's own risk takes its place, or the gain is at its top. */
  private raiseGain(): Status {
    const problem = this.program.problem;
    for (let k = 0; k < problem.riskLimits; k++) {
      const risk = problem.riskLimit(k);
      if (risk.multiplier === 0 || !problem.isOwn(risk)) continue;
      // A trace of a multiplier may be left on a limit that has room, but the objective's whole risk may not.
      if (risk.multiplier >= 1 || risk.limit - risk.value <= ACCEPTABLE * this.multipliers.unitOf(k))
        return Status.Solved;
    }
    return this.raiseTolerance() ? UNDECIDED : Status.Solved;
  }

  /**
   * Returns false at the top. That is looked for once the gain stops rising: where gains tie, a yet higher risk
   * tolerance would only drown the risk that breaks the tie.
   */
  private raiseTolerance(): bool {
    const noise = SURELY_POSITIVE * this.gainSize;
    const problem = this.program.problem;
    // The rounding of a soft limit's penalty grows with the risk tolerance, so the gain would never stand still.
    const meetsSoftLimits =
      this.softLimits !== null && problem.addedCurvature > 0 && problem.penalty <= noise;
    if (this.topGain === Infinity && (meetsSoftLimits || abs(this.gain - this.lastGain) <= noise)) {
      this.topGain = this.program.highestGain() - noise;
      return true;
    }
    this.lastGain = this.gain;
    this.isAtTop = this.gain >= this.topGain;
    return !this.isAtTop && this.moveTolerance(-1.0);
  }

  private moveTolerance(value: f64): bool {
    this.tolerances.at = this.riskTolerance;
    if (!this.tolerances.next(value)) return false;
    this.multipliers.rescale(this.tolerances.at / this.riskTolerance);
    this.riskTolerance = this.tolerances.at;
    return true;
  }

  /** The ratio rises with t for as long as t·gain is under the risk, or its square. */
  private raiseRatio(): Status {
    const multipliers = this.multipliers;
    const isSquared = this.program.isSquared;
    const t = this.riskTolerance;
    const risk = this.program.risk();
    const excess = t * this.gain - risk;
    if (this.hasGain && risk <= 0) return Status.Riskless;
    if (!this.hasGain && isSquared) return this.raiseTolerance() ? UNDECIDED : Status.NoPositiveMean;
    const size = isSquared ? risk + t * this.gainSize : abs(risk) + multipliers.objectiveSize;
    const penaltySize = this.softLimits ? (this.softLimits as SoftLimits).size : 0;
    const noise =
      LIMIT_MET * (size + penaltySize) +
      ROUNDED_VARIANCE * multipliers.ownSize +
      2.0 * abs(multipliers.pricedExcess);
    this.residual = larger(this.residual, abs(excess) / multipliers.size);
    if (!this.hasGain) return this.leaveNoGain(risk, excess / multipliers.size);
    if (abs(excess) <= noise) return Status.Solved;
    const next = this.keep(this.gain, risk);
    if (this.stepJointly()) return UNDECIDED;
    // For a square the next step of Dinkelbach (1967) is too short, but the excess is linear on each face.
    if (isSquared) {
      if (this.moveTolerance(excess)) return UNDECIDED;
      return this.residual <= ACCEPTABLE ? Status.Solved : Status.NoConvergence;
    }
    this.riskTolerance = next;
    multipliers.forget();
    return UNDECIDED;
  }

  /** Weights without a gain tie with the kept ones, at the ratio of those, or else beat them by a negative risk. */
  private leaveNoGain(risk: f64, miss: f64): Status {
    const x = this.program.weights();
    const n = this.program.problem.limits.n;
    const keptTolerance = this.keptRisk / this.keptGain;
    if (this.riskTolerance !== keptTolerance) {
      this.riskTolerance = keptTolerance;
      this.jointSteps = MOST_JOINT_STEPS;
      this.multipliers.forget();
      return UNDECIDED;
    }
    if (miss <= ACCEPTABLE) {
      copy(x, this.kept, n);
      return miss >= -ACCEPTABLE ? Status.Solved : Status.NoConvergence;
    }
    // On the way between the two the risk reaches 0 while there still is a gain.
    addScaled(x, x, -1.0, this.kept, n);
    addScaled(x, this.kept, clamp(this.keptRisk / (this.keptRisk - risk), 0, 1), x, n);
    return Status.Riskless;
  }

  /** Newton's step for the risk tolerance and all multipliers at once. Returns false where it is not to be trusted. */
  private stepJointly(): bool {
    const multipliers = this.multipliers;
    if (
      this.softLimits ||
      this.jointSteps >= MOST_JOINT_STEPS ||
      !this.hasGain ||
      !multipliers.aim(JOINT_REACH)
    )
      return false;
    const t = this.riskTolerance;
    const squared = f64(this.program.isSquared);
    const riskChange = t * multipliers.gainChange + multipliers.pricedExcess;
    const excess =
      t * (this.gain + multipliers.gainChange) - this.program.risk() - (1.0 + squared) * riskChange;
    const rate = this.gain - squared * t * multipliers.gainRate;
    const change = -excess / rate;
    const isTrusted = rate > 0 && abs(change) <= JOINT_REACH * t && this.tolerances.brackets(t + change);
    if (!isTrusted || !multipliers.jump(change)) return false;
    this.riskTolerance = t + change;
    this.jointSteps++;
    return true;
  }
}
