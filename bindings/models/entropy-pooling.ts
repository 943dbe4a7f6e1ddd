/** Views on scenarios: the probabilities nearest to equal under which they hold (Meucci, 2008). */
import { checkFinite, checkOptions, checkSize, invalidOption } from "../data/checks.ts";
import { expm1 } from "../data/elementary.ts";
import { CrossfolioError, listNames } from "../data/errors.ts";
import { withJson } from "../data/json.ts";
import { assetName, asTable, type Returns, type Table } from "../data/table.ts";
import { notFiniteError } from "../portfolios/inputs.ts";
import { type ByAsset, resolveByAsset } from "../problem/by-asset.ts";
import { core } from "../wasm/core.ts";
import { TiltedRows } from "../wasm/tilted-rows.ts";
import { type Condition, findTilts } from "./tilt.ts";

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

/** Rows that all views read while they are in the cache. */
const BATCH = 128;

/** One side of a view, on the assets that it holds. */
interface Side extends Condition {
  view: number;
  held: Int32Array;
  weights: Float64Array;
}

function checkView(given: ScenarioView, view: number, { assets }: Table): Side[] {
  const name = `views[${view}]`;
  checkOptions(name, given, ["weights", "mean", "min", "max"]);
  const all = resolveByAsset(`${name}.weights`, given.weights, { count: assets.length, assets });
  const held = Int32Array.from(all.keys()).filter((i) => all[i] !== 0);
  if (held.length === 0) throw invalidOption(`${name}.weights`, "other than 0 for some asset", given.weights);
  if ((given.mean === undefined) === ((given.min ?? given.max) === undefined))
    throw new CrossfolioError("option", `${name} needs a mean, or else a min or a max`);
  return (["max", "mean", "min"] as const).flatMap((side, at) =>
    given[side] === undefined
      ? []
      : {
          view,
          held,
          weights: all.filter(Boolean),
          target: checkFinite(`${name}.${side}`, given[side]),
          sign: at - 1,
        },
  );
}

/** Writes a mix's returns less the target in a batch of rows, and returns their sum. */
function writeGaps(
  out: Float64Array,
  { held, weights, target }: Side,
  values: Float64Array,
  n: number,
  first: number,
): number {
  let total = 0;
  for (let t = first, end = Math.min(first + BATCH, out.length); t < end; t++) {
    let gap = -target;
    for (let k = 0; k < held.length; k++) gap += weights[k] * values[t * n + held[k]];
    out[t] = gap;
    total += gap;
  }
  return total;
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
  const { values, assets } = table;
  const sides = Array.from(options.views, (view, k) => checkView(view, k, table)).flat();
  return core.run((job) => {
    const tilted = new TiltedRows(job, rows, sides.length);
    const gaps = sides.map((_, k) => tilted.series(k));
    for (let first = 0; first < rows; first += BATCH)
      for (let k = 0; k < sides.length; k++)
        if (!Number.isFinite(writeGaps(gaps[k], sides[k], values, assets.length, first)))
          throw notFiniteError(values, { rows, columns: assets.length, assets });
    const meet = (first: number, end: number): number | undefined =>
      findTilts(sides.slice(first, end), rows, (tilts) => tilted.tilt(first, tilts));
    const entropy = meet(0, sides.length);
    if (entropy !== undefined)
      return withJson({ probabilities: tilted.probabilities(), effectiveRows: rows / (1 + expm1(entropy)) });
    const alone = sides.find((_, k) => meet(k, k + 1) === undefined);
    const { view, held } = alone ?? (sides.find((_, k) => meet(0, k + 1) === undefined) as Side);
    const names = listNames(Array.from(held, (i) => assetName(assets, i)));
    const fault = alone
      ? "on any mix of the rows: give a return within those that it has had"
      : "beside the earlier views: drop or loosen one";
    throw new CrossfolioError(
      "contradictory-views",
      `the view on ${names} (number ${view + 1}) cannot hold ${fault}`,
    );
  });
}
