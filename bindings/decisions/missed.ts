/** The limits that a decision's weights miss. */
import { listNames, type Warning } from "../data/errors.ts";
import { assetName } from "../data/table.ts";
import { boundTermsOf } from "../problem/bounds.ts";
import { allLimitsOf, excessOf, levelOf, limitsOf, unitOf } from "../problem/limits.ts";
import type { Missed } from "../problem/missed.ts";
import { entryOf, type Problem } from "../problem/problem.ts";
import type { Choice, Miss } from "./protocol.ts";

/** Solvers meet a limit far more closely, and drift misses it by far more. */
const MISS = 1e-9;

/** Of the limits on the weights alone. Those on trades count only with `holdings`. */
export function missedBy(
  weights: Float64Array,
  mandate: Problem,
  holdings: Float64Array | undefined,
): Missed[] {
  const problem = { ...mandate, current: holdings };
  const missed: Missed[] = [];
  for (const { kind, low, high, origin } of boundTermsOf(problem)) {
    for (let i = 0; i < weights.length; i++) {
      const level = weights[i] - entryOf(origin, i);
      const limit = Math.min(Math.max(level, entryOf(low, i)), entryOf(high, i));
      if (Math.abs(level - limit) > MISS)
        missed.push({ kind, name: assetName(problem.assets, i), limit, level });
    }
  }
  for (const limit of limitsOf(problem)) {
    const { kind, name, stated, offset } = limit;
    const level = levelOf(limit, weights) - offset;
    if (excessOf(stated, level) > MISS * unitOf(limit))
      missed.push({ kind, name, limit: level < stated.min ? stated.min : stated.max, level });
  }
  return missed;
}

/** Whether any of these has no price, and so was meant to hold. */
export function hasHardLimit(
  missed: readonly Missed[],
  problem: Problem,
  holdings: Float64Array | undefined,
): boolean {
  const soft = allLimitsOf({ ...problem, current: holdings }).filter(({ price }) => price < Infinity);
  return missed.some(({ kind, name }) => !soft.some((limit) => limit.kind === kind && limit.name === name));
}

/** A limit that gave way at one decision of a backtest. */
export interface DatedMiss extends Miss {
  /** The scored period at whose start the decision traded, counted from 0, and its date. */
  period: number;
  date?: string;
}

/** Collects what a run's decisions missed, and sums it up in one warning. */
export class MissLog {
  readonly missed: DatedMiss[] = [];
  readonly #counts = { halt: 0, conflict: 0 };
  readonly #names = new Set<string>();

  record({ missed = [], missesLimits }: Choice, period: number, date: string | undefined): void {
    for (const own of missed) this.missed.push({ period, ...(date && { date }), ...own });
    if (!missesLimits) return;
    this.#counts[missesLimits]++;
    for (const { name } of missed) this.#names.add(name);
  }

  warnings(decisions: number): Warning[] {
    const { halt, conflict } = this.#counts;
    if (halt + conflict === 0) return [];
    const place = decisions > 1 ? ` at ${halt + conflict} of ${decisions} decisions` : "";
    const causes = [
      conflict > 0 && "they conflicted",
      halt > 0 && "an asset without a price could not be traded",
    ];
    const names = this.#names.size > 0 ? `: ${listNames([...this.#names])} gave way` : "";
    const message = `the limits were not met${place}, as ${causes.filter(Boolean).join(", or ")}${names}`;
    return [{ code: "limit-missed", message }];
  }
}
