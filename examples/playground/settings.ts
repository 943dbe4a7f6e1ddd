/** The form: which controls apply, and what they say. */
import { optionsOf, usesSources } from "../../bindings/strategies/table.ts";
import { find } from "./faults.ts";
import { RISK_STRATEGIES } from "./mandate.ts";
import type { Data, Settings } from "./messages.ts";

/** A slider's unit, and the whole units in 1. Those that are limits set none at their far end. */
const SLIDERS: Record<string, { unit: string; scale: number; isLimit: boolean }> = {
  cap: { unit: "%", scale: 100, isLimit: true },
  maxTurnover: { unit: "%", scale: 100, isLimit: true },
  maxAssets: { unit: "", scale: 1, isLimit: true },
  cost: { unit: " bp", scale: 10_000, isLimit: false },
};
const NUMBERS = ["cash", "window", "block", "rebalanceEvery"];
/** Past this many names, a slider is too coarse for the small numbers that matter. */
const MOST_NAMES = 60;

const control = (name: string): HTMLInputElement => find(`#settings [name=${name}]`);

/** What the user has chosen outlasts files that cannot take it. */
const chosen: { strategy?: string; maxAssets?: string } = {};

export function noteChoice({ name, value, max }: HTMLInputElement): void {
  if (name === "strategy" || name === "maxAssets") chosen[name] = value === max ? undefined : value;
}

/** Fits the controls to the files. Until a strategy is chosen it is the command's default, but for the demo's sources. */
export function fitSettings({ target, sources, quotes }: Data, isDemo: boolean): void {
  const hasSources = sources.length > 0;
  for (const option of find<HTMLSelectElement>("[name=strategy]").options)
    option.disabled = usesSources(option.value) && !hasSources;
  const { strategy = hasSources && !isDemo ? "transfer" : "max-sharpe" } = chosen;
  control("strategy").value = usesSources(strategy) && !hasSources ? "max-sharpe" : strategy;
  const names = control("maxAssets");
  names.max = String(Math.min(target.assets.length, MOST_NAMES + 1));
  names.value = chosen.maxAssets ?? names.max;
  control("cash").disabled = quotes === undefined;
}

export function showValue(slider: HTMLInputElement, text: string): void {
  slider.ariaValueText = text;
  (slider.previousElementSibling as Element).textContent = text;
}

function readSlider(name: string): number | undefined {
  const slider = control(name);
  const { unit, scale, isLimit } = SLIDERS[name];
  const isUnset = slider.disabled || (isLimit && slider.value === slider.max);
  showValue(slider, isUnset ? "no limit" : slider.value + unit);
  return isUnset ? undefined : slider.valueAsNumber / scale;
}

function readNumber(name: string): number | undefined {
  const { disabled, value, valueAsNumber } = control(name);
  return disabled || value === "" ? undefined : valueAsNumber;
}

/** Also disables the controls that the strategy has no use for. */
export function readSettings(): Settings {
  const strategy = control("strategy").value;
  const risk = control("risk");
  risk.disabled = !(strategy in RISK_STRATEGIES);
  for (const name of ["maxTurnover", "maxAssets", "block"])
    control(name).disabled = !optionsOf(strategy).includes(name);
  // Under another risk, it would change no weight.
  const estimator = control("estimator");
  estimator.disabled = !optionsOf(strategy).includes("estimator") || (!risk.disabled && risk.value !== "");
  return {
    strategy,
    estimator: estimator.disabled ? undefined : estimator.value || undefined,
    risk: risk.disabled ? undefined : risk.value || undefined,
    ...Object.fromEntries(Object.keys(SLIDERS).map((name) => [name, readSlider(name)])),
    ...Object.fromEntries(NUMBERS.map((name) => [name, readNumber(name)])),
  };
}
