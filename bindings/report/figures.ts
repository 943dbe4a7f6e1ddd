/** Charts and tables from plain data. */
import * as Plot from "@observablehq/plot";
import { checkChoice, checkOptions } from "../data/checks.ts";
import { formatFor } from "../views/format.ts";
import type { Grid } from "../views/view.ts";
import { lineChart } from "./charts.ts";
import { card, element } from "./elements.ts";
import { numberTick } from "./format.ts";
import { colourOf, drawRows } from "./plot.ts";
import { table } from "./table.ts";
import type { BoxSeries, Figure, FigureTable, LineSeries } from "./types.ts";

const FIELDS = ["title", "caption", "xLabel", "yLabel", "xScale", "lines", "boxes", "table"];
/** Up to this many points, each is a measurement that deserves a dot. */
const MOST_DOTTED = 25;

export function figureCard(document: Document, figure: Figure): Element {
  checkOptions("a figure", figure, FIELDS);
  const { title, caption, lines = [], boxes = [] } = figure;
  const type = checkChoice("xScale", figure.xScale ?? "linear", ["linear", "log"]);
  const x = { type, label: figure.xLabel ?? null, ...(type === "log" && { tickFormat: ",~g", ticks: 3 }) };
  const charts = [
    ...(lines.length > 0 ? linesChart(document, lines, x, figure.yLabel) : []),
    ...(boxes.length > 0 ? [boxChart(document, boxes, x, figure.yLabel)] : []),
  ];
  if (!figure.table) return card(document, { title, caption }, ...charts);
  const drawing = charts.length > 0 && element(document, "div.drawing", ...charts);
  const pair = element(document, "div.beside", drawing, table(document, gridOfTable(figure.table)));
  return card(document, { title, caption, isWide: true }, pair);
}

function gridOfTable({ columns, rows }: FigureTable): Grid {
  const formats = columns.map((_, column) =>
    formatFor(rows.map((row) => row[column]).filter((cell) => typeof cell === "number")),
  );
  const show = (cell: string | number | null, column: number): string =>
    typeof cell === "string" ? cell : formats[column](cell);
  return [[...columns], ...rows.map((row) => row.map(show))];
}

function linesChart(
  document: Document,
  lines: readonly LineSeries[],
  x: Plot.ScaleOptions,
  yLabel: string | undefined,
): Element[] {
  const curves = lines.map((line, i) => ({ ...line, colour: colourOf(i) }));
  const dots = curves
    .filter(({ points }) => points.length <= MOST_DOTTED)
    .map(({ points, colour }) => Plot.dot(points, { fill: colour, r: 3 }));
  const y = { label: yLabel ?? null, nice: true, tickFormat: numberTick };
  return lineChart(document, curves, { x, y, marginLeft: 54, marginRight: 24, insetLeft: 6, marks: dots });
}

/** Whiskers reach the least and the greatest sample, so that any number of samples makes three marks. */
function boxChart(
  document: Document,
  boxes: readonly BoxSeries[],
  x: Plot.ScaleOptions,
  yLabel: string | undefined,
): Element {
  const samples = boxes.flatMap((box, row) => Array.from(box.samples, (value) => ({ row, value })));
  const along = { x: "value", y: "row" };
  const colour = colourOf(0);
  const body = { fill: colour, rx: 2, insetTop: 1, insetBottom: 1 };
  const marks = [
    Plot.ruleY(samples, Plot.groupY({ x1: "min", x2: "max" }, { ...along, stroke: colour })),
    Plot.barX(samples, Plot.groupY({ x1: "p25", x2: "p75" }, { ...along, ...body })),
    Plot.tickX(samples, Plot.groupY({ x: "median" }, { ...along, strokeWidth: 2 })),
    Plot.text(yLabel ? [yLabel] : [], {
      frameAnchor: "top-left",
      textAnchor: "end",
      lineAnchor: "bottom",
      dx: -8,
    }),
  ];
  const names = boxes.map(({ name }) => name);
  return drawRows(document, names, {
    x: { ...x, grid: true, ticks: 3 },
    marginTop: yLabel ? 18 : 4,
    marks,
  });
}
