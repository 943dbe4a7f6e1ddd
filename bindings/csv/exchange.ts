/** Converts prices into one currency, at the rate of each day. */
import { countBefore } from "../data/calendar.ts";
import { dayNumber } from "../data/dates.ts";
import { CrossfolioError, listNames } from "../data/errors.ts";
import { control, phrase } from "../data/message.ts";
import type { Table } from "../data/table.ts";
import { meaningsOf } from "./currencies.ts";
import type { Request } from "./placement.ts";
import { readRecords } from "./records.ts";
import type { CsvTable, Input, RecordOptions } from "./types.ts";
import { quoted } from "./wording.ts";

export const CURRENCIES: Request = { needs: ["currency"] };

/** Stands for the currency of rates that do not name it. */
const UNNAMED = "the account's currency";
/** A rate serves over a weekend and a week of holidays. */
const MOST_DAYS_OLD = 10;
/** Some exchanges quote hundredths. */
const HUNDREDTHS: Record<string, string> = { GBX: "GBP", ZAC: "ZAR", ILA: "ILS" };
/** One of the first has always been worth more than one of the second, which tells rates that are upside down. */
const [STRONG, WEAK] = [/USD|EUR|GBP|CHF/, /JPY|KRW|INR|HKD|CN[YH]|SEK|NOK|DKK|TWD|MXN|HUF|CZK|ZAR/];

/** The price of one unit of `from` in `to`, on the dates that have one. */
interface Pair {
  from: string;
  to: string;
  dates: string[];
  rates: number[];
}

const wholeOf = (code: string): string => (Object.hasOwn(HUNDREDTHS, code) ? HUNDREDTHS[code] : code);

/** A file such as `asset,currency`. @returns Each asset's sign or code. */
export function readCurrencies(text: string, options: RecordOptions): Map<string, string> {
  const { entries, names } = readRecords(text, CURRENCIES, options);
  const currencies = new Map<string, string>();
  for (const entry of entries) {
    const [asset, currency] = [entry.caption, entry.text("currency")];
    if (!/^[A-Z]{3}$/.test(meaningsOf(currency)[0])) {
      const fault = `the currency of ${asset} on line ${entry.line} is ${quoted(currency)}`;
      throw new CrossfolioError("currency", `${fault}: give a code such as EUR, or GBX for pence`);
    }
    if ((currencies.get(asset) ?? currency) !== currency)
      throw new CrossfolioError("duplicate-asset", `line ${entry.line} names ${asset} again: keep one row`);
    currencies.set(asset, currency);
  }
  names.checkSpellings([...currencies.keys()]);
  if (!entries.some(({ isInData }) => isInData)) throw names.lacks([...currencies.keys()]);
  return currencies;
}

/** A column is labelled `EUR`, or as a pair: `EURUSD`, `EUR/USD` or `EURUSD=X`. */
function pairsOf({ values, assets, dates }: Table): Pair[] {
  if (!dates) throw new CrossfolioError("date", "the exchange rates have no dates: add a column of them");
  return assets.map((label, column) => {
    const [, from, to = UNNAMED] =
      /^([A-Z]{3})(?:[ /._-]?([A-Z]{3}))?(?:=X)?$/.exec(label.toUpperCase()) ?? [];
    if (!from || /^...=X$/i.test(label))
      throw new CrossfolioError(
        "currency",
        `${quoted(label)} names no exchange rate: label each column as a currency or a pair, such as EUR or EURUSD`,
      );
    const rows = [...dates.keys()].filter((row) => !Number.isNaN(values[row * assets.length + column]));
    const rates = rows.map((row) => values[row * assets.length + column]);
    if (rows.length === 0)
      throw new CrossfolioError("currency", `the column ${label} has no rates: fill it in, or take it out`);
    const misfit = rates.findIndex((rate) => !(rate > 0 && rate < Infinity));
    if (misfit < 0) return { from, to, rates, dates: rows.map((row) => dates[row]) };
    throw new CrossfolioError(
      "currency",
      `${label} is ${rates[misfit]} on ${dates[rows[misfit]]}: give a positive rate`,
    );
  });
}

/** The currency that all pairs share, or else the one of the assets that has no rate. */
function findBase(pairs: readonly Pair[], used: readonly string[]): string {
  const named = pairs.filter(({ to }) => to !== UNNAMED);
  const candidates =
    named.length > 0
      ? [named[0].to, named[0].from].filter((code) =>
          named.every(({ from, to }) => [from, to].includes(code)),
        )
      : [...new Set(used)].filter(
          (code) => !pairs.some(({ from, rates }) => from === code && rates.some((rate) => rate !== 1)),
        );
  // A lone EURUSD reads as the price of a euro in dollars. USDJPY is written so whichever is the account's.
  if (candidates.length === 1 || (named.length > 0 && candidates[0] === "USD")) return candidates[0];
  if (candidates.length === 0 && named.length === 0) return UNNAMED;
  const fault =
    named.length > 0
      ? "the pairs do not tell the account's currency"
      : `there is no rate for ${listNames(candidates)}`;
  const fix =
    named.length > 0
      ? phrase`name it with ${control("currency")}`
      : phrase`give ${control("fx")} a column for each but the account's`;
  throw new CrossfolioError("currency", phrase`${fault}: ${fix}`);
}

function checkDirection({ from, to, rates }: Pair, base: string): void {
  const last = rates.at(-1) ?? 1;
  const isInverse = STRONG.test(base)
    ? WEAK.test(from) && last > 1
    : WEAK.test(base) && STRONG.test(from) && last < 1;
  if (to !== UNNAMED || !isInverse) return;
  const fix = `a column ${from} is the price of one ${from}, so label this one ${base}${from}`;
  throw new CrossfolioError("currency", `one ${from} cannot be worth ${last} ${base}: ${fix}`);
}

