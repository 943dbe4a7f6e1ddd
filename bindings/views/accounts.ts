/** Many accounts, each in a row. */
import { isProved } from "../account/proof.ts";
import type { Rebalanced } from "../account/types.ts";
import { counted } from "../csv/wording.ts";
import { basisPoints, money, signedMoney } from "./format.ts";
import { describePolicy } from "./policy.ts";
import { NO_ADVICE, type OrderSetting, sumOf, trackingLabel, trackingOf } from "./rebalance.ts";
import { gridOf, present, type View } from "./view.ts";

export interface AccountsOutcome extends OrderSetting {
  /** One for each of `results`. */
  names: readonly string[];
  /** Those of `rebalanceAll`. */
  results: readonly (Rebalanced | { code: string; message: string })[];
}

export const isRebalanced = (result: AccountsOutcome["results"][number]): result is Rebalanced =>
  "orders" in result;

/** An account that `minBenefit` leaves alone has a gap by choice. */
function verdictOf(done: readonly Rebalanced[]): string {
  const open = done.filter(({ gap, worth }) => !isProved(gap, worth));
  const worst = open.reduce((most, { gap, worth }) => Math.max(most, gap / worth), 0);
  const proved = `For ${done.length - open.length} of ${counted(done.length, "account")}, it is proved that no other orders within the limits do better, to a millionth of the account.`;
  return open.length === 0
    ? proved
    : `${proved} For the others, they could save at most ${basisPoints(worst)} of it.`;
}

export function accountsView({
  names,
  results,
  policy,
  date,
  currency,
  warnings = [],
}: AccountsOutcome): View {
  const done = results.filter(isRebalanced);
  const failures = results.flatMap((own, at) => (isRebalanced(own) ? [] : `${names[at]} (${own.code})`));
  const rows = results.flatMap((own, at) => (isRebalanced(own) ? { ...own, name: names[at] } : []));
  const orders = sumOf(done, (own) => own.orders.length);
  const [costs, tax] = [sumOf(done, (own) => own.costs), sumOf(done, (own) => own.tax.due)];
  const totals = `${counted(orders, "order")} that cost ${money(costs)}${currency ? ` ${currency}` : ""}`;
  return {
    title: `Orders of ${counted(results.length, "account")}${date ? ` for ${date}` : ""}`,
    settings: describePolicy(policy, done[0]?.periodsPerYear),
    headline: {
      Rebalanced: `${done.length} of ${results.length}`,
      Orders: String(orders),
      Costs: money(costs),
      ...(policy.tax && { [tax < 0 ? "Tax credit" : "Tax due"]: money(Math.abs(tax)) }),
    },
    sections: present([
      done.length && {
        title: "Accounts",
        grid: gridOf(rows, {
          Account: ({ name }) => name,
          Worth: ({ worth }) => money(worth),
          Orders: (own) => String(own.orders.length),
          Traded: (own) => money(sumOf(own.orders, ({ value }) => Math.abs(value))),
          Costs: costs > 0 && ((own) => money(own.costs)),
          Tax: policy.tax && ((own) => signedMoney(own.tax.due)),
          Cash: ({ cash }) => money(cash),
          [trackingLabel(done[0])]: (own) => trackingOf(own),
          Gap: ({ gap }) => money(gap),
        }),
        notes: [`In all, ${totals}.`, policy.tax && `A negative tax is a credit. ${NO_ADVICE}`],
      },
    ]),
    verdict: present([
      done.length && verdictOf(done),
      failures.length && `${counted(failures.length, "account")} got no orders: ${failures.join(", ")}.`,
    ]),
    warnings: [...warnings],
  };
}
