/** The sums over assets that the loss and the limits are made of. The search and `assessOrders` read the same ones. */
import { costOfTrade } from "../problem/costs.ts";
import type { Problem } from "../problem/problem.ts";
import { type SplitRisk, varianceOf } from "./risk.ts";
import type { OrderProblem, Sales } from "./types.ts";

/** What one asset adds, by the shares traded. It is linear between the kinks that `variableOf` lists. */
export type Part = (column: number, trade: number) => number;

/** Of the size of a weight. It has either `coefficients`, or any of the other fields. */
export interface Total {
  /** On the weights. */
  coefficients?: Float64Array;
  part?: Part;
  /** On each change of weight, to the power 1.5. */
  powers?: Float64Array;
  /** weight / 2 times the variance of the weights less the centre. */
  variance?: { weight: number; ridge: number; centre: Float64Array | undefined };
}

/** An order's problem in weights. */
export class Footing {
  readonly risk: SplitRisk;
  readonly order: OrderProblem;
  /** With the weights held as its `current`. */
  readonly problem: Problem;
  readonly worth: number;
  /** The weight of one share. */
  readonly sizes: Float64Array;
  readonly current: Float64Array;
  /** Σ|current|, or 1 if that is more. */
  readonly gross: number;

  constructor(risk: SplitRisk, order: OrderProblem) {
    const { prices, held } = order;
    const worth = held.reduce((total, shares, i) => total + shares * prices[i], order.cash);
    this.risk = risk;
    this.order = order;
    this.worth = worth;
    this.sizes = prices.map((price) => price / worth);
    this.current = this.weightsAfter(new Float64Array(held.length));
    this.gross = Math.max(
      1,
      this.current.reduce((total, weight) => total + Math.abs(weight), 0),
    );
    this.problem = { ...order.problem, current: this.current };
  }

  weightAfter(column: number, trade: number): number {
    return ((this.order.held[column] + trade) * this.order.prices[column]) / this.worth;
  }

  weightsAfter(trades: Float64Array): Float64Array {
    return trades.map((trade, i) => this.weightAfter(i, trade));
  }

  /** The trade that leads to a weight. */
  tradeTo(column: number, weight: number): number {
    return (weight * this.worth) / this.order.prices[column] - this.order.held[column];
  }

  /** What one asset adds to a total, apart from its variance. */
  termOf({ coefficients, part, powers }: Total, i: number, trade: number, weight: number): number {
    if (coefficients) return coefficients[i] * weight;
    return (
      (part ? part(i, trade) : 0) + (powers ? costOfTrade({ impact: powers }, i, trade * this.sizes[i]) : 0)
    );
  }

  sum(total: Total, trades: Float64Array, weights: Float64Array): number {
    const { variance } = total;
    let sum = variance
      ? (variance.weight / 2) * varianceOf(this.risk, weights, variance.centre, variance.ridge)
      : 0;
    for (let i = 0; i < trades.length; i++) sum += this.termOf(total, i, trades[i], weights[i]);
    return sum;
  }

  /** The rates on a trade. Impact is left to `powers`. */
  rates(): Part {
    const rates = { buy: this.problem.costs?.buy, sell: this.problem.costs?.sell };
    return (i, trade) => costOfTrade(rates, i, trade * this.sizes[i]);
  }

  /** Those and the fee. */
  payments(): Part {
    const [rates, fee] = [this.rates(), this.order.ticketFee / this.worth];
    return (i, trade) => (trade === 0 ? 0 : rates(i, trade) + fee);
  }

  /** What a position costs in fees for borrowing, less what it is expected to earn, over some periods. */
  carry(periods: number): Part {
    const { costs, expectedReturns } = this.problem;
    return (i, trade) => {
      const weight = this.weightAfter(i, trade);
      return -periods * weight * ((expectedReturns?.[i] ?? 0) + (weight < 0 ? (costs?.borrow?.[i] ?? 0) : 0));
    };
  }

  /** Σ ratesᵢ·|wᵢ - kinksᵢ|. */
  distance(kinks?: Float64Array, rates?: Float64Array): Part {
    return (i, trade) => (rates?.[i] ?? 1) * Math.abs(this.weightAfter(i, trade) - (kinks?.[i] ?? 0));
  }

  /** Σ σᵢ·|wᵢ - centreᵢ|, over the largest σ. */
  grossRisk(centre?: Float64Array): Part {
    const { volatilities, scale } = this.risk;
    return this.distance(
      centre,
      volatilities.map((own) => own / scale),
    );
  }

  /** The sum of an amount a share over the shares sold. */
  overSales({ starts, shares }: Sales, amounts: Float64Array): Part {
    const [sold, sums] = [new Float64Array(shares.length), new Float64Array(shares.length)];
    for (let i = 0; i + 1 < starts.length; i++) {
      for (let lot = starts[i] + 1; lot < starts[i + 1]; lot++) {
        sold[lot] = sold[lot - 1] + shares[lot - 1];
        sums[lot] = sums[lot - 1] + shares[lot - 1] * amounts[lot - 1];
      }
    }
    return (i, trade) => {
      let lot = starts[i];
      let end = starts[i + 1];
      if (trade >= 0 || lot === end) return 0;
      while (end - lot > 1) {
        const middle = (lot + end) >> 1;
        if (sold[middle] <= -trade) lot = middle;
        else end = middle;
      }
      return (sums[lot] + (-trade - sold[lot]) * amounts[lot]) / this.worth;
    };
  }
}

/**
 * The cost and the fee of one trade, in money.
 * @param worth - What impact measures the trade against. By default the holdings, as where all is withdrawn.
 */
export function tradeCost(order: OrderProblem, column: number, trade: number, worth?: number): number {
  if (trade === 0) return 0;
  const { held, prices, problem, ticketFee } = order;
  const whole = worth ?? held.reduce((total, shares, i) => total + Math.abs(shares) * prices[i], 0);
  return ticketFee + whole * costOfTrade(problem.costs ?? {}, column, (trade * prices[column]) / whole);
}
