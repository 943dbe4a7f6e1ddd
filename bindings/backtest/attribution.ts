/** Where the active return came from. */
import { interestOn } from "../decisions/account.ts";
import type { Run } from "../decisions/protocol.ts";
import { columnFinder, openTo } from "../problem/by-asset.ts";
import type { Group } from "../problem/terms.ts";
import type { Observer } from "./simulate.ts";

/** Means per period. `assets`, `cash` and `costs` sum to the active return, and `groups` to `assets`. */
export interface Attribution {
  /** For each asset, its weight less the benchmark's, times its return. */
  assets: Float64Array;
  /** The same by the strategy's `groups`. An asset counts in the first that has it, or else in a last one, `other`. */
  groups: { name: string; activeReturn: number }[];
  /** The interest on cash, less the benchmark's. */
  cash: number;
  /** The benchmark's costs less the strategy's. */
  costs: number;
}

/** Sums what each asset and cash earn for a portfolio, before costs. */
export class Earnings implements Observer {
  readonly assets: Float64Array;
  interest = 0;
  readonly #run: Run;

  constructor(run: Run) {
    this.assets = new Float64Array(run.target.table.assets.length);
    this.#run = run;
  }

  held(period: number, weights: Float64Array): void {
    const { rows, riskFree, target } = this.#run;
    const [earned, { values }, row] = [this.assets, target.table, rows[0] + period];
    let invested = 0;
    for (let i = 0, at = row * weights.length; i < weights.length; i++) {
      earned[i] += weights[i] * values[at + i];
      invested += weights[i];
    }
    this.interest += interestOn(invested, typeof riskFree === "number" ? riskFree : riskFree[row]);
  }
}

function byGroup(
  active: Float64Array,
  groups: readonly Group[],
  assets: readonly string[],
): Attribution["groups"] {
  const columnOf = columnFinder("groups", openTo({ count: assets.length, assets }));
  const left = new Set(active.keys());
  const take = (columns: readonly number[]): number =>
    columns.reduce((total, column) => total + (left.delete(column) ? active[column] : 0), 0);
  const named = groups.map((group, index) => ({
    name: group.name ?? `group ${index}`,
    activeReturn: take(group.assets.map(columnOf)),
  }));
  return groups.length > 0 && left.size > 0
    ? [...named, { name: "other", activeReturn: take([...left]) }]
    : named;
}

export function attribute(
  activeReturn: number,
  [own, theirs]: readonly Earnings[],
  { rows, target: { table } }: Run,
  groups: readonly Group[] = [],
): Attribution {
  const periods = table.values.length / table.assets.length - rows[0];
  const assets = own.assets.map((earned, i) => (earned - theirs.assets[i]) / periods);
  const cash = (own.interest - theirs.interest) / periods;
  const costs = assets.reduce((rest, earned) => rest - earned, activeReturn - cash);
  return { assets, groups: byGroup(assets, groups, table.assets), cash, costs };
}
