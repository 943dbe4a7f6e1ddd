/** Parsers for the values of flags. Commander puts the flag and the value before their messages. */
import { InvalidArgumentError } from "commander";
import { isIsoDate } from "../data/dates.ts";

type Parser<Value> = (text: string) => Value;

/** A limit for the group or exposure of that name, or for every one. */
export interface NamedLimit {
  name?: string;
  limit: number;
}

export interface Range {
  low: number;
  high: number;
}

const NUMBER = /^(?<digits>[-+]?(?:\d+\.?\d*|\.\d+))(?:e(?<power>[-+]?\d{1,2}))?\s*(?<unit>%|bps?)?$/i;

function refuse(wanted: string): never {
  throw new InvalidArgumentError(`Give ${wanted}.`);
}

/** Shifts the exponent rather than dividing, so that 1.1% has the same bits as 0.011. */
export function readShare(text: string): number {
  const { digits, power = "0", unit } = NUMBER.exec(text.trim())?.groups ?? {};
  return Number(`${digits}e${Number(power) - (unit === undefined ? 0 : unit === "%" ? 2 : 4)}`);
}

export const whole =
  (least: number, most = 2 ** 32 - 1): Parser<number> =>
  (text) => {
    if (!/^\d+$/.test(text.trim()) || Number(text) < least) refuse(`a whole number of at least ${least}`);
    return Number(text) <= most ? Number(text) : refuse(`at most ${most}`);
  };

export const positive: Parser<number> = (text) =>
  Number(text) > 0 && Number(text) < Infinity ? Number(text) : refuse("a positive number, such as 2.5");

export const amount: Parser<number> = (text) =>
  text.trim() !== "" && Number.isFinite(Number(text))
    ? Number(text)
    : refuse("a plain number, such as 2500.75");

export const nonNegative: Parser<number> = (text) => (amount(text) >= 0 ? amount(text) : refuse("0 or more"));

export const share: Parser<number> = (text) =>
  Number.isFinite(readShare(text))
    ? readShare(text)
    : refuse("a fraction or a percentage, such as 0.05 or 5%");

/** A share that is small in practice: a bare 4 is far more likely a slip for 4% than 400%. */
export const rate: Parser<number> = (text) =>
  Math.abs(Number(text)) >= 1 ? refuse(`a fraction, or add a percent sign: ${text}%`) : share(text);

/** Traders quote costs in basis points, so that is what a bare 10 is a slip for. */
export const cost: Parser<number> = (text) =>
  Math.abs(Number(text)) >= 1 ? refuse(`a fraction, or add a unit: ${text}bp`) : share(text);

/** A share of the portfolio under 1: a bare 2 is a slip for 2%. */
export const fraction: Parser<number> = (text) =>
  Number(text) >= 1 ? refuse(`a fraction, or add a percent sign: ${text}%`) : rate(text);

/** What does not look like a number is a path. */
export const orFile =
  (parse: Parser<number>): Parser<number | string> =>
  (text) =>
    NUMBER.test(text.trim()) ? parse(text) : text;

export const costOrFile = orFile(cost);
export const rateOrFile = orFile(rate);
export const positiveOrFile = orFile(positive);

/** A share that may exceed 1, as leverage does, but not tenfold: a bare 160 is a slip for 160%. */
export const weight: Parser<number> = (text) =>
  Math.abs(Number(text)) >= 10 ? refuse(`a fraction, or add a percent sign: ${text}%`) : share(text);

export const range: Parser<Range> = (text) => {
  // 0,98 is also how much of the world writes 0.98.
  if (/^\s*-?\d+,\d{2,}\s*$/.test(text))
    refuse("a number with a point, such as 0.98, or a range, such as 0,98%");
  const [low, high = low, ...more] = text.split(",").map(weight);
  return more.length === 0 && low <= high
    ? { low, high }
    : refuse("one number, or the lower and then the higher");
};

/** One number limits a change either way. */
export const sidesOrFile: Parser<Range | string> = (text) => {
  const parts = text.split(",");
  if (!parts.every((part) => NUMBER.test(part.trim()))) return text;
  const [high] = parts.map(rate);
  if (parts.length > 1) return range(text);
  return high >= 0 ? { low: -high, high } : refuse("a size, such as 2%, or the lower and then the higher");
};

export const namedLimit: Parser<NamedLimit> = (text) => {
  const at = text.lastIndexOf("=");
  return { name: at < 0 ? undefined : text.slice(0, at).trim(), limit: share(text.slice(at + 1)) };
};

/** One of some words, perhaps after a file's name and a colon. */
export const perFile =
  (choices: readonly string[]): Parser<string> =>
  (text) =>
    choices.includes(text.slice(text.lastIndexOf(":") + 1))
      ? text
      : refuse(`one of ${choices.map((choice) => `"${choice}"`).join(", ")}`);

export const currency: Parser<string> = (text) =>
  /^[a-z]{3}$/i.test(text) ? text.toUpperCase() : refuse("a code of three letters, such as USD");

export const date: Parser<string> = (text) => (isIsoDate(text) ? text : refuse("a day, as YYYY-MM-DD"));

export const names: Parser<string[]> = (text) => {
  const list = text.split(",").map((name) => name.trim());
  return list.length > 1 && !list.includes("") ? list : refuse("two names or more, with commas between them");
};

export const word: Parser<string> = (text) => text.trim().toLowerCase();

/** An option of the library, as it is spelt there or as its flag is. */
export const optionName: Parser<string> = (text) =>
  text
    .trim()
    .replace(/^--/, "")
    .replace(/-([a-z])/g, (_, letter: string) => letter.toUpperCase());

export const repeated =
  <Value>(parse: Parser<Value>) =>
  (text: string, earlier: Value[] = []): Value[] => [...earlier, parse(text)];

/** Takes `a,b`, a repeated flag, or both. */
export const listOf =
  <Value>(parse: Parser<Value>) =>
  (text: string, earlier: Value[] = []): Value[] => [...new Set([...earlier, ...text.split(",").map(parse)])];

export const rebalancing: Parser<number | string> = (text) => {
  const unit = /^(week|month|quarter|year)(?:ly)?$/.exec(word(text))?.[1];
  return (
    unit ?? (/^\d+$/.test(text) ? whole(1)(text) : refuse("week, month, quarter, year or a number of rows"))
  );
};
