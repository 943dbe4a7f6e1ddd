/** A study's portfolios and sources, as strategies see them. Each thread works out an asset's liveness once. */
import { Liveness } from "../data/liveness.ts";
import type { Table } from "../data/table.ts";
import { alwaysEligible, type Market, marketOf, steadied, zeroGaps } from "../decisions/market.ts";
import type { Study, Universe } from "./jobs.ts";
import { livenessOf, tableOf } from "./universe.ts";

type Setting = Pick<Study, "checksEligibility"> & { universe: Universe };

const sourceMarkets = new WeakMap<Table, Market>();

/** The rule for eligible assets among some columns of the universe, without their returns. */
export function eligibilityOf(universe: Universe, assets: readonly number[]): Omit<Market, "table"> {
  const lives = assets.map((asset) => livenessOf(universe, asset));
  const all = [...assets.keys()];
  return {
    eligible: steadied((window) => all.filter((column) => lives[column].isEligible(0, window))),
    covers: (column, window) => lives[column].covers(0, window),
    unpriced: (window) => all.filter((column) => lives[column].unpriced(window).length > 0),
  };
}

/** Some assets of the universe, in `room` or in new memory. */
export function drawnMarket(
  { universe, checksEligibility }: Setting,
  assets: readonly number[],
  room?: Float64Array,
): Market {
  const table = tableOf(universe, assets, room);
  if (!checksEligibility) return alwaysEligible(table);
  zeroGaps(table.values);
  return { table, ...eligibilityOf(universe, assets) };
}

/** What is trained on blocks may hold any live asset, however short its history since a break. */
export const withoutHistory = (market: Market): Market => ({
  ...market,
  covers: (column, { end }) => market.covers(column, { start: end, end }),
});

/** One of the user's own sources. */
export function givenMarket({ checksEligibility }: Setting, source: Table): Market {
  if (!checksEligibility) return alwaysEligible(source);
  const market = sourceMarkets.get(source) ?? marketOf(source, new Liveness(source));
  sourceMarkets.set(source, market);
  return market;
}
