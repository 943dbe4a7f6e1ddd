/** A study's view, with how each strategy's in-sample results carried over. */
import * as Plot from "@observablehq/plot";
import { fitLine } from "../study/statistics.ts";
import type { Line, Point as Run, StrategyResult, StudyResult } from "../study/types.ts";
import { sentence } from "../views/settings.ts";
import { labelOf, standingOf } from "../views/study.ts";
import { EQUAL, present, type View } from "../views/view.ts";
import { baseline } from "./charts.ts";
import { card, legend, list } from "./elements.ts";
import { countTick, numberTick } from "./format.ts";
import { viewCards } from "./layout.ts";
import { colourOf, draw, GREY } from "./plot.ts";
import { type Point, sample } from "./thin.ts";
import type { StudyReport } from "./types.ts";

const MOST_DOTS = 360;
const MOST_PORTFOLIO_LINES = 20;
const BINS = 24;
/** Keeps an axis readable where all values are nearly equal. */
const LEAST_MARGIN = 0.02;

type Range = [low: number, high: number];

const HOW_TO_READ = [
  "A dot is one run: its Sharpe ratio on the training blocks lies across, and that on the test blocks up. " +
    "Below the dashed diagonal it did worse out of sample than in.",
  "Grey dots are those of 1/N on the same portfolios. A cloud above the grey one beat 1/N. " +
    "A cloud to the right of it, and no higher, is overfitted.",
  "Thick lines fit all of a strategy's runs, and thin ones those of one portfolio. Each is drawn only over its own dots.",
];

export function studyCards(document: Document, view: View, { study }: StudyReport): Element[] {
  const [equal, ...rivals] = study.results;
  // One range lets the eye compare one strategy's slopes with the next.
  const slopeRange = rangeOf(study.results.flatMap(slopesOf), 0.01);
  const charts = (rivals.length > 0 ? rivals : [equal]).flatMap((result, i) => {
    const colour = result === equal ? GREY : colourOf(i);
    return [
      scatterCard(document, result, colour, study),
      study.portfolios.length > 1 && slopesCard(document, result, colour, equal, slopeRange),
    ];
  });
  const guide = card(
    document,
    { title: "How to read the charts", isWide: true },
    list(document, "findings", HOW_TO_READ),
  );
  return viewCards(document, view, { trailing: [guide, ...charts] });
}

const keysOf = (document: Document, result: StrategyResult, colour: string, equal: StrategyResult): Element =>
  legend(
    document,
    present([{ name: labelOf(result), colour }, result !== equal && { name: EQUAL, colour: GREY }]),
  );

const soundPoints = (runs: readonly Run[]): Point[] =>
  runs.flatMap(({ inSample, outOfSample, diverged }): Point[] =>
    diverged || inSample === null || outOfSample === null ? [] : [[inSample, outOfSample]],
  );

const slopesOf = ({ slopes }: StrategyResult): number[] => slopes.filter((slope) => slope !== null);

/** Holds all but a share `tail` of the values at each end: one wild run must not squash the rest. */
function rangeOf(values: readonly number[], tail: number): Range {
  const sorted = Float64Array.from(values).sort();
  const cut = Math.floor(tail * sorted.length);
  const [low, high] = [sorted[cut] ?? 0, sorted.at(-1 - cut) ?? 0];
  const margin = Math.max(LEAST_MARGIN, (high - low) / 25);
  return [low - margin, high + margin];
}

/** The part of a line that lies over some points. */
function segment(line: Line | null, points: readonly Point[], style: Plot.LineOptions): Plot.Markish {
  if (!line || points.length === 0) return null;
  const xs = Float64Array.from(points, ([x]) => x).sort();
  const ends = [xs[0], xs[xs.length - 1]].map((x) => [x, line.intercept + line.slope * x]);
  return Plot.line(ends, style);
}

