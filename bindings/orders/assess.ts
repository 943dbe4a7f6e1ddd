/** What given trades come to. */
import { assetName } from "../data/table.ts";
import { excessOf } from "../problem/limits.ts";
import { benchmarkWeights } from "../problem/problem.ts";
import { type Gauge, levelAt, totalAt } from "./gauges.ts";
import { surchargeAt } from "./loss.ts";
import { cutAt, type SplitRisk, varianceOf } from "./risk.ts";
import { type Statement, stateOrders } from "./statement.ts";
import { type Footing, type Total, tradeCost } from "./totals.ts";
import type { Assessment, LimitLevel, OrderProblem } from "./types.ts";

export { tradeCost };

/** A limit is met if it is missed by no more than this, on the scale of a weight. */
export const MET = 1e-9;

/** Gives a total at the trades that are judged. */
type Summer = (total: Total) => number;

export type Judgement = Pick<Assessment, "parts" | "missed" | "broken">;

function levelBy(sum: Summer, footing: Footing, gauge: Gauge, weights: Float64Array): number {
  if (gauge.risk) return sum({ coefficients: cutAt(footing.risk, gauge.risk, weights) });
  const gross = gauge.doubt ? sum({ part: footing.grossRisk() }) : 0;
  const level = levelAt(gauge, sum(gauge.total) + (gauge.doubt ?? 0) * gross * gross);
  return gauge.kind === "trades" || gauge.kind === "assets" ? Math.round(level) : level;
}

/** A gauge's level, in the measure of the user. */
export const levelOfGauge = (
  footing: Footing,
  gauge: Gauge,
  trades: Float64Array,
  weights: Float64Array,
): number => levelBy((total) => footing.sum(total, trades, weights), footing, gauge, weights);

function missedByAssets(
  { footing, fences, minPosition }: Statement,
  weights: Float64Array,
  start: number,
  end: number,
): LimitLevel[] {
  const missed: LimitLevel[] = [];
  for (const { kind, nameOf, originOf, low, high } of fences) {
    for (let i = start; i < end; i++) {
      const weight = weights[i];
      if (weight >= low[i] - MET && weight <= high[i] + MET) continue;
      const [side, edge] = weight < low[i] ? (["min", low[i]] as const) : (["max", high[i]] as const);
      missed.push({ kind, name: nameOf(i), side, limit: edge - originOf(i), level: weight - originOf(i) });
    }
  }
  for (let i = start; i < end; i++) {
    const level = Math.abs(weights[i]);
    if (level === 0 || level >= minPosition - MET) continue;
    const name = assetName(footing.problem.assets, i);
    missed.push({ kind: "position", name, side: "min", limit: minPosition, level });
  }
  return missed;
}

/** The loss and the limits that are missed. Of the assets' own limits, it looks at those from `start` up to `end`. */
export function judge(
  statement: Statement,
  weights: Float64Array,
  sum: Summer,
  start: number,
  end: number,
): Judgement {
  const { footing, loss, gauges } = statement;
  const { worth } = footing;
  const parts = { risk: 0, holding: 0, costs: 0, charges: 0 };
  for (const name of Object.keys(parts) as (keyof typeof parts)[])
    parts[name] = worth * sum(loss.totals[name]);
  for (const surcharge of loss.surcharges)
    parts[surcharge.part] += worth * surchargeAt(surcharge, sum(surcharge.total));

  const broken = missedByAssets(statement, weights, start, end);
  const missed = [...broken];
  const levels = gauges.map((gauge) => levelBy(sum, footing, gauge, weights));
  gauges.forEach((gauge, at) => {
    const { kind, name, index, price } = gauge;
    const level = levels[at];
    const side = level < gauge.min ? "min" : "max";
    if (excessOf(gauge, level) === 0) return;
    if (price < Infinity) parts.holding += worth * price * excessOf(gauge, level);
    if (Math.abs(totalAt(gauge, level) - totalAt(gauge, gauge[side])) <= MET) return;
    if (kind === "mean" && gauges.some((other, k) => other.kind === kind && levels[k] < level)) return;
    const miss: LimitLevel = {
      kind,
      name,
      ...(index === undefined ? {} : { index }),
      side,
      limit: gauge[side],
      level,
    };
    missed.push(miss);
    if (price === Infinity) broken.push(miss);
  });
  return { parts, missed, broken };
}

export function assess(statement: Statement, trades: Float64Array): Assessment {
  const { footing } = statement;
  const { order, worth, risk, problem } = footing;
  const weights = footing.weightsAfter(trades);
  const sum: Summer = (total) => footing.sum(total, trades, weights);
  const { parts, missed, broken } = judge(statement, weights, sum, 0, weights.length);
  const costs = trades.map((trade, i) => tradeCost(order, i, trade, worth));
  const cash = trades.reduce((left, trade, i) => left - trade * order.prices[i] - costs[i], order.cash);
  return {
    weights,
    trackingError: Math.sqrt(varianceOf(risk, weights, benchmarkWeights(problem))),
    // Fractions spend the cash to its last digit, which must not show as a debt.
    cash: cash < order.minCash && cash >= order.minCash - MET * worth ? order.minCash : cash,
    costs,
    parts,
    loss: parts.risk + parts.holding + parts.costs + parts.charges,
    missed,
    broken,
  };
}

/** It takes any trades, whether or not `lotSize` and `minTrade` allow them. */
export const assessOrders = (risk: SplitRisk, order: OrderProblem, trades: Float64Array): Assessment =>
  assess(stateOrders(risk, order), trades);
