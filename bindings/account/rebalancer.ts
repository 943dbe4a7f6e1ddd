/** An account that is rebalanced at each decision of a backtest. */
import { yearBefore } from "../data/calendar.ts";
import { checkNonNegative, checkPositive } from "../data/checks.ts";
import { CrossfolioError } from "../data/errors.ts";
import { control, phrase } from "../data/message.ts";
import { isTable, rowCount } from "../data/table.ts";
import { Account as WeightAccount } from "../decisions/account.ts";
import { isWithinBand } from "../decisions/band.ts";
import { chargesOf } from "../decisions/charges.ts";
import { sumOf, TermCutter } from "../decisions/cut-terms.ts";
import { Timeline } from "../decisions/dated.ts";
import { rowsWithFactors } from "../decisions/factors.ts";
import { FitLog } from "../decisions/fit-log.ts";
import { excerptOf } from "../decisions/market.ts";
import type { Choice, Decision, Remarks, Run } from "../decisions/protocol.ts";
import { isConflict, isStall, placedError } from "../decisions/solve.ts";
import { factorModel } from "../models/factor-model.ts";
import { varianceOf } from "../orders/risk.ts";
import type { Estimator } from "../portfolios/types.ts";
import { type ByAsset, checkFurtherNames, isByAsset, resolveByAsset } from "../problem/by-asset.ts";
import type { LimitTerm } from "../problem/problem.ts";
import { scopeOf } from "../strategies/scope.ts";
import type { AnySpec, DatedOptions } from "../strategies/types.ts";
import { checkAccount } from "./checks.ts";
import { type Derived, deriveMarket } from "./derive.ts";
import { checkIdentical, checkPolicy, checkTax, type Rules } from "./policy.ts";
import { caseUnder, waiveBannedBounds } from "./problem.ts";
import { rebalanceCase } from "./rebalance.ts";
import { SimulatedMarket } from "./simulated.ts";
import { TaxYears } from "./tax-years.ts";
import type { Account, Policy, Realized, Rebalanced } from "./types.ts";

export interface RebalanceStrategyOptions
  extends DatedOptions<Partial<Omit<Policy, "periodsPerYear" | "lotSize">>>,
    Pick<Policy, "lotSize"> {
  /** What results call it. Default `"rebalance"`. */
  name?: string;
  /** Of the covariance on each window. Default `"ledoit-wolf"`, unless the backtest has `factors`. */
  estimator?: Estimator;
  /** At the first decision: one for all assets, or by asset. Default 100. */
  prices?: number | ByAsset;
  /** With `false` the tax is paid, and wash sales are avoided, but orders take no account of it. Default `true`. */
  weighsTax?: boolean;
}

const USUAL_PRICE = 100;

/** What a decision's trades come to. They are booked only if the band lets them through. */
interface Outcome extends Omit<Choice, "weights"> {
  account: Account;
  realized: Realized[];
  orderCount: number;
}

export class Rebalancer {
  readonly #run: Run;
  /** As the orders weigh it, for all of the target's assets. Its tables are still in it. */
  readonly #policy: Policy;
  readonly #rules: Pick<Rules, "tax" | "identical">;
  readonly #estimator: Estimator | undefined;
  readonly #market: SimulatedMarket;
  readonly #timeline: Timeline;
  readonly #taxes: TaxYears | undefined;
  readonly #log = new FitLog("");
  #account: Account = { cash: 0, lots: [] };
  /** Tax that the account could not pay when it was due. */
  #arrears = 0;
  #hasBought = false;

