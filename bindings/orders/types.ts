/** The problem of orders, which knows of tax only as a charge on each share that is sold. */
import type { Warning } from "../data/errors.ts";
import type { Binding } from "../portfolios/types.ts";
import type { Column, Problem } from "../problem/problem.ts";

/** The lots of each asset in the order of sale. Those of asset i lie from `starts[i]` to `starts[i + 1]`. */
export interface Sales {
  starts: Int32Array;
  /** An asset's lots total its holding. */
  shares: Float64Array;
  /** Money a share, which is part of the loss but is not paid from the cash. A credit is negative. */
  charges: Float64Array;
  /** Money a share, toward `maxGain`. */
  gains: Float64Array;
  maxGain: number;
}

/** A rule of the caller's on one asset, which `binding` and errors show by its name. */
export interface Ban {
  column: number;
  /** The most shares that may be sold, and bought. Either may be infinite. */
  mostSold: number;
  mostBought: number;
  name: string;
}

/**
 * With V the cash plus the holdings' value, and w each holding's value after trading over V, the orders minimise
 * V·horizon·(riskAversion / 2·(w - b)ᵀS(w - b) - expectedReturnsᵀw) + costs + fees + charges.
 */
export interface OrderProblem {
  /** The terms, with a benchmark of weights. Their `current` is replaced by the weights of `held`. */
  problem: Problem;
  /** Positive, and such that V is. */
  prices: Float64Array;
  held: Float64Array;
  cash: number;
  /** 0 allows any fraction. */
  lotSize: Column;
  /** Whether it is the position that is a multiple of `lotSize`, rather than the trade. */
  roundsPositions?: boolean;
  minTrade: number;
  ticketFee: number;
  maxTrades: number;
  /** What must be left after costs and fees. Minus infinity allows any loan. */
  minCash: number;
  riskAversion: number;
  /** In periods. */
  horizon: number;
  sales?: Sales;
  bans?: readonly Ban[];
}

export type OrderLimitKind = Binding["kind"] | "cash" | "gain" | "trades" | "assets" | "position" | "ban";

/** One side of a limit, and where some trades put it. Cash and gains are in money. */
export interface LimitLevel {
  kind: OrderLimitKind;
  name: string;
  /** Its place in `groups`, `exposures` or `maxRisk`. */
  index?: number;
  side: "min" | "max";
  limit: number;
  level: number;
}

export interface OrderBinding extends Omit<LimitLevel, "level"> {
  /** The money that the loss would fall by for a unit more room, at the margin and were shares divisible. */
  shadowPrice: number;
}

/** What some trades come to. All is in money but the weights and the tracking error, which is per period. */
export interface Assessment {
  weights: Float64Array;
  trackingError: number;
  /** What is left after the trades, their costs and their fees. */
  cash: number;
  /** By asset: its trading cost and its fee. */
  costs: Float64Array;
  /** The parts of the loss. `holding` is what shorts, loans, uncertainty and soft limits cost, less the expected return. */
  parts: { risk: number; holding: number; costs: number; charges: number };
  loss: number;
  /** The limits that they miss, soft ones included. */
  missed: LimitLevel[];
  /** Those of them that are hard. */
  broken: LimitLevel[];
}

export interface FoundOrders extends Assessment {
  /** Signed shares: exactly `-held` where a position is closed. */
  trades: Float64Array;
  /** No orders that keep the limits have a loss lower by more than this. */
  gap: number;
  binding: OrderBinding[];
  warnings: Warning[];
  /** The branches that were searched. */
  nodes: number;
}
