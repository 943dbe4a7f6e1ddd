/** `crossfolio analyze`: the risk of a portfolio that is held already. */
import { CrossfolioError, listNames } from "../../data/errors.ts";
import { Liveness } from "../../data/liveness.ts";
import { rowCount, rowName, sliceRows, type Table } from "../../data/table.ts";
import { isSeries } from "../../problem/terms/tracking.ts";
import { type AnalyzeOptions, analyze } from "../../risks/analyze.ts";
import { analysisView } from "../../views/analysis.ts";
import { factorRisk } from "../../views/factors.ts";
import { readBenchmark } from "../benchmark.ts";
import { type ByName, parseWeights, type Reading } from "../by-asset.ts";
import { fitFactors } from "../factors.ts";
import { readFile } from "../files.ts";
import type { Flags } from "../flags.ts";
import { readAllExposures, readAllGroups } from "../limits.ts";
import { lastRows, readMarkets, riskFreeOf } from "../markets.ts";
import { readAccount } from "../orders.ts";
import { paragraphsOf, printerFor } from "../output.ts";
import { writeReport } from "../report.ts";
import { estimatorOf } from "../strategies.ts";
import { Log, usageError } from "../terminal.ts";
import { readTerms } from "../terms.ts";

async function readWeights(reading: Reading): Promise<ByName> {
  const { flags, log } = reading;
  if (flags.weights !== undefined)
    return readFile(flags.weights, flags, (file) => parseWeights(file, reading));
  const account = await readAccount(reading);
  log.warn(account?.unpriced ?? []);
  return account?.current as ByName;
}

/**
 * The rows from the last of the held assets' first returns to the first of their ends. A return that is missing
 * in between is 0, as the next one spans the gap.
 */
function rowsFor(held: readonly string[], table: Table, log: Log): Table & { end: number } {
  const { values, assets, dates } = table;
  const columns = held.map((asset) => assets.indexOf(asset));
  const dropped = held.filter((_, at) => columns[at] < 0);
  if (dropped.length > 0)
    throw new CrossfolioError(
      "unknown-asset",
      `${listNames(dropped)} was dropped for its gaps: use --missing keep`,
    );
  const isThere = (row: number, column: number): boolean =>
    !Number.isNaN(values[row * assets.length + column]);
  const liveness = new Liveness(table);
  const all = [...Array(rowCount(table)).keys()];
  // Zeros after a delisting would pass for calm.
  const ends = columns.map((column) =>
    liveness.isLive(column, all.length - 1)
      ? all.length
      : all.findLastIndex((row) => isThere(row, column)) + 1 || all.length,
  );
  const end = ends.reduce((first, own) => Math.min(first, own), all.length);
  const rows = all.slice(0, end);
  if (end < all.length) {
    const ended = listNames(held.filter((_, at) => ends[at] === end));
    log.warn([
      {
        code: "early-end",
        message: `the rows end at ${rowName(dates, end - 1)}, with the last return of ${ended}`,
      },
    ]);
  }
  const firsts = columns.map((column) => rows.find((row) => isThere(row, column)) ?? rows.length);
  const start = firsts.reduce((last, first) => Math.max(last, first), 0);
  const youngest = listNames(held.filter((_, at) => firsts[at] === start));
  if (start > rows.length - 2)
    throw new CrossfolioError(
      "too-short",
      `${youngest} has fewer than 2 returns in these rows: leave it out`,
    );
  if (start > 0)
    log.warn([
      {
        code: "late-start",
        message: `the rows start at ${rowName(dates, start)}, with the first return of ${youngest}`,
      },
    ]);
  const gapped = held.filter((_, at) => rows.some((row) => row >= start && !isThere(row, columns[at])));
  if (gapped.length > 0)
    log.warn([
      { code: "missing-as-zero", message: `${listNames(gapped)} lacks some returns, which count as 0` },
    ]);
  const kept = sliceRows(table, start, rows.length);
  return { assets, dates: kept.dates, values: kept.values.map((value) => value || 0), end };
}

export async function run(flags: Flags, files: string[]): Promise<void> {
  const print = printerFor(flags);
  const log = new Log();
  if ((flags.weights ?? flags.holdings) === undefined)
    throw usageError("analyze needs --weights or --holdings");
  if (flags.groupColumn && !flags.groups)
    throw usageError("--group-column needs a file of groups: add --groups");
  const markets = await readMarkets(files, flags, log);
  const reading = { flags, markets, log };
  const weights = await readWeights(reading);
  const benchmark =
    flags.benchmark === undefined ? undefined : await readBenchmark(flags.benchmark as string, reading);
  const series = benchmark && isSeries(benchmark) ? Float64Array.from(benchmark.returns) : undefined;
  const held = Object.keys({ ...weights, ...(series ? {} : benchmark) });
  const used = lastRows(markets.target, flags.window);
  const { end, ...returns } = rowsFor(held, used, log);
  const { decimal, encoding, byFile, expectedReturns } = flags;
  const options: AnalyzeOptions = {
    ...(await readTerms({ ...reading, flags: { decimal, encoding, byFile, expectedReturns } }))({}),
    benchmark: series
      ? { returns: series.slice(-rowCount(used)).slice(end - rowCount(returns), end) }
      : benchmark,
    groups: flags.groups ? await readAllGroups(flags.groups as string[], reading) : undefined,
    exposures: flags.exposures ? await readAllExposures(flags.exposures as string[], reading) : undefined,
    estimator: estimatorOf(flags),
    level: flags.level,
    riskFree: riskFreeOf(flags, markets),
    periodsPerYear: markets.periodsPerYear,
  };
  const analysis = analyze(weights, returns, options);
  log.warn(analysis.warnings);

  const { assets, dates } = returns;
  const model = markets.factors && fitFactors(returns, markets.factors, flags, log);
  const outcome = { assets, analysis, returns, options, model, warnings: log.warnings };
  await print({
    table: () => paragraphsOf(analysisView(outcome)),
    csv: () => [
      ["asset", "weight", "riskContribution"],
      ...assets.map((asset, i) => [asset, analysis.weights[i], analysis.riskContributions[i]]),
    ],
    json: () => ({
      assets,
      periods: rowCount(returns),
      from: dates?.[0],
      to: dates?.at(-1),
      ...analysis,
      factorRisk: factorRisk(outcome, analysis.weights),
      warnings: log.warnings,
    }),
  });
  if (flags.report === undefined) return;
  await writeReport(flags.report, log, ({ analysisReport }, words) =>
    analysisReport({ ...outcome, ...words }),
  );
}
