/** Weights over time, as a table with a small chart in each row: names stay text, and no colour stands for one. */
import { counted } from "../csv/wording.ts";
import { rowCount, type Table } from "../data/table.ts";
import { givenPercent, percent } from "../views/format.ts";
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

/** Rounded outward to whole percents. */
function scaleOf(layers: readonly Layer[]): [low: number, high: number] {
  const points = layers
    .flatMap(({ means, peak }) => [...means, peak])
    .map((weight) => Number((100 * weight).toFixed(6)));
  return [Math.floor(Math.min(0, ...points)) / 100, Math.ceil(Math.max(0, ...points)) / 100];
}

const describeScale = (layers: readonly Layer[]): string => scaleOf(layers).map(givenPercent).join(" to ");

/** Draws weights on the scale of `layers`, which the first strip shows, over a pale band wherever they are not 0. */
function stripsOf(document: Document, layers: readonly Layer[], colour: string): Element[] {
  const [low, high] = scaleOf(layers);
  const y = (weight: number): number => Math.round((HEIGHT * (high - weight)) / (high - low || 1));
  return layers.map(({ means }, row) => {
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
    return row > 0
      ? strip
      : element(document, "div", element(document, "div.scale", `↕ ${describeScale(layers)}`), strip);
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
    Peak: ({ peak }) => percent(peak),
    Last: ({ last }) => percent(last),
  });
  const rows = [...stripsOf(document, largest, colour), ...stripsOf(document, rest ? [rest] : [], GREY)];
  const caption =
    `Weights over time. Each strip's height spans ${describeScale(largest)}, and pale means not 0.` +
    (rest
      ? ` These are the largest at the end, on average and at their peak. The sum of the others spans ${describeScale([rest])}.`
      : "");
  return card(
    document,
    { title, caption, isWide: layers.length > MOST_NARROW_ROWS },
    element(document, "div.timelines", table(document, grid, { heading: axisOf(document, weights), rows })),
  );
}