  constructor({ estimator, prices = USUAL_PRICE, weighsTax, ...given }: RebalanceStrategyOptions, run: Run) {
    const { table } = run.target;
    const assets = { count: table.assets.length, assets: table.assets };
    const stated = Object.entries(given).filter(([, value]) => value !== undefined);
    const policy = { benchmark: run.benchmark, ...run.cost, ...Object.fromEntries(stated) } as Policy;
    this.#taxes = policy.tax && new TaxYears(policy.tax);
    if (policy.tax && weighsTax === false) policy.tax = { ...policy.tax, shortRate: 0, longRate: 0 };
    if (isByAsset(policy.lotSize))
      policy.lotSize = resolveByAsset("lotSize", policy.lotSize, assets, 1, checkNonNegative);
    // A decision's columns are not the target's, so only names will do.
    policy.identical &&= checkIdentical("identical", policy.identical).map((members) =>
      members.map((member) => String(typeof member === "number" ? (table.assets[member] ?? member) : member)),
    );
    if (policy.identical?.length) checkFurtherNames("identical", policy.identical.flat(), table.assets);
    const first = isByAsset(prices)
      ? resolveByAsset("prices", prices, assets, USUAL_PRICE, checkPositive)
      : new Float64Array(assets.count).fill(prices);
    this.#run = run;
    const periodsPerYear = run.statedYear ?? yearBefore(table.dates, rowCount(table) - run.rows[0]);
    this.#policy = { ...policy, periodsPerYear };
    this.#rules = { tax: policy.tax && checkTax(policy.tax), identical: policy.identical ?? [] };
    this.#estimator = estimator;
    this.#market = new SimulatedMarket(table, run.rows[0], first);
    this.#timeline = new Timeline(table);
  }

