/** One search of a statement as it stands. Two kinds of limit are no rows of a program, and take several. */
import { levelOf } from "../problem/limits.ts";
import { type Searched, searchProgram, type Variable } from "../wasm/orders.ts";
import { assess, levelOfGauge, MET } from "./assess.ts";
import { type Gauge, squared, totalAt } from "./gauges.ts";
import { FURTHEST, type Posed, pose } from "./program.ts";
import { cutAt } from "./risk.ts";
import type { Statement } from "./statement.ts";

/** The orders that a search found, and the program whose prices go with them. */
export interface Found {
  trades: Float64Array;
  posed: Posed;
  searched: Searched;
}

export interface Attempt {
  found?: Found;
  /** As a share of the account: no orders have a lower loss. Infinite where there are none. */
  bound: number;
  nodes: number;
}

/** @param start - Trades in whole lots, which may be good. */
type Search = (statement: Statement, maxNodes: number | undefined, start?: Float64Array) => Attempt;

/** A part of the gap, as a share of the account, that is not worth another search. */
const SLIGHT = 2e-8;
/** Cuts are added until the orders keep the limits. Past the first number, the cuts also ask for a margin. */
const EXACT_ROUNDS = 40;
const MOST_ROUNDS = 100;
const MOST_INTERVALS = 40;

const isAllowed = ({ ends }: Variable, x: number): boolean =>
  ends.some((low, k) => k % 2 === 0 && low <= x && x <= ends[k + 1]);

const searchOnce: Search = (statement, maxNodes, start) => {
  const posed = pose(statement);
  const { grids, variables, ceiling, surplus } = posed;
  if (variables.some(({ ends }) => ends.length === 0)) return { bound: Infinity, nodes: 0 };
  const first = start && Float64Array.from(variables, (_, i) => grids[i]?.valueOf(start[i]) ?? 0);
  const searched = searchProgram(
    posed,
    maxNodes,
    first?.every((x, i) => isAllowed(variables[i], x)) ? first : undefined,
  );
  const { x, bound, nodes } = searched;
  if (!x) return { bound: bound >= ceiling ? Infinity : bound, nodes };
  const trades = Float64Array.from(grids, (grid, i) => grid.tidyTradeAt(x[i]));
  return { found: { trades, posed, searched }, bound: bound - surplus, nodes };
};

/** The best of the orders that it is shown, by a statement's own loss and limits. */
class Best {
  found: Found | undefined;
  loss = Infinity;
  nodes = 0;
  readonly #statement: Statement;

  constructor(statement: Statement) {
    this.#statement = statement;
  }

  see(attempt: Attempt): Attempt {
    this.nodes += attempt.nodes;
    if (!attempt.found) return attempt;
    const { loss, broken } = assess(this.#statement, attempt.found.trades);
    const share = loss / this.#statement.footing.worth;
    if (broken.length === 0 && share <= this.loss) [this.found, this.loss] = [attempt.found, share];
    return attempt;
  }
}

/** Cuts off these trades where they have more of a risk than its limit and its cuts say. Returns by how much, by gauge. */
function addCuts({ footing, gauges, cuts }: Statement, trades: Float64Array): number[] {
  const weights = footing.weightsAfter(trades);
  return gauges.map(({ risk, max, unit, price }) => {
    if (!risk) return 0;
    const [known, cut] = [cuts.get(risk) ?? [], cutAt(footing.risk, risk, weights)];
    const [level, ...levels] = [cut, ...known].map((coefficients) => levelOf({ coefficients }, weights));
    const excess = level - Math.max(max, ...levels);
    if (price < Infinity ? price * excess <= SLIGHT : level - max <= MET * unit) return 0;
    cuts.set(risk, [...known, cut]);
    return excess;
  });
}

/** Limits on risks of scenarios, by Kelley's cutting planes. Searches of the root alone find most of the cuts. */
const searchWithCuts: Search = (statement, maxNodes, start) => {
  const { gauges } = statement;
  if (!gauges.some(({ risk }) => risk)) return searchOnce(statement, maxNodes, start);
  const best = new Best(statement);
  let [tightened, bound, isWhole] = [statement, -Infinity, false];
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const attempt = best.see(searchOnce(tightened, isWhole ? maxNodes : 1, best.found?.trades ?? start));
    if (tightened === statement) bound = Math.max(bound, attempt.bound);
    const excesses = attempt.found ? addCuts(statement, attempt.found.trades) : [];
    const isCut = excesses.some((excess) => excess > 0);
    if (!isCut && isWhole) break;
    isWhole = !isCut;
    if (round < EXACT_ROUNDS || !isCut) continue;
    const tighten = (gauge: Gauge, at: number): Gauge =>
      gauge.price < Infinity ? gauge : { ...gauge, max: gauge.max - excesses[at] };
    tightened = { ...statement, gauges: tightened.gauges.map(tighten) };
  }
  if (tightened !== statement)
    bound = Math.max(bound, best.see(searchOnce(statement, maxNodes, best.found?.trades)).bound);
  return { found: best.found, bound, nodes: best.nodes };
};

