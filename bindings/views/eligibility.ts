import { counted } from "../csv/wording.ts";
import type { Census } from "../data/liveness.ts";
import type { Optional } from "./view.ts";

/** Says nothing where every asset could be held throughout. */
export function describeEligibility({ joined, left, neverHeld }: Census): Optional<string> {
  return (
    joined + left + neverHeld > 0 &&
    `${counted(joined, "asset")} joined the eligible ones, ${left} left, and ${neverHeld} ${neverHeld === 1 ? "was" : "were"} never held.`
  );
}