  decide(decision: Decision): Choice {
    if (decision.worth === undefined)
      throw new CrossfolioError(
        "option",
        phrase`a policy trades shares, so its backtest needs ${control("capital")}`,
      );
    const market = this.#market;
    market.moveTo(this.#run.rows[decision.index]);
    const due = this.#arrears + (this.#taxes?.reach(market.date as string) ?? 0);
    const tax = Math.min(due, decision.worth);
    const worth = decision.worth - tax;
    this.#arrears = due - tax;

    const none = new Float64Array(market.prices.length);
    const holdings = worth > 0 ? market.weightsOf(this.#account, worth) : none;
    const own = { ...decision, worth, holdings: this.#hasBought ? holdings : undefined };
    const { account, realized, orderCount, ...choice } =
      worth > 0 ? this.#rebalance(own, holdings) : this.#close(this.#account, [...none.keys()]);
    const weights = worth > 0 ? market.weightsOf(account, worth) : none;
    if (worth > 0 && isWithinBand(this.#run.band, weights, own))
      return { weights: holdings, forecast: choice.forecast, payments: { tax, fees: 0 } };

    this.#account = account;
    this.#hasBought ||= orderCount > 0;
    for (const gains of realized) this.#taxes?.record(gains);
    const fees = worth > 0 ? (orderCount * (this.#policy.ticketFee ?? 0)) / worth : 0;
    return { ...choice, weights, payments: { tax, fees } };
  }

  /** After the last decision. */
  remarks(): Remarks {
    const remarks = { warnings: this.#log.warnings(), groups: this.#policy.groups };
    const [taxes, market] = [this.#taxes, this.#market];
    if (!taxes) return remarks;
    market.moveTo(rowCount(this.#run.target.table));
    const earlier = this.#arrears + taxes.reach(market.date as string);
    const { tax: unrealized } = market.sell(this.#account, [...market.prices.keys()], this.#rules);
    const held = earlier + taxes.years[taxes.years.length - 1].due;
    return { ...remarks, taxes: taxes.years, owed: { held, sold: earlier + taxes.with(unrealized).due } };
  }

  #close(from: Account, columns: readonly number[]): Outcome {
    const { account, tax, orders } = this.#market.sell(from, columns, this.#rules);
    return { account, realized: [tax], orderCount: orders.length };
  }

  /** Assets that may no longer be held are sold first, free of the policy's limits. */
  #rebalance(decision: Decision & { worth: number }, holdings: Float64Array): Outcome {
    const { target } = this.#run;
    const { worth, window } = decision;
    const policy = this.#timeline.at(this.#policy, window.end);
    this.#timeline.checkKnown(window.end, () => decision.eligible);
    const spec = { kind: "min-tracking-error", benchmark: policy.benchmark } as AnySpec;
    const { columns, frozen, barred } = scopeOf(spec, target, decision);
    const kept = new Set(columns.filter((_, place) => !barred.includes(place)));
    const leaving = [...holdings.keys()].filter((column) => holdings[column] !== 0 && !kept.has(column));

    const start = { ...this.#account, cash: worth * (1 - sumOf(holdings)) };
    let sales: Outcome = { account: start, realized: [], orderCount: 0 };
    if (leaving.length > 0) {
      sales = this.#close(start, leaving);
      const sale = new WeightAccount(holdings.length);
      sale.weights.set(holdings);
      sale.trade(
        holdings.map((weight, column) => (kept.has(column) ? weight : 0)),
        chargesOf(policy, target.table.assets),
      );
      sales.account.cash -= worth * sale.paid + sales.orderCount * (policy.ticketFee ?? 0);
    }
    if (columns.length === 0) return sales;

    try {
      const market = this.#marketOf(decision, columns);
      const own = this.#policyOn(policy, decision, columns);
      const result = this.#orders(sales.account, market, own, [...frozen.keys(), ...barred]);
      return {
        ...this.#judge(result, market),
        account: result.account,
        realized: [...sales.realized, result.tax],
        orderCount: sales.orderCount + result.orders.length,
      };
    } catch (cause) {
      if (isConflict(cause) && frozen.size > 0 && this.#hasBought) return { ...sales, missesLimits: "halt" };
      if (isStall(cause) && this.#hasBought && policy.relax?.length !== 0)
        return { ...sales, hasStalled: true };
      throw cause instanceof CrossfolioError && decision.index > 0
        ? placedError(cause, target, decision)
        : cause;
    }
  }

  #marketOf({ window }: Decision, columns: readonly number[]): Derived {
    const { target, factors } = this.#run;
    const { values, assets } = target.table;
    const model = factors
      ? factorModel(...rowsWithFactors(target.table, factors, window, columns))
      : excerptOf({ values, assets }, window, columns);
    const { prices, date } = this.#market;
    return deriveMarket({ model, estimator: this.#estimator, date, prices: columns.map((i) => prices[i]) });
  }

  /** The first purchase is free of the limits on trading. After it, limits give way as the run says. */
  #policyOn(whole: Policy, { window }: Decision, columns: readonly number[]): Policy {
    const { lotSize } = whole;
    // An asset without a forecast is not eligible, and is here only to be tracked or to stand.
    const expectedReturns = isTable(this.#policy.expectedReturns)
      ? (whole.expectedReturns as Float64Array).map((mean) => mean || 0)
      : whole.expectedReturns;
    const policy = new TermCutter(this.#run.target.table, columns, window).cut({ ...whole, expectedReturns });
    if (lotSize instanceof Float64Array) policy.lotSize = columns.map((column) => lotSize[column]);
    if (this.#hasBought) return { ...policy, relax: policy.relax ?? this.#run.relax };
    const maxTurnover = policy.maxTurnover === undefined ? undefined : Infinity;
    return { ...policy, maxTurnover, tradeBounds: undefined, maxTrades: undefined };
  }

  /** @param standing - The places of the assets that must not trade. */
  #orders(account: Account, market: Derived, policy: Policy, standing: readonly number[]): Rebalanced {
    // Identical assets were checked against all of the target's, and need not be among a decision's own.
    const rules = { ...checkPolicy({ ...policy, identical: undefined }, market), ...this.#rules };
    const own = caseUnder(checkAccount(account), market, rules);
    const { order } = own;
    const bans = standing.map((column) => ({
      column,
      mostSold: 0,
      mostBought: 0,
      name: `no trade in ${market.assets[column]}`,
    }));
    order.bans = [...(order.bans ?? []), ...bans];
    // A withdrawal may take more trades or gains than the policy allows.
    if (this.#hasBought && this.#policy.relax === undefined)
      order.problem.relax = [...order.problem.relax, "maxTrades", "maxGain"] as LimitTerm[];
    const unmet = policy.relax?.length === 0 ? [] : waiveBannedBounds(own);
    const result = rebalanceCase(own, market);
    if (unmet.length === 0) return result;
    const warning = { code: "limit-missed", message: "a wash sale bars a purchase" } as const;
    return { ...result, missed: [...result.missed, ...unmet], warnings: [...result.warnings, warning] };
  }

  #judge(result: Rebalanced, { risk }: Derived): Omit<Choice, "weights"> {
    const others = result.warnings.filter(({ code }) => code !== "limit-missed");
    this.#log.count(others);
    const isShared = this.#policy.benchmark === this.#run.benchmark;
    return {
      missed: result.missed.map(({ kind, name, limit, level }) => ({ kind, name, limit, level })),
      missesLimits: others.length < result.warnings.length ? "conflict" : undefined,
      forecast: {
        variance: varianceOf(risk, Float64Array.from(result.weights)),
        trackingVariance: isShared ? result.trackingError * result.trackingError : Number.NaN,
      },
    };
  }
}
