/** What `rebalance` prints. */
import { type AccountsOutcome, accountsView, isRebalanced } from "../../views/accounts.ts";
import { orderHeader, orderRecords } from "../../views/order-records.ts";
import { type RebalanceOutcome, rebalanceView } from "../../views/rebalance.ts";
import { type Formats, paragraphsOf } from "../output.ts";

export function rebalanceFormats(outcome: RebalanceOutcome, byLot: boolean): Formats {
  const { assets, date, currency, result, explanation, warnings } = outcome;
  return {
    table: () => paragraphsOf(rebalanceView(outcome, byLot)),
    csv: () => [orderHeader(byLot), ...orderRecords(result, byLot)],
    json: () => ({ date, currency, assets, ...result, explanation, warnings }),
  };
}

export function accountsFormats(
  outcome: AccountsOutcome,
  assets: readonly string[],
  byLot: boolean,
): Formats {
  const { names, results, date, currency, warnings } = outcome;
  return {
    table: () => paragraphsOf(accountsView(outcome)),
    csv: () => [
      ["account", ...orderHeader(byLot)],
      ...results.flatMap((own, at) =>
        isRebalanced(own) ? orderRecords(own, byLot).map((cells) => [names[at], ...cells]) : [],
      ),
    ],
    json: () => ({
      date,
      currency,
      assets,
      accounts: results.map((own, at) => ({
        name: names[at],
        ...(isRebalanced(own) ? own : { error: own }),
      })),
      warnings,
    }),
  };
}
