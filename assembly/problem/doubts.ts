import { Curves } from "../curves/curve";
import { Doubles, NONE, zeros } from "../linalg/arrays";
import { fill, largestMagnitude } from "../linalg/vector";
import { Row } from "./row";

/** Holds a slack at or above Σ riskᵢ·|xᵢ - centreᵢ|, in units of the largest risk. Its square is then one more variance. */
@final
export class GrossRisk {
  readonly row: Row;

  constructor(
    readonly slack: i32,
    private readonly n: i32,
  ) {
    this.row = new Row(zeros(n), Curves.withRoom(n, 2));
    this.row.coefficients[slack] = -1;
    this.row.max = 0;
  }

  /** `NONE` stands for a centre of 0. */
  measure(risks: Doubles, unit: f64, centre: Doubles): void {
    for (let i = 0; i < this.n; i++)
      this.row.curves[i].setDistance(centre === NONE ? 0 : centre[i], unit > 0 ? risks[i] / unit : 0);
  }
}

/** What doubts about the covariance add to a variance: a ridge, and a share of the square of the gross risk. */
@final
export class VarianceDoubts {
  ridge: f64 = 0;
  share: f64 = 0;
  /** Of the weights, and of their distance from the benchmark. Each is there only if a variance needs it. */
  plain: GrossRisk | null = null;
  active: GrossRisk | null = null;
  /** The diagonals that they add to the objective's variance, and to that of a limit on the volatility. */
  readonly objective: Doubles;
  limit: Doubles = NONE;

  constructor(n: i32) {
    this.objective = zeros(n);
  }

  /** For new data, with a risk of 0 for each slack. */
  measure(risks: Doubles, benchmark: Doubles, assets: i32): void {
    const unit = largestMagnitude(risks, assets);
    const plain = this.plain;
    const active = this.active;
    fill(this.objective, this.ridge, assets);
    if (plain) {
      plain.measure(risks, unit, NONE);
      this.limit[plain.slack] = this.share * unit * unit;
    }
    if (active) active.measure(risks, unit, benchmark);
    const own = active ? active : plain;
    if (own) this.objective[own.slack] = this.share * unit * unit;
  }
}
