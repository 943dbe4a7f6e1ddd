/** What the three terms that bound single weights share. */
import { invalidOption } from "../../data/checks.ts";
import { control, phrase } from "../../data/message.ts";
import { assetName } from "../../data/table.ts";
import { type BoundTerm, boundTermsOf, edgeOf, tightest } from "../bounds.ts";
import { type ByAsset, checkLimit, isByAsset, resolveByAsset } from "../by-asset.ts";
import { type AssetMapper, infeasible, ROUNDING, rounded } from "../definition.ts";
import { boundSideOf, sideOf } from "../missed.ts";
import { type Column, entryOf, type Problem, type Range, type Sides, totalOf } from "../problem.ts";

/** One number for all assets, one number an asset, or a record by name (others keep the default). */
export type Bound = number | ByAsset;

type Given = readonly [low: Bound, high: Bound];

const resolveBound = (name: string, bound: Bound, problem: Problem, fallback: number): Column =>
  isByAsset(bound) ? resolveByAsset(name, bound, problem, fallback, checkLimit) : checkLimit(name, bound);

const SIDE_NAMES = {
  bounds: ["the lower bound", "the upper bound"],
  activeBounds: ["the lower active bound", "the upper active bound"],
  tradeBounds: ["the lower trade bound", "the upper trade bound"],
};

export function resolveSides(term: keyof typeof SIDE_NAMES, given: Given, problem: Problem): Sides {
  if (!Array.isArray(given) || given.length !== 2) throw invalidOption(term, "[low, high]", given);
  const isPlain = term === "bounds";
  const low = resolveBound(SIDE_NAMES[term][0], given[0], problem, isPlain ? 0 : -Infinity);
  const high = resolveBound(SIDE_NAMES[term][1], given[1], problem, isPlain ? 1 : Infinity);
  const distinct = typeof low === "number" && typeof high === "number" ? 1 : problem.count;
  for (let i = 0; i < distinct; i++) {
    const [least, most] = [entryOf(low, i), entryOf(high, i)];
    if (least <= most && least < Infinity && most > -Infinity) continue;
    throw infeasible(
      `no weight of ${assetName(problem.assets, i)} lies between its ${term}, ${least} and ${most}`,
    );
  }
  return { low, high };
}

export const mapSides = (given: Given, { values }: AssetMapper): Given =>
  Array.isArray(given)
    ? (given.map((side) => (isByAsset(side) ? values(side) : side)) as [Bound, Bound])
    : given;

/** The bounds that `relax` leaves standing. */
export function firmBounds(problem: Problem): Sides {
  const { count, assets, activeBounds, tradeBounds, relax } = problem;
  if (!activeBounds && !tradeBounds && relax.length === 0) return problem;
  const terms = boundTermsOf(problem).filter(({ term }) => !relax.includes(term));
  const bounds = tightest(terms, count);
  for (let i = 0; i < count; i++) {
    const [least, most] = [entryOf(bounds.low, i), entryOf(bounds.high, i)];
    if (least <= most) continue;
    const [floor] = terms.filter((term) => edgeOf(term, "low", i) === least);
    const [ceiling] = terms.filter((term) => edgeOf(term, "high", i) === most);
    const needs = phrase`${control(floor.term)} needs a weight of at least ${rounded(least)} in ${assetName(assets, i)}`;
    throw infeasible(
      phrase`${needs}, but ${control(ceiling.term)} allows at most ${rounded(most)}: widen one`,
      [boundSideOf(floor, "min", problem, i), boundSideOf(ceiling, "max", problem, i)],
    );
  }
  return bounds;
}

const describeBudget = ({ min, max }: Range): string =>
  min === max ? `weights sum to ${min}` : `weights sum to between ${min} and ${max}`;

/** Refuses bounds that conflict with each other, or with the budget. */
export function checkBounds(problem: Problem): void {
  const { count, budget, relax } = problem;
  const bounds = firmBounds(problem);
  const [least, most] = [totalOf(bounds.low, count), totalOf(bounds.high, count)];
  if ((least <= budget.max + ROUNDING && most >= budget.min - ROUNDING) || relax.includes("budget")) return;
  const terms = boundTermsOf(problem).filter(({ term }) => !relax.includes(term));
  const others = terms.flatMap(({ term }) => (term === "bounds" ? [] : phrase`, with ${control(term)},`));
  const [words, side, edge, total, remedy] =
    least > budget.max
      ? (["lower", "min", "low", least, "lower"] as const)
      : (["upper", "max", "high", most, "raise"] as const);
  const tightestAt = (i: number): BoundTerm =>
    terms.find((term) => edgeOf(term, edge, i) === entryOf(bounds[edge], i)) ?? terms[0];
  throw infeasible(
    phrase`the ${words} bounds${others} total ${rounded(total)}, but ${describeBudget(budget)}: ${remedy} them`,
    [
      sideOf(
        { kind: "budget", name: "budget", index: undefined, stated: budget },
        side === "min" ? "max" : "min",
      ),
      ...Array.from({ length: count }, (_, i) => boundSideOf(tightestAt(i), side, problem, i)),
    ],
  );
}
