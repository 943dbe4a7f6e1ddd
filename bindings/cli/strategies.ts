/** Gives each chosen strategy the flags that it takes, and refuses a flag that none takes. */

import {
  checkNetwork,
  isNetwork,
  NETWORK_RANGE,
  type NetworkName,
  type NetworkSpec,
} from "../data/networks.ts";
import type { Estimator } from "../portfolios/types.ts";
import { DEFAULT_RISK, hasLevel, type Risk } from "../problem/risk.ts";
import { TERM_NAMES } from "../problem/terms.ts";
import { checkStrategy, estimatesInVain, ignoresCovariance, withDefaults } from "../strategies/spec.ts";
import { isBuiltIn, optionsOf, STRATEGY_NAMES, usesSources, weighsMeans } from "../strategies/table.ts";
import type { AnySpec, StrategyKind, StrategySpec } from "../strategies/types.ts";
import type { Reading } from "./by-asset.ts";
import { isCharged, weighs } from "./charges.ts";
import { listedValues, weightsIn } from "./dated.ts";
import { readFile } from "./files.ts";
import { type Flags, flagName } from "./flags.ts";
import { checkCaps } from "./limits.ts";
import { yearLength } from "./markets.ts";
import { POLICY_KEYS } from "./policy-strategy.ts";
import { flagKeysOf } from "./term-flags.ts";
import { type Log, usageError } from "./terminal.ts";
import { readTerms } from "./terms.ts";

type Key = keyof Flags;
export type Kind = StrategyKind | NetworkName;
export type Spec = StrategySpec | NetworkSpec;

export const isNetworkSpec = (spec: Spec): spec is NetworkSpec => isNetwork(spec.kind);

/** The plain 1/N, which every backtest and study has, and which takes no limits there. */
export const BENCHMARK = "equal";

/** The strategy of a backtest that trades an account's lots. */
export const REBALANCE = "rebalance";

/** The flags behind each option of the built-in strategies. Any other option has the flag of its own name. */
const FLAGS_OF_OPTION: Record<string, Key[]> = {
  ...Object.fromEntries(TERM_NAMES.map((name) => [name, flagKeysOf(name)])),
  estimator: ["estimator", "halfLife", "components"],
  risk: ["risk", "level"],
  // The flag of a half-life reaches a risk of scenarios through the estimator.
  halfLife: [],
  probabilities: [],
  mean: ["targetMean"],
  volatility: ["targetVolatility"],
  candidates: ["candidate"],
};
const SOURCE_FILES: Key[] = ["source", "pairs"];
const SOURCE_FLAGS: Key[] = [...SOURCE_FILES, "sameDaySources", "sourceCount"];
const NETWORK_FLAGS: Key[] = [
  "window",
  "networkWindow",
  "width",
  "epochs",
  "penalty",
  "loss",
  "stopOn",
  "seed",
  "retrainEvery",
  "saveNetwork",
];
const REQUIRED = ["mean", "volatility", "weights"];
/** A candidate gets these from transfer itself. */
const INHERITED = [...TERM_NAMES, "estimator", "meanEstimator", "window", "candidates"];

const flagsOfOption = (option: string): Key[] => FLAGS_OF_OPTION[option] ?? [option as Key];
const candidateOptions = (kind: string): string[] =>
  optionsOf(kind).filter((option) => !INHERITED.includes(option));

const weighsEstimate = (kind: Kind): boolean =>
  isBuiltIn(kind) && optionsOf(kind).includes("estimator") && !ignoresCovariance({ kind });

/** Beside a strategy that needs a `--risk`, risk parity keeps the volatility. */
const leavesRisk = (kind: string, key: string, listed: readonly string[]): boolean =>
  kind === "risk-parity" &&
  FLAGS_OF_OPTION.risk.includes(key as Key) &&
  listed.some((other) => isBuiltIn(other) && ignoresCovariance({ kind: other }));

