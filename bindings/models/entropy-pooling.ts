/** Views on scenarios: the probabilities nearest to equal under which they hold (Meucci, 2008). */
import { checkFinite, checkOptions, checkSize, invalidOption } from "../data/checks.ts";
import { expm1 } from "../data/elementary.ts";
import { CrossfolioError, listNames } from "../data/errors.ts";
import { withJson } from "../data/json.ts";
import { assetName, asTable, type Returns, type Table } from "../data/table.ts";
import { notFiniteError } from "../portfolios/inputs.ts";
import { type ByAsset, resolveByAsset } from "../problem/by-asset.ts";
import { type Condition, tilt } from "./tilt.ts";

/** What a mix of assets returns per period: exactly `mean`, or at least `min` or at most `max`. */
export interface ScenarioView {
  /** Assets that are left out have 0. `{ A: 1, B: -1 }` is what A returns more than B. */
  weights: ByAsset;
  mean?: number;
  min?: number;
  max?: number;
}

export interface Pooling {
  /** One for each row. They sum to 1. */
  probabilities: Float64Array;
  /** The exponential of their entropy: as many rows that were all as likely would tell as much. */
  effectiveRows: number;
}

/** A step takes rows x views², which for this many on 100,000 rows is seconds. */
const MOST_VIEWS = 200;

function checkView(name: string, view: ScenarioView, { values, assets }: Table) {
  checkOptions(name, view, ["weights", "mean", "min", "max"]);
  const n = assets.length;
  const weights = resolveByAsset(`${name}.weights`, view.weights, { count: n, assets });
  const held = [...weights.keys()].filter((i) => weights[i] !== 0);
  if (held.length === 0) throw invalidOption(`${name}.weights`, "other than 0 for some asset", view.weights);
  if ((view.mean === undefined) === ((view.min ?? view.max) === undefined))
    throw new CrossfolioError("option", `${name} needs a mean, or else a min or a max`);
  const returns = new Float64Array(values.length / n);
  for (let t = 0; t < returns.length; t++) {
    let total = 0;
    for (let k = 0; k < held.length; k++) total += weights[held[k]] * values[t * n + held[k]];
    if (!Number.isFinite(total)) throw notFiniteError(values, { rows: returns.length, columns: n, assets });
    returns[t] = total;
  }
  const conditions = (["max", "mean", "min"] as const).flatMap((side, at): Condition[] =>
    view[side] === undefined
      ? []
      : [{ values: returns, target: checkFinite(`${name}.${side}`, view[side]), sign: at - 1 }],
  );
  return { names: listNames(held.map((i) => assetName(assets, i))), conditions };
}

/**
 * The probabilities nearest to equal, in relative entropy, under which each view holds. Any optimizer takes them.
 * @param returns - Simple returns per period, or simulated scenarios. Not modified.
 * @throws CrossfolioError `contradictory-views` for a view that no rows can meet, alone or beside the earlier ones.
 * @example entropyPooling([[0.02], [-0.02]], { views: [{ weights: [1], mean: 0.01 }] }).probabilities; // [0.75, 0.25]
 */
export function entropyPooling(returns: Returns, options: { views: readonly ScenarioView[] }): Pooling {
  checkOptions("entropyPooling", options, ["views"]);
  const table = asTable(returns);
  if (!Array.isArray(options.views))
    throw invalidOption("views", "a list of { weights, mean }", options.views);
  if (options.views.length > MOST_VIEWS)
    throw new CrossfolioError(
      "too-large",
      `${options.views.length} views exceed the limit of ${MOST_VIEWS}: use fewer`,
    );
  const rows = table.values.length / table.assets.length;
  checkSize(options.views.length, rows);
  const views = Array.from(options.views, (view, k) => checkView(`views[${k}]`, view, table));
  const meet = (first: number, end: number) =>
    tilt(
      views.slice(first, end).flatMap(({ conditions }) => conditions),
      rows,
    );
  const found = meet(0, views.length);
  if (found)
    return withJson({ probabilities: found.probabilities, effectiveRows: rows / (1 + expm1(found.entropy)) });
  const alone = views.findIndex((_, k) => !meet(k, k + 1));
  const at = alone >= 0 ? alone : views.findIndex((_, k) => !meet(0, k + 1));
  const fault =
    alone >= 0
      ? "on any mix of the rows: give a return within those that it has had"
      : "beside the earlier views: drop or loosen one";
  throw new CrossfolioError(
    "contradictory-views",
    `the view on ${views[at].names} (number ${at + 1}) cannot hold ${fault}`,
  );
}
