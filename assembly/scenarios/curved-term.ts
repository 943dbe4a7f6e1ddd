import { Doubles } from "../linalg/arrays";
import { absoluteDot, larger } from "../linalg/vector";
import { Cuts } from "./cuts";
import { Hinges } from "./hinges";
import { Measure } from "./measure";
import { Objective } from "./objective";
import { Fit, Term } from "./term";
import { TiltCurvature } from "./tilt-curvature";

/** At a higher tilt, for each unit of a typical loss, the risk is as good as a corner. */
const SHARPEST: f64 = 1e4;

/**
 * EVaR, by its tangents. Between them the objective holds its curvature, so where it is smooth this is Newton's method,
 * and where it is not, that of cutting planes.
 */
@final
export class CurvedTerm extends Term {
  private readonly cuts!: Cuts;

  constructor(
    private readonly objective: Objective,
    private readonly measure: Measure,
  ) {
    super(new Hinges(objective.scenarios.n, 0, true));
    this.cuts = new Cuts(this.hinges, objective.scenarios, measure, 1);
    if (!objective.tilts) objective.tilts = new TiltCurvature(objective.scenarios);
  }

  begin(_weights: Doubles): void {
    this.hinges.unit = this.objective.unit;
    this.multiplier = f64(!this.limit);
  }

  refine(x: Doubles, _freeWeights: i32): Fit {
    this.measure.weigh(this.objective.scenarios.hold(x));
    return this.cuts.separate(x, x, 0, true) ? Fit.Moved : Fit.Exact;
  }

  bend(x: Doubles, isExact: bool): void {
    const objective = this.objective;
    if (!(this.multiplier > 0)) return;
    this.measure.weigh(objective.scenarios.hold(x));
    const tilt = this.measure.tilt;
    if (tilt * larger(absoluteDot(x, objective.sizes, this.hinges.n), 0.01 * objective.unit) > SHARPEST)
      return;
    (objective.tilts as TiltCurvature).add(this.multiplier * tilt, objective.sizes);
    // So near the optimum, a new tangent could not be told from the old ones, and takes their place.
    if (isExact) this.start(x);
  }

  certify(): void {
    this.cuts.certify(this.multiplier);
  }

  protected load(x: Doubles): void {
    this.cuts.load(x);
  }
}
