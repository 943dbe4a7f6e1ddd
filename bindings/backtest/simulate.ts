import { Account, netReturn } from "../decisions/account.ts";
import { isWithinBand } from "../decisions/band.ts";
import type { Charges } from "../decisions/charges.ts";
import type { Choice, Decide, Run } from "../decisions/protocol.ts";
import { type Funding, Wealth } from "./money.ts";

/** When a backtest trades, and on what terms. Scoring begins at the run's first row. */
export interface Trading {
  run: Run;
  /** For each decision. */
  eligible: readonly (readonly number[])[];
  /** Those of the period on this row. */
  chargesAt(row: number): Charges;
  funding?: Funding;
}

export interface Simulation {
  returns: Float64Array;
  /** Σ|trade| at the start of each period, as a share of the portfolio. */
  traded: Float64Array;
  /** As in `Account`. */
  costs: Float64Array;
  fees: number;
  /** The first row that lost the whole capital, or -1. */
  ruinedAt: number;
  wealth?: Wealth;
}

/** Follows a simulation. Periods count from the first that is scored. */
export interface Observer {
  /** A decision, which the band may have kept from being traded. */
  decided?(period: number, choice: Choice, isTraded: boolean): void;
  /** The weights at the start of a period. */
  held(period: number, weights: Float64Array): void;
}

/** The one backtest loop: asks for each decision in turn, trades to it, and lets the weights drift until the next. */
export function simulate(
  { run, eligible, chargesAt, funding }: Trading,
  decide: Decide,
  observer?: Observer,
): Simulation {
  const { rows, windows, riskFree, band } = run;
  const { values, assets } = run.target.table;
  const n = assets.length;
  const periods = values.length / n - rows[0];
  const [returns, traded] = [new Float64Array(periods), new Float64Array(periods)];
  const account = new Account(n);
  const wealth = funding && new Wealth(funding);
  let ruinedAt = -1;
  let hasBought = false;
  for (let t = 0, index = 0; t < periods; t++) {
    const row = rows[0] + t;
    const charges = chargesAt(row);
    let paid = 0;
    if (index < rows.length && row === rows[index]) {
      const holdings = hasBought ? account.weights : undefined;
      const decision = {
        index,
        window: windows[index],
        eligible: eligible[index],
        holdings,
        worth: wealth?.worth,
      };
      const choice = decide(decision);
      const { weights, payments } = choice;
      const isTraded = payments !== undefined || !isWithinBand(band, weights, decision);
      if (isTraded) {
        if (payments?.tax && wealth) account.deposit(wealth.withdraw(t, payments.tax));
        account.trade(weights, charges);
        if (payments) account.payInCash(payments.fees);
        paid = account.paid;
        traded[t] = account.traded;
        hasBought ||= account.traded > 0;
      }
      observer?.decided?.(t, choice, isTraded);
      index++;
    }
    observer?.held(t, account.weights);
    const gain = account.accrue(
      values,
      row * n,
      typeof riskFree === "number" ? riskFree : riskFree[row],
      charges,
    );
    returns[t] = netReturn(gain, paid);
    if (!(gain > -1) && ruinedAt < 0) ruinedAt = row;
    if (wealth) account.deposit(wealth.close(t, returns[t]));
  }
  return { returns, traded, costs: account.costs, fees: account.fees, ruinedAt, wealth };
}
