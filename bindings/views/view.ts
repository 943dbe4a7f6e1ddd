/** A result as its reader sees it: plain text, which the terminal, the reports and the playground only lay out. */
import type { Warning } from "../data/errors.ts";
import { partsOf } from "../data/message.ts";

/** A row of headings, and the rows below it. The first column holds names, and the others figures. */
export type Grid = string[][];

export interface Section {
  /** For pages. The terminal has only the grid's first heading, so that must stand by itself. */
  title: string;
  grid?: Grid;
  /** One share for each row of the grid, which pages draw as a bar under the heading of its column. */
  bars?: { label: string; shares: ArrayLike<number> };
  /** Sentences that follow the grid. */
  notes?: Optional<string>[];
}

export interface View {
  title: string;
  /** The rows that were used and the options that applied, in sentences. */
  settings: string[];
  /** A few figures of the sections by label, which pages repeat in large type. */
  headline: Record<string, string>;
  sections: Section[];
  /** What the figures allow one to conclude, and then the evidence for it. */
  verdict: string[];
  warnings: Warning[];
}

/** What every table and chart calls the strategy `equal` where it is the yardstick. */
export const EQUAL = "equal (1/N)";

/** Lets a list or a grid say `condition && item`. */
export type Optional<Item> = Item | false | 0 | "" | null | undefined;

export const present = <Item>(items: readonly Optional<Item>[] = []): Item[] =>
  items.filter(Boolean) as Item[];

/** How each column, by its heading, shows an item. */
export type Columns<Item> = Record<string, Optional<(item: Item, row: number) => string>>;

/** A grid with a row for each item. */
export function gridOf<Item>(items: readonly Item[], columns: Columns<Item>): Grid {
  const headings = Object.keys(columns).filter((heading) => columns[heading]);
  const cells = present(Object.values(columns));
  return [headings, ...items.map((item, row) => cells.map((cell) => cell(item, row)))];
}

/** Whether `said` is `warning`, perhaps after a subject, and with its options named in an interface's own way. */
const repeats = (said: Warning, warning: Warning): boolean =>
  partsOf(warning).every((part) => typeof part !== "string" || said.message.includes(part));

/** Adds a result's own warnings to those that were given, which may hold them already. */
export function mergeWarnings(given: readonly Warning[] = [], own: readonly Warning[]): Warning[] {
  const merged = [...given];
  for (const warning of own) {
    if (!merged.some((said) => repeats(said, warning))) merged.push(warning);
  }
  return merged;
}