export function flagsOf(kind: string, { candidate = [] }: Flags = {}): Key[] {
  // Never stopping early is the whole point of such a network.
  if (isNetwork(kind))
    return NETWORK_FLAGS.filter((key) => key !== "stopOn" || checkNetwork(kind).stopOn !== "never");
  if (kind === REBALANCE)
    return [...[...TERM_NAMES, "estimator", "window", "riskAversion"].flatMap(flagsOfOption), ...POLICY_KEYS];
  const own = optionsOf(kind);
  const options = own.includes("candidates") ? [...own, ...candidate.flatMap(candidateOptions)] : own;
  return [...options.flatMap(flagsOfOption), ...(usesSources(kind) ? SOURCE_FLAGS : [])];
}

function takersOf(key: Key): string[] {
  const builtIn = STRATEGY_NAMES.filter((kind) => flagsOf(kind).includes(key));
  if (!NETWORK_FLAGS.includes(key)) return builtIn;
  return [...builtIn, key === "stopOn" ? "networks that stop early" : "networks"];
}

/** The strategies that `--strategy` names, else those that the targets imply, else `usual`. */
export function chooseKinds<Further extends string = never>(
  flags: Flags,
  usual: readonly NoInfer<Kind | Further>[],
  further?: Further,
): readonly (Kind | Further)[] {
  const implied = [
    ...(flags.targetMean === undefined ? [] : ["target-mean"]),
    ...(flags.targetVolatility === undefined ? [] : ["target-volatility"]),
    ...(flags.risk === undefined ? [] : ["min-risk"]),
    ...(flags.riskBudgets === undefined ? [] : ["risk-parity"]),
    ...(flags.weights === undefined ? [] : ["fixed"]),
  ];
  const kinds = flags.strategy ?? (implied.length > 0 && !flags.source ? implied : usual);
  for (const kind of [...kinds, ...(flags.candidate ?? [])]) {
    if (isBuiltIn(kind) || isNetwork(kind) || (kind === further && !flags.candidate?.includes(kind)))
      continue;
    throw usageError(
      `there is no strategy "${kind}": choose from ${[...STRATEGY_NAMES, further ?? []].flat().join(", ")}, ${NETWORK_RANGE}`,
    );
  }
  if (flags.candidate?.some(isNetwork)) throw usageError("a network cannot be a --candidate");
  return kinds as readonly (Kind | Further)[];
}

/**
 * Refuses a flag that has no meaning for any of `kinds`, and says which take one that only some do.
 * @param subject - What to call the strategies if there are none to fit.
 */
export function checkFlags(kinds: readonly string[], flags: Flags, log: Log, subject = "1/N"): void {
  for (const key of Object.keys(flags) as Key[]) {
    const possible = takersOf(key);
    if (flags[key] === undefined || possible.length === 0) continue;
    const takers = kinds.filter(
      (kind) => flagsOf(kind, flags).includes(key) && !leavesRisk(kind, key, kinds),
    );
    if (takers.length === 0) {
      const chosen = kinds.join(", ") || subject;
      const message = `${flagName(key)} has no meaning for ${chosen}: it is for ${possible.join(", ")}`;
      // One command line may be run with each strategy in turn, baselines among them.
      if (!SOURCE_FILES.includes(key)) throw usageError(message);
      log.warn([{ code: "unused-sources", message }]);
    } else if (takers.length < kinds.length && !SOURCE_FILES.includes(key))
      log.note(`${flagName(key)} applies only to ${takers.join(", ")}`);
  }
}

/** Outside a study, `--window` is the rows that a network trains on, and is easily taken for its input. */
export function checkTrainingWindow(kinds: readonly string[], { window, networkWindow }: Flags): void {
  const kind = kinds.find(isNetwork);
  if (kind === undefined || (window ?? Infinity) > checkNetwork({ kind, window: networkWindow }).window)
    return;
  throw usageError(
    `--window ${window} leaves ${kind} no rows to train on: the days that it sees are --network-window`,
  );
}

