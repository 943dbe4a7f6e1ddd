/** Weights by asset: a portfolio's, or a fund's holdings as a benchmark. */
import { checkOptions } from "../data/checks.ts";
import { CrossfolioError, listNames, type Warning } from "../data/errors.ts";
import type { Entry } from "./entry.ts";
import { isCalledCash } from "./holdings.ts";
import { isMissing } from "./numbers.ts";
import type { Request } from "./placement.ts";
import { RECORD_OPTIONS, readRecords } from "./records.ts";
import type { Names } from "./spellings.ts";
import type { RecordOptions, Weights } from "./types.ts";

export const WEIGHTS: Request = { needs: ["weight"], takes: ["side", "description"] };
/** The members of an index or a market may come with their values alone. */
export const MEMBERS: Request = { ...WEIGHTS, needs: ["weight", "value"], isEither: true };

/** No real portfolio is levered this much, so such weights are percentages without their sign. */
const MOST_GROSS_WEIGHT = 20;
/** A fund's weights are rounded, and may leave out its cash. */
const WHOLE_TOLERANCE = 0.05;
const ROUNDING = 0.005;
/** More than this is no small remainder: the name may be misspelt, or the fund another than the data's. */
const MOST_LEFT_OUT = { each: 0.1, all: 0.25 };
/** More cash than this is a part of the benchmark, and no fund's float. */
const MOST_FLOAT = 0.05;

interface Line {
  name: string;
  weight: number;
  entry: Entry;
}

const totalOf = (lines: readonly Line[]): number => lines.reduce((total, { weight }) => total + weight, 0);
const grossOf = (lines: readonly Line[]): number =>
  lines.reduce((total, { weight }) => total + Math.abs(weight), 0);
const isWhole = (total: number): boolean => Math.abs(total - 1) <= WHOLE_TOLERANCE;
const shown = (share: number): string => `${Number((100 * share).toPrecision(3))}%`;
const namesOf = (lines: readonly Line[]): string[] => [...new Set(lines.map(({ name }) => name))];
const isCash = ({ entry }: Line): boolean => !entry.isInData && isCalledCash(entry);

function readLines(
  text: string,
  request: Request,
  options: RecordOptions,
): { lines: Line[]; names: Names; role: string } {
  const { entries, names } = readRecords(text, request, options);
  const role = entries[0].has("weight") ? "weight" : "value";
  const isOptional = (entry: Entry): boolean =>
    names.assets.length > 0 ? !entry.isInData : entry.name === "";
  const lines = entries
    .filter((entry) => !(isOptional(entry) && isMissing(entry.text(role))))
    .map((entry) => ({
      name: entry.name || entry.text("description") || `line ${entry.line}`,
      weight: entry.sureNumber(role, true),
      entry,
    }));
  return { lines, names, role };
}

/** Rows of one name add up, as those of two listings do, if the whole then does. Otherwise they may be of several days. */
function byName(lines: readonly Line[], scale: number, mayRepeat: boolean): Record<string, number> {
  const weights: Record<string, number> = Object.create(null);
  for (const { name, weight, entry } of lines) {
    if (name in weights && !mayRepeat)
      throw new CrossfolioError("duplicate-asset", `line ${entry.line} names ${name} again: keep one row`);
    weights[name] = (weights[name] ?? 0) + scale * weight;
  }
  return weights;
}

function checkScale(lines: readonly Line[]): void {
  const gross = grossOf(lines);
  const fault = `the weights total ${Number(gross.toPrecision(4))}`;
  if (gross >= MOST_GROSS_WEIGHT)
    throw new CrossfolioError("weights", `${fault}: write fractions, such as 0.05, or add percent signs`);
  const label = lines[0]?.entry.label("weight") ?? "";
  if (!isWhole(100 * gross) || !/%|percent/i.test(label) || lines[0].entry.text("weight").includes("%"))
    return;
  throw new CrossfolioError(
    "unit",
    `${label} is in percent, so ${fault}: if they are fractions, label them weight`,
  );
}

