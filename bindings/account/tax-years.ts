/** The tax of an account over the years. */
import type { TaxYear } from "../decisions/protocol.ts";
import type { Realized, Tax } from "./types.ts";

type Gains = readonly [short: number, long: number];

const yearOf = (date: string): number => Number(date.slice(0, 4));

/** A loss of one term offsets a gain of the other, and what is left has the term of the larger. */
function netted(short: number, long: number): Gains {
  if (short * long >= 0) return [short, long];
  return Math.abs(short) > Math.abs(long) ? [short + long, 0] : [0, short + long];
}

/** Gains and losses are netted before the rates apply. Of a net loss the share `lossValue` earns a credit, and the rest waits for later gains. */
export class TaxYears {
  readonly years: TaxYear[] = [];
  readonly #tax: Tax;
  /** The losses that earlier years left unused. */
  #carried: Gains = [0, 0];

  constructor(tax: Tax) {
    this.#tax = tax;
  }

  /** Moves on to a date. @returns What is due for the year that has ended, if one has. */
  reach(date: string): number {
    const last = this.years.at(-1);
    if (last?.year === yearOf(date)) return 0;
    if (last) this.#carried = this.#assess(last).carried;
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
    year.due = this.#assess(year).due + 0;
    return year;
  }

  #assess({ shortGain, longGain }: TaxYear): { due: number; carried: Gains } {
    const { shortRate, longRate, lossValue = 1 } = this.#tax;
    const taxOn = ([short, long]: Gains): number => shortRate * short + longRate * long;
    const [short, long] = netted(shortGain, longGain).map((gain) => lossValue * Math.min(0, gain));
    const rest = netted(shortGain - short + this.#carried[0], longGain - long + this.#carried[1]);
    return rest[0] + rest[1] > 0
      ? { due: taxOn(rest), carried: [0, 0] }
      : { due: taxOn([short, long]), carried: rest };
  }
}
