/** Messages in the page's terms: an option goes by the label of its control. */
import type { Warning } from "crossfolio";
import { type Control, type Message, partsOf, render } from "../../bindings/data/message.ts";
import { type Optional, present, type View } from "../../bindings/views/view.ts";
import type { Attempt } from "./messages.ts";

const LABELS: Record<string, string> = {
  maxTurnover: "Turnover limit",
  maxAssets: "Number of names",
  cash: "New cash",
  block: "Block length",
  cost: "Cost of a trade",
  rebalanceEvery: "Rows between trades",
  periodsPerYear: "Periods a year",
  shortRate: "Short-term rate",
  longRate: "Long-term rate",
  minTrade: "Least trade",
  ticketFee: "Fee a trade",
};

/** The other controls. Their labels are their own names, in words. */
const PLAIN = [
  ...["risk", "estimator", "cap", "window", "riskAversion", "lotSize", "tradingCost", "pairs", "map"],
  ...["input", "missing", "frequency", "column", "dateOrder", "decimal", "encoding", "sheet", "from", "to"],
];

const wordsOf = (option: string): string =>
  option.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);

export const labelOf = (option: string): string =>
  LABELS[option] ?? option[0].toUpperCase() + wordsOf(option).slice(1);

/** An option that the page has no control for is said to be the command's. */
function showControl({ option, values }: Control): string {
  if (!(option in LABELS || PLAIN.includes(option)))
    return `the command's --${wordsOf(option).replaceAll(" ", "-")}`;
  return values.length > 0 ? `“${labelOf(option)}: ${values.join(" or ")}”` : `“${labelOf(option)}”`;
}

/** Here, the only candidates of transfer are the target and the sources. */
export const inPageTerms = (message: Message): string =>
  render(message, showControl).replace(/(?<=(?:\d|number of) )candidates\b/g, "datasets");

export const reworded = (warnings: readonly Warning[], subject?: string): Warning[] =>
  warnings.map((warning) => ({
    code: warning.code,
    message: `${subject ? `${subject}: ` : ""}${inPageTerms(partsOf(warning))}`,
  }));

export const viewInPageTerms = (view: View, notes: Optional<string>[]): View => ({
  ...view,
  settings: present([...view.settings, ...notes]),
  warnings: reworded(view.warnings),
});

/** @param file - The number of the file that an error is about. */
export async function attempt<Value>(
  work: () => Value | Promise<Value>,
  file?: number,
): Promise<Attempt<Value>> {
  try {
    return { value: await work() };
  } catch (error) {
    return { fault: { message: partsOf(error as Error), file } };
  }
}
