/** All of a factor model's fit but its numerics: the rows that it is made on, its errors and its result. */

import { frequencyOf } from "../data/calendar.ts";
import { CrossfolioError, listNames } from "../data/errors.ts";
import { withJson } from "../data/json.ts";
import { asTable, checkValues, columnsByName, type Returns, rowCount, type Table } from "../data/table.ts";
import { checkFactorCount, partsOf } from "../portfolios/factors.ts";
import type { FittedFactorModel } from "../portfolios/types.ts";

/** Holidays take a few dates in a hundred. Where this share is not reached, the two trade on other days. */
const LEAST_SHARED = 0.75;

/** One file may date a month by its first day and the other by its last trading day, but its middle is another period. */
const monthKey = (date: string): string => (/(0[1-4]|2[2-9]|3\d)$/.test(date) ? date.slice(0, 7) : date);

const describeDates = (dates: readonly string[]): string => `${dates[0]} to ${dates.at(-1)}`;

/** The rows of each on the dates that both have. */
function matchDates(own: readonly string[], theirs: readonly string[]): [number[], number[]] {
  const [ours, other] = [frequencyOf(own)?.name, frequencyOf(theirs)?.name];
  if (ours !== other) {
    throw new CrossfolioError(
      "frequency",
      `the returns are ${ours} but the factors are ${other}: give factors of the same frequency`,
    );
  }
  const keyOf = ours === "monthly" ? monthKey : (date: string): string => date;
  const rowOf = new Map(theirs.map((date, row) => [keyOf(date), row]));
  const rows = [...own.keys()].filter((row) => rowOf.has(keyOf(own[row])));
  const matches = rows.map((row) => rowOf.get(keyOf(own[row])) as number);
  const within = (dates: readonly string[], others: readonly string[]): number =>
    dates.filter((date) => date >= others[0] && date <= others[others.length - 1]).length;
  const overlap = Math.max(within(own, theirs), within(theirs, own));
  if (rows.length > 0 && rows.length >= LEAST_SHARED * overlap) return [rows, matches];
  const spans = `the returns run from ${describeDates(own)} and the factors from ${describeDates(theirs)}`;
  throw new CrossfolioError(
    "calendar",
    overlap === 0
      ? `${spans}, so they share no date: give factors for the same years`
      : `the factors follow another calendar: ${spans}, but share only ${rows.length} of ${overlap} dates where they overlap; give factors of the same market`,
  );
}

export function selectRows(table: Table, rows: readonly number[]): Table {
  if (rows.length === rowCount(table)) return table;
  const width = table.assets.length;
  const values = new Float64Array(rows.length * width);
  for (const [at, row] of rows.entries())
    values.set(table.values.subarray(row * width, (row + 1) * width), at * width);
  const { assets, dates } = table;
  return dates ? { values, assets, dates: rows.map((row) => dates[row]) } : { values, assets };
}

/** The factors on the dates that the returns have too, with the returns' row for each. Without dates, they match row for row. */
export function alignFactors(
  own: Table,
  factorReturns: Returns,
  name: string,
): { factors: Table; rows?: number[] } {
  const given = asTable(factorReturns, name);
  const count = given.assets.length;
  checkFactorCount(count);
  columnsByName(given.assets, name);
  const isDated = own.dates && given.dates;
  if (!isDated && rowCount(own) !== rowCount(given)) {
    throw new CrossfolioError(
      "shape",
      `returns has ${rowCount(own)} rows but ${name} has ${rowCount(given)}: give both dates, or the same rows`,
    );
  }
  const [rows, matches] = own.dates && given.dates ? matchDates(own.dates, given.dates) : [];
  const factors = matches ? selectRows(given, matches) : given;
  checkFactorRows(count, rowCount(factors));
  checkValues(factors.values, { ...factors, rows: rowCount(factors), columns: count }, name);
  return { factors, rows };
}

export function checkFactorRows(count: number, rows: number): void {
  if (rows >= count + 2) return;
  throw new CrossfolioError(
    "too-short",
    `${count} factor(s) need at least ${count + 2} rows that they share with the returns, but there are ${rows}`,
  );
}

/** Both tables on the rows that they share. */
export function pairWithFactors(returns: Returns, factorReturns: Returns): [returns: Table, factors: Table] {
  const own = asTable(returns);
  const { factors, rows } = alignFactors(own, factorReturns, "factorReturns");
  return [rows ? selectRows(own, rows) : own, factors];
}

/** Explains why a factor adds nothing to those before it. */
export function collinearError({ values, assets }: Table, factor: number): CrossfolioError {
  const isConstant = values.every((value, at) => at % assets.length !== factor || value === values[factor]);
  const fault =
    isConstant || factor === 0 ? "is constant" : `is a mix of ${listNames(assets.slice(0, factor))}`;
  return new CrossfolioError(
    "collinear-factors",
    `the factors are collinear: ${assets[factor]} ${fault}, so no loading on it can be told apart; drop it`,
  );
}

/** A fit's parts, with the names that came with the tables. */
export function fittedModel(
  values: Float64Array,
  returns: Returns,
  factors: Returns,
  n: number,
  k: number,
): FittedFactorModel {
  const { mean, loadings, factorCovariance, specificVariance } = partsOf(values, n, k);
  return withJson({
    mean: mean.slice(),
    loadings: loadings.slice(),
    factorCovariance: factorCovariance.slice(),
    specificVariance: specificVariance.slice(),
    ...("assets" in returns && { assets: returns.assets }),
    ...("assets" in factors && { factors: factors.assets }),
  });
}
