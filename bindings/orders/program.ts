/** From a statement to the program that the search solves. */
import { excessOf } from "../problem/limits.ts";
import { benchmarkWeights } from "../problem/problem.ts";
import type { CurvedRow, LinearRow, Program, ProgramRow, Variable } from "../wasm/orders.ts";
import { type Gauge, rangeOf } from "./gauges.ts";
import { Grid, ROUNDING, segmentsOf } from "./lots.ts";
import type { Cuts, Statement } from "./statement.ts";
import type { Footing, Part, Total } from "./totals.ts";

/** A weight that nothing else limits stays within this many times the account's gross weight. */
export const FURTHEST = 100;
/** Where a fee or a count sets a trade or a position of 0 apart, the next one is this weight. */
const DUST = 1e-10;
/** The search prices each factor by its weight in the loss, which therefore is at least this over the largest variance. */
const LEAST_RISK = 1e-8;
/** Orders that lose this many times `scaleOf` count as none. */
const RUINOUS = 1000;

export interface Posed extends Program {
  /** By asset. Any further variables are slacks. */
  grids: Grid[];
  rowsOf: Map<Gauge, ProgramRow[]>;
  /** By how much the objective may overstate the loss. */
  surplus: number;
}

/** About the most that a unit of weight can change the loss by. */
export function scaleOf({ footing: { order, risk, gross, problem } }: Statement): number {
  const earned = problem.expectedReturns?.reduce((most, own) => Math.max(most, Math.abs(own)), 0) ?? 0;
  const variance = risk.scale * risk.scale * (1 + problem.varianceUncertainty) + problem.ridge;
  return 1 + order.horizon * (order.riskAversion * variance * gross + earned);
}

function variableOf(statement: Statement, grid: Grid, column: number, counts: ReadonlySet<string>): Variable {
  const { footing, fences, softFence, minTrade, minPosition } = statement;
  const { order, problem, sizes, gross } = footing;
  const { sales } = order;
  const size = sizes[column];
  // Lots can be sold only once.
  let low = sales ? 0 : -FURTHEST * gross;
  let high = FURTHEST * gross;
  for (const fence of fences) {
    low = Math.max(low, fence.low[column]);
    high = Math.min(high, fence.high[column]);
  }
  const kinks: number[] = [];
  if (sales) {
    for (let lot = sales.starts[column], sold = 0; lot + 1 < sales.starts[column + 1]; lot++) {
      sold += sales.shares[lot];
      kinks.push(-sold);
    }
  }
  if (problem.varianceUncertainty > 0)
    kinks.push(footing.tradeTo(column, benchmarkWeights(problem)?.[column] ?? 0));
  if (softFence)
    for (const edges of [softFence.fence.low, softFence.fence.high])
      kinks.push(footing.tradeTo(column, edges[column]));
  const least = minTrade / order.prices[column];
  // One lot that is worth the least trade is no further from none than from two.
  const isFelt = !grid.isWhole || least > grid.lot || !Number.isInteger(grid.anchor);
  const ends = segmentsOf(grid, {
    trades: { min: footing.tradeTo(column, low), max: footing.tradeTo(column, high) },
    leastTrade: Math.max(
      isFelt ? least : 0,
      order.ticketFee > 0 || counts.has("trades") ? (DUST * gross) / size : 0,
    ),
    leastPosition: Math.max(minPosition, counts.has("assets") ? DUST * gross : 0) / size,
    kinks,
    noise: (ROUNDING * gross) / size,
  });
  return { size: size * grid.lot, anchor: grid.anchor, isWhole: grid.isWhole, ends };
}

function sumOf(parts: readonly (Part | undefined)[]): Part | undefined {
  return parts.reduce((one, other) =>
    one && other ? (i, trade) => one(i, trade) + other(i, trade) : (one ?? other),
  );
}

function objectiveOf({ footing, loss: { totals }, softFence }: Statement, leastWeight: number): Total {
  const { risk, holding, costs, charges } = totals;
  const variance = risk.variance as NonNullable<Total["variance"]>;
  const passing: Part | undefined =
    softFence &&
    ((i, trade) =>
      softFence.price *
      excessOf({ min: softFence.fence.low[i], max: softFence.fence.high[i] }, footing.weightAfter(i, trade)));
  return {
    part: sumOf([holding.part, costs.part, charges.part, passing]),
    powers: costs.powers,
    variance: { ...variance, weight: Math.max(variance.weight, leastWeight) },
  };
}

/** A program's rows, which may add variables that are no assets: slacks, from 0 up. */
class Rows {
  readonly curved: CurvedRow[] = [];
  readonly linear: LinearRow[] = [];
  readonly variables: Variable[];
  /** By slack: what a unit of it adds to the objective. */
  readonly slackPrices: number[] = [];
  readonly #footing: Footing;
  readonly #grids: readonly Grid[];

