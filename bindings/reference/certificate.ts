/**
 * Checks an answer without solving for one: how far it breaks a limit, and how much better any portfolio could be
 * by the Lagrangian whose multipliers are its shadow prices.
 */
import { boundTermsOf, tightest } from "../problem/bounds.ts";
import { excessOf } from "../problem/limits.ts";
import { entryOf, type LimitTerm, onChosenAssets } from "../problem/problem.ts";
import { checkRisk } from "../problem/risk.ts";
import { largest, sum } from "./algebra.ts";
import {
  doubtedGainOf,
  geometricMeanOf,
  netGainOf,
  type Objective,
  OPTIMAL,
  ownDeviationOf,
  type Setting,
  scenarioRiskOf,
  slopesOf,
  summedVolatilityOf,
  weighsRows,
} from "./figures.ts";
import { boundsGauge, type Claim, excessesOf, type Gauge, gaugesOf, rowPart } from "./gauges.ts";
import { type Box, boundOf, budgetPrice, correctedBound, type Part, priced } from "./lagrangian.ts";

/** Both figures are free of scale. */
export interface Verdict {
  /** The largest violation of a hard limit. A miss under `relax` is one unless the answer brings its proof. */
  infeasibility: number;
  /**
   * The most that the objective could still gain, with the assets that `maxAssets` or `minPosition` chose, or that
   * a miss under `relax` could still fall.
   */
  gap: number;
  /** Whether both are within rounding: 1e-9 and 1e-7. */
  isProved: boolean;
}

export const FEASIBLE = 1e-9;

export interface Answer extends Claim {
  /** Where the objective weighs a risk of scenarios. */
  scenarioWeights: ArrayLike<number> | undefined;
  leastMisses: readonly (Claim & { term: LimitTerm })[];
}

/** The total by which each term may be missed. It is infinite for one that is dropped, and absent for one that stands. */
type Allowances = ReadonlyMap<LimitTerm | undefined, number>;

/** What is maximised: its parts, the price of its mean, and a gain too small to matter. */
interface Goal {
  parts: Part[];
  meanPrice: number;
  enough: number;
  /** The term whose total miss it is. */
  term?: LimitTerm;
  isRatio?: boolean;
}

const shareOf = ({ excess, size }: Pick<Gauge, "excess" | "size">): number =>
  excess <= 0 ? 0 : excess / size;

const isHard = ({ penalty }: Gauge): boolean => penalty === Infinity;

/** The limits that have no price, with each term of bounds as one. */
const hardGauges = ({ problem }: Setting, claim: Claim, gauges: readonly Gauge[]): Gauge[] => [
  ...gauges.filter(isHard),
  ...boundTermsOf(problem).map((term) => boundsGauge(term, claim)),
];

const totalExcessOf = (gauges: readonly Gauge[]): number =>
  gauges.reduce((total, { excess, weight }) => total + weight * excess, 0);

/** A term's total miss, and what that is a share of. */
function missOf(term: LimitTerm, hard: readonly Gauge[]): Pick<Gauge, "excess" | "size"> {
  const own = hard.filter((gauge) => gauge.term === term);
  return {
    excess: totalExcessOf(own),
    size: own.reduce((most, { size }) => Math.max(most, size), 0),
  };
}

function infeasibilityOf(
  { problem }: Setting,
  weights: Float64Array,
  gauges: readonly Gauge[],
  allowed: Allowances,
): number {
  const { maxAssets, minPosition, relax } = problem;
  const held = weights.filter((weight) => weight !== 0);
  return [
    ...boundTermsOf(problem).map((term) => (allowed.has(term.term) ? 0 : largest(excessesOf(term, weights)))),
    ...gauges.map((gauge) => (isHard(gauge) && !allowed.has(gauge.term) ? shareOf(gauge) : 0)),
    // How many assets it takes rests on the search, as their choice does.
    relax.includes("maxAssets") ? 0 : held.length - maxAssets,
    ...held.map((weight) => minPosition - Math.abs(weight)),
  ].reduce((worst, violation) => Math.max(worst, violation), 0);
}

