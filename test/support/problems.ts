/** Seeded problems of the kinds that break optimizers, and a proof of optimality that shares no code with the solver. */
import fc from "fast-check";
import { Random } from "../../bindings/data/random.ts";

export function randomRows(rows, assets, seed, mean = 0.001) {
  const random = new Random(seed);
  const betas = Array.from({ length: assets }, (_, i) => (i % 3) / 2);
  return Array.from({ length: rows }, () => {
    const market = 0.01 * random.normal();
    return betas.map((beta) => mean + market * beta + 0.015 * random.normal());
  });
}

/** Weekdays from 2020-01-06, a Monday. */
export function weekdays(count, skip = 0) {
  return Array.from({ length: count }, (_, k) => {
    const day = k + skip;
    return new Date(Date.UTC(2020, 0, 6 + day + 2 * Math.floor(day / 5))).toISOString().slice(0, 10);
  });
}

export function tableOf(rows, dates?, assets = rows[0].map((_, i) => `A${i}`)) {
  return { values: Float64Array.from(rows.flat()), assets, ...(dates && { dates }) };
}

const mapColumns = (rows, change) => rows.map((row) => row.map((value, i) => change(value, i, row)));

const TROUBLES = {
  none: (rows) => rows,
  badlyScaled(rows, random) {
    const scales = rows[0].map(() => 10 ** (8 * random.uniform() - 6));
    return mapColumns(rows, (value, i) => value * scales[i]);
  },
  twins: (rows) => mapColumns(rows, (_, i, row) => row[i >> 1]),
  nearTwins(rows, random) {
    const noise = 10 ** (-4 - 10 * random.uniform());
    return mapColumns(rows, (_, i, row) => row[i >> 1] + noise * random.normal());
  },
  mixes: (rows) => mapColumns(rows, (value, i, row) => (i % 3 === 2 ? (row[i - 1] + row[i - 2]) / 2 : value)),
  opposites: (rows) => mapColumns(rows, (value, i, row) => (i === 1 ? -row[0] : value)),
  tied: (rows) => mapColumns(rows, (value) => Math.round(value * 50) / 64),
  equalMeans(rows) {
    const mean = plainMeans(rows);
    return mapColumns(rows, (value, i) => value - mean[i] + 0.001);
  },
  allNegative: (rows) => mapColumns(rows, (value) => value - 0.05),
  allHeld: (rows, random) => mapColumns(rows, () => 0.01 + 0.01 * random.normal()),
  /** One or two funds that accrue a few percent a year, with prices rounded to 6 or 8 decimals. */
  treasuryBills(rows, random) {
    const [funds, unit] = [1 + random.below(2), [1e6, 1e8][random.below(2)]];
    const rates = [0, 1].map(() => (0.01 + 0.04 * random.uniform()) / 252);
    const price = (fund, t) => Math.round(100 * (1 + rates[fund]) ** t * unit) / unit;
    return rows.map((row, t) =>
      row.map((value, i) => (i < funds ? price(i, t + 1) / price(i, t) - 1 : value)),
    );
  },
  someConstant: (rows) => mapColumns(rows, (value, i) => (i % 4 === 1 ? 0.001 * (i - 1) : value)),
};

const BOUNDS = {
  simplex: () => undefined,
  cap: (n, random) => [0, Math.min(1, (1 + 3 * random.uniform()) / n)],
  evenCap: (n, random) => [0, 1 / (1 + random.below(n))],
  floor: (n, random) => [random.uniform() / n, 1],
  short: (n, random) => [-random.uniform(), 1 / n + random.uniform()],
  free: () => [-Infinity, Infinity],
  mixed(n, random) {
    const low = Array.from({ length: n }, () => [0, 0, -0.2, 0.5 / n, 1 / n][random.below(5)]);
    return [low, low.map((least) => Math.max(least, [1 / n, 1 / n, 2 / n, 1][random.below(4)]))];
  },
};

function groupsOf(kind, n, random) {
  if (kind === "none") return undefined;
  const count = 1 + random.below(5);
  const all = Array.from({ length: n }, (_, i) => i);
  return Array.from({ length: count }, (_, g) => {
    const assets = all.filter((i) => (kind === "sectors" ? i % count === g : random.uniform() < 0.5));
    const share = assets.length / n;
    const min = [undefined, undefined, share / 2, share][random.below(4)];
    return { assets, min, max: [share, share * 1.2, share + 0.25][random.below(3)] };
  });
}

export const recipes = fc.record({
  seed: fc.noBias(fc.nat()),
  assets: fc.noBias(
    fc.oneof(
      { weight: 12, arbitrary: fc.integer({ min: 1, max: 14 }) },
      { weight: 1, arbitrary: fc.integer({ min: 15, max: 110 }) },
    ),
  ),
  rowsPerAsset: fc.constantFrom(0.3, 1, 1.5, 4),
  trouble: fc.constantFrom(...Object.keys(TROUBLES)),
  bounds: fc.constantFrom("simplex", ...Object.keys(BOUNDS)),
  groups: fc.constantFrom("none", "none", "sectors", "overlapping"),
});

