/** The market and the policy that the flags of `rebalance` describe. */
import type { Account, Market, Policy } from "../account/types.ts";
import type { Quotes } from "../csv/prepare.ts";
import { CrossfolioError, listNames } from "../data/errors.ts";
import {
  type ByAsset,
  checkLimit,
  entriesOf,
  isByAsset,
  type Member,
  resolveByAsset,
} from "../problem/by-asset.ts";
import { entryOf } from "../problem/problem.ts";
import { restrictTerms } from "../problem/restrict.ts";
import { isSeries } from "../problem/terms/tracking.ts";
import type { Bound, Terms } from "../problem/terms.ts";
import { fittedRows } from "../strategies/fitted-rows.ts";
import { givenPercent, percent } from "../views/format.ts";
import { listedAssets, type Reading } from "./by-asset.ts";
import { fitFactors } from "./factors.ts";
import { readFile } from "./files.ts";
import { type Flags, flagName } from "./flags.ts";
import { estimatorOf } from "./strategies.ts";
import { usageError } from "./terminal.ts";
import { readTerms } from "./terms.ts";

/** To leave out more of a benchmark would be to track another. */
const MOST_LEFT_OUT = 0.25;

/** Refuses, before any file is read, flags that conflict or lack a companion. */
export function checkPolicyFlags(flags: Flags): void {
  const given = (...keys: (keyof Flags)[]): string | undefined =>
    keys.flatMap((key) => (flags[key] === undefined ? [] : flagName(key))).at(0);
  if (!given("holdings", "cash")) throw usageError("rebalance needs --holdings, or --cash for a new account");
  if (!given("benchmark")) throw usageError("rebalance needs --benchmark, a CSV file with asset,weight");
  const ofTax = given("shortRate", "longRate", "lotOrder", "lossValue", "maxGain", "trades", "identical");
  if (ofTax && !(given("shortRate") && given("longRate")))
    throw usageError(`${ofTax} is for tax, which needs both --short-rate and --long-rate`);
  const stray = flags.byAccount ? given("cash", "explain") : given("workers", "queue");
  if (stray)
    throw usageError(
      `${stray} is for ${flags.byAccount ? "one account: leave out" : "many accounts: add"} --by-account`,
    );
  if (flags.explain && flags.format === "csv")
    throw usageError("one CSV table cannot hold both the orders and --explain: use --json");
}

export interface CommandMarket extends Market {
  /** Those of the model: the assets that have returns over the whole window. */
  assets: readonly string[];
  /** Those that have only an older price. They count at it, and are not traded. */
  unpriced: readonly string[];
}

export function marketOf(quotes: Quotes, { flags, markets, log }: Reading): CommandMarket {
  const { target, periodsPerYear, factors } = markets;
  const last = target.dates?.at(-1);
  const { date = last } = flags;
  if (date !== undefined && last !== undefined && date < last)
    throw usageError(`--date is ${date}, but the prices run to ${last}: cut them with --to`);
  if (date === undefined && flags.shortRate !== undefined)
    throw usageError("tax needs the day of the trades, but the prices have no dates: add --date");
  const strategy = { kind: "min-variance", window: flags.window } as const;
  const fitted = fittedRows(target, { strategy, periodsPerYear });
  log.warn(fitted.warnings);
  const rows = fitted.eligibleRows();
  const columns = Array.from(fitted.eligible);
  return {
    assets: rows.assets,
    unpriced: fitted.unpriced.map((i) => target.assets[i]),
    date,
    prices: columns.map((i) => quotes.prices[i]),
    ...(factors
      ? { model: fitFactors(rows, factors, flags, log) }
      : { model: rows, estimator: estimatorOf(flags) }),
  };
}

function checkBenchmark(benchmark: Policy["benchmark"], assets: readonly string[], { log }: Reading): void {
  const kept = new Set(assets);
  const members = entriesOf(benchmark);
  const lost = members.filter(([asset]) => !kept.has(asset));
  if (lost.length === 0) return;
  const gross = (own: typeof members): number => own.reduce((sum, [, weight]) => sum + Math.abs(weight), 0);
  const share = gross(lost) / gross(members);
  const fault = `${percent(share)} of the benchmark lacks returns over the window (${listNames(lost.map(([asset]) => asset))})`;
  const fix = "choose later rows with --window or --from";
  if (share > MOST_LEFT_OUT)
    throw new CrossfolioError(
      "too-short",
      `${fault}, and at most ${givenPercent(MOST_LEFT_OUT)} may: ${fix}`,
    );
  log.warn([{ code: "left-out", message: `${fault}, so the others share its weight: ${fix} to keep it` }]);
}

/** The policy's own limits on trades, with none allowed in these assets. */
function withFrozen(
  { tradeBounds = [-Infinity, Infinity] }: Terms,
  { assets, unpriced }: CommandMarket,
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

async function readShared(market: CommandMarket, reading: Reading): Promise<Policy> {
  const { flags, markets } = reading;
  const { assets, unpriced } = market;
  const terms = (await readTerms(reading))({});
  const { benchmark = {} } = terms;
  if (isSeries(benchmark))
    throw usageError("orders track weights, so --benchmark must be a CSV file with asset,weight");
  checkBenchmark(benchmark, assets, reading);
  const { riskAversion, lotSize, minTrade, ticketFee, maxTrades, minCash, minBenefit, identical } = flags;
  const { shortRate, longRate = 0, lotOrder, lossValue, maxGain } = flags;
  const modelled = { ...reading, markets: { ...markets, target: { ...markets.target, assets } } };
  const own = restrictTerms(terms, assets);
  return {
    ...(own as Policy),
    ...(unpriced.length > 0 && { tradeBounds: withFrozen(own, market) }),
    ...{ riskAversion, minTrade, ticketFee, maxTrades, minCash, minBenefit, identical },
    periodsPerYear: markets.periodsPerYear,
    lotSize:
      typeof lotSize === "string"
        ? await readFile(lotSize, flags, (file) => listedAssets(file, "lot", modelled))
        : lotSize,
    tax: shortRate === undefined ? undefined : { shortRate, longRate, lotOrder, lossValue, maxGain },
  };
}

/** Under `--volumes`, impact grows with the root of an account's worth, so each gets its own. */
export async function readPolicy(
  accounts: readonly Account[],
  market: CommandMarket,
  reading: Reading,
): Promise<{ policy: Policy; accounts: readonly Account[] }> {
  if (reading.flags.volumes === undefined) return { policy: await readShared(market, reading), accounts };
  const { assets, prices } = market;
  const priceOf = new Map<Member, number>(assets.map((asset, i) => [asset, (prices as number[])[i]]));
  const worths = accounts.map(({ cash, lots }) =>
    lots.reduce((worth, { asset, shares }) => worth + shares * (priceOf.get(asset) ?? 0), cash),
  );
  const capital = worths.reduce((most, worth) => Math.max(most, worth), 1);
  const policy = await readShared(market, { ...reading, flags: { ...reading.flags, capital } });
  if (accounts.length === 1) return { policy, accounts };
  const rates = resolveByAsset("impact", policy.impact as ByAsset, { count: assets.length, assets });
  const impactAt = (worth: number): number[] =>
    Array.from(rates, (rate) => rate * Math.sqrt(Math.max(0, worth) / capital));
  return {
    policy,
    accounts: accounts.map((account, at) => ({ ...account, policy: { impact: impactAt(worths[at]) } })),
  };
}
