/** The strategy `rebalance` of a backtest, from the flags of a policy. */
import type { RebalanceSpec } from "../account/strategy.ts";
import { listedAssets, type Reading } from "./by-asset.ts";
import { readFile } from "./files.ts";
import { type Flags, flagName } from "./flags.ts";
import { IN_BACKTEST } from "./policy-flags.ts";
import { usageError } from "./terminal.ts";
import { readTerms } from "./terms.ts";

/** The flags that no other strategy takes. */
export const POLICY_KEYS = IN_BACKTEST.map((option) => option.attributeName() as keyof Flags);

const TAX_KEYS = [
  "shortRate",
  "longRate",
  "lotOrder",
  "lossValue",
  "maxGain",
  "identical",
  "weighTax",
] as const;

export const givenPolicyFlag = (
  flags: Flags,
  keys: readonly (keyof Flags)[] = POLICY_KEYS,
): string | undefined => keys.flatMap((key) => (flags[key] === undefined ? [] : flagName(key))).at(0);

export async function readPolicySpec(
  reading: Reading,
  estimator: RebalanceSpec["estimator"],
): Promise<RebalanceSpec> {
  const { flags } = reading;
  const { riskAversion, lotSize, minTrade, ticketFee, maxTrades, minCash, minBenefit, identical } = flags;
  const { shortRate, longRate, lotOrder, lossValue, maxGain, weighTax } = flags;
  const isTaxed = shortRate !== undefined && longRate !== undefined;
  const ofTax = givenPolicyFlag(flags, TAX_KEYS);
  if (ofTax && !isTaxed)
    throw usageError(`${ofTax} is for tax, which needs both --short-rate and --long-rate`);
  return {
    kind: "rebalance",
    ...((await readTerms(reading))({}) as Omit<RebalanceSpec, "kind">),
    ...{ estimator, riskAversion, minTrade, ticketFee, maxTrades, minCash, minBenefit, identical },
    lotSize:
      typeof lotSize === "string"
        ? await readFile(lotSize, flags, (file) => listedAssets(file, "lot", reading))
        : lotSize,
    tax: isTaxed ? { shortRate, longRate, lotOrder, lossValue, maxGain } : undefined,
    weighsTax: weighTax && weighTax === "yes",
  };
}