  constructor(footing: Footing, grids: readonly Grid[], variables: Variable[]) {
    this.#footing = footing;
    this.#grids = grids;
    this.variables = variables;
  }

  /** @param slackSlope - By the place of a slack, what a unit of it adds to the total. */
  add(total: Total, row: ProgramRow, slackSlope: (slack: number) => number = () => 0): CurvedRow | LinearRow {
    const { coefficients, part, powers, variance } = total;
    const { current } = this.#footing;
    const [grids, variables, count] = [this.#grids, this.variables, current.length];
    if (coefficients) {
      const held = coefficients.reduce((sum, own, i) => sum + own * current[i], 0);
      const all = new Float64Array(variables.length);
      all.set(coefficients);
      for (let i = count; i < all.length; i++) all[i] = slackSlope(i - count);
      const added = { ...row, min: row.min - held, max: row.max - held, coefficients: all };
      this.linear.push(added);
      return added;
    }
    const added: CurvedRow = {
      ...row,
      valueAt: (i, x) => (i >= count ? slackSlope(i - count) * x : part ? part(i, grids[i].tradeAt(x)) : 0),
      powers: powers?.map((power, i) => power * variables[i].size * Math.sqrt(variables[i].size)),
      variance: variance && {
        ...variance,
        offsets: current.map((own, i) => own - (variance.centre?.[i] ?? 0)),
      },
    };
    this.curved.push(added);
    return added;
  }

  addGauge(gauge: Gauge, cuts: Cuts): ProgramRow[] {
    const row = { ...rangeOf(gauge), cap: gauge.price * Math.abs(gauge.unit), compliance: 0 };
    if (gauge.risk) {
      // One slack pays for the largest excess of any cut.
      const less = row.cap < Infinity ? this.#addSlack(row.cap) : undefined;
      const scaled = (cuts.get(gauge.risk) ?? []).map((cut) => cut.map((own) => own / gauge.unit));
      return scaled.map((coefficients) => this.add({ coefficients }, { ...row, cap: Infinity }, less));
    }
    const added = this.add(gauge.total, row);
    if (gauge.doubt) {
      // A slack that is at least the gross risk carries its square.
      const under = { min: -Infinity, max: 0, cap: Infinity, compliance: 0 };
      this.add({ part: this.#footing.grossRisk() }, under, this.#addSlack(0));
      (added as CurvedRow).curvatures = new Float64Array(this.variables.length).fill(2 * gauge.doubt, -1);
    }
    return [added];
  }

  /** Returns the slopes that take it off a total. */
  #addSlack(price: number): (slack: number) => number {
    const own = this.slackPrices.push(price) - 1;
    this.variables.push({ size: 1, anchor: 0, isWhole: false, ends: [0, FURTHEST * this.#footing.gross] });
    return (slack) => (slack === own ? -1 : 0);
  }
}

/** A soft limit on a volatility must have been made one on its variance. */
export function pose(statement: Statement): Posed {
  const { cuts, footing, loss, gauges, softFence, lotSize } = statement;
  const { risk, order, current, gross, worth } = footing;
  const sized = { ...order, lotSize };
  const grids = Array.from(current, (_, i) => new Grid(sized, i));
  const kinds = new Set(gauges.map(({ kind }) => kind));
  const rows = new Rows(
    footing,
    grids,
    grids.map((grid, i) => variableOf(statement, grid, i, kinds)),
  );
  const { variables, curved, linear, slackPrices } = rows;

  const leastWeight = LEAST_RISK / (risk.scale * risk.scale);
  const free = { min: -Infinity, max: Infinity, cap: 0, compliance: 0 };
  rows.add(objectiveOf(statement, leastWeight), free, (slack) => slackPrices[slack]);
  for (const { total, max, price, compliance } of loss.surcharges)
    rows.add(total, { ...free, max, cap: price, compliance });
  const rowsOf = new Map(gauges.map((gauge) => [gauge, rows.addGauge(gauge, cuts)]));

  const caps = [...curved, ...linear].map(({ cap }) => cap).filter(Number.isFinite);
  const prices = [...caps, ...slackPrices].reduce((total, price) => total + price, softFence?.price ?? 0);
  const fees = (order.ticketFee * current.length) / worth;
  return {
    ...{ variables, curved, linear, grids, rowsOf },
    risk,
    ceiling: RUINOUS * gross * (scaleOf(statement) + prices) + fees,
    surplus: order.horizon * order.riskAversion < leastWeight ? 2 * LEAST_RISK * gross * gross : 0,
  };
}
