import { Doubles, doubles } from "../linalg/arrays";
import { absoluteDot, clamp, copy, fill, larger, scale, smaller, sum } from "../linalg/vector";
import { Model } from "../moments/model";
import { Limits, SHORTFALL } from "../problem/limits";
import { Solution } from "../problem/solution";
import { isFailure, Status } from "../problem/status";
import { enlarge } from "../solver/enlarge";
import { Problem } from "../solver/problem";
import { Region } from "../solver/region";
import { Root } from "../solver/root";
import { ACCEPTABLE, OPTIMALITY, RISKLESS } from "../solver/tolerances";

const MOST_STEPS: i32 = 300;
/** After this many steps, rounding is what is left of a residual, and an acceptable one will do. */
const PATIENCE: i32 = 30;
/** The price of an asset that is not held yet rises twentyfold at each step. After so many, the limits must forbid it. */
const FALL: f64 = 0.05;
const TRIALS: i32 = 7;
const LOPSIDED: f64 = 1e-3;
/** A risk that is no square counts as none under this share of its terms. */
const NO_RISK: f64 = 1e-9;

/** Minimises its risk, or half the square of that, plus the problem's `diagonal` about its `centre`. */
export interface Minimizer {
  isSquared(): bool;
  step(solution: Solution, model: Model, isFirst: bool): Status;
  riskAt(x: Doubles, model: Model): f64;
  /** The largest factor on the answer that keeps the limits on risk. */
  scaleWithinRisks(solution: Solution): f64;
}

/**
 * The highest exp(Σ bᵢ ln xᵢ) / risk(x) within limits, for budgets b that sum to 1. There risk(x) - λ·Σ bᵢ ln xᵢ is least,
 * and λ is the risk. Each step of Newton's method is a solve on the logarithms' parabolas, and λ follows by secants.
 */
@final
export class Barrier {
  readonly diagonal: Doubles;
  readonly centre: Doubles;
  /** Where the parabolas touch. */
  private readonly points: Doubles;
  /** The budgets of the assets that can be held. */
  private readonly shares: Doubles;
  /** 1 for each asset that some step has held. */
  private readonly wasHeld: Doubles;
  private readonly root: Root = new Root();
  private own: Limits | null = null;
  private region: Region | null = null;
  /** Of the last step: the largest square of a weight's relative move, and their mean. */
  private largestMove: f64 = 0;
  private meanMove: f64 = 0;

  constructor(
    private readonly budgets: Doubles,
    private readonly n: i32,
  ) {
    this.diagonal = doubles(n);
    this.centre = doubles(n);
    this.points = doubles(n);
    this.shares = doubles(n);
    this.wasHeld = doubles(n);
  }

  /** From any weights that are positive where there is a budget. */
  solve(rule: Minimizer, problem: Problem, solution: Solution, model: Model): Status {
    const given = problem.limits;
    const x = solution.weights;
    if (!this.own) this.own = given.withOwnBounds();
    const own = this.own as Limits;
    let status = Status.Infeasible;
    this.startFrom(x);
    // An asset without a budget is left out, unless the limits need it.
    for (let pins = 1; pins >= 0 && status === Status.Infeasible; pins--) {
      for (let i = 0; i < this.n; i++) {
        const least = clamp(0, given.low[i], given.high[i]);
        const isPinned = pins === 1 && this.budgets[i] === 0 && i < this.n - given.slacks;
        own.low[i] = least;
        own.high[i] = isPinned ? least : given.high[i];
        this.shares[i] = model.isConstant[i] || own.high[i] <= 0 ? 0 : this.budgets[i];
      }
      own.clamp(x, this.points);
      problem.limits = own;
      problem.isNearOptimum = true;
      if (!problem.power && own.slacks === 0) this.project(x, own);
      status = this.search(rule, problem, solution, model);
    }
    if (status !== Status.Solved) return status;
    // Where the scale is open, it is the usual one, or else the largest.
    const total = sum(x, this.n - own.slacks);
    const most = total > own.usualSum + SHORTFALL ? Infinity : own.usualSum / total;
    const isLarger =
      !problem.power && enlarge(x, problem, min(most, rule.scaleWithinRisks(solution)), this.wasHeld, false);
    return isLarger ? this.search(rule, problem, solution, model) : status;
  }

  /**
   * A parabola at a tiny weight is so steep that, where the limits need more of it, no solve keeps its digits. From
   * above a weight falls fourfold a step, so such a start gives way to the budgets.
   */
  private startFrom(x: Doubles): void {
    const even = sum(x, this.n) / sum(this.budgets, this.n);
    let isLopsided = false;
    for (let i = 0; i < this.n; i++)
      if (x[i] > 0 && x[i] < LOPSIDED * even * this.budgets[i]) isLopsided = true;
    if (isLopsided) scale(this.points, even, this.budgets, this.n);
    else copy(this.points, x, this.n);
  }

