/** `--market-weights` and `--views`: Black and Litterman's moments, in place of the sample's. */
import { readMembers } from "../csv/weights.ts";
import { CrossfolioError, listNames } from "../data/errors.ts";
import { BELIEF_DEFAULTS } from "../models/beliefs.ts";
import { blackLitterman } from "../models/black-litterman.ts";
import type { EstimatedMoments, FactorModel, Moments } from "../portfolios/types.ts";
import type { Outlook } from "../views/outlook.ts";
import { type Reading, recordOptions } from "./by-asset.ts";
import { labelOf, readFile, type TextFile } from "./files.ts";
import { type Forecast, parseForecasts } from "./forecasts.ts";
import { about } from "./terminal.ts";

/** The file may list more assets than the data has, so only a missing one can show that a name is misspelt. */
function parseMarket(file: TextFile, assets: readonly string[], { markets }: Reading): number[] {
  const listed = readMembers(file.text, recordOptions(file, markets));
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

/** Gives the posterior on the covariance of `risk`, and the means behind it. */
export async function readPosterior(
  risk: Moments | FactorModel,
  assets: readonly string[],
  riskFree: number | undefined,
  reading: Reading,
): Promise<{ posterior: Moments; outlook: Outlook }> {
  const { flags } = reading;
  const { tau = BELIEF_DEFAULTS.tau, marketRiskAversion: riskAversion = BELIEF_DEFAULTS.riskAversion } =
    flags;
  const path = flags.marketWeights as string;
  const marketWeights = await readFile(path, flags, (file) => parseMarket(file, assets, reading));
  const forecasts =
    flags.views === undefined
      ? []
      : await readFile(flags.views, flags, (file) => parseForecasts(file, assets, reading));

  const options = { marketWeights, riskAversion, tau, riskFree, assumeValid: true };
  const prior = about(labelOf(path), () => blackLitterman(risk, options));
  const views = forecasts.map(({ name: _, ...view }) => view);
  const posterior =
    flags.views === undefined
      ? prior
      : about(labelOf(flags.views), () => blackLitterman(risk, { ...options, views }));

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
  return { posterior, outlook };
}
