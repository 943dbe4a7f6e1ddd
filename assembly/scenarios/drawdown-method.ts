import { Doubles, doubles, NONE } from "../linalg/arrays";
import { addScaled, copy, fill, scale } from "../linalg/vector";
import { MOST_SPANS, spansOfDrawdowns } from "../plan";
import { Solution } from "../problem/solution";
import { Status } from "../problem/status";
import { Cuts } from "./cuts";
import { measureDrawdowns, weighDrawdowns } from "./drawdowns";
import { Method } from "./method";
import { Objective } from "./objective";
import { edgeOfTail } from "./tail";

/** A risk that takes more rounds of cuts than this for each asset is not converging. */
const MOST_ROUNDS: i32 = 200;
/** How far from the best point cuts are taken, on the way to their optimum. Those of spans swing less. */
const STEP: f64 = 0.25;
const STEP_ON_SPANS: f64 = 0.4;
/** A round of a ratio ends early once it has raised the ratio by the first share, and won the second of all that it may. */
const CLEAR_RISE: f64 = 0.01;
const MOST_OF_THE_WAY: f64 = 0.5;

/**
 * Minimises CDaR by cutting planes (Kelley, 1960). Cuts are taken between their optimum and the best point so far,
 * which keeps that optimum from swinging (Ben-Ameur and Neto, 2007). As it frees more weights, the scenarios are
 * divided into spans that each get cuts of their own (Birge and Louveaux, 1988).
 */
@final
export class DrawdownMethod extends Method {
  private readonly n: i32;
  private readonly unsplit: Cuts;
  private cuts: Cuts;
  private readonly point: Doubles;
  private readonly best: Doubles;
  private bestRisk: f64 = 0;
  /** The least drawdown in the best point's tail. Only spans need it. */
  private bestEdge: f64 = 0;
  private certificate: Doubles = NONE;
  private certificateRoom: i32 = 0;

  constructor(
    private readonly objective: Objective,
    private readonly share: f64,
  ) {
    super();
    const n = objective.scenarios.n;
    const cuts = new Cuts(objective, share, 0);
    this.n = n;
    this.unsplit = cuts;
    this.cuts = cuts;
    this.best = doubles(n);
    this.point = doubles(n);
    this.mostSlacks = MOST_SPANS;
    objective.scenarios.packs = true;
  }

  begin(weights: Doubles): void {
    this.cuts = this.unsplit;
    this.cuts.begin(weights);
    copy(this.best, weights, this.n);
    this.bestRisk = this.cuts.floor;
  }

  restate(): Status {
    return this.cuts.solver.reform();
  }

  minimize(solution: Solution): Status {
    const x = solution.weights;
    for (let left = MOST_ROUNDS * (this.n + 5); left > 0; left--) {
      const status = this.cuts.solver.resume(solution);
      if (status !== Status.Solved) return status;
      const isSplit = this.cuts.spans > 0;
      if (!this.separate(x, isSplit ? STEP_ON_SPANS : STEP) && !this.separate(x, 1)) return status;
      if (this.hasRaisedRatio(x)) {
        copy(x, this.best, this.n);
        return status;
      }
      this.splitIfCrowded(x);
    }
    return Status.NoConvergence;
  }

  certify(solution: Solution): void {
    const scenarios = this.objective.scenarios;
    const count = scenarios.count;
    this.cuts.solver.writeMultipliers(solution);
    if (count > this.certificateRoom) this.certificate = doubles(count);
    this.certificateRoom = max(count, this.certificateRoom);
    fill(this.certificate, 0, count);
    for (let cut = 0; cut < this.cuts.count; cut++) this.cuts.addWeights(this.certificate, cut);
    copy(scenarios.weights, this.certificate, count);
  }

  writeResponse(out: Doubles, gradient: Doubles): void {
    this.cuts.solver.writeResponse(out, gradient);
  }

  inner(a: Doubles, b: Doubles): f64 {
    return this.cuts.solver.inner(a, b);
  }

  /** Tries the point that lies this share of the way from the best to x. Returns whether a cut there rules x out. */
  private separate(x: Doubles, step: f64): bool {
    const objective = this.objective;
    const point = this.point;
    scale(point, step, x, this.n);
    addScaled(point, point, 1.0 - step, this.best, this.n);
    const threshold = step * this.cuts.threshold + (1.0 - step) * this.bestEdge;
    const risk = weighDrawdowns(objective.scenarios.hold(point), this.share);
    if (risk + objective.penalty(point) < this.bestRisk + objective.penalty(this.best)) {
      copy(this.best, point, this.n);
      this.bestRisk = risk;
      if (this.cuts.spans > 0) this.noteBestEdge();
    }
    return this.cuts.separate(point, threshold);
  }

  /** Dinkelbach's method needs no optimum but its last, and the cuts of one round serve the next. */
  private hasRaisedRatio(x: Doubles): bool {
    const objective = this.objective;
    if (!objective.seeksRatio || objective.isCurved || this.cuts.spans === 0) return false;
    const reached = this.bestRisk + objective.penalty(this.best);
    const floor = this.cuts.floor + objective.penalty(x);
    return reached < -CLEAR_RISE * this.bestRisk && reached < MOST_OF_THE_WAY * floor;
  }

  /** Starts over from x on more spans, where its free weights have outgrown those in use. */
  private splitIfCrowded(x: Doubles): void {
    const cuts = this.cuts;
    const spans = spansOfDrawdowns(cuts.spans, cuts.solver.face.countFreeWeights());
    if (spans === cuts.spans) return;
    if (!cuts.finer) cuts.finer = new Cuts(this.objective, this.share, spans);
    this.cuts = cuts.finer as Cuts;
    this.cuts.begin(x);
    measureDrawdowns(this.objective.scenarios.hold(this.best));
    this.noteBestEdge();
  }

  /** From the best point's drawdowns. */
  private noteBestEdge(): void {
    const scenarios = this.objective.scenarios;
    this.bestEdge = edgeOfTail(scenarios.excess, scenarios.count, this.share, scenarios.spare);
  }
}
