/** `crossfolio optimize`: today's portfolio. */

import { CrossfolioError } from "../../data/errors.ts";
import type { NetworkSpec } from "../../data/networks.ts";
import { rowCount } from "../../data/table.ts";
import { efficientFrontier } from "../../portfolios/frontier.ts";
import type { Portfolio } from "../../portfolios/types.ts";
import { traceCurve } from "../../report/curve.ts";
import type { RiskOptions } from "../../risks/optimize.ts";
import { allocate } from "../../strategies/allocate.ts";
import { type FittedRows, fittedRows, weighingOf } from "../../strategies/fitted-rows.ts";
import { mandateOf, withDefaults } from "../../strategies/spec.ts";
import type { Strategy } from "../../strategies/types.ts";
import type { Flags } from "../flags.ts";
import { datasetsOf } from "../formats/datasets.ts";
import { portfolioFormats } from "../formats/portfolio.ts";
import { lastRows, readMarkets, riskFreeOf, sourcesFor } from "../markets.ts";
import {
  checkModelFlags,
  type Decided,
  decideOnModel,
  modelFlag,
  poolsViews,
  withLoadings,
} from "../models.ts";
import { readAccount, withCapital, withHoldings } from "../orders.ts";
import { printerFor } from "../output.ts";
import { readPooling } from "../pooling.ts";
import { writeReport } from "../report.ts";
import { checkFlags, checkTrainingWindow, chooseKinds, isNetworkSpec, readSpecs } from "../strategies.ts";
import { Log, usageError } from "../terminal.ts";

/** A page is still worth having where the frontier does not exist. */
function frontierForReport(
  fitted: FittedRows,
  options: RiskOptions,
  portfolio: Portfolio,
  log: Log,
): Portfolio[] | undefined {
  try {
    return fitted.solve(options, (rows, cut) => traceCurve(rows, cut, portfolio));
  } catch (error) {
    if (!(error instanceof CrossfolioError)) throw error;
    log.note(`The report has no frontier: ${error.message}`);
  }
}

export async function run(flags: Flags, files: string[]): Promise<void> {
  const print = printerFor(flags);
  const log = new Log();
  const kinds =
    flags.loadNetwork === undefined ? chooseKinds(flags, [flags.source ? "transfer" : "max-sharpe"]) : [];
  if (kinds.length > 1)
    throw usageError(`optimize takes one strategy, got ${kinds.join(", ")}: backtest compares several`);
  checkFlags(kinds, flags, log, "a saved network");
  checkTrainingWindow(kinds, flags);
  checkModelFlags(kinds[0], flags);
  if (flags.format === "csv" && flags.frontier && (flags.cash ?? flags.holdings) !== undefined) {
    throw usageError(
      "one CSV table cannot hold both the frontier and the orders: ask for one, or use --json",
    );
  }

  const markets = await readMarkets(files, flags, log);
  const { target, periodsPerYear } = markets;
  const account = await readAccount({ flags, markets, log });
  const spec = (await readSpecs(kinds, { flags: withCapital(flags, account), markets, log })).at(0);
  const terms = { riskFree: riskFreeOf(flags, markets), periodsPerYear };
  const used = lastRows(target, flags.window);

  const builtIn = spec && !isNetworkSpec(spec) ? withDefaults(withHoldings(spec, account)) : undefined;
  const network = builtIn
    ? undefined
    : await (await import("../network.ts")).networkPolicy(spec as NetworkSpec | undefined, flags, log);
  const name = builtIn?.kind ?? (network?.name as string);
  const request = {
    strategy: (builtIn ?? { ...network, current: account?.current }) as Strategy,
    ...sourcesFor(builtIn?.kind, markets),
    ...terms,
  };
  // A built-in strategy cuts its own window, and its sources' with it.
  const returns = builtIn ? target : used;
  const { probabilities, pooled } = poolsViews(builtIn?.kind, flags)
    ? await readPooling(fittedRows(returns, request), { flags, markets, log })
    : {};
  if (builtIn && probabilities) builtIn.probabilities = probabilities;
  const { portfolio, fitted, outlook, model }: Decided =
    modelFlag(flags) === undefined
      ? { portfolio: allocate(returns, request), fitted: fittedRows(returns, request) }
      : await decideOnModel(fittedRows(returns, request), request, { flags, markets, log });
  await network?.keep();
  const mandate = builtIn ? mandateOf(builtIn) : {};
  const limits = {
    ...mandate,
    ...(builtIn && weighingOf(builtIn, rowCount(fitted.rows))),
    risk: builtIn?.risk,
    ...terms,
  };
  const frontier = flags.frontier
    ? fitted.solve({ ...limits, points: flags.frontier }, efficientFrontier)
    : undefined;
  log.warn(portfolio.warnings);

  const outcome = {
    strategy: name,
    assets: target.assets,
    portfolio,
    returns: fitted.rows,
    options: { ...(builtIn ?? spec), ...terms },
    frontier,
    outlook,
    pooled,
    model,
    orders: account?.order(portfolio.weights, {
      fitted,
      options: {
        ...limits,
        exposures: model && limits.exposures ? withLoadings(limits.exposures, model) : limits.exposures,
      },
    }),
    datasets: datasetsOf(flags),
    warnings: log.warnings,
  };
  await print(portfolioFormats(outcome));
  if (flags.report === undefined) return;
  const curve = frontierForReport(fitted, limits, portfolio, log);
  await writeReport(
    flags.report,
    log,
    ({ optimizeReport }, words) => optimizeReport({ ...outcome, curve, ...words }),
    outcome.datasets,
  );
}
