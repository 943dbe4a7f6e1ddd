/** The chart of a portfolio against the frontier. */
import * as Plot from "@observablehq/plot";
import type { FrontierView } from "../views/frontier.ts";
import { card, legend } from "./elements.ts";
import { percentTick } from "./format.ts";
import { colourOf, draw, GREY } from "./plot.ts";
import { outline } from "./thin.ts";

/** More points than this are a curve, and their numbers would overlap. */
const MOST_MARKED = 25;

export function frontierCard(document: Document, view: FrontierView): Element {
  const { strategy, caption, own, line, listed } = view;
  const marked = listed.length <= MOST_MARKED ? listed : [];
  const chart = draw(document, {
    marginLeft: 54,
    inset: 14,
    x: { label: view.riskLabel, tickFormat: percentTick },
    y: { label: view.meanLabel, tickFormat: percentTick, nice: true },
    marks: [
      Plot.line(outline(line), { stroke: GREY, strokeWidth: 2 }),
      Plot.dot([own], { r: 6.5, fill: colourOf(0), stroke: "var(--card)" }),
      Plot.dot(marked, { r: 3, fill: "currentColor" }),
      Plot.text(marked, { text: (_, row) => String(row + 1), dx: -9, dy: -9, fontSize: 11 }),
    ],
  });
  const keys = legend(document, [
    { name: strategy, colour: colourOf(0) },
    { name: "frontier", colour: GREY },
  ]);
  return card(document, { title: "Efficient frontier", caption }, keys, chart);
}
