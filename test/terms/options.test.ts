import { describe, expect, test } from "vitest";
import {
  allocate,
  analyze,
  backtest,
  efficientFrontier,
  marketImpact,
  maxMean,
  maxSharpe,
  meanVariance,
  minRisk,
  minTrackingError,
  minVariance,
  moments,
} from "../../bindings/index.ts";
import { expectClose, expectError } from "../support/expect.ts";
import { plainRisks, randomRows, tableOf } from "../support/problems.ts";

const rows = randomRows(120, 4, 7);
const named = tableOf(rows, undefined, ["AAPL", "MSFT", "BRK-B", "XOM"]);
const current = [0.7, 0.3, 0, 0];
const benchmark = [0.25, 0.25, 0.25, 0.25];
const trading = { current, horizon: 21 };
const group = { name: "Tech", assets: [0, 1], max: 0.4 };

test.each([
  ...["buyCost", "sellCost", "impact"].map((cost) => [
    maxSharpe,
    { ...trading, [cost]: -1e-3 },
    `${cost} must be zero or more`,
  ]),
  ...["borrowCost", "marginRate", "meanUncertainty", "varianceUncertainty", "ridge", "maxVolatility"].map(
    (term) => [maxSharpe, { [term]: -1e-3 }, `${term} must be zero or more`],
  ),
  [maxSharpe, { borrowCost: [0, 0, -1, 0] }, "borrowCost of #2 must be zero or more"],
  [maxSharpe, { impact: 0.01, horizon: 1 }, "impact has no meaning without the option current"],
  [maxSharpe, { impact: 0.01, current }, "impact has no meaning without the option horizon"],
  [maxSharpe, { tradeBounds: [0, 1] }, "tradeBounds has no meaning without the option current"],
  [maxSharpe, { current, tradeBounds: 0.1 }, "tradeBounds must be \\[low, high\\]"],
  [maxSharpe, { activeBounds: [-0.1, 0.1] }, "activeBounds needs the option benchmark"],
  [maxSharpe, { groups: [{ ...group, active: true }] }, "active limit of Tech needs the option benchmark"],
  [
    maxSharpe,
    { benchmark: { returns: rows.map(([own]) => own) }, activeBounds: [-1, 1] },
    "a series of returns does not tell",
  ],
  [meanVariance, { riskAversion: 5, active: true }, "active needs the option benchmark"],
  [meanVariance, { riskAversion: 5, active: 1, benchmark }, "active must be true or false"],
  [maxSharpe, { groups: [{ ...group, price: -1 }] }, "price of Tech must be zero or more"],
  [maxSharpe, { soft: { maxTurnover: 1 } }, "maxTurnover, which is not given"],
  [maxSharpe, { soft: { bounds: 1 } }, 'soft has no option "bounds"'],
  [maxSharpe, { relax: ["turnover"] }, "each of relax must be one of .*maxTurnover"],
  [maxSharpe, { relax: "groups" }, "relax must be a list"],
  [maxSharpe, { relax: ["groups", "groups"] }, "lists groups twice"],
  [maxMean, { maxRisk: { risk: "cvar", max: 1 } }, "maxRisk must be a list"],
  [maxMean, { maxRisk: [{ max: 1 }] }, "risk of entry 0 of maxRisk must be"],
  [maxMean, { maxRisk: [{ risk: "cvar" }] }, "max of cvar must be a number"],
  [
    minVariance,
    { groups: [{ ...group, price: 1 }] },
    "price of Tech comes off the mean, which min-variance does not weigh",
  ],
  [
    minRisk,
    { maxLeverage: 1, soft: { maxLeverage: 1 } },
    "price of the option maxLeverage comes off the mean",
  ],
  [
    minVariance,
    { minMean: 0, maxRisk: [{ risk: "mad", max: 1, price: 1 }] },
    "price of mad comes off the mean",
  ],
  [minVariance, { meanUncertainty: 1e-4 }, "min-variance does not weigh"],
  [minVariance, { borrowCost: 1e-4 }, "borrowCost has no meaning without the option minMean"],
  [minTrackingError, { ...trading, benchmark, impact: 0.01 }, "use meanVariance with the option active"],
  [maxMean, { ridge: 1e-4 }, "ridge changes the objective's variance, which max-mean does not weigh"],
  [maxMean, { varianceUncertainty: 0.1 }, "no meaning without the option maxVolatility"],
  [efficientFrontier, { ...trading, impact: 0.01 }, "under the option impact the frontier has no corners"],
  [
    efficientFrontier,
    { ridge: 1e-5, volatilities: [0.02] },
    "under the option ridge .* give points or means",
  ],
  [efficientFrontier, { points: 3, maxVolatility: 1, soft: { maxVolatility: 1 } }, "can have no price"],
])("a term that cannot apply is refused (%#)", (call, options, message) =>
  expectError(() => call(rows, options), "option", new RegExp(message)),
);

