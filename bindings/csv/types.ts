import type { Warning } from "../data/errors.ts";
import type { Table } from "../data/table.ts";

/** The order of day, month and year in a date such as 01/02/2024. */
export type DateOrder = "dmy" | "mdy" | "ymd";

/** The mark between the whole part of a number and its fraction. */
export type Decimal = "." | ",";

/** What the numbers are: prices, returns as fractions (0.01), or returns in percent (1.0). */
export type Input = "prices" | "returns" | "percent";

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
}

export interface ReturnsOptions extends DateRange {
  /** Default `"prices"`, unless the numbers carry percent signs. */
  input?: Input;
  /** Whether a gap costs its row (the default) or its asset. */
  missing?: "drop-rows" | "drop-assets";
}

/** A table with the record of how it was read. */
export interface CsvTable extends Table {
  warnings: Warning[];
  /** The column that was read, where the file offered a choice. */
  column?: string;
  /** Cells such as `1.5%` were read as 0.015. */
  hasPercentSigns?: boolean;
  /** The numbers are still the file's own. Functions that take returns refuse them if they can only be prices. */
  isAsRead?: boolean;
  /** What the numbers were before `toReturns`. */
  input?: Input;
  /** How many rows `toReturns` dropped for their gaps. */
  lostRows?: number;
  /** The assets that had no value on those rows, the worst first. */
  lostTo?: { asset: string; rows: number }[];
  /** The assets that `missing: "drop-assets"` left out. */
  droppedAssets?: string[];
}