/** Infinite bounds end at `reach`, twice the answer's size, as a convex problem with no better point nearby has none. */
function boxOf(
  { problem, model, budgets }: Setting,
  weights: Float64Array,
  allowed: Allowances,
  reach: number,
): Box {
  const standing = boundTermsOf(problem).filter(({ term }) => !allowed.has(term));
  const { low, high } = onChosenAssets({ ...problem, ...tightest(standing, problem.count) }, weights);
  // Risk parity sells nothing short, and leaves out an asset without a budget.
  const isFixed = (i: number): boolean => model.isConstant[i] || budgets?.[i] === 0;
  return {
    weights,
    low: weights.map((weight, i) => (isFixed(i) ? weight : Math.max(entryOf(low, i), budgets ? 0 : -reach))),
    high: weights.map((weight, i) => (isFixed(i) ? weight : Math.min(entryOf(high, i), reach))),
  };
}

/** A limit that may be passed, where a unit of excess costs `most`. */
const yielding = ({ part, excess }: Pick<Gauge, "part" | "excess">, most: number): Part =>
  priced({ ...part, most, worth: most * excess, isFixed: excess > FEASIBLE }, part.price);

/** A term that may be missed by a total is one more limit. Its price is the highest of its limits'. */
function relaxedParts(own: readonly Gauge[], allowance: number, price: number | undefined): Part[] {
  const most =
    price ?? own.reduce((top, { part, weight }) => Math.max(top, Math.abs(part.price) / weight), 0);
  const unused = allowance - totalExcessOf(own);
  return own.map((gauge, at) => {
    const part = yielding(gauge, most * gauge.weight);
    return at > 0 ? part : { ...part, worth: most * (gauge.weight * gauge.excess + unused) };
  });
}

/** The margin is a soft limit of 1 on the sum of the weights, and a fixed budget of 1 is not listed as binding. */
function sumParts(
  { problem }: Setting,
  claim: Claim,
  others: Part[],
  box: Box,
  meanPrice: number,
  isStanding: boolean,
): Part[] {
  const { count, budget, costs } = problem;
  const coefficients = new Float64Array(count).fill(1);
  const parts: Part[] = [];
  if (costs?.margin) {
    const limit = { coefficients, min: -Infinity, max: 1 };
    const total = sum(claim.weights);
    const price =
      Math.abs(total - 1) <= FEASIBLE ? Math.max(0, budgetPrice(others, box)) : total > 1 ? Infinity : 0;
    const part = { ...rowPart(limit, claim.weights), price };
    parts.push(yielding({ part, excess: excessOf(limit, total) }, meanPrice * costs.margin));
  }
  if (isStanding && budget.min === budget.max && !claim.binding.some(({ kind }) => kind === "budget")) {
    const price = budgetPrice([...others, ...parts], box);
    parts.push({
      ...rowPart({ coefficients, ...budget }, claim.weights),
      price,
      room: { below: 0, above: 0 },
    });
  }
  return parts;
}

/** The most that any portfolio within the limits and the allowances can gain on a claim. */
function gainOn(
  setting: Setting,
  claim: Claim,
  gauges: readonly Gauge[],
  allowed: Allowances,
  goal: Goal,
): number {
  const { weights, binding } = claim;
  if (binding.some(({ shadowPrice }) => shadowPrice < 0)) return Infinity;
  const size = sum(weights.map(Math.abs));
  // A ratio has no scale, so what is near to small weights is as small as they are.
  const reach = 2 * (size + (goal.isRatio && size > 0 ? Math.min(size, 1) : 1));
  const box = boxOf(setting, weights, allowed, reach);
  const limits = gauges.flatMap((gauge) => {
    if (!isHard(gauge)) return yielding(gauge, goal.meanPrice * gauge.penalty);
    return allowed.has(gauge.term) || !gauge.isListed ? [] : gauge.part;
  });
  const hard = allowed.size > 0 ? hardGauges(setting, claim, gauges) : [];
  for (const [term, allowance] of allowed) {
    const own = hard.filter((gauge) => gauge.term === term);
    // Each limit on a risk keeps the share of the miss that it was found to need.
    if (term === "maxRisk" && term !== goal.term && allowance < Infinity)
      limits.push(...own.flatMap((gauge) => relaxedParts([gauge], gauge.excess, undefined)));
    else if (allowance < Infinity)
      limits.push(...relaxedParts(own, allowance, term === goal.term ? 1 : undefined));
  }
  // The margin comes off every mean, so its price rests on theirs.
  const means = limits.filter(({ isMean }) => isMean);
  if (setting.problem.costs?.margin) for (const part of means) part.isFixed = true;
  const meanPrice = means.reduce((total, { price }) => total + price, goal.meanPrice);
  const parts = [...goal.parts, ...limits];
  parts.push(...sumParts(setting, claim, parts, box, meanPrice, !allowed.has("budget")));
  const bound = boundOf(parts, box);
  if (!(bound > goal.enough && bound < Infinity)) return bound;
  const doubt = parts.reduce((total, { price, doubt = 0 }) => total + price * doubt, 0);
  const enough = { bound: goal.enough, slope: goal.enough / (reach * weights.length) };
  return Math.min(bound, correctedBound(parts, box, doubt, enough));
}

