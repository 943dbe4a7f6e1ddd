/** Checks orders from their trades alone: their limits, their ledger and their loss. Nothing is searched for. */
import { checkAccount, checkAgainstMarket, columnFinder, UNKNOWN } from "../account/checks.ts";
import { checkMarket, type Quoted } from "../account/market.ts";
import { checkPolicy, policyOf, type Rules } from "../account/policy.ts";
import type { Account, Market, Policy, Rebalanced, TaxLot } from "../account/types.ts";
import type { Returns } from "../data/table.ts";
import { boundTermsOf } from "../problem/bounds.ts";
import { resolveByAsset } from "../problem/by-asset.ts";
import { costOfHoldings, costOfTrade } from "../problem/costs.ts";
import { benchmarkWeights, entryOf } from "../problem/problem.ts";
import { dot, largest, sum, vector } from "./algebra.ts";
import { FEASIBLE } from "./certificate.ts";
import { deviationOf, type Setting } from "./figures.ts";
import { excessesOf, type Gauge, gaugesOf } from "./gauges.ts";
import { type Ledger, ledgerOf } from "./ledger.ts";
import { readRisks, supporter } from "./load.ts";

/** A result of `rebalance`, or anyone's trades. Whichever of its figures are given are checked. */
export type OrdersAnswer = { trades: ArrayLike<number> } & Partial<Omit<Rebalanced, "trades">>;

export type OrdersOptions = Policy & { kind: "rebalance"; account: Account };

export interface OrdersVerdict {
  /** The largest violation of a hard limit, as a share of the account. A count or a wash sale is at least 1. */
  infeasibility: number;
  /** As it is worked out here, in money. */
  loss: number;
  /** A sentence for each limit that is broken, and for each figure of the answer that is not the one found here. */
  faults: string[];
  /** Whether there are none. The answer's `gap` is not checked, as that would take a search. */
  isValid: boolean;
}

/** The search meets a limit to `FEASIBLE` in its own arithmetic, which rounds otherwise. */
const MET = 2 * FEASIBLE;
/** Figures agree to this share of the account. */
const AGREED = 1e-8;

/** What the trades come to, whatever the risk. */
interface Outcome {
  trades: Float64Array;
  held: Float64Array;
  worth: number;
  /** What sums of money are measured by. */
  size: number;
  costs: Float64Array;
  cash: number;
  ledger: Ledger;
  /** Whether a withdrawal leaves no more than the cost of selling everything. */
  isClosed: boolean;
}

/** The name of a limit, and how far it is passed. */
type Violation = readonly [name: string, excess: number];

function holdingsOf(lots: readonly TaxLot[], market: Quoted): Float64Array {
  const columnOf = columnFinder(market);
  const held = new Float64Array(market.assets.length);
  for (const { asset, shares } of lots) if (columnOf(asset) !== UNKNOWN) held[columnOf(asset)] += shares;
  return held;
}

function outcomeOf(account: Account, market: Quoted, rules: Rules, trades: Float64Array): Outcome {
  const { prices, problem, ticketFee } = rules.trading;
  const held = holdingsOf(account.lots, market);
  const worth = account.cash + dot(held, prices);
  const gross = dot(held.map(Math.abs), prices);
  const costsOf = (own: Float64Array, whole: number): Float64Array =>
    own.map(
      (trade, i) =>
        trade && ticketFee + whole * costOfTrade(problem.costs ?? {}, i, (trade * prices[i]) / whole),
    );
  const isClosed =
    (account.cash < 0 || worth <= 0) &&
    worth -
      sum(
        costsOf(
          held.map((shares) => -shares),
          gross,
        ),
      ) <=
      0.01;
  const costs = costsOf(trades, isClosed ? gross : worth);
  const cash = account.cash - dot(trades, prices) - sum(costs);
  const ledger = ledgerOf(account, market, rules, trades);
  return { trades, held, worth, size: Math.max(worth, gross) || 1, costs, cash, ledger, isClosed };
}