export function estimatorOf({ estimator, halfLife, components }: Flags): Estimator | undefined {
  if (estimator === "pca" || components !== undefined) {
    if (components === undefined) throw usageError("pca needs --components: how many to keep");
    if ((estimator ?? "pca") !== "pca")
      throw usageError(`--components has no meaning for ${estimator}: it is for pca`);
    if (halfLife !== undefined)
      throw usageError("--half-life has no meaning for pca, which weighs all rows alike");
    return { kind: "pca", factors: components };
  }
  if (halfLife === undefined) return estimator;
  if (estimator !== "sample") return { kind: estimator ?? "exponential", halfLife };
  throw usageError("--half-life has no meaning for sample, which weighs all rows alike: use exponential");
}

function riskOf({ risk = DEFAULT_RISK, level }: Flags): Risk {
  if (level === undefined) return risk;
  if (hasLevel(risk)) return { kind: risk, level };
  throw usageError(`--level has no meaning for ${risk}, which weighs no tail: it is for cvar, cdar and evar`);
}

function networkOf(kind: NetworkName, flags: Flags): NetworkSpec {
  const { width, networkWindow: window, epochs, penalty, loss, seed } = flags;
  const stopOn = flagsOf(kind).includes("stopOn") ? flags.stopOn : undefined;
  const spec = { kind, width, window, epochs, penalty, loss, stopOn, seed };
  checkNetwork(spec);
  return spec;
}

/** The strategies as the library takes them. Yearly targets become figures per period. */
export async function readSpecs(kinds: readonly Kind[], reading: Reading, listed = kinds): Promise<Spec[]> {
  const { flags, markets, log, isRunning } = reading;
  const { targetMean, targetVolatility } = flags;
  const termsOver = await readTerms(reading);
  const settings: Record<string, unknown> = {
    ...flags,
    estimator: estimatorOf(flags),
    risk: riskOf(flags),
    riskBudgets:
      flags.riskBudgets &&
      (await readFile(flags.riskBudgets, flags, (text) => listedValues(text, "budget", "carried", reading))),
    weights: flags.weights && (await readFile(flags.weights, flags, (text) => weightsIn(text, reading))),
    mean: targetMean && targetMean / yearLength(markets, "targetMean"),
    volatility: targetVolatility && targetVolatility / Math.sqrt(yearLength(markets, "targetVolatility")),
  };
  const specOf = (kind: StrategyKind, options: readonly string[]): StrategySpec => {
    const spec: AnySpec = { kind };
    const given: Record<string, unknown> = { ...settings, ...termsOver(withDefaults(spec)) };
    for (const option of options) {
      const keys = flagsOfOption(option);
      if (leavesRisk(kind, option, listed)) continue;
      if (isRunning && isCharged(option) && !weighs(kind, option, flags)) continue;
      if (keys.some((key) => flags[key] !== undefined)) Object.assign(spec, { [option]: given[option] });
      else if (REQUIRED.includes(option)) throw usageError(`${kind} needs ${flagName(keys[0])}`);
    }
    if ("candidates" in spec)
      spec.candidates = flags.candidate?.map((name) => specOf(name as StrategyKind, candidateOptions(name)));
    // In a list, an estimator is for the strategies whose weights it changes.
    if (estimatesInVain(spec) && listed.some((other) => other !== kind && weighsEstimate(other)))
      spec.estimator = undefined;
    if (!weighsMeans(spec) && listed.some((other) => weighsMeans({ kind: other } as AnySpec)))
      delete spec.meanEstimator;
    checkCaps(withDefaults(spec), log);
    return checkStrategy(spec) as StrategySpec;
  };
  return kinds.map((kind) => (isNetwork(kind) ? networkOf(kind, flags) : specOf(kind, optionsOf(kind))));
}
