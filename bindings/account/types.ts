import type { Warning } from "../data/errors.ts";
import type { LimitLevel, OrderBinding } from "../orders/types.ts";
import type { Estimator, ReturnsOrModel } from "../portfolios/types.ts";
import type { ByAsset, Member } from "../problem/by-asset.ts";
import type { Terms } from "../problem/terms.ts";

/** Shares that were bought together. Any further fields are carried along. */
export interface TaxLot {
  /** A name, or a column counted from 0. */
  asset: Member;
  /** Negative if short, which needs a policy without `tax`. */
  shares: number;
  /** Of one share. Needed with `tax`. */
  cost?: number;
  /** The start of the holding period, as YYYY-MM-DD. Needed with `tax`. */
  date?: string;
  /** Orders repeat it. */
  id?: string | number;
  /** Set on shares that replaced others in a wash sale, which moves `date` back: the day of their purchase. */
  purchased?: string;
}

/** A recent trade of the account, or of another in the same household. */
export interface Trade {
  asset: Member;
  date: string;
  /** Negative for a sale. */
  shares: number;
  /** What a sale realized in all, in money: negative for a loss. Needed with `tax`. */
  gain?: number;
  /** Set on a sale whose `gain` hides that some of its lots were sold at a loss. */
  hasLoss?: boolean;
  /**
   * The shares of a purchase that are held in another account, and can still replace others in a wash sale.
   * Default: all but those of this account's lots of the same asset and day.
   */
  replaceable?: number;
}

export interface Account {
  /** With deposits; negative for a withdrawal. */
  cash: number;
  lots: readonly TaxLot[];
  /** Only `tax` reads them, and only those of the last 30 days. */
  trades?: readonly Trade[];
  /** Its fields override those of the policy that is passed. `null` unsets one, so `tax: null` exempts the account. */
  policy?: { [Field in keyof Policy]?: Policy[Field] | null };
  /** These two are carried along. */
  id?: string | number;
  name?: string;
}

export interface Market {
  /** The day of the trades, as YYYY-MM-DD. Default: the last date of the returns. Needed with `tax`. */
  date?: string;
  /** Of every asset of the model, in the currency of the cash. A record may name others too. */
  prices: ByAsset;
  /** Returns, moments or a factor model. Its mean is not used. */
  model: ReturnsOrModel;
  /** For returns. Default `"ledoit-wolf"`, as the sample covariance understates an optimized tracking error. */
  estimator?: Estimator;
  /** Skips the check that a given covariance matrix is finite, symmetric and positive semidefinite. */
  assumeValid?: boolean;
}

/** A model of US capital gains tax. It is no tax advice. */
export interface Tax {
  /** On lots held for a year or less, such as 0.408. */
  shortRate: number;
  longRate: number;
  /** Which lots of an asset are sold first. Default `"least-tax"`. */
  lotOrder?: "least-tax" | "fifo";
  /** The share of a loss's credit that counts. Default 1; 0 harvests nothing. */
  lossValue?: number;
  /** The most that the orders may realize, in money and net of their losses. */
  maxGain?: number;
}

/** Any term of a mandate is met by the orders themselves. `budget` limits nothing unless it is given. */
export interface Policy extends Omit<Terms, "benchmark" | "current"> {
  /** The weights to track: an index, a model portfolio, or an optimizer's answer. */
  benchmark: ByAsset;
  /** Default 100, at which a tracking error of 1% a year is worth 0.5% of the account. */
  riskAversion?: number;
  /** The periods over which risk and return are weighed against costs and tax. Default: a year. */
  horizon?: number;
  /** Default: found from the dates of the returns. */
  periodsPerYear?: number;
  /** A trade is a multiple of this many shares, unless it closes a position. Default 1; 0 allows any fraction. */
  lotSize?: number | ByAsset;
  /** The least value of a trade, unless it closes a position. */
  minTrade?: number;
  /** Money for each asset that is traded. */
  ticketFee?: number;
  /** The most assets that may be traded. */
  maxTrades?: number;
  /** Money that must be left after costs and fees. Default 0; less allows a loan. Tax is reported, not paid. */
  minCash?: number;
  /** An account that is within its limits is left alone unless the loss falls by more than this. */
  minBenefit?: number;
  tax?: Tax;
  /** Lists of names that count as one asset in wash sales, such as share classes. Needs `tax`. */
  identical?: readonly (readonly Member[])[];
  /** The effort of the search. It is a count, so that the answer does not depend on the machine. */
  maxNodes?: number;
}

/** The part of a lot that an order sells, or buys back if it is short. */
export interface ClosedLot extends Pick<TaxLot, "cost" | "date" | "id"> {
  /** Positive. */
  shares: number;
  /** In money, before any wash sale. Absent if the lot has no cost. */
  gain?: number;
  /** Absent if the lot has no date. */
  term?: "short" | "long";
  /** The part of its loss that a wash sale disallows, if any. */
  disallowed?: number;
}

export interface Order {
  asset: string;
  /** Negative for a sale. */
  shares: number;
  price: number;
  /** shares x price, so negative for a sale. */
  value: number;
  /** Its trading cost and its fee. */
  cost: number;
  /** Those that it closes, in the order of sale. */
  lots?: ClosedLot[];
}

/** What the orders realize, in money. Gains are net of the losses that are allowed. */
export interface Realized {
  shortGain: number;
  longGain: number;
  /** Losses that wash sales move into the cost of other shares. */
  disallowed: number;
  /** Negative for a credit, and 0 without `tax`. */
  due: number;
}

/** Plain data, which survives JSON. Lists by asset are in the order of the model. */
export interface Rebalanced {
  /** Signed shares, by asset. */
  trades: number[];
  /** The trades that are not 0. */
  orders: Order[];
  /** The account afterwards: the next call's input. */
  account: Account & { trades: Trade[] };
  /** Before trading: the cash, plus the value of the holdings that the model has. */
  worth: number;
  /** Each holding's value after trading, over `worth`. */
  weights: number[];
  /** Per period. */
  trackingError: number;
  /** Where the length of a year is known. */
  yearly?: { trackingError: number };
  periodsPerYear?: number;
  /** What is left after the trades, their costs and their fees. */
  cash: number;
  /** Trading costs and fees, in all. */
  costs: number;
  tax: Realized;
  /** What the orders minimise, in money: risk less expected return over the horizon, plus costs, fees and tax. */
  loss: number;
  /** The proof: no orders that keep the limits have a loss lower by more than this. */
  gap: number;
  /** The same figures without any trade. Absent where everything is withdrawn. */
  asHeld?: { trackingError: number; loss: number };
  /** The limits that the orders have reached. */
  binding: OrderBinding[];
  /** The limits that gave way. */
  missed: LimitLevel[];
  warnings: Warning[];
}

/** What a change to one trade would add to each part of the loss, in money. */
export interface Step {
  /** Added to the trade. */
  shares: number;
  /** With expected returns, and what else the terms charge for holding. */
  risk: number;
  cost: number;
  tax: number;
  /** The sum of the three. */
  loss: number;
  /** The name of a limit that forbids the change, if one does. */
  limit?: string;
}

export interface Explanation {
  asset: string;
  /** The shares that the orders trade. */
  trade: number;
  /** The next larger and the next smaller trade that `lotSize` and `minTrade` allow. */
  more: Step;
  less: Step;
}
