/** Checks of a policy, short of any account. */
import { frequencyOf } from "../data/calendar.ts";
import {
  checkChoice,
  checkFinite,
  checkInteger,
  checkNonNegative,
  checkOptions,
  checkPositive,
  invalidOption,
  isName,
  listOf,
} from "../data/checks.ts";
import { CrossfolioError } from "../data/errors.ts";
import { control, phrase } from "../data/message.ts";
import { resolveOrderTerms } from "../orders/statement.ts";
import type { OrderProblem } from "../orders/types.ts";
import { checkPeriodsPerYear } from "../portfolios/inputs.ts";
import { checkFurtherNames, isByAsset, type Member, resolveByAsset } from "../problem/by-asset.ts";
import { lacks } from "../problem/definition.ts";
import { entryOf, type Problem } from "../problem/problem.ts";
import { resolveSides } from "../problem/terms/bounds.ts";
import { isSeries } from "../problem/terms/tracking.ts";
import { TERM_NAMES, termsOf } from "../problem/terms.ts";
import type { Quoted } from "./market.ts";
import type { Account, Policy, Tax } from "./types.ts";

/** An account's lots take the place of `current`. */
const POLICY_TERMS = TERM_NAMES.filter((name) => name !== "current");

export const POLICY_OPTIONS = [
  ...["riskAversion", "periodsPerYear", "lotSize", "minTrade", "ticketFee", "maxTrades", "minCash"],
  ...["minBenefit", "tax", "identical", ...POLICY_TERMS],
];

export const DEFAULT_RISK_AVERSION = 100;

/** A checked policy, with its defaults. */
export interface Rules {
  /** The part of the problem of orders that is the same for any account. */
  trading: Omit<OrderProblem, "held" | "cash" | "sales" | "bans">;
  minBenefit: number;
  tax: Required<Tax> | undefined;
  identical: readonly (readonly Member[])[];
}

function checkShare(name: string, value: unknown): number {
  if (checkNonNegative(name, value) <= 1) return value as number;
  throw invalidOption(name, "a fraction from 0 to 1, such as 0.238 for 23.8%", value);
}

export function checkTax(tax: Tax): Required<Tax> {
  checkOptions("tax", tax, ["shortRate", "longRate", "lotOrder", "lossValue", "maxGain"]);
  const { lotOrder = "least-tax", lossValue = 1, maxGain = Infinity } = tax;
  return {
    shortRate: checkShare("shortRate", tax.shortRate),
    longRate: checkShare("longRate", tax.longRate),
    lotOrder: checkChoice("lotOrder", lotOrder, ["least-tax", "fifo"]),
    lossValue: checkShare("lossValue", lossValue),
    maxGain: maxGain === Infinity ? maxGain : checkFinite("maxGain", maxGain),
  };
}

export const checkIdentical = listOf(
  listOf((name, member) => {
    if (isName(member)) return member as Member;
    throw invalidOption(name, "the name of an asset", member);
  }),
);

function checkBenchmark({ benchmark }: Policy): void {
  if (benchmark === undefined)
    throw new CrossfolioError("option", phrase`a policy needs ${control("benchmark")}, the weights to track`);
  if (isSeries(benchmark))
    throw new CrossfolioError(
      "option",
      phrase`orders track weights, so ${control("benchmark")} cannot be a series of returns`,
    );
}

function checkLongOnly({ low, count }: Problem): void {
  for (let i = 0; i < count; i++) {
    if (entryOf(low, i) >= 0) continue;
    const fault = "the bounds allow short sales, whose tax is not modelled";
    throw new CrossfolioError("option", `${fault}: raise them to 0, or leave out the tax`);
  }
}

/** With a horizon, the rows need not be evenly spaced. */
function timesOf(policy: Policy, dates: readonly string[] | undefined): { horizon: number; year?: number } {
  const year =
    policy.horizon !== undefined && policy.periodsPerYear === undefined
      ? frequencyOf(dates)?.periodsPerYear
      : checkPeriodsPerYear(policy.periodsPerYear, dates);
  const horizon = policy.horizon ?? year;
  if (horizon !== undefined) return { horizon: checkPositive("horizon", horizon), year };
  const fix = phrase`give ${control("horizon")} or ${control("periodsPerYear")}, such as 252 for daily figures`;
  throw new CrossfolioError(
    "option",
    phrase`risk is weighed over a year, but the model has no dates: ${fix}`,
  );
}

