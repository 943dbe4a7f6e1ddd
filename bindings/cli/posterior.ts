/** `--market-weights` and `--views`: `optimize` on Black and Litterman's moments, in place of the sample's. */
import { CrossfolioError, listNames } from "../data/errors.ts";
import { BELIEF_DEFAULTS } from "../models/beliefs.ts";
import { blackLitterman } from "../models/black-litterman.ts";
import { moments } from "../portfolios/moments.ts";
import type { EstimatedMoments } from "../portfolios/types.ts";
import { type Allocation, allocate } from "../strategies/allocate.ts";
import type { FittedRows } from "../strategies/fitted-rows.ts";
import { takesMoments } from "../strategies/on-moments.ts";
import { STRATEGY_NAMES } from "../strategies/table.ts";
import type { AllocateOptions } from "../strategies/today.ts";
import type { AnySpec, Strategy } from "../strategies/types.ts";
import type { Outlook } from "../views/outlook.ts";
import { listedAssets, type Reading } from "./by-asset.ts";
import { labelOf, readFile } from "./files.ts";
import { type Flags, flagName } from "./flags.ts";
import { type Forecast, parseForecasts } from "./forecasts.ts";
import { about, usageError } from "./terminal.ts";

/** @param kind - Absent for a saved network. */
export function checkPosteriorFlags(kind: string | undefined, flags: Flags): void {
  if (flags.marketWeights === undefined) {
    const stray = (["views", "tau", "marketRiskAversion"] as const).find((key) => flags[key] !== undefined);
    if (stray) throw usageError(`${flagName(stray)} needs the market to start from: add --market-weights`);
  } else if (kind === undefined || !takesMoments(kind)) {
    const takers = STRATEGY_NAMES.filter(takesMoments).join(", ");
    throw usageError(`--market-weights has no meaning for ${kind ?? "a saved network"}: it is for ${takers}`);
  }
}

/** The file may list more assets than the data has, so only a missing one can show that a name is misspelt. */
function parseMarket(text: string, assets: readonly string[], reading: Reading): number[] {
  const listed = listedAssets(text, "weight", reading);
  const missing = assets.filter((asset) => !Object.hasOwn(listed, asset));
  if (missing.length === 0) return assets.map((asset) => listed[asset]);
  throw new CrossfolioError(
    "unknown-asset",
    `no weight is given for ${listNames(missing)}: write 0 if the market has none`,
  );
}

function meanOf({ weights }: Forecast, { mean, assets = [] }: EstimatedMoments): number {
  return assets.reduce(
    (total, asset, i) => total + (Object.hasOwn(weights, asset) ? weights[asset] * mean[i] : 0),
    0,
  );
}

/** Gives the portfolio, the means behind it, and the same rows, whose `solve` now works on the posterior. */
export async function decideOnPosterior(
  sample: FittedRows,
  { strategy, riskFree, periodsPerYear }: AllocateOptions,
  reading: Reading,
): Promise<{ portfolio: Allocation; fitted: FittedRows; outlook: Outlook }> {
  const { flags } = reading;
  const { tau = BELIEF_DEFAULTS.tau, marketRiskAversion: riskAversion = BELIEF_DEFAULTS.riskAversion } =
    flags;
  const { window: _, ...spec } = strategy as AnySpec;
  const rows = sample.eligibleRows();
  const { assets } = rows;
  const path = flags.marketWeights as string;
  const marketWeights = await readFile(path, flags, (text) => parseMarket(text, assets, reading));
  const forecasts =
    flags.views === undefined
      ? []
      : await readFile(flags.views, flags, (text) => parseForecasts(text, assets, reading));

  const risk = moments(rows, { estimator: spec.estimator });
  const options = { marketWeights, riskAversion, tau, riskFree, assumeValid: true };
  const prior = about(labelOf(path), () => blackLitterman(risk, options));
  const views = forecasts.map(({ name: _, ...view }) => view);
  const posterior =
    flags.views === undefined
      ? prior
      : about(labelOf(flags.views), () => blackLitterman(risk, { ...options, views }));

  const fitted: FittedRows = {
    ...sample,
    solve: (given, optimize) =>
      sample.solve(given, (_, cut) => optimize(posterior, { ...cut, estimator: undefined })),
  };
  const [portfolio] = fitted.solve(spec, (input, cut) => [
    allocate(input, { strategy: cut as Strategy, riskFree, periodsPerYear }),
  ]);
  const outlook = {
    riskAversion,
    tau,
    assets,
    implied: prior.mean,
    blended: posterior.mean,
    views: forecasts.map((view) => ({
      name: view.name,
      mean: view.mean,
      confidence: view.confidence ?? BELIEF_DEFAULTS.confidence,
      implied: meanOf(view, prior),
      blended: meanOf(view, posterior),
    })),
  };
  return {
    portfolio: { ...portfolio, warnings: [...sample.warnings, ...portfolio.warnings] },
    fitted,
    outlook,
  };
}
