import { Doubles, doubles, NONE } from "../linalg/arrays";
import { smaller } from "../linalg/vector";
import { Limits } from "../problem/limits";
import { GAIN, Problem } from "./problem";

/** A weight this near a bound or a kink is on it, which gives true zeros. */
const DUST: f64 = 1e-15;

/** Each weight's best value on its own, given prices on all that ties it to the others. */
@final
export class Responses {
  readonly x: Doubles;
  /** Each weight's segment, as in a tableau. */
  readonly low: Doubles;
  readonly high: Doubles;
  /** The slope of each weight's loss at a weight of 0, but for kinks, and how it changes along a line search. */
  readonly slopes: Doubles;
  readonly changes: Doubles;
  /** The gain and the rows that have kinks, each with its price. */
  private readonly kinked: Limits;
  private readonly kinkPrices: Doubles;

  /** @param inverses - Of each weight's curvature. */
  constructor(
    private readonly problem: Problem,
    private readonly inverses: Doubles,
  ) {
    const n = problem.limits.n;
    this.x = doubles(n);
    this.low = doubles(n);
    this.high = doubles(n);
    this.slopes = doubles(n);
    this.changes = doubles(n);
    this.kinked = new Limits(n, NONE, NONE, 0, problem.limits.rows + 1);
    this.kinkPrices = doubles(problem.limits.rows + 1);
  }

  /** Responds to `slopes + length·changes`, and to the scaled rows' `prices + length·priceChanges`. */
  respond(riskTolerance: f64, prices: Doubles, priceChanges: Doubles, length: f64): void {
    const limits = this.problem.limits;
    const kinked = this.kinked;
    kinked.rows = 0;
    for (let r = GAIN; r < limits.rows; r++) {
      const row = this.problem.row(r);
      if (!row.hasKinks) continue;
      const price = r === GAIN ? -riskTolerance : row.scale * (prices[r] + length * priceChanges[r]);
      this.kinkPrices[kinked.rows] = row.sign * price;
      kinked.set(kinked.rows++, row);
    }
    for (let i = 0; i < limits.n; i++)
      this.descend(i, this.slopes[i] + length * this.changes[i], limits.low[i], limits.high[i]);
  }

  /** Walks up from the lower bound, a segment at a time, for as long as the loss falls. */
  private descend(i: i32, slopeWithoutKinks: f64, lowest: f64, highest: f64): void {
    const kinked = this.kinked;
    let start = lowest;
    while (start < highest) {
      let end = highest;
      let slope = slopeWithoutKinks;
      for (let r = 0; r < kinked.rows; r++) {
        const piece = kinked.row(r).curves[i].above(start);
        end = smaller(end, piece.high);
        slope += this.kinkPrices[r] * piece.slope;
      }
      // Written so as never to be -0.
      const best = 0.0 - slope * this.inverses[i];
      if (!(best > start + DUST)) break;
      if (best < end - DUST) {
        this.x[i] = best;
        this.low[i] = start;
        this.high[i] = end;
        return;
      }
      start = end;
    }
    this.x[i] = this.low[i] = this.high[i] = start;
  }
}
