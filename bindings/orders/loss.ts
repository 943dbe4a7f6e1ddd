/** The loss of orders, as a share of the account. */
import { benchmarkWeights } from "../problem/problem.ts";
import type { Footing, Total } from "./totals.ts";
import type { Assessment } from "./types.ts";

/** A cost of a total's excess over `max`: at a price, or else its square over twice the compliance. */
export interface Surcharge {
  part: keyof Assessment["parts"];
  total: Total;
  max: number;
  price: number;
  compliance: number;
}

export interface Loss {
  totals: Record<keyof Assessment["parts"], Total>;
  surcharges: Surcharge[];
}

export function lossOf(footing: Footing): Loss {
  const { order, problem, risk } = footing;
  const { horizon, sales } = order;
  const { costs, meanUncertainty, varianceUncertainty, ridge } = problem;
  const [weight, centre] = [horizon * order.riskAversion, benchmarkWeights(problem)];
  const [carry, doubt] = [footing.carry(horizon), footing.distance(undefined, meanUncertainty)];
  const isCarried = (problem.expectedReturns ?? costs?.borrow ?? meanUncertainty) !== undefined;
  const holding = meanUncertainty
    ? (i: number, trade: number) => carry(i, trade) + horizon * doubt(i, trade)
    : carry;
  const surcharges: Surcharge[] = [];
  if (costs?.margin) {
    const total = { coefficients: new Float64Array(problem.count).fill(1) };
    surcharges.push({ part: "holding", total, max: 1, price: horizon * costs.margin, compliance: 0 });
  }
  if (varianceUncertainty * weight > 0) {
    const total = { part: footing.grossRisk(centre) };
    const compliance = 1 / (weight * varianceUncertainty * risk.scale * risk.scale);
    surcharges.push({ part: "risk", total, max: 0, price: Infinity, compliance });
  }
  return {
    totals: {
      risk: { variance: { weight, ridge, centre } },
      holding: isCarried ? { part: holding } : {},
      costs: { part: footing.payments(), powers: costs?.impact },
      charges: sales ? { part: footing.overSales(sales, sales.charges) } : {},
    },
    surcharges,
  };
}

export function surchargeAt({ max, price, compliance }: Surcharge, total: number): number {
  const excess = Math.max(0, total - max);
  return compliance > 0 ? (excess * excess) / (2 * compliance) : price * excess;
}
