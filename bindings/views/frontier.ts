/** A portfolio's place against the frontier, in the units of the view's tables. */
import type { Portfolio } from "../portfolios/types.ts";
import { assess, type PortfolioOutcome } from "./outcome.ts";
import { basisOf, unitOf } from "./portfolio.ts";

type Place = readonly [risk: number, mean: number];

export interface FrontierView {
  strategy: string;
  caption: string;
  riskLabel: string;
  meanLabel: string;
  own: Place;
  line: Place[];
  /** The points that the view lists, in its order. */
  listed: Place[];
}

/** @param curve - Further points, which give the line its shape. */
export function frontierView(
  outcome: PortfolioOutcome,
  curve: readonly Portfolio[] = [],
): FrontierView | undefined {
  const { strategy, portfolio, frontier = [] } = outcome;
  const known = [...frontier, ...curve].sort((a, b) => a.mean - b.mean);
  if (known.length === 0) return undefined;
  const isYearly = [portfolio, ...known].every(({ yearly }) => yearly);
  const place = (point: Portfolio): Place => {
    const { volatility, mean } = (isYearly && point.yearly) || point;
    return [volatility, mean];
  };
  const unit = unitOf(isYearly ? portfolio : {});
  return {
    strategy,
    caption: `The highest mean at each volatility (${basisOf(assess(outcome))}).`,
    riskLabel: `Volatility, ${unit}`,
    meanLabel: `Mean return, ${unit}`,
    own: place(portfolio),
    line: known.map(place),
    listed: frontier.map(place),
  };
}
