/** A strategy as its user states it: the checks of its options, its defaults, and what follows from them. */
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
import { type CheckedEstimator, checkEstimator, checkMeansAreOpen } from "../portfolios/estimators.ts";
import { isMoments } from "../portfolios/inputs.ts";
import { isByAsset, isList } from "../problem/by-asset.ts";
import { checkRisk, isDrawdown } from "../problem/risk.ts";
import { isSeries } from "../problem/terms/tracking.ts";
import { givenTerms, type Terms, termsOf } from "../problem/terms.ts";
import { OBJECTIVES } from "../transfer/types.ts";
import { LINKAGES } from "../wasm/solver.ts";
import { definitionOf, type Option, optionsOf, type Spec, usesSources, weighsMeans } from "./table.ts";
import type { AnySpec, StrategyKind } from "./types.ts";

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
