/** Turns the flags of a mandate into the library's terms. Yearly rates become rates per period. */
import { CrossfolioError } from "../data/errors.ts";
import type { FlagKind } from "../problem/definition.ts";
import { restrictTerms } from "../problem/restrict.ts";
import { TERM_NAMES, TERMS, type TermName, type Terms } from "../problem/terms.ts";
import { readBenchmark } from "./benchmark.ts";
import { parseWeights, type Reading } from "./by-asset.ts";
import { listedValues, mapValues, numbersOf, type Values, valuesForAll } from "./dated.ts";
import { labelOf, readFile } from "./files.ts";
import { readImpact } from "./impact.ts";
import { readBounds, readExposures, readGroupLimits, readSides } from "./limits.ts";
import { yearLength } from "./markets.ts";
import { readPrices, readRiskLimits } from "./risk-limits.ts";
import { flagKeysOf } from "./term-flags.ts";
import type { Range } from "./values.ts";

/** Gives the term's value, or the function that makes it from a strategy's own default. */
type Reader = (given: never, reading: Reading, name: TermName) => unknown;

/** Rates are small in practice, so a file in which most are 1 or more has left out its percent signs. */
function checkRates(rates: Values, path: string): Values {
  const sizes = numbersOf(rates).map(Math.abs);
  if (2 * sizes.filter((size) => size >= 1).length <= sizes.length) return rates;
  const fix = "write fractions, such as 0.05, or add percent signs";
  throw new CrossfolioError("number", `${labelOf(path)}: most of its rates are 100% or more: ${fix}`);
}

const asGiven = (given: number): number => given;

type Rates = number | Values;

/** One rate, or the path of a file with that column. */
const readRates =
  (column: string) =>
  async (given: number | string, reading: Reading): Promise<Rates> =>
    typeof given === "number"
      ? given
      : checkRates(
          valuesForAll(await readFile(given, reading.flags, (file) => file), column, reading),
          given,
        );

const divided = (rates: Values, by: number): Values => mapValues(rates, (rate) => rate / by);

const perPeriod =
  (read: ReturnType<typeof readRates>) =>
  async (given: number | string, reading: Reading, name: TermName): Promise<Rates> => {
    const [year, rates] = [yearLength(reading.markets, name), await read(given, reading)];
    return typeof rates === "number" ? rates / year : divided(rates, year);
  };

const READERS: Record<FlagKind, Reader> = {
  count: asGiven,
  number: asGiven,
  share: asGiven,
  weight: asGiven,
  range: ({ low, high }: Range) => (low === high ? low : [low, high]),
  "yearly-mean": (rate: number, { markets }, name) => rate && rate / yearLength(markets, name),
  "yearly-volatility": (rate: number, { markets }, name) =>
    rate && rate / Math.sqrt(yearLength(markets, name)),
  weights: (path: string, reading) => readFile(path, reading.flags, (file) => parseWeights(file, reading)),
  costs: readRates("cost"),
  "yearly-costs": perPeriod(readRates("cost")),
  "yearly-uncertainties": perPeriod(readRates("uncertainty")),
  impact: (given: number | string | undefined, reading) =>
    reading.flags.volumes === undefined && reading.flags.capital === undefined
      ? readRates("cost")(given as number | string, reading)
      : readImpact(reading),
  sides: (given: Range | string, reading) =>
    typeof given === "string" ? readSides(given, reading) : [given.low, given.high],
  "risk-limits": readRiskLimits,
  prices: readPrices,
  "term-names": (names: string[]) => names,
  async "yearly-means"(path: string, reading, name) {
    const year = yearLength(reading.markets, name);
    const rates = checkRates(
      await readFile(path, reading.flags, (file) => listedValues(file, "return", "missing", reading)),
      path,
    );
    return divided(rates, year);
  },
  benchmark: readBenchmark,
  bounds: (paths: string[] | undefined, reading) => readBounds(paths ?? [], reading),
  groups: (paths: string[] | undefined, reading) => readGroupLimits(paths ?? [], reading),
  exposures: (paths: string[] | undefined, reading) => readExposures(paths ?? [], reading),
};

export const readTerm = async (name: TermName, reading: Reading): Promise<unknown> =>
  READERS[TERMS[name].flag.kind](reading.flags[name] as never, reading, name);

/** Reads the files once. Returns the function that gives the terms for a strategy with these defaults. */
export async function readTerms(reading: Reading): Promise<(defaults: Terms) => Terms> {
  const { flags, markets } = reading;
  const read: [TermName, unknown][] = [];
  for (const name of TERM_NAMES) {
    if (flagKeysOf(name).every((key) => flags[key] === undefined)) continue;
    read.push([name, await readTerm(name, reading)]);
  }
  return (defaults) => {
    const terms = read.map(([name, value]) => [
      name,
      typeof value === "function" ? value(defaults[name]) : value,
    ]);
    // Files may name assets that were dropped for their gaps.
    return restrictTerms(Object.fromEntries(terms), markets.target.assets);
  };
}
