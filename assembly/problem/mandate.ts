/** The functions that state a mandate may be called in any order, and again between solves to change its numbers. */
import { Curve, Curves, NO_CURVES } from "../curves/curve";
import { Doubles, doubles, NONE, zeros } from "../linalg/arrays";
import { fill, larger, smaller } from "../linalg/vector";
import { Limits, UNBOUNDED } from "./limits";
import { Row } from "./row";

/** All that a user asks of a portfolio, whatever the data. Rates are per period, and absent arrays are `NONE`. */
@final
export class Mandate {
  /** The mean over the risk-free rate, less the cost of trading. Its coefficients are written for each set of data. */
  readonly gain: Row;
  /** The row that limits the gain. */
  gainRow: Row | null = null;
  expectedReturns: Doubles = NONE;
  minMean: f64 = -Infinity;
  /** The weights held now, where a cost or a limit depends on them. */
  current: Doubles = NONE;
  benchmark: Doubles = NONE;
  maxTrackingError: f64 = Infinity;
  maxAssets: i32 = i32.MAX_VALUE;
  minPosition: f64 = 0;
  /** 0 leaves the effort to the search. */
  maxNodes: f64 = 0;
  /** Whether a bound or a row was stated since the last solve. */
  hasChanged: bool = true;
  /** Each weight's distance from the current one, where turnover is limited. */
  trades: Curves = NO_CURVES;

  constructor(readonly limits: Limits) {
    this.gain = new Row(doubles(limits.n), NO_CURVES, -1);
  }

  /** Whether it limits the number or the size of holdings, and so is not convex. */
  get limitsHoldings(): bool {
    return this.maxAssets < i32.MAX_VALUE || this.minPosition > 0;
  }

  /** Makes the gain the last row, if it is none yet. */
  limitGain(): void {
    if (this.gainRow) return;
    this.gainRow = new Row(this.gain.coefficients, this.gain.curves, this.gain.sign);
    this.limits.set(this.limits.rows++, this.gainRow as Row);
  }

  /** Sets the gain, and its limit, from the data's means. */
  expect(mean: Doubles, riskFree: f64): void {
    const n = this.limits.n;
    const expected = this.expectedReturns === NONE ? mean : this.expectedReturns;
    const gains = this.gain.coefficients;
    for (let i = 0; i < n; i += 2) gains.setPair(i, f64x2.sub(expected.pair(i), f64x2.splat(riskFree)));
    if (this.gainRow) (this.gainRow as Row).limit(this.minMean - riskFree, Infinity, n);
  }

  measureTrades(): void {
    if (this.trades === NO_CURVES || this.current === NONE) return;
    for (let i = 0; i < this.limits.n; i++) this.trades[i].setDistance(this.current[i], 1);
  }
}

/** Bounds and a budget, which is row 0. Each of the rows from 1 to `rows` must be set. */
export function newMandate(n: i32, low: Doubles, high: Doubles, least: f64, most: f64, rows: i32): Mandate {
  const mandate = new Mandate(new Limits(n, low, high, rows + 1, 1));
  mandate.limits.set(0, new Row(doubles(n)));
  fill(mandate.limits.row(0).coefficients, 1, n);
  setBounds(mandate, least, most);
  return mandate;
}

/** Takes in the bounds as they now lie in memory, and the budget. */
export function setBounds(mandate: Mandate, least: f64, most: f64): void {
  const limits = mandate.limits;
  for (let i = 0, low = limits.low, high = limits.high; i < limits.n; i++) {
    low[i] = larger(low[i], -UNBOUNDED);
    high[i] = smaller(high[i], UNBOUNDED);
  }
  limits.row(0).min = least;
  limits.row(0).max = most;
  mandate.hasChanged = true;
}

export function setLinearRow(mandate: Mandate, r: i32, coefficients: Doubles, min: f64, max: f64): void {
  if (!mandate.limits.has(r)) mandate.limits.set(r, new Row(coefficients));
  mandate.limits.row(r).coefficients = coefficients;
  limitRow(mandate, r, min, max);
}

export function setLeverageRow(mandate: Mandate, r: i32, most: f64): void {
  const n = mandate.limits.n;
  if (!mandate.limits.has(r)) {
    const sizes = Curves.borrowing(n);
    for (let i = 0, size = Curve.withRoom(2).setDistance(0, 1); i < n; i++) sizes[i] = size;
    mandate.limits.set(r, new Row(zeros(n), sizes));
  }
  limitRow(mandate, r, -Infinity, most);
}

export function setTurnoverRow(mandate: Mandate, r: i32, most: f64): void {
  const n = mandate.limits.n;
  if (!mandate.limits.has(r)) {
    mandate.trades = Curves.withRoom(n, 2);
    mandate.limits.set(r, new Row(zeros(n), mandate.trades));
    mandate.measureTrades();
  }
  mandate.limits.row(r).max = most;
  mandate.hasChanged = true;
}

function limitRow(mandate: Mandate, r: i32, min: f64, max: f64): void {
  mandate.limits.row(r).limit(min, max, mandate.limits.n);
  mandate.hasChanged = true;
}

/** @param costs - A rate on each asset's trade, or `NONE`. */
export function setTrading(mandate: Mandate, current: Doubles, costs: Doubles): void {
  const n = mandate.limits.n;
  const gain = mandate.gain;
  mandate.current = current;
  mandate.hasChanged = true;
  mandate.measureTrades();
  if (costs === NONE) return;
  if (!gain.hasKinks) gain.curves = Curves.withRoom(n, 2);
  for (let i = 0; i < n; i++) gain.curves[i].setDistance(current[i], costs[i]);
  if (!mandate.gainRow) return;
  (mandate.gainRow as Row).curves = gain.curves;
  mandate.limits.hasKinks = true;
}

export function setReturns(mandate: Mandate, expectedReturns: Doubles, minMean: f64): void {
  mandate.expectedReturns = expectedReturns;
  mandate.minMean = minMean;
  if (minMean > -Infinity) mandate.limitGain();
}

export function setBenchmark(mandate: Mandate, weights: Doubles, maxTrackingError: f64): void {
  mandate.benchmark = weights;
  mandate.maxTrackingError = maxTrackingError;
}

export function setHoldings(mandate: Mandate, maxAssets: i32, minPosition: f64, maxNodes: f64): void {
  mandate.maxAssets = maxAssets;
  mandate.minPosition = minPosition;
  mandate.maxNodes = maxNodes;
}
