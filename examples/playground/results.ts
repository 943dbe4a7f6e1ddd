/** Shows the workers' replies with the cards of the reports, and saves them. */
import { writeCsv } from "../../bindings/csv/write.ts";
import { backtestCards } from "../../bindings/report/backtest.ts";
import { card, element, list } from "../../bindings/report/elements.ts";
import { frontierCard } from "../../bindings/report/frontier.ts";
import { viewCards } from "../../bindings/report/layout.ts";
import { pageText } from "../../bindings/report/page.ts";
import { present, type View } from "../../bindings/views/view.ts";
import { faultNote, find } from "./faults.ts";
import type { Attempt, Data, Fault, Output } from "./messages.ts";
import { inPageTerms } from "./wording.ts";

type Panel = "portfolio" | "backtest";

/** The frontier comes later than its portfolio, so it has a lasting place among that one's cards. */
const frontierSlot = element(document, "div");
frontierSlot.id = "frontier";

const parts = [find("#portfolio"), frontierSlot, find("#backtest")];

function setBusy(part: Element, isBusy: boolean): void {
  part.ariaBusy = String(isBusy);
  find("main").ariaBusy = String(parts.some(({ ariaBusy }) => ariaBusy === "true"));
}

/** Sets what a button saves. Without a file it stays focusable, but does nothing. */
function offer(button: string, file?: () => File): void {
  const save = find(`#save-${button}`);
  save.ariaDisabled = String(!file);
  save.onclick = () => {
    if (!file) return;
    const content = file();
    const link = Object.assign(document.createElement("a"), {
      href: URL.createObjectURL(content),
      download: content.name,
    });
    link.click();
    URL.revokeObjectURL(link.href);
  };
}

/** A report is the panel's cards as they stand, so it cannot differ from what is seen. */
const reportOf =
  (panel: Panel, view: View, { notes }: Data) =>
  (): File => {
    const cards = [...document.querySelectorAll(`#${panel} .grid > :not(.settings)`)].map((shown) =>
      (shown === frontierSlot ? shown.children[0] : shown).cloneNode(true),
    );
    const text = pageText(document, view, { footnotes: notes }, cards as Element[]);
    return new File([text], `${panel}.html`, { type: "text/html" });
  };

function fill(panel: Panel, cards: readonly Element[], view?: View): void {
  const settings = view && list(document, "settings wide", view.settings);
  find(`#${panel} .grid`).replaceChildren(...present([settings]), ...cards);
}

/** Dims all that is shown, and withholds it from saving, until it is replaced. */
export function markStale(): void {
  for (const part of parts) setBusy(part, true);
  for (const button of ["weights", "portfolio", "backtest"]) offer(button);
}

/** Takes all results away, as none can be had. */
export function showFailure(fault: Fault): void {
  fill("portfolio", [faultNote(fault)]);
  fill("backtest", []);
  frontierSlot.replaceChildren();
  for (const part of parts) setBusy(part, false);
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
