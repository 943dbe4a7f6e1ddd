/** Few holdings, and none too small. These terms are not convex, so the solver searches by branch and bound. */
import { checkInteger, checkNonNegative } from "../../data/checks.ts";
import { CrossfolioError } from "../../data/errors.ts";
import { control, phrase } from "../../data/message.ts";
import { conflictError } from "../conflict.ts";
import { type Definitions, lacks, ROUNDING } from "../definition.ts";
import { entryOf, type Problem } from "../problem.ts";
import { firmBounds } from "./bounds.ts";

export interface HoldingsOptions {
  /** At most this many weights are not 0. */
  maxAssets?: number;
  /** Each weight that is not 0 is at least this in size. */
  minPosition?: number;
  /** The effort of the search for those two. It is a count, so that the answer does not depend on the machine. */
  maxNodes?: number;
}

/** The bounds may force some assets in, and their caps may need many to fill the budget. */
function checkRoom(problem: Problem): void {
  const { count, budget, maxAssets, relax } = problem;
  if (relax.includes("maxAssets")) return;
  const { low, high } = firmBounds(problem);
  const columns = Array.from({ length: count }, (_, i) => i);
  const forced = columns.filter((i) => entryOf(low, i) > 0 || entryOf(high, i) < 0).length;
  let [filling, total] = [0, 0];
  for (const cap of Float64Array.from(columns, (i) => entryOf(high, i))
    .sort()
    .reverse()) {
    if (total >= budget.min - ROUNDING || relax.includes("budget")) break;
    total += cap;
    filling++;
  }
  const least = Math.max(forced, filling);
  if (least <= maxAssets) return;
  const fault = phrase`${control("maxAssets")} is ${maxAssets}`;
  throw new CrossfolioError(
    "infeasible",
    phrase`${fault}, but within the bounds it takes at least ${least} assets`,
    { conflicts: [{ kind: "holdings", name: "maxAssets", side: "max", limit: maxAssets }] },
  );
}

/** The holdings that are too many must be sold, and the budget filled again. A search would try every choice to show that. */
function checkTurnover(problem: Problem): void {
  const { current, maxAssets, budget, maxTurnover: limit, soft, relax } = problem;
  if (
    soft.maxTurnover < Infinity ||
    relax.some((term) => ["maxTurnover", "budget", "maxAssets"].includes(term))
  )
    return;
  const held = current?.filter((weight) => weight !== 0).sort((a, b) => Math.abs(b) - Math.abs(a));
  if (!held || held.length <= maxAssets) return;
  const total = (weights: Float64Array): number => weights.reduce((sum, weight) => sum + Math.abs(weight), 0);
  const least =
    total(held.subarray(maxAssets)) + Math.max(0, budget.min - total(held.subarray(0, maxAssets)));
  if (least <= limit + ROUNDING) return;
  const turnover = {
    kind: "turnover",
    name: "maxTurnover",
    side: "max",
    limit,
    needed: () => least,
  } as const;
  throw conflictError(problem, [turnover], true);
}

export const HOLDINGS: Definitions<HoldingsOptions> = {
  maxAssets: {
    flag: { kind: "count", help: "the most assets to hold" },
    resolve(most, problem) {
      problem.maxAssets = most === Infinity ? most : checkInteger("maxAssets", most, 1);
    },
    check(problem) {
      checkRoom(problem);
      checkTurnover(problem);
    },
  },

  minPosition: {
    flag: { kind: "weight", help: "the least size of a weight that is not 0" },
    resolve(least, problem) {
      problem.minPosition = checkNonNegative("minPosition", least);
    },
  },

  maxNodes: {
    flag: {
      kind: "count",
      help: "the effort of the search that those two need, or that proves transfer's mix",
    },
    resolve(most, problem, { terms }) {
      if ((terms.maxAssets ?? terms.minPosition) === undefined)
        throw lacks("maxNodes", phrase`${control("maxAssets")} or ${control("minPosition")}`);
      problem.maxNodes = checkInteger("maxNodes", most, 1, 2 ** 31 - 1);
    },
  },
};
