import { Doubles, NONE } from "../linalg/arrays";
import { absoluteDot, addScaled, clamp, dot, scale, smaller, sum } from "../linalg/vector";
import { Status } from "../problem/status";
import { Ascent, Objective as Hill } from "../solver/ascent";
import { Box } from "../solver/box";
import { countWork } from "../solver/work";
import { Objective } from "./objective";

/** Where a hedge only just exists, it takes thousands of steps. Each reads all returns, and this many take about a second. */
const MOST_STEPS: f64 = 5000;
const MOST_READS: f64 = 2.5e9;
/** By steps this short the face is known. */
const LEAST_MOVE: f64 = 1e-8;
/** Steps only approach their target, so a hedge aims above the risk-free rate: by this share of the assets' own risk in the mix. */
const MARGIN: f64 = 1e-3;

/**
 * Projected gradient steps on the semivariance, which find the rows that fall short and the bounds that hold. With
 * more weights than such rows, Newton's method cannot: its matrix is singular, and each answer leaves others short.
 */
@final
export class ShortfallDescent extends Hill {
  private readonly ascent: Ascent;
  private readonly box: Box;
  private riskTolerance: f64 = 0;
  private margin: f64 = 0;
  /** Whether the last weights clear the risk-free rate in every row, by a tenth of the margin. */
  private isHedged: bool = false;

  constructor(private readonly objective: Objective) {
    super();
    const n = objective.scenarios.n;
    this.ascent = new Ascent(n);
    this.box = new Box(n, NONE, NONE);
  }

  /** Moves x towards the optimum, for a problem without kinks. The steps keep the bounds and Σx, but may miss other limits. */
  approach(x: Doubles, riskTolerance: f64): void {
    this.descend(x, riskTolerance, 0);
  }

  /** Moves x in the same way towards weights that never fall short. Returns whether it reached any within all limits. */
  hedge(x: Doubles): bool {
    const n = this.box.n;
    this.descend(x, 0, (MARGIN * absoluteDot(x, this.objective.model.risk, n)) / sqrt(f64(n)));
    if (!this.isHedged || this.objective.meetLimits(x) !== Status.Solved) return false;
    const scenarios = this.objective.scenarios;
    scenarios.hold(x);
    for (let t = 0; t < scenarios.count; t++)
      if (scenarios.excess[t] < 0 && scenarios.chance(t) > 0) return false;
    return true;
  }

  /** Minus the objective. Each row is used twice while it is in the cache. */
  evaluate(gradient: Doubles, x: Doubles): f64 {
    const scenarios = this.objective.scenarios;
    const gains = this.objective.problem.gain.coefficients;
    const n = scenarios.n;
    const share = 1.0 / f64(scenarios.count);
    const target = dot(scenarios.cash, x, n) + this.margin;
    let squares = 0.0;
    this.isHedged = this.riskTolerance === 0;
    // The slopes of cash are the same for all assets, so the projection would remove them.
    scale(gradient, this.riskTolerance, gains, n);
    for (let t = 0; t < scenarios.count; t++) {
      const row = scenarios.rows.row(t);
      const shortfall = target - dot(row, x, n);
      const chance = scenarios.chance(t);
      if (shortfall <= 0 || chance === 0) continue;
      if (shortfall > 0.9 * this.margin) this.isHedged = false;
      addScaled(gradient, gradient, chance * share * shortfall, row, n);
      squares += chance * shortfall * shortfall;
    }
    countWork(2.0 * f64(scenarios.count) * f64(n));
    return this.riskTolerance * dot(gains, x, n) - 0.5 * (share * squares + this.penalizeMisses(gradient, x));
  }

  /** The squared distances from the limits that x misses, each as steep as an average asset's variance. A hedge aims inside them too. */
  private penalizeMisses(gradient: Doubles, x: Doubles): f64 {
    const limits = this.objective.problem.limits;
    const risk = this.objective.model.risk;
    const n = limits.n;
    const variance = dot(risk, risk, n) / f64(n);
    let penalty = 0.0;
    for (let r = 1; r < limits.rows; r++) {
      const row = limits.row(r);
      const steepness = variance / dot(row.coefficients, row.coefficients, n);
      const margin = this.margin / sqrt(steepness);
      const inset = smaller(margin, 0.5 * (row.max - row.min));
      const total = row.total(x, n);
      const miss = clamp(total, row.min + inset, row.max - inset) - total;
      if (miss === 0) continue;
      // Moving single weights onto the limit must not use up the margin.
      if (abs(miss) > inset + (0.01 * margin) / sqrt(f64(n))) this.isHedged = false;
      addScaled(gradient, gradient, steepness * miss, row.coefficients, n);
      penalty += steepness * miss * miss;
    }
    return penalty;
  }

  hasArrived(_x: Doubles, _value: f64): bool {
    return this.isHedged;
  }

  private descend(x: Doubles, riskTolerance: f64, margin: f64): void {
    const limits = this.objective.problem.limits;
    this.box.low = limits.low;
    this.box.high = limits.high;
    this.box.total = sum(x, limits.n);
    this.riskTolerance = riskTolerance;
    this.margin = margin;
    const steps = clamp(MOST_READS / (f64(limits.n) * f64(this.objective.scenarios.count)), 200, MOST_STEPS);
    this.ascent.climb(x, limits.n, this, this.box, LEAST_MOVE, i32(steps));
  }
}
