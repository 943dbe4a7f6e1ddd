/** Tells a name that the data lacks from one that is misspelt. */

/** A spreadsheet takes the zeros off a code such as 0700. */
const spellingOf = (name: string): string =>
  name
    .normalize("NFKC")
    .toUpperCase()
    .replace(/^0+|[^\p{L}\p{N}]/gu, "");

/** An exchange's code may stand before or after the ticker: NYSE:IBM, IBM.N, IBM US Equity. An option's date is none. */
const withoutExchange = (name: string): string =>
  name.replace(/^\w+:/, "").replace(/^([^. ]*)[. ]\D*$/, "$1");

/** A listed name that is no asset, and the asset that it seems to mean. */
export type Misspelling = readonly [name: string, asset: string];

/** Finds a name that differs from an asset's in case or marks, or by an exchange. Beside that asset, it may be another listing. */
export function findRespelling(
  listed: readonly string[],
  assets: readonly string[],
): Misspelling | undefined {
  const [own, known] = [new Set(listed), new Set(assets)];
  const others = listed.filter((name) => !known.has(name));
  if (others.length === 0) return undefined;
  const bySpelling = new Map(assets.map((asset) => [spellingOf(asset), asset]));
  for (const name of others) {
    const listing = bySpelling.get(spellingOf(withoutExchange(name)));
    const twin = bySpelling.get(spellingOf(name)) ?? (listing && !own.has(listing) ? listing : undefined);
    if (twin !== undefined) return [name, twin];
  }
}

/** Among shorter tickers, nearly each is one letter from another. */
const SHORTEST_DISTINCT = 4;
/** Each slip is a string of its own, so a longer name would take quadratic time. */
const LONGEST_TYPED = 40;

/** What a name shares with those that are one slip of a letter from it. Codes that differ in a digit are just other codes. */
function slipsOf(name: string): string[] {
  const slips = [name];
  for (let at = 0; at < name.length && name.length <= LONGEST_TYPED; at++) {
    if (!/\p{L}/u.test(name[at])) continue;
    const [before, after] = [name.slice(0, at), name.slice(at + 1)];
    if (name.length >= SHORTEST_DISTINCT) slips.push(`${before}?${after}`, before + after);
    if (name.length > 2 && /^\p{L}/u.test(after))
      slips.push(`${before}(${[name[at], after[0]].sort().join("")})${after.slice(1)}`);
  }
  return slips;
}

/** Finds a name with one letter wrong, added, dropped or swapped, where the asset that it seems to mean is not listed. */
export function findTypo(listed: readonly string[], assets: readonly string[]): Misspelling | undefined {
  const [own, known] = [new Set(listed), new Set(assets)];
  const bySlip = new Map(
    assets.filter((asset) => !own.has(asset)).flatMap((asset) => slipsOf(asset).map((slip) => [slip, asset])),
  );
  for (const name of bySlip.size > 0 ? listed : []) {
    if (known.has(name)) continue;
    for (const slip of slipsOf(name)) {
      const asset = bySlip.get(slip);
      // Two names that each lose a letter may be two slips apart.
      if (asset !== undefined && (/[?(]/.test(slip) || slip === name || slip === asset)) return [name, asset];
    }
  }
}