function portfolioLines({ points, slopes }: StrategyResult, colour: string): Plot.Markish[] {
  const splits = points.length / slopes.length;
  return sample([...slopes.keys()], MOST_PORTFOLIO_LINES).map((portfolio) => {
    const own = soundPoints(points.slice(portfolio * splits, (portfolio + 1) * splits));
    const line = fitLine(
      own.map(([x]) => x),
      own.map(([, y]) => y),
    );
    return segment(line, own, { stroke: colour, strokeWidth: 0.7, strokeOpacity: 0.4 });
  });
}

function scatterCard(
  document: Document,
  result: StrategyResult,
  colour: string,
  { results: [equal], conclusions }: StudyResult,
): Element {
  const clouds = [...new Set([equal, result])].map((strategy) => {
    const points = soundPoints(strategy.points);
    return {
      line: strategy.line,
      points,
      dots: sample(points, MOST_DOTS),
      fill: strategy === result ? colour : GREY,
    };
  });
  const [across, up] = [0, 1].map((side) =>
    rangeOf(
      clouds.flatMap(({ dots }) => dots.map((dot) => dot[side])),
      0.002,
    ),
  );
  const axis = { round: true, tickFormat: numberTick };
  const chart = draw(document, {
    clip: true,
    x: { label: "Sharpe ratio in sample", domain: across, ...axis },
    y: { label: "Sharpe ratio out of sample", domain: up, ...axis },
    marks: [
      baseline(0),
      Plot.line(
        across.map((end) => [end, end]),
        { strokeWidth: 1, strokeOpacity: 0.45, strokeDasharray: "4 4" },
      ),
      portfolioLines(result, colour),
      clouds.map(({ dots, fill }) =>
        Plot.dot(dots, { r: 2.4, fill, fillOpacity: dots.length > 100 ? 0.6 : 0.85 }),
      ),
      clouds.map(({ line, points, fill }) => segment(line, points, { stroke: fill, strokeWidth: 3 })),
    ],
  });
  const { dots, points } = clouds[clouds.length - 1];
  const caption = present([
    sentence(standingOf(result, equal)),
    conclusions.find((conclusion) => conclusion.startsWith(`${result.strategy} `)),
    dots.length < points.length && `${dots.length} of the runs are drawn.`,
  ]).join(" ");
  const title = `${labelOf(result)}: in and out of sample`;
  return card(document, { title, caption }, keysOf(document, result, colour, equal), chart);
}

function slopesCard(
  document: Document,
  result: StrategyResult,
  colour: string,
  equal: StrategyResult,
  range: Range,
): Element {
  const [low, high] = range;
  const width = (high - low) / BINS;
  const histogram = (strategy: StrategyResult): Point[] => {
    const counts = new Int32Array(BINS);
    for (const slope of slopesOf(strategy))
      counts[Math.max(0, Math.min(BINS - 1, Math.floor((slope - low) / width)))]++;
    return Array.from(counts, (count, bin) => [low + bin * width, count]);
  };
  const bars = { x1: ([x]: Point) => x, x2: ([x]: Point) => x + width, y: ([, count]: Point) => count };
  const chart = draw(document, {
    x: { label: "Slope of out of sample on in sample", domain: range, round: true, tickFormat: numberTick },
    y: { label: "Portfolios", round: true, nice: true, tickFormat: countTick },
    marks: [
      Plot.rectY(histogram(result), { ...bars, fill: colour, insetRight: 1 }),
      result === equal
        ? null
        : Plot.line([[low, 0], ...histogram(equal), [high, 0]], {
            curve: "step-after",
            stroke: GREY,
            strokeWidth: 2,
          }),
      baseline(0),
    ],
  });
  const caption = "The slopes of the thin lines, one a portfolio. The end bars hold any outliers.";
  return card(
    document,
    { title: `${labelOf(result)}: slopes`, caption },
    keysOf(document, result, colour, equal),
    chart,
  );
}
