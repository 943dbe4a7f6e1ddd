/** Seeded problems of orders with any mix of terms, and their loss and limits written out from the definitions. */
import { Random } from "../../bindings/data/random.ts";
import { splitRisk } from "../../bindings/orders/risk.ts";
import { resolveOrderTerms } from "../../bindings/orders/statement.ts";
import { checkSetting } from "../../bindings/portfolios/inputs.ts";

const HORIZON = 250;
const ROWS = 40;

export const sum = (values) => values.reduce((total, value) => total + value, 0);
const dot = (a, b) => sum(a.map((value, i) => value * b[i]));

/** Returns, or a factor model in which some assets may have no risk of their own. */
function marketOf(random: Random, count: number) {
  const each = (make) => Array.from({ length: count }, make);
  const loadings = each(() => [0.01 + 0.004 * random.normal(), 0.005 * random.normal()]);
  const isSingular = random.uniform() < 0.2;
  const specificVariance = each(() => (isSingular && random.below(2) ? 0 : 1e-4 + 3e-4 * random.uniform()));
  if (random.below(2)) {
    const model = { mean: each(() => 0), loadings, factorCovariance: [1, 0, 0, 1], specificVariance };
    const covariance = loadings.map((a, i) =>
      loadings.map((b, j) => dot(a, b) + (i === j ? specificVariance[i] : 0)),
    );
    return { model, covariance, returns: undefined };
  }
  const returns = Array.from({ length: ROWS }, () => {
    const factors = [random.normal(), random.normal()];
    return loadings.map((own, i) => dot(own, factors) + Math.sqrt(specificVariance[i]) * random.normal());
  });
  const columns = each((_, i) => returns.map((row) => row[i])).map((own) =>
    own.map((value) => value - sum(own) / ROWS),
  );
  return {
    model: returns,
    covariance: columns.map((a) => columns.map((b) => dot(a, b) / (ROWS - 1))),
    returns,
  };
}

/** Up to three lots an asset, in no order of their charges. */
function salesOf(random: Random, held: number[], prices: number[], maxGain: number) {
  const lots = held.map((shares) => {
    const first = shares * random.uniform();
    const second = Math.floor((shares - first) * random.uniform());
    const sizes = [second, first, shares - first - second].filter((size) => size > 0);
    return sizes.map((size) => ({ size, gain: 0.3 * random.normal(), rate: random.below(2) ? 0.2 : 0.4 }));
  });
  const starts = [0];
  for (const own of lots) starts.push(starts[starts.length - 1] + own.length);
  const flat = (value) =>
    Float64Array.from(lots.flatMap((own, i) => own.map((lot) => value(lot, prices[i]))));
  return {
    starts: Int32Array.from(starts),
    shares: flat(({ size }) => size),
    charges: flat(({ gain, rate }, price) => gain * rate * price),
    gains: flat(({ gain }, price) => gain * price),
    maxGain,
  };
}

/**
 * @param shares - About how many shares of each asset the account can pay for.
 * @param chance - That of each term.
 */
