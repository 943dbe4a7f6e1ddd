/** Options in words. Rates are yearly wherever the length of a year is known. */

import { counted } from "../csv/wording.ts";
import { isTable } from "../data/table.ts";
import type { Estimator } from "../portfolios/types.ts";
import { checkRisk, type Risk } from "../problem/risk.ts";
import type { Bound, Group, RiskLimit } from "../problem/terms.ts";
import { givenPercent, money } from "./format.ts";
import { riskLabel } from "./risk.ts";
import { type Optional, present } from "./view.ts";

/** Periods a year, if known. */
type Year = number | undefined;

const rate = (perPeriod: number, year: Year): string =>
  year ? `${givenPercent(perPeriod * year)} a year` : `${givenPercent(perPeriod)} a period`;

const deviation = (perPeriod: number, year: Year): string => rate(perPeriod / Math.sqrt(year ?? 1), year);

/** One share, or the range of those that are given by asset. */
function shares(given: Bound, scale = 1): string {
  if (typeof given === "number") return givenPercent(given * scale);
  if (isTable(given)) return "amounts by asset and date";
  const values: number[] = given instanceof Map ? [...given.values()] : Object.values(given);
  const ends = new Set([Math.min(...values), Math.max(...values)].map((end) => givenPercent(end * scale)));
  return `${[...ends].join(" to ").replace(/Infinity%/g, "∞")} by asset`;
}

const rates = (given: Bound, year: Year): string =>
  isTable(given) ? shares(given) : `${shares(given, year)} a ${year ? "year" : "period"}`;

/** A side that lists no asset limits none. */
const isEmpty = (side: Bound): boolean =>
  typeof side !== "number" && (side instanceof Map ? side.size : Object.keys(side).length) === 0;

const bounds =
  (subject: string) =>
  ([low, high]: readonly [Bound, Bound]): string => {
    const sides = [
      low !== -Infinity && !isEmpty(low) && `at least ${shares(low)}`,
      high !== Infinity && !isEmpty(high) && `at most ${shares(high)}`,
    ];
    return `each ${subject} ${present(sides).join(" and ") || "unbounded"}`;
  };

const limitsOn =
  (noun: string) =>
  (rows: readonly Pick<Group, "active" | "price">[]): Optional<string> => {
    const words = [
      rows.every(({ price }) => (price ?? Infinity) < Infinity) && "soft",
      rows.every(({ active }) => active) && "active",
    ];
    return rows.length && [...present(words), `limits on ${counted(rows.length, noun)}`].join(" ");
  };

const riskLimit = ({ risk, max, price = Infinity }: RiskLimit): string =>
  `${riskLabel(checkRisk(risk))} of at most ${givenPercent(max)}${price < Infinity ? " or else at a price" : ""}`;

function estimator(given: Estimator): string {
  if (typeof given === "object" && given.kind === "pca")
    return `the pca estimator with ${counted(given.factors, "component")}`;
  const { kind, halfLife } = typeof given === "string" ? { kind: given, halfLife: undefined } : given;
  return `the ${kind} estimator${halfLife ? ` with a half-life of ${counted(halfLife, "row")}` : ""}`;
}

const kindOf = (strategy: string | { kind: string }): string =>
  typeof strategy === "string" ? strategy : strategy.kind;

