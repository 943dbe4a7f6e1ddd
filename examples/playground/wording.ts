/** Messages in the page's terms: an option goes by the label of its control. */
import type { Warning } from "crossfolio";
import { type Message, partsOf, render } from "../../bindings/data/message.ts";
import type { Attempt } from "./messages.ts";

/** Other labels are the option's own name, in words. */
const LABELS: Record<string, string> = {
  maxTurnover: "Turnover limit",
  maxAssets: "Number of names",
  cash: "New cash",
  block: "Block length",
  rebalanceEvery: "Rows between trades",
  periodsPerYear: "Periods a year",
};

export const labelOf = (option: string): string =>
  LABELS[option] ??
  option[0].toUpperCase() + option.slice(1).replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);

export const inPageTerms = (message: Message): string =>
  render(message, ({ option, values }) =>
    values.length > 0 ? `“${labelOf(option)}: ${values.join(" or ")}”` : `“${labelOf(option)}”`,
  );

export const reworded = (warnings: readonly Warning[], subject?: string): Warning[] =>
  warnings.map((warning) => ({
    code: warning.code,
    message: `${subject ? `${subject}: ` : ""}${inPageTerms(partsOf(warning))}`,
  }));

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
