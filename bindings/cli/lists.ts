/** A list in a flag that takes one value, such as `--window 60,250`, makes a grid of settings. */
import { InvalidArgumentError, Option } from "commander";
import type { Flags } from "./flags.ts";

export interface Alternative {
  /** As it was typed. */
  text: string;
  value: unknown;
}

class Alternatives {
  readonly list: Alternative[];

  constructor(list: Alternative[]) {
    this.list = list;
  }
}

/** Such as the 05 of 0,05 or the 000 of 1,000. */
const PART_OF_NUMBER = /^0\d/;

function attempt(parse: () => unknown): unknown {
  try {
    return parse();
  } catch {
    return undefined;
  }
}

/** A copy of a flag that takes a list of alternatives, unless a comma already means something to it. */
export function listable(option: Option): Option {
  const parse = option.parseArg?.bind(option);
  if (!parse) return option;
  const split = (text: string): string[] => {
    // In Energy=10%,20% the name belongs to both.
    const name = text.slice(0, text.lastIndexOf("=") + 1);
    const parts = text
      .slice(name.length)
      .split(",")
      .map((part) => name + part.trim());
    const areNumbers = parts.every((part) => typeof attempt(() => parse(part, undefined)) === "number");
    if (parts.length === 1 || (!areNumbers && attempt(() => parse(text, undefined)) !== undefined))
      return [text];
    if (!parts.slice(1).some((part) => PART_OF_NUMBER.test(part.slice(name.length))))
      return [...new Set(parts)];
    throw new InvalidArgumentError("Give a number with a point and no separator, or a list such as 0.1,0.2.");
  };
  return Object.assign(new Option(option.flags), option).argParser((text, earlier: unknown) => {
    const parts = split(text);
    const before = earlier instanceof Alternatives ? earlier.list : [{ text: "", value: earlier }];
    const list = before.flatMap((own) =>
      parts.map((part) => ({
        text: parts.length > 1 ? `${own.text} ${part}`.trim() : own.text,
        value: parse(part, own.value),
      })),
    );
    return list.length > 1 ? new Alternatives(list) : list[0].value;
  });
}

/** Gives the flags with the first value of each list, and the lists. */
export function takeLists(given: Flags): { flags: Flags; lists: [keyof Flags, Alternative[]][] } {
  const lists = Object.entries(given).flatMap(([key, value]): [keyof Flags, Alternative[]][] =>
    value instanceof Alternatives ? [[key as keyof Flags, value.list]] : [],
  );
  return {
    flags: { ...given, ...Object.fromEntries(lists.map(([key, [{ value }]]) => [key, value])) },
    lists,
  };
}
