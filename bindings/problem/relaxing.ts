/** A problem with one of its terms left out, weighed alone, or given more room. */
import { boundTermsOf, edgeOf } from "./bounds.ts";
import { type AnyLimit, allLimitsOf, excessOf, missUnitOf, missWeightsOf } from "./limits.ts";
import {
  ALL_HARD,
  entryOf,
  LIMIT_TERMS,
  type LimitTerm,
  type Prices,
  type Problem,
  type Sides,
} from "./problem.ts";

/** What a portfolio comes to under each limit. */
export interface Levels {
  weights: Float64Array;
  of(limit: AnyLimit): number;
}

const UNLIMITED = { min: -Infinity, max: Infinity };
const TERM_OF_ROW = { group: "groups", exposure: "exposures" } as const;
const OF_WEIGHTS = LIMIT_TERMS.filter(
  (term) => !["maxVolatility", "maxTrackingError", "maxRisk"].includes(term),
);
/** No return is anywhere near this. */
const DISTANT = 1e12;

/** A limit with a price is never in the way. */
const hardLimitsOf = (problem: Problem, term: LimitTerm): AnyLimit[] =>
  allLimitsOf(problem).filter((limit) => limit.term === term && limit.price === Infinity);

export const setsLimit = (problem: Problem, term: LimitTerm): boolean =>
  term === "maxAssets"
    ? problem.maxAssets < Infinity
    : boundTermsOf(problem).some((own) => own.term === term) || hardLimitsOf(problem, term).length > 0;

const withSides = (problem: Problem, term: LimitTerm, sides: Sides): Problem =>
  term === "bounds" ? { ...problem, ...sides } : { ...problem, [term]: sides };

/** With each hard limit of a term moved to other sides, in the user's own measure. */
function withLimits(
  problem: Problem,
  term: LimitTerm,
  sidesOf: (limit: AnyLimit) => AnyLimit["stated"],
): Problem {
  const moved = new Map(hardLimitsOf(problem, term).map((limit) => [limit.index, sidesOf(limit)]));
  const only = moved.get(undefined);
  if (only)
    return { ...problem, [term]: term === "budget" ? only : term === "minMean" ? only.min : only.max };
  if (term === "maxRisk") {
    const maxRisk = problem.maxRisk.map((cap) => ({ ...cap, max: moved.get(cap.index)?.max ?? cap.max }));
    return { ...problem, maxRisk: maxRisk.filter(({ max }) => max < Infinity) };
  }
  const rows = problem.rows.map((row) =>
    TERM_OF_ROW[row.kind] === term ? { ...row, ...moved.get(row.index) } : row,
  );
  return { ...problem, rows };
}

export function withoutTerm(problem: Problem, term: LimitTerm): Problem {
  if (term === "maxAssets") return { ...problem, maxAssets: Infinity };
  if (boundTermsOf(problem).some((own) => own.term === term))
    return withSides(problem, term, { low: -Infinity, high: Infinity });
  return withLimits(problem, term, () => UNLIMITED);
}

/** With each limit of a term moved as far as a portfolio needs, and by `margin` of that level further. */
export function widenedTo(problem: Problem, term: LimitTerm, levels: Levels, margin: number): Problem {
  const bounds = boundTermsOf(problem).find((own) => own.term === term);
  if (bounds) {
    const own = levels.weights.map((weight, i) => weight - entryOf(bounds.origin, i));
    const low = own.map((level, i) => Math.min(level, entryOf(bounds.low, i)));
    return withSides(problem, term, {
      low,
      high: own.map((level, i) => Math.max(level, entryOf(bounds.high, i))),
    });
  }
  return withLimits(problem, term, (limit) => {
    const level = levels.of(limit) - limit.offset;
    const room = margin * Math.abs(level);
    return { min: Math.min(limit.stated.min, level - room), max: Math.max(limit.stated.max, level + room) };
  });
}

/** The problem that only these weights meet. Its limits on risks are out of reach, and so only measured. */
export function heldAt(problem: Problem, weights: Float64Array): Problem {
  const distant = (max: number): number => (max < Infinity ? DISTANT : max);
  const open = OF_WEIGHTS.reduce(withoutTerm, {
    ...problem,
    allowances: undefined,
    minPosition: 0,
  } as Problem);
  return {
    ...open,
    low: weights,
    high: weights,
    maxVolatility: distant(problem.maxVolatility),
    maxTrackingError: distant(problem.maxTrackingError),
    maxRisk: problem.maxRisk.map((cap) => ({ ...cap, max: DISTANT })),
  };
}

/** The sum of what a portfolio misses the hard limits of a term by. */
export function totalMissOf(problem: Problem, term: LimitTerm, levels: Levels): number {
  const weightOf = missWeightsOf(problem);
  let total = 0;
  for (const limit of hardLimitsOf(problem, term))
    total += weightOf(limit) * excessOf(limit, levels.of(limit));
  for (const own of boundTermsOf(problem).filter((bounds) => bounds.term === term))
    levels.weights.forEach((weight, i) => {
      total += excessOf({ min: edgeOf(own, "low", i), max: edgeOf(own, "high", i) }, weight);
    });
  return total;
}

export const allowing = (problem: Problem, term: LimitTerm, total: number, price = 0): Problem => ({
  ...problem,
  allowances: [...(problem.allowances ?? []), { term, total, price }],
});

/** The problem whose highest objective's mean is minus a term's least miss, in `missUnitOf`, or, for `minMean`, the highest net mean. */
export function weighingOnly(problem: Problem, term: LimitTerm): Problem {
  const priceOf = (own: LimitTerm, price: number): number =>
    price < Infinity ? 0 : own === term ? 1 / missUnitOf(problem, term) : Infinity;
  const weightOf = missWeightsOf(problem);
  const soft = { ...ALL_HARD };
  for (const own of Object.keys(soft) as (keyof Prices)[]) soft[own] = priceOf(own, problem.soft[own]);
  const alone: Problem = {
    ...problem,
    soft,
    rows: problem.rows.map((row) => ({
      ...row,
      price: weightOf(row) * priceOf(TERM_OF_ROW[row.kind], row.price),
    })),
    maxRisk: problem.maxRisk.map((cap) => ({ ...cap, price: priceOf("maxRisk", cap.price) })),
    meanUncertainty: undefined,
    ridge: 0,
    varianceUncertainty: problem.maxVolatility < Infinity ? problem.varianceUncertainty : 0,
    weighsOnlyMisses: term !== "minMean",
  };
  if (term === "minMean") return { ...alone, minMean: -Infinity };
  const hasNoPrice = term === "budget" || boundTermsOf(problem).some((own) => own.term === term);
  return hasNoPrice ? allowing(alone, term, Infinity, 1) : alone;
}
