/** The functions that state a mandate. They may be called in any order, and again between solves to change its numbers. */
import { Curves } from "../curves/curve";
import { appended, Doubles, doubles, zeros } from "../linalg/arrays";
import { fill, larger, smaller } from "../linalg/vector";
import { Costs } from "./costs";
import { GrossRisk, VarianceDoubts } from "./doubts";
import { Limits, UNBOUNDED } from "./limits";
import { Gain, Mandate } from "./mandate";
import { Row } from "./row";
import { ScenarioLimit } from "./scenario-limit";

/**
 * Bounds and a budget, which is row 0, on n variables of which the last are `slacks`. Each of the rows from 1 to `rows`
 * must be set.
 */
export function newMandate(
  n: i32,
  slacks: i32,
  low: Doubles,
  high: Doubles,
  least: f64,
  most: f64,
  rows: i32,
  gain: Gain,
): Mandate {
  const limits = new Limits(n, low, high, rows + 1, 2);
  const mandate = new Mandate(limits, gain);
  const ones = doubles(n);
  fill(ones, 1, n);
  for (let j = n - slacks; j < n; j++) {
    ones[j] = low[j] = 0;
    high[j] = UNBOUNDED;
  }
  limits.slacks = slacks;
  limits.set(0, new Row(ones));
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
  const limits = mandate.limits;
  if (!limits.has(r)) limits.set(r, new Row(coefficients));
  limits.row(r).coefficients = coefficients;
  limits.row(r).limit(min, max, limits.n);
  mandate.hasChanged = true;
}

/** Limits coefficientsᵀx plus the sum of each weight's distance from its range. The two ends may be one array. */
export function setDistanceRow(
  mandate: Mandate,
  r: i32,
  coefficients: Doubles,
  low: Doubles,
  high: Doubles,
  most: f64,
): void {
  const limits = mandate.limits;
  if (!limits.has(r)) limits.set(r, new Row(coefficients, Curves.withRoom(limits.n, low === high ? 2 : 3)));
  const row = limits.row(r);
  for (let i = 0, assets = mandate.assets; i < limits.n; i++) {
    const curve = row.curves[i];
    if (i >= assets) curve.setFlat();
    else if (low === high) curve.setDistance(low[i], 1);
    else
      curve
        .setFlat()
        .addKink(low[i], f64(low[i] > -Infinity), 0)
        .addKink(high[i], 0, f64(high[i] < Infinity));
  }
  row.coefficients = coefficients;
  row.max = most;
  mandate.hasChanged = true;
}

/** The weights held now, and the fields of `Costs`. */
export function setCosts(
  mandate: Mandate,
  current: Doubles,
  buy: Doubles,
  sell: Doubles,
  borrow: Doubles,
  impact: Doubles,
  doubt: Doubles,
): void {
  if (!mandate.costs) mandate.costs = new Costs();
  const costs = mandate.costs as Costs;
  costs.buy = buy;
  costs.sell = sell;
  costs.borrow = borrow;
  costs.impact = impact;
  costs.doubt = doubt;
  mandate.current = current;
  mandate.charge(costs);
  mandate.hasChanged = true;
}

export function setSlackRates(mandate: Mandate, costs: Doubles, prices: Doubles): void {
  mandate.slackCosts = costs;
  mandate.slackPrices = prices;
}

/** @param row - The first of those that it makes, as `slack` is the first slack. The plain variance comes before the active one. */
export function setVarianceDoubts(
  mandate: Mandate,
  ridge: f64,
  share: f64,
  hasPlain: bool,
  hasActive: bool,
  row: i32,
  slack: i32,
): void {
  const limits = mandate.limits;
  if (!mandate.doubts) {
    const doubts = new VarianceDoubts(limits.n);
    for (let k = 0; k < i32(hasPlain) + i32(hasActive); k++) {
      const gross = new GrossRisk(slack + k, limits.n);
      limits.set(row + k, gross.row);
      if (k < i32(hasPlain)) doubts.plain = gross;
      else doubts.active = gross;
    }
    if (hasPlain) doubts.limit = ridge === 0 && !hasActive ? doubts.objective : zeros(limits.n);
    mandate.doubts = doubts;
  }
  (mandate.doubts as VarianceDoubts).ridge = ridge;
  (mandate.doubts as VarianceDoubts).share = share;
}

export function setReturns(mandate: Mandate, expectedReturns: Doubles, minMean: f64): void {
  mandate.expectedReturns = expectedReturns;
  mandate.minMean = minMean;
  if (minMean > -Infinity) mandate.limitMean();
}

export function setBenchmark(mandate: Mandate, weights: Doubles, maxTrackingError: f64, price: f64): void {
  mandate.benchmark = weights;
  mandate.maxTrackingError = maxTrackingError;
  mandate.trackingPrice = price;
}

export function setVolatility(mandate: Mandate, maxVolatility: f64, price: f64): void {
  mandate.maxVolatility = maxVolatility;
  mandate.volatilityPrice = price;
}

/** Call it for each k in order. A limit keeps the risk that it was first given. */
export function setScenarioLimit(mandate: Mandate, k: i32, measure: usize, max: f64, price: f64): void {
  if (k === mandate.scenarioLimits.length)
    mandate.scenarioLimits = appended<ScenarioLimit>(mandate.scenarioLimits, new ScenarioLimit(measure));
  mandate.scenarioLimits[k].max = max;
  mandate.scenarioLimits[k].price = price;
}

export function setHoldings(mandate: Mandate, maxAssets: i32, minPosition: f64, maxNodes: f64): void {
  mandate.maxAssets = maxAssets;
  mandate.minPosition = minPosition;
  mandate.maxNodes = maxNodes;
}
