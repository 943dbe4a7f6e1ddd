/** Connects the controls to the workers. A reply counts only if it answers the page as it now stands. */
import { element, list } from "../../bindings/report/elements.ts";
import { STYLE } from "../../bindings/report/style.ts";
import { present, type View } from "../../bindings/views/view.ts";
import { clearFaults, find, showFault } from "./faults.ts";
import { currentUploads, watchFiles } from "./files.ts";
import { Lane } from "./lane.ts";
import type { Data, Fault, Settings, Uploads } from "./messages.ts";
import { resetRace } from "./racetrack.ts";
import { markStale, showBacktest, showFailure, showFrontier, showPortfolio } from "./results.ts";
import { findMistyped, fitSettings, readSettings } from "./settings.ts";

/** The files being read, if any are. */
let uploads: Uploads | undefined;
let data: Data | undefined;
let settings: Settings | undefined;
let view: View;
/** The numbers of the files that were read and are not one ticker's. */
let wholeFiles: number[] = [];

function fail(faults: readonly Fault[]): void {
  clearFaults();
  faults.forEach(showFault);
  showFailure(faults[0]);
  frontiers.stop();
  backtests.stop();
}

const reader = new Lane("read", ({ value, fault }, asked) => {
  if (asked !== uploads) return;
  uploads = undefined;
  data = value?.data;
  wholeFiles = value?.wholeFiles ?? [];
  find("#read").replaceChildren(...present([list(document, "notes", data?.notes ?? [])]));
  if (!data) return fail(value ? value.faults : [fault]);
  fitSettings(data);
  solve();
});

const portfolios = new Lane("portfolio", ({ value, fault }, asked) => {
  if (!data) return;
  if (value) showPortfolio(value, asked === settings);
  if (asked !== settings) return;
  if (!value) return fail([fault]);
  clearFaults();
  view = value.view;
  // These start only now, so that the orders have the processor to themselves.
  frontiers.ask(asked, data);
  backtests.ask(asked, data);
});

const frontiers = new Lane("frontier", (reply, asked) => {
  if (data && asked === settings) showFrontier(reply, view, data);
});

const backtests = new Lane("backtest", (reply, asked) => {
  if (!data || asked !== settings) return;
  showBacktest(reply, data);
  if (reply.fault) showFault(reply.fault);
});

function read(): void {
  data = settings = undefined;
  uploads = currentUploads();
  markStale();
  resetRace();
  for (const lane of [portfolios, frontiers, backtests]) lane.stop();
  reader.ask(uploads);
}

function solve(): void {
  settings = readSettings();
  if (!data && !uploads) read();
  if (!data) return;
  const fault = findMistyped();
  if (fault) {
    resetRace();
    fail([fault]);
    return;
  }
  markStale();
  resetRace([settings, data]);
  portfolios.ask(settings, data);
}

document.head.prepend(element(document, "style", STYLE));
watchFiles(read, (id) => wholeFiles.includes(id));
find("#settings").oninput = solve;
find("#settings").onsubmit = (event) => event.preventDefault();
// Also after Back, when a browser may have restored the page or only its controls.
window.onpageshow = solve;