/** A phrase for each option, or `null` for one that is no setting. Any other is shown by its name and value. */
const PHRASES: Record<string, ((value: never, year: Year) => Optional<string>) | null> = {
  kind: null,
  name: null,
  strategy: null,
  sources: null,
  pairs: null,
  strategies: null,
  keepWeights: null,
  workers: null,
  signal: null,
  onProgress: null,
  periods: null,
  periodsPerYear: null,
  assumeValid: null,

  rebalanceEvery: (step: number | string) =>
    `rebalanced every ${typeof step === "string" ? step : step === 1 ? "period" : `${step} periods`}`,
  window: (rows: number) => (rows < Infinity ? `a window of ${counted(rows, "row")}` : "an expanding window"),
  cost(given: number | object, year) {
    if (typeof given === "object")
      return `charged ${describeOptions(given, year).replaceAll(", ", " and ") || "nothing"}`;
    return given ? `a cost of ${givenPercent(given)} of each trade` : "no costs";
  },
  band: (width: number) => `a band of ${givenPercent(width)}`,
  universe: () => "a universe by date",
  factors: () => "a factor model of each window",
  model: () => "a given risk model",
  capital: (sum: number) => `a capital of ${money(sum)}`,
  flows: () => "deposits and withdrawals",
  lag: (rows: number) => rows && `a lag of ${counted(rows, "row")}`,
  sameDaySources: (isOn: boolean) => isOn && "sources of the same day (a look-ahead if they close later)",
  riskFree: (given: number | object, year) =>
    typeof given === "number"
      ? given && `a risk-free rate of ${rate(given, year)}`
      : "risk-free rates by date",

  bounds: bounds("weight"),
  activeBounds: bounds("active weight"),
  tradeBounds: bounds("trade"),
  groups: limitsOn("group"),
  exposures: limitsOn("exposure"),
  budget: (total: number | number[]) => `${[total].flat().map(givenPercent).join(" to ")} invested`,
  maxLeverage: (most: number) => `leverage of at most ${givenPercent(most)}`,
  current: () => "from the current weights",
  tradingCost: (cost: Bound) => `a trading cost of ${shares(cost)}`,
  buyCost: (cost: Bound) => `a cost on purchases of ${shares(cost)}`,
  sellCost: (cost: Bound) => `a cost on sales of ${shares(cost)}`,
  impact: (cost: Bound) => `an impact of ${shares(cost)}`,
  borrowCost: (fee: Bound, year) => `a borrow fee of ${rates(fee, year)}`,
  marginRate: (spread: number, year) => `a margin rate of ${rate(spread, year)}`,
  horizon: (periods: number) => `costs spread over ${counted(periods, "period")}`,
  maxTurnover: (most: number) => `turnover of at most ${givenPercent(most)}`,
  expectedReturns: (given: unknown) =>
    isTable(given) ? "expected returns by date" : "given expected returns",
  minMean: (least: number, year) => `a mean of at least ${rate(least, year)}`,
  benchmark: () => "a given benchmark",
  maxTrackingError: (most: number, year) => `a tracking error of at most ${deviation(most, year)}`,
  active: (isOn: boolean) => isOn && "risk measured against the benchmark",
  maxVolatility: (most: number, year) => `a volatility of at most ${deviation(most, year)}`,
  maxRisk: (limits: readonly RiskLimit[]) => limits.map(riskLimit).join(", "),
  meanUncertainty: (size: Bound, year) => `means uncertain by ${rates(size, year)}`,
  varianceUncertainty: (size: number) => `correlations uncertain by ${size}`,
  ridge: (variance: number, year) => `a ridge of ${rate(variance, year)}`,
  soft(prices: Record<string, number | undefined>) {
    const names = Object.keys(prices).filter((name) => (prices[name] ?? Infinity) < Infinity);
    return names.length && `a price for passing ${names.map(inWords).join(" or ")}`;
  },
  relax: (names: readonly string[]) =>
    names.length && `${names.map(inWords).join(" and then ")} giving way if need be`,
  maxAssets: (most: number) => `at most ${counted(most, "asset")}`,
  minPosition: (least: number) => `positions of at least ${givenPercent(least)}`,
  maxNodes: (most: number) => `a search of at most ${counted(most, "node")}`,
  estimator,
  meanEstimator: (name: string) => `${name} means`,
  risk: (given: Risk) => `${riskLabel(checkRisk(given))} as the risk`,
  linkage: (name: string) => `${name} linkage`,
  clusters: (count: number) => counted(count, "cluster"),
  probabilities: () => "rows weighed by probabilities",
  halfLife: (rows: number) => `rows weighed with a half-life of ${rows}`,
  riskBudgets: () => "given risk budgets",
  mean: (target: number, year) => `a target mean of ${rate(target, year)}`,
  volatility: (target: number, year) => `a target volatility of ${deviation(target, year)}`,
  block: (rows: number) => `validation blocks of ${counted(rows, "row")}`,
  folds(given: number | number[]) {
    const counts = [given].flat();
    return counts.length > 1 ? `the mean over ${counts.join(", ")} folds` : `${counts[0]} folds`;
  },
  objective: (name: string) => `the ${name} objective`,
  candidates: (list: { kind: string }[]) => list.length && `the candidates ${list.map(kindOf).join(" and ")}`,
};

const inWords = (option: string): string =>
  option.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);

/** Such as "A grid of window (60, 250) and estimator (sample, oas)." */
export function describeGrid(grid: object): Optional<string> {
  const lists = Object.entries(grid).map(
    ([option, values]: [string, unknown[] | undefined]) =>
      values &&
      `${inWords(option)} (${values.some((value) => typeof value === "object") ? counted(values.length, "value") : values.join(", ")})`,
  );
  return present(lists).length > 0 && `A grid of ${present(lists).join(" and ")}.`;
}

function plainPhrase(option: string, value: unknown): string {
  const name = inWords(option);
  return typeof value === "object" ? `given ${name}` : `${name} ${value}`;
}

/** Lists the options that are set, such as "each weight at least 0% and at most 5%, the oas estimator". */
export function describeOptions(options: object, periodsPerYear: Year): string {
  const phrases = Object.entries(options).map(([option, value]) => {
    if (value === undefined) return undefined;
    return option in PHRASES ? PHRASES[option]?.(value as never, periodsPerYear) : plainPhrase(option, value);
  });
  return present(phrases).join(", ");
}

export const sentence = (text: string): string => text && `${text[0].toUpperCase()}${text.slice(1)}.`;

/** A sentence for each set of strategies that have the same options, beyond those that all share. */
export function describeStrategies(
  specs: readonly { kind: string; name?: string }[],
  shared: object,
  periodsPerYear: Year,
): string[] {
  const takers = new Map<string, string[]>();
  for (const spec of specs) {
    const own = Object.entries(spec).filter(([option, value]) => Reflect.get(shared, option) !== value);
    const options = describeOptions(Object.fromEntries(own), periodsPerYear);
    if (options) takers.set(options, [...(takers.get(options) ?? []), spec.name ?? spec.kind]);
  }
  return Array.from(takers, ([options, names]) => `For ${names.join(", ")}: ${options}.`);
}

/** Such as ", 2020-01-02 to 2021-12-31". */
export const spanOf = (dates: readonly string[] | undefined): string =>
  dates ? `, ${dates[0]} to ${dates.at(-1)}` : "";
