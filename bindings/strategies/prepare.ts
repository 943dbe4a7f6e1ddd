/** From checked datasets and a timetable to the run that a strategy follows, for `backtest` and `allocate`. */
import { CrossfolioError, listNames, type Warning } from "../data/errors.ts";
import { Liveness } from "../data/liveness.ts";
import { control, partsOf, phrase, worded } from "../data/message.ts";
import type { Span } from "../data/table.ts";
import { marketOf } from "../decisions/market.ts";
import type { Policy, Run } from "../decisions/protocol.ts";
import { type Datasets, datasetName } from "../transfer/datasets.ts";
import { Source, sharedMarket } from "../transfer/sources.ts";
import type { Engine } from "./engine.ts";
import { builtInPolicy, checkSourceCount, functionPolicy } from "./policies.ts";
import { usesSources } from "./table.ts";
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
  warnings: Warning[];
}

export function prepareRun(datasets: Datasets, spec: AnySpec | undefined, timetable: Timetable): Preparation {
  const { lag, window, sameDaySources, ...settled } = timetable;
  const tables = [datasets.target, ...datasets.sources];
  const [liveness, ...theirs] = tables.map((table, index) => new Liveness(table, datasetName(index)));
  const origin = window === undefined ? liveness.commonStart(settled.rows[0] - lag) : undefined;
  const windows = settled.rows.map((row): Span => {
    const end = row - lag;
    return { start: origin?.start ?? Math.max(0, end - (window as number)), end };
  });
  const warnings = [...datasets.warnings, ...(origin?.warnings ?? [])];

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
  const own = marketOf(datasets.target, liveness);
  const target = borrows ? sharedMarket(own, sources) : own;
  const eligible = windows.map((span) => target.eligible(span));
  return { run: { ...settled, target, windows }, sources, eligible, warnings };
}

export function policyOf(
  strategy: Strategy,
  spec: AnySpec | undefined,
  { sources }: Preparation,
  engine: Engine,
): Policy {
  if (spec) return builtInPolicy(spec, sources, engine);
  return typeof strategy === "function" ? functionPolicy(strategy) : (strategy as Policy);
}

/** The names of the assets that some decision may not hold, by the reason. */
export function leftOut({ run, sources, eligible }: Preparation): Record<"absent" | "stale", string[]> {
  const { assets } = run.target.table;
  const [absent, stale] = [new Set<string>(), new Set<string>()];
  eligible.forEach((columns, k) => {
    if (columns.length === assets.length || columns === eligible[k - 1]) return;
    const window = run.windows[k];
    const isEligible = new Set(columns);
    assets.forEach((asset, column) => {
      if (isEligible.has(column)) return;
      const isListed =
        run.target.covers(column, window) &&
        sources.every((one) => one.market.covers(column, one.rowsFor(window)));
      (isListed ? stale : absent).add(asset);
    });
  });
  return { absent: [...absent], stale: [...stale] };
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
