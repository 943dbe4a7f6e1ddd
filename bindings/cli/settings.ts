/** The backtests of one command: each strategy, with every combination of the lists in the flags that it takes. */
import { isDeepStrictEqual } from "node:util";
import { hasLevel } from "../problem/risk.ts";
import { checkSettingCount, combinations, kindOf, type Setting } from "../study/grid.ts";
import type { Reading } from "./by-asset.ts";
import { type Flags, flagName } from "./flags.ts";
import type { Alternative } from "./lists.ts";
import { readPolicySpec } from "./policy-strategy.ts";
import {
  checkTrainingWindow,
  estimatorOf,
  flagsOf,
  isNetworkSpec,
  type Kind,
  REBALANCE,
  readSpecs,
} from "./strategies.ts";

type Choice = Record<string, Alternative>;

type Lists = readonly [keyof Flags, Alternative[]][];

/** Flags that only some values of another flag take. In a list, the other values go without. */
const DEPENDENTS: [flag: keyof Flags, on: keyof Flags, isTakenBy: (value: never) => boolean][] = [
  ["halfLife", "estimator", (estimator: string) => estimator !== "sample" && estimator !== "pca"],
  ["components", "estimator", (estimator: string) => estimator === "pca"],
  ["level", "risk", hasLevel],
];

function flagsFor(flags: Flags, lists: Lists, choice: Choice): { own: Flags; label: string } {
  const skipped = DEPENDENTS.filter(([, on, isTakenBy]) => {
    const takers =
      lists.find(([key]) => key === on)?.[1].filter(({ value }) => isTakenBy(value as never)) ?? [];
    return choice[on] && takers.length > 0 && !takers.includes(choice[on]);
  }).map(([key]): string => key);
  const chosen = Object.entries(choice).filter(([key]) => !skipped.includes(key));
  return {
    own: {
      ...flags,
      ...Object.fromEntries([
        ...skipped.map((key) => [key, undefined]),
        ...chosen.map(([key, { value }]) => [key, value]),
      ]),
    },
    label: chosen.map(([key, { text }]) => ` ${flagName(key as keyof Flags).slice(2)}=${text}`).join(""),
  };
}

async function readStrategy(
  kind: Kind | typeof REBALANCE,
  listed: readonly (Kind | typeof REBALANCE)[],
  reading: Reading,
): Promise<Setting["strategy"]> {
  if (kind === REBALANCE) return readPolicySpec(reading, estimatorOf(reading.flags));
  const [spec] = await readSpecs(
    [kind],
    reading,
    listed.filter((own) => own !== REBALANCE),
  );
  return isNetworkSpec(spec) ? { ...spec, retrainEvery: reading.flags.retrainEvery } : spec;
}

export async function readSettings(
  kinds: readonly (Kind | typeof REBALANCE)[],
  lists: Lists,
  reading: Reading,
): Promise<Setting[]> {
  const { flags } = reading;
  const choices = kinds.map((kind) =>
    combinations(lists.filter(([key]) => key === "rebalance" || flagsOf(kind, flags).includes(key))),
  );
  checkSettingCount(choices.flat().length);
  const settings = new Map<string, Setting>();
  for (const [at, kind] of kinds.entries()) {
    for (const choice of choices[at]) {
      const { own, label } = flagsFor(flags, lists, choice);
      checkTrainingWindow([kind], own);
      const strategy = await readStrategy(kind, kinds, { ...reading, flags: own });
      settings.set(kind + label, {
        name: kind + label,
        strategy,
        window: own.window,
        rebalanceEvery: own.rebalance,
      });
    }
  }
  return [...settings.values()];
}

/** The lists as they were typed, for the view. */
export const gridOf = (lists: Lists): Record<string, string[]> =>
  Object.fromEntries(
    lists.map(([key, list]) => [key === "rebalance" ? "rebalanceEvery" : key, list.map(({ text }) => text)]),
  );

/** For each kind, the options that all its settings share. */
export function sharedSpecs(settings: readonly Setting[]): { kind: string }[] {
  const specs = new Map<string | undefined, object>();
  for (const { strategy } of settings) {
    const shared = Object.entries(specs.get(kindOf(strategy)) ?? strategy).filter(([option, value]) =>
      isDeepStrictEqual(value, Reflect.get(strategy, option)),
    );
    specs.set(kindOf(strategy), Object.fromEntries(shared));
  }
  return [...specs.values()] as { kind: string }[];
}
