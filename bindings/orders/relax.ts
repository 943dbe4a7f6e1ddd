/** Limits that give way only where they must. */
import { levelOfGauge } from "./assess.ts";
import { type Attempt, attempt } from "./attempt.ts";
import { type Fence, type Gauge, squared } from "./gauges.ts";
import { scaleOf } from "./program.ts";
import type { Statement } from "./statement.ts";

/** A miss costs this many times what the loss could gain by it, so the least one is found (an exact penalty). */
const PENALTY = 1000;
/** A widened limit leaves this much room, on the scale of a weight, or else rounding could miss it. */
const ROOM = 1e-11;

const without = (statement: Statement, terms: readonly string[]): Statement => ({
  ...statement,
  gauges: statement.gauges.filter(({ term, price }) => price < Infinity || !terms.includes(term)),
  fences: statement.fences.filter(({ term }) => !terms.includes(term)),
});

/** The statement in which a term's total miss, in its own measure, comes before the loss. */
function penalized(statement: Statement, term: string): Statement {
  const price = PENALTY * scaleOf(statement);
  const own = statement.gauges.filter((gauge) => gauge.term === term && gauge.price === Infinity);
  const linear = own.map((gauge) => (gauge.isRoot ? squared(gauge) : gauge));
  const unit = Math.max(...linear.map((gauge) => Math.abs(gauge.unit)));
  const fence = statement.fences.find((one) => one.term === term);
  const rest = without(statement, [term]);
  return {
    ...rest,
    gauges: [...rest.gauges, ...linear.map((gauge) => ({ ...gauge, price: price / unit }))],
    softFence: fence && { fence, price },
  };
}

/** The statement in which some limits are hard, and reach as far as these trades. */
export function widened(
  statement: Statement,
  trades: Float64Array,
  isMeant: (term: string, price: number) => boolean,
): Statement {
  const { footing, gauges, fences } = statement;
  const weights = footing.weightsAfter(trades);
  const widenGauge = (gauge: Gauge): Gauge => {
    if (!isMeant(gauge.term, gauge.price)) return gauge;
    const level = levelOfGauge(footing, gauge, trades, weights);
    const room = ROOM * Math.abs(gauge.unit);
    const [min, max] = [
      level < gauge.min ? level - room : gauge.min,
      level > gauge.max ? level + room : gauge.max,
    ];
    return { ...gauge, min, max, price: Infinity };
  };
  const widenFence = (fence: Fence): Fence =>
    isMeant(fence.term, Infinity)
      ? {
          ...fence,
          low: fence.low.map((edge, i) => Math.min(edge, weights[i])),
          high: fence.high.map((edge, i) => Math.max(edge, weights[i])),
        }
      : fence;
  return { ...statement, gauges: gauges.map(widenGauge), fences: fences.map(widenFence) };
}

/**
 * The least willing term is missed by the least that the others allow, then the one before it, and the loss is least
 * within that. Where even that finds no orders, the statement that comes back is without all the terms.
 * @param terms - The most willing first.
 */
export function attemptRelaxed(
  statement: Statement,
  terms: readonly string[],
  maxNodes: number | undefined,
): Attempt & { statement: Statement } {
  const given = new Set([...statement.gauges, ...statement.fences].map(({ term }) => term));
  const willing = terms.filter((term) => given.has(term));
  let [kept, trades]: [Statement, Float64Array | undefined] = [statement, undefined];
  for (let at = willing.length - 1; at >= 0; at--) {
    const least = attempt(penalized(without(kept, willing.slice(0, at)), willing[at]), maxNodes, trades);
    if (!least.found) return { ...least, statement: without(statement, willing) };
    trades = least.found.trades;
    kept = widened(kept, trades, (term, price) => term === willing[at] && price === Infinity);
  }
  return { ...attempt(kept, maxNodes, trades), statement: kept };
}
