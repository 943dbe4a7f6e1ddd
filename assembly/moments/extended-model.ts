import { Doubles, doubles, Ints, ints, zeros } from "../linalg/arrays";
import { LowRank } from "../linalg/low-rank";
import { Matrix } from "../linalg/matrix";
import { copy, fill } from "../linalg/vector";
import { Model } from "./model";

/** Another model, with further variables that have no returns, and with a diagonal added to S. It only reads that model. */
@final
export class ExtendedModel extends Model {
  base: Model = changetype<Model>(0);
  private readonly diagonal: Doubles;
  private readonly baseMembers: Ints;
  /** Whether `covariance` and `factors` hold the base's entries, which is put off until they are asked for. */
  private hasMatrix: bool = false;
  private hasFactors: bool = false;
  private factors: LowRank | null = null;

  constructor(n: i32) {
    super(zeros(n), n, new Matrix());
    this.diagonal = zeros(n);
    this.baseMembers = ints(n);
  }

  /** Call it whenever that model's data has changed. */
  extend(base: Model): ExtendedModel {
    this.base = base;
    this.hasMatrix = this.hasFactors = false;
    copy(this.mean, base.mean, base.n);
    this.expected = base.expected;
    for (let i = 0; i < this.n; i++) this.isConstant[i] = i < base.n ? base.isConstant[i] : 1;
    this.constants = base.constants;
    this.followBase();
    this.addDiagonal(0, this.diagonal);
    return this;
  }

  /** S becomes the base's, plus factor·diag(values). */
  addDiagonal(factor: f64, values: Doubles): void {
    const base = this.base;
    for (let i = 0; i < this.n; i++) {
      const risk = i < base.n ? base.risk[i] : 0;
      this.diagonal[i] = factor * values[i];
      this.risk[i] = this.diagonal[i] > 0 ? sqrt(risk * risk + this.diagonal[i]) : risk;
    }
    if (this.hasMatrix) this.writeMatrixDiagonal();
    if (this.hasFactors) this.writeFactorDiagonal();
  }

  original(): Model {
    return this.base.original();
  }

  isCash(i: i32): bool {
    return i >= this.base.n || this.base.isCash(i);
  }

  matrix(): Matrix {
    if (this.hasMatrix) return this.covariance;
    const assets = this.base.n;
    const given = this.base.matrix();
    const covariance = this.covariance.grow(this.n, 0, this.n);
    covariance.clearColumns(assets, this.n);
    for (let i = 0; i < assets; i++) copy(covariance.row(i), given.row(i), assets);
    for (let i = assets; i < this.n; i++) fill(covariance.row(i), 0, assets);
    this.hasMatrix = this.isFormed = true;
    this.writeMatrixDiagonal();
    return covariance;
  }

  lowRank(): LowRank {
    if (this.hasFactors) return this.factors as LowRank;
    const given = this.base.lowRank();
    const stride = given.loadings.stride;
    if (!this.factors || (this.factors as LowRank).rank !== given.rank)
      this.factors = new LowRank(
        Matrix.over(zeros(this.n * stride + 2), stride),
        given.rank,
        doubles(2 * this.n),
      );
    const factors = this.factors as LowRank;
    copy(factors.loadings.values, given.loadings.values, this.base.n * stride);
    copy(this.baseSpecifics, given.diagonal, this.base.n);
    this.hasFactors = true;
    this.writeFactorDiagonal();
    return factors;
  }

  expectManyProducts(): void {
    this.base.expectManyProducts();
    this.followBase();
  }

  /** The base has no room for a block of more than its own assets. */
  outgrows(size: i32): bool {
    return size > this.base.n || this.base.outgrows(size);
  }

  multiply(out: Doubles, x: Doubles): void {
    this.base.multiply(out, x);
    for (let i = 0; i < this.n; i++) out[i] = (i < this.base.n ? out[i] : 0) + this.diagonal[i] * x[i];
  }

  /** The first asset stands in for each further variable, whose line is cleared afterwards. */
  extendBlock(block: Matrix, members: Ints, first: i32, end: i32): void {
    const assets = this.base.n;
    for (let k = 0; k < end; k++) this.baseMembers[k] = members[k] < assets ? members[k] : 0;
    this.base.extendBlock(block, this.baseMembers, first, end);
    for (let k = 0; k < end; k++) {
      for (let l = k < first ? first : 0; l < end && members[k] >= assets; l++)
        block.row(k)[l] = block.row(l)[k] = 0;
      if (k >= first) block.row(k)[k] += this.diagonal[members[k]];
    }
  }

  private followBase(): void {
    this.isFormed = this.base.isFormed;
    this.hasLowRank = this.base.hasLowRank;
    this.isFactored = this.base.isFactored;
  }

  /** They lie after the factors' own diagonal. */
  private get baseSpecifics(): Doubles {
    return (this.factors as LowRank).diagonal.from(this.n);
  }

  private writeMatrixDiagonal(): void {
    const given = this.base.matrix();
    for (let i = 0; i < this.n; i++)
      this.covariance.row(i)[i] = (i < this.base.n ? given.row(i)[i] : 0) + this.diagonal[i];
  }

  private writeFactorDiagonal(): void {
    const diagonal = (this.factors as LowRank).diagonal;
    for (let i = 0; i < this.n; i++)
      diagonal[i] = (i < this.base.n ? this.baseSpecifics[i] : 0) + this.diagonal[i];
  }
}
