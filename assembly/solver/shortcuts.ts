import { Doubles } from "../linalg/arrays";
import { absoluteSum, copy } from "../linalg/vector";
import { UNBOUNDED } from "../problem/limits";
import { Curvature } from "./curvature";
import { FaceFinder } from "./face-finder";
import { InteriorPoint, NEAR_LIMIT } from "./interior-point";
import { RISK_NEUTRAL } from "./problem";
import { Tableau } from "./tableau";

/** No shortcut is tried in fewer steps than this. */
export const SLOW_ITERATIONS: i32 = 8;
/** Projected gradient pays from this many holdings. It ignores rows, so each active one asks for some more. */
const MANY_HOLDINGS: i32 = 40;
const HOLDINGS_PER_ROW: i32 = 4;
/** An interior point pays from this many rows, and up to the size at which its dense factor grows too dear. */
const MANY_ROWS: i32 = 32;
const MOST_ASSETS: i32 = 1500;
/** From this many free variables, a factor costs more than a jump that finds nothing. */
const DEAR_FACE: i32 = 256;

/** Whether a start leaves most of many weights free, within bounds that may stop them. */
export function isFarFromFace(tableau: Tableau): bool {
  if (tableau.size < DEAR_FACE || 4 * tableau.size < 3 * tableau.n) return false;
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
  jump(out: Doubles, iteration: i32, holdings: i32, riskTolerance: f64): bool {
    const tableau = this.tableau;
    const problem = tableau.problem;
    if (iteration === SLOW_ITERATIONS) this.hasProjected = false;
    if (this.curvature.findsFaces) {
      if (iteration > SLOW_ITERATIONS || riskTolerance === RISK_NEUTRAL) return false;
      copy(out, tableau.x, tableau.n);
      return this.curvature.findFace(out, riskTolerance);
    }
    if (iteration === this.affordablePivots()) {
      if (!this.interior || (this.interior as InteriorPoint).capacity < tableau.n)
        this.interior = new InteriorPoint(problem, this.curvature, min(2 * tableau.n, this.capacity));
      this.hasProjected = true;
      this.nearness = 10.0 * NEAR_LIMIT;
      return (this.interior as InteriorPoint).approach(out, riskTolerance);
    }
    if (this.hasProjected || riskTolerance === RISK_NEUTRAL || !this.isCrowded(holdings)) return false;
    if (!this.finder) this.finder = new FaceFinder(problem, this.curvature, this.capacity);
    this.hasProjected = true;
    this.nearness = 0;
    copy(out, tableau.x, tableau.n);
    return (this.finder as FaceFinder).improve(out, riskTolerance);
  }

  /** The steps that cost about a quarter of an interior point's time, or -1 where there is to be none. */
  private affordablePivots(): i32 {
    const n = this.tableau.n;
    const rows = this.tableau.rows;
    return rows >= MANY_ROWS && n <= MOST_ASSETS ? MANY_ROWS + (n + (n * n) / (3 * rows)) / 8 : -1;
  }

  private isCrowded(holdings: i32): bool {
    const tableau = this.tableau;
    if (holdings < MANY_HOLDINGS || tableau.problem.hasKinks) return false;
    let active = 0;
    for (let r = 1; r < tableau.rows; r++) active += i32(tableau.isActive(r));
    return holdings >= MANY_HOLDINGS + HOLDINGS_PER_ROW * active;
  }
}
