/** The one table of built-in strategies. Backtests, studies and the command line all read it. */
import {
  checkChoice,
  checkFinite,
  checkInteger,
  checkNonNegative,
  checkOptions,
  checkPositive,
  invalidOption,
} from "../data/checks.ts";
import { CrossfolioError } from "../data/errors.ts";
import { type Plan, ratesOver, type Schedule } from "../data/schedule.ts";
import { shapeOf, type Table } from "../data/table.ts";
import { checkEstimator } from "../portfolios/estimators.ts";
import { type Fitting, fitWindows } from "../portfolios/fitter.ts";
import type { Problem } from "../problem/problem.ts";
import { givenTerms, LIMIT_NAMES, resolveProblem, termsOf } from "../problem/terms.ts";
import { planEqualTransfer, planPenaltyTransfer, planPool } from "../transfer/baselines.ts";
import { planTransfer, type Validation } from "../transfer/forward.ts";
import type { Rule } from "../wasm/solver.ts";
import { equalWeights, randomWeights, withinLimits } from "./naive.ts";
import type { AnySpec, StrategyKind } from "./types.ts";

/** A spec whose options have been checked, and its defaults filled in. Each kind reads only its own options. */
type Spec = Required<AnySpec>;
type Option = Exclude<keyof AnySpec, "kind" | "name">;

interface Definition {
  options: readonly Option[];
  defaults?: Partial<AnySpec>;
  usesSources?: boolean;
  /** For a strategy that is one allocator on the target's moments. */
  rule?: (spec: Spec) => Rule;
  plan(spec: Spec, schedule: Schedule): Plan;
}

const LIMITED: readonly Option[] = LIMIT_NAMES;
const FITTED: readonly Option[] = [...LIMITED, "estimator", "window"];

function naive(
  weigh: (schedule: Schedule, spec: Spec) => Float64Array,
  defaults: Partial<AnySpec> = {},
): Definition {
  return {
    options: [...LIMITED, ...(Object.keys(defaults) as Option[])],
    defaults,
    plan: (spec, schedule) => withinLimits(weigh(schedule, spec), problemOf(spec, schedule.target)),
  };
}

function fitted(
  rule: (spec: Spec) => Rule,
  options: readonly Option[] = [],
  defaults?: Partial<AnySpec>,
): Definition {
  return {
    options: [...FITTED, ...options],
    defaults,
    rule,
    plan: (spec, { target, windows, riskFree }) =>
      fitWindows(target, windows, ratesOver(riskFree, windows), fittingOf(spec, target, rule(spec))),
  };
}

function borrowing(
  plan: (schedule: Schedule, fitting: Fitting, spec: Spec) => Plan,
  options: readonly Option[] = [],
  defaults?: Partial<AnySpec>,
): Definition {
  return {
    options: [...FITTED, ...options],
    defaults,
    usesSources: true,
    plan: (spec, schedule) => plan(schedule, fittingOf(spec, schedule.target, { kind: "max-sharpe" }), spec),
  };
}

const leastVariance = (): Rule => ({ kind: "min-variance" });
const utility = ({ riskAversion }: Spec): Rule => ({ kind: "mean-variance", riskAversion });

const STRATEGIES: Record<StrategyKind, Definition> = {
  equal: naive(equalWeights),
  random: naive((schedule, { seed }) => randomWeights(schedule, seed), { seed: 1 }),
  "max-sharpe": fitted(() => ({ kind: "max-sharpe" })),
  "min-variance": fitted(leastVariance),
  "mean-variance": fitted(utility, ["riskAversion"], { riskAversion: 10 }),
  "min-variance-short": fitted(leastVariance, [], { bounds: [-Infinity, Infinity] }),
  "mean-variance-short": fitted(utility, ["riskAversion"], { riskAversion: 10, bounds: [-1, 1] }),
  "target-mean": fitted(({ mean }) => ({ kind: "target-mean", mean }), ["mean"]),
  "target-volatility": fitted(
    ({ volatility }) => ({ kind: "target-volatility", volatility }),
    ["volatility"],
  ),
  "risk-parity": fitted(() => ({ kind: "risk-parity" })),
  hrp: fitted(() => ({ kind: "hrp" })),
  transfer: borrowing(
    (schedule, fitting, spec) => planTransfer(schedule, validationOf(spec, fitting)),
    ["block", "candidates"],
  ),
  "transfer-equal": borrowing(planEqualTransfer),
  "transfer-penalty": borrowing(
    (schedule, fitting, { penalty }) => planPenaltyTransfer(schedule, fitting, penalty),
    ["penalty"],
    { penalty: 0.2 },
  ),
  pool: borrowing(planPool),
};

