import { Doubles, doubles, Ints, ints, NONE, zeros } from "../linalg/arrays";
import { Cholesky } from "../linalg/cholesky";
import { Matrix, padded } from "../linalg/matrix";
import { Sparse } from "../linalg/sparse";
import { addScaled, copy, dot, fill, scale } from "../linalg/vector";
import { FactorResponses } from "./factor-responses";
import { Program } from "./program";
import { Responses } from "./responses";

/** Each diagonal entry is raised by this share, so that responses which are far stiffer than others leave a pivot. */
const RAISED: f64 = 1e-13;

/**
 * Newton's equations for the prices of the factors and of the rows that are `held`. With the responses as the rows of
 * [V W], V for the factors, the matrix is [V W]ᵀ[V W] plus a diagonal, which for the factors is 1 / weight. Where
 * responses are fewer than factors, as under a full covariance, it is solved through I + weight·VVᵀ (Woodbury).
 */
@final
export class NewtonSystem {
  /** The rows whose prices move, and by row what is added to the diagonal. */
  readonly held: Ints;
  count: i32 = 0;
  readonly ridges: Doubles;
  /** The multiplications that the last factorization took. */
  work: f64 = 0;
  private readonly prices: Cholesky;
  private readonly byResponse: Cholesky;
  private isByResponse: bool = false;
  private weight: f64 = 0;
  private readonly factors: FactorResponses;
  /** A line for each held row: its column of W, which by response becomes that of R⁻ᵀW. */
  private readonly reduced: Matrix;
  private readonly zeros: Doubles;
  private readonly right: Doubles;
  private readonly shifts: Sparse;

  constructor(
    private readonly program: Program,
    private readonly responses: Responses,
  ) {
    const rank = program.risk.rank;
    const most = rank + program.rows;
    this.held = ints(program.rows);
    this.ridges = doubles(program.rows);
    this.prices = new Cholesky(most);
    this.byResponse = new Cholesky(program.n);
    this.factors = new FactorResponses(program.risk, program.n);
    this.reduced = Matrix.over(doubles(program.rows * program.n), program.n);
    this.zeros = zeros(max(most, program.n));
    this.right = doubles(most);
    this.shifts = new Sparse(program.n);
  }

  /**
   * @param weight - The priced weight on the variances.
   * @param pulls - By curved row, the gradient of its variance in the exposures.
   */
  factorize(weight: f64, pulls: Doubles): bool {
    const program = this.program;
    const rank = program.risk.rank;
    const responses = this.responses;
    // Through the factors, a move changes a limited variance by more than its own function says.
    for (let row = 1; row < program.curved; row++) {
      for (let t = 0; t < responses.count && program.row(row).weight > 0; t++) {
        const loadings = program.risk.loadings.row(responses.variables[t]);
        responses.levelsOf(t)[row] += responses.moves[t] * dot(loadings, pulls.from(row * rank), rank);
      }
    }
    this.weight = weight;
    this.isByResponse = program.gram !== NONE && responses.count <= 2 * rank;
    const first = this.isByResponse ? 0 : rank;
    const size = first + this.count;
    const matrix = this.prices.begin(size);
    for (let i = 0; i < size; i++) fill(matrix.row(i), 0, padded(size));
    this.work = f64(size * size) * (f64(size) / 6.0 + 10.0);
    if (!this.isByResponse) this.addResponses(matrix);
    else if (!this.reduce(matrix)) return false;
    for (let k = 0; k < this.count; k++)
      for (let l = 0; l <= k; l++)
        matrix.row(first + l)[first + k] += responses.restOf(this.held[l], this.held[k]);
    for (let i = 0; i < size; i++)
      matrix.row(i)[i] +=
        RAISED * matrix.row(i)[i] + (i < first ? 1.0 / weight : this.ridges[this.held[i - first]]);
    return this.prices.factorize(this.zeros) < 0;
  }

  /** Both vectors have the factors first, and then all rows. */
  solve(out: Doubles, gradient: Doubles): void {
    const risk = this.program.risk;
    const rank = risk.rank;
    const right = this.right;
    const shifts = this.shifts;
    const count = this.responses.count;
    const first = this.isByResponse ? 0 : rank;
    copy(right, gradient, first);
    if (this.isByResponse) {
      for (let t = 0; t < count; t++) {
        const loadings = risk.loadings.row(this.responses.variables[t]);
        shifts.values[t] = this.weight * this.responses.moves[t] * dot(loadings, gradient, rank);
      }
      this.byResponse.forward(shifts.values);
    }
    for (let k = 0; k < this.count; k++) {
      right[first + k] = gradient[rank + this.held[k]];
      if (this.isByResponse) right[k] -= dot(this.reduced.row(this.held[k]), shifts.values, count);
    }
    this.prices.forward(right);
    this.prices.backward(right);
    fill(out, 0, rank + this.program.rows);
    copy(out, right, first);
    for (let k = 0; k < this.count; k++) out[rank + this.held[k]] = right[first + k];
    if (!this.isByResponse) return;
    for (let k = 0; k < this.count; k++)
      addScaled(shifts.values, shifts.values, right[k], this.reduced.row(this.held[k]), count);
    this.byResponse.backward(shifts.values);
    shifts.count = count;
    for (let t = 0; t < count; t++) {
      shifts.indices[t] = this.responses.variables[t];
      shifts.values[t] *= -this.weight * this.responses.moves[t];
    }
    scale(out, this.weight, gradient, rank);
    risk.loadings.addRows(out, shifts, rank);
  }

