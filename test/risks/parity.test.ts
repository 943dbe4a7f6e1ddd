import { expect, test } from "vitest";
import { allocate, analyze, backtest } from "../../bindings/index.ts";
import { verify } from "../../bindings/reference/index.ts";
import { expectClose, expectError } from "../support/expect.ts";
import { parityOf, riskOf } from "./definitions.ts";
import { scenarios } from "./problems.ts";

const rows = scenarios(3, 200, 8);
const kind = "risk-parity";
const parity = (terms = {}, input = rows) => allocate(input, { strategy: { kind, ...terms } });
const capped = { groups: [{ assets: [0, 1, 2, 3], max: 0.1 }] };

test("under limits every asset is held, and other weights prove nothing", () => {
  const best = parity(capped);
  expect(Math.min(...best.weights)).toBeGreaterThan(0.01);
  expect(best.warnings).toEqual([]);
  expect(verify(best, rows, { kind, ...capped }).isProved).toBe(true);
  const nudged = best.weights.map((weight, i) => weight + ([1e-3, -1e-3][i] ?? 0));
  const without = best.weights.with(1, 0).with(0, best.weights[0] + best.weights[1]);
  for (const weights of [nudged, without])
    expect(verify({ ...best, weights }, rows, { kind, ...capped }).isProved).toBe(false);
});

test.each([undefined, "cvar", "semivariance", "evar"])(
  "a shadow price is the objective's slope: %s",
  (risk) => {
    const at = (max) => parity({ risk, groups: [{ assets: [0, 1, 2, 3], max }] });
    const slope = (at(0.1 + 1e-7).objective - at(0.1 - 1e-7).objective) / 2e-7;
    expect(at(0.1).binding[0].shadowPrice / slope).toBeCloseTo(1, 4);
  },
);

test.each(["evar", "semivariance"])("without limits each asset has its share of %s", (risk) => {
  const riskBudgets = [1, 2, 3, 4, 1, 2, 3, 4];
  const { weights, risk: total } = parity({ risk, riskBudgets });
  const scaled = (i, factor) => riskOf(rows, weights.with(i, factor * weights[i]), { risk });
  const shares = riskBudgets.map((_, i) => (scaled(i, 1 + 1e-6) - scaled(i, 1 - 1e-6)) / 2e-6 / total);
  expectClose(
    shares,
    riskBudgets.map((budget) => budget / 20),
    1e-6,
  );
});

test.each([{ bounds: [0, [0, 0, 1, 1, 1, 1, 1, 1]] }, { groups: [{ assets: [0, 1], max: 0 }] }])(
  "the others share the budgets of assets that cannot be held: %#",
  (terms) => {
    const found = parity(terms);
    expectClose(
      found.weights,
      [
        0,
        0,
        ...parity(
          {},
          rows.map((row) => row.slice(2)),
        ).weights,
      ],
      1e-10,
    );
    expect(verify(found, rows, { kind, ...terms }).isProved).toBe(true);
  },
);

test("an asset without a budget is held only where the limits need it", () => {
  const riskBudgets = [0, 1, 1, 1, 1, 1, 1, 1];
  expect(parity({ riskBudgets, ...capped }).weights[0]).toBe(0);
  expect(parity({ riskBudgets, groups: [{ assets: [0], min: 0.2 }] }).weights[0]).toBeCloseTo(0.2, 12);
});

test("where cash may be held, a limit on the volatility only scales the portfolio", () => {
  const { weights, volatility } = parity();
  expectClose(
    parity({ budget: [0, 1], maxVolatility: volatility / 2 }).weights,
    weights.map((own) => own / 2),
    1e-9,
  );
  expectClose(parity({ budget: [0, 2], maxVolatility: volatility * 3 }).weights, weights, 1e-9);
});

test("relax lets a limit give way, with a proof", () => {
  const terms = { ...capped, bounds: [0, 0.2], relax: ["groups"] };
  const found = parity(terms);
  expect(found.missed).toMatchObject([{ kind: "group", level: expect.closeTo(0.2, 9) }]);
  expect(verify(found, rows, { kind, ...terms }).isProved).toBe(true);
});

test("a limit that needs a short sale is refused, or gives way", () => {
  const terms = { bounds: [-1, 1], groups: [{ assets: [0, 1], max: -0.1 }] };
  expectError(() => parity(terms), "infeasible", /without a short sale/);
  const { weights, missed } = parity({ ...terms, relax: ["groups"] });
  expect(missed).toMatchObject([{ kind: "group", level: 0 }]);
  expect(Math.min(...weights.slice(2))).toBeGreaterThan(0.01);
});

test.each([undefined, "cvar", "max-drawdown"])("a backtest holds what each window gives: %s", (risk) => {
  const strategy = { kind, risk, ...capped };
  const { weights } = backtest(rows, { strategy, periods: 3, window: 150 });
  const last = weights.values.slice(-8);
  expectClose(last, parity({ risk, ...capped }, rows.slice(-151, -1)).weights, 1e-9);
});

test.each(["cvar", "mad"])("many assets, whose diagonal is inverted first, are proved: %s", (risk) => {
  const [wide, terms] = [scenarios(5, 300, 60), { risk, ...capped, bounds: [0, 0.025] }];
  const found = parity(terms, wide);
  expect(found.objective / parityOf(wide, found.weights, terms)).toBeCloseTo(1, 11);
  expect(found.risk).toBeCloseTo(analyze(found.weights, wide)[risk], 14);
  expect(verify(found, wide, { kind, ...terms }).isProved).toBe(true);
});

test.each([
  [{ risk: "worst" }, rows.map((row) => row.map((value) => value + 1)), "unbounded", /none to share/],
  [{ maxAssets: 3 }, rows, "option", /maxAssets/],
  [{ tradingCost: 0.01, current: rows[0].map(() => 1 / 8), horizon: 1 }, rows, "option", /minMean/],
  [{ risk: "cvar" }, { mean: [0, 0], covariance: [1, 0, 0, 1] }, "option", /needs returns/],
])("is refused: %#", (terms, input, code, message) => expectError(() => parity(terms, input), code, message));
