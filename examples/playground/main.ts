/** Connects the controls to the worker. */
import type { StrategyName } from "crossfolio";
import { element } from "../../bindings/report/elements.ts";
import { STYLE } from "../../bindings/report/style.ts";
import { Engine } from "./engine.ts";
import type { Reply, Request, Upload } from "./messages.ts";
import { fileView, raceView, resultsView } from "./view.ts";

const ROLES = ["target", "sources"] as const;
const READING = ["input", "dateOrder", "decimal", "missing", "column"];

const find = <Found = HTMLElement>(selector: string): Found => document.querySelector(selector) as Found;
const control = (name: string): HTMLInputElement => find(`[name=${name}]`);

const uploads: Record<(typeof ROLES)[number], Upload[]> = { target: [], sources: [] };
let uploadCount = 0;
let hasSources = true;
let statuses: Reply["files"] = new Map();

const engine = new Engine(({ files, results }, { strategy }) => {
  statuses = files;
  showFiles();
  find("main").replaceChildren(...resultsView(strategy.kind, results));
  find("main").ariaBusy = "false";
  find("#verdict").replaceChildren(...(results.value?.race ? raceView(results.value.race) : []));
  find<HTMLButtonElement>("#race").disabled = !results.value?.backtest.value;
});

function update(isRace = false): void {
  const kind = control("strategy").value;
  const block = control("block");
  const cap = control("cap").valueAsNumber;
  block.disabled = kind !== "transfer";
  find("#cap").textContent = String(cap);
  find("#verdict").replaceChildren(isRace ? element(document, "p", "Racing…") : "");
  find("main").ariaBusy = String(!isRace);
  const reading = Object.fromEntries(READING.map((name) => [name, control(name).value || undefined]));
  const strategy: Request["strategy"] = {
    kind: kind as StrategyName,
    bounds: [0, cap / 100],
    ...(block.value && !block.disabled && { block: block.valueAsNumber }),
  };
  engine.ask({ target: uploads.target[0], sources: uploads.sources, reading, strategy, isRace });
}

/** Like the command line, starts on transfer if there are sources, and on max Sharpe if there are none. */
function changeFiles(): void {
  const hadSources = hasSources;
  hasSources = uploads.sources.length > 0 || uploads.target.length === 0;
  if (hasSources !== hadSources) control("strategy").value = hasSources ? "transfer" : "max-sharpe";
  showFiles();
}

function showFiles(): void {
  find("#demo").hidden = uploads.target.length + uploads.sources.length > 0;
  for (const role of ROLES) {
    const items = uploads[role].map((upload) =>
      fileView(upload, statuses.get(upload.id), () => {
        uploads[role] = uploads[role].filter((other) => other !== upload);
        changeFiles();
        update();
      }),
    );
    find(`#${role}-files`).replaceChildren(...items);
  }
}

for (const role of ROLES) {
  const input = find<HTMLInputElement>(`#${role}`);
  input.oninput = () => {
    const added = Array.from(input.files ?? [], (file) => ({ id: uploadCount++, file }));
    uploads[role] = role === "target" ? added : [...uploads.sources, ...added];
    // Otherwise a file that was mended could not be chosen again.
    input.value = "";
    changeFiles();
  };
}
document.head.append(element(document, "style", STYLE));
find("form").oninput = () => update();
find("form").onsubmit = (event) => event.preventDefault();
find("#race").onclick = () => update(true);
update();
