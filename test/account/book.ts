/** A book of accounts, some with policies of their own and some at fault, and what `rebalance` makes of each. */
import { rebalance } from "../../bindings/account/index.ts";
import { simulate } from "./accounts.ts";

const { market, policy: plain, account } = simulate(12, 7);
const policy = { ...plain, lotSize: new Map([["S0", 0.5]]), bounds: [0, Infinity] };
const accounts = Array.from({ length: 100 }, (_, at) => ({ id: at, ...account(20) }));

accounts[3].policy = {
  tax: undefined,
  maxTrades: Infinity,
  benchmark: Float64Array.from(plain.benchmark).reverse(),
};
accounts[4].policy = { ticketFee: () => 1 };
accounts[20].cash = -1e9;
accounts[21].lots[0].cost = Number.NaN;
accounts[40] = null;

export const FAULTS = { 4: "option", 20: "infeasible", 21: "option", 40: "option" };

export const expected = accounts.map((own) => {
  try {
    return rebalance(own, market, policy);
  } catch (error) {
    return error;
  }
});

export { accounts, market, policy };