export function accountOf(seed: number, count: number, shares: number, chance = 0.15) {
  const random = new Random(seed);
  const between = (low, high) => low + (high - low) * random.uniform();
  const each = (make): number[] => Array.from({ length: count }, make);
  const maybe = (fields) => (random.uniform() < chance ? fields : {});
  const { model, covariance, returns } = marketOf(random, count);
  const isShort = random.uniform() < 0.25;
  const prices = each(() => Math.round(between(3000, 20_000)) / 100);
  const held = each(() =>
    random.below(3)
      ? random.below(shares + 1) - (isShort ? shares >> 2 : 0) + (random.below(4) ? 0 : 0.3)
      : 0,
  );
  const value = Math.abs(dot(held, prices));
  const cash = Math.max(
    100 - dot(held, prices),
    between(-0.2, 0.3) * value + between(0, 30) * shares * count,
  );
  const worth = cash + dot(held, prices);
  const scores = each(() => between(0.2, 1));
  const benchmark = scores.map((score) => score / sum(scores));
  const half = [...prices.keys()].filter((i) => i % 2 === 0);
  const price = () => maybe({ price: between(0, 1e-3) });
  const terms: Record<string, unknown> = {
    benchmark,
    bounds: isShort ? [-1.2 / count, 3 / count] : [0, Math.min(1, between(1.5, 4) / count)],
    budget: [-Infinity, Infinity],
    tradingCost: random.below(2) * 0.002,
    horizon: HORIZON,
    ...maybe({ budget: [between(0.6, 0.95), 1] }),
    ...maybe({ groups: [{ assets: half, min: between(0.2, 0.5), max: between(0.5, 0.6), ...price() }] }),
    ...maybe({
      exposures: [
        { loadings: each(() => 3 * random.normal()), min: -0.2, max: 0.1, active: true, ...price() },
      ],
    }),
    ...maybe({ buyCost: each(() => between(0, 0.02)), sellCost: 0.01 }),
    ...maybe({ impact: each(() => between(0, 0.1)) }),
    ...maybe({ borrowCost: 1e-4, marginRate: 2e-4 }),
    ...maybe({ expectedReturns: each(() => between(-2e-4, 6e-4)), ...maybe({ minMean: 1.5e-4 }) }),
    ...maybe({ meanUncertainty: 1e-4 }),
    ...maybe({ varianceUncertainty: 0.1 / count }),
    ...maybe({ ridge: 1e-4 }),
    ...maybe({ tradeBounds: [-0.6 / count, 0.9 / count] }),
    ...maybe({ activeBounds: [-0.7 / count, 0.7 / count] }),
    ...maybe({ maxAssets: Math.ceil(0.6 * count) }),
    ...maybe({ minPosition: 0.6 / count }),
    ...(returns &&
      maybe({ maxRisk: [{ risk: { kind: "cvar", level: 0.9 }, max: between(0.01, 0.025), ...price() }] })),
  };
  const soft = {};
  const limits = {
    maxTurnover: between(0.2, 1),
    maxLeverage: between(1, 1.3),
    maxVolatility: between(0.008, 0.014),
    maxTrackingError: between(0.005, 0.02) / count ** 0.7,
  };
  for (const [name, limit] of Object.entries(limits)) {
    Object.assign(terms, maybe({ [name]: limit }));
    if (name in terms && random.below(3) === 0) soft[name] = between(0, /Turn|Lev/.test(name) ? 1e-3 : 0.1);
  }
  if (Object.keys(soft).length > 0) terms.soft = soft;
  const order = {
    ...{ prices: Float64Array.from(prices), held: Float64Array.from(held), cash, horizon: HORIZON },
    ...{ lotSize: 1 as number | Float64Array, minTrade: 0, ticketFee: 0, maxTrades: Infinity, minCash: 0 },
    riskAversion: [0, 1, 10, 10, 100, 100, 100, 1000][random.below(8)],
    ...maybe({ lotSize: Float64Array.from(each(() => 1 + random.below(2))) }),
    ...maybe({ minTrade: between(0, 60) * shares }),
    ...maybe({ ticketFee: between(0, 0.01) * (worth / count) }),
    ...maybe({ maxTrades: Math.ceil(count / 2) }),
    ...maybe({ minCash: between(-0.3, 0.1) * worth }),
    ...maybe({ bans: [{ column: 1, mostSold: Infinity, mostBought: 0, name: "a ban" }] }),
    ...(!isShort &&
      random.below(2) && { sales: salesOf(random, held, prices, random.below(3) ? Infinity : 0) }),
  };
  return { seed, count, model, covariance, returns, worth, terms, order };
}

export type Account = ReturnType<typeof accountOf>;

/** The arguments of `findOrders`. */
export function posed({ model, count, terms, order }: Pick<Account, "model" | "count" | "terms" | "order">) {
  const problem = resolveOrderTerms(terms, { rows: Array.isArray(model) ? ROWS : 0, columns: count });
  return [splitRisk(model, checkSetting("orders", model, {})), { ...order, problem }] as const;
}

function overSales({ starts, shares }, amounts, column: number, trade: number): number {
  let total = 0;
  for (let lot = starts[column], left = -trade; lot < starts[column + 1] && left > 0; left -= shares[lot++])
    total += Math.min(left, shares[lot]) * amounts[lot];
  return total;
}

