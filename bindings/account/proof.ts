/** When a gap counts as a proof, and what is said of one that does not. */
import type { Warning } from "../data/errors.ts";
import { control, phrase, worded } from "../data/message.ts";

/** Within 0.01 basis points of the account. */
export const isProved = (gap: number, worth: number): boolean => gap <= 1e-6 * Math.max(0, worth);

export function unprovedWarning(gap: number, worth: number): Warning {
  const size = `${Number(gap.toPrecision(3))}, or ${Number(((1e4 * gap) / worth).toPrecision(2))} basis points`;
  const advice = phrase`raise ${control("maxNodes")} to search longer`;
  return {
    code: "unproved",
    ...worded(phrase`other orders may have a loss lower by up to ${size} of the account: ${advice}`),
  };
}
