/** From a list of strategies and a grid of options to the backtests that `compare` runs, each under a name of its own. */

import { REBALANCE, REBALANCE_OPTIONS, type RebalanceSpec, strategyOfSpec } from "../account/strategy.ts";
import type { BacktestOptions } from "../backtest/types.ts";
import { checkOptions, invalidOption } from "../data/checks.ts";
import { CrossfolioError } from "../data/errors.ts";
import { isNetwork, NETWORK_OPTIONS, type NetworkName, type NetworkSpec } from "../data/networks.ts";
import { checkStandaloneNetwork } from "../network/history.ts";
import type { NetworkStrategyOptions } from "../network/strategy.ts";
import { specOf } from "../strategies/policies.ts";
import { optionsOf } from "../strategies/table.ts";
import type { AnySpec, DatedOptions, Strategy } from "../strategies/types.ts";

const MAX_SETTINGS = 10_000;
/** A longer value is told by its number. */
const LONGEST_LABEL = 24;

/** A network's `window` is its input here. The rows that it trains on are the backtest's `window`. */
export type ComparedStrategy =
  Strategy | NetworkName | (NetworkSpec & NetworkStrategyOptions) | RebalanceSpec;

/** The options of `backtest` that may differ between settings. */
export type Timing = Pick<BacktestOptions, "window" | "rebalanceEvery">;

type Options = Omit<DatedOptions<AnySpec> & NetworkStrategyOptions, "kind" | "name"> &
  Omit<NetworkSpec, "kind" | "name"> &
  Omit<RebalanceSpec, keyof AnySpec> &
  Timing;

/** The values to try for some options. */
export type Grid = { [Option in keyof Options]?: readonly Options[Option][] };

/** One backtest. */
export interface Setting extends Timing {
  name: string;
  strategy: Exclude<ComparedStrategy, string>;
}

const TIMING = ["window", "rebalanceEvery"];

export function checkSettingCount(count: number): void {
  if (count <= MAX_SETTINGS) return;
  throw new CrossfolioError(
    "too-large",
    `${count} settings exceed the limit of ${MAX_SETTINGS}: try fewer values`,
  );
}

/** Every way to take one value from each list. The last changes fastest. */
export function combinations<Value>(lists: readonly [string, readonly Value[]][]): Record<string, Value>[] {
  checkSettingCount(lists.reduce((count, [, values]) => count * values.length, 1));
  return lists.reduce<Record<string, Value>[]>(
    (earlier, [option, values]) =>
      earlier.flatMap((chosen) => values.map((value) => ({ ...chosen, [option]: value }))),
    [{}],
  );
}

/** The kind of a strategy that is plain data, and so can go to another thread. */
export const kindOf = (strategy: Setting["strategy"]): string | undefined =>
  typeof strategy === "object" && "kind" in strategy ? strategy.kind : undefined;

export const isNetworkSetting = (
  strategy: Setting["strategy"],
): strategy is NetworkSpec & NetworkStrategyOptions => isNetwork(kindOf(strategy) ?? "");

export const isRebalanceSetting = (strategy: Setting["strategy"]): strategy is RebalanceSpec =>
  kindOf(strategy) === REBALANCE;

/** Those that a grid may set: all that the strategy takes and has not set itself. */
function openOptions(strategy: Setting["strategy"]): readonly string[] {
  const kind = kindOf(strategy);
  if (kind === undefined) return TIMING;
  const isOpen = (option: string): boolean =>
    Reflect.get(strategy, option) === undefined && option !== "name";
  if (isNetwork(kind)) return [...TIMING, ...[...NETWORK_OPTIONS, "retrainEvery"].filter(isOpen)];
  if (kind === REBALANCE) return [...TIMING, ...REBALANCE_OPTIONS.filter(isOpen)];
  return [...optionsOf(kind), "rebalanceEvery"].filter(isOpen);
}

