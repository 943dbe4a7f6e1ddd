import { Doubles } from "../linalg/arrays";
import { absoluteSum, copy } from "../linalg/vector";
import {
  jumpsBeforeFactor,
  Path,
  projectsGradient,
  startsInteriorPoint,
  stepsBeforeJump,
  takes,
} from "../plan";
import { UNBOUNDED } from "../problem/limits";
import { Curvature } from "./curvature";
import { FaceFinder } from "./face-finder";
import { InteriorPoint, NEAR_LIMIT } from "./interior-point";
import { RISK_NEUTRAL } from "./problem";
import { Tableau } from "./tableau";

/** Whether a start leaves most of many weights free, within bounds that may stop them. */
export function isFarFromFace(tableau: Tableau): bool {
  if (!jumpsBeforeFactor(tableau.size, tableau.n)) return false;
  return absoluteSum(tableau.problem.limits.low, tableau.n) < UNBOUNDED;
}

/** Jumps towards the optimal face, where changing one variable at a time would take too long. Each jump is tried once a solve. */
@final
export class Shortcuts {
  /** After a jump, a row this near a limit is on it. */
  nearness: f64 = 0;
  private hasProjected: bool = false;
  private finder: FaceFinder | null = null;
  private interior: InteriorPoint | null = null;

  constructor(
    private readonly tableau: Tableau,
    private readonly curvature: Curvature,
    private readonly capacity: i32,
  ) {}

  /** Call it at each slow iteration. Returns whether it wrote better weights to start from. */
  jump(out: Doubles, iteration: i32, nonzeros: i32, riskTolerance: f64): bool {
    const tableau = this.tableau;
    const problem = tableau.problem;
    if (iteration === stepsBeforeJump()) this.hasProjected = false;
    if (this.curvature.findsFaces) {
      if (iteration > stepsBeforeJump() || riskTolerance === RISK_NEUTRAL || !takes(Path.FactorPrices, true))
        return false;
      copy(out, tableau.x, tableau.n);
      return this.curvature.findFace(out, riskTolerance);
    }
    if (startsInteriorPoint(iteration, tableau.n, tableau.rows)) {
      if (!this.interior || (this.interior as InteriorPoint).capacity < tableau.n)
        this.interior = new InteriorPoint(problem, this.curvature, min(2 * tableau.n, this.capacity));
      this.hasProjected = true;
      this.nearness = 10.0 * NEAR_LIMIT;
      return (this.interior as InteriorPoint).approach(out, riskTolerance);
    }
    if (this.hasProjected || riskTolerance === RISK_NEUTRAL || !this.isCrowded(nonzeros)) return false;
    if (!this.finder) this.finder = new FaceFinder(problem, this.curvature, this.capacity);
    this.hasProjected = true;
    this.nearness = 0;
    copy(out, tableau.x, tableau.n);
    return (this.finder as FaceFinder).improve(out, riskTolerance);
  }

  /** The prices of `findFace` have weighed every row, so from then on all limit the steps. */
  land(iteration: i32): void {
    if (this.curvature.findsFaces && iteration === stepsBeforeJump()) this.tableau.admitAllRows();
  }

  /** Projected gradient ignores rows and kinks. */
  private isCrowded(nonzeros: i32): bool {
    const tableau = this.tableau;
    let active = 0;
    for (let r = 1; r < tableau.rows; r++) {
      if (tableau.problem.row(r).hasKinks) return false;
      active += i32(tableau.isActive(r));
    }
    // A step of Newton's method starts near its face, which the jump would leave.
    if (active > 0 && tableau.problem.isStep) return false;
    return nonzeros > 0 && !tableau.problem.gain.hasKinks && projectsGradient(nonzeros, active);
  }
}
