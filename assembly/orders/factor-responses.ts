import { Doubles, doubles, Ints, ints, range, zeros } from "../linalg/arrays";
import { LowRank } from "../linalg/low-rank";
import { Matrix } from "../linalg/matrix";
import { Panels } from "../linalg/panels";
import { copy, fill, larger } from "../linalg/vector";
import { Responses } from "./responses";

/** Changes are packed for the tile product this many at a time. */
const BATCH: i32 = 64;
/** The sum starts afresh once it is under this share of what it has been, as the rounding of that would show. */
const CANCELLED: f64 = 1e-6;

/** Gᵀ·diag(move²)·G over the responses. From one step to the next most stay the same, so it adds only the changes. */
@final
export class FactorResponses {
  /** Its upper triangle. */
  readonly matrix: Matrix = new Matrix();
  /** By variable: the squared move that is in the sum, and the one that should be. */
  private readonly added: Doubles;
  private readonly wanted: Doubles;
  private peak: f64 = Infinity;
  private readonly panels: Panels = new Panels();
  private readonly chosen: Ints = ints(BATCH);
  private readonly roots: Doubles = doubles(BATCH);
  private readonly columns: Ints;
  private readonly origin: Doubles;

  constructor(
    private readonly risk: LowRank,
    private readonly n: i32,
  ) {
    this.added = zeros(n);
    this.wanted = doubles(n);
    this.columns = range(risk.rank);
    this.origin = zeros(risk.rank);
  }

  /** Returns the multiplications that it took. */
  update(responses: Responses): f64 {
    const n = this.n;
    const rank = this.risk.rank;
    let total = 0.0;
    let changes = 0;
    fill(this.wanted, 0, n);
    for (let t = 0; t < responses.count; t++)
      this.wanted[responses.variables[t]] = responses.moves[t] * responses.moves[t];
    for (let i = 0; i < n; i++) {
      total += this.wanted[i];
      changes += i32(this.wanted[i] !== this.added[i]);
    }
    if (changes > responses.count || total < CANCELLED * this.peak) {
      this.matrix.grow(rank, 0, rank).clearColumns(0, rank);
      fill(this.added, 0, n);
      this.peak = 0;
      changes = responses.count;
    }
    this.peak = larger(this.peak, total);
    this.addChanges(1.0);
    this.addChanges(-1.0);
    copy(this.added, this.wanted, n);
    return f64(changes * rank) * (0.5 * f64(rank) + 4.0) + 20.0 * f64(n);
  }

  /** Adds those of one sign. */
  private addChanges(sign: f64): void {
    const rank = this.risk.rank;
    for (let i = 0; i < this.n && rank > 0; ) {
      let depth = 0;
      for (; i < this.n && depth < BATCH; i++) {
        const change = sign * (this.wanted[i] - this.added[i]);
        if (change <= 0) continue;
        this.chosen[depth] = i;
        this.roots[depth++] = sqrt(change);
      }
      this.panels
        .shape(depth, rank)
        .packChosen(this.risk.loadings, this.chosen, this.columns, 0, rank, this.origin);
      this.panels.scaleRows(this.roots, rank);
      this.panels.addProducts(this.matrix.values, this.matrix.stride, sign, rank, 0, rank);
    }
  }
}
