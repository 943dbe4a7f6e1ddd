/**
 * The problem that the search solves. Variable i is `anchor + z`, and moves a weight by `size·z`. Each row has a total:
 * the first is minimised, and the others are limited. A linear row is a sum of the moves. A curved row, which comes
 * before those, is a sum of one function of each variable, plus a weight on a variance.
 */
import { reserve } from "../arena";
import { powerAt, powerSlope } from "../curves/power";
import { Doubles, doubles, Ints, ints, NONE } from "../linalg/arrays";
import { LowRank } from "../linalg/low-rank";
import { Matrix } from "../linalg/matrix";
import { Sparse } from "../linalg/sparse";
import { dot, fill, larger } from "../linalg/vector";

/** A row is met if it is missed by no more than this. The caller scales rows to be of the size of weights. */
export const MET: f64 = 1e-11;
/** A slope that falls by less than this share from one segment to the next is rounding. */
const LEVEL: f64 = 1e-9;

/** `bindings/wasm/orders.ts` writes this class and the next two, field by field. */
@unmanaged
@final
export class Variable {
  size: f64;
  anchor: f64;
  /** 1 if it takes only whole values within a segment, whose ends are then whole unless they are the same. */
  isWhole: f64;
  segments: f64;
}

@unmanaged
@final
export class Row {
  min: f64;
  max: f64;
  /** The price of each unit past a limit. Infinite if that is hard. */
  cap: f64;
  /** If not 0, an excess e costs e² / (2·compliance) instead. */
  compliance: f64;
  /** A curved row gains weight / 2·vᵀ(S + ridge·I)v, where v is the moves plus the row's offsets. */
  weight: f64;
  ridge: f64;

  get isHard(): bool {
    return this.cap === Infinity && this.compliance === 0;
  }

  excessAt(total: f64): f64 {
    return larger(0, larger(total - this.max, this.min - total));
  }

  /** What a total adds to the objective. Infinite if it is not allowed. */
  chargeAt(total: f64): f64 {
    const excess = this.excessAt(total);
    if (this.compliance > 0) return (0.5 * excess * excess) / this.compliance;
    return excess > MET ? this.cap * excess : 0;
  }
}

/** A segment of a variable on which each curved row's function is a line, but for terms that all segments share. */
@unmanaged
@final
export class Segment {
  low: f64;
  high: f64;

  /** In pairs, for each curved row in turn: the line's value at z = 0, and its slope. */
  get lines(): Doubles {
    return changetype<Doubles>(changetype<usize>(this) + offsetof<Segment>());
  }
}

/** One row's function, from its pairs. */
export function levelAt(line: Doubles, bend: Doubles, z: f64): f64 {
  const level = line[0] + z * (line[1] + 0.5 * bend[0] * z);
  return bend[1] === 0 ? level : level + powerAt(bend[1], z);
}

export function slopeAt(line: Doubles, bend: Doubles, z: f64): f64 {
  const slope = line[1] + bend[0] * z;
  return bend[1] === 0 ? slope : slope + powerSlope(bend[1], z);
}

/** Segments in a row that join into a convex function, whatever the prices of the rows. */
@unmanaged
@final
export class Run {
  first: Segment;
  last: Segment;
  low: f64;
  high: f64;
}

@final
export class Program {
  /** Variable i has the runs from `firstRuns[i]` to `firstRuns[i + 1]`, from left to right. */
  readonly firstRuns: Ints;
  /** By curved row: the factors' exposures of its offsets. */
  readonly centres: Doubles;
  /** By curved row: 1 if it changes only from one segment to another. */
  readonly isCount: Ints;
  readonly sparse: Sparse;
  /** The bytes from one segment to the next. */
  private readonly stride: usize;
  private readonly runs: usize;
  private readonly spare: Doubles;

  /**
   * @param assets - The variables past these are slacks, which have no risk.
   * @param gram - GGᵀ, or none.
   * @param bends - By variable, and in it by curved row, a pair: the function gains curvature / 2·z² + power·|z|^1.5.
   * @param offsets - n for each curved row.
   * @param coefficients - n for each linear row.
   */
  constructor(
    readonly n: i32,
    private readonly assets: i32,
    readonly risk: LowRank,
    readonly gram: Doubles,
    readonly curved: i32,
    readonly rows: i32,
    private readonly rowTable: usize,
    private readonly variables: usize,
    segments: Segment,
    private readonly bends: Doubles,
    offsets: Doubles,
    private readonly coefficients: Doubles,
  ) {
    let count = 0;
    for (let i = 0; i < n; i++)
      count += i32(changetype<Variable>(variables + i * offsetof<Variable>()).segments);
    this.stride = offsetof<Segment>() + 16 * curved;
    this.firstRuns = ints(n + 1);
    this.centres = doubles(curved * risk.rank);
    this.isCount = ints(curved);
    this.sparse = new Sparse(n);
    this.runs = reserve(count * offsetof<Run>());
    this.spare = doubles(risk.rank + n);
    this.findRuns(segments);
    for (let row = 0; row < curved; row++) {
      this.addSpecificRisk(row, offsets.from(row * n));
      this.isCount[row] = i32(this.row(row).weight === 0);
      for (let k = 0, segment = segments; k < count; k++, segment = this.after(segment))
        this.isCount[row] &= i32(segment.lines[2 * row + 1] === 0);
    }
  }

  variable(i: i32): Variable {
    return changetype<Variable>(this.variables + i * offsetof<Variable>());
  }

  row(row: i32): Row {
    return changetype<Row>(this.rowTable + row * offsetof<Row>());
  }

  after(segment: Segment): Segment {
    return changetype<Segment>(changetype<usize>(segment) + this.stride);
  }

