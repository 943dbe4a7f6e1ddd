/** Weights over time, as a table with a small chart in each row: names stay text, and no colour stands for one. */
import { counted } from "../csv/wording.ts";
import { rowCount, type Table } from "../data/table.ts";
import { percent } from "../views/format.ts";
import { gridOf } from "../views/view.ts";
import { card, element, withAttributes } from "./elements.ts";
import { GREY } from "./plot.ts";
import { table } from "./table.ts";
import { type Layer, layersOf } from "./thin.ts";

const MOST_ROWS = 24;
/** Past this many rows the card takes the page's width. */
const MOST_NARROW_ROWS = 12;
/** Of the drawing, in its own units, which are finer than a pixel. */
const HEIGHT = 60;
const SVG = "http://www.w3.org/2000/svg";

/** A step for each bucket that differs from the one before, closed along `base`. */
function steps(heights: readonly number[], base: number): string {
  const moves = heights.map((height, x) => (height === heights[x - 1] ? "" : `H${x}V${height}`));
  return `M0 ${base}${moves.join("")}H${heights.length}V${base}z`;
}

/** Draws weights on the scale of `layers`, over a pale band wherever they are not 0. */
function stripsOf(document: Document, layers: readonly Layer[], colour: string): Element[] {
  const low = Math.min(0, ...layers.flatMap(({ means }) => means));
  const high = Math.max(0, ...layers.flatMap(({ means }) => means));
  const y = (weight: number): number => Math.round((HEIGHT * (high - weight)) / (high - low || 1));
  return layers.map(({ means }) => {
    const strip = withAttributes(document.createElementNS(SVG, "svg"), {
      viewBox: `0 0 ${means.length} ${HEIGHT}`,
      preserveAspectRatio: "none",
      fill: colour,
    });
    const held = means.map((mean) => (mean === 0 ? HEIGHT : 0));
    strip.append(
      withAttributes(document.createElementNS(SVG, "path"), { d: steps(held, HEIGHT), opacity: 0.16 }),
      withAttributes(document.createElementNS(SVG, "path"), { d: steps(means.map(y), y(0)) }),
    );
    return strip;
  });
}

/** The first and last row and those at the quarters, where the page draws its rules. */
function axisOf(document: Document, weights: Table): Element {
  const rows = rowCount(weights);
  const labels = [0, 1, 2, 3, 4].map((quarter) => {
    const row = Math.min(rows - 1, Math.floor((quarter * rows) / 4));
    return element(document, "span", weights.dates?.[row] ?? String(row + 1));
  });
  return element(document, "div.axis", ...labels);
}

/** @param noun - What a column of `weights` is. */
export function timelinesCard(
  document: Document,
  { title, noun, colour }: { title: string; noun: "Asset" | "Dataset"; colour: string },
  weights: Table,
): Element {
  const { largest, rest, restCount } = layersOf(weights, MOST_ROWS);
  const layers = rest ? [...largest, rest] : largest;
  const grid = gridOf(layers, {
    [noun]: ({ column }) => (column === undefined ? counted(restCount, "other") : weights.assets[column]),
    Mean: ({ mean }) => percent(mean),
    Last: ({ last }) => percent(last),
  });
  const rows = [...stripsOf(document, largest, colour), ...stripsOf(document, rest ? [rest] : [], GREY)];
  const caption =
    "Weights over time, on one scale. Pale means not 0." +
    (rest ? ` These are the ${MOST_ROWS} largest on average; the sum of the others has its own scale.` : "");
  return card(
    document,
    { title, caption, isWide: layers.length > MOST_NARROW_ROWS },
    element(document, "div.timelines", table(document, grid, { heading: axisOf(document, weights), rows })),
  );
}