/** The loss in money, and by term the total miss of its hard limits. */
export function judge({ covariance, returns, worth, terms: given, order }: Account, trades: number[]) {
  // biome-ignore lint/suspicious/noExplicitAny: any mix of options
  const terms = given as any;
  const { prices, held, sales } = order;
  const at = (value, i) => (typeof value === "number" ? value : (value?.[i] ?? 0));
  const changes = trades.map((trade, i) => (trade * prices[i]) / worth);
  const weights = trades.map((trade, i) => ((held[i] + trade) * prices[i]) / worth);
  const active = weights.map((weight, i) => weight - terms.benchmark[i]);
  const variance = (x) =>
    dot(
      x,
      covariance.map((row) => dot(row, x)),
    );
  const doubted = (x) =>
    variance(x) +
    (terms.varianceUncertainty ?? 0) *
      sum(x.map((own, i) => Math.abs(own) * Math.sqrt(covariance[i][i]))) ** 2;
  const rates = sum(
    changes.map(
      (z, i) =>
        Math.abs(z) *
        (terms.tradingCost +
          at(z > 0 ? terms.buyCost : terms.sellCost, i) +
          at(terms.impact, i) * Math.sqrt(Math.abs(z))),
    ),
  );
  const carry =
    sum(
      weights.map(
        (weight, i) => weight * at(terms.expectedReturns, i) + Math.min(0, weight) * at(terms.borrowCost, i),
      ),
    ) -
    (terms.marginRate ?? 0) * Math.max(0, sum(weights) - 1);
  const traded = trades.filter(Boolean).length;
  const paid = worth * rates + order.ticketFee * traded;
  const gross = sum(weights.map(Math.abs));
  const risk = (order.riskAversion / 2) * (doubted(active) + (terms.ridge ?? 0) * dot(active, active));
  let loss = worth * HORIZON * (risk - carry + (terms.meanUncertainty ?? 0) * gross) + paid;

  const misses: Record<string, number> = {};
  const limit = (term, level, min = -Infinity, max = Infinity, price = terms.soft?.[term]) => {
    const excess = Math.max(0, min - level, level - max);
    if (price !== undefined) loss += worth * HORIZON * price * excess;
    else if (excess > 1e-10) misses[term] = (misses[term] ?? 0) + excess;
  };
  limit("minCash", (order.cash - paid) / worth - sum(changes), order.minCash / worth);
  limit("maxTrades", traded, 0, order.maxTrades);
  limit("maxAssets", weights.filter(Boolean).length, 0, terms.maxAssets);
  limit("budget", sum(weights), ...(terms.budget as [number, number]));
  limit("maxLeverage", gross, 0, terms.maxLeverage);
  limit("maxTurnover", sum(changes.map(Math.abs)), 0, terms.maxTurnover);
  limit("minMean", carry - rates / HORIZON, terms.minMean);
  limit("maxVolatility", Math.sqrt(doubted(weights)), 0, terms.maxVolatility);
  limit("maxTrackingError", Math.sqrt(variance(active)), 0, terms.maxTrackingError);
  for (const { assets, min, max, price } of terms.groups ?? [])
    limit("groups", sum(assets.map((i) => weights[i])), min, max, price);
  for (const { loadings, min, max, price } of terms.exposures ?? [])
    limit("exposures", dot(loadings, active), min, max, price);
  for (const { max, price } of terms.maxRisk ?? []) {
    const losses = (returns as number[][]).map((row) => -dot(row, weights)).sort((a, b) => b - a);
    limit("maxRisk", sum(losses.slice(0, ROWS / 10)) / (ROWS / 10), -Infinity, max, price);
  }
  trades.forEach((trade, i) => {
    for (const [term, levels] of Object.entries({
      bounds: weights,
      tradeBounds: changes,
      activeBounds: active,
    }))
      if (terms[term]) limit(term, levels[i], terms[term][0], terms[term][1]);
    if (weights[i] === 0) return;
    limit("minPosition", Math.abs(weights[i]), terms.minPosition);
    if (trade === 0) return;
    limit("minTrade", Math.abs(changes[i]), order.minTrade / worth);
    const lots = trade / at(order.lotSize, i);
    if (Number.isFinite(lots)) limit("lotSize", Math.abs(lots - Math.round(lots)), 0, 1e-7);
  });
  for (const { column } of order.bans ?? []) limit("bans", changes[column], -Infinity, 0);
  if (sales) {
    loss += sum(trades.map((trade, i) => overSales(sales, sales.charges, i, trade)));
    limit(
      "maxGain",
      sum(trades.map((trade, i) => overSales(sales, sales.gains, i, trade))) / worth,
      -Infinity,
      sales.maxGain,
    );
  }
  return { loss, misses };
}

/** Every list of trades in whole lots that leaves the weights within these bounds. */
export function* everyTrade(
  { order: { held, prices, lotSize }, worth, count }: Account,
  [low, high]: number[],
) {
  const choices = Array.from(held, (shares, i) => {
    const lot = typeof lotSize === "number" ? lotSize : lotSize[i];
    const [first, last] = [low, high].map((weight) => ((weight * worth) / prices[i] - shares) / lot);
    const trades = new Set([0 - shares]);
    for (let lots = Math.ceil(first - 1e-9); lots <= last + 1e-9; lots++) trades.add(lots * lot + 0);
    return [...trades];
  });
  const total = choices.reduce((product, own) => product * own.length, 1);
  for (let index = 0; index < total; index++) {
    const trades: number[] = [];
    for (let i = 0, rest = index; i < count; rest = Math.floor(rest / choices[i++].length))
      trades.push(choices[i][rest % choices[i].length]);
    yield trades;
  }
}
