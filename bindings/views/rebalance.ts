/** An account's orders: what they trade, what they come to, and how sure it is that none do better. */
import { isProved } from "../account/proof.ts";
import type { ClosedLot, Explanation, Order, Policy, Rebalanced } from "../account/types.ts";
import { counted } from "../csv/wording.ts";
import type { Warning } from "../data/errors.ts";
import type { LimitLevel } from "../orders/types.ts";
import { resolveByAsset } from "../problem/by-asset.ts";
import { basisPoints, decimalsOf, fixed, money, percent, signedMoney } from "./format.ts";
import { describeTrades, priceFormat, tradeFormat } from "./holdings.ts";
import { limitLabel, showLevel } from "./limits.ts";
import { describePolicy } from "./policy.ts";
import { reasonsSection, stepsSection } from "./reasons.ts";
import { gridOf, mergeWarnings, type Optional, present, type Section, type View } from "./view.ts";

/** What the views of one account and of many share. */
export interface OrderSetting {
  policy: Partial<Policy>;
  /** The day of the trades. */
  date?: string;
  currency?: string;
  /** Those of reading the files. A result's own are added. */
  warnings?: readonly Warning[];
}

export interface RebalanceOutcome extends OrderSetting {
  /** Those of the model. */
  assets: readonly string[];
  result: Rebalanced;
  /** That of `explain`. */
  explanation?: readonly Explanation[];
}

export const NO_ADVICE = "The tax is a model of US capital gains, and no tax advice.";

export const sumOf = <Item>(items: readonly Item[], figureOf: (item: Item) => number): number =>
  items.reduce((total, item) => total + figureOf(item), 0);

/** What an order realizes, of one term or of both, after wash sales. Undefined if its lots do not tell. */
export function gainOf({ lots = [] }: Order, term?: ClosedLot["term"]): number | undefined {
  if (lots.length === 0 || lots.some((lot) => lot.gain === undefined || (term && !lot.term)))
    return undefined;
  return sumOf(lots, (lot) => (term && lot.term !== term ? 0 : (lot.gain as number) + (lot.disallowed ?? 0)));
}

/** Each asset's weight before and after the orders, and in the benchmark. */
export function weightsOf({ assets, result, policy }: RebalanceOutcome) {
  const traded = new Map(result.orders.map(({ asset, value }) => [asset, value]));
  const benchmark = resolveByAsset("benchmark", policy.benchmark ?? {}, { count: assets.length, assets });
  return assets.map((asset, i) => ({
    asset,
    before: result.worth > 0 ? result.weights[i] - (traded.get(asset) ?? 0) / result.worth : Number.NaN,
    after: result.weights[i],
    benchmark: benchmark[i],
  }));
}

/** Per period, unless the result knows the length of a year. */
export const trackingOf = ({ periodsPerYear, trackingError }: Rebalanced, figure = trackingError): string =>
  periodsPerYear ? percent(figure * Math.sqrt(periodsPerYear)) : basisPoints(figure);

export const trackingLabel = ({ yearly }: Rebalanced): string =>
  `Tracking error, ${yearly ? "yearly" : "per period"}`;

function ordersSection(outcome: RebalanceOutcome): Section {
  const { result, date, currency } = outcome;
  const orders = result.orders.toSorted((a, b) => a.value - b.value);
  const weights = new Map(weightsOf(outcome).map((own) => [own.asset, own]));
  const [price, trade] = [
    priceFormat(orders.map((own) => own.price)),
    tradeFormat(orders.map((own) => own.shares)),
  ];
  const when = present([date && `At the prices of ${date}`, currency && `in ${currency}`]).join(", ");
  const sides = describeTrades(orders.map(({ value }) => value));
  return {
    title: "Orders",
    grid:
      orders.length === 0
        ? undefined
        : gridOf(orders, {
            Asset: ({ asset }) => asset,
            Price: (order) => price(order.price),
            Value: ({ value }) => money(Math.abs(value)),
            Cost: result.costs > 0 && (({ cost }) => money(cost)),
            Gain:
              orders.some((order) => gainOf(order) !== undefined) &&
              ((order) => (order.lots ? signedMoney(gainOf(order)) : "")),
            Before: ({ asset }) => percent(weights.get(asset)?.before),
            After: ({ asset }) => percent(weights.get(asset)?.after),
            Benchmark: ({ asset }) => percent(weights.get(asset)?.benchmark),
            Trade: ({ shares }) => trade(shares),
          }),
    notes: [`${when || "In all"}: ${sides}, and ${money(result.cash)} is left in cash.`],
  };
}

function accountSection(outcome: RebalanceOutcome): Optional<Section> {
  const { result } = outcome;
  const { asHeld, orders, worth } = result;
  if (!asHeld) return undefined;
  const weights = weightsOf(outcome);
  const held = (side: "before" | "after"): string =>
    String(weights.filter((own) => Math.abs(own[side]) > 1e-12).length);
  const traded = sumOf(orders, ({ value }) => Math.abs(value));
  return {
    title: "Account",
    grid: [
      ["Account", "Before", "After"],
      [trackingLabel(result), trackingOf(result, asHeld.trackingError), trackingOf(result)],
      ["Assets held", held("before"), held("after")],
      ["Cash", money(result.cash + result.costs + sumOf(orders, ({ value }) => value)), money(result.cash)],
      ["Risk, costs and tax", money(asHeld.loss), money(result.loss)],
    ],
    notes: [
      `It is worth ${money(worth)}.`,
      orders.length > 0 &&
        `The orders trade ${percent(traded / worth)} of that, and cost ${money(result.costs)}.`,
      `The gap to the best possible orders is ${money(result.gap)} at most.`,
    ],
  };
}

