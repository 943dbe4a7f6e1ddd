/** A broker's positions: shares by asset, the lots behind them, and cash. */
import { checkChoice, checkOptions } from "../data/checks.ts";
import { CrossfolioError, listNames, type Warning } from "../data/errors.ts";
import { control, phrase } from "../data/message.ts";
import { describeMix, isCurrency } from "./currencies.ts";
import { DATE_ORDERS, isDate, toIsoDates } from "./dates.ts";
import { isMissing, isNumber } from "./numbers.ts";
import type { Request } from "./placement.ts";
import { addsUp, type Entry, RECORD_OPTIONS, readRecords } from "./records.ts";
import type { DateOrder, Holdings, HoldingsOptions, Lot } from "./types.ts";
import { quoted } from "./wording.ts";

const COSTS = ["unitCost", "totalCost", "cost"];

export const HOLDINGS: Request = {
  needs: ["shares"],
  units: { cost: "money" },
  takes: ["side", ...COSTS, "value", "price", "date", "asOf", "account", "currency", "description"],
};

const CASH_WORDS =
  /\bcash\b|money market|\bsweep\b|pending activity|settlement fund|\bdollars?$|\*\*$|liquidit|barbestand|[现現]金/i;
/** What brokers write for a position that was bought on several days. */
const MANY_DATES = /^(?:various|multiple|mixed)/i;

/** Whether a row is named or described as cash. A column of types does not count, as it may say how a stock was paid for. */
export const isCalledCash = (entry: Entry): boolean =>
  [entry.name, entry.text("description")].some((cell) => CASH_WORDS.test(cell)) ||
  (entry.name !== "" && isCurrency(entry.name));

/** The sum of money that a row stands for, or NaN if it is a position. A fund with Cash in its name has a price other than 1. */
function cashOf(entry: Entry): number {
  if (!isCalledCash(entry)) return Number.NaN;
  const shares = entry.number("shares");
  if (Number.isNaN(shares)) return entry.number("value");
  if (entry.isInData) return Number.NaN;
  const price = entry.has("value") ? entry.number("value") / shares : entry.number("price");
  const isPlainly = Number.isNaN(price) && /^cash$/i.test(entry.name);
  return addsUp([price], 1) || isPlainly ? shares : Number.NaN;
}

/** Lots under their position's row may have a date in place of the name. */
const isNamedByDate = ({ name, isInData }: Entry): boolean => !isInData && !isNumber(name) && isDate(name);

function dateOf(entry: Entry): string | undefined {
  const cell = isNamedByDate(entry) ? entry.name : entry.text("date");
  return isMissing(cell) || MANY_DATES.test(cell) ? undefined : cell;
}

