/** Every limit on orders: those on the whole account as totals, and those on each asset as ranges of its weight. */
import { assetName } from "../data/table.ts";
import { boundTermsOf, edgeOf } from "../problem/bounds.ts";
import { type AnyLimit, allLimitsOf, isOnWeights, unitOf } from "../problem/limits.ts";
import { benchmarkWeights, type Range } from "../problem/problem.ts";
import type { CheckedRisk } from "../problem/risk.ts";
import type { Footing, Total } from "./totals.ts";
import type { LimitLevel } from "./types.ts";

/** A limit on the whole account. Its level, in the measure of the user, is offset + unit·total, or unit·√total. */
export interface Gauge extends Pick<LimitLevel, "kind" | "name" | "index">, Range {
  /** The option that sets it. */
  term: string;
  /** What a unit of excess costs, as a share of the account. Infinite for a hard limit. */
  price: number;
  total: Total;
  offset: number;
  unit: number;
  isRoot?: boolean;
  /** The total gains this times the square of `Footing.grossRisk`. */
  doubt?: number;
  /** A risk of scenarios, which stands in for the total. */
  risk?: CheckedRisk;
}

/** A limit on each asset's weight, whose level is the weight less the origin. */
export interface Fence extends Pick<LimitLevel, "kind"> {
  term: string;
  nameOf(column: number): string;
  originOf(column: number): number;
  /** On the weights themselves. */
  low: Float64Array;
  high: Float64Array;
}

/** A count is scaled to about a weight, and a variance to this at its limit. */
const COUNT_UNIT = 100;
const AT_LIMIT = 0.1;
/** A limit under this share of the largest volatility is scaled as if it were that. */
const TINY_RISK = 1e-3;

export const levelAt = ({ offset, unit, isRoot }: Gauge, total: number): number =>
  offset + unit * (isRoot ? Math.sqrt(total) : total);

export function totalAt({ offset, unit, isRoot }: Gauge, level: number): number {
  const scaled = (level - offset) / unit;
  return isRoot ? scaled * Math.abs(scaled) : scaled;
}

/** The range of a gauge's total. */
export function rangeOf(gauge: Gauge): Range {
  const ends = [totalAt(gauge, gauge.min), totalAt(gauge, gauge.max)];
  return { min: Math.min(...ends), max: Math.max(...ends) };
}

/** The same limit on a variance, with its total as its level. */
export const squared = (gauge: Gauge): Gauge => ({ ...gauge, ...rangeOf(gauge), unit: 1, isRoot: false });

function gaugesOfTerm(footing: Footing, limit: AnyLimit): Gauge[] {
  const { problem, risk, order, sizes } = footing;
  const { kind, name, index, term, stated } = limit;
  const price = limit.price * order.horizon;
  const named = { kind, name, index, term, price, min: stated.min, max: stated.max, offset: 0, unit: 1 };
  if (isOnWeights(limit)) {
    const unit = unitOf(limit);
    const coefficients = unit === 1 ? limit.coefficients : limit.coefficients?.map((own) => own / unit);
    const total = coefficients ? { coefficients } : { part: footing.distance(limit.kinks) };
    return [{ ...named, total, offset: -limit.offset, unit }];
  }
  if (kind === "risk") return [{ ...named, total: {}, unit: risk.scale, risk: limit.risk }];
  if (kind === "mean") {
    const [rates, carry] = [footing.rates(), footing.carry(order.horizon)];
    // The mean is the lower of the two with and without interest on a loan.
    return [...new Set([0, problem.costs?.margin ?? 0])].map((margin) => ({
      ...named,
      total: {
        part: (i, trade) =>
          rates(i, trade) + carry(i, trade) + order.horizon * margin * (order.held[i] + trade) * sizes[i],
        powers: problem.costs?.impact,
      },
      offset: margin,
      unit: -1 / order.horizon,
    }));
  }
  const unit = Math.max(stated.max, TINY_RISK * risk.scale) / Math.sqrt(AT_LIMIT);
  const isActive = kind === "tracking-error";
  const variance = {
    weight: 2 / (unit * unit),
    ridge: 0,
    centre: isActive ? benchmarkWeights(problem) : undefined,
  };
  const doubt = isActive ? 0 : (problem.varianceUncertainty * risk.scale * risk.scale) / (unit * unit);
  return [{ ...named, total: { variance }, unit, isRoot: true, doubt }];
}

export function gaugesOf(footing: Footing): Gauge[] {
  const { order, problem, worth, sizes } = footing;
  const { sales, held } = order;
  const own = (kind: Gauge["kind"], term: string, max: number, unit: number, total: Total): Gauge => ({
    ...{ kind, term, name: term, price: Infinity },
    ...{ min: -Infinity, max, offset: 0, unit, total },
  });
  const payments = footing.payments();
  const spent = {
    part: (i: number, trade: number) => trade * sizes[i] + payments(i, trade),
    powers: problem.costs?.impact,
  };
  const gauges = [
    { ...own("cash", "minCash", Infinity, -worth, spent), min: order.minCash, offset: order.cash },
    ...allLimitsOf(problem).flatMap((limit) => gaugesOfTerm(footing, limit)),
    own("trades", "maxTrades", order.maxTrades, COUNT_UNIT, {
      part: (_, trade) => (trade === 0 ? 0 : 1 / COUNT_UNIT),
    }),
    own("assets", "maxAssets", problem.maxAssets, COUNT_UNIT, {
      part: (i, trade) => (trade === -held[i] ? 0 : 1 / COUNT_UNIT),
    }),
  ];
  if (sales && sales.maxGain < Infinity)
    gauges.push(
      own("gain", "maxGain", sales.maxGain, worth, { part: footing.overSales(sales, sales.gains) }),
    );
  return gauges.filter(({ min, max }) => min > -Infinity || max < Infinity);
}

export function fencesOf(footing: Footing): Fence[] {
  const { order, problem, current } = footing;
  const { assets, count } = problem;
  const fences = boundTermsOf(problem).map(
    (term): Fence => ({
      kind: term.kind,
      term: term.term,
      nameOf: (i) => assetName(assets, i),
      originOf: (i) => (typeof term.origin === "number" ? term.origin : term.origin[i]),
      low: current.map((_, i) => edgeOf(term, "low", i)),
      high: current.map((_, i) => edgeOf(term, "high", i)),
    }),
  );
  if (!order.bans?.length) return fences;
  const [low, high] = [new Float64Array(count).fill(-Infinity), new Float64Array(count).fill(Infinity)];
  const names = new Map<number, string>();
  for (const { column, mostSold, mostBought, name } of order.bans) {
    low[column] = Math.max(low[column], footing.weightAfter(column, -mostSold));
    high[column] = Math.min(high[column], footing.weightAfter(column, mostBought));
    if (!names.has(column)) names.set(column, name);
  }
  const nameOf = (i: number): string => names.get(i) as string;
  return [...fences, { kind: "ban", term: "bans", nameOf, originOf: (i) => current[i], low, high }];
}
