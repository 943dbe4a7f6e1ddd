/** The charts of accounts' orders. */
import * as Plot from "@observablehq/plot";
import { type AccountsOutcome, isRebalanced } from "../views/accounts.ts";
import { type RebalanceOutcome, trackingLabel, weightsOf } from "../views/rebalance.ts";
import type { Optional } from "../views/view.ts";
import { card, legend } from "./elements.ts";
import { percentTick } from "./format.ts";
import { colourOf, draw, drawRows, GREY } from "./plot.ts";

const MOST_ROWS = 10;

/** The holdings that are furthest from the benchmark, before or after the orders. */
export function activeWeightsCard(document: Document, outcome: RebalanceOutcome): Optional<Element> {
  if (!outcome.result.asHeld) return undefined;
  const all = weightsOf(outcome).map(({ asset, before, after, benchmark }) => ({
    asset,
    before: before - benchmark,
    after: after - benchmark,
    size: Math.max(Math.abs(before - benchmark), Math.abs(after - benchmark)),
  }));
  const rows = all
    .sort((a, b) => b.size - a.size)
    .slice(0, MOST_ROWS)
    .sort((a, b) => b.before - a.before)
    .map((own, row) => ({ ...own, row }));
  const colour = colourOf(0);
  const chart = drawRows(
    document,
    rows.map(({ asset }) => asset),
    {
      x: { grid: true, nice: true, ticks: 4, tickFormat: percentTick, inset: 6 },
      marks: [
        Plot.ruleX([0], { strokeOpacity: 0.45 }),
        Plot.ruleY(rows, { y: "row", x1: "before", x2: "after", stroke: GREY }),
        Plot.dot(rows, { y: "row", x: "before", fill: GREY, r: 4 }),
        Plot.dot(rows, { y: "row", x: "after", fill: colour, r: 4 }),
      ],
    },
  );
  const keys = [
    { name: "Before", colour: GREY },
    { name: "After", colour },
  ];
  const caption = all.length > MOST_ROWS ? `The ${MOST_ROWS} assets that are furthest from it.` : undefined;
  return card(document, { title: "Weight less the benchmark's", caption }, legend(document, keys), chart);
}

/** A dot for each account, which lies under the diagonal if its orders bring it nearer to the benchmark. */
export function trackingCard(document: Document, { results }: AccountsOutcome): Optional<Element> {
  const done = results.filter(isRebalanced);
  const points = done.flatMap(({ asHeld, trackingError, periodsPerYear = 1 }) =>
    asHeld ? [[asHeld.trackingError, trackingError].map((figure) => figure * Math.sqrt(periodsPerYear))] : [],
  );
  if (points.length === 0) return undefined;
  const most = points.reduce((top, [before, after]) => Math.max(top, before, after), 0);
  const axis = { domain: [0, most], nice: true, tickFormat: percentTick };
  const chart = draw(document, {
    x: { ...axis, label: "Before" },
    y: { ...axis, label: "After" },
    marks: [
      Plot.line([0, most], { x: Plot.identity, y: Plot.identity, stroke: GREY }),
      Plot.dot(points, { fill: colourOf(0), fillOpacity: 0.7, r: 3 }),
    ],
  });
  return card(document, { title: trackingLabel(done[0]), caption: "A dot for each account." }, chart);
}