/** Bounds and groups are checked later, against the assets. */
const CHECKS: Partial<Record<Option, (spec: AnySpec) => unknown>> = {
  estimator: ({ estimator }) => checkEstimator(estimator),
  window: ({ window }) => window === undefined || checkInteger("window", window, 2),
  block: ({ block }) => block === undefined || checkInteger("block", block, 1),
  riskAversion: ({ riskAversion }) => checkPositive("riskAversion", riskAversion),
  mean: ({ mean }) => checkFinite("the mean of target-mean", mean),
  volatility: ({ volatility }) => checkPositive("the volatility of target-volatility", volatility),
  seed: ({ seed }) => checkInteger("seed", seed, 0, 2 ** 32 - 1),
  penalty: ({ penalty }) => checkNonNegative("penalty", penalty),
  candidates: candidatesOf,
};

export const STRATEGY_NAMES = Object.keys(STRATEGIES) as readonly StrategyKind[];

const definitionOf = (kind: string): Definition => STRATEGIES[checkChoice("strategy", kind, STRATEGY_NAMES)];

export const optionsOf = (kind: string): readonly string[] => definitionOf(kind).options;

export const isBuiltIn = (kind: string): kind is StrategyKind => Object.hasOwn(STRATEGIES, kind);

export const usesSources = (kind: string): boolean =>
  isBuiltIn(kind) && STRATEGIES[kind].usesSources === true;

/** True of a misspelt network too, which the list of other strategies would not help. */
export const looksLikeNetwork = (kind: string): boolean => /^(ff|lstm)-nn/.test(kind);

/** Refuses an unknown kind, and any option that has no meaning for the kind. Returns the spec as it was given. */
export function checkStrategy(strategy: StrategyKind | AnySpec): AnySpec {
  const spec = typeof strategy === "string" ? { kind: strategy } : strategy;
  if (looksLikeNetwork(spec?.kind)) {
    const remedy = `pass networkStrategy("${spec.kind}") from crossfolio/network`;
    throw new CrossfolioError("option", `${spec.kind} is a network: ${remedy}`);
  }
  const { options } = definitionOf(spec?.kind);
  checkOptions(`the strategy ${spec.kind}`, spec, ["kind", "name", ...options]);
  const filled = withDefaults(spec);
  for (const option of options) CHECKS[option]?.(filled);
  return spec;
}

export function withDefaults(spec: AnySpec): Spec {
  const given = Object.entries(spec).filter(([, value]) => value !== undefined);
  return { ...definitionOf(spec.kind).defaults, ...Object.fromEntries(given) } as Spec;
}

/** The further candidates of a transfer spec, under its limits and estimator, so that any mix meets those limits. */
export function candidatesOf(transfer: AnySpec): AnySpec[] {
  const { candidates = [], estimator } = transfer;
  if (!Array.isArray(candidates)) throw invalidOption("candidates", "a list of strategies", candidates);
  return candidates.map((candidate) => {
    const spec = checkStrategy(candidate);
    if (usesSources(spec.kind) || givenTerms(spec).length > 0) {
      const rule = "a candidate is fitted on the target alone, under the limits of transfer itself";
      throw new CrossfolioError("option", `${spec.kind} cannot be a candidate as given: ${rule}`);
    }
    const inherited = optionsOf(spec.kind).includes("estimator")
      ? { estimator: spec.estimator ?? estimator }
      : {};
    return { ...spec, bounds: [0, 1], ...termsOf(transfer), ...inherited };
  });
}

const problemOf = (spec: AnySpec, target: Table): Problem =>
  resolveProblem(spec, shapeOf(target, "target", 0));

export function fittingOf(spec: AnySpec, target: Table, rule: Rule): Fitting {
  return { rule, problem: problemOf(spec, target), estimator: checkEstimator(spec.estimator) };
}

export function validationOf(spec: AnySpec, fitting: Fitting): Validation {
  const rivals = candidatesOf(spec).map((rival) => ({
    name: rival.name ?? rival.kind,
    plan: (schedule: Schedule) => planBuiltIn(rival, schedule),
  }));
  return { fitting, block: spec.block, rivals };
}

/** The allocator of a strategy that is nothing more. */
export const ruleOf = (spec: AnySpec): Rule | undefined => definitionOf(spec.kind).rule?.(withDefaults(spec));

/** Refuses a strategy that lacks its sources, and cuts the windows to the strategy's own length. */
export function scheduleFor({ kind, window }: AnySpec, schedule: Schedule): Schedule {
  if (usesSources(kind) && schedule.sources.length === 0) {
    throw new CrossfolioError("sources", `${kind} borrows from related markets: give it at least one source`);
  }
  if (window === undefined) return schedule;
  return {
    ...schedule,
    windows: schedule.windows.map((own) => ({ ...own, start: Math.max(own.start, own.end - window) })),
  };
}

/** Decides for every window of the schedule, by a checked spec. */
export function planBuiltIn(spec: AnySpec, schedule: Schedule): Plan {
  return definitionOf(spec.kind).plan(withDefaults(spec), scheduleFor(spec, schedule));
}
