/** Lays out a view, with the charts that go with it. */
import type { Warning } from "../data/errors.ts";
import { type Grid, type Optional, present, type Section, type View } from "../views/view.ts";
import { card, element, list } from "./elements.ts";
import { barsOf, isLong, table } from "./table.ts";

/** What fits half a page. */
const MOST_NARROW_COLUMNS = 5;

/** A longer table would hide all that follows it. */
const MOST_LEADING_ROWS = 60;

/** The heights of a card's title and of a chart, in rows of a table. */
const TITLE_ROWS = 2;
const CHART_ROWS = 14;

export interface Charts {
  /** Those that follow the first table. */
  leading?: Optional<Element>[];
  /** Those that follow all but the long tables. */
  trailing?: Optional<Element>[];
}

const warningList = (document: Document, warnings: readonly Warning[]): Optional<Element> =>
  warnings.length &&
  element(
    document,
    "ul.warnings wide",
    ...warnings.map(({ message }) =>
      element(document, "li", element(document, "strong", "Warning: "), message),
    ),
  );

function headline(document: Document, figures: View["headline"]): Optional<Element> {
  const items = Object.entries(figures).map(([label, value]) =>
    element(document, "div", element(document, "dt", label), element(document, "dd", value)),
  );
  return items.length && element(document, "dl.headline wide", ...items);
}

const runsLong = ({ grid }: Section): boolean => grid !== undefined && isLong(grid);
const goesLast = ({ grid = [] }: Section): boolean => grid.length - 1 > MOST_LEADING_ROWS;

/** The terminal needs the title as the first heading, where a card would say it twice. */
const withoutTitle = ([[first, ...headings], ...rows]: Grid, title: string): Grid => [
  [first === title ? "" : first, ...headings],
  ...rows,
];

const needsWidth = (section: Section): boolean =>
  runsLong(section) || (section.grid?.[0].length ?? 0) > MOST_NARROW_COLUMNS;

/** How many of the first sections fit beside a chart, one above the other. */
function countBeside(sections: readonly Section[]): number {
  let rows = 0;
  const next = sections.findIndex((section) => {
    rows += TITLE_ROWS + (section.grid?.length ?? 0) + present(section.notes).length;
    return needsWidth(section) || rows > CHART_ROWS;
  });
  return next < 0 ? sections.length : next;
}

function sectionCard(document: Document, section: Section): Element {
  const { title, grid, bars } = section;
  const notes = present(section.notes).join(" ");
  const isWide = needsWidth(section);
  const figures = grid && table(document, withoutTitle(grid, title), bars && barsOf(document, bars));
  // Under a long table, its totals would be out of sight.
  if (runsLong(section)) return card(document, { title, isWide, caption: notes }, figures);
  return card(document, { title, isWide }, figures, notes && element(document, "p.caption", notes));
}

/** Everything of a view but its title and settings. The verdict comes first, and long tables last. */
export function viewCards(
  document: Document,
  view: View,
  { leading = [], trailing = [] }: Charts,
): Element[] {
  const cardsOf = (sections: Section[]): Element[] =>
    sections.map((section) => sectionCard(document, section));
  const [first, ...others] = view.sections.filter((section) => !goesLast(section));
  const isChartAlone = present(leading).length === 1 && first && needsWidth(first);
  const beside = others.splice(0, isChartAlone ? countBeside(others) : 0);
  const verdict = list(document, "findings verdict", view.verdict);
  return present([
    verdict && card(document, { title: "Verdict", isWide: true }, verdict),
    warningList(document, view.warnings),
    headline(document, view.headline),
    first && sectionCard(document, first),
    ...leading,
    beside.length && element(document, "div.stack", ...cardsOf(beside)),
    ...cardsOf(others),
    ...trailing,
    ...cardsOf(view.sections.filter(goesLast)),
  ]);
}
