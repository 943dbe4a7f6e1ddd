/** From checked datasets and a timetable to the run that a strategy follows, for `backtest` and `allocate`. */

import { invalidOption } from "../data/checks.ts";
import { CrossfolioError, listNames, type Warning } from "../data/errors.ts";
import { Liveness } from "../data/liveness.ts";
import { control, partsOf, phrase, worded } from "../data/message.ts";
import { isTable, type Returns, rowName, type Span, type Table } from "../data/table.ts";
import { DatedInput, isKnown, Timeline } from "../decisions/dated.ts";
import { factorsFor } from "../decisions/factors.ts";
import { type Market, marketOf, restricted, withoutWindow } from "../decisions/market.ts";
import type { Policy, Run } from "../decisions/protocol.ts";
import { type Datasets, datasetName } from "../transfer/datasets.ts";
import { Source, sharedMarket } from "../transfer/sources.ts";
import { checkSourceCount, termsOfPolicy } from "./policies.ts";
import { checkTakesFactors } from "./risk-model.ts";
import { holdableBy } from "./scope.ts";
import { fitsNothing, usesSources } from "./table.ts";
import type { AnySpec, Strategy } from "./types.ts";

/** Tables beside the returns, matched to them by date or else row for row. */
export interface DatedData {
  /** Marks the assets that may be held with anything but 0 or NaN. Their history from before they joined counts. */
  universe?: Table;
  /** The factors' returns. Each decision of an optimizer then fits a factor model on its window and eligible assets. */
  factors?: Returns;
}

export interface Timetable extends Omit<Run, "target" | "windows" | "factors"> {
  /** Rows between the last that a decision sees and its trades. */
  lag: number;
  /** Without one, fits start at the latest listing that the first decision knows. */
  window: number | undefined;
  /** Whether a decision may use the source rows that are dated on its own last day. */
  sameDaySources: boolean;
}

export interface Preparation {
  run: Run;
  /** None, unless the strategy borrows from them. */
  sources: Source[];
  /** For each decision, as in `Decision`. */
  eligible: (readonly number[])[];
  spec: AnySpec | undefined;
  warnings: Warning[];
}

/** @returns With `unfitted`, the target as a rule that fits nothing sees it, such as a benchmark's weights. */
export function prepareRun(
  datasets: Datasets,
  strategy: Strategy,
  spec: AnySpec | undefined,
  data: DatedData,
  timetable: Timetable,
): Preparation & { unfitted: Market } {
  const { rows, lag, window, sameDaySources, riskFree, interval, periodsPerYear } = timetable;
  const tables = [datasets.target, ...datasets.sources];
  const [liveness, ...theirs] = tables.map((table, index) => new Liveness(table, datasetName(index)));
  const needsNoWindow = window === undefined && fitsNothing(spec?.kind);
  const own = marketOf(datasets.target, liveness, lag);
  const unfitted = window === undefined ? withoutWindow(own, liveness) : own;
  let origin: Origin | undefined;
  if (needsNoWindow)
    origin =
      interval === undefined ? assessedRows(liveness, datasets.target, rows[0]) : { start: 0, warnings: [] };
  else if (window === undefined) origin = liveness.commonStart(rows[0] - lag);
  const windows = rows.map((row): Span => {
    const end = row - lag;
    return { start: origin?.start ?? Math.max(0, end - (window as number)), end };
  });
  const warnings = [...datasets.warnings, ...(origin?.warnings ?? [])];
  if (!needsNoWindow && origin?.warnings.length === 0)
    warnings.push(...lateListings(liveness, datasets.target, windows));
  if (interval === undefined) warnings.push(...unpricedWarnings(own, windows[0]));

  const borrows = spec !== undefined && usesSources(spec.kind);
  if (borrows) checkSourceCount(spec, datasets.sources.length);
  const sources = (borrows ? datasets.sources : []).map((table, index) => {
    const source = new Source(datasets.target, marketOf(table, theirs[index]), sameDaySources);
    if (!origin) return source;
    const own = theirs[index].commonStart(source.rowsFor(windows[0]).end);
    source.startAt({ target: origin.start, source: own.start });
    for (const warning of own.warnings)
      warnings.push({ ...warning, ...worded(phrase`in ${datasetName(index + 1)}, ${partsOf(warning)}`) });
    return source;
  });
  const listed = needsNoWindow ? unfitted : borrows ? sharedMarket(own, sources) : own;
  const target = admitting(listed, spec ?? termsOfPolicy(strategy), data);
  const eligible = windows.map((span) => target.eligible(span));
  if (data.factors !== undefined && typeof strategy !== "function" && !termsOfPolicy(strategy))
    checkTakesFactors(spec);
  const factors = data.factors === undefined ? undefined : factorsFor(datasets.target, data.factors);
  // Spelled out: to spread an object and add to it takes over a microsecond, and slows those who read it.
  const run = {
    target,
    rows,
    windows,
    riskFree,
    interval,
    periodsPerYear,
    factors,
    sharesFactors: timetable.sharesFactors,
    statedYear: timetable.statedYear,
    relax: timetable.relax,
    benchmark: timetable.benchmark,
    cost: timetable.cost,
    band: timetable.band,
    wantsForecasts: timetable.wantsForecasts,
  };
  return { run, sources, eligible, spec, unfitted, warnings };
}

