/** Matches the names in a file of records to those of the data. */
import { CrossfolioError, listNames } from "../data/errors.ts";

/** Each vendor marks a class of shares in its own way: BRK-B, BRK.B, BRK/B, BRK B, BRKB. */
const withoutClassMark = (name: string): string => name.replace(/(?<=^[A-Z]{2,5})[-./ ](?=[A-C]$)/, "");

/** A spreadsheet takes the zeros off a code such as 0700. */
const spellingOf = (name: string): string =>
  name
    .normalize("NFKC")
    .toUpperCase()
    .replace(/^0+|[^\p{L}\p{N}]/gu, "");

/** An exchange's code may stand before or after the ticker: NYSE:IBM, IBM.N, IBM US Equity. An option's date is none. */
const withoutExchange = (name: string): string =>
  name.replace(/^\w+:/, "").replace(/^([^. ]*)[. ]\D*$/, "$1");

export class Names {
  readonly assets: readonly string[];
  readonly #exact: Set<string>;
  readonly #byClass: Map<string, string>;
  #bySpelling?: Map<string, string>;

  constructor(assets: readonly string[] = []) {
    this.assets = assets;
    this.#exact = new Set(assets);
    this.#byClass = new Map(assets.map((asset) => [withoutClassMark(asset), asset]));
  }

  /** The data's name for a cell, if it has one. */
  find(cell: string): string | undefined {
    return this.#exact.has(cell) ? cell : this.#byClass.get(withoutClassMark(cell));
  }

  /** Refuses a name that looks like one of the data's, whose holding would be missed. Beside that one, it may be another listing. */
  checkSpellings(listed: readonly string[]): void {
    const own = new Set(listed);
    for (const name of listed.filter((one) => !this.#exact.has(one))) {
      this.#bySpelling ??= new Map(this.assets.map((asset) => [spellingOf(asset), asset]));
      const listing = this.#bySpelling.get(spellingOf(withoutExchange(name)));
      const twin =
        this.#bySpelling.get(spellingOf(name)) ?? (listing && !own.has(listing) ? listing : undefined);
      if (twin === undefined) continue;
      throw new CrossfolioError(
        "unknown-asset",
        `the data has no ${name}, but has ${twin}: spell them alike, or take the row out`,
      );
    }
  }

  lacks(names: readonly string[]): CrossfolioError {
    return new CrossfolioError(
      "unknown-asset",
      `the data has no ${listNames(names)}; it has ${listNames(this.assets)}`,
    );
  }
}