  /** A start that missed a row would be led to a vertex, from which each weight takes a step to free. */
  private project(x: Doubles, limits: Limits): void {
    if (limits.violation(x) <= SHORTFALL) return;
    if (!this.region) this.region = new Region(limits);
    (this.region as Region).use(limits).project(x, this.points);
    limits.clamp(x, isFailure((this.region as Region).status) ? this.points : x);
  }

  private search(rule: Minimizer, problem: Problem, solution: Solution, model: Model): Status {
    const x = solution.weights;
    const root = this.root;
    const first = rule.riskAt(x, model);
    let last = NaN;
    let lastExcess = NaN;
    for (let i = 0; i < this.n; i++)
      this.points[i] = larger(x[i], 0.5 * smaller(this.points[i], problem.limits.high[i]));
    fill(this.wasHeld, 0, this.n);
    this.restart(first > 0 ? first : this.sizeAt(rule, x, model));
    for (let step = 0; step < MOST_STEPS; step++) {
      const weight = root.at;
      if (step === TRIALS) this.dropUnheld(problem.limits, x);
      this.pose(weight);
      problem.keepsLimits = false;
      const status = rule.step(solution, model, step === 0 || step === TRIALS);
      if (status !== Status.Solved || sum(this.shares, this.n) === 0) return status;
      const risk = rule.riskAt(x, model);
      const size = this.sizeAt(rule, x, model);
      if (risk < (rule.isSquared() ? RISKLESS : NO_RISK) * size) return Status.Riskless;
      this.follow(x);
      const excess = weight - risk;
      const residual = larger(this.largestMove, abs(excess) / larger(size, weight));
      if (residual <= (step < PATIENCE ? OPTIMALITY : ACCEPTABLE)) {
        solution.dualResidual = larger(solution.dualResidual, residual);
        return status;
      }
      // The limits may ask for far more risk than the start had.
      if (step < TRIALS && risk > 4.0 * weight) this.restart(risk);
      // A step leaves an error of about its square, which must not hide the sign of the excess.
      if (root.at !== weight || this.largestMove > 0.25 || this.meanMove * weight > 0.25 * abs(excess))
        continue;
      const slope = (excess - lastExcess) / (weight - last);
      // Far under the risk, a weight would leave the parabolas too flat for any step to settle.
      const next = slope > 0 ? larger(weight - excess / slope, LOPSIDED * risk) : risk;
      if (!root.follow(excess, next)) this.restart(risk);
      last = weight;
      lastExcess = excess;
    }
    return Status.NoConvergence;
  }

  private restart(weight: f64): void {
    this.root.begin(weight, 0, Infinity);
  }

  /** The risk, or its square, if nothing diversified. */
  private sizeAt(rule: Minimizer, x: Doubles, model: Model): f64 {
    const gross = absoluteDot(x, model.risk, this.n);
    return rule.isSquared() ? gross * gross : gross;
  }

  /** About p, -ln x is (x - 2p)² / 2p² and a constant. */
  private pose(weight: f64): void {
    const unit = weight / sum(this.shares, this.n);
    for (let i = 0; i < this.n; i++) {
      const point = this.points[i];
      this.diagonal[i] = this.shares[i] > 0 ? (unit * this.shares[i]) / (point * point) : 0;
      this.centre[i] = 2.0 * point;
    }
  }

  /** Moves the points to the answer. A parabola overshoots on the way down, so there they go only part of the way. */
  private follow(x: Doubles): void {
    const unit = 1.0 / sum(this.shares, this.n);
    this.largestMove = this.meanMove = 0;
    for (let i = 0; i < this.n; i++) {
      if (this.shares[i] === 0) continue;
      const point = this.points[i];
      const move = x[i] / point - 1.0;
      this.largestMove = larger(this.largestMove, move * move);
      this.meanMove += unit * this.shares[i] * move * move;
      // Beside an asset with next to no risk, a true weight may be as small as the rounding of a forbidden one.
      if (x[i] > smaller(SHORTFALL, 0.25 * point)) this.wasHeld[i] = 1;
      this.points[i] = this.wasHeld[i] > 0 ? larger(x[i], 0.25 * point + 0.5 * x[i]) : FALL * point;
    }
  }

  /** The others share the budgets of these. */
  private dropUnheld(limits: Limits, x: Doubles): void {
    for (let i = 0; i < this.n; i++) {
      if (this.shares[i] === 0 || this.wasHeld[i] > 0 || limits.low[i] > 0) continue;
      this.shares[i] = limits.high[i] = x[i] = 0;
      this.restart(this.root.at);
    }
  }
}