function rateOn({ from, dates, rates }: Pair, date: string): number {
  const row = countBefore(dates, date, true) - 1;
  if (row >= 0 && dayNumber(date) - dayNumber(dates[row]) <= MOST_DAYS_OLD) return rates[row];
  const known = row < 0 ? `the first is of ${dates[0]}` : `the last before it is of ${dates[row]}`;
  const fix = phrase`add rates to ${control("fx")}, or choose dates with ${control("from")} and ${control("to")}`;
  throw new CrossfolioError("currency", phrase`${from} has no exchange rate for ${date} (${known}): ${fix}`);
}

export class Exchange {
  /** The code of the account's currency, if anything names it. */
  readonly currency: string | undefined;
  readonly #base: string;
  /** Each currency's price in the account's. */
  readonly #pairs = new Map<string, Pair>();
  readonly #declared: ReadonlyMap<string, string>;

  /**
   * @param declared - Currencies by asset, which outrank those that files of prices state.
   * @param used - The signs and codes of the assets, from which the account's currency may follow.
   */
  constructor(
    rates: Table | undefined,
    declared: ReadonlyMap<string, string>,
    used: readonly string[],
    currency?: string,
  ) {
    const pairs = rates ? pairsOf(rates) : [];
    // A sign such as $ stands for the first of its codes only if nothing else tells.
    const meanings = used.map((own) => meaningsOf(own).map(wholeOf));
    const known = [...meanings.filter(({ length }) => length === 1).flat(), ...pairs.map(({ from }) => from)];
    const codes = meanings.map((own) =>
      own[0] === "USD" ? own[0] : (own.find((code) => known.includes(code)) ?? own[0]),
    );
    const base = currency ?? findBase(pairs, codes);
    for (const pair of pairs) {
      checkDirection(pair, base);
      if (pair.from === base && pair.to !== UNNAMED)
        this.#pairs.set(pair.to, {
          ...pair,
          from: pair.to,
          to: base,
          rates: pair.rates.map((rate) => 1 / rate),
        });
      else if (pair.from === base && pair.rates.some((rate) => rate !== 1))
        throw new CrossfolioError(
          "currency",
          `the rates have a column for ${base}, so they are not in ${base}: label them as pairs`,
        );
      else if (pair.to === base || pair.to === UNNAMED) this.#pairs.set(pair.from, pair);
    }
    this.#base = base;
    this.#declared = declared;
    this.currency = base === UNNAMED ? undefined : base;
  }

  /** The code that a sign stands for here. */
  #codeOf(currency: string): string {
    const codes = meaningsOf(currency);
    if (codes.includes(this.#base)) return this.#base;
    const known = codes.filter((code) => wholeOf(code) === this.#base || this.#pairs.has(wholeOf(code)));
    if (known.length === 1) return known[0];
    const message =
      known.length > 1
        ? phrase`${currency} may be ${known.join(" or ")}: give each asset's code with ${control("currencies")}`
        : phrase`there is no rate from ${currency} to ${this.#base}: add one to ${control("fx")}, or name the account's with ${control("currency")}`;
    throw new CrossfolioError("currency", message);
  }

  /** What one unit of a currency, by its sign or code, was worth in the account's. */
  rateOf(currency: string): (date: string | undefined) => number {
    const code = this.#codeOf(currency);
    const unit = code === wholeOf(code) ? 1 : 100;
    const pair = this.#pairs.get(wholeOf(code));
    return (date) => {
      if (wholeOf(code) === this.#base || !pair) return 1 / unit;
      if (date !== undefined) return rateOn(pair, date) / unit;
      throw new CrossfolioError("date", `sums in ${currency} need dates to be converted`);
    };
  }

  /** The assets of a table that are not in the account's currency, each with its own. */
  foreignIn({ assets, currencies }: Table & Partial<CsvTable>): Map<string, string> {
    const all = new Map([...(currencies ?? []), ...this.#declared]);
    const foreign = assets.filter(
      (asset) => all.has(asset) && this.#codeOf(all.get(asset) as string) !== this.#base,
    );
    return new Map(foreign.map((asset) => [asset, all.get(asset) as string]));
  }

  /** An asset of which nothing states a currency is taken to be in the account's. */
  convert<Prices extends Table & Partial<CsvTable>>(
    table: Prices,
    input: Input = "prices",
    foreign = this.foreignIn(table),
  ): Prices {
    if (foreign.size > 0 && (input !== "prices" || table.holdsReturns || table.hasPercentSigns))
      throw new CrossfolioError(
        "currency",
        "only prices can be converted to another currency, but these are returns",
      );
    const { assets, dates } = table;
    const values = table.values.slice();
    const daily = new Map<string, Float64Array>();
    assets.forEach((asset, column) => {
      const currency = foreign.get(asset);
      if (currency === undefined) return;
      const rates = daily.get(currency) ?? new Float64Array(values.length / assets.length);
      daily.set(currency, rates);
      const rateAt = this.rateOf(currency);
      for (let row = 0, at = column; at < values.length; row++, at += assets.length) {
        if (Number.isNaN(values[at])) continue;
        rates[row] ||= rateAt(dates?.[row]);
        values[at] *= rates[row];
      }
    });
    const { currency } = this;
    return { ...table, values, currencies: currency && assets.map((asset) => [asset, currency]) };
  }
}
