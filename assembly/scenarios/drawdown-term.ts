import { Doubles, doubles } from "../linalg/arrays";
import { addScaled, copy, scale } from "../linalg/vector";
import { MOST_SPANS, spansOfDrawdowns } from "../plan";
import { Cuts } from "./cuts";
import { measureDrawdowns, weighDrawdowns } from "./drawdowns";
import { Hinges } from "./hinges";
import { Measure } from "./measure";
import { Objective } from "./objective";
import { edgeOfTail } from "./tail";
import { Fit, Term } from "./term";

/** How far from the best point cuts are taken, on the way to their optimum. Those of spans swing less. */
const STEP: f64 = 0.25;
const STEP_ON_SPANS: f64 = 0.4;
/** A round of a ratio ends early once it has raised the ratio by the first share, and won the second of all that it may. */
const CLEAR_RISE: f64 = 0.01;
const MOST_OF_THE_WAY: f64 = 0.5;

/**
 * CDaR by cutting planes (Kelley, 1960). Cuts are taken between their optimum and the best point so far, which keeps
 * that optimum from swinging (Ben-Ameur and Neto, 2007). As it frees more weights, the scenarios are divided into
 * spans that each get cuts of their own (Birge and Louveaux, 1988).
 */
@final
export class DrawdownTerm extends Term {
  private readonly n: i32;
  private readonly cuts!: Cuts;
  private readonly point: Doubles;
  private readonly best: Doubles;
  private bestRisk: f64 = 0;
  /** The least drawdown in the best point's tail. Only spans need it. */
  private bestEdge: f64 = 0;

  constructor(
    private readonly objective: Objective,
    measure: Measure,
    private readonly share: f64,
  ) {
    super(new Hinges(objective.scenarios.n, MOST_SPANS, true));
    const n = objective.scenarios.n;
    this.n = n;
    this.best = doubles(n);
    this.point = doubles(n);
    this.cuts = new Cuts(this.hinges, objective.scenarios, measure, share);
    objective.scenarios.packs = true;
  }

  begin(weights: Doubles): void {
    // A drawdown adds up many returns.
    this.hinges.unit = (0.25 * sqrt(f64(this.objective.scenarios.count)) + 1.0) * this.objective.unit;
    this.cuts.spans = 0;
    copy(this.best, weights, this.n);
    this.bestRisk = NaN;
  }

  refine(x: Doubles, freeWeights: i32): Fit {
    const cuts = this.cuts;
    // Without a multiplier α is not at its best, and x may violate cuts that are there already. The whole risk's is new.
    const isPriced = this.multiplier > 0;
    if (!(isPriced && this.separate(x, cuts.spans > 0 ? STEP_ON_SPANS : STEP)) && !this.separate(x, 1))
      return Fit.Exact;
    if (this.hasRaisedRatio(x)) return Fit.Enough;
    const spans = spansOfDrawdowns(cuts.spans, freeWeights);
    if (spans === cuts.spans) return Fit.Extended;
    cuts.spans = spans;
    measureDrawdowns(this.objective.scenarios.hold(this.best));
    this.noteBestEdge();
    return Fit.Outgrown;
  }

  writeBest(out: Doubles): void {
    copy(out, this.best, this.n);
  }

  certify(): void {
    this.cuts.certify(this.multiplier);
  }

  protected load(x: Doubles): void {
    this.cuts.load(x);
    if (Number.isNaN(this.bestRisk)) this.bestRisk = this.cuts.floorAt(x);
  }

  /** Tries the point that lies this share of the way from the best to x. Returns whether a cut there rules x out. */
  private separate(x: Doubles, step: f64): bool {
    const objective = this.objective;
    const point = this.point;
    scale(point, step, x, this.n);
    addScaled(point, point, 1.0 - step, this.best, this.n);
    const threshold = step * this.cuts.thresholdAt(x) + (1.0 - step) * this.bestEdge;
    const risk = weighDrawdowns(objective.scenarios.hold(point), this.share);
    if (this.multiplier * (risk - this.bestRisk) < objective.valueAt(this.best) - objective.valueAt(point)) {
      copy(this.best, point, this.n);
      this.bestRisk = risk;
      if (this.cuts.spans > 0) this.noteBestEdge();
    }
    return this.cuts.separate(x, point, threshold, this.cuts.spans === 0 || this.multiplier === 0);
  }

  /** Dinkelbach's method needs no optimum but its last, and the cuts of one round serve the next. */
  private hasRaisedRatio(x: Doubles): bool {
    const objective = this.objective;
    if (!objective.seeksRatio || this.cuts.spans === 0) return false;
    const reached = this.bestRisk + objective.valueAt(this.best);
    const floor = this.cuts.floorAt(x) + objective.valueAt(x);
    return reached < -CLEAR_RISE * this.bestRisk && reached < MOST_OF_THE_WAY * floor;
  }

  /** From the best point's drawdowns. */
  private noteBestEdge(): void {
    const scenarios = this.objective.scenarios;
    this.bestEdge = edgeOfTail(scenarios, scenarios.excess, this.share);
  }
}