  /**
   * vᵀH⁻¹v, where v is what a unit move of variable i adds to the totals: how fast that raises its own slope.
   * @param levels - The curved rows' part of v.
   */
  stiffnessOf(i: i32, levels: Doubles): f64 {
    const program = this.program;
    const responses = this.responses;
    const shifts = this.shifts.values;
    const right = this.right;
    const first = this.isByResponse ? 0 : program.risk.rank;
    const count = this.isByResponse ? responses.count : 0;
    copy(right, program.risk.loadings.row(i), first);
    for (let t = 0; t < count; t++)
      shifts[t] = this.weight * responses.moves[t] * program.coupling(i, responses.variables[t]);
    if (this.isByResponse) this.byResponse.forward(shifts);
    for (let k = 0; k < this.count; k++) {
      const row = this.held[k];
      right[first + k] =
        (row < program.curved ? levels[row] : program.coefficientsOf(row)[i]) -
        dot(this.reduced.row(row), shifts, count);
    }
    this.prices.forward(right);
    const factors = this.isByResponse ? this.weight * program.coupling(i, i) - dot(shifts, shifts, count) : 0;
    return factors + dot(right, right, first + this.count);
  }

  /** Lets go of `held[k]`, whose price moves no further. */
  drop(k: i32): void {
    this.prices.remove(k + (this.isByResponse ? 0 : this.program.risk.rank));
    for (this.count--; k < this.count; k++) this.held[k] = this.held[k + 1];
  }

  /** Entry `row` of response t. */
  entry(t: i32, row: i32): f64 {
    const responses = this.responses;
    if (row < this.program.curved) return responses.levelsOf(t)[row];
    return responses.moves[t] * this.program.coefficientsOf(row)[responses.variables[t]];
  }

  private addResponses(matrix: Matrix): void {
    const risk = this.program.risk;
    const rank = risk.rank;
    const responses = this.responses;
    const mix = this.shifts;
    this.work += this.factors.update(responses);
    for (let j = 0; j < rank; j++) copy(matrix.row(j).from(j), this.factors.matrix.row(j).from(j), rank - j);
    for (let k = 0; k < this.count; k++) {
      const line = this.entriesOf(this.held[k]);
      mix.count = 0;
      for (let t = 0; t < responses.count; t++) {
        mix.indices[mix.count] = responses.variables[t];
        mix.values[mix.count] = line[t] * responses.moves[t];
        mix.count += i32(line[t] !== 0);
      }
      risk.expose(this.right, mix);
      this.work += f64(mix.count * rank + responses.count * (k + 10));
      for (let j = 0; j < rank; j++) matrix.row(j)[rank + k] = this.right[j];
      for (let l = 0; l <= k; l++)
        matrix.row(rank + l)[rank + k] = dot(this.reduced.row(this.held[l]), line, responses.count);
    }
  }

  /** Writes a row's entry of each response into its line of `reduced`. */
  private entriesOf(row: i32): Doubles {
    const line = this.reduced.row(row);
    for (let t = 0; t < this.responses.count; t++) line[t] = inline.always(this.entry(t, row));
    return line;
  }

  /** Writes the rows' matrix once the factors are eliminated: Wᵀ(I + weight·VVᵀ)⁻¹W. */
  private reduce(matrix: Matrix): bool {
    const program = this.program;
    const responses = this.responses;
    const count = responses.count;
    const inner = this.byResponse.begin(count);
    for (let t = 0; t < count; t++) {
      const from = program.gram.from(responses.variables[t] * program.n);
      const to = inner.row(t);
      const factor = this.weight * responses.moves[t];
      for (let u = t; u < count; u++) to[u] = factor * responses.moves[u] * from[responses.variables[u]];
      to[t] += 1.0 + RAISED * to[t];
    }
    this.work += f64(count * count) * (f64(count) / 6.0 + f64(this.count) + 4.0);
    if (this.byResponse.factorize(this.zeros) >= 0) return false;
    for (let k = 0; k < this.count; k++) {
      const line = this.entriesOf(this.held[k]);
      this.byResponse.forward(line);
      for (let l = 0; l <= k; l++) matrix.row(l)[k] = dot(this.reduced.row(this.held[l]), line, count);
    }
    return true;
  }
}
