/** The view of backtests, with each strategy's growth, drawdown and weights over time. A colour is a strategy. */
import type * as Plot from "@observablehq/plot";
import type { Track } from "../backtest/types.ts";
import { chartedOf, describeCost, entriesOf } from "../views/backtest.ts";
import type { Entry } from "../views/backtest-details.ts";
import { EQUAL, type Optional, type View } from "../views/view.ts";
import { baseline, type Curve, lineChart } from "./charts.ts";
import { card } from "./elements.ts";
import { countTick, numberTick, percentTick } from "./format.ts";
import { viewCards } from "./layout.ts";
import { colourOf, GREY } from "./plot.ts";
import type { Point } from "./thin.ts";
import { timelinesCard } from "./timelines.ts";
import type { BacktestReport } from "./types.ts";

/** Past this ratio of highest to lowest wealth, a linear axis flattens the early years. */
const LOGARITHMIC_RANGE = 8;
/** Over so few periods, round ticks would fall between the days. */
const MOST_TICKED_DATES = 5;

type Dates = readonly string[] | undefined;

export function backtestCards(document: Document, view: View, report: BacktestReport): Element[] {
  const [{ dates, returns }] = report.results;
  const times = timesOf(dates, returns.length);
  const charted = chartedOf(report.results);
  const shown = entriesOf(report).filter(({ result }) => !result || charted.includes(result));
  const entries = shown.map((entry, i) => ({
    ...entry,
    colour: entry.name === EQUAL ? GREY : colourOf(i),
  }));
  const growth = entries.map(({ name, colour, track }) => ({ name, colour, points: wealthOf(track, times) }));
  const axis = timeAxis(dates);
  return viewCards(document, view, {
    leading: [
      growthCard(document, growth, axis, describeCost(report), shown.length < entriesOf(report).length),
      drawdownCard(document, growth, axis),
    ],
    trailing: entries.flatMap((entry) => weightCards(document, entry, report.datasets)),
  });
}

/** The start, and the end of each period. The start's date is not known, so it is put a mean period back. */
function timesOf(dates: Dates, periods: number): number[] {
  if (!dates) return Array.from({ length: periods + 1 }, (_, period) => period);
  const ends = dates.map(Date.parse);
  return [ends[0] - (ends[periods - 1] - ends[0]) / (periods - 1), ...ends];
}

function timeAxis(dates: Dates): Plot.PlotOptions {
  if (!dates) return { x: { label: "Period", tickFormat: countTick } };
  if (dates.length > MOST_TICKED_DATES) return { marginBottom: 38, x: { type: "utc" } };
  return {
    marginRight: 24,
    x: { type: "utc", ticks: dates.map((date) => new Date(date)), tickFormat: "%b %-d" },
  };
}

function wealthOf({ returns }: Track, times: readonly number[]): Point[] {
  let wealth = 1;
  return times.map((time, period) => {
    if (period > 0) wealth *= Math.max(0, 1 + returns[period - 1]);
    return [time, wealth];
  });
}

function growthCard(
  document: Document,
  growth: readonly Curve[],
  axis: Plot.PlotOptions,
  cost: string | undefined,
  isSelection: boolean,
): Element {
  let lowest = 1;
  let highest = 1;
  for (const { points } of growth) {
    for (const [, wealth] of points) {
      lowest = Math.min(lowest, wealth);
      highest = Math.max(highest, wealth);
    }
  }
  const isLogarithmic = lowest > 0 && highest > LOGARITHMIC_RANGE * lowest;
  const chart = lineChart(document, growth, {
    ...axis,
    y: isLogarithmic ? { type: "log", tickFormat: "~g" } : { nice: true, tickFormat: numberTick },
    marks: [baseline(1)],
  });
  const caption = `The value of 1 invested at the start${cost ? `, with ${cost}` : ""}${isLogarithmic ? ", on a log scale" : ""}.`;
  return card(
    document,
    { title: isSelection ? "Growth of those with the highest SSR" : "Growth", caption },
    ...chart,
  );
}

function drawdownCard(document: Document, growth: readonly Curve[], axis: Plot.PlotOptions): Element {
  const curves = growth.map((curve) => {
    let peak = 1;
    const points = curve.points.map(([time, wealth]): Point => {
      peak = Math.max(peak, wealth);
      return [time, wealth / peak - 1];
    });
    return { ...curve, points };
  });
  const chart = lineChart(document, curves, {
    ...axis,
    y: { nice: true, tickFormat: percentTick },
    marks: [baseline(0)],
  });
  return card(document, { title: "Drawdown", caption: "The fall from the highest value so far." }, ...chart);
}

function weightCards(
  document: Document,
  { name, result, colour }: Entry & { colour: string },
  datasets: readonly string[] | undefined,
): Optional<Element>[] {
  if (!result) return [];
  const { weights, datasetWeights, dates } = result;
  return [
    weights &&
      timelinesCard(document, { title: `Holdings of ${name}`, noun: "Asset", colour }, { ...weights, dates }),
    datasetWeights &&
      timelinesCard(
        document,
        { title: `Dataset weights of ${name}`, noun: "Dataset", colour },
        { ...datasetWeights, assets: datasetWeights.assets.map((own, i) => datasets?.[i] ?? own) },
      ),
  ];
}
