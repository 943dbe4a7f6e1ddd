/** Connects the controls to the workers. A reply counts only if it answers the page as it now stands. */
import { element, list } from "../../bindings/report/elements.ts";
import { STYLE } from "../../bindings/report/style.ts";
import { present, type View } from "../../bindings/views/view.ts";
import { openAccount, solveAccount, suspendAccount } from "./account.ts";
import { clearFaults, find, findMistyped, showFault } from "./faults.ts";
import { currentUploads, noteWidths, watchFiles } from "./files.ts";
import { Lane } from "./lane.ts";
import type { Data, Fault, Settings, Uploads } from "./messages.ts";
import { resetRace } from "./racetrack.ts";
import { markStale, showBacktest, showFailure, showFrontier, showPortfolio } from "./results.ts";
import { fitSettings, noteChoice, readSettings } from "./settings.ts";

const FORM = "#settings";

/** The files being read, if any are. */
let uploads: Uploads | undefined;
let data: Data | undefined;
let settings: Settings | undefined;
let view: View;

function fail(faults: readonly Fault[]): void {
  clearFaults(FORM);
  for (const fault of faults) showFault(fault, FORM);
  showFailure(faults[0]);
  for (const lane of [portfolios, frontiers, backtests]) lane.stop();
}

/** Who adds a benchmark has come for the account, so that goes first. */
function arrange(isAccountFirst: boolean): void {
  const bench = find("#account-bench");
  if (isAccountFirst !== (bench.previousElementSibling === null))
    find("main")[isAccountFirst ? "prepend" : "append"](bench);
}

const reader = new Lane("read", ({ value, fault }, asked) => {
  if (asked !== uploads) return;
  if (value && noteWidths(value.widths)) return read();
  uploads = undefined;
  data = value?.data;
  find("#read").replaceChildren(...present([list(document, "notes", data?.notes ?? [])]));
  arrange(asked.benchmark.length > 0);
  openAccount(data);
  if (!data) return fail(value ? value.faults : [fault]);
  fitSettings(data, asked.target.length === 0);
  solve();
});

const portfolios = new Lane("portfolio", ({ value, fault }, asked) => {
  if (!data) return;
  if (value) showPortfolio(value, asked === settings);
  if (asked !== settings) return;
  if (!value) return fail([fault]);
  clearFaults(FORM);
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
  if (reply.fault) showFault(reply.fault, FORM);
});

function read(): void {
  data = settings = undefined;
  uploads = currentUploads();
  markStale();
  suspendAccount();
  resetRace();
  for (const lane of [portfolios, frontiers, backtests]) lane.stop();
  reader.ask(uploads);
}

function solve(): void {
  settings = readSettings();
  if (!data && !uploads) read();
  if (!data) return;
  const fault = findMistyped(FORM);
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
watchFiles(read);
find(FORM).oninput = ({ target }) => {
  noteChoice(target as HTMLInputElement);
  solve();
};
find("#policy").oninput = solveAccount;
document.onsubmit = (event) => event.preventDefault();
// Also after Back, when a browser may have restored the page or only its controls.
window.onpageshow = () => {
  solve();
  solveAccount();
};
