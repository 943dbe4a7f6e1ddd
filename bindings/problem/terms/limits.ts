/** Limits on the weights alone. Any mix of portfolios that meet them meets them too. */
import {
  checkBoolean,
  checkFinite,
  checkOptions,
  checkPositive,
  invalidOption,
  isName,
} from "../../data/checks.ts";
import { CrossfolioError, listNames } from "../../data/errors.ts";
import type { Shape } from "../../data/table.ts";
import {
  type ByAsset,
  checkFurtherNames,
  checkLimit,
  columnFinder,
  isByAsset,
  type Member,
  NO_COLUMN,
  openTo,
  resolveByAsset,
} from "../by-asset.ts";
import { checkPrice, type Definitions, infeasible, ROUNDING, rounded } from "../definition.ts";
import { levelOf } from "../limits.ts";
import { type LimitSide, sideOf } from "../missed.ts";
import { entryOf, type Problem, type Row, type Sides } from "../problem.ts";
import { type Bound, checkBounds, firmBounds, mapSides, resolveSides } from "./bounds.ts";
import { activeBase } from "./tracking.ts";

/** What a group and an exposure share. */
interface LinearLimit {
  name?: string;
  min?: number;
  max?: number;
  /** Limits the weights less the benchmark's. It needs a `benchmark` of weights. */
  active?: boolean;
  /** Makes the limit soft: the objective's mean loses this for each unit of excess. */
  price?: number;
}

/** A limit on the total weight of some assets, such as a sector. Groups may overlap. */
export interface Group extends LinearLimit {
  /** Names, or column numbers counted from 0. Names that the data lacks are passed over, unless they look misspelt. */
  assets: readonly Member[];
}

/** A limit on loadingsᵀw, such as the portfolio's beta or duration. */
export interface Exposure extends LinearLimit {
  /** In any unit. An asset that a record leaves out has 0. With a factor model, a factor's name will do. */
  loadings: ByAsset | string;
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

const unmet = (row: Row, conflict: string, ...sides: LimitSide["side"][]): CrossfolioError =>
  infeasible(
    `the limits of ${row.name} cannot be met: ${conflict}`,
    sides.map((side) => sideOf({ ...row, stated: row }, side)),
  );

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
    checkOptions(`${kind} ${index}`, given, ["name", field, "min", "max", "active", "price"]);
    if (!isName(given.name ?? "")) throw invalidOption(`the name of ${kind} ${index}`, "text", given.name);
    const name =
      given.name ?? (typeof given[field] === "string" ? given[field] : undefined) ?? `${kind} ${index}`;
    const coefficients = coefficientsOf(given, name);
    if (given.min === undefined && given.max === undefined)
      throw new CrossfolioError("option", `${name} limits nothing: give it a min or a max`);
    const min = checkLimit(`the min of ${name}`, given.min ?? -Infinity);
    const max = checkLimit(`the max of ${name}`, given.max ?? Infinity);
    const isActive = given.active !== undefined && checkBoolean(`active of ${name}`, given.active);
    const price = given.price === undefined ? Infinity : checkPrice(`the price of ${name}`, given.price);
    const row = { kind, name, index, coefficients, min, max, isActive, price };
    if (min > max) throw unmet(row, `its min, ${min}, exceeds its max, ${max}`, "min", "max");
    if (min === Infinity || max === -Infinity)
      throw unmet(row, `no number lies between ${min} and ${max}`, "min", "max");
    return row;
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
function checkRow(row: Row, { low, high }: Sides, offset: number): void {
  const { kind, coefficients, min, max } = row;
  let [least, most, unit] = [-offset, -offset, 0];
  for (let i = 0; i < coefficients.length; i++) {
    const coefficient = coefficients[i];
    if (coefficient === 0) continue;
    least += coefficient * entryOf(coefficient > 0 ? low : high, i);
    most += coefficient * entryOf(coefficient > 0 ? high : low, i);
    unit = Math.max(unit, Math.abs(coefficient));
  }
  const [floor, ceiling] =
    kind === "group" && offset === 0
      ? ["its assets' lower bounds total", "its assets' upper bounds total"]
      : ["within the bounds it is at least", "within the bounds it is at most"];
  if (least > max + ROUNDING * unit)
    throw unmet(row, `${floor} ${rounded(least)}, above its max of ${max}`, "max");
  if (most < min - ROUNDING * unit)
    throw unmet(row, `${ceiling} ${rounded(most)}, below its min of ${min}`, "min");
}

const checkRows =
  (kind: Row["kind"], term: "groups" | "exposures") =>
  (problem: Problem): void => {
    const bounds = firmBounds(problem);
    for (const row of problem.rows) {
      if (row.kind !== kind) continue;
      const offset = row.isActive ? levelOf(row, activeBase(`the active limit of ${row.name}`, problem)) : 0;
      if (row.price === Infinity && !problem.relax.includes(term)) checkRow(row, bounds, offset);
    }
  };

export const LIMITS: Definitions<LimitOptions> = {
  bounds: {
    flag: { kind: "bounds", help: "limits of single assets: a CSV file with asset,min,max" },
    resolve(bounds, problem) {
      const { low, high } = resolveSides("bounds", bounds, problem);
      problem.low = low;
      problem.high = high;
    },
    check: checkBounds,
    mapAssets: mapSides,
  },

  groups: {
    flag: { kind: "groups", help: "each asset's group: a CSV file such as ticker,sector" },
    resolve(groups, problem) {
      const columnOf = columnFinder("groups", openTo(problem));
      let namesOthers = false;
      const rows = resolveRows("group", groups, "assets", ({ assets }, name) => {
        if (!Array.isArray(assets)) throw invalidOption(`the assets of ${name}`, "a list", assets);
        const coefficients = new Float64Array(problem.count);
        for (const member of assets) {
          const column = columnOf(member);
          if (column === NO_COLUMN) namesOthers = true;
          else coefficients[column] = 1;
        }
        return coefficients;
      });
      if (namesOthers && problem.assets)
        checkFurtherNames(
          "groups",
          groups.flatMap(({ assets }) => assets),
          problem.assets,
        );
      problem.rows = [...rows, ...problem.rows];
    },
    isOpen: true,
    check: checkRows("group", "groups"),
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
          : resolveByAsset(`the loadings on ${name}`, loadings, openTo(problem)),
      );
      problem.rows = [...problem.rows, ...rows];
    },
    isOpen: true,
    check: checkRows("exposure", "exposures"),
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
