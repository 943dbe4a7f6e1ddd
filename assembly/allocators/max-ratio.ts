import { Doubles, doubles } from "../linalg/arrays";
import { addScaled, copy, fill, larger } from "../linalg/vector";
import { Model } from "../moments/model";
import { Mandate } from "../problem/mandate";
import { Solution } from "../problem/solution";
import { Status } from "../problem/status";
import { LimitedSolver } from "../scenarios/limited-solver";
import { Measure } from "../scenarios/measure";
import { enlarge } from "../solver/enlarge";
import { LinearProgram } from "../solver/linear-program";
import { RISK_NEUTRAL, TANGENCY } from "../solver/problem";
import { isSureGain, SURELY_POSITIVE } from "../solver/tolerances";
import { pickBestWeight } from "../solver/vertex-search";
import { Allocator } from "./allocator";
import { MinRisk } from "./min-risk";

/** Two ratios that differ by less than this share of their terms are the same. */
const TOLERANCE: f64 = 1e-12;

/** The highest ratio of the gain to a risk of scenarios. At the optimum, risk - t·gain is least, and is 0. */
@final
class MaxRatio extends MinRisk {
  private readonly kept: Doubles;
  private readonly linear: LinearProgram;
  private limited: LimitedSolver | null = null;

  constructor(mandate: Mandate, measure: Measure) {
    super(mandate, measure, false);
    this.kept = doubles(mandate.limits.n);
    this.linear = new LinearProgram(mandate.limits);
  }

  protected score(model: Model): void {
    super.score(model);
    for (let i = 0; i < model.n; i++)
      this.scores[i] = model.isConstant[i]
        ? -f64.MAX_VALUE
        : this.problem.gain.coefficients[i] / model.risk[i];
  }

  protected choose(solution: Solution, model: Model): Status {
    const status = this.solve(solution, model);
    return status === Status.Riskless ? Status.NoDownside : status;
  }

  optimize(solution: Solution, model: Model): Status {
    const x = solution.weights;
    let status = this.meetLimits(solution);
    if (status === Status.Solved && !(this.hasGain(x) && this.program.limits.areMet(x)))
      status = this.findGain(solution);
    if (status !== Status.Solved) return status;
    if (!this.hasGain(x)) return this.chooseVertex(solution);
    status = this.reachTangency(solution);
    if (status !== Status.Solved) return status;
    const ratio = this.ratioOf(x);
    copy(this.kept, x, model.n);
    if (this.problem.power || !enlarge(x, this.problem, this.roomToScale(solution), this.spare))
      return status;
    // What cash earns does not scale with the weights, so a risk that counts it leaves the scale no choice.
    if (this.ratioOf(x) >= ratio * (1.0 - TOLERANCE)) return this.reachTangency(solution);
    copy(x, this.kept, model.n);
    return status;
  }

  loss(solution: Solution): f64 {
    return -this.ratioOf(solution.weights);
  }

  /** Moves to the highest gain that all limits allow. */
  private findGain(solution: Solution): Status {
    const limits = this.mandate.scenarioLimits;
    if (this.mandate.isPolyhedral) return this.maximizeGain(solution.weights, 0);
    if (limits.length === 0) return this.solveByVariance(solution, RISK_NEUTRAL);
    if (!this.limited) this.limited = new LimitedSolver(this.problem, limits, true);
    return this.solveWith(
      (this.limited as LimitedSolver).use(this.objective.model, this.riskFree),
      solution,
      RISK_NEUTRAL,
    );
  }

  /** From weights that meet the limits and have a gain. */
  private reachTangency(solution: Solution): Status {
    const program = this.program.pose(solution);
    const risk = program.risk();
    if (risk <= 0) return Status.Riskless;
    const status = program.solve(TANGENCY, program.driver.keep(this.gainOf(solution.weights), risk));
    // Between near twins the search may lose its way, but the limits were met at its start.
    return status === Status.Infeasible ? Status.NoConvergence : status;
  }

  /**
   * Where nothing has a gain, the best ratio lies at a vertex, and there may be many local ones. The weights arrive
   * holding the highest gain. Each step goes to the best vertex for the risk's slopes at the last.
   */
  private chooseVertex(solution: Solution): Status {
    const problem = this.problem;
    const n = problem.limits.n;
    const x = solution.weights;
    const trial = this.kept;
    let best = this.ratioOf(x);
    let isProved = this.gainOf(x) >= -SURELY_POSITIVE * problem.gain.size(x, n);
    if (!isProved && this.mandate.isPolyhedral && problem.limits.slacks === 0) {
      fill(trial, 0, n);
      for (let i = 0; i < n; i++) {
        trial[i] = 1;
        this.scores[i] = larger(this.ratioOf(trial), -f64.MAX_VALUE);
        trial[i] = 0;
      }
      isProved = !problem.gain.hasKinks && pickBestWeight(x, problem.limits, this.scores);
      this.greedy.fill(trial, problem.limits, this.scores);
      for (let start = 0; start < 2 && !isProved; start++) {
        if (start > 0) copy(trial, x, n);
        while (
          this.maximizeGain(trial, best) === Status.Solved &&
          this.ratioOf(trial) > best * (1.0 - TOLERANCE)
        ) {
          best = this.ratioOf(trial);
          copy(x, trial, n);
        }
      }
    }
    solution.variance = solution.riskTolerance = NaN;
    solution.dualResidual = isProved ? 0 : Infinity;
    return isProved ? Status.NoPositiveMean : Status.NoPositiveMeanSearched;
  }

  /** Maximises gain - ratio·risk in place, with the risk taken as linear from where the weights start. */
  private maximizeGain(x: Doubles, ratio: f64): Status {
    const gain = this.problem.gain;
    const scenarios = this.objective.scenarios;
    const slopes = this.spare;
    this.riskOf(x);
    scenarios.combine(slopes);
    addScaled(
      this.linear.gain.coefficients,
      gain.coefficients,
      ratio > -Infinity ? ratio : 0,
      slopes,
      scenarios.n,
    );
    this.linear.gain.curves = gain.curves;
    return this.linear.maximize(x, this.problem.limits);
  }

  /** Less the prices of soft limits on risk. */
  private gainOf(x: Doubles): f64 {
    this.program.measureLimits(x);
    return this.objective.gain(x) - this.problem.penalty;
  }

  private hasGain(x: Doubles): bool {
    const n = this.problem.limits.n;
    return isSureGain(this.gainOf(x), this.problem.gain.size(x, n), x, this.problem.limits);
  }

  private ratioOf(x: Doubles): f64 {
    const gain = this.gainOf(x);
    return gain === 0 ? 0 : gain / larger(0, this.riskOf(x));
  }
}

export function maxRatioAllocator(mandate: Mandate, measure: Measure): Allocator {
  return new MaxRatio(mandate, measure);
}
