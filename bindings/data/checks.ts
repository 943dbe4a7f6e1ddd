/**
 * Guards for every entrance: options, stored files and queue messages. Each returns its value, and builds a
 * message only on failure.
 */
import { CrossfolioError, describe } from "./errors.ts";

export const MAX_ASSETS = 10_000;
/** Over all the datasets of one call. With three matrices of `MAX_ASSETS`, this fits in 4 GB. */
const MAX_VALUES = 60_000_000;

export type Check<Value> = (name: string, value: unknown) => Value;

export function invalidOption(name: string, wanted: string, value: unknown): CrossfolioError {
  return new CrossfolioError("option", `${name} must be ${wanted}, got ${describe(value)}`);
}

export function checkFinite(name: string, value: unknown): number {
  if (typeof value === "number" && Number.isFinite(value)) return value;
  throw invalidOption(name, "a finite number", value);
}

export function checkPositive(name: string, value: unknown): number {
  if (checkFinite(name, value) > 0) return value as number;
  throw invalidOption(name, "positive", value);
}

export function checkNonNegative(name: string, value: unknown): number {
  if (checkFinite(name, value) >= 0) return value as number;
  throw invalidOption(name, "zero or more", value);
}

export function checkInteger(name: string, value: unknown, least: number, most = Infinity): number {
  if (typeof value === "number" && Number.isInteger(value) && value >= least && value <= most) return value;
  const range = most === Infinity ? `of at least ${least}` : `from ${least} to ${most}`;
  throw invalidOption(name, `a whole number ${range}`, value);
}

export function checkChoice<Choice extends string>(
  name: string,
  value: unknown,
  choices: readonly Choice[],
): Choice {
  if (choices.includes(value as Choice)) return value as Choice;
  throw invalidOption(name, `one of ${choices.join(", ")}`, value);
}

export function checkBoolean(name: string, value: unknown): boolean {
  if (typeof value === "boolean") return value;
  throw invalidOption(name, "true or false", value);
}

export function checkText(name: string, value: unknown): string {
  if (typeof value === "string") return value;
  throw invalidOption(name, "text", value);
}

/** What a message can show as a name. A number will do, as the codes of some markets are. */
export const isName = (value: unknown): boolean => typeof value === "string" || typeof value === "number";

/** The guard of a list of at least `least` items, which all pass `check`. */
export const listOf =
  <Item>(check: Check<Item>, least = 0): Check<Item[]> =>
  (name, value) => {
    if (!Array.isArray(value)) throw invalidOption(name, "a list", value);
    checkInteger(`the length of ${name}`, value.length, least);
    const each = `each of ${name}`;
    return value.map((item) => check(each, item));
  };

/** The guard of a list with exactly one item for each of `checks`. */
export const tupleOf =
  <Items extends unknown[]>(...checks: { [At in keyof Items]: Check<Items[At]> }): Check<Items> =>
  (name, value) => {
    if (!Array.isArray(value) || value.length !== checks.length)
      throw invalidOption(name, `a list of ${checks.length}`, value);
    return checks.map((check, at) => check(name, value[at])) as Items;
  };

export const optional =
  <Value>(check: Check<Value>): Check<Value | undefined> =>
  (name, value) =>
    value === undefined ? undefined : check(name, value);

/** The guard of an object that has these fields and no others. */
export const fieldsOf =
  <Fields>(checks: { [Key in keyof Fields]: Check<Fields[Key]> }): Check<Fields> =>
  (name, value) => {
    checkOptions(name, value as object, Object.keys(checks));
    const fields = {} as Fields;
    for (const key in checks) fields[key] = checks[key](key, (value as Fields)[key]);
    return fields;
  };

/** Refuses options that `owner` does not know: a misspelt cap must not be dropped in silence. */
export function checkOptions(owner: string, options: object, known: readonly string[]): void {
  if (typeof options !== "object" || options === null)
    throw invalidOption(`the options of ${owner}`, "an object", options);
  for (const key in options) {
    if (known.includes(key) || options[key as keyof object] === undefined) continue;
    const takes = known.length > 0 ? known.join(", ") : "none";
    throw new CrossfolioError("option", `${owner} has no option "${key}"; it takes ${takes}`);
  }
}

/** Refuses a job past the stated limits. Call it before allocating. */
export function checkSize(assets: number, values: number): void {
  if (assets > MAX_ASSETS) {
    throw new CrossfolioError("too-large", `${assets} assets exceed the limit of ${MAX_ASSETS}: use fewer`);
  }
  if (values > MAX_VALUES) {
    throw new CrossfolioError(
      "too-large",
      `${values} values exceed the limit of ${MAX_VALUES}: use fewer rows or assets`,
    );
  }
}
