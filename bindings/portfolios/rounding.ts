/** Rounds a portfolio to lots: down first, then further down where a limit demands it, then up while cash lasts. */
import { type Limit, levelOf, limitsOf, partOf, unitOf } from "../problem/limits.ts";
import { entryOf, type Problem } from "../problem/problem.ts";
import { type Lots, next, ROUNDING, snap } from "./lots.ts";

export interface Position extends Lots {
  column: number;
  /** The weight of one share. */
  size: number;
  /** The shares that its weight pays for. */
  exact: number;
}

interface Gauge {
  limit: Limit;
  level: number;
  tolerance: number;
}

/** Whether holding less can always bring a limit under its max without a second limit undoing it. */
const isCap = ({ kind, coefficients, min, max }: Limit): boolean =>
  kind !== "exposure" || (min < max && (coefficients as Float64Array).every((loading) => loading >= 0));

/** Of the holdings without a weight, those that are too small to keep, or too many. The largest may stay. */
function toClose(positions: readonly Position[], { maxAssets, minPosition }: Problem): Set<Position> {
  const sizeOf = ({ held, size }: Position): number => Math.abs(held * size);
  const room = maxAssets - positions.filter(({ exact }) => exact !== 0).length;
  const isSmallSale = ({ held, exact, least }: Position): boolean =>
    exact === 0 && held !== 0 && Math.abs(held) < least;
  const leftovers = positions.filter(isSmallSale).sort((a, b) => sizeOf(b) - sizeOf(a));
  return new Set(leftovers.filter((position, rank) => rank >= room || sizeOf(position) < minPosition));
}

export class Rounding {
  /** By column. */
  readonly shares: Float64Array;
  readonly #positions: readonly Position[];
  readonly #problem: Problem;
  /** The budget's is first. */
  readonly #gauges: Gauge[];

  constructor(positions: readonly Position[], problem: Problem) {
    this.#positions = positions;
    this.#problem = problem;
    this.shares = new Float64Array(problem.count);
    const weights = new Float64Array(problem.count);
    const closed = toClose(positions, problem);
    for (const position of positions) {
      if (closed.has(position)) continue;
      const count = this.#stays(position)
        ? position.held
        : snap(position, Math.min(position.exact, this.#most(position)), -1);
      this.shares[position.column] = count;
      weights[position.column] = count * position.size;
    }
    this.#gauges = limitsOf(problem).map((limit) => ({
      limit,
      level: levelOf(limit, weights),
      tolerance: ROUNDING * unitOf(limit),
    }));
  }

  /** Holds less until no cap is passed. A sale for one cap may add to the turnover, so all are gone over again. */
  meetCaps(): void {
    const caps = this.#gauges.filter(({ limit }) => isCap(limit));
    const relieve = (cap: Gauge): boolean => this.#relieve(cap, true) || this.#relieve(cap, false);
    while (caps.map(relieve).includes(true));
  }

  /** One more lot where that brings a weight nearest its target, while the weights total at most `invested`. */
  spend(invested: number): void {
    const steps = this.#positions.flatMap((position) => {
      const own = this.shares[position.column];
      const isSmall = own > 0 && own * position.size < this.#problem.minPosition;
      const isUnder = isSmall || own < this.#least(position);
      const before = this.#shortfall(position);
      if (before <= ROUNDING || (!isUnder && this.#stays(position))) return [];
      const count = next(position, this.shares[position.column], 1);
      const after = this.#shortfall(position, count);
      return { position, count, isUnder, gain: before * before - after * after };
    });
    steps.sort((a, b) => Number(b.isUnder) - Number(a.isUnder) || b.gain - a.gain);
    const [budget] = this.#gauges;
    for (const { position, count } of steps) {
      if (count > Math.min(this.#most(position), position.exact + position.lot)) continue;
      if (budget.level + this.#change(budget, position, count) > invested + ROUNDING) continue;
      if (this.#gauges.every((gauge) => this.#allows(gauge, position, count))) this.#move(position, count);
    }
  }

  /** A trade under the smallest, or of under half a lot in what is held anyway, is not worth making. */
  #stays(position: Position): boolean {
    const { held, exact, lot, least } = position;
    const gap = Math.abs(exact - held);
    const isNear = gap < least * (1 - ROUNDING) || (held !== 0 && exact !== 0 && gap <= lot / 2);
    return isNear && held <= this.#most(position) + ROUNDING * Math.abs(held);
  }

  #most({ column, size }: Position): number {
    return entryOf(this.#problem.high, column) / size;
  }

  #least({ column, size }: Position): number {
    return entryOf(this.#problem.low, column) / size;
  }

  /** How far a position may give way. No cap is a reason to sell short more than was asked. */
  #floor(position: Position, keepsLowerBound: boolean): number {
    const deepest = position.exact < 0 ? snap(position, position.exact, -1) : 0;
    return keepsLowerBound ? Math.max(deepest, this.#least(position)) : deepest;
  }

  #shortfall({ column, exact, size }: Position, count = this.shares[column]): number {
    return (exact - count) * size;
  }

  #change({ limit }: Gauge, { column, size }: Position, count: number): number {
    return partOf(limit, column, count * size) - partOf(limit, column, this.shares[column] * size);
  }

  /** A cap must hold after a move that raises it. Any other limit must come no further from its range. */
  #allows(gauge: Gauge, position: Position, count: number): boolean {
    const { limit, level, tolerance } = gauge;
    const change = this.#change(gauge, position, count);
    if (change > 0 && isCap(limit)) return level + change <= limit.max + tolerance;
    const distance = (at: number): number => Math.max(0, at - limit.max, limit.min - at);
    return distance(level + change) <= distance(level) + tolerance;
  }

  #move(position: Position, count: number): void {
    for (const gauge of this.#gauges) gauge.level += this.#change(gauge, position, count);
    this.shares[position.column] = count;
  }

  /**
   * Spreads a cap's excess over the positions that can give way, in one pass. Those that trade anyway go first,
   * and of them those that end up nearest their weight. Returns whether any moved.
   */
  #relieve(cap: Gauge, keepsLowerBounds: boolean): boolean {
    const excess = (): number => cap.level - cap.limit.max - cap.tolerance;
    if (!(excess() > 0)) return false;
    const helps = (position: Position, count: number): boolean =>
      count >= this.#floor(position, keepsLowerBounds) && this.#change(cap, position, count) < 0;
    const oneLess = (position: Position): number => next(position, this.shares[position.column], -1);
    const able = this.#positions.filter((position) => helps(position, oneLess(position)));
    const trading = able.filter(({ column, held }) => this.shares[column] !== held);
    const givers = trading.length > 0 ? trading : able;
    const portion = excess() / unitOf(cap.limit) / givers.length;
    const steps = givers.map((position) => {
      const wanted = this.shares[position.column] - portion / position.size;
      const count = snap(position, Math.max(wanted, this.#floor(position, keepsLowerBounds)), -1);
      return {
        position,
        count: count < oneLess(position) && helps(position, count) ? count : oneLess(position),
      };
    });
    steps.sort((a, b) => this.#shortfall(a.position, a.count) - this.#shortfall(b.position, b.count));
    for (const { position, count } of steps) if (excess() > 0) this.#move(position, count);
    return steps.length > 0;
  }
}
