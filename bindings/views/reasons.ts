/** The figures of `explain`, and each order's reasons in a few words. */
import type { Explanation, Step } from "../account/types.ts";
import { decimalsOf, signed, signedMoney } from "./format.ts";
import { tradeFormat } from "./holdings.ts";
import { gridOf, type Optional, type Section } from "./view.ts";

const PARTS = ["risk", "cost", "tax"] as const;
const CASH = "minCash";

/** What an order is for, by the part of the loss that a step back would raise most. */
const AIMS = { risk: "lowers risk", cost: "saves costs", tax: "harvests a loss" };
/** What ends it, by the part that a step further would. */
const ENDS = { risk: "risk", cost: "costs", tax: "tax" };

const largestPart = (step: Step): (typeof PARTS)[number] =>
  PARTS.reduce((most, part) => (step[part] > step[most] ? part : most));

/** Cash is a reason only where the loss gives none, as next to all of it is spent in any case. */
function reasonOf(step: Step, isByLoss: boolean, words: typeof AIMS, ofCash: string): string {
  if (step.limit && step.limit !== CASH) return step.limit;
  if (isByLoss) return words[largestPart(step)];
  return step.limit ? ofCash : "-";
}

/** @param weights - After the orders, by asset. */
export function reasonsSection(
  explanation: readonly Explanation[],
  weights: readonly number[],
): Optional<Section> {
  const orders = explanation
    .map(({ asset, trade, more, less }, i) => {
      const [back, further] = trade > 0 ? [less, more] : [more, less];
      return { asset, trade, back, further, isClosed: weights[i] === 0 };
    })
    .filter(({ trade }) => trade !== 0);
  const shown = tradeFormat(orders.map(({ trade }) => trade));
  return (
    orders.length && {
      title: "Reasons",
      grid: gridOf(orders, {
        Reasons: ({ asset }) => asset,
        Why: ({ back }) => reasonOf(back, back[largestPart(back)] > 0, AIMS, "raises cash"),
        "Stopped by": ({ further, isClosed }) =>
          isClosed ? "none left" : reasonOf(further, further.loss > 0, ENDS, "cash"),
        Trade: ({ trade }) => shown(trade),
      }),
      notes: [
        "These name what the next smaller and the next larger order would make worse, or the limit that forbids it.",
      ],
    }
  );
}

export function stepsSection(explanation: readonly Explanation[]): Section {
  const steps = explanation.flatMap(({ asset, more, less }) =>
    [more, less].map((step) => ({ asset, ...step })),
  );
  const decimals = decimalsOf(
    steps.map(({ shares }) => shares),
    4,
  );
  const part = (name: keyof Omit<Step, "limit">) => (step: Step) => signedMoney(step[name]);
  return {
    title: "One more, or one less",
    grid: gridOf(steps, {
      "One more, or one less": ({ asset }) => asset,
      Shares: ({ shares }) => signed(shares, decimals),
      Risk: part("risk"),
      Cost: part("cost"),
      Tax: steps.some(({ tax }) => tax) && part("tax"),
      "In all": part("loss"),
      "Forbidden by": ({ limit }) => limit ?? "",
    }),
    notes: ["What the smallest change to one trade would add, in money, if all others stayed."],
  };
}