/** The policy with the account's own fields. An account that is exempt from tax has no use for `identical`. */
export function policyOf({ policy: own }: Account, policy: Policy): Policy {
  if (own === undefined) return policy;
  checkOptions("the account's policy", own, POLICY_OPTIONS);
  const fields = Object.fromEntries(
    Object.entries(own).map(([name, value]) => [name, withInfinities(value ?? undefined)]),
  );
  const isExempt = "tax" in fields && fields.tax === undefined;
  return { ...policy, ...(isExempt && { identical: undefined }), ...fields };
}

/** JSON has no infinity, so the largest number stands for it in a result. */
function toPlain(value: unknown): unknown {
  if (value === Infinity || value === -Infinity) return Math.sign(value) * Number.MAX_VALUE;
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value) || ArrayBuffer.isView(value)) return Array.from(value as unknown[], toPlain);
  const entries = value instanceof Map ? [...value] : Object.entries(value);
  return Object.fromEntries(entries.map(([name, own]) => [name, toPlain(own)]));
}

function withInfinities(value: unknown): unknown {
  if (typeof value === "number") return Math.abs(value) === Number.MAX_VALUE ? value * Infinity : value;
  if (Array.isArray(value)) return value.map(withInfinities);
  if (typeof value !== "object" || value === null || value instanceof Map || ArrayBuffer.isView(value))
    return value;
  return Object.fromEntries(Object.entries(value).map(([name, own]) => [name, withInfinities(own)]));
}

/** An account's own policy as its result has it. JSON would drop an `undefined`, and with it an exemption from tax. */
export const plainPolicy = (own: NonNullable<Account["policy"]>): Account["policy"] =>
  Object.fromEntries(Object.entries(own).map(([name, value]) => [name, toPlain(value ?? null)]));

export function checkPolicy(policy: Policy, { shape, prices, date }: Quoted): Rules {
  checkOptions("the policy", policy, POLICY_OPTIONS);
  checkBenchmark(policy);
  const { riskAversion = DEFAULT_RISK_AVERSION, lotSize = 1, maxTrades = Infinity, minCash = 0 } = policy;
  const { tradeBounds } = policy;
  const { horizon, year } = timesOf(policy, shape.dates);
  const problem = resolveOrderTerms(
    {
      budget: [-Infinity, Infinity],
      tradingCost: 0,
      ...termsOf(policy),
      // They count from an account's weights, so only its search can hold them against other limits.
      ...(tradeBounds !== undefined && { tradeBounds: [-Infinity, Infinity] as const }),
      horizon,
      maxNodes: undefined,
    },
    shape,
  );
  if (tradeBounds !== undefined) problem.tradeBounds = resolveSides("tradeBounds", tradeBounds, problem);
  problem.periodsPerYear = year;
  if (policy.maxNodes !== undefined)
    problem.maxNodes = checkInteger("maxNodes", policy.maxNodes, 1, 2 ** 31 - 1);

  const tax = policy.tax === undefined ? undefined : checkTax(policy.tax);
  if (tax) checkLongOnly(problem);
  if (tax && date === undefined) throw lacks("tax", ["the market's date, from which lots have their terms"]);
  if (!tax && policy.identical !== undefined) throw lacks("identical", control("tax"));
  const identical = checkIdentical("identical", policy.identical ?? []);
  if (shape.assets && identical.length > 0) checkFurtherNames("identical", identical.flat(), shape.assets);
  return {
    trading: {
      problem,
      prices,
      horizon,
      riskAversion: checkNonNegative("riskAversion", riskAversion),
      lotSize: isByAsset(lotSize)
        ? resolveByAsset("lotSize", lotSize, problem, 1, checkNonNegative)
        : checkNonNegative("lotSize", lotSize),
      minTrade: checkNonNegative("minTrade", policy.minTrade ?? 0),
      ticketFee: checkNonNegative("ticketFee", policy.ticketFee ?? 0),
      maxTrades: maxTrades === Infinity ? maxTrades : checkInteger("maxTrades", maxTrades, 0),
      minCash: minCash === -Infinity ? minCash : checkFinite("minCash", minCash),
    },
    minBenefit: checkNonNegative("minBenefit", policy.minBenefit ?? 0),
    tax,
    identical,
  };
}
