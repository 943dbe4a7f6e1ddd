/** A broker's positions: shares by asset, the lots behind them, and cash. */
import { checkChoice, checkOptions } from "../data/checks.ts";
import { CrossfolioError, listNames, type Warning } from "../data/errors.ts";
import { control, phrase, worded } from "../data/message.ts";
import { currencyIn, describeMix, isCurrency } from "./currencies.ts";
import { DATE_ORDERS } from "./dates.ts";
import { addsUp, type Entry } from "./entry.ts";
import { accountFinder, COSTS, countOnce, toLots } from "./lots.ts";
import { isMissing, parseNumber } from "./numbers.ts";
import type { Request } from "./placement.ts";
import { RECORD_OPTIONS, readRecords } from "./records.ts";
import { isFigure } from "./tables.ts";
import type { Holdings, HoldingsOptions } from "./types.ts";
import { quoted } from "./wording.ts";

export const HOLDINGS: Request = {
  needs: ["shares"],
  units: { cost: "money" },
  takes: ["side", ...COSTS, "value", "price", "date", "asOf", "account", "currency", "description", "lotId"],
};

const CASH_WORDS =
  /cash\b|money market|\bsweep\b|insured deposit|pending activity|settlement fund|margin (?:balance|debit|loan)|\bdollars?$|\*\*$|liquidit|barbestand|[现現]金/i;
/** Names of cash that no fund has. */
const PLAIN_CASH =
  /^\W?(?:(?:[A-Z]{3}|free|available|settled) )?cash(?: balance| \(?[A-Z]{3}\)?| (?:&|and) .*)?$/i;
const SHORT_SHARES = /^(?:shares|qty|quantity)short$|^short(?:shares|qty|quantity|position)?$/;

/** Whether a row is named or described as cash. A column of types does not count, as it may say how a stock was paid for. */
export const isCalledCash = (entry: Entry): boolean =>
  [entry.name, entry.text("description")].some((cell) => CASH_WORDS.test(cell)) ||
  (entry.name !== "" && isCurrency(entry.name));

/** A row without shares or a value may have its one sum in a neighbouring column. */
function loneSum({ cells, table }: Entry): number {
  const sums = [...cells.keys()].filter((at) => isFigure(cells[at]) && currencyIn(cells[at]));
  return sums.length === 1 ? parseNumber(cells[sums[0]], table.decimalOf(sums[0])) : Number.NaN;
}

/** The sum of money that a row stands for, or NaN if it is a position. A fund with Cash in its name has a price other than 1. */
function cashOf(entry: Entry): number {
  if (!isCalledCash(entry)) return Number.NaN;
  const [shares, value] = [entry.number("shares", "money"), entry.number("value")];
  if (Number.isNaN(shares)) return Number.isNaN(value) && !entry.isInData ? loneSum(entry) : value;
  if (entry.isInData) return Number.NaN;
  const isPlain = PLAIN_CASH.test(entry.name) || (entry.name !== "" && isCurrency(entry.name));
  if (value && (shares === 0 || (shares === 1 && isPlain))) return value;
  const price = entry.has("value") ? value / shares : entry.number("price");
  return addsUp([price], 1) || (Number.isNaN(price) && isPlain) ? shares : Number.NaN;
}

/** A row named `EUR` counts euros, but a value beside it may have been converted. */
const currencyOfCash = (row: Entry): string | undefined =>
  row.currency("value") ?? (isMissing(row.text("value")) ? currencyIn(row.name) : undefined);

/** Shares that are short in a column of their own would be lost, or taken for long. */
function checkOneColumn(entries: readonly Entry[]): void {
  const { labels, rows } = entries[0].table;
  const short = labels.find(
    ({ forms: [words] }, at) =>
      SHORT_SHARES.test(words) && rows.some(({ cells }) => /[1-9]/.test(cells[at] ?? "")),
  );
  if (!short) return;
  const fix = "give all shares in one column, and those that are short as negative";
  throw new CrossfolioError("ambiguous-column", `${quoted(short.text)} lists short sales apart: ${fix}`);
}

/** The same holdings on several days would add up to a multiple of them. */
function checkOneDay(entries: readonly Entry[]): void {
  const [first] = entries;
  const isPlainDate = /^date$/i.test(first.label("date")) && !COSTS.some((role) => first.has(role));
  const role = first.has("asOf") || !isPlainDate ? "asOf" : "date";
  const days = new Map<string, string>();
  const repeated = entries.filter((entry) => {
    const key = `${entry.text("account")}\n${entry.name}`;
    if (!days.has(key)) days.set(key, entry.text(role));
    return entry.name !== "" && days.get(key) !== entry.text(role);
  });
  const dates = new Set(entries.map((entry) => entry.text(role)));
  const isGrid = days.size > 1 && days.size * dates.size === entries.length;
  if (repeated.length === 0 || (role === "date" && !isGrid)) return;
  const other =
    role === "date"
      ? phrase`, or if these are lots, say so with ${control("map", `date=${first.label(role)}`)}`
      : "";
  throw new CrossfolioError(
    "duplicate-asset",
    phrase`line ${repeated[0].line} names ${repeated[0].name} again, as of ${quoted(repeated[0].text(role))}: keep the rows of one day${other}`,
  );
}

