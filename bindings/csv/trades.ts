/** Recent trades: a plain list, a broker's history of an account, or its report of realized gains. */
import { checkChoice, checkOptions } from "../data/checks.ts";
import { CrossfolioError } from "../data/errors.ts";
import { control, phrase } from "../data/message.ts";
import { DATE_ORDERS, isDate, toIsoDates } from "./dates.ts";
import type { Entry } from "./entry.ts";
import { isMissing } from "./numbers.ts";
import { fills, type Request } from "./placement.ts";
import { RECORD_OPTIONS, readRecords } from "./records.ts";
import { readLabel } from "./roles.ts";
import { countFilled, openSheet } from "./sheet.ts";
import type { HoldingsOptions, ListedTrade } from "./types.ts";
import { quoted } from "./wording.ts";

/** The day of a sale outranks any other, as a report of gains also has that of the purchase. */
const DATES = ["sold", "traded", "date"];

export const TRADES: Request = {
  needs: ["shares"],
  takes: [...DATES, "action", "gain", "proceeds", "totalCost", "account", "description"],
  isOfTrades: true,
};

const SALE = /\b(?:sell|sold|sale|sld)\b|^s$/i;
const PURCHASE = /\b(?:buy|bought|purchased?|bot)\b|reinvest|^b$/i;
/** These change a count of shares, or list one, but buy and sell nothing. */
const NO_TRADE = /split|transfer|journal|merger|spin|dividend|interest|\bfee\b|deposit|withdraw|name change/i;

/** A month without trades is exported as its header. */
function isHeaderAlone(text: string): boolean {
  const rows = openSheet(text).head.filter(({ cells }) => countFilled(cells) > 1);
  return rows.length === 1 && rows[0].cells.some((cell) => fills(readLabel(cell), "shares", {}));
}

/** NaN if the row does not tell. */
function gainOf(row: Entry): number {
  const gain = row.number("gain");
  return Number.isNaN(gain) ? Math.abs(row.number("proceeds")) - Math.abs(row.number("totalCost")) : gain;
}

/** Negative for a sale, and 0 for a row that is no trade. */
function sharesOf(row: Entry): number {
  const action = row.text("action");
  const isOther = !SALE.test(action) && !PURCHASE.test(action);
  // A dividend that is reinvested has a row for the money, and one for the shares.
  if (NO_TRADE.test(action) && (isOther || isMissing(row.text("shares")))) return 0;
  const shares = row.sureNumber("shares", row.name !== "" && (!isOther || isMissing(action))) || 0;
  if (shares === 0) return 0;
  if (!isOther) return SALE.test(action) ? -Math.abs(shares) : Math.abs(shares);
  if (!isMissing(action))
    throw new CrossfolioError(
      "number",
      `the action on line ${row.line} is ${quoted(action)}: write Buy or Sell`,
    );
  return !isMissing(row.text("sold")) || gainOf(row) ? -Math.abs(shares) : shares;
}

function dateOf(row: Entry, roles: readonly string[]): string {
  const cell = roles.map((role) => row.text(role)).find((own) => !isMissing(own)) ?? "";
  // A trade that was booked late is listed as of its own day.
  const date = cell.replace(/^.* as of /i, "").replace(/[,;] ?\d\d:?\d\d:?\d\d$/, "");
  if (isDate(date)) return date;
  if (roles.some((role) => row.has(role)))
    throw new CrossfolioError(
      "date",
      `line ${row.line} is dated ${quoted(cell)}: write the date as YYYY-MM-DD`,
    );
  const fix = phrase`use a header such as asset,date,shares,gain, or choose one with ${control("map", "date=LABEL")}`;
  throw new CrossfolioError("unknown-column", phrase`no label says which column holds the date: ${fix}`);
}

/**
 * Reads a file such as `asset,date,shares,gain`, or a broker's list of transactions or of realized gains. Rows that
 * buy and sell nothing, such as dividends, are passed over.
 * A row is a sale if its `action` says so, if its shares are negative, or if it has a gain or a date of sale
 * (`sold`). Without a `gain`, that is `proceeds` less `totalCost`.
 * @param options.assets - The data's. The file may name others, but none of these under another spelling.
 * @returns The `trades` of an account: shares are negative for a sale.
 * @example readTrades("Date,Action,Symbol,Quantity,Gain\n2024-06-10,Sell,ELM,10,-40")[0].shares; // -10
 */
export function readTrades(text: string, options: HoldingsOptions = {}): ListedTrade[] {
  checkOptions("readTrades", options, [...RECORD_OPTIONS, "dateOrder"]);
  const { dateOrder, ...reading } = options;
  if (dateOrder !== undefined) checkChoice("dateOrder", dateOrder, DATE_ORDERS);
  if (isHeaderAlone(text)) return [];
  const { entries, names } = readRecords(text, TRADES, reading);
  const rows = entries.filter((row) => sharesOf(row) !== 0);
  if (names.assets.length > 0) names.checkSpellings([...new Set(rows.map(({ caption }) => caption))]);
  const roles = reading.map?.date === undefined ? DATES : ["date"];
  const dates = toIsoDates(
    rows.map((row) => dateOf(row, roles)),
    dateOrder,
  );
  return rows.map((row, at) => {
    const [shares, gain, account] = [sharesOf(row), gainOf(row), row.text("account")];
    const hasGain = shares < 0 && !Number.isNaN(gain);
    return {
      asset: row.caption,
      date: dates[at],
      shares,
      ...(hasGain && { gain }),
      ...(account && { account }),
    };
  });
}
