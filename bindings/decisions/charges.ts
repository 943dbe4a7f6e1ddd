/** What an account is charged: the costs that an optimizer can weigh, under the same names and by the same code. */
import { checkNonNegative, checkOptions, invalidOption } from "../data/checks.ts";
import type { Costs } from "../problem/costs.ts";
import { type HoldingCostOptions, TRADE_COST_NAMES, type TradeCostOptions } from "../problem/terms/costs.ts";
import { resolveProblem } from "../problem/terms.ts";

export const COST_NAMES = [...TRADE_COST_NAMES, "borrowCost", "marginRate"] as const;

export const TRADING_COST = COST_NAMES.indexOf("tradingCost");

export type CostName = (typeof COST_NAMES)[number];
export type CostOptions = Pick<TradeCostOptions & HoldingCostOptions, CostName>;

/** One option's costs. `id` is its place in `COST_NAMES`. */
interface Charge {
  id: number;
  costs: Costs;
}

export interface Charges {
  onTrades: readonly Charge[];
  onHoldings: readonly Charge[];
  /** Where `tradingCost` is one rate for all, that, in place of its charge: the turnover then tells its cost. */
  flatRate: number;
}

export const NO_CHARGES: Charges = { onTrades: [], onHoldings: [], flatRate: 0 };

/** A larger rate on the value traded must be in percent or in basis points. */
const MOST_RATE = 0.5;

function checkRate(name: string, rate: unknown): number {
  if (checkNonNegative(name, rate) < MOST_RATE) return rate as number;
  throw invalidOption(name, "a share of each trade's value, such as 0.001 for 10 basis points", rate);
}

/** The option `cost` in its long form. Its values are checked against the assets, by `chargesOf`. */
export function costOptions<Options extends object>(cost: number | Options = 0): Options | CostOptions {
  if (typeof cost !== "object" || cost === null)
    return checkRate("cost", cost) > 0 ? { tradingCost: cost } : {};
  checkOptions("cost", cost, COST_NAMES);
  return cost;
}

export function chargesOf(options: CostOptions, assets: readonly string[]): Charges {
  const shape = { rows: 0, columns: assets.length, assets };
  const charges = COST_NAMES.flatMap((name, id) => {
    if (options[name] === undefined) return [];
    const costs = resolveProblem({ [name]: options[name] }, shape, 1).costs as Costs;
    for (const rate of costs.buy ?? costs.sell ?? []) if (rate >= MOST_RATE) checkRate(name, rate);
    return id === TRADING_COST && typeof options[name] === "number" ? [] : { id, costs };
  });
  return {
    onTrades: charges.filter(({ id }) => id < TRADE_COST_NAMES.length),
    onHoldings: charges.filter(({ id }) => id >= TRADE_COST_NAMES.length),
    flatRate: typeof options.tradingCost === "number" ? options.tradingCost : 0,
  };
}
