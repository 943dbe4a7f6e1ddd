/** Grids as tables. */
import type { Grid, Section } from "../views/view.ts";
import { type Child, element, nameOf, withAttributes } from "./elements.ts";

/** A list of names and one figure that is longer than this runs in columns, as in a newspaper. */
const LONGEST_COLUMN = 24;
const NEWSPAPER_COLUMNS = 4;
/** In characters: what fits such a column on a phone. */
const LONGEST_NEWSPAPER_WORD = 10;

/** A drawing for each row. They follow the names under a heading of their own, or else the figures that they show. */
export interface Drawings {
  heading?: Child;
  /** The heading of those figures, which then spans both. */
  of?: string;
  rows: readonly Child[];
}

export const isLong = (grid: Grid): boolean => grid.length - 1 > LONGEST_COLUMN;

/** Bars on one scale, to the left of zero for short positions. */
export function barsOf(document: Document, { label, shares }: NonNullable<Section["bars"]>): Drawings {
  const values = Array.from(shares);
  const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
  const length = (share: number): string => `${Number(((100 * share) / (high - low)).toFixed(1))}%`;
  const barOf = (share: number): Element =>
    withAttributes(element(document, share < 0 ? "i.short" : "i"), {
      style: `width:${length(Math.abs(share))}${low < 0 ? `;left:${length(Math.min(0, share) - low)}` : ""}`,
    });
  return { of: label, rows: values.map((share) => share && barOf(share)) };
}

/** The class of a cell that holds an order. */
const sideOf = (figure: string): string => /^(buy|sell) \d/.exec(figure)?.[1] ?? "";

export function table(document: Document, [head, ...body]: Grid, drawings?: Drawings): HTMLElement {
  const drawn = Math.max(0, head.indexOf(drawings?.of as string));
  const rowOf = (tag: string, [name, ...figures]: string[], drawing: Child): HTMLElement => {
    const cells = [
      element(document, tag, nameOf(document, name)),
      ...figures.map((figure) => element(document, `${tag}.${sideOf(figure)}`, figure)),
    ];
    if (drawn > 0 && tag === "th") withAttributes(cells[drawn], { colspan: 2 });
    else if (drawings) cells.splice(drawn + 1, 0, element(document, `${tag}.drawn`, drawing));
    return element(document, "tr", ...cells);
  };
  const rows = body.map((cells, row) => rowOf("td", cells, drawings?.rows[row]));
  const tableOf = (part: HTMLElement[]): HTMLElement =>
    element(
      document,
      "table",
      element(document, "thead", rowOf("th", head, drawings?.heading)),
      element(document, "tbody", ...part),
    );
  const isNarrow = ([name]: string[]): boolean =>
    name.split(/\s/).every(({ length }) => length <= LONGEST_NEWSPAPER_WORD);
  if (head.length > 2 || rows.length <= LONGEST_COLUMN || !body.every(isNarrow))
    return withAttributes(element(document, "div.scroller", tableOf(rows)), { tabindex: 0 });
  const length = Math.ceil(rows.length / NEWSPAPER_COLUMNS);
  const parts = Array.from({ length: NEWSPAPER_COLUMNS }, (_, k) => rows.slice(k * length, (k + 1) * length));
  return element(document, "div.newspaper", ...parts.map(tableOf));
}