/** Equal weights meet every recipe's limits. */
export function cook(recipe) {
  const random = new Random(recipe.seed);
  const n = recipe.assets;
  const rows = TROUBLES[recipe.trouble](
    randomRows(2 + Math.floor(n * recipe.rowsPerAsset), n, recipe.seed + 1),
    random,
  );
  return {
    rows,
    limits: { bounds: BOUNDS[recipe.bounds](n, random), groups: groupsOf(recipe.groups, n, random) },
  };
}

export function dot(x, y) {
  let total = 0;
  for (let i = 0; i < x.length; i++) total += x[i] * y[i];
  return total;
}

/** Each asset's mean, and its returns less that mean. */
function centredColumns(rows) {
  return rows[0].map((first, i) => {
    const deviations = new Float64Array(rows.length);
    let total = 0;
    for (const row of rows) total += row[i] - first;
    const mean = first + total / rows.length;
    for (let t = 0; t < rows.length; t++) deviations[t] = rows[t][i] - mean;
    return { mean, deviations };
  });
}

/** Not `dot`, which sees so many kinds of list that it runs several times slower. */
function covarianceOf({ deviations: x }, { deviations: y }) {
  let total = 0;
  for (let t = 0; t < x.length; t++) total += x[t] * y[t];
  return total / (x.length - 1);
}

export const plainMeans = (rows) => centredColumns(rows).map(({ mean }) => mean);
export const plainRisks = (rows) => centredColumns(rows).map((own) => Math.sqrt(covarianceOf(own, own)));

/** The sample variance of a portfolio's returns. */
export function plainVariance(rows, weights) {
  const [own] = centredColumns(rows.map((row) => [dot(row, weights)]));
  return covarianceOf(own, own);
}

export function plainMoments(rows) {
  const columns = centredColumns(rows);
  const lower = columns.map((a, i) => columns.slice(0, i + 1).map((b) => covarianceOf(a, b)));
  return {
    mean: columns.map(({ mean }) => mean),
    covariance: lower.map((row, i) => lower.map((other, j) => (j <= i ? row[j] : other[i]))),
  };
}

const boundAt = (bound, i) => (typeof bound === "number" ? bound : bound[i]);
const totalOf = (weights, { assets }) => assets.reduce((total, i) => total + weights[i], 0);

/** How far the weights are from meeting their limits, relative to their size. */
export function infeasibility(weights, { bounds = [0, 1], groups = [] }) {
  const misses = Array.from(weights, (w, i) =>
    Math.max(boundAt(bounds[0], i) - w, w - boundAt(bounds[1], i)),
  );
  for (const group of [...groups, { assets: [...weights.keys()], min: 1, max: 1 }]) {
    misses.push(
      (group.min ?? -Infinity) - totalOf(weights, group),
      totalOf(weights, group) - (group.max ?? Infinity),
    );
  }
  return (
    Math.max(...misses) /
    dot(
      weights.map(Math.abs),
      weights.map(() => 1),
    )
  );
}

/**
 * The steepest relative gain in wᵀΣw/2 - appetite·μᵀw from moving weight between two assets. Zero proves
 * an optimum unless groups overlap, and it sees the smallest asset as sharply as the largest.
 */
export function bestExchange(weights, { mean, covariance }, appetite, { bounds = [0, 1], groups = [] }) {
  const risk = covariance.map((row, i) => Math.sqrt(row[i]));
  const grossRisk = dot(weights.map(Math.abs), risk);
  const slopes = covariance.map((row, i) => dot(row, weights) - appetite * mean[i]);
  const sizes = risk.map((own, i) => own * grossRisk + appetite * Math.abs(mean[i]));
  const totals = groups.map((group) => totalOf(weights, group));
  const varying = [...weights.keys()].filter((i) => risk[i] > 1e-10 * Math.abs(mean[i]));
  let best = 0;
  for (const seller of varying.filter((i) => weights[i] > boundAt(bounds[0], i))) {
    for (const buyer of varying.filter((i) => weights[i] < boundAt(bounds[1], i))) {
      const gain = (slopes[seller] - slopes[buyer]) / (sizes[seller] + sizes[buyer]);
      const isBlocked = ({ assets, min = -Infinity, max = Infinity }, g) => {
        const change = assets.includes(buyer) - assets.includes(seller);
        return (change > 0 && totals[g] > max - 1e-9) || (change < 0 && totals[g] < min + 1e-9);
      };
      if (gain > best && !groups.some(isBlocked)) best = gain;
    }
  }
  return best;
}

/** A copy with NaN in each `[column, from, to]`. */
export const blanked = (rows, ...gaps) =>
  rows.map((row, t) =>
    row.map((value, i) =>
      gaps.some(([column, from, to]) => i === column && t >= from && t < to) ? Number.NaN : value,
    ),
  );