function checked(strategy: Setting["strategy"]): Setting["strategy"] {
  if (isRebalanceSetting(strategy)) strategyOfSpec(strategy);
  else if (!isNetworkSetting(strategy)) specOf(strategy);
  else checkStandaloneNetwork({ ...strategy, retrainEvery: undefined } as NetworkSpec);
  return strategy;
}

/** Copies that later changes cannot reach. One call makes them all, so that settings still share a large table. */
function copied(settings: readonly Setting[]): Setting[] {
  const copies = structuredClone(settings.map(({ strategy }) => kindOf(strategy) && strategy));
  return settings.map((setting, at) => ({ ...setting, strategy: copies[at] || setting.strategy }));
}

const textOf = (value: unknown): string =>
  typeof value === "object"
    ? JSON.stringify(value, (_, part) => (part instanceof Map ? [...part] : part)).replaceAll('"', "")
    : String(value);

/** Settings of one name get the options in which they differ, and failing that a number. */
function named(settings: readonly Omit<Setting, "name">[]): Setting[] {
  const known = new Map<unknown, string>();
  const textFor = (value: unknown): string => {
    known.set(value, known.get(value) ?? textOf(value));
    return known.get(value) as string;
  };
  const nameOf = (strategy: Setting["strategy"]): string => strategy.name || (kindOf(strategy) ?? "custom");
  const variants = new Map<string, Record<string, string>[]>();
  const texts = settings.map(({ strategy, ...timing }) => {
    const given = [...Object.entries(kindOf(strategy) ? strategy : {}), ...Object.entries(timing)];
    const own = Object.fromEntries(
      given.flatMap(([option, value]) => (value === undefined ? [] : [[option, textFor(value)]])),
    );
    const others = variants.get(nameOf(strategy)) ?? [];
    others.push(own);
    variants.set(nameOf(strategy), others);
    return own;
  });
  const uses = new Map<string, number>();
  return settings.map((setting, at) => {
    const base = nameOf(setting.strategy);
    const labels = Object.entries<string>(texts[at]).flatMap(([option, text]) => {
      const all = [...new Set(variants.get(base)?.map((other) => other[option]))];
      return all.length > 1
        ? `${option}=${text.length > LONGEST_LABEL ? `#${all.indexOf(text) + 1}` : text}`
        : [];
    });
    const name = [base, ...labels].join(" ");
    uses.set(name, (uses.get(name) ?? 0) + 1);
    return { ...setting, name: uses.get(name) === 1 ? name : `${name} (${uses.get(name)})` };
  });
}

/** Crosses each strategy with the lists of the options that it takes. */
export function settingsOf(strategies: readonly ComparedStrategy[], grid: Grid = {}): Setting[] {
  if (!Array.isArray(strategies) || strategies.length === 0)
    throw invalidOption("strategies", "a list of one or more", strategies);
  const listed = strategies.map((given): Setting["strategy"] => {
    if (typeof given === "string") return { kind: given } as Setting["strategy"];
    if (typeof given === "function" || given?.kind || given?.follow) return given;
    throw invalidOption("each of strategies", "a name, { kind, ...options } or a function", given);
  });
  checkOptions("the grid of these strategies", grid, [...new Set(listed.flatMap(openOptions))]);
  const lists = Object.entries<readonly unknown[]>(grid).filter(([, values]) => values !== undefined);
  for (const [option, values] of lists)
    if (!Array.isArray(values) || values.length === 0)
      throw invalidOption(`${option} of the grid`, "a list of one or more values", values);
  const settings: Omit<Setting, "name">[] = [];
  for (const strategy of listed) {
    const open = openOptions(strategy);
    for (const { window, rebalanceEvery, ...own } of combinations(
      lists.filter(([option]) => open.includes(option)),
    )) {
      const varied = kindOf(strategy) === undefined ? strategy : ({ ...strategy, ...own } as typeof strategy);
      settings.push({ strategy: checked(varied), ...({ window, rebalanceEvery } as Timing) });
    }
    checkSettingCount(settings.length);
  }
  return copied(named(settings));
}