/** For each soft limit on a volatility, the levels of it that a search looks between. */
interface Box {
  levels: (readonly [number, number])[];
  bound: number;
}

/**
 * A soft limit on a volatility charges the root of a total, which lies over its chord between any two levels. So the
 * levels are split at those of the orders, until the chords are near enough.
 */
export const attempt: Search = (statement, maxNodes, start) => {
  const { footing, gauges } = statement;
  const soft = gauges.filter(({ isRoot, price }) => isRoot && price < Infinity);
  if (soft.length === 0) return searchWithCuts(statement, maxNodes, start);
  const others = gauges.filter((gauge) => !soft.includes(gauge));
  const furthest = FURTHEST * footing.gross * footing.risk.scale;
  const open: Box[] = [{ levels: soft.map(({ max }) => [max, max + furthest]), bound: -Infinity }];
  const best = new Best(statement);
  let closed = Infinity;
  for (let left = MOST_INTERVALS; left > 0 && open[0]?.bound < best.loss - SLIGHT; left--) {
    const { levels, bound: before } = open.shift() as Box;
    const chords = soft.map((gauge, at) => {
      const [low, high] = levels[at].map((level) => totalAt(gauge, level));
      const price = (gauge.price * (levels[at][1] - levels[at][0])) / (high - low);
      return [
        { ...squared(gauge), max: low, price },
        { ...squared(gauge), max: high, price: Infinity },
      ];
    });
    const paid = soft.reduce((total, { price, max }, at) => total + price * (levels[at][0] - max), 0);
    const { found, bound: within } = best.see(
      searchWithCuts({ ...statement, gauges: [...others, ...chords.flat()] }, maxNodes),
    );
    const bound = Math.max(before, within + paid);
    const reached = soft.map((gauge) =>
      found ? levelOfGauge(footing, gauge, found.trades, footing.weightsAfter(found.trades)) : 0,
    );
    const errors = soft.map((gauge, at) => {
      const [{ max, price }] = chords[at];
      return reached[at] > levels[at][0]
        ? gauge.price * (reached[at] - levels[at][0]) - price * (totalAt(gauge, reached[at]) - max)
        : 0;
    });
    const own = found ? assess(statement, found.trades).loss / footing.worth : bound;
    const at = errors.indexOf(Math.max(...errors));
    // A nearer chord is no use where the search itself left a wider gap.
    if (errors[at] <= Math.max(SLIGHT, own - bound - errors[at])) closed = Math.min(closed, bound);
    else
      for (const side of [0, 1])
        open.push({
          levels: levels.with(at, side ? [reached[at], levels[at][1]] : [levels[at][0], reached[at]]),
          bound,
        });
    open.sort((a, b) => a.bound - b.bound);
  }
  return { found: best.found, bound: Math.min(closed, open[0]?.bound ?? Infinity), nodes: best.nodes };
};