function violationsOfTrades(outcome: Outcome, { trading, tax }: Rules): Violation[] {
  const { trades, held, size, cash, ledger, isClosed } = outcome;
  const { prices, lotSize, minTrade, maxTrades, minCash } = trading;
  const closes = (i: number): boolean => Math.abs(held[i] + trades[i]) <= 1e-12 * Math.abs(held[i]);
  const worst = (sharesOf: (i: number) => number): number =>
    largest(
      trades.map((trade, i) => (trade === 0 || closes(i) ? 0 : Math.max(0, sharesOf(i) * prices[i]) / size)),
    );
  const offGrid = (trade: number, lot: number): number =>
    lot && Math.abs(trade - lot * Math.round(trade / lot));
  return [
    ["lotSize", worst((i) => offGrid(trades[i], entryOf(lotSize, i)))],
    ["minTrade", worst((i) => minTrade / prices[i] - Math.abs(trades[i]))],
    ["maxTrades", trades.filter(Boolean).length - maxTrades],
    ["maxGain", (ledger.counted.gain - (tax?.maxGain ?? Infinity)) / size],
    ["minCash", isClosed ? Number(held.some((_, i) => !closes(i))) : (minCash - cash) / size],
    ...ledger.washed.map((asset): Violation => [`the wash sale of ${asset}`, 1]),
  ];
}

function violationsOfWeights(
  { problem }: Setting,
  weights: Float64Array,
  gauges: readonly Gauge[],
): Violation[] {
  const sizes = weights.map(Math.abs).filter((size) => size > 1e-12);
  return [
    ...boundTermsOf(problem).map((term): Violation => [term.term, largest(excessesOf(term, weights))]),
    ...gauges
      .filter(({ penalty, excess }) => penalty === Infinity && excess > 0)
      .map(({ term, excess, size }): Violation => [term as string, excess / size]),
    ["maxAssets", sizes.length - problem.maxAssets],
    ["minPosition", sizes.reduce((most, size) => Math.max(most, problem.minPosition - size), 0)],
  ];
}

/** What the weights cost for one period, as a share of the account: in risk, in holding, and past soft limits. */
function lossOfWeights(
  setting: Setting,
  riskAversion: number,
  weights: Float64Array,
  gauges: readonly Gauge[],
): number {
  const { problem, model } = setting;
  const { costs = {}, expectedReturns, meanUncertainty, varianceUncertainty, ridge } = problem;
  const { value } = deviationOf(model, weights, {
    centre: benchmarkWeights(problem),
    varianceUncertainty,
    ridge,
  });
  const prices = gauges.map(({ penalty, excess }) => (penalty < Infinity ? penalty * excess : 0));
  return (
    (riskAversion / 2) * value * value -
    dot(expectedReturns as Float64Array, weights) +
    (meanUncertainty ? dot(meanUncertainty, weights.map(Math.abs)) : 0) +
    costOfHoldings(costs, weights) +
    prices.reduce((total, price) => total + price, 0)
  );
}

