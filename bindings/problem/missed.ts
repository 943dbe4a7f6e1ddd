/** Limits as results and errors name them. */
import type { NamedLimit } from "../data/errors.ts";
import { assetName } from "../data/table.ts";
import type { BoundTerm } from "./bounds.ts";
import type { AnyLimit } from "./limits.ts";
import { entryOf, type Problem } from "./problem.ts";

export type LimitKind = BoundTerm["kind"] | AnyLimit["kind"] | "holdings";

export type LimitSide = NamedLimit<LimitKind>;

/** A limit that gave way, at its price or under `relax`. */
export interface Missed extends Pick<LimitSide, "kind" | "name" | "limit"> {
  /** What the portfolio has instead. */
  level: number;
}

export function sideOf(
  { kind, name, index, stated }: Pick<AnyLimit, "kind" | "name" | "index" | "stated">,
  side: LimitSide["side"],
): LimitSide {
  const limit = stated[side];
  return index === undefined ? { kind, name, side, limit } : { kind, name, index, side, limit };
}

export const boundSideOf = (
  term: BoundTerm,
  side: LimitSide["side"],
  { assets }: Problem,
  column: number,
): LimitSide => ({
  kind: term.kind,
  name: assetName(assets, column),
  side,
  limit: entryOf(side === "min" ? term.low : term.high, column),
});
