/** Limits on risks of scenarios, and the prices at which limits give way. */
import type { Prices } from "../problem/problem.ts";
import { hasLevel, RISK_NAMES, type Risk } from "../problem/risk.ts";
import { SOFT_NAMES } from "../problem/terms/giving-way.ts";
import type { RiskLimit } from "../problem/terms.ts";
import type { Reading } from "./by-asset.ts";
import { yearLength } from "./markets.ts";
import { flagOf, usageError } from "./terminal.ts";
import { type NamedLimit, optionName, readShare, word } from "./values.ts";

/** Such as `cvar`, or with its level `cvar:99%`. */
function riskNamed(text: string): Risk {
  const [name, level, ...more] = word(text).split(":");
  const kind = RISK_NAMES.find((known) => known === name);
  if (kind && level === undefined) return kind;
  if (kind && hasLevel(kind) && more.length === 0 && readShare(level) < 1)
    return { kind, level: readShare(level) };
  throw usageError(
    `--max-risk takes ${RISK_NAMES.join(", ")}, as in cvar=2% or cvar:99%=3%, but got "${text}"`,
  );
}

/** The one value that a flag gives to a name, if any. */
function valueFor(name: string | undefined, given: readonly NamedLimit[], flag: string): number | undefined {
  const values = new Set(given.filter((one) => one.name === name).map(({ limit }) => limit));
  if (values.size > 1)
    throw usageError(`${flag} gives ${name ?? "every risk"} both ${[...values].join(" and ")}: keep one`);
  return [...values][0];
}

export function readRiskLimits(given: NamedLimit[] | undefined, { flags, markets }: Reading): RiskLimit[] {
  if (!given) throw usageError("--risk-price has no meaning without --max-risk");
  const [limits, prices] = [given, flags.riskPrice ?? []].map((list) =>
    list.map(({ name, limit }) => ({ name: name && word(name), limit })),
  );
  const names = [...new Set(limits.map(({ name }) => name))];
  const stray = prices.find(({ name }) => name !== undefined && !names.includes(name));
  if (stray) throw usageError(`--risk-price names ${stray.name}, but --max-risk limits ${names.join(", ")}`);
  return names.map((name) => {
    const [risk, max] = [riskNamed(name ?? ""), valueFor(name, limits, "--max-risk") as number];
    if (max >= 1) throw usageError(`--max-risk gives ${name} ${max}, which is 100% or more: write ${max}%`);
    const price = valueFor(name, prices, "--risk-price") ?? valueFor(undefined, prices, "--risk-price");
    return price === undefined
      ? { risk, max }
      : { risk, max, price: price / yearLength(markets, "riskPrice") };
  });
}

/** A price is yearly return for each unit of the limit's own flag, and two of those are yearly too. */
export function readPrices(given: NamedLimit[], { markets }: Reading): Partial<Prices> {
  const year = yearLength(markets, "soft");
  const named = given.map(({ name, limit }) => ({ name: optionName(name ?? ""), limit }));
  const entries = named.map(({ name }) => {
    if (!SOFT_NAMES.some((known) => known === name)) {
      const known = SOFT_NAMES.map((one) => flagOf(one).slice(2)).join(", ");
      throw usageError(`--soft takes one of ${known}, and its price: such as max-turnover=5%`);
    }
    const isYearly = name === "maxVolatility" || name === "maxTrackingError";
    return [name, (valueFor(name, named, "--soft") as number) / (isYearly ? Math.sqrt(year) : year)];
  });
  return Object.fromEntries(entries);
}
