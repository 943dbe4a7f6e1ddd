/** Finds a risk-free rate among the columns of assets. RF is also a ticker, so its numbers must tell. */
import { CrossfolioError } from "../data/errors.ts";
import { control, phrase } from "../data/message.ts";
import { MANY_VALUES } from "../data/prices.ts";
import { isRateLabel } from "./labels.ts";
import { holdsForMost } from "./sheet.ts";

/** From one row to the next, assets' returns change at least this many times more than a rate does. */
const RATE_CALM = 10;
/** Numbers that stay above this are prices, unless the user says that they are returns. */
const LEAST_PRICE = 0.25;

function meanChange(values: readonly number[]): number {
  const changes = values.slice(1).map((value, row) => Math.abs(value - values[row]));
  return changes.reduce((total, change) => total + change, 0) / changes.length;
}

/**
 * @param columnsOf - Gives the first values of each labelled column.
 * @returns The position of the rate, or -1.
 */
export function findRate(
  labels: readonly string[],
  columnsOf: () => number[][],
  holdsReturns: boolean,
): number {
  const at = labels.findIndex(isRateLabel);
  if (at < 0 || labels.length === 1) return -1;
  if (labels[at].length > 2 || labels.some((label) => /^mkt.?rf$/i.test(label))) return at;
  const columns = columnsOf().map((values) => values.filter((value) => !Number.isNaN(value)));
  const own = columns[at];
  const others = columns.filter((values) => values !== own && values.length > 0);
  const isPriced = (values: number[]): boolean => values.every((value) => value > LEAST_PRICE);
  if (own.length === 0) return -1;
  if (!holdsReturns && holdsForMost(others, isPriced))
    return own.some((value) => value > LEAST_PRICE) ? -1 : at;
  if (holdsForMost(others, (values) => meanChange(values) > RATE_CALM * meanChange(own))) return at;
  if (own.some((value) => value < 0) || (!holdsReturns && own.every((value) => value > 1))) return -1;
  if (own.length >= MANY_VALUES) return at;
  throw new CrossfolioError(
    "ambiguous-column",
    phrase`${labels[at]} may be a risk-free rate or a stock, and so few rows do not tell: label it "Risk-free" to leave it out, or set ${control("column", "*")} to keep it`,
  );
}