/** How much the objective could gain, as a share of its terms. */
function objectiveGap(
  setting: Setting,
  objective: Objective,
  answer: Answer,
  gauges: readonly Gauge[],
  allowed: Allowances,
  play = 0,
): number {
  const { weights, scenarioWeights } = answer;
  const penalty = gauges.reduce((total, one) => total + (isHard(one) ? 0 : one.penalty * one.excess), 0);
  const other = setting.budgets
    ? geometricMeanOf(setting.budgets, weights, play)
    : objective.kind === "max-diversification" && summedVolatilityOf(setting.model, weights);
  const gain = other || doubtedGainOf(netGainOf(setting, weights), setting.problem, weights, penalty);
  const risk = weighsRows(objective)
    ? scenarioRiskOf(setting, checkRisk(objective.risk), weights, scenarioWeights)
    : ownDeviationOf(setting, objective, weights);
  const slopes = slopesOf(objective, gain, risk);
  const parts: Part[] = [
    { ...gain.tangent, price: slopes.gain },
    { ...risk.tangent, price: slopes.risk },
  ];
  // A ratio is itself the price of its risk, so a change in that price adds as much to the bound.
  if (slopes.isRatio)
    parts.push({ ...risk.tangent, price: 0, room: { below: risk.value, above: risk.value } });
  const goal = {
    parts,
    meanPrice: other ? 0 : slopes.gain,
    enough: OPTIMAL * slopes.size,
    isRatio: slopes.isRatio,
  };
  const slack = (slopes.risk && slopes.risk * risk.slack) + (gain.slack && slopes.gain * gain.slack);
  const bound = slack + gainOn(setting, answer, gauges, allowed, goal);
  const most = Math.min(Number.isNaN(bound) ? Infinity : bound, slopes.most);
  const gap = most === 0 ? 0 : most < Infinity ? most / slopes.size : Infinity;
  if (!setting.budgets || play > 0 || gap <= OPTIMAL) return gap;
  // At a tiny weight the tangent is so steep that its last digits would promise a large gain far away.
  return Math.min(gap, objectiveGap(setting, objective, answer, gauges, allowed, OPTIMAL / 4));
}

/** How much less a term could be missed by, with the more willing ones dropped, as a share of its size. */
function missGap(setting: Setting, claim: Answer["leastMisses"][number], allowed: Allowances): number {
  const { relax } = setting.problem;
  const { term } = claim;
  const gauges = gaugesOf(setting, claim).filter(isHard);
  const { excess, size } = missOf(term, hardGauges(setting, claim, gauges));
  const own = new Map(allowed).set(term, excess);
  for (const willing of relax.slice(0, relax.indexOf(term))) own.set(willing, Infinity);
  const least =
    excess - gainOn(setting, claim, gauges, own, { parts: [], meanPrice: 0, enough: OPTIMAL * size, term });
  return shareOf({
    excess: (allowed.get(term) as number) - (Number.isNaN(least) ? 0 : Math.max(0, least)),
    size,
  });
}

export function judge(setting: Setting, objective: Objective, answer: Answer): Verdict {
  const gauges = gaugesOf(setting, answer, objective);
  const proofs = answer.leastMisses.filter(
    ({ term }) => setting.problem.relax.includes(term) && term !== "maxAssets",
  );
  const hard = proofs.length > 0 ? hardGauges(setting, answer, gauges) : [];
  const allowed: Allowances = new Map(proofs.map(({ term }) => [term, missOf(term, hard).excess]));
  const infeasibility = infeasibilityOf(setting, answer.weights, gauges, allowed);
  const gap = proofs.reduce(
    (most, proof) => Math.max(most, missGap(setting, proof, allowed)),
    objectiveGap(setting, objective, answer, gauges, allowed),
  );
  return { infeasibility, gap, isProved: infeasibility <= FEASIBLE && gap <= OPTIMAL };
}
