/** Orders for today's portfolio, under the terms and on the model by which it was chosen. */
import type { Warning } from "../data/errors.ts";
import { control, phrase, worded } from "../data/message.ts";
import { widen } from "../decisions/market.ts";
import { splitRisk, spreadRisk } from "../orders/risk.ts";
import { SHARE_TERMS, type Shares, type SharesOptions, sharesFor } from "../orders/shares.ts";
import { checkSetting, isMoments } from "../portfolios/inputs.ts";
import { loadModel } from "../portfolios/load.ts";
import type { Moments, PortfolioOptions, ReturnsOrModel } from "../portfolios/types.ts";
import { resolveByAsset } from "../problem/by-asset.ts";
import { isSeries } from "../problem/terms/tracking.ts";
import type { Terms } from "../problem/terms.ts";
import { analyze } from "../risks/analyze.ts";
import { core } from "../wasm/core.ts";
import type { FittedRows } from "./fitted-rows.ts";

export interface Basis {
  fitted: FittedRows;
  options: Terms & Pick<PortfolioOptions, "estimator" | "meanEstimator" | "probabilities" | "riskFree">;
}

const MODEL_LIMITS = ["minMean", "maxVolatility", "maxTrackingError", "maxRisk"] as const;
/** What those limits are measured with. */
const MEASURES = ["horizon", "borrowCost", "marginRate", "varianceUncertainty"] as const;

const pick = (terms: Terms, names: readonly (keyof Terms)[]): Terms =>
  Object.fromEntries(names.map((name) => [name, terms[name]]));

/** The optimizer's input, and its options, for the eligible assets. */
function modelOf({ fitted, options }: Basis): [ReturnsOrModel, Basis["options"]] {
  let model: ReturnType<typeof modelOf> | undefined;
  const { benchmark, expectedReturns, estimator, meanEstimator, probabilities } = options;
  fitted.solve({ benchmark, expectedReturns, estimator, meanEstimator, probabilities }, (input, cut) => {
    model = [input, cut];
    return [];
  });
  return model as ReturnType<typeof modelOf>;
}

/** To orders, cash earns nothing, so a least mean is one of returns over the risk-free rate. */
function meanTermsOf(basis: Basis): Terms {
  const { minMean, riskFree = 0 } = basis.options;
  if (minMean === undefined) return {};
  const [input, { expectedReturns, estimator, meanEstimator, probabilities }] = modelOf(basis);
  const { eligible, rows } = basis.fitted;
  const assets = Array.from(eligible, (column) => rows.assets[column]);
  const setting = checkSetting("the orders", input, {
    estimator,
    meanEstimator,
    probabilities,
    periodsPerYear: 1,
  });
  const estimate = () => core.run((job) => loadModel(job, input, setting, true).extract());
  const given = expectedReturns ?? (isMoments(input) ? (input as Moments) : estimate()).mean;
  const excess = resolveByAsset("expectedReturns", given, { count: assets.length, assets }).map(
    (mean) => mean - riskFree,
  );
  return {
    minMean: minMean - riskFree,
    expectedReturns: widen(excess, Array.from(eligible), new Float64Array(rows.assets.length)),
  };
}

function riskOf(basis: Basis) {
  const [input, { estimator, probabilities }] = modelOf(basis);
  const risk = splitRisk(
    input,
    checkSetting("the orders", input, { estimator, probabilities, periodsPerYear: 1 }),
  );
  return spreadRisk(risk, basis.fitted.eligible, basis.fitted.rows);
}

function trackingErrorOf(weights: Float64Array, basis: Basis): number | undefined {
  const [input, { benchmark, estimator, probabilities }] = modelOf(basis);
  const own = Array.from(basis.fitted.eligible, (column) => weights[column]);
  return analyze(own, input, { benchmark, estimator, probabilities, periodsPerYear: 1 }).trackingError;
}

/** A search for orders tracks only weights. */
function seriesWarnings(trackingError: number, { maxTrackingError = Infinity, soft }: Terms): Warning[] {
  if (trackingError <= maxTrackingError || soft?.maxTrackingError !== undefined) return [];
  const level = Number(trackingError.toPrecision(4));
  const words = phrase`the orders pass ${control("maxTrackingError")}, at ${level} a period: to hold them to it, give ${control("benchmark")} as weights`;
  return [{ code: "limit-missed", ...worded(words) }];
}

export function ordersFor(
  weights: Float64Array,
  prices: Float64Array,
  cash: number,
  account: SharesOptions,
  basis: Basis,
): Shares & { trackingError?: number } {
  const { options } = basis;
  const hasSeries = options.benchmark !== undefined && isSeries(options.benchmark);
  const terms = {
    ...pick(options, [...SHARE_TERMS, ...MODEL_LIMITS, ...MEASURES]),
    ...meanTermsOf(basis),
    ...(hasSeries && { benchmark: undefined, maxTrackingError: undefined }),
  };
  const risk = MODEL_LIMITS.some((name) => name !== "minMean" && terms[name] !== undefined)
    ? riskOf(basis)
    : undefined;
  const shares = sharesFor(
    weights,
    prices,
    cash,
    { ...terms, ...account },
    { isOptimized: true, risk, frozen: basis.fitted.unpriced },
  );
  if (options.benchmark === undefined) return shares;
  const trackingError = trackingErrorOf(shares.weights, basis) as number;
  const warnings = [...shares.warnings, ...(hasSeries ? seriesWarnings(trackingError, options) : [])];
  return { ...shares, trackingError, warnings };
}
