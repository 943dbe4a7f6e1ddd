import { Curves, NO_CURVES } from "../curves/curve";
import { Doubles, doubles, NONE } from "../linalg/arrays";
import { fill } from "../linalg/vector";
import { Costs } from "./costs";
import { VarianceDoubts } from "./doubts";
import { Limits } from "./limits";
import { PowerTerm } from "./power-term";
import { Row } from "./row";
import { ScenarioLimit } from "./scenario-limit";

/** What the objective's mean is made of. */
export enum Gain {
  Mean,
  MeanLessPenalties,
  /** For the least by which limits must be missed. */
  PenaltiesAlone,
}

/** All that a user asks of a portfolio, whatever the data. Rates are per period, and absent arrays are `NONE`. */
@final
export class Mandate {
  /** The mean over the risk-free rate, less costs. Its coefficients are written for each set of data. */
  readonly mean: Row;
  /** The objective's mean: that less doubts and the prices of slacks. Without those it is the same row. */
  readonly gain: Row;
  /** The rows that limit them, which are likewise the same. */
  meanRow: Row | null = null;
  gainRow: Row | null = null;
  expectedReturns: Doubles = NONE;
  minMean: f64 = -Infinity;
  /** The weights held now, where a cost or a limit depends on them. */
  current: Doubles = NONE;
  costs: Costs | null = null;
  impact: PowerTerm | null = null;
  /** What a unit of each slack takes from the mean, and from the gain. */
  slackCosts: Doubles = NONE;
  slackPrices: Doubles = NONE;
  doubts: VarianceDoubts | null = null;
  benchmark: Doubles = NONE;
  maxTrackingError: f64 = Infinity;
  maxVolatility: f64 = Infinity;
  /** What the gain loses for each unit past those two. Infinite for a hard limit. */
  trackingPrice: f64 = Infinity;
  volatilityPrice: f64 = Infinity;
  scenarioLimits: StaticArray<ScenarioLimit> = new StaticArray<ScenarioLimit>(0);
  maxAssets: i32 = i32.MAX_VALUE;
  minPosition: f64 = 0;
  /** 0 leaves the effort to the search. */
  maxNodes: f64 = 0;
  /** Whether a bound or a row was stated since the last solve. */
  hasChanged: bool = true;

  constructor(
    readonly limits: Limits,
    private readonly kind: Gain,
  ) {
    const gain = new Row(doubles(limits.n), NO_CURVES, -1);
    this.gain = gain;
    this.mean = kind === Gain.Mean ? gain : new Row(doubles(limits.n), NO_CURVES, -1);
  }

  /** The variables that are weights. The slacks follow them. */
  get assets(): i32 {
    return this.limits.n - this.limits.slacks;
  }

  /** Whether it limits the number or the size of holdings, and so is not convex. */
  get limitsHoldings(): bool {
    return this.maxAssets < i32.MAX_VALUE || this.minPosition > 0;
  }

  /** Whether all that it adds to the variance and the gain is straight in pieces, and all its limits are bounds and rows. */
  get isPolyhedral(): bool {
    const limitsVariance = this.maxTrackingError < Infinity || this.maxVolatility < Infinity;
    return !this.impact && !this.doubts && !limitsVariance && this.scenarioLimits.length === 0;
  }

  /** Makes the mean the last row, if it is none yet. */
  limitMean(): void {
    if (!this.meanRow) this.meanRow = this.appendRow(this.mean);
    if (this.mean === this.gain) this.gainRow = this.meanRow;
  }

  /** The same for the gain. */
  limitGain(): void {
    if (this.mean === this.gain) this.limitMean();
    else if (!this.gainRow) this.gainRow = this.appendRow(this.gain);
  }

  /** The least gain that `minMean` asks for, where the two share a row. */
  leastGain(riskFree: f64): f64 {
    return this.mean === this.gain ? this.minMean - riskFree : -Infinity;
  }

  /** Sets both means, and their limits, from the data's. */
  expect(mean: Doubles, riskFree: f64): void {
    const n = this.limits.n;
    const expected = this.expectedReturns === NONE ? mean : this.expectedReturns;
    this.writeCoefficients(this.gain.coefficients, expected, riskFree, this.slackPrices);
    if (this.kind === Gain.PenaltiesAlone) fill(this.gain.coefficients, 0, this.assets);
    if (this.mean !== this.gain)
      this.writeCoefficients(this.mean.coefficients, expected, riskFree, this.slackCosts);
    if (this.meanRow) (this.meanRow as Row).limit(this.minMean - riskFree, Infinity, n);
    if (this.gainRow && this.gainRow !== this.meanRow) (this.gainRow as Row).limit(-Infinity, Infinity, n);
  }

  /** Writes the curves of both means, for the costs and the current weights as they now are. */
  charge(costs: Costs): void {
    const weighsMean = this.kind !== Gain.PenaltiesAlone;
    const n = this.limits.n;
    if (weighsMean) costs.charge(this.gain, this.current, true, this.assets, n);
    if (this.mean !== this.gain) costs.charge(this.mean, this.current, false, this.assets, n);
    this.shareCurves(this.meanRow, this.mean.curves);
    this.shareCurves(this.gainRow, this.gain.curves);
    if (costs.impact === NONE) return;
    if (!this.impact) this.impact = new PowerTerm(this.assets, weighsMean ? this.gain : this.mean, this.mean);
    const impact = this.impact as PowerTerm;
    impact.rates = costs.impact;
    impact.centres = this.current;
    impact.touch(this.current);
  }

  /** Gives weights the slacks that they need, and makes both means exact at them. */
  settle(weights: Doubles): void {
    if (this.limits.slacks > 0) this.limits.tighten(weights);
    if (this.impact) (this.impact as PowerTerm).touch(weights);
  }

  private appendRow(like: Row): Row {
    const row = new Row(like.coefficients, like.curves, like.sign);
    this.limits.set(this.limits.rows++, row);
    return row;
  }

  private shareCurves(row: Row | null, curves: Curves): void {
    if (!row || curves === NO_CURVES) return;
    row.curves = curves;
    this.limits.hasKinks = true;
  }

  private writeCoefficients(out: Doubles, expected: Doubles, riskFree: f64, slackRates: Doubles): void {
    const assets = this.assets;
    for (let i = 0; i < assets; i += 2) out.setPair(i, f64x2.sub(expected.pair(i), f64x2.splat(riskFree)));
    for (let j = 0; j < this.limits.slacks; j++) out[assets + j] = -slackRates[j];
  }
}
