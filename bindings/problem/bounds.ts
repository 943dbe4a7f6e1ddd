/** Up to three terms limit each weight: as it is, less the benchmark's, and less the one held now. */
import { benchmarkWeights, type Column, entryOf, type Problem, type Sides } from "./problem.ts";

/** Limits w - origin, in the term's own measure. */
export interface BoundTerm extends Sides {
  kind: "bound" | "active-bound" | "trade-bound";
  term: "bounds" | "activeBounds" | "tradeBounds";
  origin: Column;
}

/** `bounds` comes first. A term is left out while its origin is not known. */
export function boundTermsOf(problem: Problem): BoundTerm[] {
  const { low, high, activeBounds, tradeBounds, current } = problem;
  const benchmark = benchmarkWeights(problem);
  const terms: BoundTerm[] = [{ kind: "bound", term: "bounds", low, high, origin: 0 }];
  if (activeBounds && benchmark)
    terms.push({ kind: "active-bound", term: "activeBounds", ...activeBounds, origin: benchmark });
  if (tradeBounds && current)
    terms.push({ kind: "trade-bound", term: "tradeBounds", ...tradeBounds, origin: current });
  return terms;
}

/** The weight at which an asset reaches one side of a term. */
export const edgeOf = (term: BoundTerm, side: keyof Sides, column: number): number =>
  entryOf(term.origin, column) + entryOf(term[side], column);

/** Adding an origin rounds, so that sides which should meet may cross by this much. */
const CROSSED = 1e-15;

/** The weights that all of these terms allow. Where they conflict, `low` exceeds `high`. */
export function tightest(terms: readonly BoundTerm[], count: number): Sides {
  const [low, high] = [new Float64Array(count).fill(-Infinity), new Float64Array(count).fill(Infinity)];
  for (const term of terms) {
    for (let i = 0; i < count; i++) {
      const [least, most] = [edgeOf(term, "low", i), edgeOf(term, "high", i)];
      const [floor, ceiling] = [low[i], high[i]];
      low[i] = least > ceiling && least <= ceiling + CROSSED ? ceiling : Math.max(floor, least);
      high[i] = most < floor && most >= floor - CROSSED ? floor : Math.min(ceiling, most);
    }
  }
  return { low, high };
}

/** The least and the most of each weight, at the problem's `current` and `benchmark`. */
export const boundsOf = (problem: Problem): Sides =>
  problem.activeBounds || problem.tradeBounds ? tightest(boundTermsOf(problem), problem.count) : problem;

/** The problem in which no weight is short, unless its upper bound is. It is the same one if none could be. */
export function withoutShorts(problem: Problem): Problem {
  const { high } = boundsOf(problem);
  const given = new Float64Array(problem.count).map((_, i) => entryOf(problem.low, i));
  const low = given.map((least, i) => Math.max(least, Math.min(0, entryOf(high, i))));
  return low.some((least, i) => least !== given[i]) ? { ...problem, low } : problem;
}
