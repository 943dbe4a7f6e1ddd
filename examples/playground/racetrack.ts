/** The race's button, progress and result. */
import { counted } from "../../bindings/csv/wording.ts";
import { element } from "../../bindings/report/elements.ts";
import { table } from "../../bindings/report/table.ts";
import { fixed } from "../../bindings/views/format.ts";
import { faultNote, find } from "./faults.ts";
import { Lane } from "./lane.ts";
import type { Data, Settings } from "./messages.ts";
import type { Heat } from "./race.ts";

/** What passes through the search for dataset weights is defined no more sharply than this. */
const AGREEMENT = 1e-5;
/** The race ends itself far sooner, unless even its first heat is long. */
const LONGEST_MS = 15_000;

const button = find("#race");
const bar = find<HTMLProgressElement>("progress");
const verdict = find("#verdict");
let deadline: number | undefined;

const lane = new Lane("race", ({ value, fault, isPartial }) => {
  verdict.replaceChildren(...(value ? heatView(value) : [faultNote(fault)]));
  if (value && isPartial) bar.value = value.progress;
  else stop();
});

function heatView({ strategy, assets, periods, wasmMs, referenceMs, gap }: Heat): Element[] {
  const grid = [
    [`${strategy} on ${counted(assets, "asset")}, ${counted(periods, "period")}`, "Milliseconds"],
    ["WebAssembly", fixed(wasmMs, 2)],
    ["Reference", fixed(referenceMs, 2)],
  ];
  const agreement = `They ${gap <= AGREEMENT ? "agree" : "disagree"}: weights differ by at most ${gap.toExponential(0)}.`;
  return [
    table(document, grid),
    element(document, "p", `${fixed(referenceMs / wasmMs, 1)} times as fast. ${agreement}`),
  ];
}

function stop(): void {
  lane.stop();
  clearTimeout(deadline);
  bar.hidden = true;
  button.textContent = "Race them";
  if (!verdict.hasChildNodes())
    verdict.append(element(document, "p", "Stopped before the first heat ended."));
}

/** Ends any race and takes its result away. With settings and data, a new one may start. */
export function resetRace(entry?: [Settings, Data]): void {
  stop();
  verdict.replaceChildren();
  button.ariaDisabled = String(!entry);
  button.onclick = () => {
    if (!entry) return;
    if (!bar.hidden) return stop();
    verdict.replaceChildren();
    bar.removeAttribute("value");
    bar.hidden = false;
    button.textContent = "Stop";
    deadline = window.setTimeout(stop, LONGEST_MS);
    lane.ask(...entry);
  };
}
