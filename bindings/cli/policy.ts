/** The market and the policy that the flags of `rebalance` describe. */
import type { Account, Market, Policy } from "../account/types.ts";
import type { Quotes } from "../csv/prepare.ts";
import { type Modelled, modelledOf, policyOn } from "../csv/rebalancing.ts";
import { type ByAsset, type Member, resolveByAsset } from "../problem/by-asset.ts";
import { isSeries } from "../problem/terms/tracking.ts";
import type { Reading } from "./by-asset.ts";
import { fitFactors } from "./factors.ts";
import type { Flags } from "./flags.ts";
import { checkTaxFlags, givenPolicyFlag, readPolicyTerms, readTrading } from "./policy-strategy.ts";
import { estimatorOf } from "./strategies.ts";
import { usageError } from "./terminal.ts";

/** Refuses, before any file is read, flags that conflict or lack a companion. */
export function checkPolicyFlags(flags: Flags): void {
  const given = (...keys: (keyof Flags)[]): string | undefined => givenPolicyFlag(flags, keys);
  if (!given("holdings", "cash")) throw usageError("rebalance needs --holdings, or --cash for a new account");
  if (!given("benchmark")) throw usageError("rebalance needs --benchmark, a CSV file with asset,weight");
  checkTaxFlags(flags);
  const stray = flags.byAccount ? given("cash", "explain") : given("workers", "queue");
  if (stray)
    throw usageError(
      `${stray} is for ${flags.byAccount ? "one account: leave out" : "many accounts: add"} --by-account`,
    );
  if (flags.explain && flags.format === "csv")
    throw usageError("one CSV table cannot hold both the orders and --explain: use --json");
  if (flags.byAccount && flags.byLot && !flags.json && (flags.format ?? "table") === "table")
    throw usageError("the table of --by-account has no lots: for --by-lot, add --format csv");
}

export interface CommandMarket extends Modelled {
  market: Market;
}

export function marketOf(quotes: Quotes, { flags, markets, log }: Reading): CommandMarket {
  const { target, periodsPerYear, factors } = markets;
  const last = target.dates?.at(-1);
  const { date = last } = flags;
  if (date !== undefined && last !== undefined && date < last)
    throw usageError(`--date is ${date}, but the prices run to ${last}: cut them with --to`);
  if (date === undefined && flags.shortRate !== undefined)
    throw usageError("tax needs the day of the trades, but the prices have no dates: add --date");
  const modelled = modelledOf(target, quotes, { window: flags.window, periodsPerYear });
  log.warn(modelled.warnings);
  const { rows, prices } = modelled;
  const risk = factors
    ? { model: fitFactors(rows, factors, flags, log) }
    : { model: rows, estimator: estimatorOf(flags) };
  return { ...modelled, market: { date, prices, ...risk } };
}

async function readShared(market: Modelled, reading: Reading): Promise<Policy> {
  const { markets, log } = reading;
  const { assets } = market.rows;
  const terms = await readPolicyTerms(reading);
  const { benchmark = {} } = terms;
  if (isSeries(benchmark))
    throw usageError("orders track weights, so --benchmark must be a CSV file with asset,weight");
  const { policy, warnings } = policyOn({ ...terms, benchmark }, market);
  log.warn(warnings);
  const modelled = { ...reading, markets: { ...markets, target: { ...markets.target, assets } } };
  return { ...policy, ...(await readTrading(modelled)), periodsPerYear: markets.periodsPerYear };
}

/** Under `--volumes`, impact grows with the root of an account's worth, so each gets its own. */
export async function readPolicy(
  accounts: readonly Account[],
  market: Modelled,
  reading: Reading,
): Promise<{ policy: Policy; accounts: readonly Account[] }> {
  if (reading.flags.volumes === undefined) return { policy: await readShared(market, reading), accounts };
  const {
    rows: { assets },
    prices,
  } = market;
  const priceOf = new Map<Member, number>(assets.map((asset, i) => [asset, prices[i]]));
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
