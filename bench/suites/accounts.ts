/** `rebalance`, from lots to orders with their gap, against the solver time alone of Clarabel and SCIP. */
import { deriveMarket } from "../../bindings/account/derive.ts";
import { caseOf, worthOf } from "../../bindings/account/problem.ts";
import { selectColumns } from "../../bindings/data/table.ts";
import type { Sales } from "../../bindings/orders/types.ts";
import { type Account, type Market, type Policy, rebalance } from "../../dist/account/index.js";
import { verify } from "../../dist/reference/index.js";
import {
  accountOf,
  DATES,
  type Day,
  dayOf,
  marketOf,
  realPrices,
  simulatedDay,
  variedAccount,
} from "../accounts.ts";
import { formatMs, measure, reportRatio } from "../harness.ts";
import { hasPython, runPython, type Timed } from "../peers/python.ts";

/** Each account has a policy of its own. */
const NO_POLICY = {} as Policy;
const BUDGET_MS = 50;
const BASIS_POINT = 1e-4;

interface Group {
  market: Market;
  accounts: Account[];
}

/** One account's times, its gap, and how much more the peer's orders lose. The last two are in basis points. */
interface Lap {
  ms: number;
  peerMs: number;
  gap: number;
  lead: number;
}

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1];
const seeds = (first: number, count: number): number[] => Array.from({ length: count }, (_, k) => first + k);

/** The peers get each account in weights, with its lots sorted and their tax worked out. */
function runPeer(task: string, { market, accounts }: Group): Timed<number[]>[] {
  const derived = deriveMarket(market);
  const stated = accounts.map((account) => {
    const { order } = caseOf(account, derived, NO_POLICY);
    const { starts, shares, charges } = order.sales as Sales;
    const [worth, prices] = [worthOf(order), [...order.prices]];
    const owners = prices.flatMap((_, i) => Array<number>(starts[i + 1] - starts[i]).fill(i));
    return {
      ...{ worth, prices, owners, cash: order.cash / worth, fee: order.ticketFee },
      current: prices.map((price, i) => (order.held[i] * price) / worth),
      benchmark: Array.from(account.policy?.benchmark as Float64Array),
      sizes: owners.map((i, lot) => (shares[lot] * prices[i]) / worth),
      rates: owners.map((i, lot) => charges[lot] / prices[i]),
      weight: order.horizon * order.riskAversion,
      cost: account.policy?.tradingCost,
    };
  });
  const { count, rank, values } = derived.risk;
  const inputs = [values.subarray(0, count * (1 + rank)), Buffer.from(JSON.stringify(stated))];
  return runPython("accounts.py", [task, count, rank], ...inputs);
}

async function lapsOf(task: string, group: Group): Promise<Lap[]> {
  const { market, accounts } = group;
  const laps: Lap[] = [];
  // A few calls on one account would leave the compiler cold.
  for (const account of [...accounts, ...accounts]) rebalance(account, market, NO_POLICY);
  for (const [at, peer] of runPeer(task, group).entries()) {
    const account = accounts[at];
    const { ms, answer } = await measure(() => rebalance(account, market, NO_POLICY), BUDGET_MS);
    const options = { kind: "rebalance", account, ...NO_POLICY } as const;
    const trades = peer.answer.map((move, i) => (move * answer.worth) / (market.prices as Float64Array)[i]);
    const [own, theirs] = [answer, { trades }].map((orders) => verify(orders, market, options));
    const unit = BASIS_POINT * answer.worth;
    // Clarabel passes its limits by about 1e-8, which may gain it as much.
    const isRight = own.isValid && theirs.loss >= answer.loss - answer.gap - 0.01 * unit;
    laps.push({
      ms: isRight ? ms : Number.NaN,
      peerMs: peer.ms,
      gap: answer.gap / unit,
      lead: (theirs.loss - answer.loss) / unit,
    });
  }
  return laps;
}

