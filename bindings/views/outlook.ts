/** What Black and Litterman's model made of the market and of each view. */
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

export function outlookSection(
  { riskAversion, tau, views }: Outlook,
  periodsPerYear: number | undefined,
): Section {
  const rate = (mean: number): string => (periodsPerYear ? percent(mean * periodsPerYear) : percent(mean, 4));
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
