/** Words for limits that no weights meet together, and for the least change that would do. */
import type { CrossfolioError } from "../data/errors.ts";
import { control, type Message, phrase } from "../data/message.ts";
import { boundTermsOf } from "./bounds.ts";
import { infeasible } from "./definition.ts";
import { type AnyLimit, limitsOf } from "./limits.ts";
import { type LimitSide, sideOf } from "./missed.ts";
import type { Problem } from "./problem.ts";

/** One side of a limit that takes part in a conflict. */
export interface Culprit extends LimitSide {
  /** What that side would have to be, if the other limits stay. NaN if no change to it alone would do. */
  needed(): number;
}

/** @param reach - Gives the level of the weights themselves that is nearest to that side, within the other limits. */
export const culpritOf = (limit: AnyLimit, side: LimitSide["side"], reach: () => number): Culprit => ({
  ...sideOf(limit, side),
  needed: () => reach() - limit.offset,
});

const CULPRITS_SHOWN = 8;
const REMEDIES_SHOWN = 3;
/** Each remedy takes a linear program. Past this many limits times culprits, that is slow, and one change is hardly ever enough. */
const MOST_REMEDIED = 10_000;
const DIGITS = 4;
/** A figure this near a round one is that figure. */
const ROUND = 1e-10;

/** A few digits, rounded towards more room, so that the figure can be typed in. */
function roomy(value: number, side: Culprit["side"]): number {
  const [digits, power] = value.toExponential(15).split("e");
  const scaled = Number(`${digits}e${DIGITS - 1}`);
  const slack = ROUND * Math.abs(scaled);
  const whole = side === "max" ? Math.ceil(scaled - slack) : Math.floor(scaled + slack);
  return Number(`${whole}e${Number(power) - (DIGITS - 1)}`) + 0;
}

/** @param round - For a figure that was worked out. */
function show(
  kind: Culprit["kind"],
  value: number,
  { periodsPerYear }: Problem,
  round: (value: number) => number,
): string {
  const percent = (share: number): string => `${round(100 * share)}%`;
  if (kind === "exposure") return `${round(value)}`;
  if (kind !== "mean" && kind !== "tracking-error" && kind !== "volatility") return percent(value);
  const own = `${round(value)} a period`;
  if (periodsPerYear === undefined) return own;
  return `${own} or ${percent(value * (kind === "mean" ? periodsPerYear : Math.sqrt(periodsPerYear)))} a year`;
}

const isOption = ({ kind }: Culprit): boolean => kind !== "group" && kind !== "exposure" && kind !== "risk";

function describe(culprit: Culprit, problem: Problem): Message {
  const { kind, name, side, limit } = culprit;
  const round = (value: number): number => Number(value.toPrecision(6));
  const figure = kind === "group" ? limit : show(kind, limit, problem, round);
  return phrase`${isOption(culprit) ? control(name) : name} (at ${side === "max" ? "most" : "least"} ${figure})`;
}

const NOUNS: Partial<Record<Culprit["kind"], string>> = {
  budget: "a budget",
  leverage: "leverage",
  turnover: "turnover",
  mean: "a mean",
  volatility: "a volatility",
  "tracking-error": "a tracking error",
};

function remedies(culprits: readonly Culprit[], problem: Problem): string[] {
  // A limit that is one number is the easiest to change.
  const tried = culprits
    .toSorted((a, b) => Number(isOption(b)) - Number(isOption(a)))
    .slice(0, REMEDIES_SHOWN);
  return tried.flatMap(({ kind, name, side, needed }) => {
    const value = needed();
    if (!Number.isFinite(value)) return [];
    const figure = show(kind, value, problem, (own) => roomy(own, side));
    return `${NOUNS[kind] ?? `a ${side} for ${name}`} of at ${side === "max" ? "least" : "most"} ${figure}`;
  });
}

function describeWeights(problem: Problem, isSearched: boolean): Message {
  const { budget, maxAssets, minPosition } = problem;
  const { min, max } = budget;
  const others = boundTermsOf(problem).flatMap(({ term }) =>
    term === "bounds" ? [] : phrase` and ${control(term)}`,
  );
  const sum = phrase`no weights that sum to ${min === max ? min : `between ${min} and ${max}`} within their bounds${others}`;
  if (!isSearched) return sum;
  const count = maxAssets < Infinity ? phrase`, with ${control("maxAssets")} at ${maxAssets}` : [];
  const size = minPosition > 0 ? phrase`, with ${control("minPosition")} at ${minPosition}` : [];
  return phrase`${sum}${count}${size}${maxAssets < Infinity || minPosition > 0 ? "," : ""}`;
}

/**
 * The bounds and the budget take part in every conflict.
 * @param isSearched - Whether the limits on holdings do too.
 */
export function conflictError(
  problem: Problem,
  all: readonly Culprit[],
  isSearched = false,
): CrossfolioError {
  const culprits = all.filter(({ kind }) => kind !== "budget");
  const named = culprits
    .slice(0, CULPRITS_SHOWN)
    .flatMap((one, at) => phrase`${at > 0 ? ", " : ""}${describe(one, problem)}`);
  const more = culprits.length > CULPRITS_SHOWN ? ` and ${culprits.length - CULPRITS_SHOWN} more` : "";
  const limits = culprits.length > 0 ? phrase`the limits of ${named}${more}` : "the limits";
  const found =
    limitsOf(problem).length * culprits.length <= MOST_REMEDIED ? remedies(culprits, problem) : [];
  const remedy = found.length > 0 ? `it takes ${found.join(", or ")}` : "relax one";
  const conflicts = all.map(({ needed: _, ...side }): LimitSide => side);
  if (isSearched && problem.maxAssets < Infinity)
    conflicts.push({ kind: "holdings", name: "maxAssets", side: "max", limit: problem.maxAssets });
  return infeasible(phrase`${describeWeights(problem, isSearched)} meet ${limits}: ${remedy}`, conflicts);
}
