/** What is derived from a market, once for many accounts. */
import { copyValues, type Table } from "../data/table.ts";
import { splitRisk } from "../orders/risk.ts";
import { copyMoments, isMoments, type Setting } from "../portfolios/inputs.ts";
import type { Moments, ReturnsOrModel } from "../portfolios/types.ts";
import { checkMarket, type Quoted } from "./market.ts";
import type { Market } from "./types.ts";

/** Plain data, which can pass between threads. */
export interface Derived extends Quoted {
  risk: ReturnType<typeof splitRisk>;
}

/** The last risk of each model, with the numbers and the settings that it came from. */
const derived = new WeakMap<object, { values: Float64Array; settings: string; risk: Derived["risk"] }>();

/** The model's numbers in one array, which is the caller's own only for a table. */
function valuesOf(model: ReturnsOrModel, { checked, shape: { rows, columns } }: Setting): Float64Array {
  if (checked) return checked;
  const own = (model as Table).values;
  if (!isMoments(model) && own instanceof Float64Array) return own;
  const values = new Float64Array(columns * (rows || 1 + columns));
  if (isMoments(model)) copyMoments(model as Moments, values);
  else copyValues(model, columns, values);
  return values;
}

function areEqual(a: Float64Array, b: Float64Array): boolean {
  if (a === b) return true;
  for (let at = 0; at < a.length; at++) if (a[at] !== b[at]) return false;
  return a.length === b.length;
}

/** A caller may have written to the model since the last call. To look costs far less than to derive again. */
function riskOf(model: ReturnsOrModel, setting: Setting): Derived["risk"] {
  const values = valuesOf(model, setting);
  const settings = JSON.stringify([setting.shape.columns, setting.estimator, setting.assumeValid]);
  const last = derived.get(model);
  if (last?.settings === settings && areEqual(last.values, values)) return last.risk;
  const risk = splitRisk(model, setting);
  derived.set(model, {
    values: values === (model as Table).values ? values.slice() : values,
    settings,
    risk,
  });
  return risk;
}

export function deriveMarket(market: Market): Derived {
  const { quoted, setting } = checkMarket(market);
  return { ...quoted, risk: riskOf(market.model, setting) };
}
