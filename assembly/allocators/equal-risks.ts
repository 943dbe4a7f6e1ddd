import { Doubles, doubles } from "../linalg/arrays";
import {
  absoluteDot,
  addScaled,
  clamp,
  copy,
  dot,
  fill,
  larger,
  largestMagnitude,
  scale,
  smaller,
  sum,
} from "../linalg/vector";
import { Model } from "../moments/model";
import { Status } from "../problem/status";
import { RISKLESS } from "../solver/tolerances";

const MOST_STEPS: i32 = 500;
/** The first steps move each asset as if the others stood still. Where a market moves them all, that saves half the products. */
const SWEEPS: i32 = 2;
/** More steps than this mean that assets nearly cancel each other, and that rough products will not do. */
const ROUGH_STEPS: i32 = 20;
/** For so many steps Sy is carried along, which saves a product each and gathers too little rounding to matter. */
const CARRIED_STEPS: i32 = 8;
/** Risk contributions count as equal within this share of their terms. */
const TOLERANCE: f64 = 1e-13;

/**
 * Risk contributions in given proportions b: y minimises yᵀSy/2 - Σ bᵢ ln yᵢ, so that yᵢ(Sy)ᵢ = bᵢ (Spinu, 2013).
 * Newton steps are taken in units of Yᵢ = yᵢ/√bᵢ, where the Hessian YSY + I suits conjugate gradients.
 */
@final
export class EqualRisks {
  /** Of the last answer: the largest error in a contribution, as a share of its terms, and the variance. */
  residual: f64 = 0;
  variance: f64 = 0;
  private readonly product: Doubles;
  private readonly shortfall: Doubles;
  private readonly change: Doubles;
  private readonly direction: Doubles;
  private readonly image: Doubles;
  /** What a whole Newton step adds to `product`. */
  private readonly response: Doubles;
  /** Each budget's root. */
  private readonly roots: Doubles;
  private readonly units: Doubles;
  private readonly spare: Doubles;

  constructor(budgets: Doubles, n: i32) {
    this.product = doubles(n);
    this.shortfall = doubles(n);
    this.change = doubles(n);
    this.direction = doubles(n);
    this.image = doubles(n);
    this.response = doubles(n);
    this.roots = doubles(n);
    this.units = doubles(n);
    this.spare = doubles(n);
    for (let i = 0; i < n; i++) this.roots[i] = sqrt(budgets[i]);
  }

  /** Writes weights with this sum. Where it fails, they are those of uncorrelated assets. */
  solve(weights: Doubles, model: Model, total: f64): Status {
    const budget = this.start(weights, model);
    if (budget === 0) return Status.AllConstant;
    const status = this.equalize(weights, budget, model);
    if (status !== Status.Solved) this.start(weights, model);
    const unit = total / sum(weights, model.n);
    scale(weights, unit, weights, model.n);
    this.variance = unit * unit * budget;
    return status;
  }

  /** Returns the budgets of the assets that have any risk. */
  private start(y: Doubles, model: Model): f64 {
    let total = 0.0;
    for (let i = 0; i < model.n; i++) {
      y[i] = model.isConstant[i] ? 0 : this.roots[i] / model.risk[i];
      if (y[i] > 0) total += this.roots[i] * this.roots[i];
    }
    return total;
  }

  /** Ends with a variance of `total`. */
  private equalize(y: Doubles, total: f64, model: Model): Status {
    const n = model.n;
    const roots = this.roots;
    let leastRoot = Infinity;
    for (let i = 0; i < n; i++) if (y[i] > 0) leastRoot = smaller(leastRoot, roots[i]);
    for (let step = 0, isCarried = false; step < MOST_STEPS; step++) {
      if (step === ROUGH_STEPS) model.expectManyProducts();
      if (step < SWEEPS) model.multiplyRoughly(this.product, y);
      else if (!isCarried) model.multiply(this.product, y);
      const variance = dot(y, this.product, n);
      let grossRisk = absoluteDot(y, model.risk, n);
      if (variance <= RISKLESS * grossRisk * grossRisk) return Status.Riskless;
      // The best multiple of y is known: its contributions total the budgets.
      const factor = sqrt(total / variance);
      scale(y, factor, y, n);
      scale(this.product, factor, this.product, n);
      grossRisk *= factor;
      if (step < SWEEPS) {
        this.sweep(y, model);
        continue;
      }
      this.residual = 0;
      for (let i = 0; i < n; i++) {
        const unit = y[i] > 0 ? y[i] / roots[i] : 0;
        this.units[i] = unit;
        this.shortfall[i] = y[i] > 0 ? roots[i] - unit * this.product[i] : 0;
        const terms = roots[i] + unit * model.risk[i] * grossRisk;
        if (abs(this.shortfall[i]) > this.residual * terms) this.residual = abs(this.shortfall[i]) / terms;
      }
      if (this.residual <= TOLERANCE) return Status.Solved;
      isCarried = this.solveNewton(this.units, TOLERANCE * leastRoot, model) && step < CARRIED_STEPS;
      for (let i = 0; i < n; i++) if (y[i] > 0) this.change[i] /= roots[i];
      // Damping by the largest relative change keeps y positive, and vanishes near the answer.
      const length = 1.0 / (1.0 + largestMagnitude(this.change, n));
      for (let i = 0; i < n; i++) y[i] += y[i] * length * this.change[i];
      addScaled(this.product, this.product, length, this.response, n);
    }
    return Status.NoConvergence;
  }

  /** Solves yᵢ(Sy)ᵢ = bᵢ for each yᵢ, with all others as they were. Hedges count as 0, or they would overshoot. */
  private sweep(y: Doubles, model: Model): void {
    for (let i = 0; i < model.n; i++) {
      const variance = model.risk[i] * model.risk[i];
      const others = larger(0, this.product[i] - variance * y[i]);
      const budget = this.roots[i] * this.roots[i];
      if (y[i] > 0) y[i] = (2.0 * budget) / (others + sqrt(others * others + 4.0 * variance * budget));
    }
  }

  /**
   * Solves (YSY + I)·change = shortfall, more exactly as the answer nears. Overwrites `shortfall`.
   * Returns whether `response` is exact.
   */
  private solveNewton(units: Doubles, tolerance: f64, model: Model): bool {
    const n = model.n;
    const rest = this.shortfall;
    const direction = this.direction;
    const image = this.image;
    let squared = dot(rest, rest, n);
    const enough = larger(squared * clamp(squared, 1e-12, 1e-2), tolerance * tolerance);
    let isExact = true;
    fill(this.change, 0, n);
    fill(this.response, 0, n);
    copy(direction, rest, n);
    for (let step = 0; step < 2 * n + 10 && squared > enough; step++) {
      for (let i = 0; i < n; i++) image[i] = units[i] * direction[i];
      if (!model.multiplyRoughly(this.spare, image)) isExact = false;
      for (let i = 0; i < n; i++) image[i] = units[i] * this.spare[i] + direction[i];
      const length = squared / dot(direction, image, n);
      addScaled(this.change, this.change, length, direction, n);
      addScaled(this.response, this.response, length, this.spare, n);
      addScaled(rest, rest, -length, image, n);
      const before = squared;
      squared = dot(rest, rest, n);
      addScaled(direction, rest, squared / before, direction, n);
    }
    return isExact;
  }
}
