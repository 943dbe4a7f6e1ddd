/** What the panels share: their cards, whether those are current, and saving them. */
import { element, list } from "../../bindings/report/elements.ts";
import { pageText } from "../../bindings/report/page.ts";
import { present, type View } from "../../bindings/views/view.ts";
import { find } from "./faults.ts";
import type { Data } from "./messages.ts";

export type Panel = "portfolio" | "backtest" | "account";

const busy = new Set<Element>(document.querySelectorAll(".panel"));

/** A lasting place among a panel's cards, for a chart that comes later than they do. */
export const slotOf = (id: string): HTMLElement => Object.assign(element(document, "div.slot"), { id });

export function setBusy(part: Element, isBusy: boolean): void {
  part.ariaBusy = String(isBusy);
  busy[isBusy ? "add" : "delete"](part);
  find("main").ariaBusy = String(busy.size > 0);
}

/** Sets what a button saves. Without a file it stays focusable, but does nothing. */
export function offer(button: string, file?: () => File): void {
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
export const reportOf =
  (panel: Panel, view: View, { notes }: Data) =>
  (): File => {
    const cards = [...document.querySelectorAll(`#${panel} .grid > :not(.settings)`)].map((shown) =>
      (shown.matches(".slot") ? shown.children[0] : shown).cloneNode(true),
    );
    const text = pageText(document, view, { footnotes: notes }, cards as Element[]);
    return new File([text], `${panel}.html`, { type: "text/html" });
  };

export function fill(panel: Panel, cards: readonly Element[], view?: View): void {
  const settings = view && list(document, "settings wide", view.settings);
  find(`#${panel} .grid`).replaceChildren(...present([settings]), ...cards);
}
