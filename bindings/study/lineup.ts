/** The strategies that a user lists, checked and made into plain data. */
import { checkInteger, checkOptions, invalidOption } from "../data/checks.ts";
import { CrossfolioError, describe } from "../data/errors.ts";
import { checkNetwork, isNetwork, NETWORK_RANGE, type NetworkSpec } from "../data/networks.ts";
import { checkStrategy } from "../strategies/spec.ts";
import { isBuiltIn, STRATEGY_NAMES, usesSources } from "../strategies/table.ts";
import type { AnySpec, StrategyName } from "../strategies/types.ts";
import { OWN_FIT, type StudiedStrategy } from "./jobs.ts";
import type { Pace } from "./pace.ts";
import { nameSpec } from "./terms.ts";
import type { FitFunction, StudyStrategy } from "./types.ts";

/** The assets that terms may name. */
interface Names {
  /** Every asset that was passed, in its order. */
  assets: readonly string[];
  dropped: readonly string[];
}

export interface Lineup {
  /** 1/N first. */
  strategies: StudiedStrategy[];
  /** The user's own functions, by position in `strategies`. */
  fits: Map<number, FitFunction>;
}

/** The paper's 1/N, RND, MinVar-SC, MinVar, MeanVar-SC and MeanVar. */
export const CLASSICAL_STRATEGIES: readonly StrategyName[] = [
  "equal",
  "random",
  "min-variance",
  "min-variance-short",
  "mean-variance",
  "mean-variance-short",
];
const BENCHMARK = "equal";

const isOwn = (strategy: StudyStrategy): strategy is { name: string; fit: FitFunction } =>
  typeof strategy === "object" && strategy !== null && "fit" in strategy;

const isBenchmark = ({ kind, name, window: _, ...options }: StudiedStrategy): boolean =>
  kind === BENCHMARK && name === BENCHMARK && Object.values(options).every((value) => value === undefined);

function checkStudied(
  strategy: Exclude<StudyStrategy, FitFunction>,
  { window, transferWindow, rowsInMonth }: Pace,
  names: Names,
): StudiedStrategy {
  if (isOwn(strategy)) {
    checkOptions("a strategy with a fit function", strategy, ["name", "fit"]);
    if (typeof strategy.fit !== "function") throw invalidOption("fit", "a function", strategy.fit);
    return { kind: OWN_FIT, name: String(strategy.name ?? "custom"), window };
  }
  const given: { kind: string; window?: number } =
    typeof strategy === "string" ? { kind: strategy } : strategy;
  if (typeof given?.kind !== "string") {
    const wanted = "a name, { kind, ...options } or a fit function (a network too goes by its name or kind)";
    throw invalidOption("each of strategies", wanted, strategy);
  }
  if (isNetwork(given.kind)) {
    if (rowsInMonth !== undefined)
      throw new CrossfolioError(
        "frequency",
        `${given.kind} learns from the days within each month, so it needs daily returns`,
      );
    return checkNetwork({ ...(given as NetworkSpec), window: given.window ?? window });
  }
  if (!isBuiltIn(given.kind))
    throw invalidOption(
      "strategy",
      `one of ${STRATEGY_NAMES.join(", ")}, or the networks ${NETWORK_RANGE}`,
      given.kind,
    );
  const spec = checkStrategy(given as AnySpec);
  return structuredClone({
    ...nameSpec(spec, names.assets, names.dropped),
    name: spec.name ?? spec.kind,
    window: checkInteger("window", given.window ?? (usesSources(spec.kind) ? transferWindow : window), 2),
  });
}

export function lineUp(
  pace: Pace,
  names: Names,
  listed: readonly StudyStrategy[] = CLASSICAL_STRATEGIES,
): Lineup {
  if (!Array.isArray(listed)) throw invalidOption("strategies", "a list", listed);
  const strategies = [checkStudied(BENCHMARK, pace, names)];
  const fits = new Map<number, FitFunction>();
  for (const entry of listed as readonly StudyStrategy[]) {
    const strategy = typeof entry === "function" ? { name: entry.name || "custom", fit: entry } : entry;
    const checked = checkStudied(strategy, pace, names);
    if (isBenchmark(checked)) continue;
    if (strategies.some(({ name }) => name === checked.name)) {
      const note = checked.name === BENCHMARK ? " (plain 1/N is always studied)" : "";
      const fault = `two strategies are called ${describe(checked.name)}${note}`;
      const form = isOwn(strategy) ? "{ name, fit }" : "{ kind, name }";
      throw new CrossfolioError("option", `${fault}: give one of them another name, as ${form}`);
    }
    if (isOwn(strategy)) fits.set(strategies.length, strategy.fit);
    strategies.push(checked);
  }
  return { strategies, fits };
}
