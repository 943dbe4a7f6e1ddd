/** Shows the worker's replies, with the charts of the reports. */

import { listNames } from "../../bindings/data/errors.ts";
import { backtestCards } from "../../bindings/report/backtest.ts";
import { element, list } from "../../bindings/report/elements.ts";
import { frontierCard } from "../../bindings/report/frontier.ts";
import { viewCards } from "../../bindings/report/layout.ts";
import { table } from "../../bindings/report/table.ts";
import { backtestView } from "../../bindings/views/backtest.ts";
import { frontierView } from "../../bindings/views/frontier.ts";
import { portfolioView } from "../../bindings/views/portfolio.ts";
import { present } from "../../bindings/views/view.ts";
import type { Attempt, Race, Results, Upload } from "./messages.ts";

/** What passes through the search for dataset weights is defined no more sharply than this. */
const AGREEMENT = 1e-5;

const faultView = (message: string): Element => element(document, "p.fault wide", message);

export function resultsView(strategy: string, { value, fault }: Attempt<Results>): Element[] {
  if (!value) return [faultView(fault)];
  const { assets, datasets, portfolio, frontier, backtest } = value;
  const today = { strategy, assets, portfolio, datasets };
  const chart = frontierView(today, frontier);
  const past = backtest.value && { results: [backtest.value], datasets };
  return [
    ...pairingView(value),
    ...viewCards(document, portfolioView(today), { leading: [chart && frontierCard(document, chart)] }),
    ...(past
      ? backtestCards(document, backtestView(past), past)
      : [faultView(`No backtest: ${backtest.fault}`)]),
  ];
}

/** Says which column of each source stands for which asset, where their names differ. */
function pairingView({ assets, datasets, portfolio }: Results): Element[] {
  const lines = (portfolio.pairing ?? []).flatMap((columns, source) => {
    const pairs = columns.flatMap((name, i) => (name === assets[i] ? [] : `${name} for ${assets[i]}`));
    return pairs.length === 0 ? [] : `From ${datasets?.[source + 1]}: ${listNames(pairs)}.`;
  });
  return present([list(document, "notes wide", lines)]);
}

export function fileView({ file }: Upload, status: Attempt<string> | undefined, remove: () => void): Element {
  const button = element(document, "button", "remove");
  button.setAttribute("type", "button");
  button.ariaLabel = `Remove ${file.name}`;
  button.onclick = remove;
  const message = status?.fault
    ? faultView(status.fault)
    : element(document, "p", status?.value ?? "Reading…");
  return element(document, "li", element(document, "b", file.name), button, message);
}

export function raceView({ value, fault }: Attempt<Race>): Element[] {
  if (!value) return [faultView(fault)];
  const { wasmMs, referenceMs, gap } = value;
  const short = (figure: number): number => Number(figure.toPrecision(3));
  const rows = [
    ["WebAssembly", String(short(wasmMs))],
    ["Reference", String(short(referenceMs))],
  ];
  const verdict = gap <= AGREEMENT ? "They agree" : "They disagree";
  const summary = `${short(referenceMs / wasmMs)} times as fast. ${verdict}: weights differ by at most ${gap.toExponential(0)}.`;
  return [table(document, [["Backtest", "ms"], ...rows]), element(document, "p", summary)];
}