const leftOut = (lines: readonly Line[], reason: string): Warning[] =>
  lines.length === 0
    ? []
    : [
        {
          code: "left-out",
          message: `left out ${reason}: ${listNames(namesOf(lines))}, with ${shown(totalOf(lines))} of the weight`,
        },
      ];

/** A file such as `asset,weight`, all of whose names the data has. What a line of cash holds stays cash. */
export function readWeights(text: string, options: RecordOptions): Weights {
  const { lines: all, names } = readLines(text, WEIGHTS, options);
  const lines = all.filter(({ weight }) => weight !== 0);
  const held = lines.filter((line) => !isCash(line));
  const unknown = held.filter(({ entry }) => !entry.isInData);
  if (unknown.length > 0) throw names.lacks(namesOf(unknown));
  checkScale(lines);
  return {
    weights: byName(held, 1, isWhole(totalOf(lines))),
    warnings: leftOut(lines.filter(isCash), "as cash"),
  };
}

/** The weights or market values of those assets that the data has, in the file's own scale. */
export function readMembers(text: string, options: RecordOptions): Record<string, number> {
  const { lines } = readLines(text, MEMBERS, options);
  return byName(
    lines.filter(({ entry }) => entry.isInData),
    1,
    isWhole(totalOf(lines)) || isWhole(totalOf(lines) / 100),
  );
}

/**
 * Reads a benchmark's weights from a file such as `asset,weight`, or from a fund's list of its holdings. A little
 * cash and a few names that the data lacks are left out with a warning, and the others share their weight.
 * Bare weights that total 95 to 105 are percent. Market values give the weights if the file has none.
 * @param options.assets - The data's. Without them, all names are kept.
 * @example readBenchmark("Ticker,Weight (%)\nA,75\nB,25").weights.A; // 0.75
 */
export function readBenchmark(text: string, options: RecordOptions = {}): Weights {
  checkOptions("readBenchmark", options, RECORD_OPTIONS);
  const { lines: written, names, role } = readLines(text, MEMBERS, options);
  const sum = totalOf(written);
  const isPercent = isWhole(sum / 100) && !written.some(({ entry }) => entry.hasUnit(role));
  const isValues = role === "value" && grossOf(written) >= MOST_GROSS_WEIGHT && sum > 0;
  const unit = isValues ? sum : isPercent ? 100 : 1;
  const lines = written
    .filter(({ weight }) => weight !== 0)
    .map((line) => ({ ...line, weight: line.weight / unit }));
  const cash = lines.filter(isCash);
  const isKept = ({ entry }: Line): boolean =>
    names.assets.length > 0 ? entry.isInData : entry.name !== "" && !isCalledCash(entry);
  const kept = lines.filter(isKept);
  const unpriced = lines.filter((line) => !isKept(line) && !isCash(line));
  names.checkSpellings(namesOf([...kept, ...unpriced]));
  checkScale(lines);
  const gross = grossOf(lines);
  const isFew = unpriced.every(({ weight }) => Math.abs(weight) <= MOST_LEFT_OUT.each * gross * (1 + 1e-9));
  if (kept.length === 0 || !isFew || grossOf(unpriced) > MOST_LEFT_OUT.all * gross) {
    const { message } = names.lacks(namesOf(unpriced.toSorted((a, b) => b.weight - a.weight)));
    throw new CrossfolioError(
      "unknown-asset",
      `${message}. That is ${shown(totalOf(unpriced))} of the benchmark, too much to leave out`,
    );
  }
  const total = Math.abs(totalOf(lines) - 1) <= ROUNDING ? 1 : totalOf(lines);
  const invested = total - (totalOf(cash) > MOST_FLOAT ? totalOf(cash) : 0);
  // Weights that about cancel, as long and short ones may, have no total to restore.
  const scale = totalOf(kept) > Math.abs(invested - totalOf(kept)) ? invested / totalOf(kept) : 1;
  return {
    weights: byName(kept, scale, isWhole(total)),
    warnings: [...leftOut(cash, "as cash"), ...leftOut(unpriced, "for want of prices")],
  };
}
