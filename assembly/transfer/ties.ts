import { Doubles, doubles, Ints, ints } from "../linalg/arrays";
import { addScaled, copy, fill, larger, scale, smaller } from "../linalg/vector";
import { covarianceIn, laneOf } from "./objective";

/** A candidate is a mix of earlier ones if they leave less than this share of its squared returns unexplained. */
const DEPENDENT: f64 = 1e-13;
/** A smaller share in such a mix is rounding. */
const NEGLIGIBLE: f64 = 1e-7;

/**
 * Candidates often repeat one another's returns, alone or as a mix, and then many weights score exactly
 * the same. This finds those exchanges, and uses them to move weight to the earliest candidates.
 */
@final
export class Ties {
  /** 1 for each candidate that is an exact copy of an earlier one. */
  readonly isCopy: Ints;
  /** Whether no two mixes have the same returns, nor one a multiple of another's. */
  areIndependent: bool = true;
  /** Each row is a change of weights that alters no block's returns; its first entry is positive. */
  private readonly exchanges: Doubles;
  private count: i32 = 0;
  private readonly gram: Doubles;
  private readonly mixes: Doubles;
  private readonly squares: Doubles;

  constructor(private readonly n: i32) {
    this.isCopy = ints(n);
    this.exchanges = doubles(n * n);
    this.gram = doubles(n * n);
    this.mixes = doubles(n * n);
    this.squares = doubles(n);
  }

  /** Gaussian elimination on the second moments of the candidates' returns, in the candidates' order. */
  find(moments: Doubles, blocks: i32): void {
    const n = this.n;
    this.sumSecondMoments(moments, blocks);
    fill(this.mixes, 0, n * n);
    for (let c = 0; c < n; c++) this.mixes[c * n + c] = 1;
    this.count = 0;
    this.areIndependent = true;
    for (let c = 0; c < n; c++) {
      const row = this.gram.from(c * n);
      const mix = this.mixes.from(c * n);
      this.isCopy[c] = 0;
      if (row[c] <= DEPENDENT * this.squares[c]) {
        this.areIndependent = false;
        this.keep(mix, c);
        continue;
      }
      for (let k = c + 1; k < n; k++) {
        const factor = -this.gram[k * n + c] / row[c];
        addScaled(this.gram.from(k * n), this.gram.from(k * n), factor, row, n);
        addScaled(this.mixes.from(k * n), this.mixes.from(k * n), factor, mix, n);
      }
    }
  }

  /** Makes every exchange as far as the weights allow, until none is left to make. */
  favourEarliest(w: Doubles): void {
    const n = this.n;
    for (let round = 0, isMoving = true; isMoving && round < n; round++) {
      isMoving = false;
      for (let e = 0; e < this.count; e++) {
        const exchange = this.exchanges.from(e * n);
        let length = Infinity;
        for (let c = 0; c < n; c++) if (exchange[c] < 0) length = smaller(length, w[c] / -exchange[c]);
        if (!(length > 0)) continue;
        for (let c = 0; c < n; c++) {
          w[c] =
            exchange[c] < 0 && w[c] / -exchange[c] === length ? 0 : larger(0, w[c] + length * exchange[c]);
        }
        isMoving = true;
      }
    }
  }

  private sumSecondMoments(moments: Doubles, blocks: i32): void {
    const n = this.n;
    fill(this.gram, 0, n * n);
    for (let block = 0; block < blocks; block++) {
      const lane = laneOf(moments, block, n);
      for (let c = 0; c < n; c++) {
        for (let k = 0; k < n; k++)
          this.gram[c * n + k] += covarianceIn(lane, c, k, n) + lane[2 * c] * lane[2 * k];
      }
    }
    for (let c = 0; c < n; c++) this.squares[c] = this.gram[c * n + c];
  }

  /** Keeps the mix that cancels candidate c, if it also keeps the weights' sum. */
  private keep(mix: Doubles, c: i32): void {
    const exchange = this.exchanges.from(this.count * this.n);
    let total = 0.0;
    let members = 0;
    let sign = 0.0;
    copy(exchange, mix, this.n);
    for (let k = 0; k < c; k++) {
      if (abs(exchange[k]) < NEGLIGIBLE) exchange[k] = 0;
      else members++;
      if (sign === 0 && exchange[k] !== 0) sign = exchange[k] > 0 ? 1 : -1;
      total += exchange[k];
    }
    if (abs(total + 1.0) > NEGLIGIBLE) return;
    exchange[c] = -total;
    scale(exchange, sign, exchange, this.n);
    this.isCopy[c] = i32(members === 1);
    this.count++;
  }
}
