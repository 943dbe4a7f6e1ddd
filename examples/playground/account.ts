/** The account's controls and cards. They follow the files, and none of the portfolio's settings. */
import * as Plot from "@observablehq/plot";
import { writeCsv } from "../../bindings/csv/write.ts";
import { card, element } from "../../bindings/report/elements.ts";
import { percentTick } from "../../bindings/report/format.ts";
import { viewCards } from "../../bindings/report/layout.ts";
import { colourOf, draw, GREY } from "../../bindings/report/plot.ts";
import { activeWeightsCard } from "../../bindings/report/rebalance.ts";
import { present, type View } from "../../bindings/views/view.ts";
import { clearFaults, faultNote, find, findMistyped, showFault } from "./faults.ts";
import { Lane } from "./lane.ts";
import { type Data, type Fault, type PolicySettings, RISK_AVERSIONS } from "./messages.ts";
import type { TradeOffPoint } from "./orders.ts";
import { fill, offer, reportOf, setBusy, slotOf } from "./panels.ts";
import { showValue } from "./settings.ts";
import { inPageTerms } from "./wording.ts";

const FORM = "#policy";
const TRADE_OFF = "Tax against tracking error";
/** The whole units in 1 of each field. */
const SCALES = { shortRate: 100, longRate: 100, tradingCost: 10_000 };
const NUMBERS = [...Object.keys(SCALES), "cash", "lotSize", "minTrade", "ticketFee", "window"];

const panel = find("#account");
const slot = slotOf("trade-off");
const control = (name: string): HTMLInputElement => find(`${FORM} [name=${name}]`);

let data: Data | undefined;
let settings: PolicySettings | undefined;
let view: View;

function readPolicy(): PolicySettings {
  const riskAversion = RISK_AVERSIONS[control("riskAversion").valueAsNumber];
  showValue(control("riskAversion"), String(riskAversion));
  const numbers = NUMBERS.map((name) => {
    const { disabled, value, valueAsNumber } = control(name);
    // As if 0.408 had been typed, where 40.8 / 100 is a last bit off.
    const scaled = Number((valueAsNumber / (Reflect.get(SCALES, name) ?? 1)).toPrecision(15));
    return [name, disabled || value === "" ? undefined : scaled];
  });
  return { riskAversion, ...Object.fromEntries(numbers) };
}

function tradeOffCard(points: readonly TradeOffPoint[], { riskAversion }: PolicySettings): Element {
  const chosen = points.filter((point) => point.riskAversion === riskAversion);
  const place = { x: "trackingError", y: "paid" };
  const chart = draw(document, {
    x: { label: "Tracking error, yearly", tickFormat: percentTick, zero: true, nice: true },
    y: { label: "Tax and costs", nice: true, inset: 8 },
    marginLeft: 68,
    marks: [
      Plot.ruleY([0], { strokeOpacity: 0.45 }),
      Plot.line(points, { ...place, stroke: GREY }),
      Plot.dot(points, { ...place, fill: GREY, r: 3 }),
      Plot.dot(chosen, { ...place, fill: colourOf(0), r: 6 }),
    ],
  });
  const caption = "A dot for each risk aversion; the large one is these orders. Under 0, they earn a credit.";
  return card(document, { title: TRADE_OFF, caption }, chart);
}

function withhold(isBusy: boolean): void {
  for (const part of [panel, slot]) setBusy(part, isBusy);
  for (const button of ["orders", "account"]) offer(button);
}

/** Takes the orders away, and shows a note in their place. */
function clear(note: Element): void {
  settings = undefined;
  for (const lane of [orders, tradeOffs]) lane.stop();
  fill("account", [note]);
  slot.replaceChildren();
  withhold(false);
}

function fail(fault: Fault): void {
  clear(faultNote(fault));
  showFault(fault, FORM);
}

const orders = new Lane("orders", ({ value, fault }, asked) => {
  if (!data || !settings) return;
  if (value) {
    const cards = viewCards(document, value.view, {});
    // The charts go above the tables, where they are in sight of the slider.
    const firstTable = cards.findIndex((shown) => shown.querySelector("table"));
    const charts = present([slot, activeWeightsCard(document, value.outcome)]);
    fill("account", cards.toSpliced(firstTable < 0 ? cards.length : firstTable, 0, ...charts), value.view);
  }
  if (asked !== settings) return;
  if (!value) return fail(fault);
  view = value.view;
  setBusy(panel, false);
  offer("orders", () => new File([writeCsv(value.records)], "orders.csv", { type: "text/csv" }));
  tradeOffs.ask(asked, data);
});

const tradeOffs = new Lane("tradeOff", ({ value, fault }, asked) => {
  if (!data || asked !== settings) return;
  const caption = fault && `There is no chart: ${inPageTerms(fault.message)}.`;
  slot.replaceChildren(value ? tradeOffCard(value, asked) : card(document, { title: TRADE_OFF, caption }));
  setBusy(slot, false);
  offer("account", reportOf("account", view, data));
});

export function solveAccount(): void {
  const asked = readPolicy();
  if (!data?.books) return;
  clearFaults(FORM);
  const fault = findMistyped(FORM);
  if (fault) {
    fail(fault);
    return;
  }
  settings = asked;
  withhold(true);
  orders.ask(settings, data);
}

/** While files are read. */
export function suspendAccount(): void {
  data = settings = undefined;
  for (const lane of [orders, tradeOffs]) lane.stop();
  withhold(true);
}

/** @param read - What the files hold, unless one is at fault. */
export function openAccount(read: Data | undefined): void {
  data = read;
  clearFaults(FORM);
  for (const name of ["shortRate", "longRate"]) control(name).disabled = data?.books?.isTaxable === false;
  const wanted = data ? "Add a benchmark, and holdings with their lots." : "Mend the files above.";
  if (data?.books) solveAccount();
  else clear(element(document, "p.caption wide", wanted));
}
