/** Checks of an account: first by itself, and then against its market. Messages are built only on failure. */
import {
  type Check,
  checkBoolean,
  checkFinite,
  checkNonNegative,
  checkOptions,
  invalidOption,
  isName,
  optional,
} from "../data/checks.ts";
import { CrossfolioError, describe } from "../data/errors.ts";
import { findRespelling } from "../data/spellings.ts";
import { columnsByName } from "../data/table.ts";
import { type Member, refuseMisspelling } from "../problem/by-asset.ts";
import { dateError, type Quoted, toDay } from "./market.ts";
import type { Rules } from "./policy.ts";
import type { Account, TaxLot, Trade } from "./types.ts";
import { firstRecentDate } from "./window.ts";

/** Of lots, and of trades, in one account. */
const MAX_LOTS = 1_000_000;

/** The column of an asset that the model lacks. */
export const UNKNOWN = -1;

const subjectOf = (kind: string, at: number, { asset }: { asset: Member }): string =>
  `${kind} ${at} (${asset})`;

function checkList<Entry>(name: string, list: readonly Entry[]): readonly Entry[] {
  if (!Array.isArray(list)) throw invalidOption(`the account's ${name}`, "a list", list);
  if (list.length <= MAX_LOTS) return list;
  throw new CrossfolioError("too-large", `${list.length} ${name} exceed the limit of ${MAX_LOTS}: use fewer`);
}

const isDayOrAbsent = (date: unknown): boolean => date === undefined || !Number.isNaN(toDay(date));

/** What lots and trades have in common. */
function checkEntry(kind: string, at: number, entry: TaxLot | Trade): void {
  if (typeof entry !== "object" || entry === null)
    throw invalidOption(`${kind} ${at}`, "an object with an asset and shares", entry);
  if (!isName(entry.asset)) throw invalidOption(`the asset of ${kind} ${at}`, "a name", entry.asset);
  if (!Number.isFinite(entry.shares))
    checkFinite(`the shares of ${subjectOf(kind, at, entry)}`, entry.shares);
  if (!isDayOrAbsent(entry.date)) throw dateError(subjectOf(kind, at, entry), entry.date);
}

function checkLot(lot: TaxLot, at: number): void {
  checkEntry("lot", at, lot);
  const { cost = 0, purchased } = lot;
  if (!(Number.isFinite(cost) && cost >= 0))
    checkNonNegative(`the cost of ${subjectOf("lot", at, lot)}`, cost);
  if (!isDayOrAbsent(purchased)) throw dateError(`the purchase of ${subjectOf("lot", at, lot)}`, purchased);
}

const TRADE_FIELDS: [keyof Trade, Check<unknown>][] = [
  ["gain", optional(checkFinite)],
  ["hasLoss", optional(checkBoolean)],
  ["replaceable", optional(checkNonNegative)],
];

function checkTrade(trade: Trade, at: number): void {
  checkEntry("trade", at, trade);
  const subject = subjectOf("trade", at, trade);
  if (trade.date === undefined) throw dateError(subject, trade.date);
  for (const [field, check] of TRADE_FIELDS) check(`${field} of ${subject}`, trade[field]);
}

/**
 * Objects that were made as `{ ...other, more }` may each have a hidden class of their own, and V8 then takes fifty
 * times as long to read a field. Plain copies share one.
 */
const copyOf = (lot: TaxLot): TaxLot => (typeof lot === "object" && lot !== null ? { ...lot } : lot);

/** Gives the account with copies of its lots. It holds nothing that JSON would change, but for fields of the caller's own. */
export function checkAccount(account: Account): Account {
  if (typeof account !== "object" || account === null)
    throw invalidOption("an account", "{ cash, lots }", account);
  checkOptions("an account", account, ["cash", "lots", "trades", "policy", "id", "name"]);
  checkFinite("cash", account.cash);
  const lots = checkList("lots", account.lots).map(copyOf);
  const trades = checkList("trades", account.trades ?? []);
  for (let at = 0; at < lots.length; at++) checkLot(lots[at], at);
  for (let at = 0; at < trades.length; at++) checkTrade(trades[at], at);
  return { ...account, lots };
}

/** Returns the function that finds an asset's column, or `UNKNOWN`. */
export function columnFinder({ assets, shape }: Quoted): (asset: Member) => number {
  const columns = columnsByName(assets, "the model");
  return (asset) => {
    if (typeof asset === "number" && asset in assets) return asset;
    const column = columns.get(String(asset));
    if (column !== undefined || shape.assets) return column ?? UNKNOWN;
    const fix = "name the model's assets, or go by position";
    throw new CrossfolioError("unknown-asset", `${describe(asset)} is not an asset of the model: ${fix}`);
  };
}

/**
 * Under another spelling a lot would be left alone, and a recent trade would miss its wash sale. A name in `identical` is
 * meant, and so is one that is a letter off, as GOOG is from GOOGL.
 */
export function checkNames({ lots, trades = [] }: Account, market: Quoted, { tax, identical }: Rules): void {
  const { assets } = market.shape;
  if (!assets) return;
  const known = new Set<Member>([...assets, ...assets.keys(), ...identical.flat()]);
  const check = (owner: string, entries: readonly (TaxLot | Trade)[]): void => {
    if (entries.every(({ asset, shares }) => shares === 0 || known.has(asset))) return;
    const names = entries.filter(({ shares }) => shares !== 0).map(({ asset }) => String(asset));
    const meant = new Set(identical.flat().filter((member) => !assets.includes(member as string)));
    const unmeant = [...new Set(names)].filter((name) => !meant.has(name));
    refuseMisspelling(owner, findRespelling(unmeant, assets));
  };
  check("the account's lots", lots);
  if (!tax) return;
  const first = firstRecentDate(market.date as string);
  check(
    "the account's trades",
    trades.filter(({ date }) => date >= first),
  );
}

/** Refuses what is dated after the market, and under `tax` what it would have to guess. */
export function checkAgainstMarket({ lots, trades = [] }: Account, market: Quoted, isTaxed: boolean): void {
  const { date: today } = market;
  let columnOf: ReturnType<typeof columnFinder> | undefined;
  const checkDate = (kind: string, at: number, entry: TaxLot | Trade, date = entry.date): void => {
    if (today === undefined || date === undefined || date <= today) return;
    const fault = `${subjectOf(kind, at, entry)} is dated ${date}, after the market's ${today}`;
    throw new CrossfolioError("date", `${fault}: correct the date, or give later prices`);
  };
  lots.forEach((lot, at) => {
    checkDate("lot", at, lot, lot.purchased);
    const fault =
      (lot.cost === undefined && "has no cost") ||
      (lot.date === undefined && "has no date") ||
      (lot.shares < 0 && "is short");
    if (!(fault && isTaxed) || lot.shares === 0) return;
    // A holding that the model lacks is never sold.
    columnOf ??= columnFinder(market);
    if (columnOf(lot.asset) === UNKNOWN) return;
    const fix = "tax needs long lots, each with its cost a share and its date";
    const subject = `${subjectOf("lot", at, lot)}, of ${lot.shares} shares${lot.date ? ` from ${lot.date}` : ""},`;
    throw new CrossfolioError("lot", `${subject} ${fault}: ${fix}`);
  });
  for (const [at, trade] of trades.entries()) checkDate("trade", at, trade);
}
