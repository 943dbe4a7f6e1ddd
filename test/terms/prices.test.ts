import { expect, test } from "vitest";
import { verify } from "../../bindings/reference/index.ts";
import golden from "../golden/terms.json" with { type: "json" };
import { CALLS, kindOf, senseOf } from "./definitions.ts";

const { data, cases } = golden.simulated;
const { rows } = data;
const STEP = 1e-7;
const SIDES = { bound: "bounds", "active-bound": "activeBounds", "trade-bound": "tradeBounds" };
const LISTS = { group: "groups", exposure: "exposures", risk: "maxRisk" };

/** The options with more room in one limit. */
function widened(options, { kind, name, index, side }, room) {
  const step = side === "max" ? room : -room;
  const changed = (list, at, change) => list.map((own, i) => (i === at ? change(own) : own));
  const onSide = (pair, change) => changed(pair, Number(side === "max"), change);
  if (kind in LISTS) {
    const term = LISTS[kind];
    return {
      ...options,
      [term]: changed(options[term], index, (own) => ({ ...own, [side]: own[side] + step })),
    };
  }
  if (kind === "budget") {
    const { budget } = options;
    return { ...options, budget: budget.length ? onSide(budget, (own) => own + step) : budget + step };
  }
  if (!(kind in SIDES)) return { ...options, [name]: options[name] + step };
  const move = (own) => rows[0].map((_, i) => (own[i] ?? own) + (`#${i}` === name ? step : 0));
  return { ...options, [SIDES[kind]]: onSide(options[SIDES[kind]] ?? [0, 1], move) };
}

const solved = cases.map((own) => ({ ...own, portfolio: CALLS[own.call](rows, own.options) }));

test("the cases reach every new kind of limit", () => {
  const kinds = solved.flatMap(({ portfolio }) =>
    portfolio.binding.filter((own) => own.shadowPrice > 0).map(({ kind }) => kind),
  );
  expect(kinds).toEqual(
    expect.arrayContaining(["active-bound", "trade-bound", "group", "volatility", "risk", "turnover"]),
  );
});

// Where limits coincide the objective has a kink, and any price between its two slopes is right.
test.each(solved)(
  "each shadow price lies between the objective's slopes: $name",
  ({ call, options, portfolio }) => {
    for (const limit of portfolio.binding) {
      const [wider, tighter] = [STEP, -STEP].map((room) => {
        try {
          const { objective } = CALLS[call](rows, widened(options, limit, room));
          return (senseOf(kindOf(call)) * (objective - portfolio.objective)) / room;
        } catch (error) {
          if (room > 0 || error.code !== "infeasible") throw error;
          return Infinity;
        }
      });
      const rounding = 1e-3 * limit.shadowPrice + 1e-5 * Math.abs(portfolio.objective);
      expect(limit.shadowPrice, limit.name).toBeGreaterThanOrEqual(wider - rounding);
      expect(limit.shadowPrice, limit.name).toBeLessThanOrEqual(tighter + rounding);
    }
  },
);

test("a soft limit that is passed is worth its price", () => {
  const { options, portfolio } = solved.find(({ name }) => name === "soft");
  expect(portfolio.missed.length).toBeGreaterThan(1);
  for (const { name, kind } of portfolio.missed) {
    const { shadowPrice } = portfolio.binding.find((own) => own.name === name);
    expect(shadowPrice).toBeCloseTo(
      kind === "group" ? options.groups[0].price : options.soft.maxTurnover,
      14,
    );
  }
});

const without = (options, term) => {
  const { [term]: _, ...others } = options;
  return others;
};

test.each([
  ["buy and sell", "buyCost"],
  ["buy and sell", "sellCost"],
  ["impact", "impact"],
  ["borrow", "borrowCost"],
  ["margin", "marginRate"],
  ["active", "active"],
  ["active", "activeBounds"],
  ["no sales of some", "tradeBounds"],
  ["ridge", "ridge"],
  ["uncertain means", "meanUncertainty"],
  ["uncertain variance", "varianceUncertainty"],
  ["volatility and tracking", "maxVolatility"],
  ["CVaR limit", "maxRisk"],
  ["soft", "soft"],
  ["soft CVaR", "maxRisk"],
])("verify does not prove the answer to %s that leaves out %s", (name, term) => {
  const { call, options } = cases.find((own) => own.name === name);
  const other = CALLS[call](rows, without(options, term));
  expect(verify(other, rows, { ...options, kind: kindOf(call) }).isProved).toBe(false);
});

test("verify does not prove the optimum of an impact that is a hundredth larger", () => {
  const { options } = cases.find(({ name }) => name === "impact");
  const other = CALLS.meanVariance(rows, { ...options, impact: options.impact.map((rate) => 1.01 * rate) });
  expect(verify(other, rows, { ...options, kind: "mean-variance" })).toMatchObject({
    infeasibility: expect.closeTo(0, 12),
    isProved: false,
  });
});
