/** Combinatorially symmetric cross-validation, after Maggiolo and Szehr (2023). */

import { checkBoolean, checkChoice, checkInteger, checkOptions, invalidOption } from "../data/checks.ts";
import type { WarningCode } from "../data/codes.ts";
import { CrossfolioError, listNames, type Warning } from "../data/errors.ts";
import { control, phrase, worded } from "../data/message.ts";
import { monthsOf } from "../data/months.ts";
import { deriveSeed } from "../data/random.ts";
import { type Returns, rowCount, rowName } from "../data/table.ts";
import { CONTROLS, checkCallback, checkControls } from "../pool/progress.ts";
import { MAX_WORKERS } from "../pool/routine.ts";
import { coreCount } from "../pool/threads.ts";
import { checkPeriodsPerYear } from "../portfolios/inputs.ts";
import type { Terms } from "../problem/terms.ts";
import { checkDatasets, MAX_SOURCES } from "../transfer/datasets.ts";
import { conclusionsOf, costConclusion } from "./conclusions.ts";
import { drawPortfolios, tryOut } from "./draws.ts";
import { eligibilityChanges, leftOutWarnings, survivorConclusions, withEligibility } from "./eligibility.ts";
import { isTrained, type Job, needsSources, type Outcome, type Study } from "./jobs.ts";
import { type Lineup, lineUp } from "./lineup.ts";
import { paceOf } from "./pace.ts";
import { runStudy } from "./run.ts";
import { checkBlocks, splitCount, splitName, splitOf } from "./splits.ts";
import { summariseStudy } from "./summary.ts";
import { factorsOf, nameCost } from "./terms.ts";
import type { CscvOptions, RasCscvOptions, StrategyResult, StudyOptions, StudyResult } from "./types.ts";
import {
  blocksOf,
  copyRows,
  droppedFrom,
  type Enrolment,
  enrol,
  rowsOf,
  tableOf,
  toUniverse,
} from "./universe.ts";

const OPTIONS = [
  "strategies",
  "blocks",
  "window",
  "cost",
  "factors",
  "missing",
  "seed",
  "periodsPerYear",
  "workers",
  "runner",
  ...CONTROLS,
];
/** Portfolios x splits x strategies: 17 times the paper's whole study. Summing them up takes most of 1 GB. */
const MAX_RUNS = 1_000_000;
const UNDATED_DAYS_A_YEAR = 252;

/** What the two kinds of study have in common, checked. */
interface Preparation extends Enrolment, Lineup, Pick<Study, "blocks"> {
  /** The assets that were passed. */
  listed: readonly string[];
  extras: Pick<Study, "cost" | "factors" | "rowsInMonth">;
  seed: number;
  workers: number;
  periodsPerYear: number;
}

function prepare(returns: Returns, name: string, portfolios: number, options: StudyOptions): Preparation {
  checkControls(options);
  checkCallback("runner", options.runner, "what studyFolder or redisQueue returns");
  const blockCount = checkBlocks(options.blocks ?? 4);
  const seed = checkInteger("seed", options.seed ?? 1, 0, 2 ** 32 - 1);
  const workers = checkInteger("workers", options.workers ?? coreCount(), 0, MAX_WORKERS);
  const all = toUniverse(returns, name);
  const dropped = droppedFrom(returns);
  const missing = options.missing ?? (dropped.length > 0 ? "drop-assets" : "keep");
  const isOfSurvivors = checkChoice("missing", missing, ["keep", "drop-assets"]) === "drop-assets";
  const periodsPerYear = checkPeriodsPerYear(options.periodsPerYear, all.dates) ?? UNDATED_DAYS_A_YEAR;
  const pace = paceOf(all.dates, periodsPerYear);
  const { rowsInMonth } = pace;
  const window = checkInteger("window", options.window ?? pace.window, 2);
  const { strategies, fits } = lineUp(
    { ...pace, window },
    { assets: all.assets, dropped },
    options.strategies,
  );

  const cost = nameCost(options.cost, all.assets, dropped);
  const factors = options.factors === undefined ? undefined : factorsOf(all, options.factors, strategies);

  const runs = portfolios * splitCount(blockCount) * strategies.length;
  if (runs > MAX_RUNS) {
    const fault = `${runs} runs (portfolios x splits x strategies) exceed the limit of ${MAX_RUNS}`;
    throw new CrossfolioError("too-large", `${fault}: use fewer portfolios, blocks or strategies`);
  }
  // What is trained on a month must not see another block. A rolling window fits nothing, and may.
  const ownWindow = Math.max(window, ...strategies.filter(isTrained).map((strategy) => strategy.window));
  const history = Math.max(...strategies.map((strategy) => strategy.window));
  const blocks = blocksOf(
    monthsOf(rowsOf(all), all.dates, rowsInMonth && Math.round(rowsInMonth)),
    blockCount,
    ownWindow,
    history,
  );
  const enrolment = enrol(all, name, blocks, { isOfSurvivors, leftOut: [...dropped] });
  // What is absent leaves a study the fingerprint that it had in format 1.
  const extras = { ...(cost && { cost }), ...(factors && { factors }), ...(rowsInMonth && { rowsInMonth }) };
  return {
    ...enrolment,
    extras,
    listed: all.assets,
    strategies,
    fits,
    blocks,
    seed,
    workers,
    periodsPerYear,
  };
}

