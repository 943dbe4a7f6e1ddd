/** The table of a portfolio's groups, whether it was optimized or only analysed. */
import { counted } from "../csv/wording.ts";
import { percent } from "./format.ts";
import { type Columns, gridOf, type Optional, type Section } from "./view.ts";

export interface GroupRow {
  name: string;
  weight: number;
  min?: number;
  max?: number;
}

export const UNGROUPED = "In no group";

export function limitColumns<Item extends { min?: number; max?: number }>(
  items: readonly Item[],
  show: (limit: number | undefined) => string,
): Columns<Item> {
  const has = (side: "min" | "max"): boolean => items.some((item) => item[side] !== undefined);
  return { Least: has("min") && (({ min }) => show(min)), Most: has("max") && (({ max }) => show(max)) };
}

/**
 * Sorts groups by the figure that pages draw. A group whose figures are all 0 is only counted, unless a limit has to
 * do with that.
 * @param figures - By heading, each group's shares. A column that no group has is left out.
 * @param drawn - One of those headings.
 */
export function groupsSection<Row extends GroupRow>(
  groups: readonly Row[],
  ungrouped: Row | undefined,
  figures: Record<string, (row: Row) => number | undefined>,
  drawn: string,
  note?: Optional<string>,
): Section {
  const sizeOf = (row: Row): number => figures[drawn](row) ?? 0;
  const hasFigures = (row: Row): boolean => Object.values(figures).some((figure) => figure(row));
  const kept = groups.filter((row) => hasFigures(row) || (row.min ?? 0) > 0 || (row.max ?? 1) <= 0);
  const rows = kept.toSorted((a, b) => sizeOf(b) - sizeOf(a));
  if (ungrouped && hasFigures(ungrouped)) rows.push(ungrouped);
  const columns = Object.entries(figures).map(([heading, figure]) => [
    heading,
    rows.some((row) => figure(row) !== undefined) && ((row: Row) => percent(figure(row))),
  ]);
  const empty = groups.length - kept.length;
  return {
    title: "Groups",
    grid: gridOf(rows, {
      Group: ({ name }) => name,
      ...(Object.fromEntries(columns) as Columns<Row>),
      ...limitColumns(rows, percent),
    }),
    bars: { label: drawn, shares: rows.map(sizeOf) },
    notes: [empty && `Nothing is held in ${counted(empty, "other group")}.`, note],
  };
}
