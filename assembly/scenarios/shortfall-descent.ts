import { Doubles, doubles, NONE } from "../linalg/arrays";
import { absoluteDot, addScaled, clamp, copy, dot, scale, sum } from "../linalg/vector";
import { SHORTFALL } from "../problem/limits";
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
  private readonly trial: Doubles;
  private riskTolerance: f64 = 0;
  private margin: f64 = 0;
  /** Whether the last weights clear the risk-free rate in every row, by a tenth of the margin. */
  private isHedged: bool = false;

  constructor(private readonly objective: Objective) {
    super();
    const n = objective.scenarios.n;
    this.ascent = new Ascent(n);
    this.box = new Box(n, NONE, NONE);
    this.trial = doubles(n);
  }

  /** Moves x towards the optimum, for a problem without kinks. The steps keep the bounds and Σx, so x stays if they miss a row. */
  approach(x: Doubles, riskTolerance: f64): void {
    this.descend(x, riskTolerance, 0);
    this.accept(x);
  }

  /** Moves x towards weights that never fall short. Returns whether it reached any. */
  hedge(x: Doubles): bool {
    const n = this.box.n;
    this.descend(x, 0, (MARGIN * absoluteDot(x, this.objective.model.risk, n)) / sqrt(f64(n)));
    return this.accept(x) && this.isHedged;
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
    return this.riskTolerance * dot(gains, x, n) - 0.5 * share * squares;
  }

  hasArrived(_x: Doubles, _value: f64): bool {
    return this.isHedged;
  }

  /** From x, into `trial`. */
  private descend(x: Doubles, riskTolerance: f64, margin: f64): void {
    const limits = this.objective.problem.limits;
    this.box.low = limits.low;
    this.box.high = limits.high;
    this.box.total = sum(x, limits.n);
    this.riskTolerance = riskTolerance;
    this.margin = margin;
    copy(this.trial, x, limits.n);
    const steps = clamp(MOST_READS / (f64(limits.n) * f64(this.objective.scenarios.count)), 200, MOST_STEPS);
    this.ascent.climb(this.trial, limits.n, this, this.box, LEAST_MOVE, i32(steps));
  }

  private accept(x: Doubles): bool {
    const meetsLimits = this.objective.problem.limits.violation(this.trial) <= SHORTFALL;
    if (meetsLimits) copy(x, this.trial, this.box.n);
    return meetsLimits;
  }
}
