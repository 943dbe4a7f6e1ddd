/** The flags of a policy of rebalancing, apart from those of its terms. */
import type { Policy, Tax } from "../account/types.ts";
import { TERM_NAMES } from "../problem/terms.ts";
import { flag } from "./option.ts";
import { termFlags } from "./term-flags.ts";
import * as values from "./values.ts";

export interface PolicyFlags
  extends Pick<Policy, "ticketFee" | "maxTrades" | "minCash" | "minBenefit" | "identical">,
    Partial<Tax> {
  date?: string;
  byAccount?: boolean;
  byLot?: boolean;
  explain?: boolean;
  weighTax?: "yes" | "no";
}

export const TRADING = [
  flag("--risk-aversion <x>", "default 100: a yearly tracking error of 1% is worth 0.5%", values.nonNegative),
  flag(
    "--lot-size <shares|file>",
    "such as 100, or 0 for any fraction, or a CSV file with asset,lot; default 1",
    values.orFile(values.nonNegative),
  ),
  flag("--min-trade <sum>", "make no trade of less value, unless it closes a position", values.nonNegative),
  flag("--ticket-fee <sum>", "paid for each asset that is traded", values.nonNegative),
  flag("--max-trades <n>", "the most assets to trade", values.whole(0)),
  flag("--min-cash <sum>", "to leave after costs and fees; default 0", values.amount),
  flag("--min-benefit <sum>", "leave alone an account whose orders would save no more", values.nonNegative),
];

export const TAX = [
  flag("--short-rate <rate>", "on gains of lots held for a year or less, such as 40.8%", values.rate),
  flag("--long-rate <rate>", "on those of older lots", values.rate),
  flag("--lot-order <order>", "which lots are sold first; default least-tax", ["least-tax", "fifo"]),
  flag("--loss-value <share>", "of a loss's credit that counts; default 100%", values.share),
  flag("--max-gain <sum>", "the most to realize, net of losses", values.amount),
  flag("--trades <file>", "of the last 30 days, for wash sales: a CSV file with asset,date,shares,gain"),
  flag(
    "--identical <names>",
    "assets that count as one in wash sales, such as GOOG,GOOGL; repeat for more",
    values.repeated(values.names),
  ),
];

/** Those of the strategy `rebalance`. Its account starts in cash, and it shares --risk-aversion with other strategies. */
export const IN_BACKTEST = [
  ...[...TRADING, ...TAX].filter(({ long }) => long !== "--risk-aversion" && long !== "--trades"),
  flag("--weigh-tax <answer>", "with no, the tax is paid but orders take no account of it; default yes", [
    "yes",
    "no",
  ]),
];

/** Terms that mean a little else for an account than for weights. */
const HELP: Record<string, string> = {
  "--benchmark": "the weights to track: a CSV file with asset,weight, or a fund's list of its holdings",
  "--horizon": "the rows over which risk is weighed against costs and tax; default a year",
  "--max-nodes": "the effort of the search",
  "--budget": "the sum of the weights, such as 98%,100%; by default only the cash limits it",
  "--expected-returns": "yearly forecasts: a CSV file with asset,return; default 0",
};

/** The account gives the current weights, and its own worth. */
export const MANDATE = termFlags(TERM_NAMES.filter((name) => name !== "current"))
  .filter(({ long }) => long !== "--capital")
  .map((option) => Object.assign(option, { description: HELP[option.long ?? ""] ?? option.description }));
