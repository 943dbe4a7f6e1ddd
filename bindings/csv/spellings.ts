/** Matches the names in a file of records to those of the data. */
import { CrossfolioError, listNames } from "../data/errors.ts";
import { findRespelling } from "../data/spellings.ts";

/** Each vendor marks a class of shares in its own way: BRK-B, BRK.B, BRK/B, BRK B, BRKB. */
const withoutClassMark = (name: string): string => name.replace(/(?<=^[A-Z]{2,5})[-./ ](?=[A-C]$)/, "");

export class Names {
  readonly assets: readonly string[];
  readonly #exact: Set<string>;
  readonly #byClass: Map<string, string>;

  constructor(assets: readonly string[] = []) {
    this.assets = assets;
    this.#exact = new Set(assets);
    this.#byClass = new Map(assets.map((asset) => [withoutClassMark(asset), asset]));
  }

  /** The data's name for a cell, if it has one. */
  find(cell: string): string | undefined {
    return this.#exact.has(cell) ? cell : this.#byClass.get(withoutClassMark(cell));
  }

  /** Refuses a name that looks like one of the data's, whose holding would be missed. */
  checkSpellings(listed: readonly string[]): void {
    const [name, twin] = findRespelling(listed, this.assets) ?? [];
    if (twin === undefined) return;
    throw new CrossfolioError(
      "unknown-asset",
      `the data has no ${name}, but has ${twin}: spell them alike, or take the row out`,
    );
  }

  lacks(names: readonly string[]): CrossfolioError {
    return new CrossfolioError(
      "unknown-asset",
      `the data has no ${listNames(names)}; it has ${listNames(this.assets)}`,
    );
  }
}