const isMarkedLot = (entry: Entry): boolean =>
  isNamedByDate(entry) ||
  entry.cells.some(
    (cell) => /^(?:tax )?lot(?: #?\d+)?$/i.test(cell) && !(entry.isInData && cell === entry.name),
  );

interface Position {
  asset: string;
  rows: Entry[];
}

/** Runs of rows of one asset in one account. A row without a name of its own belongs to the one above. */
function toPositions(entries: readonly Entry[]): Position[] {
  const positions: Position[] = [];
  for (const entry of entries) {
    const last = positions.at(-1);
    const above = last?.rows[0];
    const isNameless =
      isNamedByDate(entry) ||
      (!entry.isInData && /^lot\b/i.test(entry.name)) ||
      (entry.name === "" &&
        dateOf(entry) !== undefined &&
        [above?.text("description"), ""].includes(entry.text("description")));
    const isSame =
      entry.name !== "" && entry.name === above?.name && entry.text("account") === above.text("account");
    if (above?.table === entry.table && (isNameless || isSame)) last?.rows.push(entry);
    else positions.push({ asset: entry.caption, rows: [entry] });
  }
  return positions;
}

/** A position's own row, above or below its lots, must not count beside them. */
function lotsOf({ asset, rows }: Position): Entry[] {
  if (rows.length === 1) return rows;
  const hasNameless = rows.some(({ name }) => name === "");
  const isMarked = rows.some(isMarkedLot);
  const isLot = (row: Entry): boolean =>
    isMarked ? isMarkedLot(row) : hasNameless ? row.name === "" : dateOf(row) !== undefined;
  const lots = rows.filter(isLot);
  const others = rows.filter((row) => !isLot(row));
  if (others.length === 0 || lots.length === 0) return rows;
  const sharesOf = (own: Entry[]): number[] => own.map((row) => row.number("shares") || 0);
  const total = sharesOf(others).reduce((sum, shares) => sum + shares);
  // A name over its lots may have no count of its own. A row with a date of its own is one more lot.
  const isWhole = others.every((row) => Number.isNaN(row.number("shares"))) || addsUp(sharesOf(lots), total);
  if (isWhole && (isMarked || others.every((row) => dateOf(row) === undefined))) return lots;
  if (!isMarked) return rows;
  throw new CrossfolioError(
    "number",
    `${asset} has ${total} shares on line ${others[0].line}, but the lots under it add up to another number: list all of its lots, or none`,
  );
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

/** A cost a share, or NaN where the broker has none. A plain `Cost` is a total if it is nearer to the row's value than to its price. */
function costOf(row: Entry, shares: number): number {
  const sizeOf = (role: string): number =>
    /\d/.test(row.text(role)) ? Math.abs(row.number(role)) : Number.NaN;
  const count = Math.abs(shares);
  const [unit, total, plain] = COSTS.map(sizeOf);
  if (total >= 0 && count > 0) return total / count;
  if (!(plain >= 0) || unit >= 0) return unit;
  const price = sizeOf("price") || sizeOf("value") / count;
  const isTotal = Math.abs(Math.log(plain / count / price)) < Math.abs(Math.log(plain / price));
  return isTotal ? plain / count : plain;
}

function toLots(held: readonly [string, Entry][], order: DateOrder | undefined): Lot[] {
  const written = held.map(([, row]) => dateOf(row));
  const misfit = written.findIndex((cell) => cell !== undefined && !isDate(cell));
  if (misfit >= 0) {
    const fault = `line ${held[misfit][1].line} is dated ${quoted(written[misfit] as string)}`;
    throw new CrossfolioError("date", `${fault}: write the date as YYYY-MM-DD, or leave it blank`);
  }
  const distinct = [...new Set(written.filter((cell) => cell !== undefined))];
  const dates = new Map(toIsoDates(distinct, order).map((date, at) => [distinct[at], date]));
  const isTitled = new Set(held.map(([, row]) => row.table)).size > 1;
  return held.map(([asset, row], at) => {
    const shares = row.number("shares");
    const cost = costOf(row, shares);
    const date = dates.get(written[at] ?? "");
    const account = row.text("account") || (isTitled ? row.table.title : undefined);
    return { asset, shares, ...(cost >= 0 && { cost }), ...(date && { date }), ...(account && { account }) };
  });
}

/** Sums of decimals such as 0.1 and 0.2, without the noise of their last bits. */
const sumOf = (a: number, b: number): number => (a ? Number((a + b).toPrecision(15)) : b);

/** @param isRequired - Whether a blank count is refused. */
export function collectHoldings(text: string, options: HoldingsOptions, isRequired: boolean): Holdings {
  const { dateOrder, ...reading } = options;
  const { entries, names } = readRecords(text, HOLDINGS, reading);
  if (reading.map?.date === undefined) checkOneDay(entries);
  const cashRows = entries.filter((entry) => !Number.isNaN(cashOf(entry)));
  const isCash = new Set(cashRows);
  const held: [string, Entry][] = [];
  const uncounted: string[] = [];
  const counted = entries.filter(
    (entry) => !isCash.has(entry) && (entry.name || !isMissing(entry.text("shares"))),
  );
  for (const position of toPositions(counted)) {
    for (const row of lotsOf(position)) {
      // What the data lacks gets no order, so its count can be done without.
      const isNeeded = names.assets.length === 0 || names.find(position.asset) !== undefined;
      if (!Number.isNaN(row.sureNumber("shares", isRequired && isNeeded))) held.push([position.asset, row]);
      else if (row.number("value")) uncounted.push(position.asset);
    }
  }
  // Without a prototype, an asset named `__proto__` or `constructor` is a key like any other.
  const shares: Record<string, number> = Object.create(null);
  for (const [asset, row] of held) shares[asset] = sumOf(shares[asset], row.number("shares"));
  if (names.assets.length > 0) {
    const listed = Object.keys(shares).filter((asset) => shares[asset] !== 0);
    names.checkSpellings(listed);
    if (listed.length > 0 && !listed.some((asset) => names.find(asset))) throw names.lacks(listed);
  }
  const currencies = cashRows.map((row) => [row.caption, row.currency("value")] as const);
  const mix = describeMix(currencies);
  if (mix) throw new CrossfolioError("currency", `the cash is in ${mix}: convert it, or take those rows out`);
  const message = `${listNames(uncounted)} has a value but no shares, and was left out: if it is cash, name it Cash`;
  const warnings: Warning[] = uncounted.length > 0 ? [{ code: "left-out", message }] : [];
  return {
    shares,
    cash: cashRows.map(cashOf).reduce(sumOf, 0),
    cashNames: [...new Set(cashRows.map(({ caption }) => caption))],
    currency: currencies.find(([, currency]) => currency)?.[1],
    column: entries[0].label("shares"),
    lots: () => toLots(held, dateOrder),
    warnings,
  };
}

/**
 * Reads a file such as `ticker,shares`, or a broker's export of positions or lots. The rows of an asset add up.
 * @param options.assets - The data's. The file may hold others, but none of these under another spelling.
 * @example readHoldings("Symbol,Qty,Value\nA,60,600\nA,40,400\nCash,,25").shares.A; // 100
 */
export function readHoldings(text: string, options: HoldingsOptions = {}): Holdings {
  checkOptions("readHoldings", options, [...RECORD_OPTIONS, "dateOrder"]);
  if (options.dateOrder !== undefined) checkChoice("dateOrder", options.dateOrder, DATE_ORDERS);
  return collectHoldings(text, options, true);
}
