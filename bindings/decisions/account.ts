/** The one account of backtests and studies, in weights: it trades, accrues and takes flows. */
import { costOfHoldings, costOfTrades } from "../problem/costs.ts";
import { type Charges, COST_NAMES, TRADING_COST } from "./charges.ts";
import { sumOf } from "./cut-terms.ts";

/** What weights leave over is cash, which earns the risk-free rate, or pays it if it is borrowed. */
export const interestOn = (invested: number, riskFree: number): number => (1 - invested) * riskFree;

/** The return of a period that starts with trades, which are paid for out of the capital. */
export const netReturn = (gain: number, paid: number): number => gain - paid * (1 + gain);

/** @returns Σ|trade|. */
function move(weights: Float64Array, chosen: Float64Array): number {
  let traded = 0;
  for (let i = 0, n = weights.length; i < n; i++) {
    const weight = chosen[i];
    traded += Math.abs(weight - weights[i]);
    weights[i] = weight;
  }
  return traded;
}

/** Four assets a step, as the checks of a step cost more than its arithmetic. */
function earned(weights: Float64Array, returns: Float64Array, at: number): number {
  const n = weights.length;
  let gain = 0;
  let i = 0;
  for (; i + 4 <= n; i += 4, at += 4) {
    const first = weights[i] * returns[at] + weights[i + 1] * returns[at + 1];
    gain += first + (weights[i + 2] * returns[at + 2] + weights[i + 3] * returns[at + 3]);
  }
  for (; i < n; i++, at++) gain += weights[i] * returns[at];
  return gain;
}

function drift(weights: Float64Array, returns: Float64Array, at: number, share: number): void {
  const n = weights.length;
  let i = 0;
  for (; i + 4 <= n; i += 4, at += 4) {
    weights[i] *= (1 + returns[at]) * share;
    weights[i + 1] *= (1 + returns[at + 1]) * share;
    weights[i + 2] *= (1 + returns[at + 2]) * share;
    weights[i + 3] *= (1 + returns[at + 3]) * share;
  }
  for (; i < n; i++, at++) weights[i] *= (1 + returns[at]) * share;
}

export class Account {
  /** As the last trade and the returns since have left them. */
  readonly weights: Float64Array;
  /** The sum so far of each cost in `COST_NAMES`, each payment as a share of the portfolio at its time. */
  readonly costs = new Float64Array(COST_NAMES.length);
  /** Likewise, of the fees for each order. */
  fees = 0;
  /** Of the last trade: Σ|trade|, and what it cost. */
  traded = 0;
  paid = 0;
  /** What short weights and borrowed cash cost in the last period. */
  carry = 0;

  constructor(assets: number) {
    this.weights = new Float64Array(assets);
  }

  trade(chosen: Float64Array, { onTrades, flatRate }: Charges): void {
    const { weights, costs } = this;
    let paid = 0;
    for (let k = 0; k < onTrades.length; k++) {
      const cost = costOfTrades(onTrades[k].costs, weights, chosen);
      costs[onTrades[k].id] += cost;
      paid += cost;
    }
    this.traded = move(weights, chosen);
    costs[TRADING_COST] += flatRate * this.traded;
    this.paid = paid + flatRate * this.traded;
  }

  /**
   * Holds the weights while the assets earn the returns that start at `at`, and lets them drift. After a loss of
   * everything they stay as they were.
   * @param periods - How many those returns span.
   * @returns The gain, before the cost of trades.
   */
  accrue(returns: Float64Array, at: number, riskFree: number, { onHoldings }: Charges, periods = 1): number {
    const { weights } = this;
    this.carry = 0;
    for (let k = 0; k < onHoldings.length; k++) {
      const cost = costOfHoldings(onHoldings[k].costs, weights);
      this.costs[onHoldings[k].id] += periods * cost;
      this.carry += cost;
    }
    const interest = riskFree === 0 ? 0 : interestOn(sumOf(weights), riskFree);
    const gain = earned(weights, returns, at) + periods * (interest - this.carry);
    if (gain > -1) drift(weights, returns, at, 1 / (1 + gain));
    return gain;
  }

  /** After a trade in shares: its cost and its fees come out of the cash, and no holding shrinks. */
  payInCash(fees: number): void {
    this.fees += fees;
    this.paid += fees;
    this.deposit(-this.paid);
  }

  /** Adds cash, as a share of the portfolio. A negative one is a withdrawal. */
  deposit(share: number): void {
    for (let i = 0; i < this.weights.length; i++) this.weights[i] /= 1 + share;
  }
}
