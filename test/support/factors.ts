import { Random } from "../../bindings/data/random.ts";

/** Daily figures: a market, correlated styles, and specific risks of 1% to 3%. `exact` is the share that have none. */
export function simulateFactors(n, k, { seed = 1, exact = 0 } = {}) {
  const random = new Random(seed);
  const draws = (length, draw) => Float64Array.from({ length }, (_, at) => draw(at));
  const risk = (j) => (j === 0 ? 0.01 : 0.004 / Math.sqrt(j));
  return {
    mean: draws(n, () => 0.0004 + 0.0003 * random.normal()),
    loadings: draws(n * k, (at) => (at % k === 0 ? 1 + 0.3 * random.normal() : random.normal())),
    factorCovariance: draws(k * k, (at) => {
      const [a, b] = [Math.floor(at / k), at % k];
      return risk(a) * risk(b) * 0.3 ** Math.abs(a - b);
    }),
    specificVariance: draws(n, () => (random.uniform() < exact ? 0 : (0.01 + 0.02 * random.uniform()) ** 2)),
    factors: Array.from({ length: k }, (_, j) => `F${j}`),
  };
}

/** Weights that sum to 1 and vary as market values do. `share` of the assets are held. */
export function indexWeights(n, seed, share = 1) {
  const random = new Random(seed);
  const values = Float64Array.from({ length: n }, (_, i) =>
    i === 0 || random.uniform() < share ? Math.exp(random.normal()) : 0,
  );
  const total = values.reduce((sum, value) => sum + value);
  return values.map((value) => value / total);
}

/** The same model with its covariance written out. */
export function formed({ mean, loadings, factorCovariance, specificVariance, assets }) {
  const n = mean.length;
  const k = loadings.length / n;
  const covariance = new Float64Array(n * n);
  for (let i = 0; i < n; i++) {
    const pull = new Float64Array(k);
    for (let at = 0; at < k * k; at++)
      pull[at % k] += factorCovariance[at] * loadings[i * k + Math.floor(at / k)];
    for (let j = 0; j <= i; j++) {
      let entry = i === j ? specificVariance[i] : 0;
      for (let f = 0; f < k; f++) entry += pull[f] * loadings[j * k + f];
      covariance[i * n + j] = covariance[j * n + i] = entry;
    }
  }
  return { mean, covariance, assets };
}

/** A model with the awkward features of real ones, a strategy and a mix of terms, all drawn from `seed`. */
export function drawFactorCase(seed) {
  const random = new Random(seed + 1e6);
  const pick = (...choices) => choices[random.below(choices.length)];
  const sometimes = (chance, terms) => (random.uniform() < chance ? terms : {});
  const [n, k] = [pick(2, 7, 30, 60, 130, 200), pick(1, 2, 5, 13)];
  const model = simulateFactors(n, k, { seed, exact: pick(0, 0, 0, 0.03, 0.5, 1) });
  const oddity = pick("none", "none", "cash", "twins", "calm", "singular");
  const first = model.loadings.subarray(0, k);
  if (oddity === "cash") [model.specificVariance[0], model.mean[0]] = [first.fill(0)[0], 1e-4];
  if (oddity === "twins") model.specificVariance[0] = model.specificVariance[1] = 0;
  if (oddity === "twins") model.loadings.set(first, k);
  if (oddity === "calm") model.specificVariance[0] *= 1e-6;
  if (oddity === "calm") first.set(first.map((loading) => loading * 1e-3));
  if (oddity === "singular") model.factorCovariance.fill(model.factorCovariance[0]);
  const strategy = pick(
    { kind: "max-sharpe" },
    { kind: "min-variance" },
    { kind: "mean-variance", riskAversion: pick(1, 30, 1000) },
    { kind: "min-tracking-error" },
    { kind: "target-mean", mean: 0.0005 },
    { kind: "target-volatility", volatility: 0.011 },
  );
  const isTracking = strategy.kind === "min-tracking-error";
  const benchmark = indexWeights(n, seed + 1, pick(1, 0.6));
  const current = indexWeights(n, seed + 2, pick(1, 0.3));
  const sectors = pick(2, 6);
  const sectorOf = (sector) => [...Array(n).keys()].filter((i) => i % sectors === sector);
  const terms = {
    bounds: pick([0, 1], [0, 3 / n], [-2 / n, 4 / n], [-1, 1], [-Infinity, Infinity]),
    ...(isTracking ? { benchmark } : sometimes(0.2, { benchmark, maxTrackingError: pick(0.001, 0.004) })),
    ...sometimes(n > 6 ? 0.3 : 0, {
      groups: Array.from({ length: sectors }, (_, s) => ({
        assets: sectorOf(s),
        min: 0.8 / sectors,
        max: 1.1 / sectors,
      })),
    }),
    ...sometimes(0.3, {
      exposures: [{ loadings: model.loadings.filter((_, at) => at % k === 0), min: 0.8, max: 0.95 }],
    }),
    ...sometimes(0.3, { current, tradingCost: 0.002, horizon: 20 }),
    ...sometimes(0.3, { current, maxTurnover: pick(0.3, 1.2) }),
    ...sometimes(0.2, { maxLeverage: 1.6 }),
    ...sometimes(0.15, { budget: pick([0.5, 1], 0.9) }),
    ...sometimes(0.1, { minMean: 0.00045 }),
  };
  return { model, strategy: { ...strategy, ...terms } };
}

/** What a strategy makes highest. */
export function meritOf({ kind, riskAversion }, { mean, volatility, sharpe, trackingError }) {
  if (kind === "max-sharpe") return sharpe;
  if (kind === "mean-variance") return mean - (riskAversion / 2) * volatility ** 2;
  if (kind === "target-volatility") return mean;
  return -((kind === "min-tracking-error" ? trackingError : volatility) ** 2);
}
