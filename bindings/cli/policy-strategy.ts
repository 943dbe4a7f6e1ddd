/** A policy from its flags, for the command `rebalance` and as the strategy of a backtest. */
import type { RebalanceSpec } from "../account/strategy.ts";
import type { Policy } from "../account/types.ts";
import type { Terms } from "../problem/terms.ts";
import { listedAssets, type Reading } from "./by-asset.ts";
import { readFile } from "./files.ts";
import { type Flags, flagName } from "./flags.ts";
import { checkCaps } from "./limits.ts";
import { IN_BACKTEST, TAX } from "./policy-flags.ts";
import { usageError } from "./terminal.ts";
import { readTerms } from "./terms.ts";

/** The flags that no other strategy takes. */
export const POLICY_KEYS = IN_BACKTEST.map((option) => option.attributeName() as keyof Flags);

const TAX_KEYS = [...TAX.map((option) => option.attributeName() as keyof Flags), "weighTax" as const];

export const givenPolicyFlag = (
  flags: Flags,
  keys: readonly (keyof Flags)[] = POLICY_KEYS,
): string | undefined => keys.flatMap((key) => (flags[key] === undefined ? [] : flagName(key))).at(0);

export function checkTaxFlags(flags: Flags): void {
  const ofTax = givenPolicyFlag(flags, TAX_KEYS);
  if (ofTax && (flags.shortRate === undefined || flags.longRate === undefined))
    throw usageError(`${ofTax} is for tax, which needs both --short-rate and --long-rate`);
}

export async function readPolicyTerms(reading: Reading): Promise<Terms> {
  const terms = (await readTerms(reading))({});
  // On a loan, a weight may exceed 1.
  if ((reading.flags.minCash ?? 0) >= 0) checkCaps(terms, reading.log);
  return terms;
}

/** The fields of a policy that are no terms, from flags that have passed `checkTaxFlags`. */
export async function readTrading(reading: Reading): Promise<Omit<Policy, keyof Terms>> {
  const { flags } = reading;
  const { riskAversion, lotSize, minTrade, ticketFee, maxTrades, minCash, minBenefit, identical } = flags;
  const { shortRate, longRate = 0, lotOrder, lossValue, maxGain } = flags;
  return {
    ...{ riskAversion, minTrade, ticketFee, maxTrades, minCash, minBenefit, identical },
    lotSize:
      typeof lotSize === "string"
        ? await readFile(lotSize, flags, (file) => listedAssets(file, "lot", reading))
        : lotSize,
    tax: shortRate === undefined ? undefined : { shortRate, longRate, lotOrder, lossValue, maxGain },
  };
}

export async function readPolicySpec(
  reading: Reading,
  estimator: RebalanceSpec["estimator"],
): Promise<RebalanceSpec> {
  const { weighTax } = reading.flags;
  checkTaxFlags(reading.flags);
  return {
    kind: "rebalance",
    ...((await readPolicyTerms(reading)) as Omit<RebalanceSpec, "kind">),
    estimator,
    ...(await readTrading(reading)),
    weighsTax: weighTax && weighTax === "yes",
  };
}
