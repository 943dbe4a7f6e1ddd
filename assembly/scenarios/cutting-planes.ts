import { Doubles, doubles, NONE, zeros } from "../linalg/arrays";
import { addScaled, copy, dot, fill, scale } from "../linalg/vector";
import { Solution } from "../problem/solution";
import { Status } from "../problem/status";
import { HingeSolver } from "./hinge-solver";
import { Measure } from "./measure";
import { Method } from "./method";
import { Objective } from "./objective";

/** A risk that takes more cuts than this for each asset is not converging. */
const MOST_CUTS: i32 = 200;
/** How far from the best point a cut is taken, on the way to the cuts' optimum. */
const STEP: f64 = 0.25;

/**
 * Minimises any risk that is the largest of finitely many linear functions, by the cuts that `Measure.weigh` gives
 * (Kelley, 1960). The largest cut is a tail of one row, so each cut is a hinge. Cuts are taken between
 * their optimum and the best point so far, which keeps that optimum from swinging (Ben-Ameur and Neto, 2007).
 */
@final
export class CuttingPlanes extends Method {
  private readonly solver: HingeSolver;
  private readonly n: i32;
  private capacity: i32 = 0;
  private readonly best: Doubles;
  private bestRisk: f64 = 0;
  private certificate: Doubles = NONE;
  private certificateRoom: i32 = 0;

  constructor(
    private readonly objective: Objective,
    private readonly measure: Measure,
  ) {
    super();
    const n = objective.scenarios.n;
    this.n = n;
    this.solver = new HingeSolver(objective, true);
    this.best = doubles(n);
    this.solver.hinges.centre = zeros(n);
    // Each row holds a cut's slopes, and then the weights at which it was taken.
    this.solver.hinges.rows.stride = 2 * n;
    this.solver.hinges.weight = 2;
    objective.scenarios.packs = true;
  }

  begin(weights: Doubles): void {
    const hinges = this.solver.hinges;
    this.solver.calibrate(0.25 * sqrt(f64(this.objective.scenarios.count)) + 1.0);
    hinges.clear(256);
    copy(this.best, weights, this.n);
    copy(this.nextPoint(), weights, this.n);
    this.bestRisk = this.weighAt(0);
    this.cut(weights, this.bestRisk, this.bestRisk, -Infinity);
    this.solver.start(weights, this.bestRisk);
  }

  minimize(solution: Solution): Status {
    const hinges = this.solver.hinges;
    for (let left = MOST_CUTS * (this.n + 5); left > 0; left--) {
      const status = this.solver.resume(solution);
      if (status !== Status.Solved) return status;
      const bound = hinges.unit * this.solver.face.x[this.n];
      if (!this.separate(solution.weights, bound, STEP) && !this.separate(solution.weights, bound, 1))
        return status;
    }
    return Status.NoConvergence;
  }

  /** A cut's scenario weights would take a row each to keep, so those that count are found again. */
  certify(solution: Solution): void {
    const scenarios = this.objective.scenarios;
    const count = scenarios.count;
    this.solver.writeMultipliers(solution);
    if (count > this.certificateRoom) this.certificate = doubles(count);
    this.certificateRoom = max(count, this.certificateRoom);
    fill(this.certificate, 0, count);
    for (let cut = 0; cut < this.solver.hinges.count; cut++) {
      const share = this.solver.weightOf(cut);
      if (share === 0) continue;
      this.weighAt(cut);
      addScaled(this.certificate, this.certificate, share, scenarios.weights, count);
    }
    copy(scenarios.weights, this.certificate, count);
  }

  writeResponse(out: Doubles, gradient: Doubles): void {
    this.solver.writeResponse(out, gradient);
  }

  inner(a: Doubles, b: Doubles): f64 {
    return this.solver.inner(a, b);
  }

  /** Tries the point that lies this share of the way from the best to x. Returns whether its cut rules out `bound` at x. */
  private separate(x: Doubles, bound: f64, share: f64): bool {
    const n = this.n;
    const point = this.nextPoint();
    scale(point, share, x, n);
    addScaled(point, point, 1.0 - share, this.best, n);
    const risk = this.weighAt(this.solver.hinges.count);
    if (risk + this.objective.penalty(point) < this.bestRisk + this.objective.penalty(this.best)) {
      copy(this.best, point, n);
      this.bestRisk = risk;
    }
    return this.cut(x, bound, risk, 10.0 * this.solver.face.edgeTolerance);
  }

  /** Adds the cut that was weighed last, if at x it exceeds `bound` by more than `least`. */
  private cut(x: Doubles, bound: f64, risk: f64, least: f64): bool {
    const scenarios = this.objective.scenarios;
    const hinges = this.solver.hinges;
    const n = this.n;
    const row = hinges.rows.row(hinges.count);
    addScaled(row, row, -scenarios.combine(row), scenarios.cash, n);
    const offset = -risk - dot(row, row.from(n), n);
    const excess = -dot(row, x, n) - offset - bound;
    if (excess > least) hinges.add(hinges.count, offset, excess);
    return excess > least;
  }

  private weighAt(cut: i32): f64 {
    return this.measure.weigh(this.objective.scenarios.hold(this.solver.hinges.rows.row(cut).from(this.n)));
  }

  /** Room for the next cut's point. */
  private nextPoint(): Doubles {
    const rows = this.solver.hinges.rows;
    const count = this.solver.hinges.count;
    if (count === this.capacity) {
      const kept = rows.values;
      this.capacity = max(256, 2 * count);
      rows.values = doubles(this.capacity * rows.stride);
      copy(rows.values, kept, count * rows.stride);
    }
    return rows.row(count).from(this.n);
  }
}
