import type { Decision } from "./protocol.ts";

/** Whether a rebalance may be skipped. An asset that may no longer be held is sold, however little of it there is. */
export function isWithinBand(
  band: number | undefined,
  chosen: Float64Array,
  { holdings, eligible }: Decision,
): boolean {
  if (band === undefined || !holdings) return false;
  const mayStay = (i: number): boolean => chosen[i] !== 0 || holdings[i] === 0 || eligible.includes(i);
  return holdings.every((weight, i) => Math.abs(chosen[i] - weight) <= band && mayStay(i));
}
