/** From files that were read to the arguments of `rebalance`. The command and the playground share it. */
import type { Account, Policy } from "../account/types.ts";
import { CrossfolioError, listNames, type Warning } from "../data/errors.ts";
import { control, partsOf, phrase, worded } from "../data/message.ts";
import type { Table } from "../data/table.ts";
import { checkLimit, entriesOf, isByAsset, resolveByAsset } from "../problem/by-asset.ts";
import { entryOf } from "../problem/problem.ts";
import { restrictTerms } from "../problem/restrict.ts";
import type { Bound, Terms } from "../problem/terms.ts";
import { fittedRows } from "../strategies/fitted-rows.ts";
import { describeMix } from "./currencies.ts";
import type { Exchange } from "./exchange.ts";
import type { Quotes } from "./prepare.ts";
import type { Holdings, Lot } from "./types.ts";

/** To leave out more of a benchmark would be to track another. */
const MOST_LEFT_OUT = 0.25;

/** The assets that have returns over the whole window. */
export interface Modelled {
  rows: Table;
  prices: number[];
  /** Those that have only an older price. They count at it, and are not traded. */
  unpriced: readonly string[];
  warnings: readonly Warning[];
}

export function modelledOf(
  target: Table,
  quotes: Quotes,
  { window, periodsPerYear }: { window?: number; periodsPerYear?: number },
): Modelled {
  const fitted = fittedRows(target, { strategy: { kind: "min-variance", window }, periodsPerYear });
  return {
    rows: fitted.eligibleRows(),
    prices: Array.from(fitted.eligible, (i) => quotes.prices[i]),
    unpriced: fitted.unpriced.map((i) => target.assets[i]),
    warnings: fitted.warnings,
  };
}

function checkBenchmark(benchmark: Policy["benchmark"], assets: readonly string[]): Warning[] {
  const kept = new Set(assets);
  const members = entriesOf(benchmark);
  const lost = members.filter(([asset]) => !kept.has(asset));
  if (lost.length === 0) return [];
  const gross = (own: typeof members): number => own.reduce((sum, [, weight]) => sum + Math.abs(weight), 0);
  const share = gross(lost) / gross(members);
  const fault = `${(100 * share).toFixed(2)}% of the benchmark lacks returns over the window (${listNames(lost.map(([asset]) => asset))})`;
  const fix = phrase`choose later rows with ${control("window")} or ${control("from")}`;
  if (share > MOST_LEFT_OUT)
    throw new CrossfolioError("too-short", phrase`${fault}, and at most ${100 * MOST_LEFT_OUT}% may: ${fix}`);
  return [
    { code: "left-out", ...worded(phrase`${fault}, so the others share its weight: ${fix} to keep it`) },
  ];
}

/** The policy's own limits on trades, with none allowed in the assets without a price. */
function withFrozen(
  { tradeBounds = [-Infinity, Infinity] }: Terms,
  { rows: { assets }, unpriced }: Modelled,
): Terms["tradeBounds"] {
  const frozen = new Set(unpriced);
  const sideOf = (given: Bound, open: number): number[] => {
    const side = isByAsset(given)
      ? resolveByAsset("tradeBounds", given, { count: assets.length, assets }, open, checkLimit)
      : given;
    return assets.map((asset, i) => (frozen.has(asset) ? 0 : entryOf(side, i)));
  };
  return [sideOf(tradeBounds[0], -Infinity), sideOf(tradeBounds[1], Infinity)];
}

/** Cuts a policy that names any of the files' assets to those of the model. */
export function policyOn(whole: Policy, modelled: Modelled): { policy: Policy; warnings: Warning[] } {
  const { assets } = modelled.rows;
  const warnings = checkBenchmark(whole.benchmark, assets);
  const policy = restrictTerms(whole, assets);
  if (modelled.unpriced.length > 0) policy.tradeBounds = withFrozen(policy, modelled);
  return { policy, warnings };
}

/** What the lots' costs are to be in, and the rates that convert them. */
export interface Pricing {
  assets: readonly string[];
  currency: string | undefined;
  exchange?: Exchange;
  /** The assets whose prices were converted. */
  foreign?: ReadonlyMap<string, string>;
}

/** Costs in another currency are converted at the rate of their day. Only tax needs them, or any date. */
export function lotsOf(
  holdings: Holdings,
  { assets, currency, exchange, foreign }: Pricing,
  isTaxed: boolean,
): { lots: Lot[]; warnings: Warning[] } {
  const [known, unstated] = [new Set(assets), new Set<string>()];
  const convert = ({ asset, cost = 0, date }: Lot, stated: string | undefined): number => {
    if (!known.has(asset)) return cost;
    if (exchange && stated) return cost * exchange.rateOf(stated)(date);
    if (foreign?.has(asset)) unstated.add(asset);
    const mix = describeMix([
      [`the cost of ${asset}`, stated],
      ["the prices", currency],
    ]);
    if (!mix) return cost;
    const fix = phrase`convert the costs, or give rates with ${control("fx")}`;
    throw new CrossfolioError("currency", phrase`gains would be in ${mix}: ${fix}`);
  };
  try {
    const lots = holdings.lots(convert);
    const message = `the costs of ${listNames([...unstated])} state no currency, and are taken to be in the account's`;
    return { lots, warnings: unstated.size > 0 ? [{ code: "mixed-currencies", message }] : [] };
  } catch (error) {
    if (!(error instanceof CrossfolioError) || isTaxed) throw error;
    const words = phrase`gains are not shown, as the lots could not be read: ${partsOf(error)}`;
    return { lots: holdings.positions(), warnings: [{ code: "left-out", ...worded(words) }] };
  }
}

/** All the accounts of a file as one. @param cash - That of each, by its name. */
export function mergeAccounts(
  lots: readonly Lot[],
  cash: ReadonlyMap<string, number>,
  deposit: number,
): { account: Account; warnings: Warning[] } {
  const names = [...cash.keys()].filter(Boolean);
  const words = phrase`the accounts ${listNames(names)} are rebalanced as one: ${control("byAccount")} takes each by itself`;
  return {
    account: { cash: [...cash.values()].reduce((total, sum) => total + sum, deposit), lots },
    warnings: names.length > 1 ? [{ code: "merged-accounts", ...worded(words) }] : [],
  };
}
