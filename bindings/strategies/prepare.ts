/** From checked datasets and a timetable to the run that a strategy follows, for `backtest` and `allocate`. */
import { CrossfolioError, listNames, type Warning } from "../data/errors.ts";
import { Liveness } from "../data/liveness.ts";
import { control, partsOf, phrase, worded } from "../data/message.ts";
import { rowName, type Span, type Table } from "../data/table.ts";
import { type Market, marketOf, withoutWindow } from "../decisions/market.ts";
import type { Policy, Run } from "../decisions/protocol.ts";
import { type Datasets, datasetName } from "../transfer/datasets.ts";
import { Source, sharedMarket } from "../transfer/sources.ts";
import type { Engine } from "./engine.ts";
import { holdableBy } from "./holdable.ts";
import { builtInPolicy, checkSourceCount, foreignPolicy, functionPolicy } from "./policies.ts";
import { fitsNothing, usesSources } from "./table.ts";
import type { AnySpec, Strategy } from "./types.ts";

export interface Timetable extends Omit<Run, "target" | "windows"> {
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
  /** The same, with any money fund that the strategy's terms hold. */
  holdable: (readonly number[])[];
  warnings: Warning[];
}

/** @returns With `unfitted`, the target as a rule that fits nothing sees it, such as a benchmark's weights. */
export function prepareRun(
  datasets: Datasets,
  spec: AnySpec | undefined,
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
  const target = needsNoWindow ? unfitted : borrows ? sharedMarket(own, sources) : own;
  const eligible = windows.map((span) => target.eligible(span));
  const widen = holdableBy(spec, target);
  const holdable = widen ? windows.map((span, k) => widen(span, eligible[k])) : eligible;
  // Spelled out: to spread an object and add to it takes over a microsecond, and slows those who read it.
  const run = { target, rows, windows, riskFree, interval, periodsPerYear };
  return { run, sources, eligible, holdable, unfitted, warnings };
}

type Origin = ReturnType<Liveness["commonStart"]>;

/** Today's weights of a rule that fits nothing are scored on the rows that all live assets have, and on two at least. */
function assessedRows(liveness: Liveness, { assets, dates }: Table, end: number): Origin {
  const latest = liveness.latestStretch(end);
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

export function policyOf(
  strategy: Strategy,
  spec: AnySpec | undefined,
  { sources }: Preparation,
  engine: Engine,
): Policy {
  if (spec) return builtInPolicy(spec, sources, engine);
  return typeof strategy === "function" ? functionPolicy(strategy) : foreignPolicy(strategy as Policy);
}

/** The names of the assets that some decision may not hold, by the reason. */
export function leftOut({ run, sources, holdable }: Preparation): Record<"absent" | "stale", string[]> {
  const { assets } = run.target.table;
  const [isAbsent, isStale] = [new Uint8Array(assets.length), new Uint8Array(assets.length)];
  holdable.forEach((columns, k) => {
    if (columns.length === assets.length || columns === holdable[k - 1]) return;
    const window = run.windows[k];
    const isListed = (column: number): boolean =>
      run.target.covers(column, window) &&
      sources.every((one) => one.market.covers(column, one.rowsFor(window)));
    for (let column = 0, next = 0; column < assets.length; column++) {
      if (next < columns.length && columns[next] === column) next++;
      else (isListed(column) ? isStale : isAbsent)[column] = 1;
    }
  });
  return { absent: assets.filter((_, i) => isAbsent[i]), stale: assets.filter((_, i) => isStale[i]) };
}

export function noEligibleError(areSomeAbsent: boolean): CrossfolioError {
  if (!areSomeAbsent) {
    const fault = "every asset's returns are 0 on over half of the rows, so there is no risk to weigh";
    return new CrossfolioError("all-constant", `${fault}: check the data`);
  }
  return new CrossfolioError(
    "empty",
    phrase`no asset is live and moving over a whole window: shorten ${control("window")}, or check the data`,
  );
}

/** @param when - Such as "in some windows ". */
export function staleWarnings(names: readonly string[], when = ""): Warning[] {
  if (names.length === 0) return [];
  const fault = `${when}the returns of ${listNames(names)} are 0 on over half of the rows`;
  const message = phrase`${fault}, so the weight is 0: a stale price only looks riskless. To hold cash, give ${control("budget")}`;
  return [{ code: "constant-asset", ...worded(message) }];
}