test("a risk of scenarios cannot be limited on moments", () =>
  expectError(
    () => maxMean(moments(rows), { maxRisk: [{ risk: "cvar", max: 1 }] }),
    "option",
    /needs returns/,
  ));

test.each(["equal", "hrp"])("%s, which weighs no mean, refuses a price", (kind) =>
  expectError(
    () => allocate(rows, { strategy: { kind, groups: [{ ...group, price: 1 }] } }),
    "option",
    /comes off the mean/,
  ),
);

test("trade bounds of 0 keep a holding exactly, under a strategy that knows no limits too", () => {
  const terms = { current, tradeBounds: [{ AAPL: 0, MSFT: 0 }, { AAPL: 0 }] };
  for (const kind of ["max-sharpe", "min-variance", "equal"])
    expect([...allocate(named, { strategy: { kind, ...terms } }).weights].slice(0, 2)).toEqual([0.7, 0.3]);
});

describe("a conflict comes as data", () => {
  const conflictsOf = (options) => {
    try {
      minVariance(named, options);
    } catch (error) {
      return error.conflicts;
    }
  };

  test("in the measure of an active limit", () => {
    const options = { current, maxTurnover: 0.1, benchmark, groups: [{ ...group, active: true, max: 0.02 }] };
    expect(conflictsOf(options)).toEqual(
      expect.arrayContaining([
        { kind: "group", name: "Tech", index: 0, side: "max", limit: 0.02 },
        { kind: "turnover", name: "maxTurnover", side: "max", limit: 0.1 },
      ]),
    );
    expectError(
      () => minVariance(named, options),
      "infeasible",
      /turnover of at least 96%, or a max for Tech of at least 45%/,
    );
  });

  test("between two kinds of bounds", () => {
    const options = { current, bounds: [0, 0.5], tradeBounds: [-0.1, 1] };
    expect(conflictsOf(options)).toEqual([
      { kind: "trade-bound", name: "AAPL", side: "min", limit: -0.1 },
      { kind: "bound", name: "AAPL", side: "max", limit: 0.5 },
    ]);
    expectError(
      () => minVariance(named, options),
      "infeasible",
      /tradeBounds needs a weight of at least 0.6 in AAPL/,
    );
  });

  test.each([
    [{ maxVolatility: 1e-4 }, { kind: "volatility", name: "maxVolatility", limit: 1e-4 }],
    [
      {
        maxRisk: [
          { risk: "mad", max: 1 },
          { risk: "cvar", max: 1e-4 },
        ],
      },
      { kind: "risk", name: "cvar", index: 1, limit: 1e-4 },
    ],
    [{ bounds: [0, 0.2] }, { kind: "bound", name: "XOM", limit: 0.2 }],
    [
      { bounds: [0, 0.3], maxAssets: 2 },
      { kind: "holdings", name: "maxAssets", limit: 2 },
    ],
    [
      { bounds: [0.21, 1], groups: [group] },
      { kind: "group", name: "Tech", index: 0, limit: 0.4 },
    ],
  ])("%j", (options, conflict) => expect(conflictsOf(options)).toContainEqual({ ...conflict, side: "max" }));
});

