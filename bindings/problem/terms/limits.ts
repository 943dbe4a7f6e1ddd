/** Limits on the weights alone. Any mix of portfolios that meet them meets them too. */
import { checkFinite, checkOptions, checkPositive, invalidOption, isName } from "../../data/checks.ts";
import { CrossfolioError, listNames } from "../../data/errors.ts";
import { assetName, type Shape } from "../../data/table.ts";
import {
  type ByAsset,
  checkLimit,
  columnFinder,
  isByAsset,
  type Member,
  resolveByAsset,
} from "../by-asset.ts";
import { type Definitions, infeasible, ROUNDING, rounded } from "../definition.ts";
import { type Column, entryOf, type Problem, type Range, type Row, totalOf } from "../problem.ts";

/** One number for all assets, one number an asset, or a record by name (others keep the default). */
export type Bound = number | ByAsset;

/** A limit on the total weight of some assets, such as a sector. Groups may overlap. */
export interface Group {
  name?: string;
  /** Names, or column numbers counted from 0. */
  assets: readonly Member[];
  min?: number;
  max?: number;
}

/** A limit on loadingsᵀw, such as the portfolio's beta or duration. */
export interface Exposure {
  name?: string;
  /** In any unit. An asset that a record leaves out has 0. With a factor model, a factor's name will do. */
  loadings: ByAsset | string;
  min?: number;
  max?: number;
}

export interface LimitOptions {
  /** The least and the most weight of each asset. Default `[0, 1]`; negative and infinite bounds allow short sales. */
  bounds?: readonly [low: Bound, high: Bound];
  groups?: readonly Group[];
  exposures?: readonly Exposure[];
  /** The sum of the weights, or its range. Default 1; 0 is market neutral. The rest is cash, and earns `riskFree`. */
  budget?: number | readonly [low: number, high: number];
  /** The most that Σ|w| may be: 1.6 is 130/30, if `bounds` allow short sales. */
  maxLeverage?: number;
}

/** Of each kind. */
const MAX_ROWS = 500;

const resolveBound = (name: string, bound: Bound, problem: Problem, fallback: number): Column =>
  isByAsset(bound) ? resolveByAsset(name, bound, problem, fallback, checkLimit) : checkLimit(name, bound);

const describeBudget = ({ min, max }: Range): string =>
  min === max ? `weights sum to ${min}` : `weights sum to between ${min} and ${max}`;

function checkBounds({ count, assets, low, high, budget }: Problem): void {
  const distinct = typeof low === "number" && typeof high === "number" ? 1 : count;
  for (let i = 0; i < distinct; i++) {
    const [least, most] = [entryOf(low, i), entryOf(high, i)];
    if (least <= most && least < Infinity && most > -Infinity) continue;
    throw infeasible(`no weight of ${assetName(assets, i)} lies between its bounds, ${least} and ${most}`);
  }
  const [least, most] = [totalOf(low, count), totalOf(high, count)];
  if (least > budget.max + ROUNDING)
    throw infeasible(`the lower bounds total ${rounded(least)}, but ${describeBudget(budget)}: lower them`);
  if (most < budget.min - ROUNDING)
    throw infeasible(`the upper bounds total ${rounded(most)}, but ${describeBudget(budget)}: raise them`);
}

function resolveRows<Given extends Group | Exposure>(
  kind: Row["kind"],
  list: readonly Given[],
  field: keyof Given & string,
  coefficientsOf: (given: Given, name: string) => Float64Array,
): Row[] {
  if (!Array.isArray(list)) throw invalidOption(`${kind}s`, `a list of { name, ${field}, min, max }`, list);
  if (list.length > MAX_ROWS)
    throw new CrossfolioError(
      "too-large",
      `${list.length} ${kind}s exceed the limit of ${MAX_ROWS}: use fewer`,
    );
  return [...list].map((given: Given, index) => {
    checkOptions(`${kind} ${index}`, given, ["name", field, "min", "max"]);
    if (!isName(given.name ?? "")) throw invalidOption(`the name of ${kind} ${index}`, "text", given.name);
    const name =
      given.name ?? (typeof given[field] === "string" ? given[field] : undefined) ?? `${kind} ${index}`;
    const coefficients = coefficientsOf(given, name);
    if (given.min === undefined && given.max === undefined)
      throw new CrossfolioError("option", `${name} limits nothing: give it a min or a max`);
    const min = checkLimit(`the min of ${name}`, given.min ?? -Infinity);
    return { kind, name, coefficients, min, max: checkLimit(`the max of ${name}`, given.max ?? Infinity) };
  });
}

export function loadingsOn(factor: string, { columns, factors }: Shape): Float64Array {
  const at = factors?.names?.indexOf(factor) ?? -1;
  if (factors && at >= 0)
    return new Float64Array(columns).map((_, i) => factors.loadings[i * factors.count + at]);
  const known = factors?.names
    ? `the factors are ${listNames(factors.names)}`
    : "only a factor model with named factors has any";
  throw new CrossfolioError("unknown-factor", `an exposure names the factor ${factor}, but ${known}`);
}

