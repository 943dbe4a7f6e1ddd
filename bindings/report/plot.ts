/** What all charts share: size, colours and axes. */
import * as Plot from "@observablehq/plot";
import { PALETTE } from "./style.ts";

/** A chart scales with its card. At this width its text stays legible both on a phone and on a desktop. */
const WIDTH = 440;
const HEIGHT = 270;
const FONT_PX = 13;
const LONGEST_NAME_EM = 13;
/** The mean width of a letter, in ems, with room to spare for tickers in capitals. */
const LETTER_EM = 0.66;
const ROW_PX = 24;

/** For 1/N, and for what is not the subject of a chart. */
export const GREY = "var(--grey)";
/** The style sets the first colours for each theme. Past them, steps of the golden angle keep hues apart. */
export const colourOf = (index: number): string =>
  index < PALETTE.length ? `var(--colour-${index})` : `hsl(${(137.5 * index) % 360}, 50%, 52%)`;

export function draw(document: Document, { x, y, ...options }: Plot.PlotOptions): Element {
  const svg = Plot.plot({
    document,
    className: "chart",
    width: WIDTH,
    height: HEIGHT,
    marginTop: y?.label ? 30 : 12,
    marginRight: 18,
    marginBottom: x?.label ? 44 : 26,
    marginLeft: 48,
    x: { label: null, labelAnchor: "center", labelArrow: false, ticks: 5, tickSize: 4, ...x },
    y: { label: null, labelArrow: false, ticks: 5, tickSize: 0, grid: true, ...y },
    ...options,
  });
  svg.setAttribute("font-size", String(FONT_PX));
  // The page styles all charts at once.
  svg.querySelector("style")?.remove();
  return svg;
}

/** Letters of East Asian scripts are a full em wide. */
const emsOf = (letters: readonly string[]): number =>
  letters.reduce((ems, letter) => ems + (letter >= "\u2e80" ? 1 : LETTER_EM), 0);

/** Cuts out the middle of a long name, as share classes and the like differ only at the end. */
function shorten(name: string): string {
  const letters = [...name].filter((_, at, { length }) => Math.min(at, length - at) < 2 * LONGEST_NAME_EM);
  if (emsOf(letters) <= LONGEST_NAME_EM) return name;
  while (emsOf(letters) > LONGEST_NAME_EM - 1) letters.splice(letters.length >> 1, 1);
  letters.splice(letters.length >> 1, 0, "…");
  return letters.join("");
}

/** A chart with one named row a datum. Rows are keyed by position, as names may repeat. */
export function drawRows(
  document: Document,
  names: readonly string[],
  { marks = [], ...options }: Plot.PlotOptions,
): Element {
  const labels = names.map(shorten);
  const axis = Plot.axisY({
    tickFormat: (row: number) => labels[row],
    tickSize: 0,
    tickPadding: 8,
    label: null,
  });
  return draw(document, {
    height: 56 + Math.max(ROW_PX * names.length, Math.min(44 * names.length, HEIGHT - 56)),
    marginTop: 4,
    marginLeft: 16 + FONT_PX * Math.max(...labels.map((label) => emsOf([...label]))),
    y: { type: "band", domain: names.map((_, row) => row), padding: 0.25, grid: false, ticks: undefined },
    marks: [axis, ...marks],
    ...options,
  });
}
