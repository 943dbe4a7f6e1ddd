/** Grids as tables. */
import type { Grid } from "../views/view.ts";
import { type Child, element, withAttributes } from "./elements.ts";

/** A list of names and one figure that is longer than this runs in columns, as in a newspaper. */
const LONGEST_COLUMN = 24;
const NEWSPAPER_COLUMNS = 4;

/** What stands between each row's name and its figures, and above them. */
export interface Drawings {
  heading?: Child;
  rows: readonly Child[];
}

export const isLong = (grid: Grid): boolean => grid.length - 1 > LONGEST_COLUMN;

/** Bars on one scale, to the left of zero for short positions. */
export function barsOf(document: Document, shares: ArrayLike<number>): Drawings {
  const values = Array.from(shares);
  const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
  const length = (share: number): string => `${Number(((100 * share) / (high - low)).toFixed(1))}%`;
  const barOf = (share: number): Element =>
    withAttributes(element(document, share < 0 ? "i.short" : "i"), {
      style: `width:${length(Math.abs(share))}${low < 0 ? `;left:${length(Math.min(0, share) - low)}` : ""}`,
    });
  return { rows: values.map((share) => share && barOf(share)) };
}

/** The class of a cell that holds an order. */
const sideOf = (figure: string): string => /^(buy|sell) \d/.exec(figure)?.[1] ?? "";

export function table(document: Document, [head, ...body]: Grid, drawings?: Drawings): HTMLElement {
  const rowOf = (tag: string, [name, ...figures]: string[], drawing: Child): HTMLElement =>
    element(
      document,
      "tr",
      element(document, tag, element(document, "span", name)),
      drawings && element(document, `${tag}.drawn`, drawing),
      ...figures.map((figure) => element(document, `${tag}.${sideOf(figure)}`, figure)),
    );
  const rows = body.map((cells, row) => rowOf("td", cells, drawings?.rows[row]));
  const tableOf = (part: HTMLElement[]): HTMLElement =>
    element(
      document,
      "table",
      element(document, "thead", rowOf("th", head, drawings?.heading)),
      element(document, "tbody", ...part),
    );
  if (head.length > 2 || rows.length <= LONGEST_COLUMN)
    return withAttributes(element(document, "div.scroller", tableOf(rows)), { tabindex: 0 });
  const length = Math.ceil(rows.length / NEWSPAPER_COLUMNS);
  const parts = Array.from({ length: NEWSPAPER_COLUMNS }, (_, k) => rows.slice(k * length, (k + 1) * length));
  return element(document, "div.newspaper", ...parts.map(tableOf));
}
