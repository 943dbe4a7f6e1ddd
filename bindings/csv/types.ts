import type { Warning } from "../data/errors.ts";
import type { Table } from "../data/table.ts";

/** The order of day, month and year in a date such as 01/02/2024. */
export type DateOrder = "dmy" | "mdy" | "ymd";

/** The mark between the whole part of a number and its fraction. */
export type Decimal = "." | ",";

/** What the numbers are: prices, or returns as fractions (0.01), in percent (1.0) or gross (1.01). */
export type Input = (typeof INPUTS)[number];
export const INPUTS = ["prices", "returns", "percent", "gross"] as const;

/** What a gap costs: nothing, its row, or its asset. */
export type Missing = (typeof MISSING_RULES)[number];
export const MISSING_RULES = ["keep", "drop-rows", "drop-assets"] as const;

/** The periods that rows can be resampled to. */
export type Period = (typeof PERIODS)[number];
export const PERIODS = ["weekly", "monthly"] as const;

export interface DecodeOptions extends Pick<ReadOptions, "name" | "decimal"> {
  /** Of a text file: any label that `TextDecoder` knows. Default UTF-8. */
  encoding?: string;
  /** Of a workbook: a name, or a position from 1 among the visible sheets. Default: the first of those that holds anything. */
  sheet?: string | number;
}

/** The first and last date to keep, as YYYY-MM-DD, YYYY-MM or YYYY. Both ends are included. */
export interface DateRange {
  from?: string;
  to?: string;
}

export interface ReadOptions extends DateRange {
  /** The column to read, or `"*"` to take every column of numbers as an asset. Default: found from the header. */
  column?: string;
  /** The file's name or path. It names the asset of a file that holds only one. */
  name?: string;
  /** Default: the one order that fits every date. */
  dateOrder?: DateOrder;
  /** Default: the one mark that fits the numbers. */
  decimal?: Decimal;
  /** Chooses between a column of prices and one of returns, where the file has both. */
  input?: Input;
}

export interface ReturnsOptions extends DateRange {
  /** Default `"prices"`, unless the numbers carry percent signs. */
  input?: Input;
  /**
   * Default `"drop-rows"`, as optimizers need full tables. `backtest`, `allocate` and studies take `"keep"`. That refuses
   * an asset that lacks over a third of 60 or more rows while it is listed, as it must have another frequency.
   */
  missing?: Missing;
  /** Resamples to one row a week or a month: the last price, or the compounded return. */
  frequency?: Period;
}

/** A table with the record of how it was read. */
export interface CsvTable extends Table {
  warnings: Warning[];
  /** The column that was read, where the file offered a choice. */
  column?: string;
  /** Cells such as `1.5%` were read as 0.015. */
  hasPercentSigns?: boolean;
  /** The file's column of returns was read in place of its prices, which are not adjusted. */
  holdsReturns?: boolean;
  /** The sign or code of each asset's currency, where the file states it. */
  currencies?: [asset: string, currency: string][];
  /** The numbers are still the file's own. Functions that take returns refuse them if they can only be prices. */
  isAsRead?: boolean;
  /** What the numbers were before `toReturns`. */
  input?: Input;
  /** The date of the prices from which the first return runs. */
  baseDate?: string;
  /** How many rows `toReturns` dropped for their gaps. */
  lostRows?: number;
  /** The assets that had no value on those rows, the worst first. */
  lostTo?: { asset: string; rows: number }[];
  /** The assets that `missing: "drop-assets"` left out. */
  droppedAssets?: string[];
}

/** For files with a row for each name. */
export interface RecordOptions extends Pick<ReadOptions, "decimal"> {
  /** The data's names. The column that has them is the file's column of names. */
  assets?: readonly string[];
  /**
   * The label of the column for each role that the header leaves open, such as `{ shares: "Aantal" }`.
   * - Holdings: `name`, `shares`, `side` (long or short) and `asOf`, which must be one day.
   * - Lots: `unitCost`, `totalCost` or `cost`, `date` and `account`.
   * - Cash: `value`, `price`, `currency` and `description`.
   * - Trades: `action`, `gain`, `proceeds` and `sold`.
   * - Other files: `weight`, `group`, `min`, `max`, `cost`, `return`, `confidence`, `budget` and `lot`.
   */
  map?: Readonly<Record<string, string>>;
}

export interface HoldingsOptions extends RecordOptions, Pick<ReadOptions, "dateOrder"> {}

/** Shares that were bought together, with what the file says of them. */
export interface Lot {
  asset: string;
  /** Negative if short. */
  shares: number;
  /** Of one share. */
  cost?: number;
  /** Of the purchase, as YYYY-MM-DD. */
  date?: string;
  id?: string;
  account?: string;
}

/** A purchase or a sale. */
export interface ListedTrade {
  asset: string;
  date: string;
  /** Negative for a sale. */
  shares: number;
  /** What a sale realized, in money. */
  gain?: number;
  account?: string;
}

export interface Holdings {
  /** By asset, over all lots and accounts. Negative if short. */
  shares: Record<string, number>;
  /** The total of the rows of cash, their names, and their currency if the file states it. */
  cash: number;
  cashNames: string[];
  currency?: string;
  /** By asset, the prices that the file states with a currency. */
  quotes: Map<string, { price: number; currency: string }>;
  /**
   * Costs and dates are read only here, so that a doubt about them stops nothing else.
   * @param convert - Gives a lot's cost in the account's currency, from the sign or code that the file states for it.
   * @throws CrossfolioError `ambiguous-dates`, `date` or `number`.
   */
  lots(convert?: (lot: Lot, currency: string | undefined) => number): Lot[];
  /** The same without costs and dates, which cannot fail. */
  positions(): Lot[];
  /** Each account with its cash, in the order of the file. Rows without an account are under "". */
  cashByAccount(): Map<string, number>;
  warnings: Warning[];
}

export interface Weights {
  /** Fractions, by asset. */
  weights: Record<string, number>;
  warnings: Warning[];
}
