/** Random scenarios and mandates, with every kind of degeneracy that real ones have. */
import { Random } from "../../bindings/data/random.ts";

export const RISKS = ["cvar", "cdar", "mad", "semivariance"];

const list = (length, entry) => Array.from({ length }, (_, at) => entry(at));

/** One factor and fat tails. */
export function scenarios(seed, rows, assets) {
  const random = new Random(seed);
  const [betas, sizes] = [
    list(assets, () => 0.3 + random.uniform()),
    list(assets, () => 0.004 + 0.02 * random.uniform()),
  ];
  const means = list(assets, () => 0.002 * random.uniform() - 0.0003);
  const shock = () => random.normal() * (random.uniform() < 0.05 ? 3 : 1);
  return list(rows, () => {
    const market = 0.008 * shock();
    return list(assets, (i) => means[i] + betas[i] * market + sizes[i] * shock());
  });
}

export const SHAPES = {
  plain: (draw) => draw(40, 200, 2, 16),
  "tied returns": (draw) => draw(10, 80, 2, 10).map((row) => row.map((value) => Math.round(value * 50) / 50)),
  "repeated scenarios": (draw, random) => {
    const few = draw(3, 25, 2, 10);
    return list(90, () => few[Math.floor(random.uniform() * few.length)]);
  },
  "fewer rows than assets": (draw) => draw(2, 12, 13, 30),
  "twins, a mix and cash": (draw) =>
    draw(20, 90, 2, 8).map((row) => [...row, row[0], (row[0] + row[1]) / 2, 0.0001]),
  "sizes from 1e-5 to 1": (draw, random) => {
    const rows = draw(30, 90, 2, 12);
    const sizes = rows[0].map(() => 10 ** (5 * random.uniform() - 3));
    return rows.map((row) => row.map((value, i) => value * sizes[i]));
  },
  "near twins": (draw, random) => {
    const noise = 10 ** (-4 - 10 * random.uniform());
    return draw(30, 90, 3, 12).map((row) => row.map((_, i) => row[i >> 1] + noise * random.normal()));
  },
  "more assets than the solver takes whole": (draw) => draw(30, 150, 49, 60),
  "more scenarios than it takes whole": (draw) => draw(2100, 5000, 2, 6),
};

export function drawProblem(seed, shape) {
  const random = new Random(seed);
  const between = (least, most) => least + Math.floor(random.uniform() * (most - least + 1));
  const pick = (choices) => choices[between(0, choices.length - 1)];
  const maybe = (chance, terms) => (random.uniform() < chance ? terms : {});
  const rows = SHAPES[shape]((a, b, c, d) => scenarios(seed + 1, between(a, b), between(c, d)), random);
  const n = rows[0].length;
  const kind = pick(RISKS);
  // At 0.999 the tail is under one row, and at 0.5 and 0.9 it is often a whole number of them.
  const risk = kind === "cvar" || kind === "cdar" ? { kind, level: pick([0.5, 0.9, 0.95, 0.999]) } : kind;
  const call = pick(["min-risk", "max-ratio"]);
  const equal = list(n, () => 1 / n);
  const current = pick([equal, list(n, (i) => (i < 2 ? 0.5 : 0))]);
  const minMean = maybe(0.2, { minMean: 0.001 * random.uniform() });
  const costs =
    call === "max-ratio" || minMean.minMean ? maybe(0.6, { tradingCost: 0.002, horizon: 21 }) : {};
  const options = {
    risk,
    ...maybe(0.4, { riskFree: 0.00005 }),
    ...maybe(0.5, {
      bounds: pick([
        [0, 2 / n],
        [-0.3, 0.8],
        [-1, 1],
        [-Infinity, Infinity],
      ]),
    }),
    ...maybe(0.25, { budget: pick([0, 0.5, [0, 1], [0.8, 1.2]]) }),
    ...maybe(0.2, { maxLeverage: 1.6 }),
    ...maybe(0.25, {
      groups: [
        { assets: [0, 1], max: 0.5 + 1 / n },
        { assets: [1], min: 0.05 },
      ],
    }),
    ...maybe(0.2, { exposures: [{ loadings: list(n, () => 1e9 * random.normal()), min: -1e8, max: 1e8 }] }),
    ...maybe(0.3, { current, ...costs, ...maybe(0.7, { maxTurnover: pick([0, 0.2, 1]) }) }),
    ...maybe(0.25, { benchmark: equal, maxTrackingError: pick([0.0005, 0.002, 0.006]) }),
    ...minMean,
  };
  return { rows, call, options };
}
