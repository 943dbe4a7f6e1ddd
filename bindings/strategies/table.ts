/** The one table of built-in strategies. Backtests, studies, the command line and the reference all read it. */

import {
  checkBoolean,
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
import { isTable } from "../data/table.ts";
import { type CheckedEstimator, checkEstimator, checkMeansAreOpen } from "../portfolios/estimators.ts";
import { isMoments } from "../portfolios/inputs.ts";
import { isByAsset, isList } from "../problem/by-asset.ts";
import { checkRisk, DEFAULT_RISK, isDrawdown } from "../problem/risk.ts";
import { isSeries } from "../problem/terms/tracking.ts";
import { TRADING } from "../problem/terms/trading.ts";
import { givenTerms, LIMIT_NAMES, TERM_NAMES, type Terms, termsOf } from "../problem/terms.ts";
import { resolveBudgets, type Universe } from "../risks/budgets.ts";
import { OBJECTIVES } from "../transfer/types.ts";
import { LINKAGES, type Rule, type TreeRule } from "../wasm/solver.ts";
import { type AnySpec, NOT_IN_PARITY, type StrategyKind } from "./types.ts";

/** A spec whose options have been checked, and its defaults filled in. Each kind reads only its own options. */
export type Spec = Required<AnySpec>;
type Option = Exclude<keyof AnySpec, "kind" | "name">;

/** A strategy looks at no returns, or is one rule on the target, or else borrows from sources. */
export interface Definition {
  options: readonly Option[];
  defaults?: Partial<AnySpec>;
  isNaive?: true;
  /** Without a universe, options by asset are left out. */
  rule?: (spec: Spec, universe?: Universe) => Rule;
}

const FITTING: readonly Option[] = ["estimator", "meanEstimator", "window"];
/** For rules that know no terms, whose weights are moved to the nearest that meet these. */
const PROJECTED: readonly Option[] = [...LIMIT_NAMES, "current", "maxTurnover", "tradeBounds", "relax"];
/** A mix of portfolios meets the limits and the turnover that each of them does, but not a source's mean or risk. */
const MIXED: readonly Option[] = [...LIMIT_NAMES, ...(Object.keys(TRADING) as Option[]), "relax", ...FITTING];
const RISK_BASED: readonly Option[] = [...PROJECTED, "minMean", "model", ...FITTING];

const optimizing = (
  rule: (spec: Spec) => Rule,
  options: readonly Option[] = [],
  defaults?: Partial<AnySpec>,
): Definition => ({
  options: [
    ...TERM_NAMES,
    ...FITTING,
    "probabilities",
    ...(options.includes("risk") ? [] : ["model" as const]),
    ...options,
  ],
  defaults,
  rule,
});

const leastVariance = (): Rule => ({ kind: "min-variance" });
const utility = ({ riskAversion, active }: Spec): Rule => ({
  kind: "mean-variance",
  riskAversion,
  active,
});

const ofRisk = (kind: "min-risk" | "max-ratio"): Definition =>
  optimizing(({ risk }) => ({ kind, risk: checkRisk(risk) }), ["risk", "halfLife"], { risk: DEFAULT_RISK });

const onTree = (kind: TreeRule["kind"]): Definition => ({
  options: [...RISK_BASED, "linkage", ...(kind === "hrp" ? [] : ["clusters" as const])],
  defaults: { linkage: kind === "hrp" ? "single" : "ward" },
  rule({ linkage, clusters }, universe) {
    if (universe && clusters > universe.count)
      throw invalidOption("clusters", `at most the number of assets, ${universe.count}`, clusters);
    return { kind, linkage, clusters };
  },
});

const STRATEGIES: Record<StrategyKind, Definition> = {
  equal: { options: PROJECTED, isNaive: true },
  random: {
    options: [...PROJECTED, "seed"],
    defaults: { seed: 1 },
    isNaive: true,
  },
  fixed: {
    options: ["weights", "budget", "current"],
    isNaive: true,
  },
  "max-sharpe": optimizing(() => ({ kind: "max-sharpe" })),
  "min-variance": optimizing(leastVariance),
  "min-tracking-error": optimizing(() => ({ kind: "min-tracking-error" })),
  "mean-variance": optimizing(utility, ["riskAversion", "active"], { riskAversion: 10 }),
  "max-mean": optimizing(() => ({ kind: "max-mean" })),
  "min-variance-short": optimizing(leastVariance, [], { bounds: [-Infinity, Infinity] }),
  "mean-variance-short": optimizing(utility, ["riskAversion", "active"], {
    riskAversion: 10,
    bounds: [-1, 1],
  }),
  "target-mean": optimizing(({ mean }) => ({ kind: "target-mean", mean }), ["mean"]),
  "target-volatility": optimizing(
    ({ volatility }) => ({ kind: "target-volatility", volatility }),
    ["volatility"],
  ),
  "min-risk": ofRisk("min-risk"),
  "max-ratio": ofRisk("max-ratio"),
  "risk-parity": {
    options: [
      ...TERM_NAMES.filter((term) => !NOT_IN_PARITY.some((name) => name === term)),
      ...FITTING,
      "probabilities",
      "model",
      "risk",
      "halfLife",
      "riskBudgets",
    ],
    rule: ({ riskBudgets, risk }, universe) => ({
      kind: "risk-parity",
      budgets: riskBudgets && universe && resolveBudgets(riskBudgets, universe),
      ...(risk && { risk: checkRisk(risk) }),
    }),
  },
  "max-diversification": optimizing(() => ({ kind: "max-diversification" })),
  hrp: onTree("hrp"),
  herc: onTree("herc"),
  nco: onTree("nco"),
  transfer: { options: [...MIXED, "block", "folds", "objective", "maxNodes", "candidates"] },
  "transfer-equal": { options: MIXED },
  "transfer-penalty": { options: [...PROJECTED, ...FITTING, "penalty"], defaults: { penalty: 0.2 } },
  pool: { options: MIXED },
};

/** Terms are checked later, against the assets. */
const CHECKS: Partial<Record<Option, (spec: AnySpec) => unknown>> = {
  estimator: ({ estimator }) => checkEstimator(estimator),
  meanEstimator({ meanEstimator, model, expectedReturns }) {
    checkEstimator(undefined, meanEstimator);
    checkMeansAreOpen(meanEstimator, model ? "model" : expectedReturns !== undefined && "expectedReturns");
  },
  window: ({ window }) => window === undefined || checkInteger("window", window, 2),
  block: ({ block }) => block === undefined || checkInteger("block", block, 1),
  folds({ folds, block }) {
    if (folds === undefined) return;
    if (block !== undefined)
      throw new CrossfolioError(
        "option",
        phrase`${control("folds")} stands in place of ${control("block")}: give one`,
      );
    listOf((_, count) => checkInteger("folds", count, 2), 1)("folds", Array.isArray(folds) ? folds : [folds]);
  },
  objective({ objective = "sharpe", maxNodes }) {
    checkChoice("objective", objective, OBJECTIVES);
    if (maxNodes === undefined) return;
    checkInteger("maxNodes", maxNodes, 1, 2 ** 31 - 1);
    if (objective === "variance")
      throw new CrossfolioError(
        "option",
        phrase`${control("maxNodes")} has no meaning for the variance objective, which needs no search`,
      );
  },
  riskAversion: ({ riskAversion }) => checkPositive("riskAversion", riskAversion),
  active: ({ active }) => active === undefined || checkBoolean("active", active),
  model({ model, estimator }) {
    if (model === undefined) return;
    if (!isMoments(model)) throw invalidOption("model", "moments or a factor model", model);
    if (estimator !== undefined)
      throw new CrossfolioError(
        "option",
        phrase`${control("estimator")} needs returns, but the strategy was given moments: pass it to moments()`,
      );
  },
  risk: ({ risk }) => checkRisk(risk),
  probabilities: ({ probabilities }) =>
    probabilities === undefined ||
    isList(probabilities) ||
    listOf(checkNonNegative)("probabilities", probabilities),
  halfLife({ halfLife, risk, estimator, probabilities }) {
    if (halfLife === undefined) return;
    checkEstimator({ kind: "exponential", halfLife });
    if (risk === undefined)
      throw new CrossfolioError(
        "option",
        "halfLife weighs the rows of a risk: for the variance, give it to the estimator",
      );
    if (probabilities || checkEstimator(estimator).decay !== 1)
      throw new CrossfolioError(
        "option",
        "halfLife weighs the rows, so give neither probabilities nor one to the estimator",
      );
  },
  riskBudgets({ riskBudgets }) {
    if (riskBudgets !== undefined && !isByAsset(riskBudgets))
      throw invalidOption("riskBudgets", "a list, or a record by name", riskBudgets);
  },
  linkage: ({ linkage }) => checkChoice("linkage", linkage, LINKAGES),
  clusters: ({ clusters }) => clusters === undefined || checkInteger("clusters", clusters, 1),
  mean: ({ mean }) => checkFinite("the mean of target-mean", mean),
  volatility: ({ volatility }) => checkPositive("the volatility of target-volatility", volatility),
  seed: ({ seed }) => checkInteger("seed", seed, 0, 2 ** 32 - 1),
  penalty: ({ penalty }) => checkNonNegative("penalty", penalty),
  weights({ weights }) {
    if (!isByAsset(weights))
      throw invalidOption("the weights of fixed", "a list, or a record by name", weights);
  },
  candidates: candidatesOf,
};

/** Those that are no terms, and say what the strategy is. */
const OWN_OPTIONS = (Object.keys(CHECKS) as Option[]).filter((option) => option !== "model");

export const STRATEGY_NAMES = Object.keys(STRATEGIES) as readonly StrategyKind[];

export const isBuiltIn = (kind: string): kind is StrategyKind =>
  typeof kind === "string" && Object.hasOwn(STRATEGIES, kind);

export function definitionOf(kind: string): Definition {
  if (isBuiltIn(kind)) return STRATEGIES[kind];
  const others =
    "rebalanceStrategy(policy) of crossfolio/account, or networkStrategy(name) of crossfolio/network";
  throw invalidOption("strategy", `one of ${STRATEGY_NAMES.join(", ")}, a function, ${others}`, kind);
}

export const optionsOf = (kind: string): readonly string[] => definitionOf(kind).options;

export const usesSources = (kind: string): boolean =>
  isBuiltIn(kind) && !STRATEGIES[kind].isNaive && !STRATEGIES[kind].rule;

/** Whether a strategy looks at no returns, and so needs no window. */
export const fitsNothing = (kind: string | undefined): boolean =>
  kind !== undefined && isBuiltIn(kind) && STRATEGIES[kind].isNaive === true;

/** Whether a strategy is one rule on the target's moments, so that a model can stand in for the rows. */
export const takesMoments = (kind: string): boolean =>
  isBuiltIn(kind) && STRATEGIES[kind].options.includes("model");

/** Whether a strategy in a list takes the list's factors. One with an estimator or a model of its own keeps that. */
export const takesFactors = ({ kind, estimator, meanEstimator, model, risk }: AnySpec): boolean =>
  takesMoments(kind) && (estimator ?? meanEstimator ?? model ?? risk) === undefined;

export const unusedFactors = (): CrossfolioError =>
  new CrossfolioError(
    "option",
    phrase`none of the strategies takes ${control("factors")}: they are for ${STRATEGY_NAMES.filter(takesMoments).join(", ")}, without an estimator`,
  );

const hasActive = (limits: readonly { active?: boolean }[] | undefined): boolean =>
  Array.isArray(limits) && limits.some((limit) => limit?.active);

/** Whether a benchmark changes the strategy's weights, and not only what is said of them. */
export const followsBenchmark = (spec: AnySpec): boolean =>
  spec.kind === "min-tracking-error" ||
  (spec.maxTrackingError ?? spec.activeBounds) !== undefined ||
  Boolean(spec.active) ||
  hasActive(spec.groups) ||
  hasActive(spec.exposures);

/** Whether the assets' means have a part in a strategy's weights. */
export const weighsMeans = ({ kind, minMean, objective }: AnySpec): boolean =>
  minMean !== undefined ||
  (objective !== "variance" && /^(max-(sharpe|mean|ratio)|mean-|target-|transfer|pool)/.test(kind));

/** Whether it takes forecasts that stand for all dates, which may have been made with hindsight. */
export const hasGivenForecasts = ({ expectedReturns, model }: Partial<AnySpec>): boolean =>
  model !== undefined || (expectedReturns !== undefined && !isTable(expectedReturns));

const seriesIn = ({ benchmark }: AnySpec): unknown => benchmark && isSeries(benchmark) && benchmark.returns;

/** Whether two specs differ at most in their terms and their model, so that one workspace serves both. */
export function isSameStrategy(first: Spec, second: Spec): boolean {
  if (first === second) return true;
  if (first.kind !== second.kind || usesSources(first.kind) || !first.model !== !second.model) return false;
  const isSame = (option: Option): boolean =>
    first[option] === second[option] ||
    ((option === "estimator" || option === "risk") &&
      JSON.stringify(first[option]) === JSON.stringify(second[option]));
  // A function may have written other values into the same list.
  if (first.weights ?? first.riskBudgets) return false;
  return (seriesIn(first) || undefined) === (seriesIn(second) || undefined) && OWN_OPTIONS.every(isSame);
}

const checksByKind = new Map<string, { known: string[]; checks: ((spec: AnySpec) => unknown)[] }>();

/** Listed once for each kind, as a function's strategy is checked at every decision. */
function checksOf(kind: string) {
  const listed = checksByKind.get(kind);
  if (listed) return listed;
  const { options } = definitionOf(kind);
  const own = {
    known: ["kind", "name", ...options],
    checks: options.flatMap((option) => CHECKS[option] ?? []),
  };
  checksByKind.set(kind, own);
  return own;
}

/** Refuses an unknown kind, and any option that has no meaning for the kind. Returns the spec as it was given. */
export function checkStrategy(strategy: StrategyKind | AnySpec): AnySpec {
  const spec = typeof strategy === "string" ? { kind: strategy } : strategy;
  const { known, checks } = checksOf(spec?.kind);
  if (!isName(spec.name ?? "")) throw invalidOption(`the name of ${spec.kind}`, "text", spec.name);
  checkOptions(`the strategy ${spec.kind}`, spec, known);
  const filled = withDefaults(spec);
  for (const check of checks) check(filled);
  return spec;
}

export function withDefaults(spec: AnySpec): Spec {
  const defaults: Record<string, unknown> | undefined = definitionOf(spec.kind).defaults;
  // Adding to a spread object is ten times as slow as this.
  const filled: Record<string, unknown> = Object.assign({}, spec);
  for (const option in defaults) if (filled[option] === undefined) filled[option] = defaults[option];
  return filled as Spec;
}

/** A strategy's terms. The `maxNodes` of transfer is none: it is for the search for its mix. */
export const mandateOf = (spec: AnySpec): Terms =>
  termsOf(spec.kind === "transfer" ? { ...spec, maxNodes: undefined } : spec);

/** The further candidates of a transfer spec. They take its terms, so that any mix meets them, and its estimators. */
export function candidatesOf(transfer: AnySpec): Spec[] {
  const listed = listOf((_, candidate) => checkStrategy(candidate as AnySpec))(
    "candidates",
    transfer.candidates ?? [],
  );
  return listed.map((spec) => {
    if (usesSources(spec.kind) || givenTerms(spec).length > 0 || spec.model) {
      const rule = "a candidate is fitted on the target alone, under the terms of transfer itself";
      throw new CrossfolioError("option", `${spec.kind} cannot be a candidate as given: ${rule}`);
    }
    const estimator = optionsOf(spec.kind).includes("estimator")
      ? (spec.estimator ?? transfer.estimator)
      : undefined;
    const meanEstimator = spec.meanEstimator ?? (weighsMeans(spec) ? transfer.meanEstimator : undefined);
    return withDefaults(checkStrategy({ ...spec, ...mandateOf(transfer), estimator, meanEstimator }));
  });
}

/** Whether the covariance has no part in a strategy's weights. */
export const ignoresCovariance = (spec: AnySpec): boolean =>
  (spec.maxTrackingError ?? spec.maxVolatility) === undefined && withDefaults(spec).risk !== undefined;

/** A strategy's estimator, with the probabilities that a half-life gives to a risk of scenarios. */
export function estimatorOf(spec: AnySpec): CheckedEstimator {
  const { halfLife } = spec;
  const own = checkEstimator(spec.estimator, spec.meanEstimator);
  if (halfLife)
    return {
      ...own,
      decay: checkEstimator({ kind: "exponential", halfLife }).decay,
      probabilities: "decayed",
    };
  // An estimator's half-life that has no covariance to act on can only be meant for the risk.
  const isMeant = own.decay !== 1 && ignoresCovariance(spec) && !isDrawdown(checkRisk(spec.risk).kind);
  return isMeant ? { ...own, probabilities: "decayed" } : own;
}

/** Whether a strategy has an estimator that can change only the volatility reported, and no weight. */
export const estimatesInVain = (spec: AnySpec): boolean =>
  spec.estimator !== undefined &&
  ignoresCovariance(spec) &&
  (spec.halfLife !== undefined || !estimatorOf(spec).probabilities);
