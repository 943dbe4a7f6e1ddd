/** The orders that come nearest to weights which are already chosen, and have already weighed costs and risk. */
import { assetName } from "../data/table.ts";
import { entryOf } from "../problem/problem.ts";
import { assess, MET } from "./assess.ts";
import { attempt } from "./attempt.ts";
import { conflictOf } from "./conflict.ts";
import type { Fence, Gauge } from "./gauges.ts";
import { attemptRelaxed, widened } from "./relax.ts";
import type { SplitRisk } from "./risk.ts";
import { type Statement, stateOrders } from "./statement.ts";
import type { Assessment, OrderProblem } from "./types.ts";

export interface Aim {
  weights: Float64Array;
  /** Whether they are an optimizer's under these terms. A limit that they pass has then given way already. */
  isOptimized: boolean;
  /** The columns that cannot be traded. */
  frozen?: readonly number[];
  /** Of the assets, where a limit needs it. */
  risk?: SplitRisk;
}

export interface NearestOrders extends Assessment {
  trades: Float64Array;
  /** If they miss limits: whether all orders do. */
  isProved: boolean;
}

/** The search's tolerances are set for a loss in which a typical lot is worth about this. */
const LOT_LOSS = 1e-4;
/** With a heavier weight on the distance, its rounding would reach those tolerances. */
const MOST_WEIGHT = 1e5;
/** What gives way where no orders meet every limit, the most willing first. Other upper limits never do. */
const WILLING = [
  ...["wishes", "floors", "bound floors", "maxTurnover", "tradeBounds", "exposures", "activeBounds"],
  ...["minMean", "maxRisk", "maxTrackingError", "maxVolatility"],
];

/** The variance that is the sum of squares, with the cash as one more weight. */
const distanceRisk = (count: number): SplitRisk => ({
  ...{ count, rank: 1, scale: 1 },
  values: new Float64Array(2 * count).fill(1),
  volatilities: new Float64Array(count).fill(1),
});

function distanceWeight(
  { prices, lotSize, minTrade, held }: OrderProblem,
  target: Float64Array,
  worth: number,
): number {
  const steps = prices
    .map((price, i) => Math.max(price * entryOf(lotSize, i), minTrade) / worth)
    .filter((_, i) => target[i] !== 0 || held[i] !== 0)
    .sort();
  const typical = steps[steps.length >> 1] ?? 1;
  return Math.min(MOST_WEIGHT, Math.max(1, (2 * LOT_LOSS) / (typical * typical)));
}

/**
 * No position is opened on a side that its weight is not on. Unless a limit needs otherwise, one without weight is
 * closed, and one that is worth less than the least trade is not.
 */
function fencesAbout({ footing, fences: [bounds] }: Statement, target: Float64Array): Fence[] {
  const { order, problem, current, worth } = footing;
  const isSmall = (i: number): boolean => Math.abs(current[i]) * worth < order.minTrade;
  const sides = target.map((weight, i) =>
    Math.sign(Math.min(Math.max(weight, bounds.low[i]), bounds.high[i])),
  );
  const hasRoom =
    sides.filter((side, i) => side !== 0 || (current[i] !== 0 && isSmall(i))).length <= problem.maxAssets;
  const opening = (side: number, i: number): number =>
    sides[i] === side ? side * Infinity : side * Math.max(0, side * current[i]);
  const closing = (side: number, i: number): number => {
    if (!isSmall(i)) return sides[i] === 0 ? 0 : side * Infinity;
    return hasRoom && side * current[i] < 0 && sides[i] !== side ? current[i] : side * Infinity;
  };
  return Object.entries({ weights: opening, wishes: closing }).map(([term, edgeOf]) => ({
    ...{ kind: "ban", term, nameOf: (i) => assetName(problem.assets, i), originOf: () => 0 },
    low: target.map((_, i) => edgeOf(-1, i)),
    high: target.map((_, i) => edgeOf(1, i)),
  }));
}

/** Lots hardly ever hit one level exactly, and to try would take them far from the weights. */
function withoutEqualities(gauge: Gauge): Gauge[] {
  if (gauge.max - gauge.min > MET * Math.abs(gauge.unit)) return [gauge];
  return gauge.kind === "exposure" ? [] : [{ ...gauge, min: -Infinity }];
}

/** So that lower limits can give way while upper ones hold. */
function floorsApart(statement: Statement): Statement {
  const isTwoSided = ({ kind, min }: Gauge): boolean =>
    (kind === "group" || kind === "budget") && min > -Infinity;
  const [bounds, ...others] = statement.fences;
  const hasFloors = bounds.low.some((edge) => edge > -Infinity);
  const floors = { ...bounds, term: "bound floors", high: bounds.high.map(() => Infinity) };
  return {
    ...statement,
    gauges: statement.gauges.flatMap((gauge) =>
      isTwoSided(gauge)
        ? [
            { ...gauge, min: -Infinity },
            { ...gauge, term: "floors", max: Infinity },
          ]
        : gauge,
    ),
    fences: [{ ...bounds, low: bounds.low.map(() => -Infinity) }, ...(hasFloors ? [floors] : []), ...others],
  };
}

/**
 * The least sum of squared differences from the weights, within the limits and with costs paid from the cash.
 * @param order - Its `riskAversion` is not read.
 */
export function nearestOrders(order: OrderProblem, worth: number, aim: Aim): NearestOrders {
  const { weights: centre, isOptimized, risk = distanceRisk(centre.length) } = aim;
  // Under a real risk, the ridge is the distance.
  const ridge = aim.risk ? risk.scale * risk.scale : 0;
  const weight = distanceWeight(order, centre, worth) / (ridge || 1);
  const stated = stateOrders(risk, {
    ...order,
    problem: { ...order.problem, ridge },
    bans: aim.frozen?.map((column) => ({
      column,
      mostSold: 0,
      mostBought: 0,
      name: assetName(order.problem.assets, column),
    })),
    riskAversion: weight / order.horizon,
  });
  const { footing } = stated;
  const ideal = centre.map((own, i) => footing.tradeTo(i, own));
  const limited = widened(
    stated,
    ideal,
    (term, price) => term !== "minCash" && (isOptimized || price < Infinity),
  );
  const statement: Statement = {
    ...limited,
    loss: {
      totals: { risk: { variance: { weight, ridge, centre } }, holding: {}, costs: {}, charges: {} },
      surcharges: [],
    },
    gauges: limited.gauges.flatMap(withoutEqualities),
    fences: [...limited.fences, ...fencesAbout(limited, centre)],
  };
  // On a tie, it is better not to trade.
  const none = new Float64Array(centre.length);
  const start = assess(statement, none).broken.length === 0 ? none : undefined;
  const strict = { ...attempt(statement, undefined, start), statement };
  const last = strict.found ? strict : attemptRelaxed(floorsApart(statement), WILLING, undefined);
  if (!last.found) throw conflictOf(last.statement, last.bound === Infinity);
  const { trades } = last.found;
  return { ...assess(limited, trades), trades, isProved: strict.bound === Infinity };
}