describe("groups, loadings and costs may name assets that the data lacks", () => {
  const termsWith = (others) => {
    const byName = (values) => ({ ...values, ...Object.fromEntries(others.map((name) => [name, 0.5])) });
    return {
      groups: [{ assets: ["AAPL", "MSFT", ...others], max: 0.3 }],
      exposures: [{ loadings: byName({ XOM: 1 }), max: 0.2 }],
      tradingCost: byName({ AAPL: 0.001 }),
      impact: new Map(Object.entries(byName({ XOM: 0.01 }))),
      borrowCost: byName({ MSFT: 1e-4 }),
    };
  };
  const OTHERS = ["NVDA", "CVX", "XOP", "7203"];

  test("in a call", () => {
    const [wide, narrow] = [OTHERS, []].map((others) =>
      maxSharpe(named, { ...trading, ...termsWith(others) }),
    );
    expect(wide).toEqual(narrow);
  });

  test("in a backtest", () => {
    const [wide, narrow] = [OTHERS, []].map(
      (others) =>
        backtest(named, { strategy: { kind: "max-sharpe", ...termsWith(others) }, periods: 5 }).returns,
    );
    expect(wide).toEqual(narrow);
  });

  test.each([
    ["aapl", "AAPL"],
    ["BRK.B", "BRK-B"],
    ["MSFT US", "MSFT"],
    ["APPL", "AAPL"],
    ["MSTF", "MSFT"],
    ["MSF", "MSFT"],
    ["XOMM", "XOM"],
    ["XMO", "XOM"],
  ])("but not %s, which looks like %s", (name, asset) => {
    const other = asset === "XOM" ? "AAPL" : "XOM";
    const message = new RegExp(`"${name}" in .* but "${asset}" is`);
    expectError(
      () => maxSharpe(named, { groups: [{ assets: [other, name], max: 0.5 }] }),
      "unknown-asset",
      message,
    );
    expectError(() => maxSharpe(named, { borrowCost: { [other]: 0, [name]: 0 } }), "unknown-asset", message);
  });

  test("nor only such assets, and bounds may name none", () => {
    expectError(
      () => maxSharpe(named, { groups: [{ assets: OTHERS, max: 0.5 }] }),
      "unknown-asset",
      /nor is any other/,
    );
    expectError(() => maxSharpe(named, { bounds: [0, { XOM: 1, NVDA: 0.1 }] }), "unknown-asset", /"NVDA"/);
  });
});

test("impact is the volatility times the root of the capital over the volume", () => {
  const volumes = { AAPL: 4e8, MSFT: 1e8, "BRK-B": 1e6, XOM: 2.5e7, NVDA: 1 };
  const expected = plainRisks(rows).map((risk, i) => risk * [0.05, 0.1, 1, 0.2][i]);
  expectClose(marketImpact(named, { volumes, capital: 1e6 }), expected, 1e-15);
  expectError(
    () => marketImpact(named, { volumes: { AAPL: 1 }, capital: 1 }),
    "option",
    /lacks MSFT, BRK-B, XOM/,
  );
  expectError(
    () => marketImpact(rows, { volumes: [1, 1, 0, 1], capital: 1 }),
    "option",
    /volumes of #2 must be positive/,
  );
});

test("analyze gives an active limit in the measure of the level beside it", () => {
  const { groups, exposures } = analyze(current, rows, {
    benchmark,
    groups: [{ ...group, active: true }, group],
    exposures: [{ loadings: [1, 2, 3, 4], active: true, min: -1 }],
  });
  expect(groups).toMatchObject([
    { weight: 1, min: undefined, max: 0.9 },
    { weight: 1, max: 0.4 },
  ]);
  expect(exposures).toMatchObject([{ level: expect.closeTo(1.3), min: 1.5, max: undefined }]);
});
