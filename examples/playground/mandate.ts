/** From the page's settings to the library's options. */
import type { BacktestOptions, StrategySpec, Table } from "crossfolio";
import { pairsOf } from "../../bindings/csv/prepare.ts";
import { counted } from "../../bindings/csv/wording.ts";
import { CrossfolioError } from "../../bindings/data/errors.ts";
import { control, phrase } from "../../bindings/data/message.ts";
import { rowCount } from "../../bindings/data/table.ts";
import { withDefaults } from "../../bindings/strategies/spec.ts";
import { usesSources } from "../../bindings/strategies/table.ts";
import { givenPercent } from "../../bindings/views/format.ts";
import type { Data, Settings } from "./messages.ts";

/** What each of these strategies becomes under a risk other than variance. */
export const RISK_STRATEGIES: Record<string, string> = {
  "max-sharpe": "max-ratio",
  "min-variance": "min-risk",
};

const FEWEST_SCORED = 2;
const MOST_SCORED = 250;

/** Refuses a cap under which the assets, or as many as may be held, cannot take the whole sum. */
export function checkCap({ cap = 1, maxAssets = Infinity }: Settings, assets: number): void {
  const names = Math.min(assets, maxAssets);
  if (names * Math.round(100 * cap) >= 100) return;
  const shortfall = `a cap of ${givenPercent(cap)} on ${counted(names, "asset")} invests only ${givenPercent(cap * names)}`;
  const fix = phrase`raise ${control("cap")} to at least ${Math.ceil(100 / names)}%`;
  const other = names < assets ? phrase`, or raise ${control("maxAssets")}` : "";
  throw new CrossfolioError("infeasible", phrase`${shortfall}: ${fix}${other}`);
}

export function specOf({
  strategy,
  risk,
  estimator,
  cap,
  maxTurnover,
  maxAssets,
  window,
  block,
}: Settings): StrategySpec {
  const kind = risk ? RISK_STRATEGIES[strategy] : strategy;
  const options = { risk, estimator, bounds: cap && [0, cap], maxTurnover, maxAssets, window, block };
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  return withDefaults({ kind, ...Object.fromEntries(given) } as StrategySpec) as StrategySpec;
}

/** transfer-penalty takes only one. */
function usedSources({ strategy }: Settings, { sources }: Data): Table[] {
  if (!usesSources(strategy)) return [];
  return strategy === "transfer-penalty" ? sources.slice(0, 1) : sources;
}

/** The sources' columns are in the target's order already, and the pairs keep it. */
export const borrowing = (
  target: Table,
  sources: Table[],
): Pick<BacktestOptions, "pairs"> & { sources: Table[] } => ({
  sources,
  pairs: sources.length > 0 ? pairsOf(target, sources) : undefined,
});

export const sourcesOf = (settings: Settings, data: Data): ReturnType<typeof borrowing> =>
  borrowing(data.target, usedSources(settings, data));

/** A sentence, if the strategy leaves out any of the sources. */
export function describeSources(settings: Settings, data: Data): string | undefined {
  const { length } = usedSources(settings, data);
  if (length === data.sources.length) return undefined;
  return length > 0
    ? `${settings.strategy} takes only ${data.datasets[1]}.`
    : `${settings.strategy} does not use the sources; transfer does.`;
}

/** Refuses a window that leaves fewer rows than `spare` after it. */
export function checkWindow({ window = 0 }: Pick<Settings, "window">, { target }: Data, spare: number): void {
  const most = rowCount(target) - spare;
  if (window <= Math.max(0, most)) return;
  const work = spare > 0 ? "a backtest" : "a fit";
  throw new CrossfolioError(
    "too-short",
    phrase`on ${rowCount(target)} rows, ${work} needs a ${control("window")} of at most ${most}`,
  );
}

/** A backtest of the last third of the rows, or of as many as the window leaves. */
export function backtestOf(
  settings: Settings,
  data: Data,
): BacktestOptions & { strategy: StrategySpec; sources: Table[] } {
  const { window, cost, rebalanceEvery } = settings;
  const rows = rowCount(data.target);
  checkWindow(settings, data, FEWEST_SCORED);
  return {
    strategy: specOf(settings),
    ...sourcesOf(settings, data),
    periods: Math.min(MOST_SCORED, Math.max(FEWEST_SCORED, Math.floor(rows / 3)), rows - (window ?? 0)),
    periodsPerYear: data.periodsPerYear,
    window,
    cost,
    rebalanceEvery,
  };
}
