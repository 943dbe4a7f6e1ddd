/** What a backtest or a study charges: `--cost`, and each further cost that a flag lets the optimizers weigh. */
import { COST_NAMES, type CostOptions } from "../decisions/charges.ts";
import { ignoresMean } from "../portfolios/rules.ts";
import { isBuiltIn, optionsOf } from "../strategies/table.ts";
import type { Reading } from "./by-asset.ts";
import { type Flags, flagName } from "./flags.ts";
import { flagKeysOf } from "./term-flags.ts";
import { usageError } from "./terminal.ts";
import { readTerm } from "./terms.ts";

/** `--trading-cost` is only weighed, as `--cost` is only charged: a strategy may fear trades more than they cost. */
const SHARED = COST_NAMES.filter((name) => name !== "tradingCost");

export const isCharged = (option: string): boolean => SHARED.some((name) => name === option);

const CHARGED_FLAGS: readonly (keyof Flags)[] = SHARED.flatMap(flagKeysOf);

/** Whether a strategy can take a cost off its mean. Any other only pays it. */
export const weighs = (kind: string, option: string, { minMean }: Flags): boolean =>
  isBuiltIn(kind) && optionsOf(kind).includes(option) && (!ignoresMean(kind) || minMean !== undefined);

/** @param lists - The flags that were given a list of values. */
export async function readCharges(
  reading: Reading,
  lists: readonly (keyof Flags)[] = [],
): Promise<number | CostOptions | undefined> {
  const { flags } = reading;
  const listed = lists.find((key) => CHARGED_FLAGS.includes(key));
  if (listed) throw usageError(`${flagName(listed)} is charged to every setting, so it takes one value`);
  const costs: Record<string, unknown> = {};
  if (flags.cost !== undefined)
    costs.tradingCost = await readTerm("tradingCost", {
      ...reading,
      flags: { ...flags, tradingCost: flags.cost },
    });
  for (const name of SHARED)
    if (flagKeysOf(name).some((key) => flags[key] !== undefined)) costs[name] = await readTerm(name, reading);
  const isRate = Object.keys(costs).every((name) => name === "tradingCost") && typeof flags.cost !== "string";
  return isRate ? (flags.cost as number | undefined) : costs;
}

/** The flags without those that are charged, which have a meaning for every strategy. */
export const withoutCharges = (flags: Flags): Flags => ({
  ...flags,
  ...Object.fromEntries(CHARGED_FLAGS.map((key) => [key, undefined])),
});
