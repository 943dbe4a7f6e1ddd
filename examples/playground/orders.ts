/** An account's orders, by the steps of the command `rebalance`. */
import { type Account, explain, type Market, type Policy, rebalance } from "crossfolio/account";
import { mergeAccounts, modelledOf, policyOn } from "../../bindings/csv/rebalancing.ts";
import type { Cell } from "../../bindings/csv/write.ts";
import { CrossfolioError, type Warning } from "../../bindings/data/errors.ts";
import { control, partsOf, phrase } from "../../bindings/data/message.ts";
import { orderHeader, orderRecords } from "../../bindings/views/order-records.ts";
import { type RebalanceOutcome, rebalanceView } from "../../bindings/views/rebalance.ts";
import type { View } from "../../bindings/views/view.ts";
import { checkWindow } from "./mandate.ts";
import { type Books, type Data, type PolicySettings, RISK_AVERSIONS } from "./messages.ts";
import { viewInPageTerms } from "./wording.ts";

const NO_TAX = "Tax is left out, as the holdings give no costs and dates of lots.";
const NO_TRADES = "The page knows no recent sales: buy nothing that was sold at a loss in the last 30 days.";

interface Posed {
  given: [Account, Market, Policy];
  assets: readonly string[];
  warnings: Warning[];
}

function taxOf({ shortRate, longRate }: PolicySettings): Policy["tax"] {
  if (shortRate !== undefined && longRate !== undefined) return { shortRate, longRate };
  if (shortRate === longRate) return undefined;
  const blank = control(shortRate === undefined ? "shortRate" : "longRate");
  throw new CrossfolioError("option", phrase`tax needs both rates: fill in ${blank}, or clear the other`);
}

/** The risk is derived once for as long as the rows are the same object. */
let last: { data: Data; window?: number; modelled: ReturnType<typeof modelledOf> } | undefined;

function pose(settings: PolicySettings, data: Data): Posed {
  const { target, quotes, periodsPerYear } = data;
  const { benchmark, lots, cash, warnings } = data.books as Books;
  const { riskAversion, lotSize, minTrade, ticketFee, tradingCost, window } = settings;
  if (!quotes) throw new CrossfolioError("price", "orders need prices, but the target holds returns");
  if (cash.size === 0 && settings.cash === undefined)
    throw new CrossfolioError("option", phrase`add holdings, or give ${control("cash")} for a new account`);
  checkWindow(settings, data, 0);
  if (last?.data !== data || last.window !== window)
    last = { data, window, modelled: modelledOf(target, quotes, { window, periodsPerYear }) };
  const { modelled } = last;
  const trading = { riskAversion, lotSize, minTrade, ticketFee, tradingCost };
  const cut = policyOn({ benchmark, ...trading, periodsPerYear, tax: taxOf(settings) }, modelled);
  const merged = mergeAccounts(lots, cash, settings.cash ?? 0);
  return {
    given: [merged.account, { model: modelled.rows, prices: modelled.prices }, cut.policy],
    assets: modelled.rows.assets,
    warnings: [...data.warnings, ...modelled.warnings, ...warnings, ...merged.warnings, ...cut.warnings],
  };
}

function ordersOf([account, market, policy]: Posed["given"]): ReturnType<typeof rebalance> {
  try {
    return rebalance(account, market, policy);
  } catch (error) {
    // The library's class of errors may be another copy than that of the readers.
    if ((error as CrossfolioError).code !== "lot" || !policy.tax) throw error;
    const other = phrase`To leave tax out, clear ${control("shortRate")} and ${control("longRate")}`;
    throw new CrossfolioError("lot", phrase`${partsOf(error as Error)}. ${other}`);
  }
}

export function solveOrders(
  settings: PolicySettings,
  data: Data,
): { view: View; outcome: RebalanceOutcome; records: Cell[][] } {
  const { given, assets, warnings } = pose(settings, data);
  const [, , policy] = given;
  const { currency, isTaxable } = data.books as Books;
  const result = ordersOf(given);
  const explanation = result.asHeld && explain(...given, result);
  const outcome = {
    assets,
    policy,
    result,
    explanation,
    currency,
    warnings,
    date: data.target.dates?.at(-1),
  };
  const notes = [!isTaxable && NO_TAX, policy.tax && NO_TRADES];
  return {
    view: viewInPageTerms(rebalanceView(outcome, true), notes),
    outcome,
    records: [orderHeader(true), ...orderRecords(result, true)],
  };
}

export interface TradeOffPoint {
  riskAversion: number;
  /** Yearly. */
  trackingError: number;
  /** The tax, the costs and the fees. */
  paid: number;
}

/** The slider alone moves along the points, and changes none. */
let traced: { data: Data; key: string; points: TradeOffPoint[] } | undefined;

/** What the orders come to at each place of the slider. */
export function solveTradeOff(settings: PolicySettings, data: Data): TradeOffPoint[] {
  const key = JSON.stringify({ ...settings, riskAversion: undefined });
  if (traced?.data === data && traced.key === key) return traced.points;
  const points = RISK_AVERSIONS.map((riskAversion) => {
    const { yearly, trackingError, tax, costs } = ordersOf(pose({ ...settings, riskAversion }, data).given);
    return { riskAversion, trackingError: yearly?.trackingError ?? trackingError, paid: tax.due + costs };
  });
  traced = { data, key, points };
  return points;
}
