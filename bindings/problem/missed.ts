/** Limits as results and errors name them. */
import type { BoundTerm } from "./bounds.ts";
import type { AnyLimit } from "./limits.ts";

/** One side of a limit, in the measure in which it was given. */
export interface NamedLimit {
  kind: BoundTerm["kind"] | AnyLimit["kind"] | "holdings";
  /** That of the asset, the group, the exposure or the risk, or else that of the option, such as `maxTurnover`. */
  name: string;
  /** Its place in `groups`, `exposures` or `maxRisk`. */
  index?: number;
  side: "min" | "max";
  limit: number;
}

/** A limit that gave way, at its price or under `relax`. */
export interface Missed extends Pick<NamedLimit, "kind" | "name" | "limit"> {
  /** What the portfolio has instead. */
  level: number;
}