function taxSection({ result: { tax }, policy }: RebalanceOutcome): Optional<Section> {
  return (
    policy.tax && {
      title: "Tax",
      grid: present<string[]>([
        ["Tax", "Sum"],
        ["Short-term gain", signedMoney(tax.shortGain)],
        ["Long-term gain", signedMoney(tax.longGain)],
        tax.disallowed > 0 && ["Disallowed loss", money(tax.disallowed)],
        [tax.due < 0 ? "Credit" : "Due", money(Math.abs(tax.due))],
      ]),
      notes: ["It is not taken from the cash.", NO_ADVICE],
    }
  );
}

function lotsSection({ result }: RebalanceOutcome): Optional<Section> {
  const lots = result.orders.flatMap(({ asset, lots: own = [] }) => own.map((lot) => ({ asset, ...lot })));
  const decimals = decimalsOf(
    lots.map(({ shares }) => shares),
    4,
  );
  const cost = priceFormat(lots.map((lot) => lot.cost ?? 0));
  return (
    lots.some((lot) => (lot.cost ?? lot.date) !== undefined) && {
      title: "Lots closed",
      grid: gridOf(lots, {
        "Lots closed": ({ asset }) => asset,
        Lot: lots.some(({ id }) => id !== undefined) && (({ id }) => String(id ?? "")),
        "Held since": ({ date }) => date ?? "-",
        Shares: ({ shares }) => fixed(shares, decimals),
        "Cost a share": (lot) => cost(lot.cost ?? Number.NaN),
        Gain: ({ gain }) => signedMoney(gain),
        Disallowed: result.tax.disallowed > 0 && (({ disallowed }) => (disallowed ? money(disallowed) : "")),
        Term: ({ term }) => term ?? "-",
      }),
    }
  );
}

/** Limits on single assets past this many are only counted. */
const MOST_SINGLE = 10;

function limitsSection({ result }: RebalanceOutcome): Optional<Section> {
  const reached = result.binding.toSorted((a, b) => b.shadowPrice - a.shadowPrice);
  const limits: (Omit<LimitLevel, "level"> & { level?: number })[] = [...result.missed, ...reached];
  const hidden = new Set(limits.filter(({ kind }) => /bound|ban|position/.test(kind)).slice(MOST_SINGLE));
  return (
    limits.length && {
      title: "Limits that bind",
      grid: gridOf(
        limits.filter((limit) => !hidden.has(limit)),
        {
          "Limits that bind": limitLabel,
          At: ({ kind, side, limit }) =>
            kind === "ban"
              ? `no ${side === "max" ? "purchase" : "sale at a loss"}`
              : `${side === "max" ? "most" : "least"} ${showLevel(kind, limit, result.periodsPerYear)}`,
          "Gave way to":
            result.missed.length &&
            (({ kind, level }) => (level === undefined ? "" : showLevel(kind, level, result.periodsPerYear))),
        },
      ),
      notes: [hidden.size && `So do those of ${counted(hidden.size, "more asset")}.`],
    }
  );
}

function verdictOf({ result, policy }: RebalanceOutcome): string {
  const { gap, worth, orders, asHeld } = result;
  if (!asHeld)
    return orders.length > 0
      ? "Everything is withdrawn, so everything is sold."
      : "The account has nothing to trade.";
  const aim = policy.tax ? "risk, costs and tax" : "risk and costs";
  if (isProved(gap, worth))
    return `It is proved that no ${orders.length > 0 ? "other " : ""}orders within the limits do better in ${aim}, to a millionth of the account.`;
  const most = `${money(gap)} in ${aim}, which is ${basisPoints(gap / worth)} of the account`;
  return orders.length === 0 && gap <= (policy.minBenefit ?? 0)
    ? `The account is left alone: orders could save at most ${most}.`
    : `The search stopped before a proof: other orders may save up to ${most}.`;
}

/** @param withLots - Whether each lot that is closed is listed. */
export function rebalanceView(outcome: RebalanceOutcome, withLots: boolean): View {
  const { result, policy, date, explanation } = outcome;
  const { tax } = result;
  return {
    title: date ? `Orders for ${date}` : "Orders",
    settings: describePolicy(policy, result.periodsPerYear),
    headline: {
      Orders: String(result.orders.length),
      [trackingLabel(result)]: trackingOf(result),
      ...(result.costs > 0 && { Costs: money(result.costs) }),
      ...(policy.tax && { [tax.due < 0 ? "Tax credit" : "Tax due"]: money(Math.abs(tax.due)) }),
      ...(result.asHeld && { "Gap to the best": money(result.gap) }),
    },
    sections: present([
      ordersSection(outcome),
      accountSection(outcome),
      taxSection(outcome),
      limitsSection(outcome),
      withLots && lotsSection(outcome),
      explanation && reasonsSection(explanation, result.weights),
      explanation && stepsSection(explanation),
    ]),
    verdict: [verdictOf(outcome)],
    warnings: mergeWarnings(outcome.warnings, result.warnings),
  };
}
