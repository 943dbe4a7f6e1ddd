/** Allocations along the tree of the assets' correlations. They know no limits, so they are projected onto them. */
import type { Linkage, TreeRule } from "../wasm/solver.ts";
import { dot, mix, multiply, normalize, unit, vector } from "./algebra.ts";
import { type Model, varianceOf } from "./moments.ts";
import type { Rule } from "./optimizers.ts";
import { Polytope } from "./polytope.ts";
import { withinLimits } from "./risk-based.ts";

interface Cluster {
  /** In the order of the leaves. */
  members: number[];
  /** The two that it was merged from, and how many clusters there were before that. */
  fork?: { sides: Cluster[]; among: number };
}

/** From the distances and sizes of two clusters, to a third of `size`, and between them (Lance and Williams, 1967). */
type Update = (distances: number[], sizes: number[], size: number, between: number) => number;

const UPDATES: Record<Linkage, Update> = {
  single: ([x, y]) => Math.min(x, y),
  complete: ([x, y]) => Math.max(x, y),
  average: ([x, y], [a, b]) => (a * x + b * y) / (a + b),
  ward: ([x, y], [a, b], c, between) =>
    Math.sqrt(Math.max(0, (a + c) * x * x + (b + c) * y * y - c * between * between) / (a + b + c)),
};

/** Merges the nearest two clusters until one is left. The older of two leads, as in SciPy. */
function treeOf({ covariance, risk, isConstant }: Model, linkage: Linkage): Cluster {
  const n = risk.length;
  const clusters: Cluster[] = Array.from(risk, (_, i) => ({ members: [i] }));
  // Each row holds the distances to the older clusters.
  const distances = clusters.map((_, i) =>
    vector(i, (j) => Math.sqrt(Math.max(0, 1 - covariance[i * n + j] / (risk[i] * risk[j])) / 2)),
  );
  const distance = (a: number, b: number): number => distances[Math.max(a, b)][Math.min(a, b)];
  let live = [...risk.keys()].filter((i) => !isConstant[i]);
  while (live.length > 1) {
    let pair = live.slice(0, 2);
    let between = Infinity;
    for (let k = 0; k < live.length; k++)
      for (let l = k + 1; l < live.length; l++)
        if (distances[live[l]][live[k]] < between) {
          pair = [live[k], live[l]];
          between = distances[live[l]][live[k]];
        }
    const sides = pair.map((at) => clusters[at]);
    const sizes = sides.map(({ members }) => members.length);
    const row = new Float64Array(clusters.length);
    const others = live.filter((at) => !pair.includes(at));
    for (const at of others) {
      const own = pair.map((side) => distance(side, at));
      row[at] = UPDATES[linkage](own, sizes, clusters[at].members.length, between);
    }
    distances.push(row);
    clusters.push({ members: sides.flatMap(({ members }) => members), fork: { sides, among: live.length } });
    live = [...others, clusters.length - 1];
  }
  return clusters[live[0]];
}

function inverseVariances({ risk }: Model, members: number[]): Float64Array {
  const inverses = new Float64Array(risk.length);
  for (const i of members) inverses[i] = 1 / risk[i] ** 2;
  return normalize(inverses);
}

const riskOf = (model: Model, members: number[]): number =>
  varianceOf(model, inverseVariances(model, members), 0);

/** Each side gets the other's share of their risks. */
const join = (sides: Float64Array[], [left, right]: number[]): Float64Array =>
  mix(sides, normalize(left + right > 0 ? Float64Array.of(right, left) : Float64Array.of(1, 1)));

/** López de Prado (2016). */
function hrp(model: Model, run: number[]): Float64Array {
  if (run.length === 1) return unit(model.risk.length, run[0]);
  const halves = [run.slice(0, run.length >> 1), run.slice(run.length >> 1)];
  return join(
    halves.map((half) => hrp(model, half)),
    halves.map((half) => riskOf(model, half)),
  );
}

/** The members of each cluster under a branch, in a tree that is cut into so many. */
const cut = ({ members, fork }: Cluster, count: number): number[][] =>
  fork && fork.among <= count ? fork.sides.flatMap((side) => cut(side, count)) : [members];

/** Raffinot (2018). */
function herc(model: Model, { members, fork }: Cluster, count: number): Float64Array {
  if (!fork || fork.among > count) return inverseVariances(model, members);
  return join(
    fork.sides.map((side) => herc(model, side, count)),
    fork.sides.map((side) => cut(side, count).reduce((total, own) => total + riskOf(model, own), 0)),
  );
}

/** The long-only mix of some portfolios that has the least variance. */
function leastVariance({ covariance }: Model, portfolios: Float64Array[]): Float64Array {
  const k = portfolios.length;
  const products = portfolios.map((weights) => multiply(covariance, weights));
  const [low, high] = [new Float64Array(k), vector(k, () => 1)];
  const simplex = new Polytope({ low, high, rows: [{ coefficients: high, min: 1, max: 1 }] });
  simplex.maximize(
    low,
    vector(k * k, (at) => dot(portfolios[at % k], products[Math.floor(at / k)])),
  );
  return mix(portfolios, simplex.point);
}

/** López de Prado (2019). */
function nco(model: Model, root: Cluster, count: number): Float64Array {
  const alone = (i: number): Float64Array => unit(model.risk.length, i);
  return leastVariance(
    model,
    cut(root, count).map((members) => leastVariance(model, members.map(alone))),
  );
}

export const treeRule =
  ({ kind, linkage, clusters }: TreeRule): Rule =>
  ({ model, region }) => {
    const root = treeOf(model, linkage);
    const count = clusters ?? Math.ceil(Math.sqrt(root.members.length / 2));
    return withinLimits(
      region,
      kind === "hrp" ? hrp(model, root.members) : { herc, nco }[kind](model, root, count),
    );
  };
