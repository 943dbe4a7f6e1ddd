/** What Black and Litterman's model, or entropy pooling, made of each view. */
import { givenPercent, percent } from "./format.ts";
import { gridOf, type Section } from "./view.ts";

/** Means are per period. */
export interface Outlook {
  riskAversion: number;
  tau: number;
  /** Those that could be held, with the means that the market implies for them, and those after the views. */
  assets: readonly string[];
  implied: Float64Array;
  blended: Float64Array;
  views: readonly { name: string; mean: number; confidence: number; implied: number; blended: number }[];
}

/** Means are per period: `before` with all rows as likely, and `after` under the probabilities. */
export interface PooledViews {
  rows: number;
  effectiveRows: number;
  views: readonly {
    name: string;
    mean?: number;
    min?: number;
    max?: number;
    before: number;
    after: number;
  }[];
}

const rateOf =
  (periodsPerYear: number | undefined) =>
  (mean: number): string =>
    periodsPerYear ? percent(mean * periodsPerYear) : percent(mean, 4);

export function pooledSection(
  { rows, effectiveRows, views }: PooledViews,
  periodsPerYear: number | undefined,
): Section {
  const rate = rateOf(periodsPerYear);
  const stated = (words: string, mean: number | undefined): string[] =>
    mean === undefined ? [] : [words + rate(mean)];
  return {
    title: "Views",
    grid: gridOf(views, {
      [`View, ${periodsPerYear ? "yearly" : "per period"}`]: ({ name }) => name,
      "In sample": ({ before }) => rate(before),
      Stated: ({ mean, min, max }) =>
        [...stated("", mean), ...stated("at least ", min), ...stated("at most ", max)].join(", "),
      Weighed: ({ after }) => rate(after),
    }),
    notes: [
      `The ${rows} rows have the probabilities nearest to equal under which these views hold (entropy pooling). They tell as much as ${Math.round(effectiveRows)} equal rows.`,
    ],
  };
}

export function outlookSection(
  { riskAversion, tau, views }: Outlook,
  periodsPerYear: number | undefined,
): Section {
  const rate = rateOf(periodsPerYear);
  const grid = gridOf(views, {
    [`View, ${periodsPerYear ? "yearly" : "per period"}`]: ({ name }) => name,
    "Market implies": ({ implied }) => rate(implied),
    Stated: ({ mean }) => rate(mean),
    Confidence: ({ confidence }) => givenPercent(confidence),
    Blended: ({ blended }) => rate(blended),
  });
  const means = `those that the market's weights imply${views.length > 0 ? ", moved toward these views" : ""}`;
  return {
    title: "Market and views",
    grid: views.length > 0 ? grid : undefined,
    notes: [
      `Expected returns are ${means} (Black-Litterman, with a risk aversion of ${riskAversion} and tau ${tau}).`,
    ],
  };
}
