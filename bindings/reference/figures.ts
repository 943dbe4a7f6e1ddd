/** What an answer gains and risks, and how its objective moves with each. */
import type { Binding } from "../portfolios/types.ts";
import type { Problem } from "../problem/problem.ts";
import type { Risk as ScenarioRisk } from "../problem/risk.ts";
import { dot, largest } from "./algebra.ts";
import { ROUNDING } from "./lagrangian.ts";
import type { Risks } from "./moments.ts";
import type { Support } from "./risks.ts";

export type Objective =
  | { kind: "max-sharpe" | "min-variance" | "min-tracking-error" }
  | { kind: "mean-variance"; riskAversion: number }
  | { kind: "min-risk" | "max-ratio"; risk?: ScenarioRisk }
  | { kind: "target-mean"; mean: number }
  | { kind: "target-volatility"; volatility: number };

export interface Claim {
  weights: Float64Array;
  binding: readonly Binding[];
  /** Assets whose weight is taken as given. */
  isFixed: readonly boolean[];
  /** Where the objective weighs a risk of scenarios. */
  support?: Support;
}

/** A standard deviation, its gradient, and what it would be if nothing diversified. */
export interface Risk {
  value: number;
  gradient: Float64Array;
  /** How much of each entry of the gradient may be rounding. */
  rounding: Float64Array;
  gross: number;
}

function riskOf({ times, risk }: Risks, x: Float64Array, terms = dot(x.map(Math.abs), risk)): Risk {
  // A portfolio that is nearly all cash is judged as if it held the least risky asset.
  const gross = Math.max(terms, Math.min(...risk.filter(Boolean), Math.max(...risk)));
  const product = times(x);
  const value = Math.sqrt(Math.max(0, dot(x, product)));
  return {
    value,
    gradient: product.map((entry) => (value > 0 ? entry / value : 0)),
    rounding: risk.map((own) => (value > 0 ? (ROUNDING * own * gross) / value : 0)),
    gross,
  };
}

/** The figures that objectives and limits are made of. */
export interface Figures {
  /** The net mean over the risk-free rate, and the size of its terms. */
  gain: number;
  grossGain: number;
  excess: Float64Array;
  volatility: Risk;
  tracking: Risk;
  /** The risk that the objective weighs: the volatility, unless the claim has another. */
  own: Support & Risk;
}

export function figuresOf(
  model: Risks,
  problem: Problem,
  riskFree: number,
  { weights, support }: Claim,
): Figures {
  const { expectedReturns = model.mean, current, horizon, benchmark } = problem;
  const costs = problem.costs?.buy?.map((rate) => rate / horizon);
  const excess = expectedReturns.map((mean) => mean - riskFree);
  const cost =
    current && costs
      ? dot(
          costs,
          weights.map((weight, i) => Math.abs(weight - current[i])),
        )
      : 0;
  const volatility = riskOf(model, weights);
  const active =
    benchmark && "weights" in benchmark ? weights.map((weight, i) => weight - benchmark.weights[i]) : weights;
  return {
    gain: dot(excess, weights) - cost,
    grossGain: dot(excess.map(Math.abs), weights.map(Math.abs)) + cost,
    excess,
    volatility,
    tracking: riskOf(model, active, dot(active.map(Math.abs), model.risk) + volatility.gross),
    own: support
      ? {
          ...support,
          gross: Math.abs(support.value) + (volatility.gross || largest(model.risk)),
        }
      : { ...volatility, slack: 0, least: 0 },
  };
}

/** How an objective to maximise rises with the gain, and falls with the two risks. `most` is all that it can gain. */
export interface Slopes {
  gain: number;
  own: number;
  tracking: number;
  size: number;
  most: number;
  isRatio?: boolean;
}

export function slopesOf(objective: Objective, { gain, grossGain, own, tracking }: Figures): Slopes {
  const none = { gain: 0, own: 0, tracking: 0, most: Infinity };
  const { value, gross } = own;
  switch (objective.kind) {
    case "target-volatility":
      return { ...none, gain: 1, size: grossGain || gross };
    case "target-mean":
    case "min-variance":
      return { ...none, own: 1, size: gross, most: value };
    case "min-risk":
      return { ...none, own: 1, size: gross, most: value - own.least };
    case "min-tracking-error":
      return { ...none, tracking: 1, size: tracking.gross, most: tracking.value };
    case "mean-variance": {
      const { riskAversion } = objective;
      return {
        ...none,
        gain: 1,
        own: riskAversion * value,
        size: grossGain + riskAversion * gross ** 2,
      };
    }
    case "max-ratio":
    case "max-sharpe":
      // A ratio is beaten only where gain - ratio · risk is positive, which is concave if the ratio is too.
      return {
        ...none,
        gain: 1 / value,
        own: gain > 0 ? gain / value ** 2 : Number.NaN,
        size: grossGain / value,
        isRatio: true,
      };
  }
}