function warningsOf(results: readonly StrategyResult[]): Warning[] {
  const warnings: Warning[] = [];
  const warn = (code: WarningCode, names: readonly string[], what: string): void => {
    if (names.length > 0) warnings.push({ code, message: `${what}: ${listNames(names)}` });
  };
  const namesOf = (chosen: readonly StrategyResult[]): string[] => chosen.map(({ strategy }) => strategy);
  // 1/N can lose everything in a day only if some asset does.
  const hint =
    results[0].diverged > 0 ? " (even 1/N was ruined: give returns as fractions, 0.01 for 1%)" : "";
  warn(
    "diverged",
    namesOf(results.filter(({ diverged }) => diverged > 0)),
    `some runs diverged and count as a Sharpe ratio of -1${hint}`,
  );
  warn(
    "leaking",
    namesOf(results.filter(({ leaking }) => leaking)),
    "stopping on the test blocks biases the scores upward",
  );
  return warnings;
}

const letsLimitsGiveWay = ({ relax, soft, groups = [], exposures = [], maxRisk = [] }: Terms): boolean =>
  Boolean(relax?.length || soft) ||
  [...groups, ...exposures, ...maxRisk].some(({ price }) => price !== undefined);

function monthlyWarnings(study: Study, talliesOf: (job: Job) => Outcome[1]): Warning[] {
  const { strategies, portfolios, blocks } = study;
  const months = portfolios.length * blocks.reduce((total, block) => total + block.months.length, 0);
  return strategies.flatMap(({ name, ...terms }, strategy): Warning[] => {
    let [unmet, unproved] = [0, 0];
    const missed = new Set<string>();
    for (const portfolio of portfolios.keys()) {
      for (const tally of talliesOf([portfolio, strategy, 0]) ?? []) {
        unmet += tally[4] ?? 0;
        unproved += tally[5] ?? 0;
        for (const limit of tally[6] ?? []) missed.add(limit);
      }
    }
    const often = (count: number): string => `in ${count} of its portfolios' ${months} months`;
    const message =
      letsLimitsGiveWay(terms as Terms) && missed.size > 0
        ? `the limits of ${name} gave way ${often(unmet)}: ${listNames([...missed])}`
        : `${name} could not meet its limits ${often(unmet)}, as assets had left or had no price, or weights had drifted: where it found no nearer weights, it kept its eligible holdings, and the rest in cash`;
    const stopped = phrase`the search of ${name} ended before its proof ${often(unproved)}: raise ${control("maxNodes")} to search further`;
    const warnings: Warning[] = unmet > 0 ? [{ code: "limit-missed", message }] : [];
    return unproved > 0 ? [...warnings, { code: "unproved", ...worded(stopped) }] : warnings;
  });
}

async function conduct(
  preparation: Preparation,
  study: Study,
  warnings: readonly Warning[],
  options: StudyOptions,
): Promise<StudyResult> {
  const { fits, workers, leftOut, periodsPerYear } = preparation;
  const { universe, blocks, portfolios, cost = 0 } = study;
  const { talliesOf, warnings: ofRunner } = await runStudy(study, fits, { ...options, workers });
  const splits = Array.from({ length: splitCount(blocks.length) }, (_, split) =>
    splitOf(blocks.length, split),
  );
  const summary = await summariseStudy(study, splits, talliesOf, periodsPerYear, options.signal);
  return {
    ...summary,
    conclusions: [
      ...conclusionsOf(summary.results, summary.pbo),
      costConclusion(cost, summary.results),
      ...survivorConclusions(preparation),
    ],
    portfolios: portfolios.map(({ assets }) => ({ assets: assets.map((asset) => universe.assets[asset]) })),
    splits: splits.map(splitName),
    blocks: blocks.map(({ start, end, months }) => ({
      from: rowName(universe.dates, start),
      to: rowName(universe.dates, end - 1),
      months: months.length,
    })),
    assetsUsed: universe.assets.length,
    assetsLeftOut: leftOut,
    census: eligibilityChanges(study, preparation),
    periodsPerYear,
    cost,
    warnings: [
      ...warnings,
      ...ofRunner,
      ...leftOutWarnings(preparation),
      ...warningsOf(summary.results),
      ...monthlyWarnings(study, talliesOf),
    ],
  };
}

