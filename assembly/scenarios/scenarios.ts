import { Doubles, doubles, Ints, NONE, range, zeros } from "../linalg/arrays";
import { Matrix } from "../linalg/matrix";
import { Sparse } from "../linalg/sparse";
import { addScaled, copy, dot, fill, scale, sum } from "../linalg/vector";
import { Model } from "../moments/model";
import { ReturnsModel } from "../moments/returns-model";
import { portfolioReturns } from "../moments/rows";
import { packsScenarios } from "../plan";
import { countWork, WEIGHT_WORK } from "../solver/work";
import { LossColumns } from "./loss-columns";

/** Rows that are added up in one go. */
const BATCH: i32 = 64;

/** Rows of returns, and room for one portfolio's figures in each. */
@final
export class Scenarios {
  count: i32 = 0;
  riskFree: f64 = 0;
  readonly rows: Matrix = new Matrix();
  /** Each row's probability times their number. `NONE` where all are as likely. */
  chances: Doubles = NONE;
  /** The risk-free rate for each asset: what a weight would have earned as cash. */
  readonly cash: Doubles;
  /** A portfolio's returns over the risk-free rate. */
  excess: Doubles = NONE;
  /** The weight that a risk gives to each scenario. */
  weights: Doubles = NONE;
  spare: Doubles = NONE;
  /** Whether so many portfolios will be held that their assets' columns are worth packing. */
  packs: bool = false;
  private readonly columns: LossColumns;
  private order: Ints = changetype<Ints>(0);
  private capacity: i32 = 0;
  private readonly mix: Sparse;

  constructor(readonly n: i32) {
    this.cash = zeros(n);
    this.columns = new LossColumns(n);
    this.mix = new Sparse(max(n, BATCH));
  }

  /** Takes the window of the `ReturnsModel` that this model is or extends. */
  use(model: Model, riskFree: f64): Scenarios {
    const returns = changetype<ReturnsModel>(model.original());
    this.count = returns.count;
    this.chances = returns.chances;
    this.riskFree = riskFree;
    fill(this.cash, riskFree, returns.n);
    if (this.count > this.capacity) {
      this.capacity = max(this.count, 2 * this.capacity);
      this.excess = doubles(this.capacity);
      this.weights = doubles(this.capacity);
      this.spare = doubles(this.capacity);
      this.packs = this.packs && packsScenarios(this.capacity, this.n);
      if (this.packs) this.order = range(this.capacity);
      if (returns.n < this.n) this.rows.values = zeros(this.capacity * this.n);
    }
    this.rows.stride = this.n;
    // Slacks need a column of zeros each. Without any, the rows stay where they lie.
    if (returns.n === this.n) this.rows.values = returns.window;
    else
      for (let t = 0; t < this.count; t++)
        copy(this.rows.row(t), returns.window.from(t * returns.n), returns.n);
    if (this.packs) this.columns.clear(this.capacity, this.n);
    return this;
  }

  chance(t: i32): f64 {
    return this.chances === NONE ? 1 : this.chances[t];
  }

  /** Of every `step`th row. */
  sumChances(step: i32): f64 {
    const count = this.count / step;
    if (this.chances === NONE || step === 1) return count;
    let total = 0.0;
    for (let t = 0; t < count; t++) total += this.chances[t * step];
    return total;
  }

  /** Multiplies each row's value by its chance, and returns their mean. */
  expect(values: Doubles): f64 {
    for (let t = 0; t < this.count && this.chances !== NONE; t++) values[t] *= this.chances[t];
    return sum(values, this.count) / f64(this.count);
  }

  /** Takes from the `weights` what each return does through the mean. */
  centreWeights(): void {
    const mean = sum(this.weights, this.count) / f64(this.count);
    for (let t = 0; t < this.count; t++) this.weights[t] -= mean * this.chance(t);
  }

  /** Sets the `weights` to each shortfall times its chance, and returns the mean square of those. */
  weighShortfalls(): f64 {
    for (let t = 0; t < this.count; t++) this.weights[t] = max(0, -this.excess[t]) * this.chance(t);
    return abs(dot(this.weights, this.excess, this.count)) / f64(this.count);
  }

  /** Sets `excess`. */
  hold(x: Doubles): Scenarios {
    if (!this.packs) {
      this.writeReturns(this.excess, x, this.cash, 1);
      return this;
    }
    const mix = this.mix.gather(x, this.n);
    scale(mix.values, -1.0, mix.values, mix.count);
    fill(this.excess, 0, this.count);
    countWork(f64(this.count) * (WEIGHT_WORK + f64(mix.count)));
    this.columns.add(this.excess, mix, this.rows, this.cash, this.order, this.count);
    return this;
  }

  /** Writes (row - centre)ᵀx for every `step`th row, and returns how many those are. */
  writeReturns(out: Doubles, x: Doubles, centre: Doubles, step: i32): i32 {
    const count = this.count / step;
    portfolioReturns(out, 1, this.mix.gather(x, this.n), this.rows.values, count, step * this.n, centre);
    countWork(f64(count) * (WEIGHT_WORK + 3.0 * f64(this.mix.count)));
    return count;
  }

  /** Writes Σₜ weightₜ·(rowₜ - cash) over the scenarios from `first` up to `end`, and returns Σₜ weightₜ. */
  combine(out: Doubles, first: i32 = 0, end: i32 = this.count): f64 {
    const mix = this.mix;
    let total = 0.0;
    fill(out, 0, this.n);
    for (let top = first; top < end; top += BATCH) {
      mix.gather(this.weights.from(top), min(BATCH, end - top));
      for (let k = 0; k < mix.count; k++) {
        mix.indices[k] += top;
        total += mix.values[k];
      }
      this.rows.addRows(out, mix, this.n);
      countWork(f64(mix.count) * f64(this.n));
    }
    addScaled(out, out, -total, this.cash, this.n);
    return total;
  }
}
