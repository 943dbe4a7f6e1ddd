/** A policy of rebalancing as a strategy of a backtest. */
import { checkBoolean, checkOptions, checkPositive, invalidOption, isName } from "../data/checks.ts";
import { CrossfolioError } from "../data/errors.ts";
import { control, phrase } from "../data/message.ts";
import type { Policy as Strategy } from "../decisions/protocol.ts";
import { checkEstimator } from "../portfolios/estimators.ts";
import { lacks } from "../problem/definition.ts";
import { checkTakesFactors } from "../strategies/risk-model.ts";
import { checkTax, POLICY_OPTIONS } from "./policy.ts";
import { Rebalancer, type RebalanceStrategyOptions } from "./rebalancer.ts";

export const REBALANCE = "rebalance";

/** A policy as plain data, which `compare` can cross with a grid and send to other threads. */
export type RebalanceSpec = { kind: typeof REBALANCE } & RebalanceStrategyOptions;

/** The length of a year is the backtest's. */
export const REBALANCE_OPTIONS = [
  ...POLICY_OPTIONS.filter((option) => option !== "periodsPerYear"),
  ...["estimator", "prices", "weighsTax"],
];

/**
 * A policy of `rebalance` as a strategy for `backtest`, which then needs `capital`. The account starts in cash, and
 * trades lots at prices that follow the returns. With `tax`, the result has `taxes` and `afterTax`.
 * @param options - The policy. Any value by asset among its terms may be dated, and its benchmark and costs default to the backtest's.
 * @throws CrossfolioError `option` for a field that no policy has. The terms are checked at the first decision.
 * @example
 * const strategy = rebalanceStrategy({ benchmark: [0.6, 0.4], minTrade: 100, horizon: 252 });
 * strategy.name; // "rebalance"
 */
export function rebalanceStrategy(options: RebalanceStrategyOptions = {}): Strategy {
  checkOptions("rebalanceStrategy", options, ["name", ...REBALANCE_OPTIONS]);
  const { name = REBALANCE, ...policy } = options;
  const { tax, weighsTax, prices, estimator, benchmark, expectedReturns } = policy;
  if (!isName(name)) throw invalidOption("the name of a policy", "text", name);
  if (tax !== undefined) checkTax(tax);
  for (const option of ["weighsTax", "identical"] as const)
    if (policy[option] !== undefined && tax === undefined) throw lacks(option, control("tax"));
  checkBoolean("weighsTax", weighsTax ?? true);
  checkEstimator(estimator);
  if (typeof prices !== "object") checkPositive("prices", prices ?? 1);
  return {
    name,
    terms: { benchmark, expectedReturns } as Strategy["terms"],
    follow(run, ask) {
      if (run.interval === undefined)
        throw new CrossfolioError(
          "option",
          "a policy is a strategy for backtests: for today's orders, call rebalance",
        );
      if (tax && !run.target.table.dates)
        throw new CrossfolioError(
          "option",
          phrase`${control("tax")} needs dated returns, from which lots have their terms`,
        );
      if (run.factors) checkTakesFactors({ kind: "min-tracking-error", estimator });
      const rebalancer = new Rebalancer(policy, run);
      ask((decision) => rebalancer.decide(decision));
      return rebalancer.remarks();
    },
  };
}

export const strategyOfSpec = ({ kind: _, ...options }: RebalanceSpec): Strategy =>
  rebalanceStrategy(options);