/** Leaves out the assets that are not in the universe at a decision, or that have no forecast then. */
function admitting(market: Market, spec: Policy["terms"], { universe }: DatedData): Market {
  let own = market;
  if (universe !== undefined) {
    if (!isTable(universe)) throw invalidOption("universe", "a table { values, assets, dates }", universe);
    const members = new DatedInput("universe", universe, "zero", market.table);
    own = restricted(
      own,
      ({ end }) => members.at(end),
      (mark) => mark !== 0,
    );
  }
  if (!isTable(spec?.expectedReturns)) return own;
  const forecasts = new DatedInput("expectedReturns", spec.expectedReturns, "missing", market.table);
  return restricted(own, ({ end }) => forecasts.at(end), isKnown);
}

type Origin = ReturnType<Liveness["commonStart"]>;

/** Today's weights of a rule that fits nothing are scored on the rows that all live assets have, and on two at least. */
function assessedRows(liveness: Liveness, { assets, dates }: Table, end: number): Origin {
  const latest = liveness.latestHistory(end);
  const start = Math.max(0, Math.min(latest.start, end - 2));
  const message = `the mean and the volatility are of the ${end - start} rows from ${rowName(dates, start)}, as ${assets[latest.column]} has no longer unbroken history`;
  return { start, warnings: start > 0 ? [{ code: "late-start", message }] : [] };
}

function unpricedWarnings({ table, unpriced }: Market, window: Span): Warning[] {
  const names = unpriced(window).map((column) => table.assets[column]);
  if (names.length === 0) return [];
  const fault = `there is no price for ${listNames(names)} at ${rowName(table.dates, window.end - 1)}`;
  return [
    {
      code: "unpriced",
      message: `${fault}, so none is bought or sold, and the rest is chosen around what is held`,
    },
  ];
}

/** Windows that expand from one row never cover an asset that lists, or comes back, after it. */
function lateListings(liveness: Liveness, { assets }: Table, windows: readonly Span[]): Warning[] {
  if (!liveness.hasGaps) return [];
  const late = assets.filter((_, column) =>
    windows.some((window) => liveness.isLive(column, window.end - 1) && !liveness.covers(column, window)),
  );
  const fix = phrase`with ${control("window")}, each joins once it has that many rows`;
  const message = phrase`fits start at the first row, so assets that list or resume later never join (${listNames(late)}): ${fix}`;
  return late.length > 0 ? [{ code: "late-start", ...worded(message) }] : [];
}

/** The names of the assets that some decision may not hold, by the reason. */
export function leftOut({ run, sources, eligible, spec }: Preparation): Record<"absent" | "stale", string[]> {
  const { assets } = run.target.table;
  if (eligible.every((own) => own.length === assets.length)) return { absent: [], stale: [] };
  const [isAbsent, isStale] = [new Uint8Array(assets.length), new Uint8Array(assets.length)];
  const timeline = new Timeline(run.target.table);
  eligible.forEach((own, k) => {
    if (own.length === assets.length || own === eligible[k - 1]) return;
    const window = run.windows[k];
    const columns =
      spec?.benchmark || spec?.current
        ? holdableBy(timeline.at(spec, window.end), run.target, { window, eligible: own })
        : own;
    const isListed = (column: number): boolean =>
      run.target.covers(column, window) &&
      sources.every((one) => one.market.covers(column, one.rowsFor(window)));
    for (let column = 0, next = 0; column < assets.length; column++) {
      if (next < columns.length && columns[next] === column) next++;
      else if (run.target.admits?.(column, window) ?? true)
        (isListed(column) ? isStale : isAbsent)[column] = 1;
    }
  });
  return { absent: assets.filter((_, i) => isAbsent[i]), stale: assets.filter((_, i) => isStale[i]) };
}

export function noEligibleError({ admits }: Market, areSomeAbsent: boolean): CrossfolioError {
  if (admits)
    return new CrossfolioError(
      "empty",
      "no asset is in the universe, has a forecast, and has prices over a whole window: check their dates and names",
    );
  if (!areSomeAbsent) {
    const fault = "every asset's returns are 0 on over half of the rows, so there is no risk to weigh";
    return new CrossfolioError("all-constant", `${fault}: check the data`);
  }
  return new CrossfolioError(
    "empty",
    phrase`no asset has prices that move over a whole window: shorten ${control("window")}, or check the data`,
  );
}

/** @param when - Such as "in some windows ". */
export function staleWarnings(names: readonly string[], when = ""): Warning[] {
  if (names.length === 0) return [];
  const fault = `${when}the returns of ${listNames(names)} are 0 on over half of the rows`;
  const message = phrase`${fault}, so the weight is 0: a stale price only looks riskless. To hold cash, give ${control("budget")}`;
  return [{ code: "constant-asset", ...worded(message) }];
}
