/** A portfolio's place against the frontier, in the units of the view's tables. */

import type { Portfolio } from "../portfolios/types.ts";
import { assess, type PortfolioOutcome } from "./outcome.ts";
import { basisOf, unitOf } from "./portfolio.ts";
import { riskLabel, riskOf } from "./risk.ts";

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

/** @param curve - Points that give the line its shape. Default: the listed ones. */
export function frontierView(
  outcome: PortfolioOutcome,
  curve: readonly Portfolio[] = [],
): FrontierView | undefined {
  const { strategy, portfolio, frontier = [] } = outcome;
  const known = [...(curve.length > 0 ? curve : frontier)].sort((a, b) => a.mean - b.mean);
  if (known.length === 0) return undefined;
  const isYearly = [portfolio, ...known, ...frontier].every(({ yearly }) => yearly);
  const risk = riskOf(outcome);
  const place = (point: Portfolio): Place => {
    const { volatility, mean } = (isYearly && point.yearly) || point;
    return [risk ? (point.risk ?? Number.NaN) : volatility, mean];
  };
  const { maxAssets = Infinity, minPosition = 0 } = outcome.options ?? {};
  const isRelaxed = curve.some(({ weights }) => {
    const held = weights.filter(Boolean);
    return held.length > maxAssets || held.some((weight) => Math.abs(weight) < minPosition);
  });
  const unit = unitOf(isYearly ? portfolio : {});
  return {
    strategy,
    caption: `The highest mean at each ${risk ? "risk" : "volatility"} (${basisOf(assess(outcome))})${isRelaxed ? ", with holdings of any number and size" : ""}.`,
    riskLabel: risk ? riskLabel(risk) : `Volatility, ${unit}`,
    meanLabel: `Mean return, ${unit}`,
    own: place(portfolio),
    line: known.map(place),
    listed: frontier.map(place),
  };
}
