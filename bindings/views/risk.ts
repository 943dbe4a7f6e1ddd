/** The risks of scenarios, in words. Their figures are never made yearly: no one rule scales a tail with time. */
import { type CheckedRisk, checkRisk, hasLevel, type RiskName } from "../problem/risk.ts";
import { fixed, givenPercent, percent } from "./format.ts";
import type { PortfolioOutcome } from "./outcome.ts";
import type { Optional, Section } from "./view.ts";

const WORDS: Record<RiskName, { label: string; meaning(tail: string): string }> = {
  cvar: { label: "CVaR", meaning: (tail) => `the mean loss in the worst ${tail} of periods` },
  cdar: { label: "CDaR", meaning: (tail) => `the mean of the deepest ${tail} of drawdowns, uncompounded` },
  mad: {
    label: "Mean absolute deviation",
    meaning: () => "the mean distance of a period's return from the mean",
  },
  semivariance: {
    label: "Downside deviation",
    meaning: () => "the root of the semivariance: the mean squared shortfall under the risk-free rate",
  },
  evar: {
    label: "EVaR",
    meaning: (tail) => `a bound on the mean loss in the worst ${tail} of periods that weighs every period`,
  },
  worst: { label: "Worst loss", meaning: () => "the largest loss in one period" },
  "max-drawdown": { label: "Largest drawdown", meaning: () => "the deepest fall from a peak, uncompounded" },
};

export const riskLabel = ({ kind, level }: CheckedRisk): string =>
  hasLevel(kind) ? `${WORDS[kind].label} at ${givenPercent(level)}` : WORDS[kind].label;

export const explainRisk = ({ kind, level }: CheckedRisk): string =>
  `${WORDS[kind].label} is ${WORDS[kind].meaning(givenPercent(1 - level))}.`;

/** The risk that a portfolio was chosen by, if it is not the variance. Its figure does not tell which, so the options must. */
export const riskOf = ({ portfolio, options }: PortfolioOutcome): CheckedRisk | undefined =>
  portfolio.risk === undefined || options?.risk === undefined ? undefined : checkRisk(options.risk);

export const showRisk = (value: number | undefined): string => percent(value, 4);
export const showRatio = (value: number | undefined): string => fixed(value, 4);

export function riskSection(outcome: PortfolioOutcome): Optional<Section> {
  const risk = riskOf(outcome);
  return (
    risk && {
      title: "Risk",
      grid: [
        ["Risk", "In sample"],
        [riskLabel(risk), showRisk(outcome.portfolio.risk)],
        [
          risk.kind === "semivariance" ? "Sortino ratio" : "Excess mean over that risk",
          showRatio(outcome.portfolio.ratio),
        ],
      ],
      notes: [explainRisk(risk), "Neither figure is yearly."],
    }
  );
}
