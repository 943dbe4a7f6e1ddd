import { countBefore, dayNumber, frequencyOf } from "../data/calendar.ts";
import { checkFinite, invalidOption } from "../data/checks.ts";
import { CrossfolioError } from "../data/errors.ts";
import { checkRateUnit } from "../data/rates.ts";
import { rowCount, rowName, type Table, toTable } from "../data/table.ts";

/** Per period: one rate, one for each row of the returns, or a dated table with one column. */
export type RiskFree = number | ArrayLike<number> | Table;

/** A rate carries over holidays of its own market, but for no longer than this many days. */
const LONGEST_CARRY = 7;

/** One rate, or one for each row of `returns`. */
export function resolveRiskFree(
  riskFree: RiskFree | undefined,
  returns: Table,
  periodsPerYear?: number,
): number | Float64Array {
  const rates = ratesFor(riskFree, returns);
  checkRateUnit(typeof rates === "number" ? rates : meanOf(rates), periodsPerYear);
  return rates;
}

export const meanOf = (rates: Float64Array): number =>
  rates.reduce((total, rate) => total + rate) / rates.length;

function ratesFor(riskFree: RiskFree | undefined, returns: Table): number | Float64Array {
  if (typeof riskFree !== "object" || riskFree === null) return checkFinite("riskFree", riskFree ?? 0);
  if ("assets" in riskFree) return matchByDate(toTable(riskFree, "riskFree"), returns);
  const rows = rowCount(returns);
  if (riskFree.length !== rows)
    throw invalidOption("riskFree", `one rate for each of the ${rows} rows`, riskFree);
  return Float64Array.from(riskFree, (rate, row) =>
    Number.isFinite(rate) ? rate : checkFinite(`riskFree at ${rowName(returns.dates, row)}`, rate),
  );
}

function matchByDate({ values, assets, dates: own }: Table, { dates }: Table): Float64Array {
  if (assets.length !== 1 || !own || !dates) {
    throw new CrossfolioError(
      "risk-free",
      "a table of risk-free rates must have one column, and both it and the returns need dates",
    );
  }
  const [theirs, ours] = [own, dates].map(frequencyOf);
  if (theirs?.name !== ours?.name) {
    throw new CrossfolioError(
      "risk-free",
      `the risk-free rates are ${theirs?.name} but the returns are ${ours?.name}: give rates per period`,
    );
  }
  const carry = Math.max(LONGEST_CARRY, 366 / (ours?.periodsPerYear ?? 1));
  return Float64Array.from(dates, (date) => {
    // One file may date a month by its first day and the other by its last.
    const row = countBefore(own, ours?.name === "monthly" ? `${date.slice(0, 8)}31` : date, true) - 1;
    if (row >= 0 && dayNumber(date) - dayNumber(own[row]) <= carry) return values[row];
    throw new CrossfolioError(
      "risk-free",
      `there is no risk-free rate for ${date}: extend the rates, or cut the returns`,
    );
  });
}

/** Returns less the risk-free rate, where the returns begin at `firstRow` of the rates. */
export function excessOver(
  returns: Float64Array,
  riskFree: number | Float64Array,
  firstRow: number,
): Float64Array {
  if (riskFree === 0) return returns;
  return returns.map(
    (value, t) => value - (typeof riskFree === "number" ? riskFree : riskFree[firstRow + t]),
  );
}
