/** Tells a position's own row from the lots behind it, and reads what each lot cost and when. */
import { CrossfolioError } from "../data/errors.ts";
import { isDate, toIsoDates } from "./dates.ts";
import { addsUp, type Entry } from "./entry.ts";
import { isMissing, isNumber } from "./numbers.ts";
import type { DateOrder, Holdings, Lot } from "./types.ts";
import { quoted } from "./wording.ts";

/** The roles of a cost a share, of a total, and of one that does not say which it is. */
export const COSTS = ["unitCost", "totalCost", "cost"];
/** What brokers write for a position that was bought on several days. */
const MANY_DATES = /^(?:various|multiple|mixed|total)/i;

/** Lots under their position's row may have a date in place of the name. */
const isNamedByDate = ({ name, isInData }: Entry): boolean => !isInData && !isNumber(name) && isDate(name);

function dateOf(entry: Entry): string | undefined {
  const cell = isNamedByDate(entry) ? entry.name : entry.text("date");
  // Open is also a price.
  const isPrice = /^open$/i.test(entry.label("date")) && isNumber(cell);
  return isMissing(cell) || MANY_DATES.test(cell) || isPrice ? undefined : cell.replace(/;\d{6}$/, "");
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

const isMarkedTotal = ({ cells, name }: Entry): boolean =>
  cells.some((cell) => cell !== name && /^(?:sub-?|position )?total:?$/i.test(cell));

/** A total may repeat the name of its position, with the word in another column. */
function withoutTotal({ asset, rows }: Position): Position {
  const parts = rows.filter((row) => !isMarkedTotal(row));
  return { asset, rows: parts.length > 0 ? parts : rows };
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

/** The rows of a position that may be its lots, and the others, which may be their total. */
function partition({ rows }: Position): { lots: Entry[]; others: Entry[]; isTotal: boolean } {
  const isLot = [isMarkedLot, ({ name }: Entry) => name === ""].find((sign) => rows.some(sign)) ?? dateOf;
  const lots = rows.filter(isLot);
  const others = rows.filter((row) => !isLot(row));
  const sharesOf = (row: Entry): number => row.number("shares");
  const total = others.reduce((sum, row) => sum + (sharesOf(row) || 0), 0);
  // A name over its lots may have no count of its own. A row with a date of its own is one more lot.
  const isSum = others.every((row) => Number.isNaN(sharesOf(row))) || addsUp(lots.map(sharesOf), total);
  const isTotal = lots.length > 0 && isSum && (isLot === isMarkedLot || !others.some(dateOf));
  return { lots, others, isTotal };
}

/** Each asset with the rows that count for it: a position's own row, above or below its lots, must not count beside them. */
export function countOnce(entries: readonly Entry[]): [asset: string, row: Entry][] {
  const positions = toPositions(entries)
    .map(withoutTotal)
    .map((position) => ({ ...position, ...partition(position) }));
  const listsBoth = positions.some(
    ({ lots, others, isTotal }) => isTotal && others.length > 0 && lots.length > 1,
  );
  return positions.flatMap(({ asset, rows, lots, others, isTotal }) => {
    const [lot, other] = [lots[0], others[0]];
    const fault = (what: string): CrossfolioError =>
      new CrossfolioError("number", `the shares of ${asset} on line ${other.line} ${what}`);
    if (lot && other && !isTotal && isMarkedLot(lot))
      throw fault("are not the sum of the lots under it: list all of its lots, or none");
    // Two rows of as many shares may as well be two lots, of which one has no date.
    const isOpen =
      isTotal && rows.length === 2 && other?.name === lot.name && !isMarkedLot(lot) && other.number("shares");
    const costs = isOpen ? rows.map(costOf) : [];
    if (costs.some(Number.isNaN) && !listsBoth)
      throw fault(`may be those on line ${lot.line} again: date both rows, or take one out`);
    const isOneMore = costs.length > 0 && !costs.some(Number.isNaN) && !addsUp([costs[0]], costs[1]);
    return (isTotal && !isOneMore ? lots : rows).map((row): [string, Entry] => [asset, row]);
  });
}

/** A cost a share, or NaN where the broker has none. A plain `Cost` is a total if it is nearer to the row's value than to its price. */
function costOf(row: Entry): number {
  const sizeOf = (role: string): number =>
    /\d/.test(row.text(role)) ? Math.abs(row.number(role)) : Number.NaN;
  const count = Math.abs(row.number("shares"));
  const [unit, total, plain] = COSTS.map(sizeOf);
  if (total >= 0 && count > 0) return total / count;
  if (!(plain >= 0) || unit >= 0) return unit;
  const price = sizeOf("price") || sizeOf("value") / count;
  const isTotal = Math.abs(Math.log(plain / count / price)) < Math.abs(Math.log(plain / price));
  return isTotal ? plain / count : plain;
}

/** Returns the function that tells a row's account: by its cell, or by its table's title if these rows are of several. */
export function accountFinder(rows: readonly Entry[]): (row: Entry) => string {
  const isTitled = new Set(rows.map(({ table }) => table)).size > 1;
  return (row) => row.text("account") || (isTitled && row.table.title) || "";
}

export function toLots(
  held: readonly [string, Entry][],
  order: DateOrder | undefined,
  accountOf: (row: Entry) => string,
  convert: Parameters<Holdings["lots"]>[0],
): Lot[] {
  const written = held.map(([, row]) => dateOf(row));
  const misfit = written.findIndex((cell) => cell !== undefined && !isDate(cell));
  if (misfit >= 0) {
    const fault = `line ${held[misfit][1].line} is dated ${quoted(written[misfit] as string)}`;
    throw new CrossfolioError("date", `${fault}: write the date as YYYY-MM-DD, or leave it blank`);
  }
  const distinct = [...new Set(written.filter((cell) => cell !== undefined))];
  const dates = new Map(toIsoDates(distinct, order).map((date, at) => [distinct[at], date]));
  return held.map(([asset, row], at) => {
    const shares = row.number("shares");
    const cost = costOf(row);
    const date = dates.get(written[at] ?? "");
    const [id, account] = [row.text("lotId"), accountOf(row)];
    const lot: Lot = {
      asset,
      shares,
      ...(cost >= 0 && { cost }),
      ...(date && { date }),
      ...(id && { id }),
      ...(account && { account }),
    };
    if (convert && cost >= 0)
      lot.cost = convert(lot, row.currency(COSTS.findLast((role) => row.has(role)) as string));
    return lot;
  });
}
