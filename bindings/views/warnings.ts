/** The warnings of many strategies, each said once. */
import { listNames, type Warning } from "../data/errors.ts";
import { partsOf, worded } from "../data/message.ts";

/** How often something happened, as in "3 of 63 fits". It differs from one strategy to the next. */
const HOW_OFTEN = /\b(\d+) of (\d+)\b/;
/** Names that take more characters than this would bury the message. */
const LONGEST_SUBJECT = 80;

interface Warned {
  strategy: string;
  warnings: readonly Warning[];
}

export interface SharedWarning {
  warning: Warning;
  /** The strategies that it concerns. */
  subject: string;
  isOfAll: boolean;
}

/** The first warning, with the range of all their counts. */
function merged(warnings: readonly Warning[]): Warning {
  const [first] = warnings;
  if (warnings.every(({ message }) => message === first.message)) return first;
  const rangeOf = (side: number): string => {
    const counts = warnings.map(({ message }) => Number(HOW_OFTEN.exec(message)?.[side]));
    return [...new Set([Math.min(...counts), Math.max(...counts)])].join(" to ");
  };
  const parts = partsOf(first).map((part) =>
    typeof part === "string" ? part.replace(HOW_OFTEN, `${rangeOf(1)} of ${rangeOf(2)}`) : part,
  );
  return { code: first.code, ...worded(parts) };
}

function subjectOf(names: readonly string[]): string {
  const listed = listNames(names);
  return names.length > 1 && listed.length > LONGEST_SUBJECT
    ? `${names.length} settings, such as ${names[0]}`
    : listed;
}

/** Warnings that differ only in how often something happened are one. */
export function warningsByStrategy(results: readonly Warned[]): SharedWarning[] {
  const found = new Map<string, { warnings: Warning[]; owners: Set<Warned> }>();
  for (const result of results) {
    for (const warning of result.warnings) {
      const key = JSON.stringify(partsOf(warning)).replace(HOW_OFTEN, "");
      const entry = found.get(key) ?? { warnings: [], owners: new Set() };
      entry.warnings.push(warning);
      entry.owners.add(result);
      found.set(key, entry);
    }
  }
  return Array.from(found.values(), ({ warnings, owners }) => ({
    warning: merged(warnings),
    subject: subjectOf(Array.from(owners, ({ strategy }) => strategy)),
    isOfAll: owners.size === results.length,
  }));
}
