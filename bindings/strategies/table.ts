/** The one table of built-in strategies. Backtests, studies, the command line and the reference all read it. */

import { invalidOption } from "../data/checks.ts";
import { CrossfolioError } from "../data/errors.ts";
import { control, phrase } from "../data/message.ts";
import { isTable } from "../data/table.ts";
import { checkRisk, DEFAULT_RISK } from "../problem/risk.ts";
import { TRADING } from "../problem/terms/trading.ts";
import { LIMIT_NAMES, TERM_NAMES } from "../problem/terms.ts";
import { resolveBudgets, type Universe } from "../risks/budgets.ts";
import type { Rule, TreeRule } from "../wasm/solver.ts";
import { type AnySpec, NOT_IN_PARITY, type StrategyKind } from "./types.ts";

/** A spec whose options have been checked, and its defaults filled in. Each kind reads only its own options. */
export type Spec = Required<AnySpec>;
export type Option = Exclude<keyof AnySpec, "kind" | "name">;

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
