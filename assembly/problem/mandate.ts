import { Doubles, doubles, NONE } from "../linalg/arrays";
import { fill, larger, scale, smaller } from "../linalg/vector";
import { Limits, MAX_LEVERAGE } from "./limits";
import { Row } from "./row";

/** All that a user asks of a portfolio, whatever the data. Rates are per period, and absent arrays are `NONE`. */
@final
export class Mandate {
  /** The net mean over the risk-free rate. Its coefficients are written for each set of data. */
  readonly gain: Row;
  /** The row that limits the gain. It comes after the caller's rows. */
  gainRow: Row | null = null;
  expectedReturns: Doubles = NONE;
  minMean: f64 = -Infinity;
  /** The weights held now, where a cost or a limit depends on them. They may change between solves. */
  current: Doubles = NONE;
  benchmark: Doubles = NONE;
  maxTrackingError: f64 = Infinity;
  maxAssets: i32 = i32.MAX_VALUE;
  minPosition: f64 = 0;
  /** 0 leaves the effort to the search. */
  maxNodes: f64 = 0;

  constructor(readonly limits: Limits) {
    this.gain = new Row(doubles(limits.n));
  }

  /** Whether it limits the number or the size of holdings, and so is not convex. */
  get limitsHoldings(): bool {
    return this.maxAssets < i32.MAX_VALUE || this.minPosition > 0;
  }

  /** Makes the gain a row. Call it before any solver is made. */
  limitGain(): void {
    if (this.gainRow) return;
    this.gainRow = new Row(this.gain.coefficients, this.gain.rates, this.gain.kinks);
    this.limits.add(this.gainRow as Row);
  }

  /** Sets the gain, and its limit, from the data's means. */
  expect(mean: Doubles, riskFree: f64): void {
    const n = this.limits.n;
    const expected = this.expectedReturns === NONE ? mean : this.expectedReturns;
    const gains = this.gain.coefficients;
    for (let i = 0; i < n; i += 2) gains.setPair(i, f64x2.sub(expected.pair(i), f64x2.splat(riskFree)));
    if (this.gainRow) (this.gainRow as Row).limit(this.minMean - riskFree, Infinity, n);
  }
}

/** A mandate of bounds and a budget, with room for `rows` further rows. */
export function newMandate(n: i32, low: Doubles, high: Doubles, least: f64, most: f64, rows: i32): Mandate {
  for (let i = 0; i < n; i++) {
    low[i] = larger(low[i], -MAX_LEVERAGE);
    high[i] = smaller(high[i], MAX_LEVERAGE);
  }
  const limits = new Limits(n, low, high, rows + 2);
  const budget = new Row(doubles(n));
  fill(budget.coefficients, 1, n);
  budget.min = least;
  budget.max = most;
  limits.add(budget);
  return new Mandate(limits);
}

export function addRow(
  mandate: Mandate,
  coefficients: Doubles,
  rates: Doubles,
  kinks: Doubles,
  min: f64,
  max: f64,
): void {
  mandate.limits.add(new Row(coefficients, rates, kinks).limit(min, max, mandate.limits.n));
}

/** `costs` is overwritten. Call it before `setReturns`. */
export function setTrading(mandate: Mandate, current: Doubles, costs: Doubles): void {
  mandate.current = current;
  if (costs === NONE) return;
  scale(costs, -1.0, costs, mandate.limits.n);
  mandate.gain.rates = costs;
  mandate.gain.kinks = current;
}

/** Call it after the last `addRow`. */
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
