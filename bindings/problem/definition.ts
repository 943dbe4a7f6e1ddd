/** What it takes to define a term of a mandate. The definitions are in `terms/`. */
import { checkNonNegative } from "../data/checks.ts";
import { CrossfolioError } from "../data/errors.ts";
import { type Control, control, type Message, phrase } from "../data/message.ts";
import type { Shape } from "../data/table.ts";
import type { ByAsset, Member } from "./by-asset.ts";
import type { LimitSide } from "./missed.ts";
import type { Problem } from "./problem.ts";

/** Where terms are used. */
export interface Context<Given = object> {
  /** All that was given, for a term that leans on another. */
  terms: Given;
  /** Moments have no rows. */
  shape: Shape;
  /** In a backtest or study, the periods between decisions. Each decision then brings the weights held. */
  interval: number | undefined;
}

/** Rewrites the parts of a term that speak of single assets. */
export interface AssetMapper {
  values(values: ByAsset): ByAsset;
  /** For weights, as of an index: where some assets are left out, those that remain share their weight. */
  shares(weights: ByAsset): ByAsset;
  members(members: readonly Member[]): Member[];
}

/** How the command line reads a term. `cli/terms.ts` has one reader for each. */
export type FlagKind =
  | "count"
  | "number"
  | "share"
  | "weight"
  | "range"
  | "yearly-mean"
  | "yearly-volatility"
  | "weights"
  | "costs"
  | "yearly-costs"
  | "yearly-uncertainties"
  | "impact"
  | "sides"
  | "risk-limits"
  | "prices"
  | "term-names"
  | "yearly-means"
  | "bounds"
  | "groups"
  | "exposures"
  | "benchmark";

export interface Definition<Value, Given = object> {
  /** The flag has the term's name. */
  flag: { kind: FlagKind; help: string };
  /** Checks the value, and writes it into the problem by column. */
  resolve(value: Value, problem: Problem, context: Context<Given>): void;
  /** Refuses what plainly cannot be met, once all terms are in. The solver finds subtler conflicts. */
  check?(problem: Problem): void;
  /** Whether it may name assets that the data lacks. */
  isOpen?: boolean;
  /** For a term that may speak of single assets. What is malformed passes through, for `resolve` to refuse. */
  mapAssets?(value: Value, mapper: AssetMapper): Value;
}

/** A definition for each of some terms. */
export type Definitions<Given> = {
  [Name in keyof Given]-?: Definition<NonNullable<Given[Name]>, Given>;
};

/** Lets three caps of 1/3 total 1. */
export const ROUNDING = 1e-12;

/** A total as a message shows it, without the noise of its last digits. */
export const rounded = (total: number): number => Number(total.toPrecision(10));

export const infeasible = (
  message: string | Message,
  conflicts: readonly LimitSide[] = [],
): CrossfolioError => new CrossfolioError("infeasible", message, { conflicts });

export const lacks = (term: string, needed: Control | Message): CrossfolioError =>
  new CrossfolioError("option", phrase`${control(term)} has no meaning without ${needed}`);

/** A limit without a price is hard. */
export const checkPrice = (name: string, price: unknown = Infinity): number =>
  price === Infinity ? price : checkNonNegative(name, price);

export function checkHoldings(term: string, { terms, interval }: Context): void {
  if (Reflect.get(terms, "current") === undefined && interval === undefined)
    throw lacks(term, phrase`${control("current")}, the weights held now`);
}
