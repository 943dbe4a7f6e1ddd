/** `crossfolio optimize`: today's portfolio. */
import { counted } from "../../csv/wording.ts";
import { CrossfolioError } from "../../data/errors.ts";
import type { Planner } from "../../data/schedule.ts";
import { rowCount, sliceRows, type Table } from "../../data/table.ts";
import type { NetworkSpec } from "../../network/configurations.ts";
import { efficientFrontier } from "../../portfolios/frontier.ts";
import type { Portfolio, PortfolioOptions } from "../../portfolios/types.ts";
import { type Terms, termsOf } from "../../problem/terms.ts";
import { traceCurve } from "../../report/curve.ts";
import { allocate } from "../../strategies/allocate.ts";
import { optionsOf, usesSources, withDefaults } from "../../strategies/table.ts";
import type { AnySpec } from "../../strategies/types.ts";
import { readBytes, writeFile } from "../files.ts";
import type { Flags } from "../flags.ts";
import { datasetsOf } from "../formats/datasets.ts";
import { portfolioFormats } from "../formats/portfolio.ts";
import { readMarkets, riskFreeOf } from "../markets.ts";
import { readAccount } from "../orders.ts";
import { printerFor } from "../output.ts";
import { checkFlags, checkTrainingWindow, chooseKinds, isNetworkSpec, readSpecs } from "../strategies.ts";
import { about, Log, usageError } from "../terminal.ts";

function lastRows(table: Table, window: number | undefined): Table {
  const rows = rowCount(table);
  if (window === undefined) return table;
  if (window <= rows) return sliceRows(table, rows - window, rows);
  throw new CrossfolioError(
    "too-short",
    `--window is ${window}, but the target has ${rows} returns: shorten it`,
  );
}

/** Trains or loads a network, and offers its decision as a strategy, to be scored like any other. */
async function decideByNetwork(
  spec: NetworkSpec | undefined,
  returns: Table,
  flags: Flags,
  log: Log,
): Promise<Planner> {
  const { Network, trainNetwork } = await import("../../network/model.ts");
  const load = (path: string) =>
    readBytes(path).then((bytes) => about(path, () => Network.load(new TextDecoder().decode(bytes))));
  const network =
    flags.loadNetwork === undefined ? trainNetwork(returns, spec) : await load(flags.loadNetwork);
  const { name, window } = network.spec;
  log.note(
    `Network ${name}: trained for ${counted(network.epochs, "epoch")}, decides from the last ${counted(window, "row")}`,
  );
  if (flags.saveNetwork !== undefined) await writeFile(flags.saveNetwork, network.save());
  const { weights } = network.allocate(returns);
  return { name, plan: () => ({ weights, warnings: [] }) };
}

/** `--holdings` sets the current weights of a strategy that takes them. Any other needs it only for its orders. */
function withHoldings(spec: AnySpec, current: Terms["current"]): AnySpec {
  return current && optionsOf(spec.kind).includes("current") ? ({ ...spec, current } as AnySpec) : spec;
}

/** A page is still worth having where the frontier does not exist. */
function frontierForReport(
  returns: Table,
  options: PortfolioOptions,
  portfolio: Portfolio,
  log: Log,
): Portfolio[] | undefined {
  try {
    return traceCurve(returns, options, portfolio);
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
  if (flags.format === "csv" && flags.frontier && (flags.cash ?? flags.holdings) !== undefined) {
    throw usageError(
      "one CSV table cannot hold both the frontier and the orders: ask for one, or use --json",
    );
  }

  const markets = await readMarkets(files, flags, log);
  const { target, periodsPerYear } = markets;
  const spec = (await readSpecs(kinds, flags, markets, log)).at(0);
  const account = await readAccount({ flags, markets, log });
  const terms = { riskFree: riskFreeOf(flags, markets), periodsPerYear };
  const used = lastRows(target, flags.window);

  const builtIn =
    spec && !isNetworkSpec(spec) ? withDefaults(withHoldings(spec, account?.current)) : undefined;
  const strategy = builtIn ?? (await decideByNetwork(spec as NetworkSpec | undefined, used, flags, log));
  const name = "kind" in strategy ? strategy.kind : strategy.name;
  const sources = builtIn && usesSources(builtIn.kind) ? markets.sources : [];
  // A built-in strategy cuts its own window, and its sources' with it.
  const portfolio = allocate(builtIn ? target : used, { strategy, sources, ...terms });
  const limits = {
    ...termsOf(builtIn ?? {}),
    estimator: builtIn?.estimator,
    ...terms,
  };
  const frontier = flags.frontier
    ? efficientFrontier(used, { ...limits, points: flags.frontier })
    : undefined;
  log.warn(portfolio.warnings);

  const outcome = {
    strategy: name,
    assets: target.assets,
    portfolio,
    returns: used,
    options: { ...(builtIn ?? spec), ...terms },
    frontier,
    orders: account?.order(portfolio.weights, termsOf(builtIn ?? {})),
    datasets: datasetsOf(flags),
    warnings: log.warnings,
  };
  await print(portfolioFormats(outcome));
  if (flags.report === undefined) return;
  const { optimizeReport } = await import("../../report/index.ts");
  const curve = frontierForReport(used, limits, portfolio, log);
  await writeFile(flags.report, optimizeReport({ ...outcome, curve, footnotes: log.notes }));
}