  before(segment: Segment): Segment {
    return changetype<Segment>(changetype<usize>(segment) - this.stride);
  }

  bendsOf(i: i32): Doubles {
    return this.bends.from(2 * i * this.curved);
  }

  run(index: i32): Run {
    return changetype<Run>(this.runs + index * offsetof<Run>());
  }

  /** Of a linear row. */
  coefficientsOf(row: i32): Doubles {
    return this.coefficients.from((row - this.curved) * this.n);
  }

  /** Entry (i, j) of GGᵀ. */
  coupling(i: i32, j: i32): f64 {
    const loadings: Matrix = this.risk.loadings;
    return this.gram === NONE
      ? dot(loadings.row(i), loadings.row(j), this.risk.rank)
      : this.gram[i * this.n + j];
  }

  /** The segment on which variable i takes a value that it can take. */
  segmentAt(i: i32, x: f64): Segment {
    let segment = this.run(this.firstRuns[i]).first;
    for (const last = this.run(this.firstRuns[i + 1] - 1).last; segment !== last && segment.high < x; )
      segment = this.after(segment);
    return segment;
  }

  /** Adds `factor` times each curved row's function of variable i, at x on a segment. */
  addLevels(out: Doubles, factor: f64, i: i32, segment: Segment, x: f64): void {
    const lines = segment.lines;
    const bends = this.bendsOf(i);
    const z = x - this.variable(i).anchor;
    for (let row = 0; row < this.curved; row++)
      out[row] += factor * inline.always(levelAt(lines.from(2 * row), bends.from(2 * row), z));
  }

  /** The same with their derivatives. */
  addSlopes(out: Doubles, factor: f64, i: i32, segment: Segment, x: f64): void {
    const lines = segment.lines;
    const bends = this.bendsOf(i);
    const z = x - this.variable(i).anchor;
    for (let row = 0; row < this.curved; row++)
      out[row] += factor * inline.always(slopeAt(lines.from(2 * row), bends.from(2 * row), z));
  }

  /** Writes the totals of the linear rows. */
  totalLinear(totals: Doubles, moves: Doubles): void {
    for (let row = this.curved; row < this.rows; row++)
      totals[row] = dot(this.coefficientsOf(row), moves, this.n);
  }

  /** Adds the factors' part of each variance. `pulls` gets, by curved row, its gradient in the exposures. */
  addFactorRisk(totals: Doubles, pulls: Doubles, exposures: Doubles): void {
    const rank = this.risk.rank;
    for (let row = 0; row < this.curved; row++) {
      const weight = this.row(row).weight;
      if (weight === 0) continue;
      const centre = this.centres.from(row * rank);
      const pull = pulls.from(row * rank);
      for (let j = 0; j < rank; j++) pull[j] = weight * (exposures[j] + centre[j]);
      totals[row] += (0.5 * dot(pull, pull, rank)) / weight;
    }
  }

  /** Writes each row's total at x, and the `pulls` of `addFactorRisk`. Returns the objective, with its charges. */
  measure(totals: Doubles, pulls: Doubles, x: Doubles): f64 {
    const n = this.n;
    const moves = this.spare.from(this.risk.rank);
    fill(totals, 0, this.curved);
    for (let i = 0; i < n; i++) {
      this.addLevels(totals, 1.0, i, this.segmentAt(i, x[i]), x[i]);
      moves[i] = this.variable(i).size * (x[i] - this.variable(i).anchor);
    }
    this.totalLinear(totals, moves);
    this.risk.expose(this.spare, this.sparse.gather(moves, n));
    this.addFactorRisk(totals, pulls, this.spare);
    let objective = totals[0];
    for (let row = 1; row < this.rows; row++) objective += this.row(row).chargeAt(totals[row]);
    return objective;
  }

  private findRuns(segment: Segment): void {
    let count = 0;
    for (let i = 0; i < this.n; i++) {
      this.firstRuns[i] = count;
      for (let left = i32(this.variable(i).segments); left > 0; left--, segment = this.after(segment)) {
        if (count === this.firstRuns[i] || !this.joins(this.before(segment), segment)) {
          this.run(count).first = segment;
          this.run(count++).low = segment.low;
        }
        this.run(count - 1).last = segment;
        this.run(count - 1).high = segment.high;
      }
    }
    this.firstRuns[this.n] = count;
  }

  /** Segments that touch agree there. Curved rows have only upper limits, so their prices are not negative. */
  private joins(left: Segment, right: Segment): bool {
    if (left.high !== right.low) return false;
    for (let at = 1; at < 2 * this.curved; at += 2)
      if (right.lines[at] < left.lines[at] - LEVEL * abs(left.lines[at])) return false;
    return true;
  }

  /** The diagonal's part of a variance is a function of each variable alone, so it joins the lines. */
  private addSpecificRisk(row: i32, offsets: Doubles): void {
    const weight = this.row(row).weight;
    const centre = this.centres.from(row * this.risk.rank);
    if (weight === 0) return;
    this.risk.expose(centre, this.sparse.gather(offsets, this.n));
    for (let i = 0; i < this.n; i++) {
      const size = this.variable(i).size;
      const curvature = weight * (this.risk.diagonal[i] + (i < this.assets ? this.row(row).ridge : 0));
      this.bendsOf(i)[2 * row] += curvature * size * size;
      let segment = this.run(this.firstRuns[i]).first;
      for (let left = i32(this.variable(i).segments); left > 0; left--, segment = this.after(segment)) {
        segment.lines[2 * row] += 0.5 * curvature * offsets[i] * offsets[i];
        segment.lines[2 * row + 1] += curvature * offsets[i] * size;
      }
    }
  }
}
