import { isDeepStrictEqual } from "node:util";
import { InvalidArgumentError, Option } from "commander";

/** Whether a flag's value still holds what the flag was given before. A list must have kept its items. */
const keeps = (value: unknown, earlier: unknown): boolean =>
  isDeepStrictEqual(
    Array.isArray(value) && Array.isArray(earlier) ? value.slice(0, earlier.length) : value,
    earlier,
  );

/**
 * A flag that collects its values may be repeated. Any other refuses a second value, which would replace the first.
 * @param accepts - A parser, or the words to choose from.
 */
export function flag<Value>(
  usage: string,
  description: string,
  accepts?: readonly string[] | ((text: string, earlier: Value) => Value),
): Option {
  const option = new Option(usage, description);
  if (!option.required) return option;
  if (typeof accepts === "function") option.argParser(accepts);
  else if (accepts) option.choices(accepts);
  const parse = option.parseArg?.bind(option) ?? ((text: string): unknown => text);
  return option.argParser((text, earlier: unknown) => {
    const value = parse(text, earlier);
    if (earlier === undefined || keeps(value, earlier)) return value;
    throw new InvalidArgumentError("The flag was given before, with another value: give it once.");
  });
}