/** Sums of decimals such as 0.1 and 0.2, without the noise of their last bits. */
const sumOf = (a: number, b: number): number => (a ? Number((a + b).toPrecision(15)) : b);

/** The prices that the file states with a currency. */
function quotesOf(held: readonly [string, Entry][]): Holdings["quotes"] {
  const stated = held.filter(([, row]) => isFigure(row.text("price")) && row.currency("price"));
  return new Map(
    stated.map(([asset, row]) => [
      asset,
      { price: row.number("price"), currency: row.currency("price") as string },
    ]),
  );
}

function warnOfUncounted(rows: readonly Entry[]): Warning[] {
  if (rows.length === 0) return [];
  const names = listNames(rows.map(({ name, line }) => name || `line ${line}`));
  const fix = rows[0].has("value")
    ? "name it Cash"
    : phrase`name the column of its sum with ${control("map", "value=LABEL")}`;
  return [
    { code: "left-out", ...worded(phrase`left out for having no shares: ${names}. If that is cash, ${fix}`) },
  ];
}

/** @param isRequired - Whether a blank count is refused. */
export function collectHoldings(text: string, options: HoldingsOptions, isRequired: boolean): Holdings {
  const { dateOrder, ...reading } = options;
  const { entries, names } = readRecords(text, HOLDINGS, reading);
  if (reading.map?.date === undefined) checkOneDay(entries);
  checkOneColumn(entries);
  const isCash = (entry: Entry): boolean => !Number.isNaN(cashOf(entry));
  const cashRows = entries.filter(isCash);
  // What the data lacks gets no order, so its count can be done without.
  const isUncounted = (entry: Entry): boolean =>
    isMissing(entry.text("shares")) && (names.assets.length > 0 ? !entry.isInData : entry.name === "");
  const others = entries.filter((entry) => !isCash(entry));
  const held = countOnce(others.filter((entry) => !isUncounted(entry))).filter(
    ([, row]) => !Number.isNaN(row.sureNumber("shares", isRequired)),
  );
  const uncounted = others.filter(
    (entry) => isUncounted(entry) && (isCalledCash(entry) || /[1-9]/.test(entry.text("value"))),
  );
  // Without a prototype, an asset named `__proto__` or `constructor` is a key like any other.
  const shares: Record<string, number> = Object.create(null);
  for (const [asset, row] of held) shares[asset] = sumOf(shares[asset], row.number("shares"));
  if (names.assets.length > 0) {
    const listed = Object.keys(shares).filter((asset) => shares[asset] !== 0);
    names.checkSpellings(listed);
    if (listed.length > 0 && !listed.some((asset) => names.find(asset))) throw names.lacks(listed);
  }
  const currencies = cashRows.map((row) => [row.caption, currencyOfCash(row)] as const);
  const mix = describeMix(currencies);
  if (mix) throw new CrossfolioError("currency", `the cash is in ${mix}: convert it, or take those rows out`);
  const counted = [...held.map(([, row]) => row), ...cashRows];
  const accountOf = accountFinder(counted);
  return {
    shares,
    cash: cashRows.map(cashOf).reduce(sumOf, 0),
    cashNames: [...new Set(cashRows.map(({ caption }) => caption))],
    currency: currencies.find(([, currency]) => currency)?.[1],
    quotes: quotesOf(held),
    lots: (convert) => toLots(held, dateOrder, accountOf, convert),
    positions: () =>
      held.map(([asset, row]) => ({ asset, shares: row.number("shares"), account: accountOf(row) })),
    cashByAccount() {
      const sums = new Map(counted.toSorted((a, b) => a.line - b.line).map((row) => [accountOf(row), 0]));
      for (const row of cashRows) sums.set(accountOf(row), sumOf(sums.get(accountOf(row)) ?? 0, cashOf(row)));
      return sums;
    },
    warnings: warnOfUncounted(uncounted),
  };
}

/**
 * Reads a file such as `ticker,shares`, or a broker's export of positions or lots. The rows of an asset add up.
 * A position's own row is not counted beside its lots, and tables under the same header are read as one. A row is
 * cash if its name or description says so and it has a value but no shares, or a price of 1. A column labelled
 * only `Cost` is a total if it is nearer to the row's value than to its price. A column of money or of weights is
 * never taken for shares, whatever `map` says.
 * @param options.assets - The data's. The file may hold others, but none of these under another spelling.
 * @example readHoldings("Symbol,Qty,Value\nA,60,600\nA,40,400\nCash,,25").shares.A; // 100
 */
export function readHoldings(text: string, options: HoldingsOptions = {}): Holdings {
  checkOptions("readHoldings", options, [...RECORD_OPTIONS, "dateOrder"]);
  if (options.dateOrder !== undefined) checkChoice("dateOrder", options.dateOrder, DATE_ORDERS);
  return collectHoldings(text, options, true);
}
