import { Doubles, doubles } from "../linalg/arrays";
import { Sparse } from "../linalg/sparse";
import { fill, larger } from "../linalg/vector";
import { followsProduct } from "../plan";
import { ActiveSet } from "./active-set";
import { Lagrangian } from "./lagrangian";
import { GAIN } from "./problem";
import { Slopes } from "./slopes";
import { OPTIMALITY } from "./tolerances";

/** Gains that differ by this share differ by rounding, and a path that followed that would end anywhere. */
const SAME_GAIN: f64 = 1e-14;

/**
 * Follows the optimum as the risk tolerance changes (Markowitz's critical lines). On one face both the weights
 * and the slopes are linear in it, so the next corner is where the first of either reaches a limit.
 */
@final
export class CriticalLine {
  /** How fast the solver's Lagrangian and its slopes change with the risk tolerance. */
  private readonly change: Lagrangian;
  private readonly rates: Slopes;
  private readonly product: Doubles;
  private readonly moving: Sparse;

  constructor(
    private readonly solver: ActiveSet,
    capacity: i32,
  ) {
    const rows = solver.tableau.rows;
    const change = new Lagrangian(rows);
    change.hasRisk = true;
    change.hasPull = false;
    this.change = change;
    this.rates = new Slopes(solver.problem, capacity, rows);
    this.product = doubles(capacity);
    this.moving = new Sparse(capacity);
  }

  /** Moves the solver from an optimum to its next corner on the way to the risk tolerance `end`. Returns the one that it reached. */
  advance(end: f64): f64 {
    const solver = this.solver;
    const tableau = solver.tableau;
    const way = end - solver.lagrangian.riskTolerance;
    this.change.riskTolerance = way < 0 ? -1 : 1;
    tableau.admitAllRows();
    this.aim();
    this.measureRates();
    let length = tableau.ratioTest(abs(way));
    let entering = -1;
    let rises = false;
    for (let j = 0, width = tableau.n + tableau.rows; j < width; j++) {
      if (!tableau.isFixed(j)) continue;
      const up = tableau.x[j] < tableau.upperBound(j) ? this.roomOf(j, 1) : Infinity;
      const down = tableau.x[j] > tableau.lowerBound(j) ? this.roomOf(j, -1) : Infinity;
      if (up >= length && down >= length) continue;
      rises = up < down;
      length = rises ? up : down;
      entering = j;
    }
    if (length === Infinity) return length;
    if (entering >= 0) tableau.blocker = -1;
    if (followsProduct(solver.risk.nonzeros)) solver.risk.follow(this.moving, this.product, length);
    solver.advance(length);
    if (entering >= 0) {
      tableau.release(entering, rises);
      solver.curvature.append(tableau);
    }
    return length === abs(way) ? end : solver.lagrangian.riskTolerance + this.change.riskTolerance * length;
  }

  /** Sets the step to b, the move per unit of risk tolerance. */
  private aim(): void {
    const solver = this.solver;
    const tableau = solver.tableau;
    const gain = solver.problem.gain;
    const moves = this.product;
    tableau.writeFreeSlopes(moves, tableau.segments.slopes(GAIN));
    for (let k = 0; k < tableau.size; k++) {
      const j = tableau.free[k];
      if (j < tableau.n && abs(moves[k]) <= SAME_GAIN * abs(gain.coefficients[j])) moves[k] = 0;
      moves[k] *= this.change.riskTolerance;
    }
    solver.curvature.forward(moves);
    solver.curvature.backward(moves);
    tableau.setStep(moves);
  }

  /** How far the risk tolerance must go for a move of variable j, up or down, to start paying. */
  private roomOf(j: i32, direction: f64): f64 {
    const slopes = this.solver.slopes;
    const rate = direction * this.rates.values[j] + this.rates.resistance(j);
    if (!(-rate > OPTIMALITY * this.rates.sizes[j])) return Infinity;
    return larger(0, (direction * slopes.values[j] + slopes.resistance(j)) / -rate);
  }

  private measureRates(): void {
    const solver = this.solver;
    const tableau = solver.tableau;
    const step = tableau.step;
    const change = this.change;
    change.grossRisk = 0;
    this.moving.count = 0;
    for (let k = 0; k < step.count; k++) {
      if (step.indices[k] >= tableau.n) continue;
      this.moving.push(step.indices[k], step.values[k]);
      change.grossRisk += abs(step.values[k]) * tableau.riskOf(step.indices[k]);
    }
    fill(this.product, 0, tableau.n);
    const isWhole = solver.curvature.multiplyStep(this.product, this.moving, tableau);
    fill(change.multipliers, 0, tableau.rows);
    fill(change.multiplierSizes, 0, tableau.rows);
    this.rates.measure(change, this.product, tableau.segments);
    this.rates.balance(change, tableau);
    // The step keeps each free weight's slope at 0, which tells its entry of the product as well as a sum would.
    for (let k = 0; k < tableau.size && !isWhole; k++) {
      const j = tableau.free[k];
      if (j < tableau.n) this.product[j] -= this.rates.values[j];
    }
  }
}
