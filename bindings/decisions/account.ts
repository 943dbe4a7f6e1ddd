/** The one account of backtests and studies, in weights: it trades, accrues and takes flows. */
import { costOfHoldings, costOfTrades } from "../problem/costs.ts";
import { type Charges, COST_NAMES } from "./charges.ts";

/** What weights leave over is cash, which earns the risk-free rate, or pays it if it is borrowed. */
export const interestOn = (invested: number, riskFree: number): number => (1 - invested) * riskFree;

/** The return of a period that starts with trades, which are paid for out of the capital. */
export const netReturn = (gain: number, paid: number): number => gain - paid * (1 + gain);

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

  trade(chosen: Float64Array, { onTrades }: Charges): void {
    const { weights } = this;
    this.paid = 0;
    for (let k = 0; k < onTrades.length; k++) {
      const cost = costOfTrades(onTrades[k].costs, weights, chosen);
      this.costs[onTrades[k].id] += cost;
      this.paid += cost;
    }
    let traded = 0;
    for (let i = 0; i < weights.length; i++) {
      traded += Math.abs(chosen[i] - weights[i]);
      weights[i] = chosen[i];
    }
    this.traded = traded;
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
    let gain = 0;
    let invested = 0;
    for (let i = 0; i < weights.length; i++) {
      gain += weights[i] * returns[at + i];
      invested += weights[i];
    }
    gain += periods * (interestOn(invested, riskFree) - this.carry);
    if (gain > -1)
      for (let i = 0, share = 1 / (1 + gain); i < weights.length; i++)
        weights[i] *= (1 + returns[at + i]) * share;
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
