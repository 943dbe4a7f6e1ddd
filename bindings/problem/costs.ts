/** What trades and holdings cost. The optimizer weighs these functions, and an account pays them. */

/** Rates by asset, as shares of the portfolio. One that is absent is 0 for all. */
export interface Costs {
  /** On the value bought, paid once. */
  buy?: Float64Array;
  /** On the value sold, paid once. */
  sell?: Float64Array;
  /** On the weight traded to the power 1.5, paid once. */
  impact?: Float64Array;
  /** On a short weight, each period. */
  borrow?: Float64Array;
  /** On borrowed cash, each period, on top of the risk-free rate. */
  margin?: number;
}

/** What changing one weight by `change` costs, once. */
export function costOfTrade({ buy, sell, impact }: Costs, column: number, change: number): number {
  const size = Math.abs(change);
  const rate = (change > 0 ? buy : sell)?.[column] ?? 0;
  return size * (impact ? rate + impact[column] * Math.sqrt(size) : rate);
}

/** What moving from some weights to others costs, once. */
export function costOfTrades(costs: Costs, from: Float64Array, to: Float64Array): number {
  let cost = 0;
  for (let i = 0; i < to.length; i++) cost += costOfTrade(costs, i, to[i] - from[i]);
  return cost;
}

/** What short weights and borrowed cash cost for one period. */
export function costOfHoldings({ borrow, margin = 0 }: Costs, weights: Float64Array): number {
  let [fees, total] = [0, 0];
  for (let i = 0; i < weights.length; i++) {
    if (borrow && weights[i] < 0) fees -= borrow[i] * weights[i];
    total += weights[i];
  }
  return fees + margin * Math.max(0, total - 1);
}

export const chargesTrades = (costs: Costs | undefined): boolean =>
  (costs?.buy ?? costs?.sell ?? costs?.impact) !== undefined;

/** Without the rates on trades. */
export const holdingCosts = (costs: Costs | undefined): Costs | undefined =>
  (costs?.borrow ?? costs?.margin) === undefined
    ? undefined
    : { borrow: costs?.borrow, margin: costs?.margin };
