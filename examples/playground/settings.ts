/** The form: which controls apply, and what they say. */
import { optionsOf, usesSources } from "../../bindings/strategies/table.ts";
import { find } from "./faults.ts";
import { RISK_STRATEGIES } from "./mandate.ts";
import type { Data, Fault, Settings } from "./messages.ts";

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

/** Fits the controls to the files. The strategy stays, unless it needs sources and there are none. */
export function fitSettings({ target, sources, quotes }: Data): void {
  for (const option of find<HTMLSelectElement>("[name=strategy]").options) {
    option.disabled = usesSources(option.value) && sources.length === 0;
    if (option.disabled && option.selected) control("strategy").value = "max-sharpe";
  }
  const names = control("maxAssets");
  const isUnlimited = names.value === names.max;
  names.max = String(Math.min(target.assets.length, MOST_NAMES + 1));
  if (isUnlimited) names.value = names.max;
  control("cash").disabled = quotes === undefined;
}

function readSlider(name: string): number | undefined {
  const slider = control(name);
  const { unit, scale, isLimit } = SLIDERS[name];
  const isUnset = slider.disabled || (isLimit && slider.value === slider.max);
  slider.ariaValueText = isUnset ? "no limit" : slider.value + unit;
  (slider.previousElementSibling as Element).textContent = slider.ariaValueText;
  return isUnset ? undefined : slider.valueAsNumber / scale;
}

function readNumber(name: string): number | undefined {
  const { disabled, value, valueAsNumber } = control(name);
  return disabled || value === "" ? undefined : valueAsNumber;
}

/** A number that its control does not allow. */
export function findMistyped(): Fault | undefined {
  const field = NUMBERS.map(control).find(({ disabled, validity }) => !disabled && !validity.valid);
  const wanted = field?.min ? `a whole number of at least ${field.min}` : "a number";
  return field && { message: [{ option: field.name, values: [] }, ` must be ${wanted}`] };
}

/** Also disables the controls that the strategy has no use for. */
export function readSettings(): Settings {
  const strategy = control("strategy").value;
  const risk = control("risk");
  risk.disabled = !(strategy in RISK_STRATEGIES);
  for (const name of ["maxTurnover", "maxAssets", "block"])
    control(name).disabled = !optionsOf(strategy).includes(name);
  return {
    strategy,
    risk: risk.disabled ? undefined : risk.value || undefined,
    ...Object.fromEntries(Object.keys(SLIDERS).map((name) => [name, readSlider(name)])),
    ...Object.fromEntries(NUMBERS.map((name) => [name, readNumber(name)])),
  };
}
