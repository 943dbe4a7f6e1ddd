/** The file of `--views`: rows such as `AAPL - MSFT,2%,80%`. */
import { readKeyed } from "../csv/keyed.ts";
import { CrossfolioError, listNames } from "../data/errors.ts";
import type { ReturnView } from "../models/beliefs.ts";
import type { ScenarioView } from "../models/entropy-pooling.ts";
import { givenPercent } from "../views/format.ts";
import type { ByName, Reading } from "./by-asset.ts";
import type { TextFile } from "./files.ts";
import { yearLength } from "./markets.ts";

export interface Forecast extends ReturnView {
  /** As the file has it. */
  name: string;
  weights: ByName;
}

/** A sign counts only between spaces, and a factor only before `*`, as names such as BRK-B and 3M have both. */
const SIGN = /\s([+\-−–])\s/;
const SCALED = /^(\d+(?:[.,]\d+)?)\s*\*\s*(.+)$/s;

/** The weights of `A`, `A - B` or `0.5*A + 0.5*B - C`. An asset's own name is never taken apart. */
function parseMix(mix: string, assets: ReadonlySet<string>): ByName {
  const parts = assets.has(mix) ? [mix] : mix.split(SIGN).map((part) => part.trim());
  const weights = new Map<string, number>();
  for (let at = 0; at < parts.length; at += 2) {
    const [, factor = "1", asset = parts[at]] = (!assets.has(parts[at]) && SCALED.exec(parts[at])) || [];
    if (!assets.has(asset)) {
      const forms = "a view is on one of them, or on a mix such as A - B or 0.5*A + 0.5*B";
      throw new CrossfolioError(
        "unknown-asset",
        `${asset} is not among the assets that can be held (${listNames([...assets])}): ${forms}`,
      );
    }
    const sign = at === 0 || parts[at - 1] === "+" ? 1 : -1;
    weights.set(asset, (weights.get(asset) ?? 0) + sign * Number(factor.replace(",", ".")));
  }
  if ([...weights.values()].some(Boolean)) return Object.fromEntries(weights);
  throw new CrossfolioError("weights", `the view ${mix} holds nothing: change or drop it`);
}

function perPeriod(name: string, mean: number, year: number): number {
  if (Math.abs(mean) < 1) return mean / year;
  const fault = `has a return of ${givenPercent(mean)} a year: give one under 100%, such as 8% or 0.08`;
  throw new CrossfolioError("number", `the view ${name} ${fault}`);
}

/** For a risk of scenarios, where each view holds in full, and may be a `min` or a `max`. */
export function parseScenarioViews(
  { text, decimal, map }: TextFile,
  assets: readonly string[],
  { markets }: Reading,
): (ScenarioView & Pick<Forecast, "name" | "weights">)[] {
  const {
    return: mean,
    min,
    max,
    confidence,
  } = readKeyed(text, ["return", "confidence", "min", "max"], { decimal, map });
  const year = yearLength(markets, "views");
  const names = Object.keys({ ...mean, ...min, ...max, ...confidence });
  if (names.length === 0)
    throw new CrossfolioError("empty", "no view has a return: fill in a column named return, min or max");
  return names.map((name) => {
    if ((confidence[name] ?? 1) !== 1)
      throw new CrossfolioError(
        "number",
        `the view ${name} has a confidence, but under a risk of scenarios each holds in full: leave it out`,
      );
    if ((mean[name] === undefined) === ((min[name] ?? max[name]) === undefined))
      throw new CrossfolioError("number", `the view ${name} needs a yearly return, or else a min or a max`);
    const rate = (column: ByName): number | undefined => column[name] && perPeriod(name, column[name], year);
    return {
      name,
      weights: parseMix(name, new Set(assets)),
      mean: rate(mean),
      min: rate(min),
      max: rate(max),
    };
  });
}

/** Returns are yearly in the file, and per period in the result. */
export function parseForecasts(
  { text, decimal, map }: TextFile,
  assets: readonly string[],
  { markets }: Reading,
): Forecast[] {
  const { return: means, confidence: confidences } = readKeyed(text, ["return", "confidence"], {
    decimal,
    map,
  });
  const year = yearLength(markets, "views");
  const known = new Set(assets);
  const names = Object.keys({ ...means, ...confidences });
  if (names.length === 0)
    throw new CrossfolioError("empty", "no view has a return: fill in a column named return");
  return names.map((name) => {
    const [mean, confidence] = [means[name], confidences[name]];
    const fault = (what: string): CrossfolioError =>
      new CrossfolioError("number", `the view ${name} ${what}`);
    if (mean === undefined) throw fault("has no return: give a yearly one, such as 8%");
    if (confidence <= 0 || confidence > 1)
      throw fault(`has a confidence of ${confidence}: give one above 0% and up to 100%`);
    return { name, weights: parseMix(name, known), mean: perPeriod(name, mean, year), confidence };
  });
}
