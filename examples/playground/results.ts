/** Shows the portfolio and its backtest with the cards of the reports. */
import { writeCsv } from "../../bindings/csv/write.ts";
import { backtestCards } from "../../bindings/report/backtest.ts";
import { card } from "../../bindings/report/elements.ts";
import { frontierCard } from "../../bindings/report/frontier.ts";
import { viewCards } from "../../bindings/report/layout.ts";
import type { View } from "../../bindings/views/view.ts";
import { faultNote, find } from "./faults.ts";
import type { Attempt, Data, Fault, Output } from "./messages.ts";
import { fill, offer, reportOf, setBusy, slotOf } from "./panels.ts";
import { inPageTerms } from "./wording.ts";

const frontierSlot = slotOf("frontier");

function withhold(isBusy: boolean): void {
  for (const part of [find("#portfolio"), frontierSlot, find("#backtest")]) setBusy(part, isBusy);
  for (const button of ["weights", "portfolio", "backtest"]) offer(button);
}

/** Dims all that is shown, and withholds it from saving, until it is replaced. */
export const markStale = (): void => withhold(true);

/** Takes all results away, as none can be had. */
export function showFailure(fault: Fault): void {
  fill("portfolio", [faultNote(fault)]);
  fill("backtest", []);
  frontierSlot.replaceChildren();
  withhold(false);
}

/** A portfolio that a slider has already left behind is still worth a glance, dimmed. */
export function showPortfolio({ view, records }: Output<"portfolio">, isCurrent: boolean): void {
  fill("portfolio", viewCards(document, view, { leading: [frontierSlot] }), view);
  if (!isCurrent) return;
  setBusy(find("#portfolio"), false);
  offer("weights", () => new File([writeCsv(records)], "weights.csv", { type: "text/csv" }));
}

export function showFrontier({ value, fault }: Attempt<Output<"frontier">>, view: View, data: Data): void {
  const caption = fault && `There is none: ${inPageTerms(fault.message)}.`;
  frontierSlot.replaceChildren(
    value ? frontierCard(document, value) : card(document, { title: "Efficient frontier", caption }),
  );
  setBusy(frontierSlot, false);
  offer("portfolio", reportOf("portfolio", view, data));
}

export function showBacktest({ value, fault }: Attempt<Output<"backtest">>, data: Data): void {
  fill(
    "backtest",
    value ? backtestCards(document, value.view, value.outcome) : [faultNote(fault)],
    value?.view,
  );
  setBusy(find("#backtest"), false);
  if (value) offer("backtest", reportOf("backtest", value.view, data));
}
