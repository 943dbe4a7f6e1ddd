/** A backtest in money: its capital, deposits and withdrawals, and the return that weighs them. */

import { countBefore } from "../data/calendar.ts";
import { checkFinite, checkPositive, invalidOption } from "../data/checks.ts";
import { isIsoDate } from "../data/dates.ts";
import { CrossfolioError, type Warning } from "../data/errors.ts";
import { control } from "../data/message.ts";
import { isTable, layoutOf, rowCount, rowName, type Table, typedTable } from "../data/table.ts";
import { isList } from "../problem/by-asset.ts";
import { lacks } from "../problem/definition.ts";

/**
 * Deposits, or withdrawals if they are negative: a list of dated amounts, a table of one column, or an amount for each
 * row of the returns.
 */
export type Flows = readonly { date: string; amount: number }[] | Table | ArrayLike<number>;

export interface Funding {
  capital: number;
  /** At the close of each scored period. */
  flows: Float64Array;
}

/** The row of the returns at whose close each flow arrives, which is the first that is not before it. */
function placeFlows(flows: Flows, target: Table): [row: number, amount: number][] {
  const { dates } = target;
  const rowOf = (date: string): number => {
    if (!dates)
      throw new CrossfolioError(
        "shape",
        "flows has dates but the returns have none: give an amount for each row",
      );
    if (typeof date !== "string" || !isIsoDate(date))
      throw invalidOption("the date of each flow", "such as 2024-03-08", date);
    return date < dates[0] ? -1 : countBefore(dates, date, false);
  };
  const byRow = (amounts: ArrayLike<number>): [number, number][] => {
    if (amounts.length === rowCount(target)) return Array.from(amounts, (amount, row) => [row, amount]);
    throw invalidOption("flows without dates", `an amount for each of the ${rowCount(target)} rows`, amounts);
  };
  if (isTable(flows)) {
    const table = typedTable(flows, "flows");
    if (layoutOf(table, "flows", 0).columns !== 1)
      throw invalidOption("the columns of flows", "a single one", flows.assets);
    const amounts = table.values.map((amount) => amount || 0);
    return flows.dates?.map((date, row) => [rowOf(date), amounts[row]]) ?? byRow(amounts);
  }
  if (!isList(flows))
    throw invalidOption("flows", "a list of { date, amount }, or a table of one column", flows);
  if (typeof flows[0] === "number") return byRow(flows);
  return Array.from(flows as unknown as { date: string; amount: number }[], (flow) => [
    rowOf(flow?.date),
    flow.amount,
  ]);
}

/** A flow on the last row before the first scored one adds to the capital. */
export function fundingOf(
  { capital, flows }: { capital?: number; flows?: Flows },
  target: Table,
  firstRow: number,
): { funding?: Funding; warnings: Warning[] } {
  if (capital === undefined && flows !== undefined) throw lacks("flows", control("capital"));
  if (capital === undefined) return { warnings: [] };
  const end = rowCount(target);
  const funding = { capital: checkPositive("capital", capital), flows: new Float64Array(end - firstRow) };
  let outside = 0;
  for (const [row, given] of placeFlows(flows ?? [], target)) {
    const amount = checkFinite("the amount of each flow", given);
    if (row >= firstRow && row < end) funding.flows[row - firstRow] += amount;
    else if (row === firstRow - 1 && row >= 0) funding.capital += amount;
    else if (amount !== 0) outside++;
  }
  checkPositive("capital, with the flows of its own day,", funding.capital);
  const scored = `${rowName(target.dates, firstRow)} to ${rowName(target.dates, end - 1)}`;
  const message = `${outside} flow(s) lie outside the scored periods, ${scored}, and were left out`;
  return { funding, warnings: outside > 0 ? [{ code: "left-out", message }] : [] };
}

/** The money in an account, period by period. */
export class Wealth {
  readonly capital: number;
  worth: number;
  /** At each close, after its flow. */
  readonly values: Float64Array;
  /** As they were paid: a withdrawal takes no more than there is. */
  readonly flows: Float64Array;
  /** The first period whose withdrawal could not be paid in full, or -1. */
  spentAt = -1;

  constructor({ capital, flows }: Funding) {
    this.capital = this.worth = capital;
    this.values = new Float64Array(flows.length);
    this.flows = flows.slice();
  }

  /** Earns a period's return, and takes its flow. @returns That flow as a share of the value before it. */
  close(period: number, change: number): number {
    const before = this.worth * Math.max(0, 1 + change);
    if (this.flows[period] < -before) {
      this.flows[period] = -before;
      if (this.spentAt < 0) this.spentAt = period;
    }
    this.values[period] = this.worth = before + this.flows[period];
    // An empty account has no weights to change, and its returns go on as those of a fresh stake.
    return before > 0 && this.values[period] > 0 ? this.flows[period] / before : 0;
  }

  /** Takes money out at the start of a period, but not of the first. @returns As `close` does. */
  withdraw(period: number, amount: number): number {
    const before = this.worth;
    this.flows[period - 1] -= amount;
    this.worth -= amount;
    return before > 0 && this.worth > 0 ? -amount / before : 0;
  }

  /** The constant return per period that turns the capital and the flows into the last value. It lies among the real ones. */
  internalRate(returns: Float64Array): number {
    let low = returns.reduce((least, own) => Math.min(least, Math.max(-1, own)));
    let high = returns.reduce((most, own) => Math.max(most, own));
    const last = this.values[this.values.length - 1];
    for (
      let rate = (low + high) / 2;
      rate > low && rate < high && high - low > 1e-17;
      rate = (low + high) / 2
    ) {
      if (this.flows.reduce((value, flow) => value * (1 + rate) + flow, this.capital) < last) low = rate;
      else high = rate;
    }
    return (low + high) / 2;
  }
}