/** Refuses a row that the bounds alone keep out of its range. */
function checkRow({ kind, name, coefficients, min, max }: Row, { low, high }: Problem): void {
  let [least, most, unit] = [0, 0, 0];
  for (let i = 0; i < coefficients.length; i++) {
    const coefficient = coefficients[i];
    if (coefficient === 0) continue;
    least += coefficient * entryOf(coefficient > 0 ? low : high, i);
    most += coefficient * entryOf(coefficient > 0 ? high : low, i);
    unit = Math.max(unit, Math.abs(coefficient));
  }
  const [floor, ceiling] =
    kind === "group"
      ? ["its assets' lower bounds total", "its assets' upper bounds total"]
      : ["within the bounds it is at least", "within the bounds it is at most"];
  const conflict =
    (min > max && `its min, ${min}, exceeds its max, ${max}`) ||
    ((min === Infinity || max === -Infinity) && `no number lies between ${min} and ${max}`) ||
    (least > max + ROUNDING * unit && `${floor} ${rounded(least)}, above its max of ${max}`) ||
    (most < min - ROUNDING * unit && `${ceiling} ${rounded(most)}, below its min of ${min}`);
  if (conflict) throw infeasible(`the limits of ${name} cannot be met: ${conflict}`);
}

const checkRows =
  (kind: Row["kind"]) =>
  (problem: Problem): void => {
    for (const row of problem.rows) if (row.kind === kind) checkRow(row, problem);
  };

export const LIMITS: Definitions<LimitOptions> = {
  bounds: {
    flag: { kind: "bounds", help: "limits of single assets: a CSV file with asset,min,max" },
    resolve(bounds, problem) {
      if (!Array.isArray(bounds) || bounds.length !== 2) throw invalidOption("bounds", "[low, high]", bounds);
      problem.low = resolveBound("the lower bound", bounds[0], problem, 0);
      problem.high = resolveBound("the upper bound", bounds[1], problem, 1);
    },
    check: checkBounds,
    mapAssets: (bounds, { values }) =>
      Array.isArray(bounds)
        ? (bounds.map((side) => (isByAsset(side) ? values(side) : side)) as [Bound, Bound])
        : bounds,
  },

  groups: {
    flag: { kind: "groups", help: "each asset's group: a CSV file such as ticker,sector" },
    resolve(groups, problem) {
      const columnOf = columnFinder("groups", problem);
      const rows = resolveRows("group", groups, "assets", ({ assets }, name) => {
        if (!Array.isArray(assets)) throw invalidOption(`the assets of ${name}`, "a list", assets);
        const coefficients = new Float64Array(problem.count);
        for (const member of assets) coefficients[columnOf(member)] = 1;
        return coefficients;
      });
      problem.rows = [...rows, ...problem.rows];
    },
    check: checkRows("group"),
    mapAssets: (groups, { members }) =>
      Array.isArray(groups)
        ? groups.map((group) =>
            Array.isArray(group?.assets) ? { ...group, assets: members(group.assets) } : group,
          )
        : groups,
  },

  exposures: {
    flag: { kind: "exposures", help: "loadings: a CSV file such as ticker,beta,duration" },
    resolve(exposures, problem, { shape }) {
      const rows = resolveRows("exposure", exposures, "loadings", ({ loadings }, name) =>
        typeof loadings === "string"
          ? loadingsOn(loadings, shape)
          : resolveByAsset(`the loadings on ${name}`, loadings, problem),
      );
      problem.rows = [...problem.rows, ...rows];
    },
    check: checkRows("exposure"),
    mapAssets: (exposures, { values }) =>
      Array.isArray(exposures)
        ? exposures.map((one) =>
            isByAsset(one?.loadings) ? { ...one, loadings: values(one.loadings) } : one,
          )
        : exposures,
  },

  budget: {
    flag: { kind: "range", help: "the sum of the weights, such as 98% or 0,100%; the rest is cash" },
    resolve(budget, problem) {
      const sides = typeof budget === "number" ? [budget, budget] : budget;
      if (!Array.isArray(sides) || sides.length !== 2)
        throw invalidOption("budget", "a number or [low, high]", budget);
      const [min, max] = Array.from(sides, (side) =>
        (typeof budget === "number" ? checkFinite : checkLimit)("budget", side),
      );
      if (min > max || min === Infinity || max === -Infinity)
        throw infeasible(`no budget lies between ${min} and ${max}`);
      problem.budget = { min, max };
    },
    check: checkBounds,
  },

  maxLeverage: {
    flag: { kind: "weight", help: "the most that long and short weights may total: 160% is 130/30" },
    resolve(most, problem) {
      problem.maxLeverage = most === Infinity ? most : checkPositive("maxLeverage", most);
    },
  },
};