/**
 * Cross-validates strategies on one portfolio. Time is cut into blocks of months, and each half of the blocks
 * serves once for training and once for testing. Weights are set monthly from earlier rows.
 * @param returns - Simple returns, daily or coarser, periods x assets. NaN is a missing return.
 * @returns Yearly figures on log returns, with 1/N first.
 * @example
 * const returns = Array.from({ length: 1260 }, () => [0, 0, 0].map(() => 0.02 * (Math.random() - 0.49)));
 * (await cscv(returns, { strategies: ["min-variance"] })).conclusions;
 */
export async function cscv(returns: Returns, options: CscvOptions = {}): Promise<StudyResult> {
  checkOptions("cscv", options, [...OPTIONS, "sources", "pairs", "sameDaySources"]);
  const preparation = prepare(returns, "returns", 1, options);
  const { universe, strategies, blocks, seed } = preparation;
  const sameDaySources = checkBoolean("sameDaySources", options.sameDaySources ?? false);
  const whole = { assets: universe.assets.map((_, column) => column), sources: [], seed: deriveSeed(seed) };
  const { sources, warnings } = checkDatasets(tableOf(universe, whole.assets), options.sources ?? [], {
    pairs: options.pairs,
    listed: preparation.listed,
  });
  if (sources.length > 0 && !strategies.some(needsSources)) {
    throw new CrossfolioError(
      "sources",
      "none of the strategies uses sources: add transfer, or leave them out",
    );
  }
  // A study outlasts its call, and must not see later changes to what it was given.
  const copies = sources.map((source) => copyRows(source, [{ start: 0, end: rowCount(source) }]));
  const setting = withEligibility(
    { universe, strategies, blocks, ...preparation.extras, sources: copies, sameDaySources },
    preparation,
  );
  tryOut(setting, strategies, whole);
  return conduct(preparation, { ...setting, portfolios: [whole] }, warnings, options);
}

function checkSizes(sizes: readonly number[]): number[] {
  if (!Array.isArray(sizes) || sizes.length === 0 || new Set(sizes).size < sizes.length) {
    throw invalidOption("sizes", "a list of different numbers", sizes);
  }
  return sizes.map((size) => checkInteger("each of sizes", size, 2));
}

/**
 * Runs `cscv` on many portfolios drawn at random from a universe, so that the verdict does not hang on one choice
 * of assets. The result is bit-identical for any number of workers.
 * @param returns - Simple returns of the universe, daily or coarser, periods x assets. NaN is a missing return.
 * @example
 * const universe = Array.from({ length: 1260 }, () => Array.from({ length: 30 }, () => 0.02 * (Math.random() - 0.49)));
 * (await rasCscv(universe, { sizes: [5, 10], portfolios: 20 })).conclusions;
 */
export async function rasCscv(returns: Returns, options: RasCscvOptions = {}): Promise<StudyResult> {
  checkOptions("rasCscv", options, [...OPTIONS, "sizes", "portfolios", "sourceCount"]);
  const sizes = checkSizes(options.sizes ?? [5, 10, 20]);
  const portfolios = checkInteger("portfolios", options.portfolios ?? 100, 1);
  const sourceCount = checkInteger("sourceCount", options.sourceCount ?? 5, 1, MAX_SOURCES);
  const preparation = prepare(returns, "the universe", sizes.length * portfolios, options);
  const { universe, strategies, blocks, seed } = preparation;
  // Drawn sources close when the target does, so their last day is known in time.
  const setting = withEligibility(
    { universe, strategies, blocks, ...preparation.extras, sources: [], sameDaySources: true },
    preparation,
  );
  const { draws, warnings } = await drawPortfolios(
    setting,
    { sizes, portfolios, sourceCount, seed },
    options.signal,
  );
  return conduct(preparation, { ...setting, portfolios: draws }, warnings, options);
}