/** Each figure that the answer states of its ledger, and the one found here, in money. */
function booksOf(answer: OrdersAnswer, before: Account, market: Quoted, outcome: Outcome, isTaxed: boolean) {
  const { trades, held, costs, cash, ledger } = outcome;
  const { prices, assets } = market;
  const { account, orders, tax } = answer;
  const distance = (shares: Float64Array, from: (i: number) => number): number =>
    largest(shares.map((own, i) => Math.abs(own - from(i)) * prices[i]));
  const basisOf = (lots: readonly TaxLot[]): number =>
    lots.reduce((total, lot) => total + lot.shares * (lot.cost ?? 0), 0);
  const bought = sum(trades.map((trade, i) => Math.max(0, trade) * prices[i]));
  const totalOf = (figures: number[] | undefined): number | undefined =>
    figures && sum(Float64Array.from(figures));
  const byAsset = new Map(orders?.map(({ asset, shares }) => [asset, shares]));
  const books: [name: string, stated: number | undefined, found: number][] = [
    ["cash", answer.cash, cash],
    ["costs", answer.costs, sum(costs)],
    [
      "the orders' distance from the trades",
      orders && distance(trades, (i) => byAsset.get(assets[i]) ?? 0),
      0,
    ],
    ["the value of the orders", totalOf(orders?.map(({ value }) => value)), dot(trades, prices)],
    ["the cost of the orders", totalOf(orders?.map(({ cost }) => cost)), sum(costs)],
    ["the account's cash", account?.cash, cash],
    [
      "the account's distance from the trades",
      account && distance(holdingsOf(account.lots, market), (i) => held[i] + trades[i]),
      0,
    ],
  ];
  for (const name of ["shortGain", "longGain", "disallowed", "due"] as const)
    books.push([name, tax?.[name], ledger[name]]);
  if (!isTaxed) return books;
  const gains = totalOf(orders?.flatMap(({ lots = [] }) => lots.map(({ gain = 0 }) => gain)));
  const basis = basisOf(before.lots) - ledger.basis + bought + ledger.carried;
  books.push(["the gain of the lots sold", gains, ledger.shortGain + ledger.longGain - ledger.disallowed]);
  books.push(["the cost of the account's lots", account && basisOf(account.lots), basis]);
  return books;
}

export function verifyOrders(answer: OrdersAnswer, given: Market, options: OrdersOptions): OrdersVerdict {
  const { kind: _, account, ...policy } = options;
  const { quoted: market, setting: data } = checkMarket(given);
  checkAccount(account);
  const rules = checkPolicy(policyOf(account, policy), market);
  checkAgainstMarket(account, market, rules.tax !== undefined);
  const { problem, prices, horizon, riskAversion } = rules.trading;
  const outcome = outcomeOf(account, market, rules, resolveByAsset("trades", answer?.trades, problem));
  const { trades, held, worth, size } = outcome;
  const violations = violationsOfTrades(outcome, rules);
  const books = booksOf(answer, account, market, outcome, rules.tax !== undefined);
  let loss = sum(outcome.costs) + outcome.ledger.counted.tax;

  if (!outcome.isClosed) {
    const current = vector(problem.count, (i) => (held[i] * prices[i]) / worth);
    const weights = vector(problem.count, (i) => ((held[i] + trades[i]) * prices[i]) / worth);
    const { expectedReturns = new Float64Array(problem.count) } = problem;
    const model = readRisks(given.model, data, true);
    const setting = {
      problem: { ...problem, current, expectedReturns },
      model,
      riskFree: 0,
      support: supporter(given.model as Returns, data),
    };
    const gauges = gaugesOf(setting, { weights, binding: [] });
    // Whether a limit that may give way had to is as much a matter of search as the gap is.
    const mayMiss = new Set<string>(problem.relax);
    violations.push(...violationsOfWeights(setting, weights, gauges).filter(([term]) => !mayMiss.has(term)));
    loss += worth * horizon * lossOfWeights(setting, riskAversion, weights, gauges);
    const tracking = deviationOf(model, weights, { centre: benchmarkWeights(problem) }).value;
    const { trackingError, weights: stated } = answer;
    books.push(["the tracking error, in money", trackingError && worth * trackingError, worth * tracking]);
    books.push([
      "the weights' error, in money",
      stated && worth * largest(weights.map((own, i) => Math.abs(own - stated[i]))),
      0,
    ]);
  }

  books.push(["loss", answer.loss, loss]);
  const faults = [
    ...violations.flatMap(([name, excess]) => (excess <= MET ? [] : `the orders break ${name} by ${excess}`)),
    ...books.flatMap(([name, stated, found]) =>
      stated === undefined || Math.abs(stated - found) <= AGREED * Math.max(size, Math.abs(found))
        ? []
        : `${name} is ${stated}, but should be ${found}`,
    ),
  ];
  const infeasibility = violations.reduce((worst, [, excess]) => Math.max(worst, excess), 0);
  return { infeasibility, loss, faults, isValid: faults.length === 0 };
}
