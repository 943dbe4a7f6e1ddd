/** From monthly weights to the tallies of each block, and from tallies to metrics. */
import { log1p } from "../data/elementary.ts";
import type { Span, Table } from "../data/table.ts";
import { netReturn } from "../decisions/account.ts";
import type { MonthlyAccount } from "./account.ts";
import type { Block, Tally } from "./jobs.ts";
import { EMPTY_SPREAD, mergeSpreads, ratio, spreadOf, varianceOf } from "./statistics.ts";
import type { StudyMetrics } from "./types.ts";

/** For the months of all blocks. */
export interface MonthlyWeights {
  /** Months x assets. */
  weights: Float64Array;
  /** The columns among which 1/N shares each month. */
  eligible: readonly (readonly number[])[];
  account: Pick<MonthlyAccount, "traded" | "paid" | "carry">;
  /** The months in which no weights met the limits, with the names of those that gave way. */
  unmet?: ReadonlyMap<number, readonly string[]>;
  /** Those whose search ended before its proof. */
  unproved?: ReadonlySet<number>;
}

/**
 * Holds each month's weights on every row of that month, the first of which pays for its trades.
 * @returns `null` if a day loses everything, or has no finite return.
 */
export function tallyBlocks(
  returns: Table,
  blocks: readonly Block[],
  { weights, eligible, unmet, unproved, account }: MonthlyWeights,
): Tally[] | null {
  const width = returns.assets.length;
  const scratch = new Float64Array(Math.max(...blocks.map(({ start, end }) => end - start)));
  const tallies: Tally[] = [];
  let offset = 0;
  for (const { months } of blocks) {
    const distances: number[] = [];
    let days = 0;
    let traded = 0;
    let unmetMonths = 0;
    let unprovedMonths = 0;
    const missed: string[] = [];
    for (const month of months) {
      writeReturns(returns.values, width, month, weights, offset, scratch, days);
      const carry = account.carry[offset / width];
      if (carry > 0) for (let day = days; day < days + month.end - month.start; day++) scratch[day] -= carry;
      scratch[days] = netReturn(scratch[days], account.paid[offset / width]);
      traded += account.traded[offset / width];
      const names = unmet?.get(offset / width);
      if (names) unmetMonths++;
      if (names) missed.push(...names.filter((name) => !missed.includes(name)));
      if (unproved?.has(offset / width)) unprovedMonths++;
      distances.push(distanceFromEqual(weights, offset, width, eligible[offset / width]));
      days += month.end - month.start;
      offset += width;
    }
    if (!takeLogarithms(scratch, days)) return null;
    const all = spreadOf(scratch, days);
    const losses = spreadOf(scratch, keepLosses(scratch, days));
    const tally = [all, losses, spreadOf(new Float64Array(distances)), traded] as const;
    if (missed.length > 0) tallies.push([...tally, unmetMonths, unprovedMonths, missed]);
    else if (unprovedMonths > 0) tallies.push([...tally, unmetMonths, unprovedMonths]);
    else tallies.push(unmetMonths > 0 ? [...tally, unmetMonths] : tally);
  }
  return tallies;
}

/** Four days at a time, which share each weight and do not wait on one another. The last day repeats to fill up. */
function writeReturns(
  values: Float64Array,
  width: number,
  { start, end }: Span,
  weights: Float64Array,
  offset: number,
  out: Float64Array,
  at: number,
): void {
  const last = end - 1;
  const shift = at - start;
  for (let a = start; a < end; a += 4) {
    const b = Math.min(a + 1, last);
    const c = Math.min(a + 2, last);
    const d = Math.min(a + 3, last);
    const rowA = a * width;
    const rowB = b * width;
    const rowC = c * width;
    const rowD = d * width;
    let sumA = 0;
    let sumB = 0;
    let sumC = 0;
    let sumD = 0;
    for (let i = 0; i < width; i++) {
      const weight = weights[offset + i];
      sumA += weight * values[rowA + i];
      sumB += weight * values[rowB + i];
      sumC += weight * values[rowC + i];
      sumD += weight * values[rowD + i];
    }
    out[shift + a] = sumA;
    out[shift + b] = sumB;
    out[shift + c] = sumC;
    out[shift + d] = sumD;
  }
}

function distanceFromEqual(
  weights: Float64Array,
  offset: number,
  width: number,
  eligible: readonly number[],
): number {
  const equal = 1 / eligible.length;
  let distance = 0;
  for (let i = 0, next = 0; i < width; i++) {
    const isEligible = next < eligible.length && eligible[next] === i;
    distance += Math.abs(weights[offset + i] - (isEligible ? equal : 0));
    next += +isEligible;
  }
  return distance;
}

function takeLogarithms(returns: Float64Array, count: number): boolean {
  for (let i = 0; i < count; i++) {
    if (!(returns[i] > -1 && returns[i] < Infinity)) return false;
    returns[i] = log1p(returns[i]);
  }
  return true;
}

/** Moves the negative values to the front and counts them, without a branch: their order is a coin toss. */
function keepLosses(returns: Float64Array, count: number): number {
  let losses = 0;
  for (let i = 0; i < count; i++) {
    const value = returns[i];
    returns[losses] = value;
    losses += +(value < 0);
  }
  return losses;
}

/** Pools the days of some blocks. */
export function metricsOf(
  tallies: readonly Tally[],
  blocks: readonly number[],
  periodsPerYear: number,
): StudyMetrics {
  let returns = EMPTY_SPREAD;
  let losses = EMPTY_SPREAD;
  let distances = EMPTY_SPREAD;
  let traded = 0;
  for (const block of blocks) {
    traded += tallies[block][3] ?? Number.NaN;
    returns = mergeSpreads(returns, tallies[block][0]);
    losses = mergeSpreads(losses, tallies[block][1]);
    distances = mergeSpreads(distances, tallies[block][2]);
  }
  const mean = periodsPerYear * returns[1];
  const variance = periodsPerYear * (varianceOf(returns) ?? 0);
  const lossVariance = varianceOf(losses);
  const volatility = Math.sqrt(variance);
  const downsideDeviation = lossVariance === null ? null : Math.sqrt(periodsPerYear * lossVariance);
  return {
    mean,
    volatility,
    sharpe: ratio(mean, volatility),
    downsideDeviation,
    sortino: ratio(mean, downsideDeviation),
    certaintyEquivalent: mean - variance / 2,
    distanceFromEqual: distances[1],
    turnover: Number.isNaN(traded) ? null : (periodsPerYear * traded) / returns[0],
  };
}
