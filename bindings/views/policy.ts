/** A policy of rebalancing in words. */
import { DEFAULT_RISK_AVERSION } from "../account/policy.ts";
import type { Policy, Tax } from "../account/types.ts";
import { counted } from "../csv/wording.ts";
import { termsOf } from "../problem/terms.ts";
import { givenPercent, money } from "./format.ts";
import { describeOptions, sentence } from "./settings.ts";
import { present } from "./view.ts";

export function describeTax({
  shortRate,
  longRate,
  lotOrder,
  lossValue = 1,
  maxGain = Infinity,
}: Tax): string {
  return present([
    `tax at ${givenPercent(shortRate)} short-term and ${givenPercent(longRate)} long-term`,
    lotOrder === "fifo" ? "the oldest lots first" : "the lots of least tax first",
    lossValue < 1 && `${givenPercent(lossValue)} of the credit for a loss`,
    maxGain < Infinity && `a realized gain of at most ${money(maxGain)}`,
  ]).join(", ");
}

function describeLots(lotSize: Policy["lotSize"] = 1): string {
  if (typeof lotSize !== "number") return "lot sizes by asset";
  return { 0: "any fraction of a share", 1: "whole shares" }[lotSize] ?? `lots of ${lotSize} shares`;
}

export function describePolicy(policy: Partial<Policy>, periodsPerYear: number | undefined): string[] {
  const { riskAversion = DEFAULT_RISK_AVERSION, horizon, minTrade, ticketFee, minCash, minBenefit } = policy;
  const { maxTrades = Infinity, tax, identical } = policy;
  const terms = { ...termsOf(policy), benchmark: undefined, horizon: undefined };
  const trading = present([
    `a risk aversion of ${riskAversion} over ${horizon === undefined ? "a year" : counted(horizon, "period")}`,
    describeLots(policy.lotSize),
    minTrade && `trades of at least ${money(minTrade)}`,
    ticketFee && `a fee of ${money(ticketFee)} a trade`,
    maxTrades < Infinity && `at most ${counted(maxTrades, "trade")}`,
    minCash && (minCash === -Infinity ? "any loan" : `at least ${money(minCash)} in cash`),
    minBenefit && `no trades that save ${money(minBenefit)} or less`,
    describeOptions(terms, periodsPerYear),
  ]);
  const taxing = present([
    tax && describeTax(tax),
    identical?.length && `${counted(identical.length, "set")} of identical assets`,
  ]);
  return present([trading, taxing].map((phrases) => sentence(phrases.join(", "))));
}
