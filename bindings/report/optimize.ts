/** A portfolio's view, with its place against the frontier. */
import * as Plot from "@observablehq/plot";
import type { Portfolio } from "../portfolios/types.ts";
import { assess } from "../views/outcome.ts";
import { basisOf, unitOf } from "../views/portfolio.ts";
import type { View } from "../views/view.ts";
import { card, legend } from "./elements.ts";
import { percentTick } from "./format.ts";
import { viewCards } from "./layout.ts";
import { colourOf, draw, GREY } from "./plot.ts";
import { outline, type Point } from "./thin.ts";
import type { OptimizeReport } from "./types.ts";

/** More points than this are a curve, and their numbers would overlap. */
const MOST_MARKED = 25;

export const optimizeCards = (document: Document, view: View, report: OptimizeReport): Element[] =>
  viewCards(document, view, { leading: [frontierCard(document, report)] });

function frontierCard(document: Document, report: OptimizeReport): Element | undefined {
  const { strategy, portfolio, frontier = [], curve = [] } = report;
  const known = [...frontier, ...curve].sort((a, b) => a.mean - b.mean);
  if (known.length === 0) return undefined;
  const isYearly = [portfolio, ...known].every(({ yearly }) => yearly);
  const place = (point: Portfolio): Point => {
    const { volatility, mean } = (isYearly && point.yearly) || point;
    return [volatility, mean];
  };
  const unit = unitOf(isYearly ? portfolio : {});
  const marked = frontier.length <= MOST_MARKED ? frontier.map(place) : [];
  const chart = draw(document, {
    marginLeft: 54,
    inset: 14,
    x: { label: `Volatility, ${unit}`, tickFormat: percentTick },
    y: { label: `Mean return, ${unit}`, tickFormat: percentTick, nice: true },
    marks: [
      Plot.line(outline(known.map(place)), { stroke: GREY, strokeWidth: 2 }),
      Plot.dot([place(portfolio)], { r: 6.5, fill: colourOf(0), stroke: "var(--card)" }),
      Plot.dot(marked, { r: 3, fill: "currentColor" }),
      Plot.text(marked, { text: (_, row) => String(row + 1), dx: -9, dy: -9, fontSize: 11 }),
    ],
  });
  const keys = legend(document, [
    { name: strategy, colour: colourOf(0) },
    { name: "frontier", colour: GREY },
  ]);
  const caption = `The highest mean at each volatility (${basisOf(assess(report))}).`;
  return card(document, { title: "Efficient frontier", caption }, keys, chart);
}