/** Returns the peer's median time. */
async function contest(work: string, target: number, peer: string, groups: Group[]): Promise<number> {
  const laps: Lap[] = [];
  for (const group of groups) laps.push(...(await lapsOf(peer.toLowerCase(), group)));
  const all = (field: keyof Lap): number[] => laps.map((lap) => lap[field]);
  const spread = (field: keyof Lap): string =>
    `${[Math.min(...all(field)), Math.max(...all(field))].map((value) => value.toFixed(3)).join(" to ")} basis points, median ${median(all(field)).toFixed(3)}`;
  const ratios = laps.map(({ ms, peerMs }) => peerMs / ms);
  const times = `crossfolio ${formatMs(median(all("ms")))}; ${peer} ${formatMs(median(all("peerMs")))}`;
  const detail = `${times}; gap ${spread("gap")}; ${peer} loses more by ${spread("lead")}`;
  reportRatio(
    `${work}, median of ${laps.length}`,
    ratios.some(Number.isNaN) ? Number.NaN : median(ratios),
    target,
    detail,
  );
  return median(all("peerMs"));
}

/** Of a million each, in any fractions. */
const fractional = (day: Day, market: Market, lots: number, own: number[]): Group => ({
  market,
  accounts: own.map((seed) => accountOf(day, seed, 1e6, lots, 0)),
});

function small(day: Day, seed: number): Account {
  const account = accountOf(day, seed, 5000, 24, 1);
  return { ...account, policy: { ...account.policy, ticketFee: 1 } };
}

/** Each account is timed once, and the slowest few again with care. */
async function raceHardest(groups: Group[], peerMs: number): Promise<void> {
  const timed = groups.flatMap(({ market, accounts }) =>
    accounts.map((account) => {
      const solve = () => rebalance(account, market, NO_POLICY);
      const began = performance.now();
      solve();
      return { solve, ms: performance.now() - began };
    }),
  );
  let slowest = 0;
  for (const { solve } of timed.sort((a, b) => b.ms - a.ms).slice(0, 10))
    slowest = Math.max(slowest, (await measure(solve, BUDGET_MS)).ms);
  const detail = `crossfolio ${formatMs(slowest)}; Clarabel's median on the first race ${formatMs(peerMs)}`;
  reportRatio(`The slowest of ${timed.length} varied accounts of 357 assets`, peerMs / slowest, 1, detail);
}

if (hasPython()) {
  const wide = simulatedDay(1000);
  await contest("1,000 assets, 100 factors, 5,000 lots", 10, "Clarabel", [
    fractional(wide, marketOf(wide, 100), 5000, seeds(1, 5)),
  ]);
  const prices = realPrices();
  if (prices) {
    const days = DATES.map((date) => dayOf(prices, date));
    const markets = days.map((day) => marketOf(day, 20));
    const peerMs = await contest(
      "357 stocks, 20 factors, 1,200 lots",
      10,
      "Clarabel",
      days.map((day, at) => fractional(day, markets[at], 1200, seeds(100 * at + 1, 4))),
    );
    await contest(
      "357 stocks from their returns, 1,200 lots",
      5,
      "Clarabel",
      days.map((day, at) => fractional(day, marketOf(day), 1200, [100 * at + 1])),
    );
    const few = selectColumns(
      prices,
      seeds(0, 10).map((k) => 35 * k),
    );
    await contest(
      "10 stocks in whole shares, with fees and 24 lots",
      50,
      "SCIP",
      DATES.map((date, at) => {
        const day = dayOf(few, date);
        return { market: marketOf(day, 2), accounts: seeds(100 * at + 1, 2).map((seed) => small(day, seed)) };
      }),
    );
    await raceHardest(
      days.map((day, at) => ({
        market: markets[at],
        accounts: seeds(100 * at + 1, 25).map((seed) => variedAccount(day, seed)),
      })),
      peerMs,
    );
  }
}
