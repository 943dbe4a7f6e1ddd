import type { Decide, Run } from "../decisions/protocol.ts";

/** When a backtest trades, and on what terms. Scoring begins at the run's first row. */
export interface Trading {
  run: Run;
  /** For each decision. */
  eligible: readonly (readonly number[])[];
  cost: number;
}

export interface Simulation {
  returns: Float64Array;
  /** Σ|trade| at the start of each period, as a share of the portfolio. */
  traded: Float64Array;
  /** The first row that lost the whole capital, or -1. */
  ruinedAt: number;
}

/**
 * The one backtest loop: asks for each decision in turn, trades to it, pays for that, and lets the weights drift until
 * the next.
 * @param held - Periods x assets: takes what was held at the start of each period.
 */
export function simulate({ run, eligible, cost }: Trading, decide: Decide, held?: Float64Array): Simulation {
  const { rows, windows, riskFree } = run;
  const { values, assets } = run.target.table;
  const n = assets.length;
  const periods = values.length / n - rows[0];
  const returns = new Float64Array(periods);
  const traded = new Float64Array(periods);
  const weights = new Float64Array(n);
  let ruinedAt = -1;
  let hasBought = false;
  for (let t = 0, next = 0; t < periods; t++) {
    const row = rows[0] + t;
    if (next < rows.length && row === rows[next]) {
      const holdings = hasBought ? weights : undefined;
      traded[t] = trade(
        weights,
        decide({ window: windows[next], eligible: eligible[next], holdings }).weights,
      );
      hasBought ||= traded[t] > 0;
      next++;
    }
    if (held) for (let i = 0; i < n; i++) held[t * n + i] = weights[i];
    let gain = 0;
    let cash = 1;
    for (let i = 0; i < n; i++) {
      gain += weights[i] * values[row * n + i];
      cash -= weights[i];
    }
    gain += cash * (typeof riskFree === "number" ? riskFree : riskFree[row]);
    returns[t] = gain - cost * traded[t] * (1 + gain);
    if (gain > -1)
      for (let i = 0, share = 1 / (1 + gain); i < n; i++) weights[i] *= (1 + values[row * n + i]) * share;
    else if (ruinedAt < 0) ruinedAt = row;
  }
  return { returns, traded, ruinedAt };
}

/** Moves `weights` to `chosen`, and returns the value traded. */
function trade(weights: Float64Array, chosen: Float64Array): number {
  let volume = 0;
  for (let i = 0; i < weights.length; i++) {
    volume += Math.abs(chosen[i] - weights[i]);
    weights[i] = chosen[i];
  }
  return volume;
}
