/** The tax of an account over the years. */
import type { TaxYear } from "../decisions/protocol.ts";
import type { Realized, Tax } from "./types.ts";

const yearOf = (date: string): number => Number(date.slice(0, 4));

/** A year's gains and losses offset each other. Of a net credit the share `lossValue` is paid out, and the rest waits for later tax. */
export class TaxYears {
  readonly years: TaxYear[] = [];
  readonly #tax: Tax;
  /** The credit that earlier years left unused. */
  #carried = 0;

  constructor(tax: Tax) {
    this.#tax = tax;
  }

  /** Moves on to a date. @returns What is due for the year that has ended, if one has. */
  reach(date: string): number {
    const last = this.years.at(-1);
    if (last?.year === yearOf(date)) return 0;
    if (last) this.#carried += last.due - this.#taxOf(last);
    this.years.push({ year: yearOf(date), shortGain: 0, longGain: 0, disallowed: 0, due: 0 });
    return last?.due ?? 0;
  }

  /** Adds gains to the present year. */
  record(realized: Omit<Realized, "due">): void {
    this.years[this.years.length - 1] = this.with(realized);
  }

  /** The present year as it would be with these gains too. */
  with({ shortGain, longGain, disallowed }: Omit<Realized, "due">): TaxYear {
    const year = { ...this.years[this.years.length - 1] };
    year.shortGain += shortGain;
    year.longGain += longGain;
    year.disallowed += disallowed;
    const own = this.#taxOf(year);
    year.due = (own < 0 ? (this.#tax.lossValue ?? 1) * own : Math.max(0, own - this.#carried)) + 0;
    return year;
  }

  /** On a year's own gains and losses. */
  #taxOf({ shortGain, longGain }: TaxYear): number {
    return this.#tax.shortRate * shortGain + this.#tax.longRate * longGain;
  }
}
